// How a splat lies on screen, and where it stops a pixel's ray. The rays through it are taken to be parallel to the one
// through its centre, so its outline is an ellipse.
#include "resident/splat.glsl"
#include "visibility/visible.glsl"

// In radii: how far past the ball's centre a ray may be stopped.
const float FARTHEST_STOP = 2;

// Its vectors are in the splat's own space, where it is the unit ball.
struct SplatView {
    mat4 clip_from_ball;
    vec2 place; // of its centre, in pixels from the first pixel's centre
    vec2 half_sides; // of its outline
    vec3 to_eye;
    mat2x3 across; // the steps, square to `to_eye`, from one pixel's ray to the next
};

// A splat moves as a vertex does, so all of its ball has one blend of joints.
mat3x4 blendOfSplat(PlacedCluster placed, uint index) {
    return isSkinned(placed.instance) ? blendAt(placed.instance, placed.item.cluster, placed.cluster, index) : mat3x4(1);
}

// From the space that a splat with this blend is stored in.
mat4 clipFromSplat(PlacedCluster placed, mat3x4 blend) {
    return isSkinned(placed.instance) ? placed.clip_from_local * mat4(transpose(blend)) : placed.clip_from_local;
}

SplatView viewOf(mat4 clipFromLocal, Splat splat) {
    // Any multiple of the matrix would do, and this one is the same at any scale of the scene.
    vec4 size = abs(clipFromLocal[0]) + abs(clipFromLocal[1]) + abs(clipFromLocal[2]);
    float perSize = 1 / (size.x + size.y);
    SplatView seen;
    seen.clip_from_ball = clipFromLocal * perSize;
    seen.clip_from_ball[3] = transformPoint(clipFromLocal, splat.center) * (perSize / splat.radius);

    // The ray through the centre is where two planes meet: those on which x / w and y / w are the centre's.
    mat4 rows = transpose(seen.clip_from_ball);
    vec4 center = seen.clip_from_ball[3];
    vec2 point = center.xy / center.w;
    vec3 first = rows[0].xyz - point.x * rows[3].xyz;
    vec3 second = rows[1].xyz - point.y * rows[3].xyz;
    vec3 along = cross(first, second);
    float perLength = inversesqrt(dot(along, along));
    along *= perLength;

    vec2 pixelWidth = center.w / frame.half_size;
    seen.place = (point + 1) * frame.half_size - 0.5;
    seen.half_sides = vec2(length(first), length(second)) / pixelWidth;
    seen.across[0] = cross(second, along) * (perLength * pixelWidth.x);
    seen.across[1] = cross(along, first) * (perLength * pixelWidth.y);
    bool nears = dot(rows[2].xyz, along) * center.w > dot(rows[3].xyz, along) * center.z;
    seen.to_eye = nears ? along : -along;
    return seen;
}

// The point of a pixel's ray that is nearest to the ball's centre.
vec3 nearestOnRay(SplatView seen, ivec2 pixel) {
    return seen.across * (pixel - seen.place);
}

// Where that ray is stopped, if it is: as near to the plane as the ball allows. Culling relied on the ball, so it is
// never nearer to the eye than that. But it may be farther, or a thin layer would poke through whatever covers it.
vec3 stoppingPoint(SplatView seen, vec3 nearest, SplatPlane plane) {
    float cosine = dot(seen.to_eye, plane.normal);
    float toPlane = (dot(nearest, plane.normal) - plane.height) * (abs(cosine) > 1e-6 ? 1 / cosine : 0);
    float halfChord = sqrt(max(1 - dot(nearest, nearest), 0));
    return nearest - seen.to_eye * clamp(toPlane, -halfChord, plane.is_thin ? FARTHEST_STOP : halfChord);
}
