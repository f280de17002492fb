// A splat is a soft ball that stands for many faces too small to be seen apart. A ray through it is stopped with the
// chance that those would have stopped it. src/asset/splat.rs has the layout, and docs/bake.md the model.
#include "resident/attributes.glsl"

// In the mesh's local space. Its faces are summed into four lobes, each a normal with an optical depth on each side.
struct Splat {
    vec3 center;
    float radius;
    vec3 color;
    // If its faces tile a sheet; else zero.
    float fill;
    float relief;
    // If they stand apart in a grille; else the crowding is zero.
    float crowding;
    vec3 grille_normal;
    mat4x3 normals;
    vec4 fronts;
    vec4 backs;
};

// How a splat looks from one direction.
struct SplatLook {
    float optical_depth; // through its middle
    mat4x3 normals; // turned towards the eye
    vec4 shares; // of what is seen
};

vec3 normalFromBytes(vec2 bytes) {
    return fromOctahedral(bytes * (255.0 / 127) - 1);
}

Splat splatOf(uint index, Cluster cluster, uint vertex) {
    uint first = attributeStream(index, cluster) + vertex * SPLAT_WORDS;
    uint density = pool_words[first + 1];
    Splat splat;
    splat.center = positionOf(index, cluster, vertex);
    splat.radius = longestEdge(cluster);
    vec4 colorAndOpenness = unpackUnorm4x8(pool_words[first]);
    splat.color = fromSrgb(colorAndOpenness.rgb);
    bool isGrille = (pool_words[first] >> 24) != 255;
    float crowdingRoot = isGrille ? 1 - colorAndOpenness.a : 0;
    vec2 arrangement = unpackUnorm4x8(density).zw;
    splat.crowding = MOST_CROWDING * crowdingRoot * crowdingRoot;
    splat.grille_normal = vec3(0);
    if (isGrille) splat.grille_normal = normalFromBytes(arrangement);
    splat.fill = isGrille ? 0 : arrangement.x;
    splat.relief = isGrille ? 0 : arrangement.y;
    float greatestDepth = unpackHalf2x16(density).x;
    [[unroll]] for (uint lobe = 0; lobe < SPLAT_LOBES; lobe++) {
        vec4 bytes = unpackUnorm4x8(pool_words[first + 2 + lobe]);
        splat.normals[lobe] = normalFromBytes(bytes.xy);
        splat.fronts[lobe] = greatestDepth * bytes.z;
        splat.backs[lobe] = greatestDepth * bytes.w;
    }
    return splat;
}

float sumOf(vec4 values) {
    return dot(values, vec4(1));
}

// Each lobe's optical depth, from its area as that is projected.
vec4 lobeDepths(Splat splat, vec3 toEye) {
    vec4 cosines = toEye * splat.normals;
    return abs(cosines) * mix(splat.backs, splat.fronts, greaterThan(cosines, vec4(0)));
}

// The optical depth that stops this share of the rays.
float depthFor(float coverage) {
    return -log(1 - min(coverage, MOST_FILL));
}

// In a sheet, a last lobe that has the face's normal stands for bevels. Any other is a third flank, as hexagons have.
bool hasBevels(Splat splat) {
    return splat.fill > 0 && splat.normals[3] == splat.normals[0];
}

// For a sheet of bricks or planks, whose first lobe is its face. Seen aslant, each flank closes its own share of the
// joints, and shows only in those. Takes the lobes' depths and leaves how much shows of each.
float sheetDepth(Splat splat, vec3 toEye, inout vec4 depths) {
    float cosine = dot(splat.normals[0], toEye);
    vec4 headOn = lobeDepths(splat, splat.normals[0] * sign(cosine)) * abs(cosine);
    vec4 flanks = (splat.fronts + splat.backs) * vec4(0, 1, 1, hasBevels(splat) ? 0 : 1) + 1e-20;
    vec4 joints = (1 - splat.fill) * flanks / sumOf(flanks);
    vec4 closing = min(splat.fill * (depths - headOn) / sumOf(headOn), joints);
    float asSheet = sumOf(headOn) * depthFor(splat.fill + sumOf(closing)) / depthFor(splat.fill);
    // Edge on there is no face to see, and the flanks count as if they lay at random.
    float atRandom = sumOf(depths) * splat.fill / depthFor(splat.fill);
    depths = max(headOn + closing * sumOf(headOn) / splat.fill, 0);
    return max(asSheet, atRandom);
}

// Bars hide none of each other until their gaps have closed, at 1. src/bake/splats/grille.rs has the model.
float howFarClosed(Splat splat, vec3 toEye, float atRandom) {
    float seenShare = atRandom / (sumOf(splat.fronts + splat.backs) + 1e-20);
    float cosine = max(abs(dot(splat.grille_normal, toEye)), LEAST_GRILLE_COSINE);
    return max(splat.crowding * seenShare / cosine, 1e-3);
}

float grilleDepth(Splat splat, vec3 toEye, float atRandom) {
    float closed = howFarClosed(splat, toEye, atRandom);
    return atRandom * depthFor(closed) / closed;
}

SplatLook lookOf(Splat splat, vec3 toEye) {
    vec4 cosines = toEye * splat.normals;
    vec4 depths = lobeDepths(splat, toEye);
    SplatLook look;
    look.optical_depth = sumOf(depths);
    [[unroll]] for (uint lobe = 0; lobe < SPLAT_LOBES; lobe++) {
        look.normals[lobe] = cosines[lobe] > 0 ? splat.normals[lobe] : -splat.normals[lobe];
    }
    if (splat.fill > 0 && depths.x > 0) look.optical_depth = sheetDepth(splat, toEye, depths);
    if (splat.crowding > 0) look.optical_depth = grilleDepth(splat, toEye, look.optical_depth);
    look.shares = (depths + 1e-20) / sumOf(depths + 1e-20);
    return look;
}

// Once a grille has closed its flanks hide each other, while what faces out stays in view.
void hideFlanks(inout SplatLook look, Splat splat, vec3 toEye) {
    float closed = howFarClosed(splat, toEye, sumOf(lobeDepths(splat, toEye)));
    if (closed <= 1) return;
    vec3 outwards = faceforward(splat.grille_normal, -toEye, splat.grille_normal);
    vec4 flanks = look.shares * (1 - outwards * look.normals) + 1e-20;
    vec4 shares = max(look.shares - (1 - 1 / closed) * flanks / sumOf(flanks), 1e-20);
    look.shares = shares / sumOf(shares);
}

// Bevels tilt every way, and the eye sees most of those that tilt towards it. At 45 degrees, the mean of what it sees
// lies about halfway between it and the face.
void turnBevels(inout SplatLook look, vec3 toEye) {
    look.normals[3] = normalize(look.normals[3] + toEye);
}

// What only the light needs: it changes neither how much a splat hides, nor where.
void refineForLight(inout SplatLook look, Splat splat, vec3 toEye) {
    if (splat.crowding > 0) hideFlanks(look, splat, toEye);
    if (hasBevels(splat)) turnBevels(look, toEye);
}

// Where a splat's faces lie, in radii from its centre.
struct SplatPlane {
    vec3 normal; // towards the eye
    float height; // its product with any point of the plane
    bool is_thin; // whether they lie in it, and not just round it
};

SplatPlane planeOf(Splat splat, SplatLook look, vec3 toEye) {
    if (splat.crowding > 0) return SplatPlane(faceforward(splat.grille_normal, -toEye, splat.grille_normal), 0, true);
    if (splat.fill > 0) return SplatPlane(look.normals[0], splat.relief, true);
    return SplatPlane(look.normals * look.shares, 0, false);
}

// A wall or a fence is far thinner than its balls, and would swell where it is seen edge on. So below this cosine they
// narrow across their plane, down to this share of their width.
const float NARROWING_COSINE = 0.25;
const float LEAST_WIDTH = 0.2;
// With less, the parts are a lawn's or a bed of gravel's. They stand at every height, and narrow balls would leave gaps.
const float LEAST_FENCE_CROWDING = 0.01;

// Across its plane, as a share of its diameter.
float widthOf(Splat splat, SplatPlane plane, vec3 toEye) {
    bool narrows = splat.fill > 0 || splat.crowding > LEAST_FENCE_CROWDING;
    return narrows ? clamp(abs(dot(plane.normal, toEye)) / NARROWING_COSINE, LEAST_WIDTH, 1) : 1;
}
