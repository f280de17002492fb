// Hands a large triangle or splat from the thread that met it to many workgroups: one for each bin of its box.
#include "visibility/cache/pages.glsl"
#include "visibility/queue.glsl"
#include "visibility/raster/snap.glsl"

layout(set = 1, binding = VIEW_BINDING_LARGE_QUEUE) restrict buffer LargeBlock { LargeTriangle large_queue[]; };
// A slot of `large_queue`, and the bin's first pixel. The segments of segments.glsl lie here too.
layout(set = 1, binding = VIEW_BINDING_BIN_QUEUE) restrict buffer BinBlock { uvec2 bin_queue[]; };

const int TILE_SIDE = 8;
const int BIN_SIDE = TILE_SIDE * TILE_SIDE;

// For the bins of masked triangles and of splats, whose code would slow the others.
uint queueOfCostlyBins() {
    return push.is_light != 0 ? QUEUE_BINS : QUEUE_COSTLY_BINS;
}

// The pixels that a triangle may cover once it is cut at the near plane.
PixelBox clippedBox(vec4 clip[3]) {
    vec2 low = vec2(2);
    vec2 high = vec2(-2);
    [[unroll]] for (uint corner = 0; corner < 3; corner++) {
        vec4 from = clip[corner];
        vec4 to = clip[(corner + 1) % 3];
        float fromInside = from.w - from.z;
        float toInside = to.w - to.z;
        if (fromInside >= 0) {
            low = min(low, from.xy / from.w);
            high = max(high, from.xy / from.w);
        }
        if ((fromInside >= 0) != (toInside >= 0)) {
            // On the near plane w equals z, which is known far more exactly. Rounding in x and y is padded.
            vec3 cut = mix(from.xyz, to.xyz, fromInside / (fromInside - toInside));
            vec2 pad = 1e-6 * (abs(from.xy) + abs(to.xy));
            float w = from.w == to.w ? from.w : from.z;
            low = min(low, (cut.xy - pad) / w);
            high = max(high, (cut.xy + pad) / w);
        }
    }
    vec2 scale = frame.half_size * SUBPIXELS;
    return pixelsIn(ivec2((clamp(low, -2, 2) + 1) * scale) - SUBPIXELS,
                    ivec2((clamp(high, -2, 2) + 1) * scale) + SUBPIXELS);
}

// Returns its slot, or NO_SLOT if it does not fit. `kind` is a `Large`. A triangle's edges and plane are to follow.
uint queueLarge(PixelBox box, uint id, uint kind) {
    uint large = reserveSlot(push.pass, QUEUE_LARGE, true);
    if (large == NO_SLOT) return NO_SLOT;
    large_queue[large].first_pixel = packXy(box.first);
    large_queue[large].last_pixel = packXy(box.last);
    large_queue[large].id = id;
    large_queue[large].kind = kind;
    return large;
}

void queueBins(uint queue, uint large, PixelBox box) {
    // Bins start on a tile, so that a tile is one texel of the HZB.
    ivec2 start = box.first & ~(TILE_SIDE - 1);
    ivec2 bins = (box.last - start) / BIN_SIDE + 1;
    // One thread may write hundreds, and all its workgroup waits. So the loop asks nothing about room.
    Region slots = reserveSlots(push.pass, queue, bins.x * bins.y);
    ivec2 origin = start;
    for (uint slot = slots.start; slot < slots.start + slots.capacity; slot++) {
        bin_queue[slot] = uvec2(large, packXy(origin));
        origin.x += BIN_SIDE;
        if (origin.x > box.last.x) origin = ivec2(start.x, origin.y + BIN_SIDE);
    }
}
