// Unpacks the visibility buffer into images that other programs can use: a thread a pixel.
#version 460
#include "shading/surface.glsl"

layout(local_size_x = PIXEL_GROUP_SIDE, local_size_y = PIXEL_GROUP_SIDE) in;

layout(set = 2, binding = SHADING_BINDING_NORMALS, rgba16f) uniform writeonly restrict image2D normals_image;
layout(set = 2, binding = SHADING_BINDING_BASE_COLOR, rgba16f) uniform writeonly restrict image2D base_color_image;
layout(set = 2, binding = SHADING_BINDING_MOTION, rg32f) uniform writeonly restrict image2D motion_image;
layout(set = 2, binding = SHADING_BINDING_IDS, rgba32ui) uniform writeonly restrict uimage2D ids_image;

vec2 pixelOf(Eye eye, InstanceRecord instance, vec3 local) {
    vec4 clip = transformPoint(clipFromLocal(eye, instance), local);
    return clip.xy / max(clip.w, 1e-20) * frame.half_size;
}

// Where the point that a pixel shows was in its mesh, when the instance's record was `before`.
vec3 localBefore(InstanceRecord before, Triangle triangle, ivec2 pixel, vec3 localNow) {
    if (!isSkinned(before) || before.flags == triangle.placed.instance.flags) return localNow;
    PlacedCluster placed = triangle.placed;
    mat3 corners;
    [[unroll]] for (uint corner = 0; corner < 3; corner++) {
        corners[corner] = posedPositionOf(before, placed.item.cluster, placed.cluster, triangle.vertices[corner]);
    }
    // A splat's corners are all at its centre, which is not quite the point that shows.
    return localNow + (corners - triangle.local) * barycentricsAt(triangle.clip_xyw, pixel).at;
}

void main() {
    enterView(shading.view_index);
    ivec2 pixel = ivec2(gl_GlobalInvocationID.xy);
    if (!isOnScreen(pixel)) return;
    Pixel seen = readPixel(pixel);

    vec4 normal = vec4(0);
    vec4 baseColor = vec4(0);
    vec2 motion = vec2(0);
    uvec4 ids = uvec4(0);
    if (isCovered(seen)) {
        Triangle triangle = triangleAt(seen.id);
        Surface surface = surfaceAt(triangle, pixel);
        normal = vec4(surface.normal, surface.roughness);
        baseColor = vec4(surface.base_color, surface.metallic);
        InstanceRecord before = asBefore(frame.number, triangle.placed.instance);
        motion = pixelOf(shading.current, triangle.placed.instance, surface.local) -
                 pixelOf(shading.previous, before, localBefore(before, triangle, pixel, surface.local));
        uint how = (isFromHardware(seen.id) ? IDS_HARDWARE : 0) | (isFromSecondPass(seen.id) ? IDS_SECOND_PASS : 0);
        uint instance = triangle.placed.item.owner.instance;
        ids = uvec4(instance + 1, fingerprint(triangle.placed.cluster), triangle.index, how);
    }
    imageStore(normals_image, pixel, normal);
    imageStore(base_color_image, pixel, baseColor);
    imageStore(motion_image, pixel, vec4(motion, 0, 0));
    imageStore(ids_image, pixel, ids);
}
