//! Meshlets and finished groups in a scratch file.

use bytemuck::{Pod, Zeroable};
use glam::Vec3;

use super::thinning;
use crate::{
    Result,
    asset::{Cluster, fields::PackedCluster},
    bake::{
        bounds::Aabb,
        evidence::{Evidence, LEAST_BATCH, Probe},
        keeper::{Encoded, KeptMeshlet},
        layers::Clearance,
        patch::Meshlet,
    },
    spill::{ScratchFile, SpilledBytes},
};

/// What a bake in memory looks up by point. No such table would fit, so each stored vertex carries its own.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(super) struct PointFacts {
    /// Its number in the whole mesh.
    pub id: u32,
    pub island: u32,
    pub clearance: Clearance,
}

/// The facts of its vertices come first.
pub(in crate::bake) struct StoredMeshlet {
    span: SpilledBytes,
    vertices: u16,
    triangles: u16,
}

impl StoredMeshlet {
    /// `facts` gives those of a point, by the number that the meshlet has for it.
    pub(super) fn new(mut meshlet: Meshlet, facts: impl Fn(u32) -> PointFacts, scratch: &ScratchFile) -> Result<Self> {
        let probes = std::mem::take(&mut meshlet.evidence.probes).concat();
        let probes = thinning::thin(probes, &meshlet);
        let mut bytes = Vec::new();
        put(&mut bytes, &meshlet.vertices.iter().map(|vertex| facts(vertex.point)).collect::<Vec<_>>());
        put(&mut bytes, &meshlet.vertices);
        put(&mut bytes, &meshlet.triangles);
        put(&mut bytes, &meshlet.evidence.witnesses);
        put(&mut bytes, &probes.iter().map(|probe| probe.position).collect::<Vec<_>>());
        put(&mut bytes, &probes.iter().map(|probe| probe.triangle).collect::<Vec<_>>());
        Ok(Self {
            span: scratch.add(&bytes)?,
            vertices: meshlet.vertices.len() as u16,
            triangles: meshlet.triangles.len() as u16,
        })
    }

    pub(super) fn vertex_count(&self) -> usize {
        self.vertices.into()
    }

    /// For each vertex.
    pub(super) fn facts(&self) -> Result<Vec<PointFacts>> {
        let mut bytes = vec![0u8; size_of::<u32>() + self.vertex_count() * size_of::<PointFacts>()];
        self.span.fill(0, &mut bytes)?;
        Ok(take(&mut &bytes[..]))
    }

    /// With the facts of each vertex. The vertices' own numbers for their points mean nothing any more.
    pub(super) fn load(&self) -> Result<(Meshlet, Vec<PointFacts>)> {
        let all = self.span.read::<u8>()?;
        let bytes = &mut &all[..];
        let (facts, vertices, triangles, witnesses) = (take(bytes), take(bytes), take(bytes), take(bytes));
        let probes = take::<Vec3>(bytes).into_iter().zip(take(bytes));
        let probes: Vec<_> = probes.map(|(position, triangle)| Probe { position, triangle }).collect();
        let probes = probes.chunks(LEAST_BATCH).map(<[_]>::to_vec).collect();
        // Only skins have pins, and they are baked whole.
        let evidence = Evidence { witnesses, pins: Vec::new(), probes };
        Ok((Meshlet { vertices, triangles, evidence }, facts))
    }
}

impl KeptMeshlet for StoredMeshlet {
    fn triangle_count(&self) -> usize {
        self.triangles.into()
    }
}

pub(super) fn store_group(clusters: &Encoded, scratch: &ScratchFile) -> Result<SpilledBytes> {
    let mut bytes = Vec::new();
    put(&mut bytes, &clusters.iter().map(|(cluster, _)| cluster.record).collect::<Vec<_>>());
    put(&mut bytes, &clusters.iter().map(|(_, aabb)| [aabb.min, aabb.max]).collect::<Vec<_>>());
    for (cluster, _) in clusters {
        put(&mut bytes, &cluster.geometry);
        put(&mut bytes, &cluster.attributes);
    }
    scratch.add(&bytes)
}

pub(super) fn load_group(span: &SpilledBytes) -> Result<Encoded> {
    let all = span.read::<u8>()?;
    let bytes = &mut &all[..];
    let heads = take::<Cluster>(bytes).into_iter().zip(take::<[Vec3; 2]>(bytes));
    let cluster = |(record, [min, max]): (Cluster, [Vec3; 2])| {
        (PackedCluster { record, geometry: take(bytes), attributes: take(bytes) }, Aabb { min, max })
    };
    Ok(heads.map(cluster).collect())
}

/// Adds a list, after its size.
fn put<T: Pod>(bytes: &mut Vec<u8>, items: &[T]) {
    bytes.extend((size_of_val(items) as u32).to_ne_bytes());
    bytes.extend_from_slice(bytemuck::cast_slice(items));
}

fn take<T: Pod>(bytes: &mut &[u8]) -> Vec<T> {
    let (size, rest) = bytes.split_first_chunk().expect("a list was put here");
    let (items, rest) = rest.split_at(u32::from_ne_bytes(*size) as usize);
    *bytes = rest;
    bytemuck::pod_collect_to_vec(items)
}
