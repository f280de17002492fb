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

bool covers(Mask mask, ivec2 pixel) {
    Barycentrics weights = barycentricsAt(mask.clip, pixel);
    // From differences, so that an even alpha stays exactly what it is.
    float alpha = mask.alphas.x + dot(mask.alphas.yz - mask.alphas.x, weights.at.yz);
    alpha *= sampleMap(materials[mask.material].base_color_texture, mask.uvs, weights).a;
    if ((materials[mask.material].flags & MATERIAL_BLEND) == 0) return alpha >= materials[mask.material].alpha_cutoff;
    // Each sample steps on by the golden ratio, so that any run of them covers the thresholds evenly.
    uint threshold = hash(mask.seed + pixelIndex(pixel)) + view.sample_index * 0x9e3779b9u;
    return alpha > float(threshold >> 8) / (1 << 24);
}

#endif
