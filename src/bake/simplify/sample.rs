//! The form that witnesses take while their group is simplified.

use glam::{Vec2, Vec3A, Vec4};

use super::{list::NONE, look::Look};
use crate::bake::{
    evidence::Witness,
    spread::{Lean, LeanSum},
};

/// What stands for 1 in a witness's normal.
const NORMAL_ONE: f32 = i16::MAX as f32;

/// A witness; or, with no area, a pin or a vertex of the patch as it was.
pub(super) struct SurfaceSample {
    pub position: Vec3A,
    pub look: Look,
    pub lean: Lean,
    pub uvs: [Vec2; 2],
    pub area: f32,
    /// In the same triangle.
    pub next: u32,
}

impl SurfaceSample {
    pub fn of_witness(witness: Witness, next: u32) -> Self {
        let Witness { position, area, uvs, mean_normal, lean, .. } = witness;
        let look = Look::new(mean_normal.as_vec3() / NORMAL_ONE, witness.color());
        Self { position: position.into(), look, lean, uvs, area, next }
    }

    pub fn into_witness(self, triangle: u32) -> Witness {
        let mut witness = Witness {
            position: self.position.into(),
            area: self.area,
            uvs: self.uvs,
            mean_normal: (self.look.mean_normal() * NORMAL_ONE).as_i16vec3(),
            color: Default::default(),
            triangle: triangle as u16,
            lean: self.lean,
            padding: 0,
        };
        witness.set_color(self.look.color);
        witness
    }

    /// One for several that share a triangle, unless there are none.
    pub fn mean<'a>(mut samples: impl Iterator<Item = &'a Self> + Clone) -> Option<Self> {
        let all = samples.clone();
        let first = samples.next()?;
        let area: f32 = all.clone().map(|sample| sample.area).sum();
        // Differences from the first keep large coordinates from drowning small ones.
        let mut position = first.position;
        let mut uvs = first.uvs;
        let mut normal = Vec3A::ZERO;
        let mut color = Vec4::ZERO;
        for sample in all.clone() {
            let share = sample.area / area;
            position += (sample.position - first.position) * share;
            (0..2).for_each(|set| uvs[set] += (sample.uvs[set] - first.uvs[set]) * share);
            normal += Vec3A::from_vec4(sample.look.normal) * (sample.look.normal.w * share);
            color += sample.look.color * share;
        }
        let mut leans = LeanSum::around(normal);
        all.for_each(|sample| leans.add(sample.look.mean_normal(), sample.lean, sample.area));
        Some(Self { position, look: Look::new(normal.into(), color), lean: leans.mean(), uvs, area, next: NONE })
    }
}
