// From a pixel of the visibility buffer to the material and geometry that it shows.
#ifndef SURFACE_GLSL
#define SURFACE_GLSL

#include "material.glsl"

// Some materials have a specular layer, sheen or clearcoat.
layout(constant_id = CONSTANT_MATERIAL_EXTENSIONS) const bool MATERIAL_EXTENSIONS = false;
layout(binding = BINDING_SHADING) uniform ShadingBlock { Shading shading; };

const float PI = 3.14159265;
// What a non-metal with an index of refraction of 1.5 mirrors head on.
const float PLAIN_REFLECTANCE = 0.04;

struct Surface {
    vec3 local, position; // in the mesh, and relative to the eye
    vec3 to_eye;
    vec3 face_normal, smooth_normal, normal; // of the triangle, from its vertices, and with the normal map
    vec3 base_color, emissive;
    float metallic, roughness, occlusion;
    bool is_unlit;

    vec3 reflectance; // of a non-metal, head on
    float grazing_reflectance;
    vec3 sheen_color;
    float sheen_roughness;
    vec3 clearcoat_normal;
    float clearcoat, clearcoat_roughness;
    vec3 tint; // of the light that passes through, if it is glass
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

// What turns a normal map's texels into the world.
struct TangentFrame {
    vec3 normal;
    vec4 tangent; // with the bitangent's side; zero if the vertices have none
    mat2x3 edges;
};

// For vertices without tangents, from the triangle's own edges and UVs.
vec4 tangentOfTriangle(TangentFrame frame, mat3x2 uvs) {
    vec2 first = uvs[1] - uvs[0], second = uvs[2] - uvs[0];
    float handedness = sign(first.x * second.y - first.y * second.x);
    vec3 alongU = frame.edges * vec2(second.y, -first.y) * handedness;
    vec3 alongV = frame.edges * vec2(-second.x, first.x) * handedness;
    vec3 tangent = normalizeOr(alongU - frame.normal * dot(frame.normal, alongU), vec3(0));
    // A map's +Y is up in the image, and V grows downwards.
    return vec4(tangent, -sign(dot(cross(frame.normal, tangent), alongV)));
}

// As in MikkTSpace, the interpolated tangent is not made square to the normal again: maps are baked against it as it is.
vec3 mappedNormal(MaterialPoint point, uint which, float scale, TangentFrame frame) {
    TextureRecord map = materials[point.material].maps[which];
    if (map.image == NO_TEXTURE) return frame.normal;
    vec3 mapped = (sampleAt(point, which).xyz * 2 - 1) * vec3(scale, scale, 1);
    vec4 tangent = frame.tangent.w != 0 ? frame.tangent : tangentOfTriangle(frame, cornerUvs(map, point.uvs));
    vec3 bitangent = normalizeOr(cross(frame.normal, tangent.xyz), vec3(0)) * tangent.w;
    return normalizeOr(mat3(tangent.xyz, bitangent, frame.normal) * mapped, frame.normal);
}

void readMaterial(inout Surface surface, MaterialPoint point, vec3 vertexColor) {
    uint material = point.material;
    vec4 metallicRoughness = sampleAt(point, MAP_METALLIC_ROUGHNESS);
    surface.base_color = materials[material].base_color.rgb * vertexColor * sampleAt(point, MAP_BASE_COLOR).rgb;
    surface.emissive = materials[material].emissive * sampleAt(point, MAP_EMISSIVE).rgb;
    surface.metallic = materials[material].metallic * metallicRoughness.b;
    surface.roughness = materials[material].roughness * metallicRoughness.g;
    surface.occlusion = mix(1, sampleAt(point, MAP_OCCLUSION).r, materials[material].occlusion_strength);
    surface.is_unlit = hasFlag(material, MATERIAL_UNLIT);
}

void readExtensions(inout Surface surface, MaterialPoint point) {
    surface.reflectance = vec3(PLAIN_REFLECTANCE);
    surface.grazing_reflectance = 1;
    surface.sheen_color = vec3(0);
    surface.sheen_roughness = 0;
    surface.clearcoat = 0;
    surface.clearcoat_roughness = 0;
    if (!MATERIAL_EXTENSIONS) return;

    uint material = point.material;
    float specular = materials[material].specular * sampleAt(point, MAP_SPECULAR).a;
    surface.reflectance = min(materials[material].reflectance * sampleAt(point, MAP_SPECULAR_COLOR).rgb, 1) * specular;
    surface.grazing_reflectance = specular;
    surface.sheen_color = materials[material].sheen_color * sampleAt(point, MAP_SHEEN_COLOR).rgb;
    surface.sheen_roughness = materials[material].sheen_roughness * sampleAt(point, MAP_SHEEN_ROUGHNESS).a;
    surface.clearcoat = materials[material].clearcoat * sampleAt(point, MAP_CLEARCOAT).r;
    surface.clearcoat_roughness = materials[material].clearcoat_roughness * sampleAt(point, MAP_CLEARCOAT_ROUGHNESS).g;
}

void readGlass(inout Surface surface, MaterialPoint point, float instanceScale) {
    surface.tint = vec3(0);
    if (!GLASS || !hasFlag(point.material, MATERIAL_GLASS)) return;
    surface.tint = surface.base_color * unabsorbed(point, instanceScale);
    // A sample that stops here has met the share that is not clear.
    surface.metallic = min(surface.metallic / max(1 - clearShare(point, surface.metallic), 1e-6), 1);
}

Surface surfaceAt(Triangle triangle, ivec2 pixel) {
    Barycentrics weights = barycentricsAt(triangle.clip, pixel);
    mat3 normals, colors;
    mat3x4 tangents, uvs;
    [[unroll]] for (uint corner = 0; corner < 3; corner++) {
        Attributes attributes = attributesOf(triangle.cluster_index, triangle.cluster, triangle.vertices[corner]);
        normals[corner] = attributes.normal;
        tangents[corner] = attributes.tangent;
        colors[corner] = attributes.color.rgb;
        uvs[corner] = attributes.uvs;
    }
    InstanceRecord instance = triangle.instance;
    uint material = materialOf(instance, triangle.cluster);
    MaterialPoint point = MaterialPoint(material, uvs, weights);

    Surface surface;
    surface.local = triangle.local * weights.at;
    surface.position = axesOf(instance) * surface.local + positionFrom(view.draw, instance);
    surface.to_eye = isPerspective(view.draw) ? -normalize(surface.position) : -view.draw.forward;
    mat2x3 edges = axesOf(instance) / instance.scale *
                   mat2x3(triangle.local[1] - triangle.local[0], triangle.local[2] - triangle.local[0]);
    vec3 face = normalizeOr(cross(edges[0], edges[1]), surface.to_eye);
    surface.face_normal = dot(face, surface.to_eye) < 0 ? -face : face;

    float mirror = isMirrored(instance) ? -1 : 1;
    mat3 normalAxes = cofactors(instance) * mirror;
    vec4 tangent = tangents * weights.at;
    TangentFrame frame;
    frame.normal = normalizeOr(normalAxes * (normals * weights.at), surface.face_normal);
    frame.tangent.xyz = normalizeOr(axesOf(instance) / instance.scale * tangent.xyz, vec3(0));
    frame.tangent.w = sign(tangent.w) * mirror;
    frame.edges = edges;

    // Judged by the normals rather than the winding, which some formats do not promise.
    bool isBack = dot(normalAxes * (normals * vec3(1)), surface.face_normal) < 0;
    float side = isBack && hasFlag(material, MATERIAL_DOUBLE_SIDED) ? -1 : 1;
    surface.smooth_normal = side * frame.normal;
    surface.normal = side * mappedNormal(point, MAP_NORMAL, materials[material].normal_scale, frame);
    surface.clearcoat_normal = surface.smooth_normal;
    if (MATERIAL_EXTENSIONS) {
        float scale = materials[material].clearcoat_normal_scale;
        surface.clearcoat_normal = side * mappedNormal(point, MAP_CLEARCOAT_NORMAL, scale, frame);
    }

    readMaterial(surface, point, colors * weights.at);
    readExtensions(surface, point);
    readGlass(surface, point, instance.scale);
    return surface;
}

#endif
