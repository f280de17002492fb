//! What all the steps of one mesh's bake share, and those of one level.

use super::{
    grid::Grid, layers::Clearances, palette::Palette, settings::BakeSettings, sharing::Sharing, skin::Skinning,
    source_shape::SourceShape, supports::Supports, tiling::Tiling,
};

/// Is told how many more triangles have been dealt with.
pub(super) type Advance<'a> = &'a (dyn Fn(usize) + Sync);

/// The level that a group is made from.
#[derive(Clone, Copy)]
pub(super) struct Rung<'a> {
    /// Zero at full detail.
    pub depth: u32,
    /// It has so few triangles that faces can span empty space, and change the outline.
    pub is_tail: bool,
    /// At full detail, only the group's own part.
    pub source: &'a SourceShape,
}

/// What all the groups of one mesh share.
pub(super) struct MeshContext<'a> {
    pub grid: &'a Grid,
    pub palette: Palette<'a>,
    /// The settings', for this mesh's materials.
    pub normal_weight: f32,
    pub tiling: Tiling,
    pub skin: Option<Skinning>,
    /// What its loose parts may stand on, if it has any.
    pub supports: Option<Supports>,
    // These three know something of each point.
    pub sharing: Sharing,
    pub clearances: Clearances,
    pub island_areas: Vec<f32>,
}

impl<'a> MeshContext<'a> {
    pub fn without_points(grid: &'a Grid, palette: Palette<'a>, tiling: Tiling, settings: &BakeSettings) -> Self {
        let normal_weight = settings.normal_weight * palette.gloss();
        let (sharing, clearances) = (Sharing::new(0), Clearances::default());
        Self {
            grid,
            palette,
            normal_weight,
            tiling,
            skin: None,
            supports: None,
            sharing,
            clearances,
            island_areas: Vec::new(),
        }
    }
}
