// Long, thin triangles. Their boxes are nearly empty, so bins would have little to do. Such a triangle is cut into
// segments across its longer axis instead, and one thread draws a segment, a line of pixels at a time.
#include "visibility/raster/bins.glsl"
#include "visibility/raster/large_triangle.glsl"
#include "visibility/raster/mask.glsl"
#include "visibility/raster/outer_two.glsl"
#include "visibility/raster/small_triangle.glsl"

// No line across a thin triangle has more pixels than this.
const float THIN_PIXELS = 12;
// A segment has about this many pixels, in at most so many lines.
const float SEGMENT_PIXELS = 48;
const float MOST_LINES = 24;
// Each masked pixel waits for a texture.
const float MASKED_SEGMENT_PIXELS = 6;

// Segments need no dispatch of their own. Each run of as many as a workgroup has threads stands in the queue of bins,
// as this plus their queue in place of a triangle, and the run's number.
const uint RUN_OF_SEGMENTS = 1u << 31;
const uint SEGMENTS_A_RUN = TILE_SIDE * TILE_SIDE;

struct Segment {
    uint large; // in `large_queue`
    bool is_upright; // its lines are rows; else they are columns
    int first_line;
    int line_count;
};

uvec2 packSegment(Segment segment) {
    return uvec2(segment.large, segment.first_line | (segment.line_count << 16) | (uint(segment.is_upright) << 31));
}

Segment unpackSegment(uvec2 packed) {
    return Segment(packed.x, isBitSet(packed.y, 31), int(field(packed.y, 0, 16)), int(field(packed.y, 16, 15)));
}

// Of the longest line across it, in pixels. A triangle's area is half of that times its length.
float widthOf(ivec2 a, ivec2 b, ivec2 c) {
    ivec2 sides = sidesRound(a, b, c);
    return abs(float(doubleArea(a, b, c))) / max(sides.x, sides.y) / SUBPIXELS;
}

// A bin's threads would each set up the same mask, so for a masked triangle even a short one will do.
bool suitsSegments(ivec2 a, ivec2 b, ivec2 c, bool hasMask) {
    return areSnapped(a, b, c) && (hasMask || !isSmall(a, b, c)) && widthOf(a, b, c) <= THIN_PIXELS;
}

// Reserves `count` segments, and returns the index of the first. Whoever has the first of a run queues that run.
uint reserveSegments(uint queue, uint queueOfRuns, uint count) {
    uint first = reserve(push.pass, queue, count);
    uint firstRun = divideUp(first, SEGMENTS_A_RUN);
    uint runs = divideUp(first + count, SEGMENTS_A_RUN) - firstRun;
    Region slots = reserveSlots(push.pass, queueOfRuns, runs);
    [[dont_unroll]] for (uint run = 0; run < slots.capacity; run++) {
        bin_queue[slots.start + run] = uvec2(RUN_OF_SEGMENTS + queue, firstRun + run);
    }
    return first;
}

void queueSegments(uint large, PixelBox box, ivec2 a, ivec2 b, ivec2 c, bool hasMask) {
    ivec2 sides = sidesRound(a, b, c);
    bool isUpright = sides.y >= sides.x;
    int firstLine = isUpright ? box.first.y : box.first.x;
    int endLine = (isUpright ? box.last.y : box.last.x) + 1;
    int lines = int(clamp((hasMask ? MASKED_SEGMENT_PIXELS : SEGMENT_PIXELS) / (widthOf(a, b, c) + 1), 1, MOST_LINES));
    uint count = divideUp(endLine - firstLine, lines);

    // Threads that reserve together must name the same queue.
    uint first = reserveSegments(QUEUE_SEGMENTS, QUEUE_BINS, hasMask ? 0 : count);
    uint firstMasked = MASKS ? reserveSegments(QUEUE_MASKED_SEGMENTS, queueOfCostlyBins(), hasMask ? count : 0) : 0;
    Region slots = hasMask ? slotsToWrite(push.pass, QUEUE_MASKED_SEGMENTS, firstMasked, count)
                           : slotsToWrite(push.pass, QUEUE_SEGMENTS, first, count);
    [[dont_unroll]] for (int index = 0; index < slots.capacity; index++) {
        int line = firstLine + index * lines;
        bin_queue[slots.start + index] = packSegment(Segment(large, isUpright, line, min(lines, endLine - line)));
    }
}

// The part of its triangle's box that a segment lies in.
PixelBox boxOf(Segment segment, PixelBox whole) {
    bvec2 isAlong = bvec2(!segment.is_upright, segment.is_upright);
    ivec2 first = mix(whole.first, ivec2(segment.first_line), isAlong);
    return PixelBox(first, mix(whole.last, first + segment.line_count - 1, isAlong));
}

// Floats find where the edges cross each line, as in spans.glsl. These edges are too long for that to be exact, so
// each is moved outwards by more than rounding can undo, and the integer test has the last word.
void drawSegment(Segment segment, PixelBox box, LargeTriangle triangle) {
    Mask mask;
    if (isMasked(triangle)) mask = maskOf(triangle.id);
    Edge edges[3] = edgesOf(triangle);
    ivec2 along = segment.is_upright ? ivec2(0, 1) : ivec2(1, 0);
    ivec2 across = along.yx;
    vec3 atFirst;
    vec3 stepsAlong;
    vec3 stepsAcross;
    [[unroll]] for (uint edge = 0; edge < 3; edge++) {
        atFirst[edge] = float(evaluate(edges[edge], centerOf(box.first)));
        stepsAlong[edge] = dot(vec2(edges[edge].gradient), vec2(along)) * SUBPIXELS;
        stepsAcross[edge] = dot(vec2(edges[edge].gradient), vec2(across)) * SUBPIXELS;
    }
    atFirst += (abs(atFirst) + abs(stepsAlong) * MOST_LINES) / (1 << 18);
    vec3 crossings = -atFirst / stepsAcross;
    vec3 slopes = -stepsAlong / stepsAcross;
    bvec3 isBefore = greaterThan(stepsAcross, vec3(0));
    bvec3 isAfter = lessThan(stepsAcross, vec3(0));
    vec4 outerCrossings = vec4(outerTwo(crossings, isBefore), outerTwo(crossings, isAfter));
    vec4 outerSlopes = vec4(outerTwo(slopes, isBefore), outerTwo(slopes, isAfter));

    float lastStep = dot(vec2(box.last - box.first), vec2(across));
    [[dont_unroll]] for (int line = 0; line < segment.line_count; line++) {
        vec4 here = outerCrossings + outerSlopes * line;
        int from = int(ceil(clamp(max(here.x, here.y), 0, lastStep + 1)));
        int to = int(floor(clamp(min(here.z, here.w), -1, lastStep)));
        [[dont_unroll]] for (int step = from; step <= to; step++) {
            ivec2 pixel = box.first + along * line + across * step;
            float depth = depthAt(triangle.plane, pixel);
            if (!(isInside(edges, centerOf(pixel)) && depth > 0 && depth <= 1)) continue;
            if (!isMasked(triangle) || covers(mask, pixel)) writePixel(pixel, depth, triangle.id);
        }
    }
}
