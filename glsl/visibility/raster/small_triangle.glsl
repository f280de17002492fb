// Sets up a triangle that is small enough for 32-bit edge functions (Pineda, 1988).
#include "visibility/raster/snap.glsl"
#include "visibility/raster/write.glsl"

// The longest side of its box, in subpixels.
const int SMALL_SIDE = int(SMALL_TRIANGLE_PIXELS) * SUBPIXELS;

// The corners are snapped.
bool isSmall(ivec2 a, ivec2 b, ivec2 c) {
    ivec2 sides = sidesRound(a, b, c);
    return max(sides.x, sides.y) <= SMALL_SIDE;
}

// In each vector, a component for each edge: the one opposite that corner.
struct SmallTriangle {
    PixelBox box;
    ivec3 edges; // at the centre of the box's first pixel; positive inside, and zero on the edge
    ivec3 along_x; // their change for each subpixel
    ivec3 along_y;
    DepthPlane plane; // its places count from the box's first pixel
};

// `doubleArea`, in 32 bits.
int smallDoubleArea(ivec2 a, ivec2 b, ivec2 c) {
    return (c.x - a.x) * (b.y - a.y) - (c.y - a.y) * (b.x - a.x);
}

// The corners are counter-clockwise.
SmallTriangle setUpTriangle(ivec2 a, ivec2 b, ivec2 c, vec3 depths) {
    SmallTriangle triangle;
    triangle.box = pixelsRound(a, b, c);

    ivec3 fromX = ivec3(b.x, c.x, a.x);
    ivec3 fromY = ivec3(b.y, c.y, a.y);
    ivec3 toX = fromX.yzx;
    ivec3 toY = fromY.yzx;
    ivec2 center = centerOf(triangle.box.first);
    triangle.along_x = toY - fromY;
    triangle.along_y = fromX - toX;
    triangle.edges = triangle.along_x * (center.x - fromX) + triangle.along_y * (center.y - fromY);

    // An edge function over the sum of all three is the weight of the opposite corner.
    precise vec2 rises = (depths.yz - depths.x) * (1 / float(triangle.edges.x + triangle.edges.y + triangle.edges.z));
    precise vec2 slope = fma(vec2(triangle.along_x.y, triangle.along_y.y), rises.xx,
                             vec2(triangle.along_x.z, triangle.along_y.z) * rises.y) * SUBPIXELS;
    float nearest = max(depths.x, max(depths.y, depths.z));
    triangle.plane = DepthPlane(vec2(a - center) * (1.0 / SUBPIXELS), slope, depths.x, LEAST_DEPTH, nearest, 0);
    return triangle;
}
