//! Rounds a mesh's positions to its grid, and to a finer one wherever that would spoil a triangle.

use foldhash::HashMap;
use glam::Vec3;
use rayon::prelude::*;

use super::{
    grid::{Grid, STEPS_WHEN_STRETCHED, UV_TOLERANCE, power_of_two_below},
    layers::Clearances,
    shape::Shape,
};
use crate::model::Mesh;

/// Steps across a triangle that needs a grid of its own.
const STEPS_ACROSS: f64 = 8.0;
/// Mending a triangle can spoil its neighbour. After this many rounds, all that are at risk get the finer grid.
const PATIENT_ROUNDS: u32 = 8;

/// The positions in local space. A triangle that `is_shared` has corners that are rounded elsewhere, so how they fall
/// here says nothing, and it gets the finer grid if it is at risk.
pub(super) fn positions(
    mesh: &Mesh,
    grid: &Grid,
    clearances: &Clearances,
    is_shared: &(impl Fn(&[u32; 3]) -> bool + Sync),
) -> Vec<Vec3> {
    // By position, so that vertices which share one stay together.
    let mut finer_steps: HashMap<[u32; 3], f32> = HashMap::default();
    let key = |position: Vec3| (position + 0.0).to_array().map(f32::to_bits);
    let mut round = 0;
    let mut before: Vec<Vec3> = Vec::new();
    loop {
        let step_at = |position: Vec3| finer_steps.get(&key(position)).copied().unwrap_or(grid.step());
        let rounded: Vec<_> =
            mesh.positions.par_iter().map(|&position| grid.local(position, step_at(position))).collect();
        let chooser = StepChooser { mesh, grid, clearances, rounded: &rounded };
        let wish = |triangle| chooser.finer_step(triangle, round < PATIENT_ROUNDS && !is_shared(triangle));
        // A triangle would only repeat its wish if its corners and the rules are as they were.
        let has_moved = |&vertex: &u32| before[vertex as usize] != rounded[vertex as usize];
        let is_due = |triangle: &&[u32; 3]| round == 0 || round == PATIENT_ROUNDS || triangle.iter().any(has_moved);
        let due = mesh.triangles.par_iter().filter(is_due);
        let wishes: Vec<_> = due.filter_map(|triangle| Some((triangle, wish(triangle)?))).collect();

        let mut is_settled = true;
        for (triangle, wanted) in wishes {
            for &vertex in triangle {
                let step = finer_steps.entry(key(mesh.positions[vertex as usize])).or_insert(grid.step());
                is_settled &= *step <= wanted;
                *step = step.min(wanted);
            }
        }
        if is_settled {
            return rounded;
        }
        before = rounded;
        round += 1;
    }
}

struct StepChooser<'a> {
    mesh: &'a Mesh,
    grid: &'a Grid,
    clearances: &'a Clearances,
    rounded: &'a [Vec3],
}

impl StepChooser<'_> {
    /// The step that a triangle needs, if the grid's will not do.
    fn finer_step(&self, triangle: &[u32; 3], is_patient: bool) -> Option<f32> {
        let grid = self.grid;
        let shape = Shape::of(self.mesh, triangle);
        let rounded = triangle.map(|vertex| self.rounded[vertex as usize].as_dvec3() * grid.scale);
        let for_shape = if grid.is_stretched {
            shape.width() / STEPS_WHEN_STRETCHED
        } else if is_patient && shape.is_like(rounded) {
            f64::MAX
        } else {
            shape.width() / STEPS_ACROSS
        };
        // Rounding moves a vertex by half a step.
        let for_textures = 2.0 * UV_TOLERANCE / shape.uv_rate(self.mesh, triangle, grid.tiling);
        let clearances = triangle.iter().map(|&vertex| self.clearances.get(vertex));
        let for_layers = clearances.map(|clearance| f64::from(clearance.room()) / 2.0).fold(f64::MAX, f64::min);

        let step = (for_shape.min(for_textures).min(for_layers) / grid.scale) as f32;
        (step < grid.step() && shape.has_area()).then(|| power_of_two_below(step))
    }
}
