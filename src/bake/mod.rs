//! Turns meshes into cluster DAGs: weld, cluster, group, simplify, hierarchy, pack. No Vulkan.
//!
//! Work is divided by the data alone, never by the thread count, so a bake always gives the same bytes.

mod adjacency;
mod batch;
mod bounds;
mod bridges;
mod bvh;
pub(crate) mod cache;
mod check;
mod clusterize;
mod compact;
mod context;
mod dag;
mod distance;
mod encode;
mod evidence;
mod fans;
mod files;
mod grid;
mod group;
mod halve;
mod hierarchy;
mod hinges;
mod inlays;
mod islands;
mod keeper;
mod lanes;
mod layers;
mod lineage;
mod normals;
mod packing;
mod pages;
mod palette;
mod patch;
mod pieces;
mod progress;
mod quantize;
mod scene_bounds;
mod settings;
mod shape;
mod sharing;
mod simplify;
mod skin;
mod source;
mod source_shape;
mod splats;
mod spread;
mod stated;
mod strips;
mod supports;
mod tangents;
mod textures;
mod tiling;
mod welded;

use std::sync::Arc;

use glam::DVec3;
use rayon::prelude::*;

use self::{
    batch::Batch,
    bounds::Aabb,
    context::MeshContext,
    dag::BuiltDag,
    grid::Grid,
    hinges::SampledPoses,
    keeper::Keeper,
    layers::Clearances,
    palette::{Paints, Palette},
    pieces::{LayerMark, LayerMarks, LayerSet, SORTED_A_TRIANGLE, SoupSurvey},
    progress::Meter,
    scene_bounds::{MAX_BOUNDED_VERTICES, NO_BOUNDS, box_of_used, scene_bounds, union_of_bounds},
    sharing::Sharing,
    supports::Supports,
    tiling::{MeshBox, Tiling},
    welded::Welded,
};
pub use self::{
    files::bake_files,
    progress::{BakeProgress, BakeStage},
    settings::BakeSettings,
};
use crate::{
    Error, Result,
    asset::{Asset, BakedMesh, MAX_MESH_PAGES},
    import::Source,
    model::{Material, Mesh, Model},
    spill::{Spill, Spool},
};

/// Changes whenever the same model and settings would bake to other bytes.
pub const BAKE_VERSION: u32 = 21;

/// This many texels take about as long to bake as one triangle takes in one level.
const TEXELS_A_TRIANGLE: usize = 16;

/// Bakes every mesh and texture of `model`, on the current rayon pool. `progress` is told the fraction done.
pub fn bake(model: Model, settings: &BakeSettings, progress: &(dyn Fn(f64) + Sync)) -> Result<Asset> {
    bake_source(model.into(), settings, &Spill::never(), &|_, done| progress(done))
}

fn bake_source(source: Source, settings: &BakeSettings, spill: &Spill, progress: BakeProgress) -> Result<Asset> {
    check::settings(settings)?;
    check::model(&source.model)?;
    let Model { meshes, materials, images, instances, cameras, armature, notices } = source.model;
    let poses = &SampledPoses::new(&armature, &meshes);
    let mut batches = Batch::plan(meshes, source.on_disk, &instances, spill)?;
    let measure = |batch: &mut Batch| batch.look_at(|batch| measure(batch, &materials, poses, settings, spill));
    let measured = batches.iter_mut().map(measure).collect::<Result<Vec<_>>>()?;
    let bounds = measured.iter().map(|it| it.bounds).fold(NO_BOUNDS, union_of_bounds);
    let bounds = if instances.is_empty() { [DVec3::ZERO; 2] } else { bounds };
    if !bounds.iter().all(|corner| corner.is_finite()) {
        return Err(Error::Invalid("an instance lies at infinity".into()));
    }

    let meshes = batches.iter().flat_map(|batch| &batch.meshes);
    let boxes = meshes.zip(measured.iter().flat_map(|it| &it.boxes)).map(|(mesh, &aabb)| MeshBox::new(mesh, aabb));
    let tilings = &tiling::find(&boxes.collect::<Vec<_>>(), &instances);

    let paints = &Paints::new(&materials, &images, spill);
    let is_whole = matches!(batches[..], [Batch { soup: None, .. }]);
    let layer_sets = if is_whole { Vec::new() } else { LayerSet::plan(&batches, &measured, paints) };

    // Each triangle is clustered once, and simplified twice over all the levels.
    let sorting = |batch: &Batch| batch.soup.as_ref().map_or(0, |soup| soup.triangles / SORTED_A_TRIANGLE);
    let mesh_work: usize = batches.iter().map(|batch| 3 * batch.triangles + sorting(batch)).sum();
    let texture_jobs = textures::plan(&images, &materials, spill)?;
    let texture_work: usize = texture_jobs.iter().map(|job| job.texels / TEXELS_A_TRIANGLE).sum();
    let layer_work: usize = layer_sets.iter().map(LayerSet::work).sum();
    let meter = &Meter::new(mesh_work + texture_work + layer_work, progress);
    let advance = |texels| meter.advance(BakeStage::Textures, texels / TEXELS_A_TRIANGLE);
    let stored_images = textures::bake(&texture_jobs, spill, &advance)?;
    let workshop = Workshop { materials: &materials, tilings, paints, poses, settings, spill, meter };
    let mut marks = spill.bins(batches.len());
    layer_sets.iter().try_for_each(|set| set.search(&mut batches, &mut marks, workshop))?;
    let mut meshes = Vec::new();
    for ((batch, measured), marks) in batches.into_iter().zip(measured).zip(marks) {
        meshes.extend(bake_batch(batch, measured, (!is_whole).then_some(&marks), workshop)?.into_iter().map(Arc::new));
    }
    progress(BakeStage::Packing, 1.0);
    Ok(Asset {
        meshes,
        materials,
        images: stored_images,
        instances,
        cameras,
        armature: armature.into(),
        bounds,
        notices,
    })
}

/// What the meshes of a model are baked with.
#[derive(Clone, Copy)]
struct Workshop<'a> {
    materials: &'a [Material],
    /// For each mesh.
    tilings: &'a [Tiling],
    paints: &'a Paints<'a>,
    poses: &'a SampledPoses,
    settings: &'a BakeSettings,
    spill: &'a Spill,
    meter: &'a Meter<'a>,
}

/// What is known of a batch once it has been checked.
struct Measured {
    /// For each mesh.
    boxes: Vec<Aabb>,
    have_colors: Vec<bool>,
    /// Round their instances.
    bounds: [DVec3; 2],
    /// Of its soup.
    survey: Option<SoupSurvey>,
}

fn measure(
    batch: &Batch,
    materials: &[Material],
    poses: &SampledPoses,
    settings: &BakeSettings,
    spill: &Spill,
) -> Result<Measured> {
    let Batch { first, meshes, instances, .. } = batch;
    if let Some(soup) = &batch.soup {
        let survey =
            SoupSurvey::new(&MeshHeading::of(*first, &meshes[0]), soup, instances, materials, settings, spill)?;
        let have_colors = vec![!soup.corners.colors.is_empty()];
        return Ok(Measured { boxes: vec![survey.aabb], have_colors, bounds: survey.bounds, survey: Some(survey) });
    }
    let checked: Vec<_> = meshes.par_iter().map(|mesh| check::mesh(mesh, materials.len())).collect();
    let used = (checked.into_iter().zip(meshes).zip(*first..))
        .map(|((used, mesh), index)| used.map_err(|cause| MeshHeading::of(index, mesh).blame(&cause)))
        .collect::<Result<Vec<_>>>()?;
    let boxes: Vec<Aabb> =
        meshes.par_iter().zip(&used).map(|(mesh, used)| box_of_used(&mesh.positions, used)).collect();
    let vertices: usize = instances.iter().map(|instance| meshes[instance.mesh as usize].positions.len()).sum();
    let bounds = scene_bounds(meshes, &used, &boxes, instances, poses.default_pose(), vertices <= MAX_BOUNDED_VERTICES);
    let have_colors = meshes.iter().map(|mesh| !mesh.colors.is_empty()).collect();
    Ok(Measured { boxes, have_colors, bounds, survey: None })
}

/// It has `marks` unless it is the whole model, and so can find its layers by itself.
fn bake_batch(
    mut batch: Batch,
    Measured { boxes, survey, .. }: Measured,
    marks: Option<&Spool<LayerMark>>,
    workshop: Workshop,
) -> Result<Vec<BakedMesh>> {
    let meshes = batch.take_meshes()?;
    if let (Some(soup), Some(survey), Some(marks)) = (batch.soup, survey, marks) {
        let heading = MeshHeading { triangles: soup.triangles, ..MeshHeading::of(batch.first, &meshes[0]) };
        return Ok(vec![pieces::bake(heading, soup, survey, marks, workshop.tilings[batch.first], workshop)?]);
    }
    workshop.meter.advance(BakeStage::Meshes, 0);
    let clearances = match marks {
        None => layers::clearances(&meshes, &boxes, &batch.instances, workshop.paints),
        Some(marks) => LayerMarks::load(marks)?.of_batch(&meshes, &boxes, &batch.instances, workshop.paints),
    };
    let weld = |((mesh, aabb), clearances): ((Mesh, Aabb), Clearances)| {
        let grid = Grid::new(&mesh, aabb, workshop.materials, workshop.settings.extra_precision);
        Welded::new(mesh, grid, clearances, workshop.poses)
    };
    // A lone mesh would otherwise stay on this thread, and the pool's could not reuse the memory that it frees.
    rayon::scope(|_| {
        let meshes: Vec<_> = meshes.into_par_iter().zip(boxes).zip(clearances).with_max_len(1).map(weld).collect();
        let supports = supports::find(&meshes, &batch.instances, workshop.materials);
        let jobs = meshes.into_par_iter().zip(supports).enumerate().with_max_len(1);
        let bake = |(index, (welded, supports))| bake_mesh(batch.first + index, welded, supports, workshop);
        jobs.map(bake).collect::<Vec<_>>().into_iter().collect()
    })
}

fn bake_mesh(index: usize, welded: Welded, supports: Option<Supports>, workshop: Workshop) -> Result<BakedMesh> {
    let Welded { mesh, grid, positions, clearances, points, skin, islands } = welded;
    let heading = MeshHeading::of(index, &mesh);
    let tiling = if skin.is_none() { workshop.tilings[index] } else { Tiling::Apart };
    let advance = &|triangles| workshop.meter.advance(BakeStage::Meshes, triangles);
    let palette = Palette::new(&mesh, workshop.paints);
    let finest = source::cluster(&mesh, &positions, &points, &grid, &palette, advance);
    drop((mesh, positions));

    let sharing = Sharing::new(points.len());
    let clearances = clearances.of_points(&points, grid.scale);
    drop(points);
    let context = MeshContext::without_points(&grid, palette, tiling, workshop.settings);
    let context = MeshContext { skin, supports, sharing, clearances, island_areas: islands.areas, ..context };
    let built = dag::build(finest, &context, &context, advance)?;
    assemble::<MeshContext>(heading, built, context, workshop.spill)
}

/// Fills the pages, and builds the hierarchy over them.
fn assemble<K: Keeper>(
    heading: MeshHeading,
    (groups, levels): BuiltDag<K::Finished>,
    context: MeshContext,
    spill: &Spill,
) -> Result<BakedMesh> {
    let (grid, materials) = (context.grid, context.palette.materials);
    let layout = pages::lay_out::<K>(groups, spill)?;
    if layout.pages.len() > MAX_MESH_PAGES {
        return Err(heading.blame("is too large: its pages would take more than 32 GiB"));
    }
    let whole = layout.parts.iter().fold(Aabb::EMPTY, |whole, part| whole.union(part.aabb));
    let tree = hierarchy::build(layout.parts, &layout.groups);
    let mut baked = BakedMesh {
        name: heading.name,
        origin: heading.origin + grid.center,
        scale: grid.scale,
        extent: whole.max.max(-whole.min),
        source_triangles: heading.triangles as u64,
        materials,
        nodes: tree.nodes,
        leaf_groups: tree.leaf_groups,
        depth: tree.depth,
        groups: layout.groups,
        pages: layout.pages,
        root_pages: layout.root_pages,
        levels,
        skin: None,
    };
    if let Some(skin) = context.skin {
        skin.finish(&mut baked)?;
    }
    Ok(baked)
}

/// What a baked mesh and its errors say of the source.
struct MeshHeading {
    index: usize,
    name: String,
    origin: DVec3,
    triangles: usize,
}

impl MeshHeading {
    fn of(index: usize, mesh: &Mesh) -> Self {
        Self { index, name: mesh.name.clone(), origin: mesh.origin, triangles: mesh.triangles.len() }
    }

    fn blame(&self, cause: &str) -> Error {
        let Self { index, name, .. } = self;
        Error::Invalid(if name.is_empty() { format!("mesh {index} {cause}") } else { format!("mesh {name:?} {cause}") })
    }
}
