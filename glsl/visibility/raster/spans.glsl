// Draws a small triangle row by row, and visits only the pixels that it covers. docs/derivations.md shows, under
// "The span walk", why those are exactly the ones that reference/software.comp finds by testing each.
#include "visibility/raster/mask.glsl"
#include "visibility/raster/outer_two.glsl"
#include "visibility/raster/small_triangle.glsl"

// In columns from the box's first: where two edges on each side meet its first row, and how far that moves with each.
struct Spans {
    vec2 left_crossings;
    vec2 left_slopes;
    vec2 right_crossings;
    vec2 right_slopes;
    vec2 size; // of the box
};

// The columns of one row that are covered. `to` is not.
struct Span {
    float from;
    float to;
};

Spans spansOf(SmallTriangle triangle) {
    // The box has dealt with horizontal edges. Of the others, one or two are on each side.
    bvec3 isLeft = greaterThan(triangle.along_x, ivec3(0));
    bvec3 isRight = lessThan(triangle.along_x, ivec3(0));

    // By the top-left rule a right edge gives up the pixels that lie on it. A step of a whole pixel changes no bit
    // below the subpixels, so those go. The added half keeps every crossing clear of the pixel centres.
    ivec3 wholeEdges = (triangle.edges - ivec3(isRight)) >> SUBPIXEL_BITS;
    vec3 columnsAUnit = -1 / vec3(triangle.along_x);
    vec3 crossings = (vec3(wholeEdges) + 0.5) * columnsAUnit;
    vec3 slopes = vec3(triangle.along_y) * columnsAUnit;
    return Spans(outerTwo(crossings, isLeft), outerTwo(slopes, isLeft),
                 outerTwo(crossings, isRight), outerTwo(slopes, isRight),
                 triangle.box.last - triangle.box.first + 1);
}

Span spanAt(Spans spans, float row) {
    vec2 left = spans.left_crossings + spans.left_slopes * row;
    vec2 right = spans.right_crossings + spans.right_slopes * row;
    return Span(ceil(max(max(left.x, left.y), 0)), min(min(right.x, right.y), spans.size.x));
}

void drawSpans(SmallTriangle triangle, uint id) {
    Spans spans = spansOf(triangle);
    ivec2 pixel = triangle.box.first;
    [[dont_unroll]] for (float row = 0; row < spans.size.y; row++) {
        Span span = spanAt(spans, row);
        pixel.x = triangle.box.first.x + int(min(span.from, spans.size.x));
        [[dont_unroll]] for (float column = span.from; column < span.to; column++) {
            writePixel(pixel, depthAt(triangle.plane, vec2(column, row)), id);
            pixel.x++;
        }
        pixel.y++;
    }
}

// One loop over the pixels, in whichever rows they lie. So neighbouring threads wait for their textures together.
void drawMaskedSpans(SmallTriangle triangle, uint id) {
    Spans spans = spansOf(triangle);
    Mask mask = maskOf(id);
    float row = -1;
    Span rest = Span(0, 0);
    [[dont_unroll]] while (true) {
        [[dont_unroll]] while (!(rest.from < rest.to) && ++row < spans.size.y) rest = spanAt(spans, row);
        if (row >= spans.size.y) return;
        ivec2 pixel = triangle.box.first + ivec2(rest.from, row);
        if (covers(mask, pixel)) writePixel(pixel, depthAt(triangle.plane, vec2(rest.from, row)), id);
        rest.from++;
    }
}
