// Poses a skinned mesh's vertices. An instance's pose takes its mesh's local space to a posed one, and its record
// takes that to the world. docs/animation.md explains it.
#include "resident/cluster.glsl"
#include "resident/instance.glsl"

bool isSkinned(InstanceRecord instance) {
    return SKINS && hasFlag(instance, INSTANCE_SKINNED);
}

PoseRecord poseOf(InstanceRecord instance) {
    return pose_records[instance.flags >> INSTANCE_POSE_SHIFT];
}

// Each column is a row of the transform.
mat3x4 jointOf(InstanceRecord instance, uint joint) {
    JointRecord record = joint_records[(instance.flags >> INSTANCE_POSE_SHIFT) + 1 + joint];
    return mat3x4(record.rows[0], record.rows[1], record.rows[2]);
}

// It is `precise`, so that two clusters never disagree about a vertex they share.
vec3 applyJoint(mat3x4 joint, vec3 point) {
    mat4x3 columns = transpose(joint);
    precise vec3 moved = fma(columns[0], point.xxx, fma(columns[1], point.yyy, fma(columns[2], point.zzz, columns[3])));
    return moved;
}

// What a joint does to directions.
mat3 axesOf(mat3x4 joint) {
    return transpose(mat3(joint));
}

// What it does to normals, but for their length.
mat3 normalAxesOf(mat3x4 joint) {
    mat3 axes = axesOf(joint);
    mat3 normalAxes = cofactors(axes);
    return dot(axes[0], normalAxes[0]) < 0 ? -normalAxes : normalAxes;
}

// The first word of a cluster's set of joints, which its weights follow.
uint skinStream(uint index, Cluster cluster) {
    uvec3 bits = has(cluster, FLOAT_POSITIONS) ? uvec3(32) : positionBits(cluster);
    return positionStream(index, cluster) + (vertexCount(cluster) * (bits.x + bits.y + bits.z) + 31) / 32;
}

// The mean of a vertex's joints. Where its cluster has more weights than it does, the rest are zero and change no bit.
mat3x4 blendAt(InstanceRecord instance, uint index, Cluster cluster, uint vertex) {
    uint influences = field(cluster.format, INFLUENCES_SHIFT, INFLUENCES_BITS);
    uint first = skinStream(index, cluster) + JOINT_SET_WORDS + vertex * influences;
    precise mat3x4 blend = mat3x4(0);
    [[dont_unroll]] for (uint influence = 0; influence < influences; influence++) {
        uint word = pool_words[first + influence];
        mat3x4 joint = jointOf(instance, field(word, 16, 16));
        precise vec4 weight = vec4(field(word, 0, 16) * (1.0 / WHOLE_WEIGHT));
        [[unroll]] for (uint row = 0; row < 3; row++) blend[row] = fma(weight, joint[row], blend[row]);
    }
    return blend;
}

// In the space that the instance's record starts from.
vec3 posedPositionOf(InstanceRecord instance, uint index, Cluster cluster, uint vertex) {
    vec3 position = positionOf(index, cluster, vertex);
    return isSkinned(instance) ? applyJoint(blendAt(instance, index, cluster, vertex), position) : position;
}
