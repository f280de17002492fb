// The one way into the visibility buffer.
#extension GL_EXT_shader_atomic_int64 : require

#include "visibility/pixel.glsl"
#include "visibility/raster/depth_plane.glsl"

layout(constant_id = VIEW_CONSTANT_COUNT_OVERDRAW) const bool COUNT_OVERDRAW = false;

// The depth test and the write in one: the nearest surface wins in any order.
void writePixel(ivec2 pixel, float depth, uint id) {
    atomicMax(pixels[pixelAddress(pixel)], packPixel(Pixel(depth, id)));
    if (COUNT_OVERDRAW) atomicAdd(overdraw[pixelAddress(pixel)], 1);
}
