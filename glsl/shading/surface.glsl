// From a pixel of the visibility buffer to the material and geometry that it shows.
#include "resident/material.glsl"
#include "shading/camera.glsl"
#include "visibility/decode.glsl"
#include "visibility/raster/splat_view.glsl"

// What a non-metal with an index of refraction of 1.5 mirrors head on.
const float PLAIN_REFLECTANCE = 0.04;

// Normals that spread by an angle with a smaller sine are lit as one.
const float LEAST_SPREAD = 0.12;
// For normals that point every way. It lies between the 2/3 that is right seen along their mean and the 0 across it.
const float LEAST_LOBE_COSINE = 0.4;
// Makes up for a lean's rounding, which must not spread ridges along themselves: a low sun would catch that.
const float LEAN_ROUNDING = 1.1;
// From this share on, a lean alone says where the lobes lie.
const float FULL_LEAN = 0.7;

struct Surface {
    vec3 local; // in the mesh
    vec3 position; // relative to the eye
    vec3 to_eye;
    vec3 face_normal; // the triangle's
    vec3 smooth_normal; // from its vertices
    vec3 normal; // with the normal map
    // Where a pixel holds faces that look many ways, it is lit as these, each by its share of what is seen.
    bool has_lobes;
    float spread; // the sine of the angle by which those faces differ
    vec3 lean; // the axis along which they differ most; src/bake/spread.rs has its length
    mat4x3 lobe_normals;
    vec4 lobe_shares;

    vec3 base_color;
    vec3 emissive;
    float metallic;
    float roughness;
    float occlusion;
    bool is_unlit;

    vec3 reflectance; // of a non-metal, head on
    float grazing_reflectance;
    vec3 sheen_color;
    float sheen_roughness;
    vec3 clearcoat_normal;
    float clearcoat;
    float clearcoat_roughness;
    vec3 tint; // of the light that passes through, if it is glass
};

// What a triangle's normal maps are laid on.
struct TangentBasis {
    vec3 normal;
    vec4 tangent; // with the bitangent's side; zero if the vertices have none
    mat2x3 edges;
    mat2x4 uv_edges; // both sets
};

// For vertices without tangents, from the triangle's own edges and UVs.
vec4 tangentOfTriangle(TangentBasis basis, TextureRecord map) {
    vec2 first = uvStepFor(map, basis.uv_edges[0]);
    vec2 second = uvStepFor(map, basis.uv_edges[1]);
    float handedness = sign(first.x * second.y - first.y * second.x);
    vec3 alongU = basis.edges * vec2(second.y, -first.y) * handedness;
    vec3 alongV = basis.edges * vec2(-second.x, first.x) * handedness;
    vec3 tangent = normalizeOr(alongU - basis.normal * dot(basis.normal, alongU), vec3(0));
    // A map's +Y is up in the image, and V grows downwards.
    return vec4(tangent, -sign(dot(cross(basis.normal, tangent), alongV)));
}

// Takes a normal map's texels into the world; where there is no such map, it takes white to the normal. As in
// MikkTSpace, the interpolated tangent is not made square to the normal again: maps are baked against it so.
mat3 worldFromTexel(TangentBasis basis, TextureRecord map, float scale) {
    if (!hasImage(map)) return mat3(vec3(0), vec3(0), basis.normal);
    vec4 tangent = basis.tangent.w != 0 ? basis.tangent : tangentOfTriangle(basis, map);
    vec3 bitangent = normalizeOr(cross(basis.normal, tangent.xyz), vec3(0)) * tangent.w;
    return mat3(tangent.xyz * scale, bitangent * scale, basis.normal);
}

vec3 mappedNormal(mat3 worldFromTexel, vec3 texel) {
    return TEXTURES ? normalizeOr(worldFromTexel * (texel * 2 - 1), worldFromTexel[2]) : worldFromTexel[2];
}

void readCore(inout Surface surface, uint material, CoreTexels texels) {
    surface.emissive = materials[material].emissive * texels.emissive;
    surface.metallic = materials[material].metallic * texels.roughness_metallic.y;
    surface.roughness = materials[material].roughness * texels.roughness_metallic.x;
    surface.occlusion = mix(1, texels.occlusion, materials[material].occlusion_strength);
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

// All but the base colour and the normals, which triangles and splats come by in their own ways.
void readMaterial(inout Surface surface, MaterialPoint point, CoreTexels texels, float instanceScale) {
    readCore(surface, point.material, texels);
    readExtensions(surface, point);
    readGlass(surface, point, instanceScale);
}

void placeSurface(inout Surface surface, PlacedCluster placed, vec3 local) {
    surface.local = local;
    surface.position = relativePositionOf(placed, local);
    surface.to_eye = isPerspective(view.draw) ? -normalize(surface.position) : -view.draw.forward;
}

mat3 normalAxesOf(InstanceRecord instance) {
    return cofactors(instance) * (isMirrored(instance) ? -1 : 1);
}

// In the world. Few clusters have one, so it is read apart from the other attributes.
vec3 leanAt(Triangle triangle, vec3 weights) {
    if (!has(triangle.placed.cluster, HAS_LEAN)) return vec3(0);
    vec3 axis = vec3(0);
    float share = 0;
    // Unrolled, this would take registers from every pixel. The corners take turns at being the first.
    [[dont_unroll]] for (uint turn = 0; turn < 3; turn++) {
        vec3 lean = attributesAt(triangle, 0).lean;
        // An axis has no sign, so each is turned to agree with those before it.
        axis += lean * (dot(lean, axis) < 0 ? -weights.x : weights.x);
        share += dot(lean, lean) * weights.x;
        triangle.vertices = triangle.vertices.yzx;
        weights = weights.yzx;
    }
    InstanceRecord instance = triangle.placed.instance;
    return normalizeOr(axesOf(instance) / instance.scale * axis, vec3(0)) * sqrt(share);
}

// Closes the lobes up on the axis of the lean, which has this `share` of their variance, until for ridges they are the two
// flanks. With no share they stay where they are, one of them tilted by `first`, so clusters without a lean match.
void leanLobes(inout Surface surface, vec3 first, float share, out vec4 areas) {
    float sine = surface.spread;
    float strength = smoothstep(0, FULL_LEAN, share);
    vec3 mean = surface.normal * sqrt(1 - sine * sine);
    vec3 minor = normalizeOr(cross(surface.normal, surface.lean), vec3(0));
    vec3 major = cross(minor, surface.normal);
    vec3 axis = normalizeOr(mix(major, normalize(surface.lean), strength), major);

    // Each lobe's place along the axis and beside it. They turn to the diagonals, where all of those are 1 or -1.
    vec2 place = vec2(dot(first, major), dot(first, minor)) / max(sine, 1e-6);
    vec2 diagonal = mix(vec2(-1), vec2(1), greaterThan(place, vec2(0)));
    place = sqrt(2.0) * normalize(mix(place, diagonal, max(strength, 1e-3)));
    vec4 along = vec4(place, -place);
    vec4 beside = along.yzwx * sine * sqrt((1 - share) / 2);

    // Where a line along the axis meets the unit sphere. The nearer end has more area, which keeps the mean.
    float offset = dot(mean, axis);
    vec4 sides = sign(along);
    float halfChord = sqrt(offset * offset + sine * sine * (1 + share) / 2);
    along *= halfChord - sides * offset;
    areas = halfChord + sides * offset + 1e-6;
    [[unroll]] for (uint lobe = 0; lobe < SPLAT_LOBES; lobe++) {
        surface.lobe_normals[lobe] = normalizeOr(mean + axis * along[lobe] + minor * beside[lobe], surface.normal);
    }
}

// A spread says how short the normals' mean is. Ridges have only two flanks, which tilt that far. Lumps and limbs also
// have faces that tilt less and faces that tilt more, and those hide. So what shows of them tilts less.
float sineOfLobes(float spread, float leanShare) {
    float cosine = sqrt(1 - spread * spread);
    cosine += (1 - leanShare) * LEAST_LOBE_COSINE * (1 - cosine) * (1 - cosine);
    return sqrt(max(1 - cosine * cosine, 0));
}

// A coarse level's normal is the mean of many. Four lobes that tilt from it by about their spread catch about as much
// light; the eye sees more of the one that tilts its way.
void spreadNormal(inout Surface surface) {
    float share = min(dot(surface.lean, surface.lean) * LEAN_ROUNDING, 1);
    surface.spread = sineOfLobes(surface.spread, share);
    float sine = surface.spread;
    surface.has_lobes = sine > LEAST_SPREAD;
    vec3 first = normalizeOr(cross(surface.normal, surface.to_eye + 1e-4), vec3(0)) * sine;
    vec3 second = cross(first, surface.normal);
    vec3 mean = surface.normal * sqrt(1 - sine * sine);
    surface.lobe_normals = mat4x3(mean + second, mean - second, mean + first, mean - first);
    vec4 areas = vec4(1);
    if (share > 0) leanLobes(surface, first, share, areas);
    vec4 seen = areas * max(surface.to_eye * surface.lobe_normals, 1e-4);
    surface.lobe_shares = seen / sumOf(seen);
}

Surface surfaceOfTriangle(Triangle triangle, ivec2 pixel) {
    Surface surface;
    Barycentrics weights = barycentricsAt(triangle.clip_xyw, pixel);
    mat3 normals;
    mat3 colors;
    mat3x4 tangents;
    mat3x4 uvs;
    vec3 spreads;
    [[unroll]] for (uint corner = 0; corner < 3; corner++) {
        Attributes attributes = attributesAt(triangle, corner);
        normals[corner] = attributes.normal;
        spreads[corner] = attributes.spread;
        tangents[corner] = attributes.tangent;
        colors[corner] = attributes.color.rgb;
        uvs[corner] = attributes.uvs;
    }
    surface.spread = min(sqrt(dot(spreads * spreads, weights.at)), 1);
    surface.lean = leanAt(triangle, weights.at);
    InstanceRecord instance = triangle.placed.instance;
    uint material = materialOf(instance, triangle.placed.cluster);
    MaterialPoint point = pointOnTriangle(material, uvs, weights);

    placeSurface(surface, triangle.placed, triangle.local * weights.at);
    mat2x3 edges = axesOf(instance) / instance.scale *
                   mat2x3(triangle.local[1] - triangle.local[0], triangle.local[2] - triangle.local[0]);
    vec3 face = normalizeOr(cross(edges[0], edges[1]), surface.to_eye);
    surface.face_normal = dot(face, surface.to_eye) < 0 ? -face : face;

    float mirror = isMirrored(instance) ? -1 : 1;
    mat3 normalAxes = normalAxesOf(instance);
    vec4 tangent = tangents * weights.at;
    TangentBasis basis;
    basis.normal = normalizeOr(normalAxes * (normals * weights.at), surface.face_normal);
    basis.tangent.xyz = normalizeOr(axesOf(instance) / instance.scale * tangent.xyz, vec3(0));
    basis.tangent.w = sign(tangent.w) * mirror;
    basis.edges = edges;
    basis.uv_edges = mat2x4(uvs[1] - uvs[0], uvs[2] - uvs[0]);

    // Judged by the normals rather than the winding, which some formats do not promise.
    bool isBack = dot(normalAxes * (normals * vec3(1)), surface.face_normal) < 0;
    float side = (isBack && hasFlag(material, MATERIAL_DOUBLE_SIDED)) ? -1 : 1;
    surface.smooth_normal = side * basis.normal;
    vec3 factor = has(triangle.placed.cluster, REPLACES_COLOR) ? vec3(1) : materials[material].base_color.rgb;
    surface.base_color = factor * (colors * weights.at);

    surface.clearcoat_normal = surface.smooth_normal;
    if (MATERIAL_EXTENSIONS) {
        TextureRecord map = materials[material].maps[MAP_CLEARCOAT_NORMAL];
        mat3 axes = side * worldFromTexel(basis, map, materials[material].clearcoat_normal_scale);
        surface.clearcoat_normal = mappedNormal(axes, sampleAt(point, MAP_CLEARCOAT_NORMAL).xyz);
    }
    mat3 axes = side * worldFromTexel(basis, materials[material].maps[MAP_NORMAL], materials[material].normal_scale);

    // The maps are filtered when the corners take no registers any more, and the lobes none yet.
    CoreTexels texels = sampleCoreMaps(point);
    surface.normal = mappedNormal(axes, texels.normal);
    surface.base_color *= texels.base_color;
    readMaterial(surface, point, texels, instance.scale);
    spreadNormal(surface);
    return surface;
}

// A splat has its own colour, and takes the mean of any other map.
Surface surfaceOfSplat(PlacedCluster placed, uint index, ivec2 pixel) {
    Surface surface;
    Splat splat = splatOf(placed.item.cluster, placed.cluster, index);
    mat3x4 blend = blendOfSplat(placed, index);
    SplatView seen = viewOf(clipFromSplat(placed, blend), splat);
    SplatLook look = lookOf(splat, seen.to_eye);
    vec3 offset = stoppingPoint(seen, nearestOnRay(seen, pixel), planeOf(splat, look, seen.to_eye));
    refineForLight(look, splat, seen.to_eye);
    vec3 local = splat.center + offset * splat.radius;
    if (isSkinned(placed.instance)) {
        local = applyJoint(blend, local);
        look.normals = normalAxesOf(blend) * look.normals;
    }
    placeSurface(surface, placed, local);

    surface.has_lobes = true;
    surface.spread = 1 - look.shares.x;
    surface.lean = vec3(0);
    surface.lobe_shares = look.shares;
    [[unroll]] for (uint lobe = 0; lobe < SPLAT_LOBES; lobe++) {
        surface.lobe_normals[lobe] = normalizeOr(normalAxesOf(placed.instance) * look.normals[lobe], surface.to_eye);
    }
    surface.normal = normalizeOr(surface.lobe_normals * look.shares, surface.to_eye);
    surface.face_normal = surface.normal;
    surface.smooth_normal = surface.normal;
    surface.clearcoat_normal = surface.normal;
    surface.base_color = splat.color;
    MaterialPoint point = allOver(materialOf(placed.instance, placed.cluster));
    readMaterial(surface, point, sampleCoreMaps(point), placed.instance.scale);
    return surface;
}

Surface surfaceAt(Triangle triangle, ivec2 pixel) {
    if (holdsSplats(triangle.placed.cluster)) return surfaceOfSplat(triangle.placed, triangle.index, pixel);
    return surfaceOfTriangle(triangle, pixel);
}
