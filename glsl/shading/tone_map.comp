// From linear light to 8-bit sRGB: a thread a pixel.
#version 460
#include "shading/color.glsl"
#include "shading/tone_curve.glsl"

layout(local_size_x = TONE_MAP_SIDE, local_size_y = TONE_MAP_SIDE) in;

layout(set = 2, binding = SHADING_BINDING_PICTURE, rgba8) uniform writeonly restrict image2D picture;

vec3 toSrgb(vec3 linear) {
    return mix(1.055 * pow(linear, vec3(1 / 2.4)) - 0.055, linear * 12.92, lessThanEqual(linear, vec3(0.0031308)));
}

// Of a pixel whose samples met a surface this often. Unlit colours and a plain background stay exact.
float ditheredShare(float coverage) {
    if (shading.show == SHOW_SHADED) return PLAIN_BACKGROUND ? coverage : 1;
    return shading.show == SHOW_UNLIT && !PLAIN_BACKGROUND ? 1 - coverage : 0;
}

void main() {
    ivec2 pixel = ivec2(gl_GlobalInvocationID.xy);
    if (!isOnScreen(pixel)) return;
    vec4 light = max(imageLoad(color_image, pixel), 0);
    float coverage = PLAIN_BACKGROUND ? min(light.a, 1) : 1;
    // The curve is for the surfaces' own colour, which an edge has only a share of.
    vec3 color = coverage > 0 ? light.rgb / coverage : vec3(0);
    if (shading.show == SHOW_SHADED) color = toneMap(color * shading.exposure);
    // Less than half a step either way, which is enough to break up the bands of a sky.
    float dither = (fract(dot(vec2(pixel), vec2(0.7548777, 0.5698403))) - 0.5) / 256 * ditheredShare(light.a);
    if (PLAIN_BACKGROUND && shading.is_transparent == 0) {
        color = mix(shading.background, min(color, 1), coverage);
        coverage = 1;
    }
    imageStore(picture, pixel, vec4(toSrgb(color) + dither, coverage));
}
