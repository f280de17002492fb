//! Reads glTF, OBJ, PLY and STL files into plain meshes, materials and instances.

mod corners;
mod encoded;
mod files;
mod gltf;
mod image_file;
mod images;
mod material;
mod model;
mod name;
mod obj;
mod ply;
mod polygons;
mod scalar;
mod sides;
mod stl;
mod text;
mod tidy;
mod vertices;

use std::{
    collections::HashSet,
    path::{Path, PathBuf},
};

pub use encoded::Image;
pub use material::*;
pub use model::*;
pub(crate) use tidy::unit_tangent;

use self::polygons::Faces;
use crate::{Error, Result};

/// Inside a reader, a failure is only its cause; [`read`] adds the path.
type Parsed<T> = Result<T, Box<dyn std::error::Error>>;

/// Returns from a reader with a formatted cause.
macro_rules! refuse {
    ($($cause:tt)*) => { return Err(format!($($cause)*).into()) };
}
use refuse;

/// Reads a `.gltf`, `.glb`, `.obj`, `.ply` or `.stl` file, and the files that it names.
///
/// The model has at least one instance. Its numbers are finite, its indices are in range, and every vertex
/// belongs to a triangle.
pub fn read(path: &Path) -> Result<Model> {
    let mut model = (Format::of(path)?.read)(path).map_err(|cause| blame(path, &cause))?;
    if model.instances.is_empty() {
        return Err(Error::file(path, "there are no triangles; points and lines are not drawn"));
    }
    model.materials.iter_mut().for_each(tidy::material);
    tidy::images(&mut model);
    let mut seen = HashSet::new();
    model.notices = model.notices.iter().map(|notice| one_line(notice)).filter(|it| seen.insert(it.clone())).collect();
    Ok(model)
}

/// `path`, and every file that it names, at first or second hand. Geometry is not decoded.
///
/// Missing files are listed too. What `read` would never open, such as a URL or a device, is not.
pub fn inputs(path: &Path) -> Result<Vec<PathBuf>> {
    let named = (Format::of(path)?.named_files)(path).map_err(|cause| blame(path, &cause))?;
    let mut seen = HashSet::new();
    let all = std::iter::once(path.to_owned()).chain(named);
    Ok(all.filter(|file| !files::is_refused(file) && seen.insert(file.clone())).collect())
}

/// Whether [`read`] knows the format that `path`'s extension names.
pub fn has_known_extension(path: &Path) -> bool {
    Format::of(path).is_ok()
}

struct Format {
    read: fn(&Path) -> Parsed<Model>,
    named_files: fn(&Path) -> Parsed<Vec<PathBuf>>,
}

impl Format {
    fn of(path: &Path) -> Result<Self> {
        Ok(match path.extension().unwrap_or_default().to_ascii_lowercase().to_str() {
            Some("gltf" | "glb") => Self { read: gltf::read, named_files: gltf::named_files },
            Some("obj") => Self { read: obj::read, named_files: obj::named_files },
            Some("ply") => Self { read: ply::read, named_files: ply::named_files },
            Some("stl") => Self { read: stl::read, named_files: stl::named_files },
            _ => return Err(Error::file(path, "unknown format; models end in .gltf, .glb, .obj, .ply or .stl")),
        })
    }
}

fn blame(path: &Path, cause: &impl ToString) -> Error {
    Error::file(path, one_line(&cause.to_string()))
}

/// Messages quote names from the file, which may hold line ends and terminal escapes.
fn one_line(message: &str) -> String {
    message.replace(char::is_control, " ")
}

impl Model {
    /// Completes a model of a format that holds one mesh, and promises no winding. `mesh` has only its vertices.
    fn with_only_mesh(mut self, path: &Path, mut mesh: Mesh, surfaces: Vec<(Material, Faces)>) -> Parsed<Self> {
        let (materials, surfaces): (Vec<_>, Vec<_>) = surfaces.into_iter().unzip();
        if materials.iter().all(|material| material.base_color_texture.is_some()) {
            // Scanners write the same colours both ways; their product would be too dark.
            mesh.colors = Vec::new();
        }
        let one_sided = sides::one_sided(&mesh, &surfaces);
        let mut is_one_sided = one_sided.iter();
        for (material, faces) in materials.into_iter().zip(surfaces) {
            let by_sides = if one_sided.is_empty() {
                [(false, faces)].into()
            } else {
                faces.split(|_| is_one_sided.next() == Some(&true))
            };
            for (is_one_sided, faces) in by_sides {
                faces.add_to(&mut mesh, self.materials.len() as u32);
                self.materials.push(Material { double_sided: !is_one_sided, ..material.clone() });
            }
        }
        if !mesh.triangles.is_empty() {
            tidy::mesh(&mut mesh)?;
            mesh.name = path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
            self.meshes.push(mesh);
            self.instances.push(Instance { mesh: 0, transform: glam::DAffine3::IDENTITY, name: None });
        }
        Ok(self)
    }
}

impl Material {
    /// For geometry with no material: clay, or white where it brings its own colours.
    fn plain(is_colored: bool) -> Self {
        if is_colored { Self { base_color: glam::Vec4::ONE, ..Self::default() } } else { Self::default() }
    }
}

const POINTS_AND_LINES: &str = "points and lines are left out";
