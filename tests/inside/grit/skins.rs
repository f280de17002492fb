//! Skins in a `.grit` file.

use super::{super::bake::dag::assert_closed, *};

/// A long ball on a chain of joints, from its bottom to its top.
fn skinned_model(rows: u32) -> Model {
    let mut model = model(ball(rows, 0.1));
    let mesh = &mut model.meshes[0];
    let weights_at = |position: &Vec3| {
        Weights::new((0..12).map(|joint| (joint, 1.2 - (5.0 * (position.y + 1.1) - f32::from(joint)).abs())))
    };
    mesh.weights = mesh.positions.iter().map(weights_at).collect();
    mesh.positions.iter_mut().for_each(|position| position.y *= 8.0);
    mesh.joints = (0..12).map(|node| Joint { node: node % 2, node_from_mesh: DAffine3::IDENTITY }).collect();
    let values = vec![Vec4::ZERO, Vec4::X];
    let track = Track {
        node: 1,
        property: NodeProperty::Translation,
        interpolation: Interpolation::Linear,
        times: vec![0.0, 1.0],
        values,
    };
    model.armature = Armature {
        nodes: vec![ArmatureNode::default(), ArmatureNode { parent: Some(0), ..ArmatureNode::default() }],
        animations: vec![Animation { name: "slide".into(), tracks: vec![track] }],
        instances: vec![Attachment { index: 0, node: 1, offset: DAffine3::IDENTITY }],
        cameras: Vec::new(),
        head_starts: vec![0.25],
    };
    model
}

/// On the first two joints of [`skinned_model`].
fn baked_with_weights(mut mesh: Mesh, second_share: impl Fn(usize, Vec3) -> f32) -> Asset {
    let shares = mesh.positions.iter().enumerate().map(|(vertex, &position)| second_share(vertex, position));
    mesh.weights = shares.map(|share| Weights::new([(0, 1.0 - share), (1, share)])).collect();
    let skinned = skinned_model(4);
    mesh.joints = skinned.meshes[0].joints[..2].to_vec();
    try_bake(Model { armature: skinned.armature, ..model(mesh) }).unwrap()
}

#[test]
fn fur_ends_in_a_few_splats_that_have_its_weights() {
    let asset = baked_with_weights(leaves(1500, 1), |_, _| 0.25);
    let dag = Dag::checked(&asset.meshes[0]);
    let [root] = dag.cut_at(f32::MAX)[..] else { panic!("the root is not one cluster") };
    assert!((1..=6).contains(&root.splats.len()));
    assert_eq!(root.weights, vec![Weights::new([(0, 0.75), (1, 0.25)]); root.splats.len()]);
}

#[test]
fn a_seam_whose_weights_were_rounded_apart_stays_closed() {
    let rounded_apart = |vertex: usize, position: Vec3| 0.5 + 0.4 * position.y + 1e-4 * (vertex % 3) as f32;
    let asset = baked_with_weights(unindexed(&without_uvs(ball(24, 0.0))), rounded_apart);
    let dag = Dag::checked(&asset.meshes[0]);
    [0.0, 40.0, f32::MAX].into_iter().for_each(|error| assert_closed(&dag.cut_at(error)));
}

#[test]
fn a_skin_comes_back_from_its_file_and_its_sets_hold_their_groups() {
    let model = skinned_model(64);
    let baked = try_bake(model.clone()).unwrap();
    let file = tempfile::Builder::new().suffix(".grit").tempfile().unwrap();
    baked.save(&file).unwrap();
    let opened = Asset::open(&file).unwrap();
    let mesh = &opened.meshes[0];
    assert!(*opened.armature == model.armature && mesh.skin == baked.meshes[0].skin);

    let dag = Dag::checked(mesh);
    let source: std::collections::HashSet<_> = model.meshes[0].weights.iter().collect();
    assert!(dag.cut_at(0.0).iter().flat_map(|cluster| &cluster.weights).all(|weights| source.contains(weights)));
    let sets = &mesh.skin.as_ref().unwrap().group_joints;
    assert!(sets.iter().any(|&set| set != JointSet::ALL) && mesh.levels.len() > 5);
    for ((group, &set), (_, clusters)) in mesh.groups.iter().zip(sets).zip(&dag.groups) {
        let own = JointSet::of(clusters.iter().flat_map(|cluster| &cluster.weights).flat_map(Weights::joints));
        assert_eq!(set.union(own), set);
        assert!(group.parents.iter().map(|&parent| sets[parent as usize]).all(|above| above.union(set) == above));
    }
}

/// The table ends in the armature and the skins. Every fifth of their bytes is changed in turn, and the checksum mended.
#[test]
fn a_damaged_skin_is_refused_or_can_be_posed() {
    let file = tempfile::Builder::new().suffix(".grit").tempfile().unwrap();
    try_bake(skinned_model(4)).unwrap().save(&file).unwrap();
    let sound = fs::read(&file).unwrap();
    let table = u64::from_le_bytes(sound[16..24].try_into().unwrap()) as usize;
    let name = sound.windows(5).rposition(|window| window == b"slide").unwrap();
    let mut refused = 0;
    for at in (name - 400..sound.len()).step_by(5) {
        let mut bytes = sound.clone();
        bytes[at] ^= 0x41;
        let checksum = crc32fast::hash(&bytes[table..]);
        bytes[12..16].copy_from_slice(&checksum.to_le_bytes());
        fs::write(&file, bytes).unwrap();
        let posed = Asset::open(&file).and_then(|asset| {
            let mut scene = vkgrit::Scene::of(&asset)?;
            scene.animate(None, 0.5)?;
            scene.close_camera(vkgrit::Projection::default(), 1.0);
            let mesh = &asset.meshes[0];
            Ok((mesh.skin.as_ref().map(|skin| skin.child_joints(mesh)), mesh.decode_page(0)?))
        });
        refused += usize::from(posed.is_err());
    }
    assert!(refused > 20, "{refused}");
}
