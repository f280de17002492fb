//! Reading model files, which these tests write for themselves.

#[cfg(feature = "test-data")]
mod public;

use std::path::Path;

use vkgrit::{
    Error,
    glam::DVec3,
    import::{self, Model},
};

type Triangle = [DVec3; 3];

/// Reads a model, and checks what `import::read` promises of every one.
#[track_caller]
fn read(path: &Path) -> Model {
    let model = import::read(path).unwrap_or_else(|error| panic!("{error}"));
    assert_sound(&model);
    model
}

fn assert_sound(model: &Model) {
    for mesh in &model.meshes {
        let count = mesh.positions.len();
        let lengths = [mesh.normals.len(), mesh.uvs[0].len(), mesh.uvs[1].len(), mesh.colors.len()];
        assert!(lengths.iter().all(|&len| len == 0 || len == count), "{lengths:?} for {count} positions");
        assert!(mesh.origin.is_finite() && mesh.positions.iter().chain(&mesh.normals).all(|it| it.is_finite()));
        assert!(mesh.uvs.iter().flatten().all(|uv| uv.is_finite()));
        let mut used = vec![false; count];
        mesh.triangles.iter().flatten().for_each(|&index| used[index as usize] = true);
        assert!(count > 0 && !used.contains(&false));
        assert!(mesh.surfaces.iter().flat_map(|surface| surface.triangles.clone()).eq(0..mesh.triangles.len()));
        assert!(mesh.surfaces.iter().all(|surface| (surface.material as usize) < model.materials.len()));
    }
    assert!(!model.instances.is_empty());
    assert!(model.instances.iter().all(|it| it.transform.is_finite() && (it.mesh as usize) < model.meshes.len()));
}

#[track_caller]
fn assert_refused(file: &Path, expected: &str) {
    match import::read(file) {
        Err(Error::File { path, cause }) => {
            assert!(path == file && cause.contains(expected) && !cause.contains('\n'), "`{cause}` for `{expected}`");
        }
        other => panic!("{} should fail with `{expected}`: {:?}", file.display(), other.map(|model| model.notices)),
    }
}

fn world_triangles(model: &Model) -> Vec<Triangle> {
    let of_instance = |instance: &import::Instance| {
        let mesh = &model.meshes[instance.mesh as usize];
        let place =
            |index: u32| instance.transform.transform_point3(mesh.origin + mesh.positions[index as usize].as_dvec3());
        mesh.triangles.iter().map(|triangle| triangle.map(place)).collect::<Vec<_>>()
    };
    model.instances.iter().flat_map(of_instance).collect()
}
