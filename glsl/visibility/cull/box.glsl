// Frustum and occlusion tests of a box, the same for instances, nodes and clusters in every variant.
#include "visibility/cache/pages.glsl"
#include "visibility/cull/posed_bounds.glsl"
#include "visibility/hzb/read.glsl"
#include "visibility/verdicts.glsl"

// Quads of the HZB that are read along a side. A cluster that is wrongly kept costs far more than the closer look.
const int HZB_QUADS = 2;
const int HZB_QUADS_FOR_CLUSTERS = 4;

bool hasHzbToTest() {
    return push.pass == PASS_SECOND || (push.pass == PASS_FIRST && isOn(SWITCH_FIRST_PASS_HAS_HZB));
}

// In the first pass VERDICT_OCCLUDED is only likely, and the caller keeps the box for the second. `reach` gets the
// pixels that it may cover.
uint testBox(InstanceRecord instance, BindBox bound, int hzbQuads, out PixelBox reach) {
    Footprint footprint = footprintOf(view.cull, instance, posedBox(instance, bound));
    reach = footprint.reaches_eye_plane ? windowOf(view.cull) : footprint.pixels;
    if (footprint.is_outside) return isOn(SWITCH_CULL_FRUSTUM) ? VERDICT_OUTSIDE : VERDICT_VISIBLE;
    if (footprint.crosses_near_plane) return VERDICT_VISIBLE;
    if (isEmpty(footprint.pixels)) return isOn(SWITCH_CULL_SUBPIXEL_BOUNDS) ? VERDICT_NO_PIXEL : VERDICT_VISIBLE;
    if (!touchesDirtyPage(footprint.pixels)) return VERDICT_OUTSIDE;
    if (CACHED) footprint.pixels = overlap(footprint.pixels, windowOf(view.cull));
    if (!hasHzbToTest()) return VERDICT_VISIBLE;

    // The last frame's HZB shows the box where it was then, in its pose of then, from where the eye was then.
    if (push.pass == PASS_FIRST && isOn(SWITCH_HZB_IS_PREVIOUS)) {
        InstanceRecord before = asBefore(frame.number, instance);
        footprint = footprintOf(view.previous, before, posedBox(before, bound));
        if (footprint.crosses_near_plane && !footprint.is_outside) return VERDICT_VISIBLE;
        if (CACHED) footprint.pixels = overlap(footprint.pixels, windowOf(view.previous));
        // That HZB knows nothing of it; the second pass's will.
        if (footprint.is_outside || isEmpty(footprint.pixels)) return VERDICT_OCCLUDED;
    }
    return isHidden(footprint.pixels, footprint.nearest, hzbQuads) ? VERDICT_OCCLUDED : VERDICT_VISIBLE;
}

uint testBox(InstanceRecord instance, BindBox bound, int hzbQuads) {
    PixelBox reach;
    return testBox(instance, bound, hzbQuads, reach);
}

// For a box whose detail is not resident. Its pages are drawn again, and so go on asking, until that has arrived.
void markProvisional(InstanceRecord instance, BindBox bound) {
    if (!CACHED || push.pass == PASS_PRE) return;
    PageBox pages = pagesOf(footprintOf(view.cull, instance, posedBox(instance, bound)).pixels);
    [[dont_unroll]] for (int row = pages.first_row; row <= pages.last_row; row++) {
        atomicOr(PAGES.provisional[row], pages.bits & PAGES.dirty[row]);
    }
}

bool isKeptForSecondPass(uint verdict) {
    return verdict == VERDICT_OCCLUDED && push.pass == PASS_FIRST && isOn(SWITCH_SECOND_PASS);
}
