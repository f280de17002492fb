// From a mesh's local space to clip space, relative to the eye. All of it is `precise` and spelled out in fused
// steps, so that every shader rounds alike and two clusters never disagree about a vertex they share.
#ifndef TRANSFORM_GLSL
#define TRANSFORM_GLSL

#include "bindings.glsl"

mat3 axesOf(InstanceRecord instance) {
    return mat3(instance.x_axis, instance.y_axis, instance.z_axis);
}

// The high parts cancel exactly when the two are close, so distance from the world's origin costs no precision.
vec3 positionFrom(Eye eye, InstanceRecord instance) {
    precise vec3 position = (instance.position_high - eye.position_high) + (instance.position_low - eye.position_low);
    return position;
}

vec4 applyAffine(mat4 matrix, vec3 point, vec4 offset) {
    precise vec4 result = fma(matrix[0], point.xxxx, fma(matrix[1], point.yyyy, fma(matrix[2], point.zzzz, offset)));
    return result;
}

vec4 transformPoint(mat4 matrix, vec3 point) {
    return applyAffine(matrix, point, matrix[3]);
}

mat4 localToClip(Eye eye, InstanceRecord instance) {
    return mat4(applyAffine(eye.to_clip, instance.x_axis, vec4(0)), applyAffine(eye.to_clip, instance.y_axis, vec4(0)),
                applyAffine(eye.to_clip, instance.z_axis, vec4(0)),
                transformPoint(eye.to_clip, positionFrom(eye, instance)));
}

InstanceRecord asLastFrame(InstanceRecord instance) {
    // Not a ternary: on structs, shaderc 2023.2 fails to compile one.
    if (instance.moved_in == view.frame) return previous_instances[instance.link];
    return instance;
}

// Transforms normals, up to a factor that has the determinant's sign. It exists even for a flattened instance.
mat3 cofactors(InstanceRecord instance) {
    mat3 axes = axesOf(instance) / instance.scale;
    return mat3(cross(axes[1], axes[2]), cross(axes[2], axes[0]), cross(axes[0], axes[1]));
}

bool isMirrored(InstanceRecord instance) {
    return (instance.flags & INSTANCE_MIRRORED) != 0;
}

bool isPerspective(Eye eye) {
    return eye.distance_from_depth.z != 0;
}

#endif
