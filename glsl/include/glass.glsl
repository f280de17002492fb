// Clear glass hides nothing, so it stays out of the visibility buffer. Planes that follow that buffer hold each
// pixel's nearest layers of it, the nearest first and packed in the same way. In a picture of one sample they also
// hold the blended surfaces that are too faint to stop it.
#ifndef GLASS_GLSL
#define GLASS_GLSL

#include "bindings.glsl"

uint glassIndex(ivec2 pixel, uint layer) {
    return (layer + 1) * view.size.x * view.size.y + pixelIndex(pixel);
}

// Each plane keeps the nearer of two and hands the farther on, which sorts them in any order of arrival
// (Liu and others, "FreePipe", 2010).
void addGlassLayer(ivec2 pixel, float depth, uint id) {
    uint64_t carried = packUint2x32(uvec2(id, floatBitsToUint(depth)));
    for (uint layer = 0; layer < view.glass_layers && carried != 0; layer++) {
        uint64_t held = atomicMax(pixels[glassIndex(pixel, layer)], carried);
        if (held == carried) return;
        carried = min(held, carried);
    }
}

#endif
