// Every view of `Show` but the shaded one: a thread a pixel.
#version 460
#include "shading/color.glsl"
#include "shading/surface.glsl"
#include "visibility/hzb/read.glsl"

layout(local_size_x = SHADE_GROUP_WIDTH, local_size_y = PIXEL_GROUP_SIDE) in;

const vec3 BLUE = vec3(0.15, 0.4, 0.95);
const vec3 GREEN = vec3(0.25, 0.8, 0.35);
const vec3 ORANGE = vec3(1, 0.55, 0.1);
const vec3 RED = vec3(0.95, 0.15, 0.15);
const uint HZB_STRIPS = 6;

vec3 anyColor(uint name) {
    return 0.25 + 0.75 * unpackUnorm4x8(hash(name + 1)).rgb;
}

vec3 heat(float share) {
    if (share < 0.5) return mix(BLUE, GREEN, share * 2);
    if (share < 0.75) return mix(GREEN, ORANGE, share * 4 - 2);
    return mix(ORANGE, RED, min(share * 4 - 3, 1));
}

vec3 grey(float depth) {
    if (depth <= 0) return vec3(0);
    float distance = distanceAt(view.draw, depth);
    return vec3(1 - 0.9 * clamp(log(distance / shading.nearest) / log(shading.farthest / shading.nearest), 0, 1));
}

vec3 label(Triangle triangle, uint id) {
    Cluster cluster = triangle.placed.cluster;
    uint instance = triangle.placed.item.owner.instance;
    switch (shading.show) {
    case SHOW_CLUSTERS: return anyColor(fingerprint(cluster) + instance);
    case SHOW_TRIANGLES: return anyColor(fingerprint(cluster) + triangle.index);
    case SHOW_INSTANCES: return anyColor(instance);
    case SHOW_RASTER: return isFromHardware(id) ? ORANGE : BLUE;
    case SHOW_PASS: return isFromSecondPass(id) ? RED : GREEN;
    }
    if (cluster.source_group == NO_GROUP) return heat(0);
    return heat((levelOf(sourceGroup(triangle.placed.instance, cluster)) + 1) / 12.0);
}

void main() {
    enterView(shading.view_index);
    ivec2 pixel = ivec2(gl_GlobalInvocationID.xy);
    if (!isOnScreen(pixel)) return;
    Pixel seen = readPixel(pixel);

    vec3 color = vec3(0);
    if (shading.show == SHOW_DEPTH) {
        color = grey(seen.depth);
    } else if (shading.show == SHOW_HZB) {
        int level = min(int(1 + pixel.x * HZB_STRIPS / frame.size.x), int(frame.coarsest_hzb_level));
        color = grey(hzbTexel(pixel >> level, level));
    } else if (shading.show == SHOW_OVERDRAW) {
        uint writes = overdraw[pixelAddress(pixel)];
        color = writes == 0 ? vec3(0) : heat((writes - 1) / 7.0);
    } else if (isCovered(seen)) {
        Triangle triangle = triangleAt(seen.id);
        Surface surface = surfaceAt(triangle, pixel);
        color = label(triangle, seen.id) * (0.55 + 0.45 * abs(dot(surface.smooth_normal, surface.to_eye)));
    }
    addSample(pixel, vec4(fromSrgb(color), isCovered(seen)));
}
