// glTF's metallic-roughness model under a sun, with its shadows, and a sky.
#include "surface.glsl"

layout(binding = BINDING_SHADOW_MAPS) uniform texture2D shadow_maps[MAX_CASCADES];

const float PI = 3.14159265;
// Below this, the sun's highlight would be smaller than the sun.
const float LEAST_ROUGHNESS = 0.08;

// The sky along `direction`. With `blur` at 1 it is the mean over the hemisphere that faces that way.
vec3 sky(vec3 direction, float blur) {
    vec3 above = mix(shading.horizon, shading.zenith, mix(sqrt(max(direction.y, 0)), 0.6 + 0.2 * direction.y, blur));
    float width = mix(0.03, 1.3, blur);
    return mix(shading.ground, above, smoothstep(-width, width, direction.y));
}

// The lit share of a tent of 4x4 texels round `texel`. Each is compared with the depth that a plane of this
// `slope` would have there, so that a slanted surface does not shade itself.
float filterShadow(uint cascade, vec2 texel, float depth, vec2 slope) {
    vec2 corner = floor(texel + 0.5), share = texel + 0.5 - corner;
    vec4 columns = vec4(1 - share.x, 2 - share.x, 1 + share.x, share.x),
         rows = vec4(1 - share.y, 2 - share.y, 1 + share.y, share.y);
    float lit = 0;
    [[unroll]] for (uint quad = 0; quad < 4; quad++) {
        vec2 side = vec2(quad & 1, quad >> 1) * 2 - 1;
        vec4 nearest = textureGather(nonuniformEXT(sampler2D(shadow_maps[cascade], point_sampler)),
                                     (corner + side) / shading.cascades[cascade].side);
        vec4 plane = depth + dot(corner + side - texel, slope) + vec4(-0.5, 0.5, 0.5, -0.5) * slope.x +
                     vec4(0.5, 0.5, -0.5, -0.5) * slope.y;
        vec2 x = side.x < 0 ? columns.xy : columns.zw, y = side.y < 0 ? rows.xy : rows.zw;
        lit += dot(step(nearest, plane), x.xyyx * y.yyxx);
    }
    return lit / 16;
}

float sunVisibility(Surface surface) {
    float pixel = (isPerspective(view.draw) ? dot(surface.position, view.draw.forward) : 1) / view.draw.focal_length;
    for (uint cascade = 0; cascade < shading.cascade_count; cascade++) {
        Cascade map = shading.cascades[cascade];
        // The two views cut the DAG differently, each within the allowed error of the true surface.
        float lift = map.texel + view.error_pixels * 0.5 * (map.texel + pixel);
        vec3 clip =
            (map.to_clip * vec4(surface.position + (surface.smooth_normal + 0.5 * shading.sun_direction) * lift, 1))
                .xyz;
        if (any(greaterThan(abs(clip.xy), vec2(1 - 6 / map.side)))) continue;
        vec3 normal = mat3(map.to_clip) * surface.smooth_normal * map.side * map.texel / 2;
        float depthPerTexel = dot(mat3(map.to_clip) * shading.sun_direction, vec3(0, 0, map.texel));
        vec2 slope = -normal.xy / max(dot(surface.smooth_normal, shading.sun_direction), 0.2) * depthPerTexel;
        return filterShadow(cascade, (clip.xy + 1) * map.side / 2, clip.z, slope);
    }
    return 1;
}

vec3 shade(Surface surface) {
    if (surface.is_unlit) return surface.base_color;
    float roughness = clamp(surface.roughness, LEAST_ROUGHNESS, 1), alphaSquared = pow(roughness, 4);
    vec3 diffuse = surface.base_color * (1 - surface.metallic),
         reflectance = mix(vec3(0.04), surface.base_color, surface.metallic);
    float toEye = clamp(dot(surface.normal, surface.to_eye), 1e-3, 1),
          toSun = min(dot(surface.normal, shading.sun_direction), 1);

    // Rough surfaces mirror less at grazing angles, and mirror a direction closer to their normal.
    vec3 mirrored = reflectance + (max(vec3(1 - roughness), reflectance) - reflectance) * pow(1 - toEye, 5);
    vec3 reflection =
        normalizeOr(mix(reflect(-surface.to_eye, surface.normal), surface.normal, alphaSquared), surface.normal);
    vec3 color = surface.emissive + surface.occlusion * mix(diffuse * sky(surface.normal, 1),
                                                            sky(reflection, roughness * roughness), mirrored);
    if (toSun <= 0) return color;

    // GGX facets with Smith's height-correlated masking, and Schlick's Fresnel term.
    vec3 halfway = normalizeOr(surface.to_eye + shading.sun_direction, surface.normal);
    float toHalfway = clamp(dot(surface.normal, halfway), 0, 1),
          spread = toHalfway * toHalfway * (alphaSquared - 1) + 1;
    float facets = alphaSquared / (PI * spread * spread);
    float masking =
        0.5 / (toSun * sqrt(mix(toEye * toEye, 1, alphaSquared)) + toEye * sqrt(mix(toSun * toSun, 1, alphaSquared)));
    vec3 fresnel = mix(reflectance, vec3(1), pow(1 - clamp(dot(surface.to_eye, halfway), 0, 1), 5));
    return color + mix(diffuse / PI, vec3(facets * masking), fresnel) * shading.sun * toSun * sunVisibility(surface);
}
