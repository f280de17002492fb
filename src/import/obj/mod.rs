//! Wavefront OBJ. Its objects and groups become one mesh, with a surface for each material.

mod mtl;
mod shading;

use std::{
    collections::{BTreeSet, HashMap, HashSet},
    path::{Path, PathBuf},
};

use glam::{DVec2, Vec2, Vec3};

use super::{
    Material, Mesh, Model, POINTS_AND_LINES, Parsed,
    corners::{ABSENT, Corners, gather},
    files,
    images::Images,
    polygons::Faces,
    refuse,
    text::{self, Lines, Words, quote},
    vertices::{Colors, Positions},
};

pub fn read(path: &Path) -> Parsed<Model> {
    let mut obj = Obj::default();
    obj.use_material("");
    Lines::open(path)?.for_each_statement(|keyword, words| obj.read_statement(keyword, words))?;

    let mut model = Model { notices: obj.left_out.into_iter().map(String::from).collect(), ..Model::default() };
    let mut definitions = HashMap::new();
    for name in obj.libraries.iter().flat_map(|line| library_names(path, line)) {
        match files::locate(path, name).and_then(|library| mtl::read(&library)) {
            Ok(library) => definitions.extend(library.into_iter().map(|it| (it.name.clone(), it))),
            Err(cause) => model.notices.push(format!("material library `{name}` is left out: {cause}")),
        }
    }

    let corners = obj.corners.finish();
    let column = |column: usize| corners.iter().map(move |corner| corner[column]);
    let count = obj.positions.len();
    if let Some(index) = column(0).find(|&index| index as usize >= count) {
        refuse!("vertex index {} is out of range: there are {count} vertices", index + 1);
    }
    let (origin, positions) = obj.positions.finish(column(0));
    let mut mesh = Mesh {
        origin,
        positions: gather(positions, column(0), "vertex")?,
        colors: gather(obj.colors.finish(count), column(0), "vertex")?,
        uvs: [gather(obj.uvs, column(1), "texture coordinate")?, Vec::new()],
        normals: gather(obj.normals, column(2), "normal")?,
        ..Mesh::default()
    };
    drop(corners);

    let mut images = Images::default();
    for (name, faces) in obj.surfaces.into_iter().filter(|(_, faces)| !faces.triangles.is_empty()) {
        let plain = Material { name, ..Material::plain(!mesh.colors.is_empty()) };
        let material = match definitions.get(&plain.name) {
            Some(definition) => shading::material(definition, plain, &mut model, &mut images)?,
            None if plain.name.is_empty() || definitions.is_empty() => plain,
            None => {
                model.notices.push(format!("material `{}` is not defined", plain.name));
                plain
            }
        };
        faces.add_to(&mut mesh, model.materials.len() as u32);
        model.materials.push(material);
    }
    model.with_only_mesh(path, mesh)
}

pub fn named_files(path: &Path) -> Parsed<Vec<PathBuf>> {
    let mut named = Vec::new();
    let mut seen = HashSet::new();
    Lines::open(path)?.for_each_statement(|keyword, words| {
        if keyword == b"mtllib" && seen.insert(words.name().into_owned()) {
            for library in library_names(path, &words.name()).iter().flat_map(|name| files::locate(path, name)) {
                let definitions = mtl::read(&library).unwrap_or_default();
                named.push(library.clone());
                let maps = definitions.iter().flat_map(|definition| definition.maps.values());
                named.extend(maps.flat_map(|map| files::locate(&library, &map.file)));
            }
        }
        Ok(())
    })?;
    Ok(named)
}

/// `mtllib` takes several names, but exporters also write one name with spaces in it.
fn library_names<'a>(obj: &Path, line: &'a str) -> Vec<&'a str> {
    let exists = |name| files::locate(obj, name).is_ok_and(|path| path.is_file());
    let is_list = line.split_whitespace().all(|word| word.to_ascii_lowercase().ends_with(".mtl") || exists(word));
    if is_list && !exists(line) { line.split_whitespace().collect() } else { vec![line] }
}

#[derive(Default)]
struct Obj {
    positions: Positions,
    colors: Colors,
    uvs: Vec<Vec2>,
    normals: Vec<Vec3>,
    /// Indices of a position, a UV and a normal.
    corners: Corners<3>,
    polygon: Vec<u32>,
    /// With the name of their material, in order of first use.
    surfaces: Vec<(String, Faces)>,
    surface_named: HashMap<String, usize>,
    current_surface: usize,
    libraries: Vec<String>,
    left_out: BTreeSet<&'static str>,
}

impl Obj {
    fn read_statement(&mut self, keyword: &[u8], mut words: Words) -> Parsed<()> {
        match keyword {
            b"v" => {
                let position = words.vector()?;
                // One more number is a weight; three are a colour.
                if words.count() >= 3 {
                    self.colors.set(self.positions.len(), words.vector()?);
                }
                self.positions.push(position);
            }
            b"vt" => self.uvs.push(DVec2::new(words.number()?, 1.0 - words.number_or(0.0)?).as_vec2()),
            b"vn" => self.normals.push(words.vector()?.as_vec3()),
            b"f" => self.read_face(words)?,
            b"usemtl" => self.use_material(&words.name()),
            b"mtllib" if !self.libraries.iter().any(|known| *known == words.name()) => {
                self.libraries.push(words.name().into_owned());
            }
            b"p" | b"l" => _ = self.left_out.insert(POINTS_AND_LINES),
            b"curv" | b"surf" => _ = self.left_out.insert("free-form curves and surfaces are left out"),
            // A damaged vertex line must not be skipped: every later index would be off by one.
            [b'v' | b'f', next, ..] if !next.is_ascii_alphabetic() => refuse!("unknown keyword {}", quote(keyword)),
            _ => {}
        }
        Ok(())
    }

    fn use_material(&mut self, name: &str) {
        self.current_surface = *self.surface_named.entry(name.into()).or_insert_with(|| {
            self.surfaces.push((name.into(), Faces::default()));
            self.surfaces.len() - 1
        });
    }

    fn read_face(&mut self, words: Words) -> Parsed<()> {
        let counts = [self.positions.len(), self.uvs.len(), self.normals.len()];
        self.polygon.clear();
        for word in words {
            let mut corner = [ABSENT; 3];
            for (column, part) in word.split(|&byte| byte == b'/').take(3).enumerate() {
                // Some exporters write 0 for "no UV" or "no normal".
                if column == 0 || !matches!(part, b"" | b"0") {
                    corner[column] = index(part, counts[column])?;
                }
            }
            self.polygon.push(self.corners.vertex(corner, counts[0]));
        }
        if self.polygon.len() < 3 {
            self.left_out.insert(POINTS_AND_LINES);
        }
        self.surfaces[self.current_surface].1.push(&self.polygon)
    }
}

/// Indices start at 1, or count back from the `count` values read so far.
fn index(word: &[u8], count: usize) -> Parsed<u32> {
    let written = text::number(word)?;
    let index = if written < 0.0 { count as f64 + written } else { written - 1.0 };
    if f64::from(index as u32) != index || index as u32 == ABSENT {
        refuse!("index {} is out of range", quote(word));
    }
    Ok(index as u32)
}
