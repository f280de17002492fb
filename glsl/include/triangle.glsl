// Finds the triangle behind a pixel's id, and interpolates over it without the help of a fragment shader.
#ifndef TRIANGLE_GLSL
#define TRIANGLE_GLSL

#include "cluster.glsl"
#include "transform.glsl"

layout(constant_id = CONSTANT_SHADER_ANISOTROPY) const bool SHADER_ANISOTROPY = false; // the samplers have none

struct Triangle {
    uint instance_index, cluster_index, index;
    InstanceRecord instance;
    Cluster cluster;
    uvec3 vertices;
    mat3 local; // a column for each corner
    mat3 clip; // x, y and w
};

Triangle triangleAt(uint id) {
    uvec2 entry = visible_queue[id >> PIXEL_TRIANGLE_BITS];
    Triangle found;
    found.instance_index = entry.x & VISIBLE_INSTANCE;
    found.cluster_index = entry.y;
    found.index = id & (1 << PIXEL_TRIANGLE_BITS) - 1;
    found.instance = instances[found.instance_index];
    found.cluster = clusters[entry.y];
    found.vertices = triangleOf(entry.y, found.cluster, found.index);
    mat4 toClip = localToClip(view.draw, found.instance);
    [[unroll]] for (uint corner = 0; corner < 3; corner++) {
        found.local[corner] = positionOf(entry.y, found.cluster, found.vertices[corner]);
        found.clip[corner] = transformPoint(toClip, found.local[corner]).xyw;
    }
    return found;
}

// Perspective-correct weights of the corners, and their exact change from one pixel to the next.
struct Barycentrics {
    vec3 at, along_x, along_y;
};

vec2 clipPointOf(ivec2 pixel) {
    return (pixel + 0.5) / view.half_size - 1;
}

Barycentrics barycentricsAt(mat3 clip, ivec2 pixel) {
    // With the pixel as the origin, a corner's weight is the area that the other two span. No corner is
    // divided by its w, so one behind the eye is as good as any.
    mat3 rows = transpose(clip);
    vec2 point = clipPointOf(pixel);
    vec3 x = rows[0] - point.x * rows[2], y = rows[1] - point.y * rows[2];
    vec3 areas = cross(x, y), alongX = cross(y, rows[2]) / view.half_size.x,
         alongY = cross(rows[2], x) / view.half_size.y;
    float sum = dot(areas, vec3(1));
    if (abs(sum) < 1e-36) return Barycentrics(vec3(1.0 / 3), vec3(0), vec3(0));
    // Snapping can put a pixel just outside its triangle, which for a sliver is far outside in weights.
    vec3 at = clamp(areas / sum, 0, 1);
    at /= dot(at, vec3(1));
    return Barycentrics(at, (alongX - at * dot(alongX, vec3(1))) / sum, (alongY - at * dot(alongY, vec3(1))) / sum);
}

vec2 uvFor(TextureRecord map, vec4 uvs) {
    return mat2(map.axes) * ((map.lookup & 1) == 0 ? uvs.xy : uvs.zw) + map.offset;
}

vec4 tap(TextureRecord map, vec2 uv, vec2 alongX, vec2 alongY) {
    uint image = map.image, filtering = map.lookup >> 1;
    return textureGrad(nonuniformEXT(sampler2D(textures[nonuniformEXT(image)], samplers[nonuniformEXT(filtering)])), uv,
                       alongX, alongY);
}

// `uvs` are the corners', after `uvFor`.
vec4 sampleMap(TextureRecord map, mat3x2 uvs, Barycentrics weights) {
    if (map.image == NO_TEXTURE) return vec4(1);
    // The derivatives of the weights sum to zero; differences keep a large UV from drowning them.
    mat2 edges = mat2(uvs[1] - uvs[0], uvs[2] - uvs[0]);
    vec2 uv = uvs[0] + edges * weights.at.yz, alongX = edges * weights.along_x.yz, alongY = edges * weights.along_y.yz;
    if (!SHADER_ANISOTROPY) return tap(map, uv, alongX, alongY);

    vec2 size = vec2(textureSize(textures[nonuniformEXT(map.image)], 0));
    bool isWide = length(alongX * size) > length(alongY * size);
    vec2 major = isWide ? alongX : alongY, minor = isWide ? alongY : alongX;
    int most = map.lookup >> 1 < LINEAR_SAMPLERS ? 4 : 1;
    int taps = clamp(int(length(major * size) / max(length(minor * size), 1) + 0.5), 1, most);
    vec4 sum = vec4(0);
    [[dont_unroll]] for (int index = 0; index < taps; index++)
        sum += tap(map, uv + major * ((index + 0.5) / taps - 0.5), major / taps, minor);
    return sum / taps;
}

#endif
