//! Cuts the pieces into the clusters of the finest level, one after another.
//!
//! A piece has all the triangles round each point in its cell, so it alone makes the vertices there. A triangle is
//! clustered by the last cell that it has a corner in, and the earlier ones send it their corners. So all the triangles
//! at a point agree on it bit for bit, and no join can crack.

use bytemuck::{Pod, Zeroable};
use foldhash::HashMap;
use glam::Vec3;
use rayon::prelude::*;

use super::{
    SoupSurvey, Workshop,
    layer_sets::LayerMarks,
    sort::Piece,
    stored::{PointFacts, StoredMeshlet},
};
use crate::{
    Result,
    bake::{
        BakeStage,
        islands::{Forest, triangle_area},
        layers::Clearances,
        lineage::LiveCluster,
        palette::Palette,
        patch::{Meshlet, Vertex},
        quantize,
        source::{self, SourceMesh},
    },
    model::Mesh,
    spill::{ScratchFile, Spool},
};

/// In place of a point's number.
const UNNUMBERED: u32 = u32::MAX;

/// A corner, on its way to the piece that clusters its triangle.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct SentCorner {
    /// Three times its triangle's place in the soup, plus its own in that.
    number: u32,
    vertex: Vertex,
    facts: PointFacts,
}

pub(super) struct Clusterer<'a> {
    survey: &'a SoupSurvey,
    palette: &'a Palette<'a>,
    is_scan: bool,
    workshop: Workshop<'a>,
    /// For each cell.
    mail: Vec<Spool<SentCorner>>,
    scratch: ScratchFile,
    clusters: Vec<LiveCluster<StoredMeshlet>>,
    point_count: u32,
    /// Of the part of each island that one piece has, and which of those parts meet.
    island_areas: Vec<f32>,
    island_joins: Vec<[u32; 2]>,
}

/// The points of one piece: those in its cell, and then those that it was sent.
struct PiecePoints {
    /// For each corner. Those of the triangles that are here only for their neighbours' sake may have none.
    numbers: Vec<u32>,
    facts: Vec<PointFacts>,
    own_count: usize,
    /// By corner.
    sent_vertices: HashMap<usize, Vertex>,
}

impl<'a> Clusterer<'a> {
    pub fn new(survey: &'a SoupSurvey, palette: &'a Palette, is_scan: bool, workshop: Workshop<'a>) -> Self {
        Self {
            survey,
            palette,
            is_scan,
            workshop,
            mail: workshop.spill.bins(survey.cell_count()),
            scratch: workshop.spill.scratch(),
            clusters: Vec::new(),
            point_count: 0,
            island_areas: Vec::new(),
            island_joins: Vec::new(),
        }
    }

    /// The cells come in order.
    pub fn add(&mut self, cell: u32, piece: Piece, marks: &LayerMarks) -> Result<()> {
        let Self { survey: SoupSurvey { grid, .. }, palette, workshop, .. } = *self;
        let (mesh, soup_numbers) = piece.load()?;
        let homes: Vec<u32> = mesh.positions.par_iter().map(|&position| self.survey.home(position)).collect();
        let owner = |triangle: usize| homes[3 * triangle].max(homes[3 * triangle + 1]).max(homes[3 * triangle + 2]);
        let is_owned = |triangle: usize| owner(triangle) == cell;

        let clearances = marks.of(0, &mesh);
        let is_shared = |triangle: &[u32; 3]| triangle.iter().any(|&corner| homes[corner as usize] != cell);
        let mut positions = quantize::positions(&mesh, grid, &clearances, &is_shared);
        let welded = source::weld(&positions);
        let clearances = clearances.of_points(&welded, grid.scale);
        let mut points = self.number_points(&welded, |corner| homes[corner] == cell, &clearances);
        let awaited = (0..homes.len()).filter(|&corner| homes[corner] != cell && is_owned(corner / 3));
        self.receive(cell, awaited, &mut points)?;
        points.sent_vertices.iter().for_each(|(&corner, vertex)| positions[corner] = vertex.position);
        self.find_islands(&mesh, &positions, is_owned, &mut points);

        let fans = source::fans_if_needed(&mesh, &welded, grid, palette);
        let advance = |triangles| workshop.meter.advance(BakeStage::Clustering, triangles);
        let mut source =
            SourceMesh::new(&mesh, &positions, &points.numbers, fans.as_ref(), Some(self.is_scan), palette, &advance);
        source.given_vertices = points.sent_vertices;
        for surface in &mesh.surfaces {
            let corners = 3 * surface.triangles.start..3 * surface.triangles.end;
            for corner in corners.filter(|&corner| homes[corner] == cell && !is_owned(corner / 3)) {
                let vertex = source.vertex(corner, palette.number_of(surface.material));
                let number = 3 * soup_numbers[corner / 3] + corner as u32 % 3;
                let facts = points.facts[vertex.point as usize];
                self.mail[owner(corner / 3) as usize].push(SentCorner { number, vertex, facts })?;
            }
        }
        self.store(source.clusters(is_owned, |meshlet| meshlet), &points.facts)
    }

    fn number_points(
        &mut self,
        welded: &[u32],
        is_own: impl Fn(usize) -> bool,
        clearances: &Clearances,
    ) -> PiecePoints {
        let mut of_firsts = vec![UNNUMBERED; welded.len()];
        let mut numbers = vec![UNNUMBERED; welded.len()];
        let mut facts = Vec::new();
        for (corner, &first) in welded.iter().enumerate().filter(|&(corner, _)| is_own(corner)) {
            let number = &mut of_firsts[first as usize];
            if *number == UNNUMBERED {
                *number = facts.len() as u32;
                facts.push(PointFacts { id: self.point_count, island: 0, clearance: clearances.get(first) });
                self.point_count += 1;
            }
            numbers[corner] = *number;
        }
        PiecePoints { numbers, own_count: facts.len(), facts, sent_vertices: HashMap::default() }
    }

    fn receive(&mut self, cell: u32, awaited: impl Iterator<Item = usize>, points: &mut PiecePoints) -> Result<()> {
        let mut sent = self.mail[cell as usize].read_all()?;
        self.mail[cell as usize].clear();
        sent.sort_unstable_by_key(|corner| corner.number);
        let mut numbers = HashMap::default();
        for (corner, SentCorner { vertex, facts, .. }) in awaited.zip(sent) {
            let point = *numbers.entry(facts.id).or_insert_with(|| {
                points.facts.push(facts);
                points.facts.len() as u32 - 1
            });
            points.numbers[corner] = point;
            points.sent_vertices.insert(corner, Vertex { point, ..vertex });
        }
        Ok(())
    }

    fn find_islands(
        &mut self,
        mesh: &Mesh,
        positions: &[Vec3],
        is_owned: impl Fn(usize) -> bool + Sync,
        points: &mut PiecePoints,
    ) {
        let forest = Forest::of_singles(points.facts.len());
        let triangles = points.numbers.as_chunks::<3>().0;
        triangles.par_iter().enumerate().filter(|&(triangle, _)| is_owned(triangle)).for_each(|(_, &[a, b, c])| {
            forest.join(a, b);
            forest.join(a, c);
        });
        // A root is the least of its set, so it comes first.
        let mut islands = Vec::with_capacity(points.facts.len());
        for (point, facts) in points.facts.iter_mut().enumerate() {
            let root = forest.root(point as u32) as usize;
            let island = islands.get(root).copied().unwrap_or_else(|| {
                self.island_areas.push(0.0);
                self.island_areas.len() as u32 - 1
            });
            islands.push(island);
            if point < points.own_count {
                facts.island = island;
            } else if self.island_joins.last() != Some(&[island, facts.island]) {
                self.island_joins.push([island, facts.island]);
            }
        }
        for triangle in (0..mesh.triangles.len()).filter(|&triangle| is_owned(triangle)) {
            let area = triangle_area(positions.as_chunks().0[triangle]);
            self.island_areas[islands[triangles[triangle][0] as usize] as usize] += area;
        }
    }

    fn store(&mut self, meshlets: Vec<Meshlet>, facts: &[PointFacts]) -> Result<()> {
        let store = |meshlet| {
            let LiveCluster { meshlet, aabb, lineage } = LiveCluster::at_full_detail(meshlet);
            Ok(LiveCluster {
                meshlet: StoredMeshlet::new(meshlet, |point| facts[point as usize], &self.scratch)?,
                aabb,
                lineage,
            })
        };
        let stored: Vec<_> = meshlets.into_par_iter().map(store).collect::<Result<_>>()?;
        self.clusters.extend(stored);
        Ok(())
    }

    /// Returns the clusters, how many points they have, and the whole area of each island that those name.
    pub fn finish(mut self) -> Result<(Vec<LiveCluster<StoredMeshlet>>, usize, Vec<f32>)> {
        if self.clusters.is_empty() {
            let nothing = source::empty_meshlet(Vertex { normal: Vec3::Y, ..Vertex::zeroed() });
            self.store(vec![nothing], &[PointFacts::zeroed()])?;
        }
        let count = self.island_areas.len();
        let forest = Forest::of_singles(count);
        self.island_joins.iter().for_each(|&[a, b]| forest.join(a, b));
        let mut of_roots = vec![0.0; count];
        (0..).zip(self.island_areas).for_each(|(island, area)| of_roots[forest.root(island) as usize] += area);
        let areas = (0..count as u32).map(|island| of_roots[forest.root(island) as usize]).collect();
        Ok((self.clusters, self.point_count as usize, areas))
    }
}
