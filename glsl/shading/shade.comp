// Deferred shading: a thread a pixel finds its triangle, evaluates the material and lights it.
#version 460
#include "shading/ambient.glsl"
#include "shading/color.glsl"
#include "shading/light.glsl"
#include "shading/tone_curve.glsl"
#include "visibility/raster/mask.glsl"

layout(local_size_x = SHADE_GROUP_WIDTH, local_size_y = PIXEL_GROUP_SIDE) in;

layout(constant_id = SHADING_CONSTANT_UNLIT) const bool UNLIT = false;

Surface surfaceOf(Pixel seen, ivec2 pixel) {
    Surface surface = surfaceAt(triangleAt(seen.id), pixel);
    if (shading.cascade_count > 0) surface.position = keepNearDepth(surface.position, pixel, seen.depth);
    return surface;
}

vec3 colorOf(Surface surface, float open) {
    // Some exporters put a scan's colours in the emissive map, alone or as well.
    return UNLIT ? max(surface.base_color, surface.emissive) : min(shade(surface, open), brightest());
}

// What is seen where nothing is drawn.
vec3 backgroundAt(ivec2 pixel) {
    if (PLAIN_BACKGROUND) return vec3(0);
    bool hasSpread = isPerspective(view.draw);
    vec3 ray = normalize(view.draw.forward + asideOf(hasSpread ? ndcOf(pixel) : vec2(0)));
    vec3 color = ENVIRONMENT ? min(backdrop(ray, hasSpread ? pixelWidthAt(1) : 0), brightest()) : sky(ray, 0.05);
    // No tone curve follows an unlit picture.
    return UNLIT ? toneMap(color * shading.exposure) : color;
}

// Glass that sends `own` light and lets `through` what is `behind`, where the background is yet to come. One alpha can
// let through only grey, so the rest of the tinted background becomes the glass's own colour.
vec4 overPlainBackground(vec3 own, vec3 through, vec4 behind) {
    float exposure = UNLIT ? 1 : max(shading.exposure, 1e-9);
    float grey = min(through.r, min(through.g, through.b));
    float open = 1 - behind.a;
    vec3 color = own + behind.rgb * through + (through - grey) * open * shading.background / exposure;
    // A highlight can be no brighter than its alpha.
    return vec4(color, max(1 - grey * open, min(largest(own) * exposure, 1)));
}

// Lays glass, or a faint blended surface, over the `color` behind it.
vec4 throughLayer(vec4 color, Pixel layer, ivec2 pixel) {
    Mask mask = maskOf(layer.id);
    Barycentrics weights = barycentricsAt(mask.clip_xyw, pixel);
    Surface surface = surfaceOf(layer, pixel);
    // One sample of many has met only clear glass. A lone one stands for all that the others would have met.
    bool isLone = isOn(SWITCH_LONE_SAMPLE);
    vec3 through = vec3(0);
    if (hasFlag(mask.material, MATERIAL_GLASS)) {
        float clear = isLone ? clearShareAt(pointOf(mask, weights)) : 1;
        through = clear * transmitted(asGlass(surface));
        surface.base_color *= 1 - clear;
        if (!isLone) surface = asGlass(surface);
    }
    vec3 own = colorOf(surface, 1);
    vec4 covered = vec4(own + color.rgb * through, mix(1, color.a, dot(through, vec3(1.0 / 3))));
    if (PLAIN_BACKGROUND) covered = overPlainBackground(own, through, color);
    if (isLone && hasFlag(mask.material, MATERIAL_BLEND)) return mix(color, covered, blendedAlpha(mask, weights));
    return covered;
}

// The layers before what a pixel has `seen`, from back to front.
vec4 throughLayers(vec4 color, Pixel seen, ivec2 pixel) {
    [[dont_unroll]] for (int layer = int(frame.glass_layers) - 1; layer >= 0; layer--) {
        Pixel found = unpackPixel(pixels[glassAddress(pixel, layer)]);
        if (found.depth > seen.depth) color = throughLayer(color, found, pixel);
    }
    return color;
}

void main() {
    enterView(shading.view_index);
    ivec2 pixel = ivec2(gl_GlobalInvocationID.xy);
    if (!isOnScreen(pixel)) return;
    Pixel seen = readPixel(pixel);
    vec4 color;
    if (!isCovered(seen)) {
        color = vec4(backgroundAt(pixel), 0);
    } else {
        Surface surface = surfaceOf(seen, pixel);
        float open = shading.has_ambient_occlusion != 0 ? openSkyAt(surface, pixel) : 1;
        color = vec4(colorOf(surface, open), 1);
    }
    if (GLASS) color = throughLayers(color, seen, pixel);
    addSample(pixel, color);
}
