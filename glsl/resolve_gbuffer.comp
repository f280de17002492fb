// Unpacks the visibility buffer into images that other programs can use: a thread a pixel.
#version 460
#include "surface.glsl"

layout(local_size_x = PIXEL_GROUP_SIDE, local_size_y = PIXEL_GROUP_SIDE) in;

layout(binding = BINDING_NORMALS, rgba16f) uniform writeonly restrict image2D normals_image;
layout(binding = BINDING_BASE_COLOR, rgba16f) uniform writeonly restrict image2D base_color_image;
layout(binding = BINDING_MOTION, rg32f) uniform writeonly restrict image2D motion_image;
layout(binding = BINDING_IDS, rgba32ui) uniform writeonly restrict uimage2D ids_image;

vec2 pixelOf(Eye eye, InstanceRecord instance, vec3 local) {
    vec4 clip = transformPoint(localToClip(eye, instance), local);
    return clip.xy / max(clip.w, 1e-20) * view.half_size;
}

void main() {
    ivec2 pixel = ivec2(gl_GlobalInvocationID.xy);
    if (any(greaterThanEqual(pixel, view.size))) return;
    uvec2 seen = unpackUint2x32(pixels[pixelIndex(pixel)]);

    vec4 normal = vec4(0), baseColor = vec4(0);
    vec2 motion = vec2(0);
    uvec4 ids = uvec4(0);
    if (seen.y != 0) {
        Triangle triangle = triangleAt(seen.x);
        Surface surface = surfaceAt(triangle, pixel);
        normal = vec4(surface.normal, surface.roughness);
        baseColor = vec4(surface.base_color, surface.metallic);
        motion = pixelOf(shading.current, triangle.instance, surface.local) -
                 pixelOf(shading.previous, asLastFrame(triangle.instance), surface.local);
        uint how = (isFromHardware(seen.x) ? IDS_HARDWARE : 0) | (isFromSecondPass(seen.x) ? IDS_SECOND_PASS : 0);
        ids = uvec4(triangle.instance_index + 1, fingerprint(triangle.cluster), triangle.index, how);
    }
    imageStore(normals_image, pixel, normal);
    imageStore(base_color_image, pixel, baseColor);
    imageStore(motion_image, pixel, vec4(motion, 0, 0));
    imageStore(ids_image, pixel, ids);
}
