//! Solids that are all of one piece, however many holes or pins they have.

use vkgrit::{glam::IVec3, import::Mesh};

use crate::shapes::{cube, joined, mesh, moved};

/// The surface of the unit cubes that are solid, in a block of this `size` from the origin.
pub fn voxels(size: IVec3, is_solid: impl Fn(IVec3) -> bool) -> Mesh {
    let is_solid = |at: IVec3| at.cmpge(IVec3::ZERO).all() && at.cmplt(size).all() && is_solid(at);
    let places = (0..size.element_product()).map(|it| IVec3::new(it, it / size.x, it / size.x / size.y) % size);
    let open_faces = |at: IVec3| {
        let mut cube = cube();
        cube.triangles.retain(|triangle| {
            let [a, b, c] = triangle.map(|corner| cube.positions[corner as usize]);
            !is_solid(at + (b - a).cross(c - a).as_ivec3())
        });
        moved(mesh(cube.positions, cube.triangles), |corner| corner + at.as_vec3())
    };
    joined(places.filter(|&at| is_solid(at)).map(open_faces))
}
