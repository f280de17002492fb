// Reads a material's maps at a point of a triangle, for the rasterizers and for shading.
#include "resident/texture.glsl"

struct MaterialPoint {
    uint material;
    vec4 uvs; // both sets
    mat2x4 steps; // their change from one pixel to the next, along X and Y
    bool is_everywhere; // it has no UVs, and takes the mean of each map
};

// `uvs` are both sets, at each corner.
MaterialPoint pointOnTriangle(uint material, mat3x4 uvs, Barycentrics weights) {
    // The derivatives of the weights sum to zero; differences keep a large UV from drowning them.
    mat2x4 edges = mat2x4(uvs[1] - uvs[0], uvs[2] - uvs[0]);
    mat2x4 steps = edges * mat2(weights.along_x.yz, weights.along_y.yz);
    return MaterialPoint(material, uvs[0] + edges * weights.at.yz, steps, false);
}

MaterialPoint allOver(uint material) {
    return MaterialPoint(material, vec4(0), mat2x4(0), true);
}

bool hasFlag(uint material, uint flag) {
    return (materials[material].flags & flag) != 0;
}

// In a map's own UVs, from one pixel to the next along X and Y.
mat2 stepsAt(MaterialPoint point, TextureRecord map) {
    return mat2(uvStepFor(map, point.steps[0]), uvStepFor(map, point.steps[1]));
}

TexelEllipse ellipseAt(MaterialPoint point, TextureRecord map) {
    return ellipseOf(map, uvFor(map, point.uvs), stepsAt(point, map));
}

// White where there is no such map.
vec4 sampleAt(MaterialPoint point, uint which) {
    TextureRecord map = materials[point.material].maps[which];
    if (!hasImage(map)) return vec4(1);
    return point.is_everywhere ? meanOf(map) : sampleEllipse(map, ellipseAt(point, map));
}

// The maps of glTF's core, as `sampleAt` would give them.
struct CoreTexels {
    vec3 base_color;
    vec2 roughness_metallic;
    vec3 normal;
    float occlusion;
    vec3 emissive;
};

// One loop keeps the code short, and as a rule one ellipse serves all the maps.
CoreTexels sampleCoreMaps(MaterialPoint point) {
    CoreTexels texels = CoreTexels(vec3(1), vec2(1), vec3(1), 1, vec3(1));
    if (!TEXTURES) return texels;
    TexelEllipse ellipse;
    [[dont_unroll]] for (uint which = MAP_BASE_COLOR; which <= MAP_EMISSIVE; which++) {
        TextureRecord map = materials[point.material].maps[which];
        if (which == MAP_COVERAGE || !hasImage(map)) continue;
        if (!hasLookup(map, LOOKUP_SHARES_ELLIPSE)) ellipse = ellipseAt(point, map);

        vec3 texel = (point.is_everywhere ? meanOf(map) : sampleEllipse(map, ellipse)).rgb;
        if (which == MAP_BASE_COLOR) texels.base_color = texel;
        if (which == MAP_METALLIC_ROUGHNESS) texels.roughness_metallic = texel.gb;
        if (which == MAP_NORMAL) texels.normal = texel;
        if (which == MAP_OCCLUSION) texels.occlusion = texel.r;
        if (which == MAP_EMISSIVE) texels.emissive = texel;
    }
    return texels;
}

// glTF mixes metal, a non-metal that scatters, and clear glass. This is the share of the last.
float clearShare(MaterialPoint point, float metallic) {
    return (1 - metallic) * materials[point.material].transmission * sampleAt(point, MAP_TRANSMISSION).r;
}

// What is left of white light after the glass behind the point, by Beer and Lambert's law.
vec3 unabsorbed(MaterialPoint point, float instanceScale) {
    return exp(-materials[point.material].optical_depth * (instanceScale * sampleAt(point, MAP_THICKNESS).g));
}
