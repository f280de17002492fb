// Reads a vertex's attributes from its cluster's second bit stream. src/asset/cluster.rs describes it.
#include "resident/cluster.glsl"

struct Attributes {
    vec3 normal;
    float spread; // the sine of the angle by which the source's normals spread round it
    vec3 lean; // the axis along which they spread most; src/bake/spread.rs has its length
    vec4 tangent; // with glTF's sign; zero if there is none
    vec4 uvs; // both sets
    vec4 color; // linear
};

// How a cluster stores one set of UVs.
struct UvGrid {
    uvec2 least; // in steps
    uvec2 bits;
    float step;
};

UvGrid uvGridAt(uint word) {
    uint format = pool_words[word + 2];
    uvec2 bits = uvec2(field(format, 0, 5), field(format, 5, 5));
    return UvGrid(uvec2(pool_words[word], pool_words[word + 1]), bits, stepOf(field(format, 16, 8)));
}

vec3 fromOctahedral(vec2 folded) {
    vec3 normal = vec3(folded, 1 - abs(folded.x) - abs(folded.y));
    float fold = max(-normal.z, 0);
    normal.xy -= mix(vec2(fold), vec2(-fold), lessThan(normal.xy, vec2(0)));
    return normalize(normal);
}

vec3 fromSrgb(vec3 encoded) {
    return mix(pow((encoded + 0.055) / 1.055, vec3(2.4)), encoded / 12.92, lessThanEqual(encoded, vec3(0.04045)));
}

// Reads `count` bits, and moves `bit` past them.
uint takeBits(uint stream, inout uint bit, uint count) {
    uint value = readBits(stream, bit, count);
    bit += count;
    return value;
}

// Two octahedral coordinates of `bits` bits each.
vec3 takeDirection(uint stream, inout uint bit, uint bits) {
    uint x = takeBits(stream, bit, bits);
    uint y = takeBits(stream, bit, bits);
    return fromOctahedral(vec2(x, y) / ((1 << (bits - 1)) - 1) - 1);
}

vec2 takeUv(uint stream, inout uint bit, UvGrid grid) {
    uint u = takeBits(stream, bit, grid.bits.x);
    uint v = takeBits(stream, bit, grid.bits.y);
    return vec2(ivec2(grid.least + uvec2(u, v))) * grid.step;
}

vec4 takeColor(uint stream, inout uint bit) {
    uint redGreen = takeBits(stream, bit, 16);
    uint blueAlpha = takeBits(stream, bit, 16);
    vec4 encoded = unpackUnorm4x8(redGreen | (blueAlpha << 16));
    return vec4(fromSrgb(encoded.rgb), encoded.a);
}

vec3 takeLean(uint stream, inout uint bit) {
    uint bits = takeBits(stream, bit, 3 * LEAN_BITS);
    uvec3 steps = (uvec3(bits) >> (uvec3(0, 1, 2) * LEAN_BITS)) & ((1 << LEAN_BITS) - 1);
    return (vec3(steps) - LEAN_STEPS) / LEAN_STEPS;
}

// Not for splats.
Attributes attributesOf(uint index, Cluster cluster, uint vertex) {
    uint stream = attributeStream(index, cluster);
    uint normalBits = field(cluster.format, 8, 8);
    uint vertexBits = 2 * normalBits;
    if (has(cluster, HAS_COLOR)) vertexBits += 32;
    if (has(cluster, HAS_TANGENT)) vertexBits += 2 * normalBits + 1;
    if (has(cluster, HAS_SPREAD)) vertexBits += SPREAD_BITS;
    if (has(cluster, HAS_LEAN)) vertexBits += 3 * LEAN_BITS;
    UvGrid grids[2];
    [[unroll]] for (uint set = 0; set < 2; set++) {
        grids[set] = UvGrid(uvec2(0), uvec2(0), 0);
        if (!has(cluster, HAS_UV0 << set)) continue;
        grids[set] = uvGridAt(stream);
        vertexBits += grids[set].bits.x + grids[set].bits.y;
        stream += UV_HEADER_WORDS;
    }

    uint bit = vertex * vertexBits;
    Attributes attributes = Attributes(takeDirection(stream, bit, normalBits), 0, vec3(0), vec4(0), vec4(0), vec4(1));
    if (has(cluster, HAS_UV0)) attributes.uvs.xy = takeUv(stream, bit, grids[0]);
    if (has(cluster, HAS_UV1)) attributes.uvs.zw = takeUv(stream, bit, grids[1]);
    if (has(cluster, HAS_COLOR)) attributes.color = takeColor(stream, bit);
    if (has(cluster, HAS_TANGENT)) {
        attributes.tangent.xyz = takeDirection(stream, bit, normalBits);
        attributes.tangent.w = takeBits(stream, bit, 1) != 0 ? -1 : 1;
    }
    if (has(cluster, HAS_SPREAD)) {
        attributes.spread = float(takeBits(stream, bit, SPREAD_BITS)) / ((1 << SPREAD_BITS) - 1);
    }
    if (has(cluster, HAS_LEAN)) attributes.lean = takeLean(stream, bit);
    return attributes;
}
