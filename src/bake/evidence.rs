//! What each coarse triangle remembers of the source, so that a level is measured against that and not against the
//! level below, whose own faults would then add up unseen.

use bytemuck::{Pod, Zeroable};
use glam::{I16Vec3, U16Vec4, Vec2, Vec3, Vec4};
use rayon::prelude::*;

use super::spread::Lean;
use crate::model::Weights;

/// A small piece of the source, and how it looks on average. There are millions, so the look is kept in 16 bits.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(super) struct Witness {
    pub position: Vec3,
    pub area: f32,
    pub uvs: [Vec2; 2],
    /// Linear. It fills whole words, so that a [`CompactMeshlet`](super::compact::CompactMeshlet) can leave it out.
    pub color: U16Vec4,
    /// The shorter, the more the piece's normals differ.
    pub mean_normal: I16Vec3,
    /// The one that stands for it now.
    pub triangle: u16,
    pub lean: Lean,
    pub padding: u8,
}

/// What stands for 1 in a witness's colour.
const COLOR_ONE: f32 = u16::MAX as f32;

impl Witness {
    pub fn color(&self) -> Vec4 {
        self.color.as_vec4() / COLOR_ONE
    }

    pub fn set_color(&mut self, color: Vec4) {
        self.color = (color * COLOR_ONE + 0.5).as_u16vec4();
    }
}

/// A vertex of the source, or the middle of a sharp edge. Unlike witnesses, these are never merged.
#[derive(Clone, Copy)]
pub(super) struct Probe {
    pub position: Vec3,
    /// One that is within the error of it.
    pub triangle: u16,
}

/// A vertex of a skinned source, where its weights are unlike those of the triangle that stands for it.
#[derive(Clone, Copy)]
pub(super) struct Pin {
    pub position: Vec3,
    pub uvs: [Vec2; 2],
    pub weights: Weights,
    pub triangle: u16,
}

#[derive(Clone, Default)]
pub(super) struct Evidence {
    pub witnesses: Vec<Witness>,
    pub pins: Vec<Pin>,
    /// In batches, which threads take in turn: the last levels have few groups, and all the probes.
    pub probes: Vec<Vec<Probe>>,
}

/// Batches with fewer probes are joined.
pub(super) const LEAST_BATCH: usize = 4096;

impl Evidence {
    /// So it is at full detail, where the vertices speak for themselves.
    pub fn is_empty(&self) -> bool {
        self.witnesses.is_empty() && self.probes.is_empty()
    }

    /// `places` has each triangle's new number.
    pub fn renumber(&mut self, places: &[u32]) {
        let renumber = |triangle: &mut u16| *triangle = places[usize::from(*triangle)] as u16;
        self.witnesses.iter_mut().for_each(|witness| renumber(&mut witness.triangle));
        self.pins.iter_mut().for_each(|pin| renumber(&mut pin.triangle));
        self.probes.par_iter_mut().for_each(|batch| batch.iter_mut().for_each(|probe| renumber(&mut probe.triangle)));
    }

    pub fn append(&mut self, mut other: Self, places: &[u32]) {
        other.renumber(places);
        self.witnesses.append(&mut other.witnesses);
        self.pins.append(&mut other.pins);
        for batch in other.probes {
            match self.probes.last_mut() {
                Some(last) if last.len().max(batch.len()) < LEAST_BATCH => last.extend(batch),
                _ => self.probes.push(batch),
            }
        }
    }

    /// Shares it out among clusters, given each triangle's cluster and its place in that.
    pub fn deal(self, homes: &[(u32, u32)], clusters: usize) -> Vec<Self> {
        let witnesses = deal(self.witnesses, homes, clusters, |witness| &mut witness.triangle);
        let pins = deal(self.pins, homes, clusters, |pin| &mut pin.triangle);
        let mut shares: Vec<_> = witnesses
            .into_iter()
            .zip(pins)
            .map(|(witnesses, pins)| Self { witnesses, pins, probes: Vec::new() })
            .collect();
        let dealt: Vec<_> =
            self.probes.into_par_iter().map(|it| deal(it, homes, clusters, |probe| &mut probe.triangle)).collect();
        for batches in dealt {
            let given = shares.iter_mut().zip(batches).filter(|(_, batch)| !batch.is_empty());
            given.for_each(|(share, batch)| share.probes.push(batch));
        }
        shares
    }
}

/// The lists get no spare room: together they are much of the bake's memory.
fn deal<T: Copy>(
    mut items: Vec<T>,
    homes: &[(u32, u32)],
    clusters: usize,
    triangle: impl Fn(&mut T) -> &mut u16,
) -> Vec<Vec<T>> {
    let mut counts = vec![0; clusters];
    let renumber = |item: &mut T| {
        let (cluster, place) = homes[usize::from(*triangle(item))];
        *triangle(item) = place as u16;
        cluster
    };
    let owners: Vec<u32> = items.iter_mut().map(renumber).collect();
    // Neighbours in the list mostly go together.
    let runs: Vec<_> = owners.chunk_by(u32::eq).map(|run| (run[0] as usize, run.len())).collect();
    runs.iter().for_each(|&(cluster, length)| counts[cluster] += length);
    let mut shares: Vec<_> = counts.into_iter().map(Vec::with_capacity).collect();
    let mut rest = &items[..];
    for (cluster, length) in runs {
        shares[cluster].extend_from_slice(rest.split_off(..length).expect("the runs add up to the list"));
    }
    shares
}
