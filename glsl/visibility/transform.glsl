// From a mesh's local space to clip space, relative to the eye. All of it is `precise` and spelled out in fused
// steps, so that every shader rounds alike and two clusters never disagree about a vertex they share.
#include "resident/instance.glsl"
#include "visibility/view.glsl"

// The high parts cancel exactly when the two are close, so distance from the world's origin costs no precision.
vec3 positionFrom(Eye eye, InstanceRecord instance) {
    precise vec3 position = (instance.position_high - eye.position_high) + (instance.position_low - eye.position_low);
    return position;
}

float preciseDot(vec3 a, vec3 b) {
    precise float sum = fma(a.x, b.x, fma(a.y, b.y, a.z * b.z));
    return sum;
}

vec4 applyAffine(mat4 matrix, vec3 point, vec4 offset) {
    precise vec4 result = fma(matrix[0], point.xxxx, fma(matrix[1], point.yyyy, fma(matrix[2], point.zzzz, offset)));
    return result;
}

vec4 transformPoint(mat4 matrix, vec3 point) {
    return applyAffine(matrix, point, matrix[3]);
}

vec4 transformDirection(mat4 matrix, vec3 direction) {
    return applyAffine(matrix, direction, vec4(0));
}

mat4 clipFromLocal(Eye eye, InstanceRecord instance) {
    return mat4(transformDirection(eye.clip_from_relative, instance.x_axis),
                transformDirection(eye.clip_from_relative, instance.y_axis),
                transformDirection(eye.clip_from_relative, instance.z_axis),
                transformPoint(eye.clip_from_relative, positionFrom(eye, instance)));
}

bool isPerspective(Eye eye) {
    return eye.distance_from_depth.z != 0;
}

// Along the eye's axis.
float distanceAt(Eye eye, float depth) {
    return dot(eye.distance_from_depth, vec3(1, depth, 1 / depth));
}
