// From a pixel of the visibility buffer to the material and geometry that it shows.
#ifndef SURFACE_GLSL
#define SURFACE_GLSL

#include "triangle.glsl"

layout(binding = BINDING_SHADING) uniform ShadingBlock { Shading shading; };

const float PI = 3.14159265;

struct Surface {
    vec3 local, position; // in the mesh, and relative to the eye
    vec3 to_eye;
    vec3 face_normal, smooth_normal, normal; // of the triangle, from its vertices, and with the normal map
    vec3 base_color, emissive;
    float metallic, roughness, occlusion;
    bool is_unlit;
};

// Where this pixel's visible cluster was queued says how it was drawn.
bool isFromSecondPass(uint id) {
    return id >> PIXEL_TRIANGLE_BITS >= view.regions[PASS_SECOND][QUEUE_SOFTWARE].start;
}

bool isFromHardware(uint id) {
    return id >> PIXEL_TRIANGLE_BITS >=
           view.regions[isFromSecondPass(id) ? PASS_SECOND : PASS_FIRST][QUEUE_HARDWARE_OPAQUE].start;
}

vec3 normalizeOr(vec3 direction, vec3 otherwise) {
    float squared = dot(direction, direction);
    return squared > 1e-30 ? direction * inversesqrt(squared) : otherwise;
}

mat3x2 cornerUvs(TextureRecord map, mat3x4 uvs) {
    return mat3x2(uvFor(map, uvs[0]), uvFor(map, uvs[1]), uvFor(map, uvs[2]));
}

vec4 sampleAt(TextureRecord map, mat3x4 uvs, Barycentrics weights) {
    return map.image == NO_TEXTURE ? vec4(1) : sampleMap(map, cornerUvs(map, uvs), weights);
}

// Tangents come from the triangle's own edges and UVs, so that no level of detail has to store them.
vec3 applyNormalMap(vec3 mapped, vec3 normal, mat2x3 edges, mat3x2 uvs) {
    vec2 first = uvs[1] - uvs[0], second = uvs[2] - uvs[0];
    float handedness = sign(first.x * second.y - first.y * second.x);
    vec3 alongU = edges * vec2(second.y, -first.y) * handedness, alongV = edges * vec2(-second.x, first.x) * handedness;
    vec3 tangent = normalizeOr(alongU - normal * dot(normal, alongU), vec3(0));
    vec3 bitangent = cross(normal, tangent);
    bitangent *= -sign(dot(bitangent, alongV)); // a map's +Y is up in the image, and V grows downwards
    return normalizeOr(mat3(tangent, bitangent, normal) * mapped, normal);
}

Surface surfaceAt(Triangle triangle, ivec2 pixel) {
    Barycentrics weights = barycentricsAt(triangle.clip, pixel);
    mat3 normals, colors;
    mat3x4 uvs;
    [[unroll]] for (uint corner = 0; corner < 3; corner++) {
        Attributes attributes = attributesOf(triangle.cluster_index, triangle.cluster, triangle.vertices[corner]);
        normals[corner] = attributes.normal;
        colors[corner] = attributes.color.rgb;
        uvs[corner] = attributes.uvs;
    }
    InstanceRecord instance = triangle.instance;
    uint material = materialOf(instance, triangle.cluster);
    uint flags = materials[material].flags;

    Surface surface;
    surface.local = triangle.local * weights.at;
    surface.position = axesOf(instance) * surface.local + positionFrom(view.draw, instance);
    surface.to_eye = isPerspective(view.draw) ? -normalize(surface.position) : -view.draw.forward;
    mat2x3 edges = axesOf(instance) / instance.scale *
                   mat2x3(triangle.local[1] - triangle.local[0], triangle.local[2] - triangle.local[0]);
    vec3 face = normalizeOr(cross(edges[0], edges[1]), surface.to_eye);
    surface.face_normal = dot(face, surface.to_eye) < 0 ? -face : face;

    mat3 normalAxes = cofactors(instance) * (isMirrored(instance) ? -1 : 1);
    surface.smooth_normal = normalizeOr(normalAxes * (normals * weights.at), surface.face_normal);
    surface.normal = surface.smooth_normal;
    TextureRecord normalMap = materials[material].normal_texture;
    if (normalMap.image != NO_TEXTURE) {
        vec3 mapped = sampleAt(normalMap, uvs, weights).xyz * 2 - 1;
        mapped.xy *= materials[material].normal_scale;
        surface.normal = applyNormalMap(mapped, surface.normal, edges, cornerUvs(normalMap, uvs));
    }
    // Judged by the normals rather than the winding, which some formats do not promise.
    if ((flags & MATERIAL_DOUBLE_SIDED) != 0 && dot(normalAxes * (normals * vec3(1)), surface.face_normal) < 0) {
        surface.smooth_normal = -surface.smooth_normal;
        surface.normal = -surface.normal;
    }

    vec4 metallicRoughness = sampleAt(materials[material].metallic_roughness_texture, uvs, weights);
    surface.base_color = materials[material].base_color.rgb * (colors * weights.at) *
                         sampleAt(materials[material].base_color_texture, uvs, weights).rgb;
    surface.emissive = materials[material].emissive * sampleAt(materials[material].emissive_texture, uvs, weights).rgb;
    surface.metallic = materials[material].metallic * metallicRoughness.b;
    surface.roughness = materials[material].roughness * metallicRoughness.g;
    surface.occlusion =
        mix(1, sampleAt(materials[material].occlusion_texture, uvs, weights).r, materials[material].occlusion_strength);
    surface.is_unlit = (flags & MATERIAL_UNLIT) != 0;
    return surface;
}

#endif
