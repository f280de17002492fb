// Every view of `Show` but the shaded one: a thread a pixel.
#version 460
#include "color.glsl"

layout(local_size_x = PIXEL_GROUP_SIDE, local_size_y = PIXEL_GROUP_SIDE) in;

const vec3 BLUE = vec3(0.15, 0.4, 0.95), ORANGE = vec3(1, 0.55, 0.1), GREEN = vec3(0.25, 0.8, 0.35),
           RED = vec3(0.95, 0.15, 0.15);
const uint HZB_STRIPS = 6;

vec3 anyColor(uint name) {
    return 0.25 + 0.75 * unpackUnorm4x8(hash(name + 1)).rgb;
}

vec3 heat(float share) {
    return share < 0.5    ? mix(BLUE, GREEN, share * 2)
           : share < 0.75 ? mix(GREEN, ORANGE, share * 4 - 2)
                          : mix(ORANGE, RED, min(share * 4 - 3, 1));
}

vec3 grey(float depth) {
    if (depth <= 0) return vec3(0);
    float distance = dot(view.draw.distance_from_depth.xyz, vec3(1, depth, 1 / depth));
    return vec3(1 - 0.9 * clamp(log(distance / shading.nearest) / log(shading.farthest / shading.nearest), 0, 1));
}

vec3 label(Triangle triangle, uint id) {
    switch (shading.show) {
    case SHOW_CLUSTERS: return anyColor(fingerprint(triangle.cluster) + triangle.instance_index);
    case SHOW_TRIANGLES: return anyColor(fingerprint(triangle.cluster) + triangle.index);
    case SHOW_INSTANCES: return anyColor(triangle.instance_index);
    case SHOW_RASTER: return isFromHardware(id) ? ORANGE : BLUE;
    case SHOW_PASS: return isFromSecondPass(id) ? RED : GREEN;
    }
    if (triangle.cluster.source_group == NO_GROUP) return heat(0);
    uint source = meshes[triangle.instance.mesh].first_group + triangle.cluster.source_group;
    return heat(((group_states[source] >> GROUP_LEVEL_SHIFT) + 1) / 12.0);
}

void main() {
    ivec2 pixel = ivec2(gl_GlobalInvocationID.xy);
    if (any(greaterThanEqual(pixel, view.size))) return;
    uvec2 seen = unpackUint2x32(pixels[pixelIndex(pixel)]);

    vec3 color = vec3(0);
    if (shading.show == SHOW_DEPTH) {
        color = grey(uintBitsToFloat(seen.y));
    } else if (shading.show == SHOW_HZB) {
        int level = min(int(1 + pixel.x * HZB_STRIPS / view.size.x), int(view.hzb_levels) - 1);
        color = grey(texelFetch(hzb, pixel >> level, level).x);
    } else if (shading.show == SHOW_OVERDRAW) {
        uint writes = overdraw[pixelIndex(pixel)];
        color = writes == 0 ? vec3(0) : heat((writes - 1) / 7.0);
    } else if (seen.y != 0) {
        Triangle triangle = triangleAt(seen.x);
        Surface surface = surfaceAt(triangle, pixel);
        color = label(triangle, seen.x) * (0.55 + 0.45 * abs(dot(surface.smooth_normal, surface.to_eye)));
    }
    addSample(pixel, vec4(fromSrgb(color), seen.y != 0));
}
