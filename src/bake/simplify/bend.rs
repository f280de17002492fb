//! What a collapse does to the weights of a skinned mesh. A straight arm could lose its elbow for nothing, and that
//! would show as soon as it bent.

use super::{collapse::Collapse, look::Look, sample::SurfaceSample, surface::EditableSurface};
use crate::bake::{
    distance::{nearest, squared_distance_at},
    evidence::Pin,
    skin::{Skinning, Weighted},
    spread::Lean,
};

impl EditableSurface {
    /// `points` has each wedge's point.
    pub fn add_weights(&mut self, points: &[u32], skin: &Skinning) {
        self.weights = self.points.iter().map(|point| skin.get(point.id)).collect();
        self.sample_weights = points.iter().map(|&point| self.weights[point as usize]).collect();
    }

    /// Their samples follow those of the wedges.
    pub fn add_pins(&mut self, pins: &[Pin]) {
        for &Pin { position, uvs, weights, triangle } in pins {
            let (look, lean) = (Look::default(), Lean::default());
            self.add_sample(SurfaceSample { position: position.into(), look, lean, uvs, area: 0.0 }, triangle);
            self.sample_weights.push(weights);
        }
    }

    /// Hands the points' weights on to the next level, and returns its pins: near each corner of each triangle, the
    /// vertex of the source that a pose would move farthest off.
    pub fn pass_on_weights(&self, skin: &Skinning) -> Vec<Pin> {
        let own = self.points.iter().zip(&self.weights).filter(|(point, _)| !point.is_locked);
        own.for_each(|(point, &weights)| skin.set(point.id, weights));

        let mut pins = Vec::new();
        for (triangle, corners) in self.live_triangles() {
            let [a, b, c] = corners.map(|corner| self.weighted(corner.point));
            let mut worst: [Option<(f32, Pin)>; 3] = [None; 3];
            for sample in self.samples_in(triangle).map(|sample| sample as usize) {
                let SurfaceSample { position, uvs, area, .. } = self.samples[sample];
                // A wedge's sample has an area just if it is a vertex of the source.
                let is_source = sample >= self.wedges.len() || area > 0.0;
                let Some(&weights) = self.sample_weights.get(sample).filter(|_| is_source) else { continue };
                let at = nearest(position - a.0, [b.0 - a.0, c.0 - a.0]);
                let shares = glam::Vec3::new(1.0 - at.x - at.y, at.x, at.y);
                let bend = skin.bend(&weights, &[(shares.x, a), (shares.y, b), (shares.z, c)]);
                let slot = &mut worst[shares.max_position()];
                if bend > slot.map_or(0.0, |(known, _)| known) {
                    *slot = Some((bend, Pin { position: position.into(), uvs, weights, triangle: triangle as u16 }));
                }
            }
            pins.extend(worst.into_iter().flatten().map(|(_, pin)| pin));
        }
        pins
    }

    fn weighted(&self, point: u32) -> Weighted {
        (self.points[point as usize].position, self.weights[point as usize])
    }
}

impl Collapse {
    /// Follows the plan, whose point lies `along` the edge.
    pub fn merge_weights(&mut self, surface: &EditableSurface, edge: [u32; 2], along: f32, skin: &Skinning) {
        self.weights = Some(skin.merge(edge.map(|end| surface.weights[end as usize]), along, self.position.into()));
    }

    /// How far a pose may take a vertex or a pin from where it has landed. Zero in a rigid mesh.
    pub fn posed_distance(&self, surface: &EditableSurface, skin: Option<&Skinning>) -> f32 {
        let (Some(skin), Some(merged)) = (skin, self.weights) else { return 0.0 };
        let distances = self.landings.iter().filter_map(|landing| {
            let own = surface.sample_weights.get(landing.sample as usize)?;
            let blade = &self.fan[landing.blade];
            let [first, second] = blade.rim.map(|corner| surface.weighted(corner.point));
            let apex = (self.position, merged);
            let bend = skin.bend(own, &[(landing.apex_share(), apex), (landing.at.x, first), (landing.at.y, second)]);
            // The two seldom point the same way: the gap is across the surface, and a bend moves it mostly along.
            let offset = surface.samples[landing.sample as usize].position - self.position;
            (bend > 0.0).then(|| (bend * bend + squared_distance_at(offset, blade.spokes, landing.at)).sqrt())
        });
        distances.fold(0.0, f32::max)
    }

    /// The same for an island that vanishes. What is nearest to it now may move off.
    pub fn posed_island_distance(&self, surface: &EditableSurface, skin: Option<&Skinning>) -> f32 {
        let (Some(skin), Some(merged)) = (skin, self.weights) else { return 0.0 };
        let goes = |point: &u32| self.ends.contains(point) || self.orphans.contains(point);
        let others = (0..).zip(&surface.points).filter(|(index, point)| point.valence > 0 && !goes(index));
        let distances = others.map(|(index, point)| (index, point.position.distance(self.position)));
        let nearest = distances.min_by(|a, b| a.1.total_cmp(&b.1));
        nearest.map_or(0.0, |(point, gap)| gap.hypot(skin.bend(&merged, &[(1.0, surface.weighted(point))])))
    }
}
