// Depth is linear on screen. All that leads to it is `precise`, so a triangle has one depth in every pipeline.
#include "visibility/view.glsl"

// A depth that is written is never less than this, since 0 marks an empty pixel.
const float LEAST_DEPTH = 1e-37;

// `place` is in pixels from the first pixel's centre. A sliver's steep plane may round past its corners, and culling
// relied on those.
float depthAt(DepthPlane plane, vec2 place) {
    precise vec2 offset = place - plane.origin;
    precise float depth = fma(plane.slope.x, offset.x, fma(plane.slope.y, offset.y, plane.at_origin));
    return clamp(depth, plane.least, plane.greatest);
}
