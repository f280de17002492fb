// The alpha test of masked and blended materials. Both rasterizers call this, so they cut the same shape.
#ifndef MASK_GLSL
#define MASK_GLSL

#include "triangle.glsl"

struct Mask {
    mat3 clip;
    mat3x2 uvs;
    vec3 alphas; // before the texture
    uint material;
    uint seed; // differs between the layers of a blended surface
};

Mask maskOf(uint id) {
    Triangle triangle = triangleAt(id);
    Mask mask;
    mask.clip = triangle.clip;
    mask.material = materialOf(triangle.instance, triangle.cluster);
    mask.seed = hash(hash(triangle.instance_index + fingerprint(triangle.cluster)) + triangle.index);
    [[unroll]] for (uint corner = 0; corner < 3; corner++) {
        Attributes attributes = attributesOf(triangle.cluster_index, triangle.cluster, triangle.vertices[corner]);
        mask.uvs[corner] = uvFor(materials[mask.material].base_color_texture, attributes.uvs);
        mask.alphas[corner] = attributes.color.a * materials[mask.material].base_color.a;
    }
    return mask;
}

// The first 2^k samples fall one in each of 2^k equal strata, because no step carries from high bits to low ones.
// Each seed orders them differently: layers that took them in the same order would never blend with each other.
uint shuffledStratum(uint index, uint seed) {
    uint bits = bitfieldReverse(index) * (seed | 1) + seed;
    bits ^= bits * 0x9e3779bau;
    bits *= seed >> 12 | 1;
    return bits ^ bits * 0x85ebca6au;
}

bool covers(Mask mask, ivec2 pixel) {
    Barycentrics weights = barycentricsAt(mask.clip, pixel);
    // From differences, so that an even alpha stays exactly what it is.
    float alpha = mask.alphas.x + dot(mask.alphas.yz - mask.alphas.x, weights.at.yz);
    alpha *= sampleMap(materials[mask.material].base_color_texture, mask.uvs, weights).a;
    if ((materials[mask.material].flags & MATERIAL_BLEND) == 0) return alpha >= materials[mask.material].alpha_cutoff;
    uint threshold = shuffledStratum(view.sample_index, hash(mask.seed + pixelIndex(pixel)));
    return alpha > float(threshold >> 8) / (1 << 24);
}

#endif
