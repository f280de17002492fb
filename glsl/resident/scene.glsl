// Descriptor set 0: the scene, which every view shares. The compiler drops whatever a shader does not use.
#extension GL_EXT_control_flow_attributes : require
#extension GL_EXT_nonuniform_qualifier : require
#extension GL_EXT_samplerless_texture_functions : require
#extension GL_EXT_scalar_block_layout : require
#extension GL_EXT_shader_explicit_arithmetic_types_int64 : require

#include "resident/host.glsl" // build.rs writes it from src/resident/layout.rs

layout(std430) uniform;
layout(std430) buffer;

// What the scene holds. The code for anything that it lacks is compiled away.
layout(constant_id = SCENE_CONSTANT_MASKS) const bool MASKS = true; // triangles with an alpha test
layout(constant_id = SCENE_CONSTANT_SPLATS) const bool SPLATS = true;
layout(constant_id = SCENE_CONSTANT_GLASS) const bool GLASS = true; // or blended materials
layout(constant_id = SCENE_CONSTANT_TEXTURES) const bool TEXTURES = true;
layout(constant_id = SCENE_CONSTANT_MATERIAL_EXTENSIONS) const bool MATERIAL_EXTENSIONS = true;
layout(constant_id = SCENE_CONSTANT_SKINS) const bool SKINS = true;

#define SCENE_TABLE(which) layout(set = 0, binding = which) readonly restrict buffer

SCENE_TABLE(SCENE_BINDING_INSTANCES) InstanceBlock { InstanceRecord instances[]; };
SCENE_TABLE(SCENE_BINDING_PREVIOUS_INSTANCES) PreviousBlock { InstanceRecord previous_instances[]; };
SCENE_TABLE(SCENE_BINDING_MESHES) MeshBlock { MeshRecord meshes[]; };
SCENE_TABLE(SCENE_BINDING_MATERIALS) MaterialBlock { MaterialRecord materials[]; };
SCENE_TABLE(SCENE_BINDING_NODES) NodeBlock { Node nodes[]; };
// Each mesh's, in order of falling parent error.
SCENE_TABLE(SCENE_BINDING_LEAVES) LeafBlock { LeafRecord leaves[]; };

// The poses of skinned instances, seen in two ways: each is a `PoseRecord`, and then its joints.
SCENE_TABLE(SCENE_BINDING_POSES) PoseBlock { PoseRecord pose_records[]; };
SCENE_TABLE(SCENE_BINDING_POSES) JointBlock { JointRecord joint_records[]; };
SCENE_TABLE(SCENE_BINDING_JOINT_SETS) JointSetBlock { uvec4 joint_sets[]; };

// What is resident, and where.
SCENE_TABLE(SCENE_BINDING_CHILD_STATES) ChildStateBlock { uint child_states[]; };
SCENE_TABLE(SCENE_BINDING_GROUP_STATES) GroupStateBlock { uint group_states[]; };
SCENE_TABLE(SCENE_BINDING_PAGE_TABLE) PageTableBlock { uint first_cluster_of_page[]; };

// The page pool, seen in two ways. Pages are placed so that their records fall on whole entries of `clusters`.
SCENE_TABLE(SCENE_BINDING_POOL) ClusterBlock { Cluster clusters[]; };
SCENE_TABLE(SCENE_BINDING_POOL) PoolBlock { uint pool_words[]; };

// For each group, the bits of the largest error in pixels that would show without it.
layout(set = 0, binding = SCENE_BINDING_FEEDBACK) restrict buffer FeedbackBlock { uint feedback[]; };

// For each texture, the index here of each tiled level's first tile, and then where in the pool each tile lies.
SCENE_TABLE(SCENE_BINDING_TILE_TABLE) TileTableBlock { uint tile_table[]; };
// A bit for each of those entries, which is set to ask for the tile.
layout(set = 0, binding = SCENE_BINDING_TILE_REQUESTS) restrict buffer TileRequestBlock { uint tile_requests[]; };

layout(set = 0, binding = SCENE_BINDING_SAMPLERS) uniform sampler samplers[SAMPLER_COUNT];
// The tails of the textures, and the banks of the pool.
layout(set = 0, binding = SCENE_BINDING_TEXTURES) uniform texture2DArray textures[];

bool isResident(uint group) {
    return (group_states[group] & GROUP_RESIDENT) != 0;
}

// In the DAG; 0 is full detail.
uint levelOf(uint group) {
    return group_states[group] >> GROUP_LEVEL_SHIFT;
}
