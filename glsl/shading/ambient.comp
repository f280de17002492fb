// Ambient occlusion from the HZB: a thread for each 2x2 pixels finds how high the horizon stands round its surface.
#version 460
#include "shading/ambient.glsl"

layout(local_size_x = PIXEL_GROUP_SIDE, local_size_y = PIXEL_GROUP_SIDE) in;

layout(set = 2, binding = SHADING_BINDING_AMBIENT_TARGET, r32f) uniform writeonly restrict image2D target;

const uint DIRECTIONS = 4;
const uint STEPS = 4;
// How far it looks, as a share of the picture's shorter side, so that the scene's units do not matter.
const float REACH = 0.35;
// Each step is this many times as long as the next.
const float STEP_RATIO = 2.8;

float depthAt(ivec2 pixel) {
    return isOnScreen(pixel) ? hzbTexel(pixel, 0) : 0;
}

// Along the surface, by one pixel. Of the two neighbours, the one nearer in depth is likelier to be on it.
vec3 tangentAt(ivec2 pixel, float depth, ivec2 axis) {
    float ahead = depthAt(pixel + axis) - depth;
    float behind = depth - depthAt(pixel - axis);
    float slope = abs(ahead) < abs(behind) ? ahead : behind;
    return positionAt(pixel + axis + 0.5, max(depth + slope, depth / 2)) - positionAt(pixel + 0.5, depth);
}

// The sine of the angle by which whatever is drawn over the point `offset` away rises above the surface.
float riseAt(vec3 position, vec3 normal, vec3 offset, ivec2 pixel, float pixelWidth) {
    vec4 clip = view.draw.clip_from_relative * vec4(position + offset, 1);
    vec2 place = (clip.xy / clip.w + 1) * frame.half_size;
    if (clip.w <= 0 || any(lessThan(place, vec2(0))) || any(greaterThanEqual(place, vec2(frame.size)))) return 0;
    // Far taps read coarse levels, which stay in the cache. A texel is its farthest pixel: no plane shades itself.
    int level = clamp(findMSB(int(distance(place, vec2(pixel)))) - 4, 0, int(frame.coarsest_hzb_level));
    ivec2 texel = ivec2(place) >> level;
    float depth = hzbTexel(texel, level);
    if (depth <= 0) return 0;
    vec3 found = positionAt((texel + 0.5) * (1 << level), depth) - position;
    float span = max(length(found), pixelWidth); // a tap on the pixel itself finds only rounding
    // What is far nearer the eye than the point may well have open space behind it.
    return dot(found, normal) / span * clamp(2 - span / (3 * length(offset)), 0, 1);
}

void main() {
    enterView(shading.view_index);
    ivec2 texel = ivec2(gl_GlobalInvocationID.xy);
    ivec2 pixel = texel * 2;
    if (!isOnScreen(pixel)) return;
    float depth = depthAt(pixel);
    if (depth <= 0) {
        imageStore(target, texel, vec4(packAmbient(3e38, 1)));
        return;
    }
    vec3 position = positionAt(pixel + 0.5, depth);
    vec3 right = normalizeOr(tangentAt(pixel, depth, ivec2(1, 0)), vec3(0));
    vec3 normal = normalizeOr(cross(normalizeOr(tangentAt(pixel, depth, ivec2(0, 1)), vec3(0)), right), vec3(0));
    float distance = dot(position, view.draw.forward);
    float pixelWidth = pixelWidthAt(distance);

    // Sixteen patterns, each with its own turn and length of steps; every sample shifts them all.
    uint pattern = (texel.x & 3) + 4 * (texel.y & 3);
    vec2 patternShift = vec2(pattern * 7, bitfieldReverse(pattern) >> 28) / 16;
    vec2 shift = fract(patternShift + frame.sample_index * vec2(0.618, 0.414));
    float turn = shift.x * 2 * PI / DIRECTIONS;
    vec3 along = right * cos(turn) + cross(normal, right) * sin(turn);
    float hidden = 0;
    [[unroll]] for (uint direction = 0; direction < DIRECTIONS; direction++) {
        float reach = REACH * min(frame.size.x, frame.size.y) * pixelWidth *
                      pow(STEP_RATIO, -fract(shift.y + float(direction) / DIRECTIONS));
        float horizon = 0;
        [[unroll]] for (uint step = 0; step < STEPS; step++) {
            horizon = max(horizon, riseAt(position, normal, along * reach, pixel, pixelWidth));
            reach /= STEP_RATIO;
        }
        hidden += horizon / DIRECTIONS;
        along = cross(normal, along);
    }
    // The picture holds only a part of what hides the sky, so what is found counts for more.
    float open = clamp(1 - hidden, 0, 1);
    imageStore(target, texel, vec4(packAmbient(distance, open * sqrt(open))));
}
