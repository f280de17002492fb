// The resources of a view. Every shader starts here, and the compiler drops what it does not use.
#ifndef BINDINGS_GLSL
#define BINDINGS_GLSL

#extension GL_EXT_control_flow_attributes : require
#extension GL_EXT_nonuniform_qualifier : require
#extension GL_EXT_samplerless_texture_functions : require
#extension GL_EXT_scalar_block_layout : require
#extension GL_EXT_shader_atomic_int64 : require
#extension GL_EXT_shader_explicit_arithmetic_types_int64 : require
#extension GL_KHR_shader_subgroup_arithmetic : require
#extension GL_KHR_shader_subgroup_ballot : require
#extension GL_KHR_shader_subgroup_vote : require

#include "host.glsl" // written by build.rs from the Rust definitions

layout(std430) uniform;
layout(std430) buffer;

layout(constant_id = CONSTANT_MASKS) const bool MASKS = false; // some triangles have an alpha test
layout(constant_id = CONSTANT_COUNT_OVERDRAW) const bool COUNT_OVERDRAW = false;
layout(constant_id = CONSTANT_COUNT_VERDICTS) const bool COUNT_VERDICTS = false;
layout(constant_id = CONSTANT_HZB_GATHER) const bool HZB_GATHER = false;

// With subgroups of 16, the built-in of this name crashes the compiler of lavapipe 26.2.
#define packUint2x32(halves) (uint64_t((halves).y) << 32 | (halves).x)

layout(push_constant) uniform PushBlock { Push push; };
layout(binding = BINDING_VIEW) uniform ViewBlock { View view; };
layout(binding = BINDING_COUNTERS) buffer ScratchBlock { Scratch scratch; };

// The scene.
layout(binding = BINDING_INSTANCES) readonly restrict buffer InstanceBlock { InstanceRecord instances[]; };
layout(binding = BINDING_PREVIOUS_INSTANCES) readonly restrict buffer PreviousBlock {
    InstanceRecord previous_instances[];
};
layout(binding = BINDING_MESHES) readonly restrict buffer MeshBlock { MeshRecord meshes[]; };
layout(binding = BINDING_MATERIALS) readonly restrict buffer MaterialBlock { MaterialRecord materials[]; };
layout(binding = BINDING_NODES) readonly restrict buffer NodeBlock { Node nodes[]; };
layout(set = 1, binding = 0) uniform sampler samplers[SAMPLER_COUNT];
layout(set = 1, binding = 1) uniform texture2D textures[];

// Streaming. Pages are placed so that their records fall on whole entries of `clusters`.
layout(binding = BINDING_CHILD_STATES) readonly restrict buffer ChildStateBlock { uint child_states[]; };
layout(binding = BINDING_GROUP_STATES) readonly restrict buffer GroupStateBlock { uint group_states[]; };
layout(binding = BINDING_PAGE_TABLE) readonly restrict buffer PageTableBlock { uint first_cluster_of_page[]; };
layout(binding = BINDING_POOL) readonly restrict buffer ClusterBlock { Cluster clusters[]; };
layout(binding = BINDING_POOL) readonly restrict buffer PoolBlock { uint pool_words[]; };
// For each group, the bits of the largest error in pixels that would show without it.
layout(binding = BINDING_FEEDBACK) restrict buffer FeedbackBlock { uint feedback[]; };

// The queues' items; queue.glsl has their states.
layout(binding = BINDING_INSTANCE_QUEUE) restrict buffer InstanceQueueBlock { uint instance_queue[]; };
layout(binding = BINDING_NODE_QUEUE) restrict buffer NodeQueueBlock { uint64_t node_queue[]; };
layout(binding = BINDING_CANDIDATE_QUEUE) restrict buffer CandidateBlock { uvec2 candidate_queue[]; };
layout(binding = BINDING_VISIBLE_QUEUE) restrict buffer VisibleBlock { uvec2 visible_queue[]; };
layout(binding = BINDING_LARGE_QUEUE) restrict buffer LargeBlock { LargeTriangle large_queue[]; };
layout(binding = BINDING_BIN_QUEUE) restrict buffer BinBlock { uvec2 bin_queue[]; };

// The visibility buffer, row by row: depth << 32 | visible cluster slot << 7 | triangle.
layout(binding = BINDING_PIXELS) restrict buffer PixelBlock { uint64_t pixels[]; };
layout(binding = BINDING_OVERDRAW) restrict buffer OverdrawBlock { uint overdraw[]; };

// The depth pyramid, whole and level by level.
layout(binding = BINDING_HZB) uniform texture2D hzb;
layout(binding = BINDING_HZB_LEVELS) uniform texture2D hzb_levels[MAX_HZB_LEVELS];
layout(binding = BINDING_MIN_SAMPLER) uniform sampler min_sampler;
layout(binding = BINDING_POINT_SAMPLER) uniform sampler point_sampler;

bool isOn(uint which) {
    return (view.switches >> which & 1) != 0;
}

uint pixelIndex(ivec2 pixel) {
    return pixel.y * view.size.x + pixel.x;
}

#endif
