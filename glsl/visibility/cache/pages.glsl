// A cached view keeps its depth from frame to frame, in square pages. Shadows are such views.
//
// The view itself stands still in the world, so a page holds the same bits whenever it is drawn. Only a window of it,
// half as wide, is stored, and that moves in whole pages. A frame draws just the dirty pages: those that will be
// looked at and are not right already. Culling drops whatever touches none of them.
#include "visibility/view.glsl"

layout(set = 1, binding = VIEW_BINDING_PAGE_MASKS) restrict buffer PageBlock { PageMasks page_masks[2][MAX_VIEWS]; };

#define PAGES page_masks[frame.page_masks][view_index]
#define PREVIOUS_PAGES page_masks[1 - frame.page_masks][view_index]

// Some pages of the window: the same bits in each of some rows.
struct PageBox {
    int first_row;
    int last_row;
    uint bits;
};

// Those that a box of pixels touches.
PageBox pagesOf(PixelBox box) {
    PixelBox window = windowOf(view.draw);
    PixelBox inside = overlap(box, window);
    if (isEmpty(inside)) return PageBox(0, -1, 0);
    ivec2 first = (inside.first - window.first) >> findMSB(frame.page_side);
    ivec2 last = (inside.last - window.first) >> findMSB(frame.page_side);
    return PageBox(first.y, last.y, (2u << last.x) - (1u << first.x));
}

// In a view that is not cached, everything is to be drawn.
bool touchesDirtyPage(PixelBox box) {
    if (!CACHED) return true;
    PageBox pages = pagesOf(box);
    uint dirty = 0;
    [[dont_unroll]] for (int row = pages.first_row; row <= pages.last_row; row++) dirty |= PAGES.dirty[row];
    return (dirty & pages.bits) != 0;
}

// The pixel of the window that is stored at a place.
ivec2 pixelStoredAt(ivec2 place) {
    ivec2 first = windowOf(view.draw).first;
    return first + stored(place - first);
}

bool isInDirtyPage(ivec2 storedPixel) {
    ivec2 pixel = pixelStoredAt(storedPixel);
    return touchesDirtyPage(PixelBox(pixel, pixel));
}
