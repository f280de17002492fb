// Reads an instance's record.
#include "resident/scene.glsl"

bool hasFlag(InstanceRecord instance, uint flag) {
    return (instance.flags & flag) != 0;
}

bool isMirrored(InstanceRecord instance) {
    return hasFlag(instance, INSTANCE_MIRRORED);
}

// Takes directions from the mesh's local space to the world.
mat3 axesOf(InstanceRecord instance) {
    return mat3(instance.x_axis, instance.y_axis, instance.z_axis);
}

mat3 cofactors(mat3 axes) {
    return mat3(cross(axes[1], axes[2]), cross(axes[2], axes[0]), cross(axes[0], axes[1]));
}

// Takes normals there, up to a factor that has the determinant's sign. It exists even for a flattened instance.
mat3 cofactors(InstanceRecord instance) {
    return cofactors(axesOf(instance) / instance.scale);
}

// As it stood in the frame before the one of this number.
InstanceRecord asBefore(uint frameNumber, InstanceRecord instance) {
    // Not a ternary: on structs, shaderc 2023.2 fails to compile one.
    if (instance.moved_in == frameNumber) return previous_instances[instance.link];
    return instance;
}
