//! The bake, from plain meshes to decoded clusters.

pub mod dag;
pub mod shapes;

use dag::*;
use shapes::*;

#[test]
fn smoke() {
    for mesh in
        [with_materials(ball(100, 0.1), 2), unindexed(&ball(60, 0.0)), without_uvs(terrain(200, 1)), leaves(10000, 1)]
    {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("a.grit");
        baked(mesh).save(&path).unwrap();
        let asset = vkgrit::asset::Asset::open(&path).unwrap();
        println!(
            "{:?}",
            asset.meshes[0].levels.iter().map(|l| (l.triangles, l.clusters, l.error as f32)).collect::<Vec<_>>()
        );
        Dag::checked(&asset.meshes[0]);
    }
}
