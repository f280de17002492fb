//! Finds fine lines and patches of one material that are set into a surface of another.
//!
//! Colours can be averaged in vertices, but what glows or mirrors cannot, and a coarse triangle has only one material.
//! So an inlay keeps its area while it is triangles. Then the surface round it closes over its place, and it becomes
//! splats that lie on top and cover the same share.

use std::collections::VecDeque;

use super::{
    islands::{Forest, triangle_area},
    palette::{Palette, decode_color},
    patch::{Patch, Vertex, Welder},
    splats::{Dissolved, Support},
};
use crate::model::Alpha;

/// An inlay dissolves in cells this many times its area over its border: two patches or four lines wide.
const CELL_OVER_THICKNESS: f32 = 8.0;
/// It is fine if its component is this many of its cells wide.
const FINE_CELLS: f32 = 5.0;
/// Inlays dissolve together if they are at most this many times as thick as the median.
const THICKNESS_RANGE: f32 = 3.0;
/// With a shorter border, in cells, a group has only a few specks.
const LEAST_BORDER_CELLS: f32 = 24.0;

pub(super) struct Inlays {
    /// The least cell in which they can dissolve.
    pub cell: f32,
    /// For each triangle.
    is_inlaid: Vec<bool>,
    neighbours: Vec<Vec<u32>>,
}

/// Triangles of one material that hang together.
#[derive(Clone, Copy, Default)]
struct MaterialRegion {
    area: f32,
    /// The length along which it meets other materials.
    border: f32,
}

/// Triangles of any materials that hang together.
#[derive(Clone, Copy)]
struct Ground {
    area: f32,
    /// That of the material which the mesh has most of.
    least_rank: u32,
}

impl MaterialRegion {
    fn cell(self) -> f32 {
        CELL_OVER_THICKNESS * self.area / self.border
    }
}

fn corners(patch: &Patch, triangle: usize) -> [Vertex; 3] {
    patch.triangles[triangle].map(|index| patch.vertices[index as usize])
}

/// Two triangles on one edge, and its length.
fn hinges(patch: &Patch) -> Vec<([u32; 2], f32)> {
    let hinge = |pair: [u32; 2]| {
        let [from, to] = pair.map(|side| patch.vertex_at(side));
        (from.point != to.point).then(|| (pair.map(|side| side / 3), from.position.distance(to.position)))
    };
    patch.adjacency().pairs().filter_map(hinge).collect()
}

impl Inlays {
    pub fn find(patch: &Patch, palette: &Palette) -> Option<Self> {
        let first_material = patch.vertices.first()?.material;
        patch.vertices.iter().find(|vertex| vertex.material != first_material)?;

        let count = patch.triangles.len();
        let material = |triangle: u32| patch.vertices[patch.triangles[triangle as usize][0] as usize].material;
        let is_opaque = |triangle: u32| {
            let material = palette.material(material(triangle));
            material.alpha == Alpha::Opaque && !material.is_glass()
        };
        let mut hinges = hinges(patch);
        hinges.retain(|(pair, _)| pair.iter().all(|&triangle| is_opaque(triangle)));
        let region_sets = Forest::of_singles(count);
        let ground_sets = Forest::of_singles(count);
        let mut neighbours = vec![Vec::new(); count];
        for &([a, b], _) in &hinges {
            neighbours[a as usize].push(b);
            neighbours[b as usize].push(a);
            ground_sets.join(a, b);
            if material(a) == material(b) {
                region_sets.join(a, b);
            }
        }

        // Both are indexed by their least triangle.
        let mut regions = vec![MaterialRegion::default(); count];
        let mut grounds = vec![Ground { area: 0.0, least_rank: u32::MAX }; count];
        for triangle in 0..count as u32 {
            let area = triangle_area(corners(patch, triangle as usize).map(|vertex| vertex.position));
            regions[region_sets.root(triangle) as usize].area += area;
            let ground = &mut grounds[ground_sets.root(triangle) as usize];
            ground.area += area;
            ground.least_rank = ground.least_rank.min(palette.rank(material(triangle)));
        }
        for (pair, length) in hinges.into_iter().filter(|&([a, b], _)| material(a) != material(b)) {
            pair.iter().for_each(|&triangle| regions[region_sets.root(triangle) as usize].border += length);
        }

        let is_fine = |&root: &u32| {
            let region = regions[root as usize];
            let ground = grounds[ground_sets.root(root) as usize];
            palette.rank(material(root)) > ground.least_rank && FINE_CELLS * region.cell() < ground.area.sqrt()
        };
        let fine = (0..count as u32).filter(is_fine).map(|root| regions[root as usize]).collect();
        let (cell, thickest) = cell_range(fine)?;
        let is_inlaid = |root: u32| is_fine(&root) && regions[root as usize].cell() <= thickest;
        let is_inlaid = (0..count as u32).map(|triangle| is_inlaid(region_sets.root(triangle))).collect();
        Some(Self { cell, is_inlaid, neighbours })
    }

    /// Gives their triangles the material and colour of the nearest other one, and returns them as they were.
    pub fn lift(mut self, patch: &mut Patch, palette: &Palette) -> Vec<Dissolved> {
        let mut triangles: Vec<_> = (0..patch.triangles.len()).map(|triangle| corners(patch, triangle)).collect();
        let mut is_repainted = vec![false; triangles.len()];
        let mut lifted = Vec::new();
        let mut waiting: VecDeque<_> = (0..triangles.len()).filter(|&triangle| !self.is_inlaid[triangle]).collect();
        while let Some(host) = waiting.pop_front() {
            for inlay in self.neighbours[host].iter().map(|&triangle| triangle as usize) {
                let own = triangles[inlay];
                if self.is_inlaid[inlay]
                    && let Some(repainted) = repaint(own, triangles[host], palette)
                {
                    self.is_inlaid[inlay] = false;
                    triangles[inlay] = repainted;
                    is_repainted[inlay] = true;
                    waiting.push_back(inlay);
                    lifted.push(Dissolved { corners: own, support: Support::Behind });
                    if palette.material(own[0].material).double_sided {
                        lifted.push(Dissolved { corners: [own[0], own[2], own[1]], support: Support::BehindReversed });
                    }
                }
            }
        }

        for witness in patch.evidence.witnesses.iter_mut().filter(|it| is_repainted[usize::from(it.triangle)]) {
            witness.set_color(decode_color(triangles[usize::from(witness.triangle)][0].color));
        }
        let mut welder = Welder::new(3 * triangles.len());
        patch.triangles = triangles.iter().map(|corners| corners.map(|vertex| welder.index(vertex))).collect();
        patch.vertices = welder.vertices;
        lifted
    }
}

/// The cell for some fine regions together, and that of the thickest which dissolves with them.
fn cell_range(mut fine: Vec<MaterialRegion>) -> Option<(f32, f32)> {
    fine.sort_by(|a, b| a.cell().total_cmp(&b.cell()));
    let mut to_median = fine.iter().map(|region| region.border).sum::<f32>() / 2.0;
    let median = fine.iter().find(|region| {
        to_median -= region.border;
        to_median <= 0.0
    })?;
    let thickest = THICKNESS_RANGE * median.cell();
    let mut all = MaterialRegion::default();
    for region in fine.iter().take_while(|region| region.cell() <= thickest) {
        all.area += region.area;
        all.border += region.border;
    }
    (all.area > 0.0 && all.border > LEAST_BORDER_CELLS * all.cell()).then_some((all.cell(), thickest))
}

/// A triangle in the paint of its neighbour, unless that has a texture which does not run on across their edge.
fn repaint(own: [Vertex; 3], host: [Vertex; 3], palette: &Palette) -> Option<[Vertex; 3]> {
    let twin_of = |vertex: &Vertex| host.iter().find(|other| other.point == vertex.point);
    let is_textured = palette.material(host[0].material).textures().next().is_some();
    if is_textured && own.iter().any(|vertex| twin_of(vertex).is_some_and(|twin| twin.uvs != vertex.uvs)) {
        return None;
    }
    let any_twin = own.iter().find_map(twin_of)?;
    Some(own.map(|vertex| {
        let &Vertex { material, color, tangent, .. } = twin_of(&vertex).unwrap_or(any_twin);
        Vertex { material, color, tangent, ..vertex }
    }))
}
