//! Meshes for the tests of the bake, the file and the cache.

use std::{
    f32::consts::{PI, TAU},
    io::Cursor,
};

use vkgrit::{
    Result,
    asset::Asset,
    bake::{BakeSettings, bake},
    glam::{Affine2, DAffine3, Vec2, Vec3},
    image::{ImageFormat, RgbaImage},
    import::{Alpha, Image, Instance, Material, Mesh, Model, Surface, Texture},
};

/// A mesh of one material.
pub fn mesh(positions: Vec<Vec3>, triangles: Vec<[u32; 3]>) -> Mesh {
    let surfaces = vec![Surface { triangles: 0..triangles.len(), material: 0 }];
    Mesh { positions, triangles, surfaces, ..Mesh::default() }
}

/// One instance of the mesh, with as many materials as it names.
pub fn model(mesh: Mesh) -> Model {
    let materials = mesh.surfaces.iter().map(|surface| surface.material as usize + 1).max().unwrap_or(1);
    Model {
        meshes: vec![mesh],
        materials: vec![Material::default(); materials],
        instances: vec![Instance { mesh: 0, transform: DAffine3::IDENTITY, name: None }],
        ..Model::default()
    }
}

pub fn try_bake(model: Model) -> Result<Asset> {
    bake(model, &BakeSettings::default(), &|_| {})
}

pub fn baked(mesh: Mesh) -> Asset {
    try_bake(model(mesh)).unwrap()
}

/// A grid of quads over the unit square, which is also its first UV set.
pub fn sheet(columns: u32, rows: u32, place: impl Fn(Vec2) -> Vec3) -> Mesh {
    let uv = |index: u32| {
        Vec2::new((index % (columns + 1)) as f32 / columns as f32, (index / (columns + 1)) as f32 / rows as f32)
    };
    let uvs: Vec<_> = (0..(columns + 1) * (rows + 1)).map(uv).collect();
    let corners = (0..rows).flat_map(|row| (0..columns).map(move |column| row * (columns + 1) + column));
    let triangles = corners.flat_map(|a| [[a, a + 1, a + columns + 2], [a, a + columns + 2, a + columns + 1]]);
    let positions = uvs.iter().map(|&uv| place(uv)).collect();
    Mesh { uvs: [uvs, Vec::new()], ..mesh(positions, triangles.collect()) }
}

/// A closed ball with a UV seam, whose radius differs from 1 by up to `bumps`.
pub fn ball(rows: u32, bumps: f32) -> Mesh {
    sheet(2 * rows, rows, |uv| {
        let (around, ring) = (Vec2::from_angle(TAU * uv.x.fract()), (PI * uv.y.fract()).sin());
        let direction = Vec3::new(ring * around.x, (PI * uv.y).cos(), ring * around.y);
        direction * (1.0 + bumps * (7.0 * direction.x).sin() * (5.0 * direction.y + 9.0 * direction.z).sin())
    })
}

/// An open sheet of hills.
pub fn terrain(side: u32, seed: u64) -> Mesh {
    let mut random = fastrand::Rng::with_seed(seed);
    let waves: Vec<_> =
        (1..12).map(|n| (Vec2::from_angle(TAU * random.f32()), 1.5f32.powi(n), TAU * random.f32())).collect();
    sheet(side, side, |uv| {
        let height = waves.iter().map(|&(along, rate, phase)| (uv.dot(along) * rate + phase).sin() * 0.1 / rate).sum();
        Vec3::new(uv.y, height, uv.x)
    })
}

/// Separate quads at random in the unit cube.
pub fn leaves(count: u32, seed: u64) -> Mesh {
    let mut random = fastrand::Rng::with_seed(seed);
    let mut vector = || Vec3::new(random.f32(), random.f32(), random.f32()) - 0.5;
    let quad = |_| {
        let (corner, across, up) = (vector(), 0.04 * vector(), 0.04 * vector());
        [corner, corner + across, corner + across + up, corner + up]
    };
    let triangles = (0..count).map(|quad| 4 * quad).flat_map(|a| [[a, a + 1, a + 2], [a, a + 2, a + 3]]);
    mesh((0..count).flat_map(quad).collect(), triangles.collect())
}

/// Matte and double-sided, each with the whole of `mask` as its colour and its outline.
pub fn cut_out_leaves(count: u32, mask: &RgbaImage) -> Model {
    let mut png = Cursor::new(Vec::new());
    mask.write_to(&mut png, ImageFormat::Png).unwrap();
    let material = Material {
        alpha: Alpha::Mask(0.5),
        double_sided: true,
        base_color: [1.0; 4].into(),
        base_color_texture: Some(Texture {
            image: 0,
            uv_set: 0,
            transform: Affine2::IDENTITY,
            sampler: Default::default(),
        }),
        roughness: 0.9,
        ..Material::default()
    };
    let mut mesh = leaves(count, 2);
    mesh.uvs[0] = [Vec2::ZERO, Vec2::X, Vec2::ONE, Vec2::Y].repeat(count as usize);
    let images = vec![Image { name: "leaf".into(), encoded: png.into_inner().into() }];
    Model { images, materials: vec![material], ..model(mesh) }
}

pub fn without_uvs(mesh: Mesh) -> Mesh {
    Mesh { uvs: Default::default(), ..mesh }
}

/// Gives each triangle its own three positions, as STL does.
pub fn unindexed(source: &Mesh) -> Mesh {
    let positions = source.triangles.as_flattened().iter().map(|&index| source.positions[index as usize]).collect();
    mesh(
        positions,
        (0..source.triangles.len() as u32).map(|index| [0, 1, 2].map(|corner| 3 * index + corner)).collect(),
    )
}

/// Each triangle has its own corners, with its own normal.
pub fn faceted(source: &Mesh) -> Mesh {
    let facets = unindexed(source);
    let normal = |&[a, b, c]: &[Vec3; 3]| [(b - a).cross(c - a).normalize_or_zero(); 3];
    Mesh { normals: facets.positions.as_chunks().0.iter().flat_map(normal).collect(), ..facets }
}

/// Splits the triangles evenly among `count` materials.
pub fn with_materials(mesh: Mesh, count: usize) -> Mesh {
    let start = |material: usize| material * mesh.triangles.len() / count;
    let surface = |material| Surface { triangles: start(material)..start(material + 1), material: material as u32 };
    Mesh { surfaces: (0..count).map(surface).collect(), ..mesh }
}

/// The unit cube, with shared corners.
pub fn cube() -> Mesh {
    let corners = (0..8).map(|bits| Vec3::from([1, 2, 4].map(|bit| f32::from(bits & bit != 0))));
    let faces = [[0, 2, 3, 1], [4, 5, 7, 6], [0, 1, 5, 4], [2, 6, 7, 3], [0, 4, 6, 2], [1, 3, 7, 5]];
    mesh(corners.collect(), faces.into_iter().flat_map(|[a, b, c, d]| [[a, b, c], [a, c, d]]).collect())
}

/// Open at both ends, along X from the origin.
pub fn tube(radius: f32, length: f32, sides: u32) -> Mesh {
    without_uvs(sheet(sides, 1, |uv| {
        let around = Vec2::from_angle(TAU * uv.x.fract()) * radius;
        Vec3::new(length * uv.y, around.x, around.y)
    }))
}

pub fn moved(mesh: Mesh, place: impl Fn(Vec3) -> Vec3) -> Mesh {
    Mesh { positions: mesh.positions.iter().copied().map(place).collect(), ..mesh }
}

/// The positions and triangles of all, each with a material of its own.
pub fn joined_as_materials(parts: impl IntoIterator<Item = Mesh>) -> Mesh {
    let mut all = Mesh::default();
    for (part, material) in parts.into_iter().zip(0..) {
        let (first_vertex, first) = (all.positions.len() as u32, all.triangles.len());
        all.positions.extend(part.positions);
        all.triangles.extend(part.triangles.iter().map(|triangle| triangle.map(|index| first_vertex + index)));
        all.surfaces.push(Surface { triangles: first..all.triangles.len(), material });
    }
    all
}

/// The same with one material.
pub fn joined(parts: impl IntoIterator<Item = Mesh>) -> Mesh {
    let all = joined_as_materials(parts);
    mesh(all.positions, all.triangles)
}

/// One instance, whose materials differ in more than colour, so that coarse levels keep them apart.
pub fn with_unlike_materials(mesh: Mesh) -> Model {
    let mut model = model(mesh);
    model.materials.iter_mut().zip(1..).for_each(|(material, count)| material.roughness /= count as f32);
    model
}
