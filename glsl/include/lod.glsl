// The LOD rule. Traversal and the cluster cull see the same group from two shaders, and a hole opens if they
// round differently. So both call the one `precise` function here.
#ifndef LOD_GLSL
#define LOD_GLSL

#include "transform.glsl"

float preciseDot(vec3 a, vec3 b) {
    precise float sum = fma(a.x, b.x, fma(a.y, b.y, a.z * b.z));
    return sum;
}

// A local sphere, relative to the eye.
vec4 placeSphere(InstanceRecord instance, vec4 sphere) {
    precise vec3 center =
        fma(instance.x_axis, sphere.xxx,
            fma(instance.y_axis, sphere.yyy, fma(instance.z_axis, sphere.zzz, positionFrom(view.cull, instance))));
    precise float radius = sphere.w * instance.scale;
    return vec4(center, radius);
}

// The most pixels that a local `length` covers anywhere on screen in a local `sphere`. It divides by the
// sphere's nearest view depth, and by the cosine of its widest angle from the axis, where perspective stretches.
float projectedPixels(InstanceRecord instance, vec4 sphere, float length) {
    precise float pixels = length * instance.scale * view.cull.focal_length;
    if (!isPerspective(view.cull)) return pixels;

    vec4 placed = placeSphere(instance, sphere);
    precise float depth = preciseDot(placed.xyz, view.cull.forward);
    precise vec3 aside = fma(view.cull.forward, vec3(-depth), placed.xyz);
    precise float asideSquared = preciseDot(aside, aside);
    precise float distanceSquared = fma(depth, depth, asideSquared);
    precise float tangentSquared = fma(-placed.w, placed.w, distanceSquared);
    precise float cosine =
        tangentSquared > 0 ? fma(depth, sqrt(tangentSquared), -placed.w * sqrt(asideSquared)) / distanceSquared : 0;
    precise float projected = pixels / (max(depth - placed.w, view.cull.near) * max(cosine, view.cull.corner_cosine));
    return projected;
}

// The fewest pixels that `projectedPixels` can give for any sphere inside this one.
float leastProjectedPixels(InstanceRecord instance, vec4 sphere, float length) {
    vec4 placed = placeSphere(instance, sphere);
    float farthest = max(dot(placed.xyz, view.cull.forward) + placed.w, view.cull.near);
    return length * instance.scale * view.cull.focal_length / (isPerspective(view.cull) ? farthest : 1);
}

float allowedError() {
    return push.pass == PASS_PRE ? view.prepass_error_pixels : view.error_pixels;
}

// Tells streaming that `group` is wanted, and how badly. Positive floats order as their bits do.
void request(uint group, float errorPixels) {
    uint priority = floatBitsToUint(errorPixels);
    if (push.pass != PASS_PRE && feedback[group] < priority) atomicMax(feedback[group], priority);
}

#endif
