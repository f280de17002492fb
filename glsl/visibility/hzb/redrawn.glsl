// Marks the pages of the screen on which the second pass draws. Elsewhere the first pass's HZB is right already.
// A view that is not cached is cut into pages for this alone: its window is the whole picture.
#include "visibility/cache/pages.glsl"
#include "visibility/queue.glsl"

#define REDRAWN scratch.redrawn[view_index]

void markRedrawn(PixelBox box) {
    PageBox pages = pagesOf(box);
    [[dont_unroll]] for (int row = pages.first_row; row <= pages.last_row; row++) {
        if ((REDRAWN[row] & pages.bits) != pages.bits) atomicOr(REDRAWN[row], pages.bits);
    }
}

// Off screen, none is.
bool isRedrawn(ivec2 pixel) {
    PageBox page = pagesOf(PixelBox(pixel, pixel));
    return (REDRAWN[page.first_row] & page.bits) != 0;
}
