// Marks the pages of the screen on which the second pass draws. Elsewhere the first pass's HZB is right already.
#include "visibility/cache/pages.glsl"
#include "visibility/queue.glsl"

#define REDRAWN scratch.redrawn[view_index]

void markRedrawn(PixelBox box) {
    PageBox pages = pagesOf(box);
    [[dont_unroll]] for (int row = pages.first_row; row <= pages.last_row; row++) {
        if ((REDRAWN[row] & pages.bits) != pages.bits) atomicOr(REDRAWN[row], pages.bits);
    }
}

bool isRedrawn(ivec2 pixel) {
    PageBox page = pagesOf(PixelBox(pixel, pixel));
    return (REDRAWN[page.first_row] & page.bits) != 0;
}
