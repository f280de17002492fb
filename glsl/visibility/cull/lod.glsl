// The LOD rule, which docs/derivations.md derives. Traversal and the cluster cull see the same group from two
// shaders, and a hole opens if they round differently. So both call the one `precise` function here.
#include "resident/bits.glsl"
#include "visibility/cull/posed_bounds.glsl"
#include "visibility/queue.glsl"
#include "visibility/transform.glsl"

struct Sphere {
    vec3 center;
    float radius;
};

// A local sphere, in the world and relative to the eye. The sign of its radius says only whether it has a core.
Sphere placeSphere(Eye eye, InstanceRecord instance, vec4 local) {
    precise vec3 center = fma(instance.z_axis, local.zzz, positionFrom(eye, instance));
    center = fma(instance.y_axis, local.yyy, center);
    center = fma(instance.x_axis, local.xxx, center);
    precise float radius = abs(local.w) * instance.scale;
    return Sphere(center, radius);
}

// What perspective divides by, at worst, in a local sphere: its nearest view depth, and the cosine of its widest angle
// from the axis.
vec2 divisorsIn(Eye eye, InstanceRecord instance, vec4 localSphere) {
    Sphere sphere = placeSphere(eye, instance, localSphere);
    precise float depth = preciseDot(sphere.center, eye.forward);
    precise vec3 aside = fma(eye.forward, vec3(-depth), sphere.center);
    precise float asideSquared = preciseDot(aside, aside);
    precise float distanceSquared = fma(depth, depth, asideSquared);
    precise float tangentSquared = fma(-sphere.radius, sphere.radius, distanceSquared);
    // The cosine of a sum: the centre's angle from the axis, and the sphere's own half angle.
    precise float cosine = 0;
    if (tangentSquared > 0) {
        cosine = fma(depth, sqrt(tangentSquared), -sphere.radius * sqrt(asideSquared)) / distanceSquared;
    }
    precise float nearestDepth = max(depth - sphere.radius, eye.near);
    return vec2(nearestDepth, max(cosine, eye.corner_cosine));
}

float pixelsOver(Eye eye, InstanceRecord instance, vec2 divisors, float localLength) {
    precise float atUnitDepth = localLength * instance.scale * eye.focal_length;
    precise float projected = isPerspective(eye) ? atUnitDepth / (divisors.x * divisors.y) : atUnitDepth;
    return projected;
}

// The most pixels that a local length covers anywhere on screen in a local sphere.
float projectedPixels(Eye eye, InstanceRecord instance, vec4 localSphere, float localLength) {
    vec2 divisors = isPerspective(eye) ? divisorsIn(eye, instance, localSphere) : vec2(1);
    return pixelsOver(eye, instance, divisors, localLength);
}

// The same for a group's error. If its sphere has a core, the whole error lies only in that. The rest of the sphere is
// there for the groups below, and counts with a share that is more than any of theirs.
float rigidPixels(Eye eye, InstanceRecord instance, vec4 lodSphere, float error) {
    float inSphere = projectedPixels(eye, instance, lodSphere, error);
    if (lodSphere.w >= 0) return inSphere;

    precise float coreShare = float(field(floatBitsToUint(lodSphere.w), 0, CORE_BITS)) * (1.0 / CORE_STEPS);
    precise float coreRadius = coreShare * abs(lodSphere.w);
    precise float outsideCore = OUTER_ERROR_SHARE * inSphere;
    return max(projectedPixels(eye, instance, vec4(lodSphere.xyz, coreRadius), error), outsideCore);
}

// The same in a skinned instance. Posed, a group lies between the places where its joints take its sphere, and also
// in the sphere of the whole pose. More joints and a larger sphere can only give more pixels, as the rule needs.
float posedPixels(Eye eye, InstanceRecord instance, vec4 lodSphere, uvec4 jointSet, float posedError) {
    if (!isPerspective(eye)) return pixelsOver(eye, instance, vec2(1), posedError);

    vec2 least = vec2(namesJoints(jointSet) ? 1e38 : 0);
    [[dont_unroll]] for (uvec4 rest = jointSet; namesJoints(rest); rest = withoutFirstJoint(rest)) {
        vec3 center = applyJoint(jointOf(instance, firstJoint(rest)), lodSphere.xyz);
        least = min(least, divisorsIn(eye, instance, vec4(center, lodSphere.w)));
    }
    return pixelsOver(eye, instance, max(least, divisorsIn(eye, instance, poseOf(instance).sphere)), posedError);
}

// For a group's error.
float errorPixels(Eye eye, InstanceRecord instance, vec4 lodSphere, uvec4 jointSet, float error) {
    if (!isSkinned(instance)) return rigidPixels(eye, instance, lodSphere, error);
    PoseRecord pose = poseOf(instance);
    precise float posedError = error * (error < PARTING_ERROR ? pose.error_scale : pose.parting_error_scale);
    return posedPixels(eye, instance, lodSphere, jointSet, posedError);
}

// The most pixels that `errorPixels` can give for an error of `localLength`, however large a one it is part of, and
// whichever group inside this sphere has it.
float mostErrorPixels(Eye eye, InstanceRecord instance, vec4 localSphere, float localLength) {
    if (!isSkinned(instance)) return projectedPixels(eye, instance, localSphere, localLength);
    return posedPixels(eye, instance, localSphere, ALL_JOINTS, localLength * poseOf(instance).parting_error_scale);
}

// The fewest pixels that `errorPixels` can give for any group inside this sphere.
float leastProjectedPixels(Eye eye, InstanceRecord instance, vec4 localSphere, float localLength) {
    Sphere sphere = placeSphere(eye, instance, isSkinned(instance) ? poseOf(instance).sphere : localSphere);
    float farthestDepth = max(dot(sphere.center, eye.forward) + sphere.radius, eye.near);
    return localLength * instance.scale * eye.focal_length / (isPerspective(eye) ? farthestDepth : 1);
}

// In pixels.
float allowedError() {
    return push.pass == PASS_PRE ? frame.prepass_error_pixels : frame.error_pixels;
}

// Tells streaming that `group` is wanted, and how badly. Positive floats order as their bits do.
void requestGroup(uint group, float pixels) {
    uint priority = floatBitsToUint(pixels);
    if (push.pass != PASS_PRE && feedback[group] < priority) atomicMax(feedback[group], priority);
}
