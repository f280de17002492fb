// A workgroup for each cluster of splats, unless it is packed with the tiny ones. In software.comp their registers
// would slow every triangle.
#version 460
#include "visibility/raster/splat.glsl"

layout(local_size_x_id = VIEW_CONSTANT_SOFTWARE_GROUP_SIZE) in;

void main() {
    uint slot = slotToRead(QUEUE_SOFTWARE_SPLATS, DISPATCH_GROUP);
    if (slot == NO_SLOT) return;
    PlacedCluster placed = placeCluster(slot);
    uint splats = vertexCount(placed.cluster);
    [[dont_unroll]] for (uint splat = gl_LocalInvocationIndex; splat < splats; splat += gl_WorkGroupSize.x) {
        drawOrQueueSplat(placed, pixelId(slot, splat));
    }
}
