//! Decides, on the host, how a group of views is to be drawn in one frame.

use glam::DMat4;

use super::{
    layout::{Switch, ViewConstant, ViewRecord},
    pose::Pose,
    sample::Sample,
    variant::{Culling, Hardware, HzbRead, Occlusion, Traversal, Variant},
};
use crate::{
    gpu::Specialization,
    resident::{SceneState, layout::SceneConstant},
};

/// A coarse prepass allows this many times the picture's error.
const PREPASS_COARSENESS: f32 = 6.0;
/// An instance has about one tiny cluster. Below this many, a workgroup each costs less than one more dispatch.
pub const INSTANCES_FOR_PACKING: u32 = 8192;
/// Up to this many, over all instances and views, testing every leaf costs less than a step to cull the instances.
pub const FEW_LEAVES: u64 = 1 << 20;

/// What a group's views are drawn for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Purpose {
    /// Materials will be shaded, so the layers of glass are kept.
    Shading,
    /// The nearest surface is all that is wanted.
    Geometry,
    /// As that, with a count of the writes to each pixel.
    Overdraw,
    /// Glass and blended surfaces stop their share of the sun.
    Shadows,
}

/// What a frame asks of a group.
#[derive(Clone, Copy)]
pub struct Options {
    pub purpose: Purpose,
    pub scene: SceneState,
    pub variant: Variant,
    pub occlusion: Occlusion,
    pub culling: Culling,
    pub error_pixels: f32,
    pub counts_verdicts: bool,
    /// Entries that each queue starts with, and the most that it may grow to if the device allows.
    pub queue_entries: u32,
    pub most_queue_entries: u32,
    pub frame_number: u32,
    pub sample: Sample,
    /// This frame has nothing in common with the last.
    pub is_cut: bool,
    /// The last frame's cameras are to go on culling.
    pub is_frozen: bool,
    /// At the last report, streaming had all that was wanted.
    pub is_settled: bool,
}

impl Options {
    /// Whether pages that were drawn under the `last` options are as these would draw them, but for moves and
    /// streaming, which the GPU follows.
    pub(super) fn keeps_pages_of(&self, last: &Self) -> bool {
        !self.scene.has_come_or_gone
            && self.variant == last.variant
            && self.error_pixels == last.error_pixels
            && self.sample.index == last.sample.index
    }
}

/// What the first pass takes for hidden.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Occluders {
    None,
    /// What the last frame's HZB hides.
    PreviousHzb,
    /// The instances that were hidden in the last frame.
    History,
    /// What the last frame's depth hides, once it is warped to this camera.
    Reprojection,
    /// What a quick extra pass hides.
    Prepass,
}

/// See [`ViewRecord`].
#[derive(Clone, Copy)]
pub(super) struct ViewPoses {
    pub draw: Pose,
    pub cull: Pose,
    previous: Pose,
    /// In a cached view, the last frame's pose if its pages still hold.
    kept: Option<Pose>,
}

pub(super) struct Plan {
    pub options: Options,
    pub views: Vec<ViewPoses>,
    pub occluders: Occluders,
    /// Culling is frozen, and the HZB stays as it is.
    pub is_frozen: bool,
    /// The last frame says nothing of what is hidden in this one.
    pub is_cut: bool,
}

impl Plan {
    /// `previous` are the poses that the layers of the HZB were drawn from. `keeps_pages` says whether what
    /// cached views drew then still holds, where their poses allow.
    ///
    /// The views share their dispatches, so one that has been cut has the prepass run for all.
    pub fn new(poses: &[Pose], previous: &[Pose], keeps_pages: bool, options: Options) -> Self {
        let has_previous = previous.len() >= poses.len();
        let is_frozen = options.is_frozen && has_previous;
        let is_any_cut = poses.iter().zip(previous).any(|(pose, previous)| pose.is_cut_from(previous));
        let leads_on = has_previous && !options.is_cut && !options.scene.is_new && !is_any_cut;
        let is_cached = poses.iter().any(|pose| pose.window.is_some());
        let kept = |index: usize| {
            previous
                .get(index)
                .copied()
                .filter(|previous| is_cached && keeps_pages && poses[index].has_pixels_of(previous))
        };
        // Then the dirty pages are the few that have come into sight, and a second pass would cost more than it saved.
        let is_quiet =
            (0..poses.len()).all(|index| kept(index).is_some()) && options.is_settled && options.scene.move_count == 0;
        let occluders = match options.occlusion {
            Occlusion::Off => Occluders::None,
            _ if is_quiet && leads_on => Occluders::None,
            _ if is_cached && leads_on => Occluders::PreviousHzb,
            _ if is_cached => Occluders::Prepass,
            _ if is_frozen => Occluders::PreviousHzb,
            Occlusion::History => Occluders::History,
            Occlusion::TwoPass if leads_on => Occluders::PreviousHzb,
            Occlusion::Reproject if leads_on => Occluders::Reprojection,
            _ => Occluders::Prepass,
        };
        let view = |(index, &draw): (usize, &Pose)| {
            let previous = if is_frozen || leads_on { previous[index] } else { draw };
            ViewPoses { draw, cull: if is_frozen { previous } else { draw }, previous, kept: kept(index) }
        };
        Self { options, views: poses.iter().enumerate().map(view).collect(), occluders, is_frozen, is_cut: !leads_on }
    }

    pub fn view_count(&self) -> u32 {
        self.views.len() as u32
    }

    pub fn is_cached(&self) -> bool {
        self.views.iter().any(|view| view.draw.window.is_some())
    }

    pub fn has_second_pass(&self) -> bool {
        self.occluders != Occluders::None && !self.is_frozen
    }

    /// Splats need it whatever the threshold.
    pub fn uses_software(&self) -> bool {
        self.options.variant.uses_software() || self.options.scene.features.splats
    }

    /// The textbook rasterizer is given no large triangles, but it may meet large splats.
    pub fn uses_tiles(&self) -> bool {
        !self.options.variant.reference.software || self.options.scene.features.splats
    }

    /// Whether flat traversal starts from every leaf of every instance. A history is the instance cull's to keep.
    pub fn skips_instance_cull(&self) -> bool {
        let Options { scene, variant, .. } = self.options;
        let leaves = scene.leaves_in(self.view_count());
        variant.traversal == Traversal::Flat && self.occluders != Occluders::History && leaves <= FEW_LEAVES
    }

    pub fn packs_tiny_clusters(&self) -> bool {
        self.options.scene.instance_count >= INSTANCES_FOR_PACKING && !self.options.variant.reference.software
    }

    pub fn prepass_error_pixels(&self) -> f32 {
        let coarseness = if self.options.scene.has_occluders { 1.0 } else { PREPASS_COARSENESS };
        self.options.error_pixels.max(1.0) * coarseness
    }

    /// A bit for each [`Switch`].
    pub fn switches(&self, has_glass_layers: bool) -> u32 {
        let Options { purpose, scene, variant, culling, sample, .. } = self.options;
        let switches = [
            (Switch::CullFrustum, culling.frustum),
            (Switch::CullCones, culling.cones),
            (Switch::CullSubpixelBounds, culling.subpixel_bounds),
            (Switch::CullBackTriangles, culling.back_triangles),
            (Switch::CullSubpixelTriangles, culling.subpixel_triangles),
            (Switch::CullOccludedTriangles, culling.occluded_triangles),
            (Switch::FirstPassHasHzb, !matches!(self.occluders, Occluders::None | Occluders::History)),
            (Switch::HzbIsPrevious, self.occluders == Occluders::PreviousHzb),
            (Switch::SecondPass, self.has_second_pass()),
            (Switch::History, self.occluders == Occluders::History),
            (Switch::FlatTraversal, variant.traversal == Traversal::Flat),
            (Switch::MarkedOccluders, scene.has_occluders),
            (Switch::PackTinyClusters, self.packs_tiny_clusters()),
            (Switch::TextbookSoftware, variant.reference.software),
            (Switch::TaskStage, variant.hardware == Hardware::Task),
            (Switch::VertexStage, variant.hardware == Hardware::Vertex),
            (Switch::Shadow, purpose == Purpose::Shadows),
            (Switch::LoneSample, has_glass_layers && sample == Sample::default()),
        ];
        switches.into_iter().map(|(switch, is_on)| u32::from(is_on) << switch as u32).sum()
    }

    /// For every shader.
    pub fn constants(&self) -> Specialization {
        Specialization::default()
            .with(ViewConstant::ManyViews, self.views.len() > 1)
            .with(ViewConstant::Cached, self.is_cached())
            .with(SceneConstant::Skins, self.options.scene.features.skins)
    }

    /// Adds those for a shader that culls, or reads the HZB.
    pub fn for_culling(&self, constants: Specialization) -> Specialization {
        constants
            .with(ViewConstant::CountVerdicts, self.options.counts_verdicts)
            .with(ViewConstant::HzbGather, self.options.variant.hzb == HzbRead::Gather)
    }

    /// Adds those for a shader that writes pixels.
    pub fn for_drawing(&self, constants: Specialization, has_masks: bool) -> Specialization {
        let features = self.options.scene.features;
        constants
            .with(SceneConstant::Masks, has_masks)
            .with(SceneConstant::Glass, has_masks && features.glass)
            .with(SceneConstant::Textures, has_masks && features.textures)
            .with(SceneConstant::ShaderAnisotropy, has_masks && features.shader_anisotropy)
            .with(ViewConstant::CountOverdraw, self.options.purpose == Purpose::Overdraw)
    }
}

impl ViewPoses {
    /// `wanted` is its entry among the wanted pages.
    pub fn record(&self, occluders: Occluders, wanted: u32) -> ViewRecord {
        let Self { draw, cull, previous, kept } = *self;
        let origin = previous.camera.eye;
        let clip_from_previous_clip = match occluders {
            Occluders::Reprojection => {
                draw.clip_from_relative_to(origin) * previous.clip_from_relative_to(origin).inverse()
            }
            _ => DMat4::IDENTITY,
        };
        ViewRecord {
            draw: draw.eye(),
            cull: cull.eye(),
            previous: previous.eye(),
            clip_from_previous_clip: clip_from_previous_clip.as_mat4(),
            keeps_pages: kept.is_some().into(),
            previous_window: kept.map_or(0, |kept| kept.eye().window),
            wanted,
            padding: 0,
        }
    }
}
