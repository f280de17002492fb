//! What becomes of the wedges at the two ends of an edge that collapses.

use glam::Vec4;

use super::{
    list::NONE,
    surface::{Corner, EditableSurface, Wedge},
};
use crate::bake::patch::Vertex;

/// Normals with a smaller cosine are those of a sheet's two faces, which are never seen together.
const OPPOSITE_COSINE: f32 = -0.5;
/// Those with a greater one meet in a shallow crease, of less than 35 degrees.
const SHALLOW_COSINE: f32 = 0.82;

/// What becomes of creases and borders of paint at the merged point. Seams of UVs and materials always stay.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Seams {
    Keep,
    /// Only the shallow creases fade, such as those between the facets of a cylinder, and not the rim of its cap.
    FadeShallow,
    Fade,
}

impl Seams {
    fn joins(self, a: &Wedge, b: &Wedge) -> bool {
        let cosine = || a.look.direction().dot(b.look.direction());
        match self {
            Self::Keep => false,
            Self::FadeShallow => can_fade(a, b) && a.look.color == b.look.color && cosine() > SHALLOW_COSINE,
            Self::Fade => can_fade(a, b),
        }
    }
}

/// A wedge at one of the ends.
struct OldWedge {
    wedge: u32,
    point: u32,
    /// Another at that point, or itself.
    fades_into: u32,
}

#[derive(Default)]
pub(super) struct Sides {
    /// The merged point's: one for each side of its seams.
    pub wedges: Vec<Wedge>,
    /// Whether [`Seams::Keep`] would have given another result.
    pub has_faded: bool,
    olds: Vec<OldWedge>,
    /// Old wedges and their sides. The first entry for a wedge counts.
    successors: Vec<(u32, usize)>,
}

impl Sides {
    pub fn clear(&mut self) {
        self.wedges.clear();
        self.olds.clear();
        self.successors.clear();
        self.has_faded = false;
    }

    pub fn old_wedges(&self) -> impl Iterator<Item = u32> {
        self.olds.iter().map(|old| old.wedge)
    }

    /// Notes the wedge of a corner at one of the ends.
    pub fn add_old(&mut self, surface: &EditableSurface, corner: u32, seams: Seams) {
        let Corner { point, wedge, .. } = surface.corners[corner as usize];
        if self.olds.iter().any(|known| known.wedge == wedge) {
            return;
        }
        let own = &surface.wedges[wedge as usize];
        let takes_it = |other: &&OldWedge| {
            other.point == point
                && other.fades_into == other.wedge
                && seams.joins(own, &surface.wedges[other.wedge as usize])
        };
        let may_fade = !surface.points[point as usize].is_locked;
        let fades_into = self.olds.iter().filter(|_| may_fade).find(takes_it).map_or(wedge, |other| other.wedge);
        self.has_faded |= fades_into != wedge;
        self.olds.push(OldWedge { wedge, point, fades_into });
    }

    /// The next way to try that would give another result than `seams`, with which these were gathered.
    pub fn milder_than(&self, seams: Seams, surface: &EditableSurface) -> Option<Seams> {
        if !self.has_faded {
            return None;
        }
        let is_shallow =
            |a: u32, b: u32| Seams::FadeShallow.joins(&surface.wedges[a as usize], &surface.wedges[b as usize]);
        let has_sharp = || self.olds.iter().any(|old| !is_shallow(old.wedge, old.fades_into));
        let has_shallow = || {
            let joins_earlier = |(index, old): (usize, &OldWedge)| {
                self.olds[..index].iter().any(|it| it.fades_into == old.fades_into && is_shallow(old.wedge, it.wedge))
            };
            self.olds.iter().enumerate().any(joins_earlier)
        };
        Some(if seams == Seams::Fade && has_sharp() && has_shallow() { Seams::FadeShallow } else { Seams::Keep })
    }

    fn faded(&self, wedge: u32) -> u32 {
        let old = self.olds.iter().filter(|_| self.has_faded).find(|old| old.wedge == wedge);
        old.map_or(wedge, |old| old.fades_into)
    }

    pub fn side_of(&self, wedge: u32) -> Option<usize> {
        let faded = self.faded(wedge);
        self.successors.iter().find(|(old, _)| *old == faded).map(|&(_, side)| side)
    }

    /// The wedges at the two ends of one side of the edge become one.
    pub fn merge(&mut self, surface: &EditableSurface, pair: [u32; 2], along: f32) {
        let pair = pair.map(|wedge| self.faded(wedge));
        if pair.iter().all(|&wedge| self.side_of(wedge).is_some()) {
            return;
        }
        let [from, to] = pair.map(|wedge| &surface.wedges[wedge as usize]);
        let merged = match along {
            0.0 => *from,
            1.0 => *to,
            _ => {
                let uvs = [0, 1].map(|set| from.vertex.uvs[set] + (to.vertex.uvs[set] - from.vertex.uvs[set]) * along);
                let vertex =
                    Vertex { uvs, tangent: from.vertex.tangent.towards(to.vertex.tangent, along), ..from.vertex };
                Wedge {
                    vertex,
                    look: (from.look + (to.look - from.look) * along).normalized(),
                    is_locked: false,
                    sample: NONE,
                }
            }
        };
        let is_same = |side: &Wedge| side.vertex == merged.vertex && side.look == merged.look;
        let side = self.wedges.iter().position(is_same).unwrap_or_else(|| {
            self.wedges.push(merged);
            self.wedges.len() - 1
        });
        self.successors.extend(pair.map(|wedge| (wedge, side)));
    }

    /// The side of a wedge that a remaining triangle has, and whether its seam is dragged sideways, as it is if no
    /// triangle on the edge has that wedge.
    pub fn keep(&mut self, surface: &EditableSurface, wedge: u32) -> (usize, bool) {
        if let Some(side) = self.side_of(wedge) {
            return (side, false);
        }
        let faded = self.faded(wedge);
        self.successors.push((faded, self.wedges.len()));
        self.wedges.push(surface.wedges[faded as usize]);
        (self.wedges.len() - 1, true)
    }
}

/// Whether two wedges at one point differ only in what can be averaged.
pub(super) fn can_fade(a: &Wedge, b: &Wedge) -> bool {
    let [first, second] =
        [a, b].map(|wedge| (wedge.vertex.material, wedge.vertex.uvs, Vec4::from(wedge.vertex.tangent).w));
    first == second && a.look.direction().dot(b.look.direction()) > OPPOSITE_COSINE
}
