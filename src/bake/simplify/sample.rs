//! The form that witnesses take while their group is simplified.

use glam::{Vec2, Vec3A};

use super::look::Look;
use crate::bake::{
    evidence::Witness,
    spread::{Lean, Moments},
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
}

impl SurfaceSample {
    pub fn of_witness(witness: Witness) -> Self {
        let Witness { position, area, uvs, mean_normal, lean, .. } = witness;
        let look = Look::new(mean_normal.as_vec3() / NORMAL_ONE, witness.color());
        Self { position: position.into(), look, lean, uvs, area }
    }

    pub fn normals(&self) -> Moments {
        Moments::of(Vec3A::from_vec4(self.look.normal) * self.look.normal.w, self.lean)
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
}
