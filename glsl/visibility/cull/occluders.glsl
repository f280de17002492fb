// Which instances a pass looks at: all, but in the prepass only those that hide much.
#include "visibility/cull/lod.glsl"

// A coarse prepass takes instances that are at least this many pixels wide: smaller ones hide too little.
const float LEAST_OCCLUDER_PIXELS = 4;

bool isOccluder(InstanceRecord instance) {
    if (isOn(SWITCH_MARKED_OCCLUDERS)) return hasFlag(instance, INSTANCE_OCCLUDER);
    float radius = length(posedBox(instance, boxOfMesh(instance)).extent);
    return projectedPixels(view.cull, instance, vec4(0, 0, 0, radius), 2 * radius) >= LEAST_OCCLUDER_PIXELS;
}

bool isInPass(InstanceRecord instance) {
    return hasFlag(instance, INSTANCE_ALIVE) && (push.pass != PASS_PRE || isOccluder(instance));
}
