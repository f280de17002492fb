// Decodes a cluster's bit streams where they lie in the page pool. src/asset/cluster.rs describes them.
#ifndef CLUSTER_GLSL
#define CLUSTER_GLSL

#include "bindings.glsl"

// An entry of the visible queue is (instance | flags, cluster).
const uint VISIBLE_DOUBLE_SIDED = 1u << 31;
const uint VISIBLE_MASKED = 1u << 30;
const uint VISIBLE_TOO_COARSE = 1u << 29; // it stands in for a group that is not resident
const uint VISIBLE_INSTANCE = VISIBLE_TOO_COARSE - 1;

struct Attributes {
    vec3 normal;
    float spread; // the sine of the angle by which the source's normals spread round it
    vec4 tangent; // with glTF's sign; zero if there is none
    vec4 uvs; // both sets
    vec4 color; // linear
};

// `count` is below 32. A page ends in a spare word, so the second load stays inside it.
uint readBits(uint stream, uint bit, uint count) {
    uint word = stream + bit / 32;
    uint64_t pair = packUint2x32(uvec2(pool_words[word], pool_words[word + 1]));
    return uint(pair >> bit % 32) & ((1u << count) - 1);
}

// 2^(biased - 128)
float stepOf(uint biased) {
    return uintBitsToFloat((biased - 1) << 23);
}

bool has(Cluster cluster, uint flag) {
    return (cluster.format & flag) != 0;
}

uint vertexCount(Cluster cluster) {
    return cluster.counts & 0xff;
}

uint triangleCount(Cluster cluster) {
    return cluster.counts >> 8 & 0xff;
}

uint geometryStream(uint index, Cluster cluster) {
    return index * CLUSTER_WORDS + (cluster.offsets & 0xffff);
}

uint attributeStream(uint index, Cluster cluster) {
    return index * CLUSTER_WORDS + (cluster.offsets >> 16);
}

uvec3 triangleOf(uint index, Cluster cluster, uint triangle) {
    uint packed = readBits(geometryStream(index, cluster), triangle * TRIANGLE_BITS, TRIANGLE_BITS);
    return uvec3(packed, packed >> 7, packed >> 14) & 0x7f;
}

// Exact: a small integer times a power of two.
vec3 positionOf(uint index, Cluster cluster, uint vertex) {
    uint stream = geometryStream(index, cluster) + (triangleCount(cluster) * TRIANGLE_BITS + 31) / 32;
    if (has(cluster, FLOAT_POSITIONS)) {
        uint word = stream + 3 * vertex;
        return uintBitsToFloat(uvec3(pool_words[word], pool_words[word + 1], pool_words[word + 2]));
    }
    uvec3 bits = uvec3(cluster.counts) >> uvec3(16, 21, 26) & 31;
    uint bit = vertex * (bits.x + bits.y + bits.z);
    ivec3 above = ivec3(readBits(stream, bit, bits.x), readBits(stream, bit + bits.x, bits.y),
                        readBits(stream, bit + bits.x + bits.y, bits.z));
    return vec3(cluster.grid_min + above) * stepOf(cluster.format & 0xff);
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

// Two octahedral coordinates of `bits` bits each.
vec3 readDirection(uint stream, uint bit, uint bits) {
    uvec2 folded = uvec2(readBits(stream, bit, bits), readBits(stream, bit + bits, bits));
    return fromOctahedral(vec2(folded) / ((1 << (bits - 1)) - 1) - 1);
}

// Not for splats.
Attributes attributesOf(uint index, Cluster cluster, uint vertex) {
    uint stream = attributeStream(index, cluster);
    uint normalBits = cluster.format >> 8 & 0xff;
    uint stride = 2 * normalBits;
    if (has(cluster, HAS_COLOR)) stride += 32;
    if (has(cluster, HAS_TANGENT)) stride += 2 * normalBits + 1;
    if (has(cluster, HAS_SPREAD)) stride += SPREAD_BITS;
    uvec3 headers[2] = {uvec3(0), uvec3(0)};
    [[unroll]] for (uint set = 0; set < 2; set++) {
        if (!has(cluster, HAS_UV0 << set)) continue;
        headers[set] = uvec3(pool_words[stream], pool_words[stream + 1], pool_words[stream + 2]);
        stride += (headers[set].z & 31) + (headers[set].z >> 5 & 31);
        stream += UV_HEADER_WORDS;
    }

    uint bit = vertex * stride;
    vec3 normal = readDirection(stream, bit, normalBits);
    bit += 2 * normalBits;
    vec2 uvs[2] = {vec2(0), vec2(0)};
    [[unroll]] for (uint set = 0; set < 2; set++) {
        if (!has(cluster, HAS_UV0 << set)) continue;
        uvec2 bits = headers[set].zz >> uvec2(0, 5) & 31;
        uvec2 above = uvec2(readBits(stream, bit, bits.x), readBits(stream, bit + bits.x, bits.y));
        uvs[set] = vec2(ivec2(headers[set].xy + above)) * stepOf(headers[set].z >> 16 & 0xff);
        bit += bits.x + bits.y;
    }
    vec4 color = vec4(1);
    if (has(cluster, HAS_COLOR)) {
        color = unpackUnorm4x8(readBits(stream, bit, 16) | readBits(stream, bit + 16, 16) << 16);
        color.rgb = fromSrgb(color.rgb);
        bit += 32;
    }
    vec4 tangent = vec4(0);
    if (has(cluster, HAS_TANGENT)) {
        bool isNegative = readBits(stream, bit + 2 * normalBits, 1) != 0;
        tangent = vec4(readDirection(stream, bit, normalBits), isNegative ? -1 : 1);
        bit += 2 * normalBits + 1;
    }
    float spread = has(cluster, HAS_SPREAD) ? float(readBits(stream, bit, SPREAD_BITS)) / ((1 << SPREAD_BITS) - 1) : 0;
    return Attributes(normal, spread, tangent, vec4(uvs[0], uvs[1]), color);
}

uint materialOf(InstanceRecord instance, Cluster cluster) {
    return meshes[instance.mesh].first_material + cluster.material;
}

uint hash(uint value) {
    value = (value ^ value >> 16) * 0x85ebca6bu;
    value = (value ^ value >> 13) * 0xc2b2ae35u;
    return value ^ value >> 16;
}

// A name for a cluster that does not depend on where streaming put it.
uint fingerprint(Cluster cluster) {
    uvec3 bits = floatBitsToUint(cluster.center_errors.vector);
    return hash(bits.x + hash(bits.y + hash(bits.z + cluster.center_errors.tag)));
}

#endif
