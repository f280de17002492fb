//! Bakes the largest mesh of a model, and runs meshoptimizer's `clod_build` on it.
//!
//!     cargo bench --bench bake -- MODEL [--ours-only] [--no-distances] [--no-normals]
//!
//! `--no-normals` gives normals no weight in either. `RAYON_NUM_THREADS` limits our threads.

#[path = "../tests/suite/bake/distance.rs"]
mod distance;

use std::{env, error::Error, fs, path::Path, process::Command, time::Instant};

use distance::Soup;
use half::f16;
use vkgrit::{
    asset::{Asset, BakedMesh, NO_GROUP, NODE_WIDTH, ROOT_PARENT_ERROR},
    bake::{BakeSettings, bake},
    glam::{DAffine3, Vec3},
    import::{self, Instance, Model},
};

type Result<T = ()> = std::result::Result<T, Box<dyn Error>>;

/// Names the output of a child process, which bakes so that each contender's peak memory is its own.
const CHILD_OUTPUT: &str = "VKGRIT_BENCH_OUTPUT";
/// Points on each surface from which a distance is measured.
const SAMPLES: usize = 100_000;

fn main() -> Result {
    let arguments: Vec<String> = env::args().skip(1).collect();
    let has = |flag: &str| arguments.iter().any(|argument| argument == flag);
    let Some(path) = arguments.iter().find(|argument| !argument.starts_with("--")) else {
        println!("usage: cargo bench --bench bake -- MODEL [--ours-only] [--no-distances] [--no-normals]");
        return Ok(());
    };
    if let Some(output) = env::var_os(CHILD_OUTPUT) {
        let mut settings = BakeSettings::default();
        if has("--no-normals") {
            settings.normal_weight = 0.0;
        }
        return run_ours(largest_mesh(path)?, &settings, output.as_ref());
    }
    let folder = tempfile::tempdir()?;
    let output = folder.path().join("baked.grit");
    if !Command::new(env::current_exe()?).args(&arguments).env(CHILD_OUTPUT, &output).status()?.success() {
        return Err("the bake failed".into());
    }
    if has("--ours-only") {
        return Ok(());
    }
    let source = largest_mesh(path)?.meshes.remove(0);
    let theirs = run_clod(&source, if has("--no-normals") { 0.0 } else { 0.5 })?;
    if !has("--no-distances") {
        compare_distances(&source, &theirs, &Asset::open(output)?.meshes[0])?;
    }
    Ok(())
}

fn largest_mesh(path: &str) -> Result<Model> {
    let model = import::read(path.as_ref())?;
    let mesh = model.meshes.into_iter().max_by_key(|mesh| mesh.triangles.len()).ok_or("no mesh")?;
    let instances = vec![Instance { mesh: 0, transform: DAffine3::IDENTITY, name: None }];
    let materials = vec![Default::default(); model.materials.len()];
    Ok(Model { meshes: vec![mesh], materials, instances, ..Model::default() })
}

/// Wall and CPU seconds, and peak memory, of the process. The last two come from Linux, and are NaN elsewhere.
struct Meter(Instant, f64);

impl Meter {
    fn start() -> Self {
        // The peak starts again from what is resident now: the model, without the importer's buffers.
        _ = fs::write("/proc/self/clear_refs", "5");
        Self(Instant::now(), Self::cpu_seconds())
    }

    fn field(file: &str, after: &str, index: usize) -> f64 {
        let text = fs::read_to_string(file).unwrap_or_default();
        let field = text.rsplit_once(after).and_then(|(_, rest)| rest.split_whitespace().nth(index));
        field.and_then(|field| field.parse().ok()).unwrap_or(f64::NAN)
    }

    fn cpu_seconds() -> f64 {
        (Self::field("/proc/self/stat", ")", 11) + Self::field("/proc/self/stat", ")", 12)) / 100.0
    }

    fn report(&self, name: &str, triangles: usize, bytes_not_counted: usize) {
        let peak = Self::field("/proc/self/status", "VmHWM:", 0) * 1024.0 - bytes_not_counted as f64;
        println!(
            "{name}: {:.3} s, {:.2} s of CPU, peak {:.0} MiB or {:.0} bytes a triangle",
            self.0.elapsed().as_secs_f64(),
            Self::cpu_seconds() - self.1,
            peak / f64::from(1 << 20),
            peak / triangles as f64
        );
    }
}

fn run_ours(model: Model, settings: &BakeSettings, output: &Path) -> Result {
    let triangles = model.meshes[0].triangles.len();
    println!("{triangles} triangles, {} threads", rayon::current_num_threads());
    let meter = Meter::start();
    let asset = bake(model, settings, &|_| {})?;
    asset.save(output)?;
    meter.report("vkgrit, encoded and saved", triangles, 0);

    let mesh = &asset.meshes[0];
    let (stored, clusters) =
        mesh.levels.iter().fold((0, 0), |sum, level| (sum.0 + level.triangles, sum.1 + level.clusters));
    let gpu_bytes = size_of_val(&mesh.nodes[..]) + mesh.pages.iter().map(|page| page.bytes as usize).sum::<usize>();
    let start = Instant::now();
    (0..mesh.pages.len() as u32).try_for_each(|page| mesh.read_page(page).map(drop))?;
    let page_seconds = start.elapsed().as_secs_f64() / mesh.pages.len() as f64;
    println!(
        "  {} levels, {:.1} triangles a cluster, {} groups, hierarchy {} deep, grid step 2^{}",
        mesh.levels.len(),
        stored as f64 / clusters as f64,
        mesh.groups.len(),
        mesh.depth,
        (mesh.decode_page(0)?[0].record.format & 0xff) as i32 - 128
    );
    println!(
        "  {:.2} bytes a source triangle on disk, {:.2} on the GPU; a page loads in {:.2} ms",
        fs::metadata(output)?.len() as f64 / triangles as f64,
        gpu_bytes as f64 / triangles as f64,
        1e3 * page_seconds
    );
    Ok(())
}

/// A cluster, which is drawn for errors from its own up to its group's.
struct Span<T> {
    errors: std::ops::Range<f32>,
    triangles: Vec<[T; 3]>,
}

fn run_clod(source: &import::Mesh, normal_weight: f32) -> Result<Vec<Span<u32>>> {
    let mut normals = source.normals.clone();
    if normals.is_empty() {
        normals.resize(source.positions.len(), Vec3::ZERO);
        for triangle in &source.triangles {
            let [a, b, c] = triangle.map(|index| source.positions[index as usize]);
            triangle.iter().for_each(|&index| normals[index as usize] += (b - a).cross(c - a));
        }
        normals.iter_mut().for_each(|normal| *normal = normal.normalize_or_zero());
    }
    let vertices = meshopt::VertexDataAdapter::new(bytemuck::cast_slice(&source.positions), size_of::<Vec3>(), 0)?;
    let mesh = meshopt::ClodMesh {
        vertex_attributes: bytemuck::cast_slice(&normals),
        vertex_attributes_stride: size_of::<Vec3>(),
        attribute_weights: &[normal_weight; 3],
        ..meshopt::ClodMesh::new(source.triangles.as_flattened(), &vertices)
    };
    let (mut spans, mut errors) = (Vec::new(), Vec::new());
    let meter = Meter::start();
    meshopt::clod_build(meshopt::clod_default_config(128), &mesh, |group, clusters| {
        spans.extend(clusters.iter().map(|cluster| Span {
            errors: usize::try_from(cluster.refined).map_or(0.0, |source| errors[source])..group.simplified.error,
            triangles: cluster.indices.as_chunks().0.to_vec(),
        }));
        errors.push(group.simplified.error);
        errors.len() as i32 - 1
    });
    let stored: usize = spans.iter().map(|span| span.triangles.len()).sum();
    meter.report("clod_build, on one thread", source.triangles.len(), 12 * (stored + source.normals.len()));
    println!("  {:.1} triangles a cluster", stored as f64 / spans.len() as f64);
    Ok(spans)
}

/// Our clusters, in the source's space.
fn our_spans(mesh: &BakedMesh, source: &import::Mesh) -> Result<Vec<Span<Vec3>>> {
    let error = |half: u32| match half as u16 {
        ROOT_PARENT_ERROR => f32::MAX,
        bits => (f16::from_bits(bits).to_f64() * mesh.scale) as f32,
    };
    let place = |local: Vec3| (mesh.origin - source.origin + local.as_dvec3() * mesh.scale).as_vec3();
    let pages = (0..mesh.pages.len() as u32).map(|page| mesh.decode_page(page)).collect::<vkgrit::Result<Vec<_>>>()?;
    let mut spans = Vec::new();
    for (node, slot) in mesh.nodes.iter().flat_map(|node| (0..NODE_WIDTH).map(move |slot| (node, slot))) {
        let (first, count) = (node.extents_children[slot].tag as usize, node.parts[slot] as usize & 511);
        for cluster in (0..count).map(|index| &pages[first >> 8][(first & 255) + index]) {
            let own =
                if cluster.record.source_group == NO_GROUP { 0.0 } else { error(cluster.record.center_errors.tag) };
            let corners = |triangle: &[u8; 3]| triangle.map(|index| place(cluster.positions[index as usize]));
            let triangles = cluster.triangles.iter().map(corners).collect();
            spans.push(Span { errors: own..error(node.centers_errors[slot].tag >> 16), triangles });
        }
    }
    Ok(spans)
}

/// One cut. Lengths are shares of the mesh's diagonal.
struct Cut {
    stated: f32,
    triangles: f32,
    root_mean_square: f32,
    /// That 99.9% of the samples stay within.
    nearly_all: f32,
    greatest: f32,
}

fn measure_cuts<T: Copy>(spans: &[Span<T>], place: impl Fn(T) -> Vec3, source: &Soup, diagonal: f32) -> Vec<Cut> {
    let full: usize = spans.iter().filter(|span| span.errors.start == 0.0).map(|span| span.triangles.len()).sum();
    let cut_at = |stated: f32| {
        let drawn = spans.iter().filter(|span| span.errors.contains(&(stated * diagonal)));
        let triangles: Vec<_> = drawn.flat_map(|span| &span.triangles).map(|corners| corners.map(&place)).collect();
        let count = triangles.len();
        (count < full / 2).then(|| {
            let distances = source.distances_between(&Soup::new(triangles), SAMPLES);
            let mean_square =
                distances.iter().map(|distance| distance * distance).sum::<f32>() / distances.len() as f32;
            Cut {
                stated,
                triangles: count as f32,
                root_mean_square: mean_square.sqrt() / diagonal,
                nearly_all: distances[distances.len() * 999 / 1000] / diagonal,
                greatest: distances[distances.len() - 1] / diagonal,
            }
        })
    };
    (2..14).map_while(|halvings| cut_at(0.5f32.powi(halvings))).collect()
}

/// The triangles that reach `distance`, interpolated between the two cuts round it.
fn triangles_at(cuts: &[Cut], distance: f32, measure: fn(&Cut) -> f32) -> f32 {
    let pair = cuts.windows(2).find(|pair| (measure(&pair[1])..measure(&pair[0])).contains(&distance));
    pair.map_or(f32::NAN, |pair| {
        let share = (distance / measure(&pair[0])).ln() / (measure(&pair[1]) / measure(&pair[0])).ln();
        pair[0].triangles * (pair[1].triangles / pair[0].triangles).powf(share)
    })
}

fn compare_distances(source: &import::Mesh, theirs: &[Span<u32>], ours: &BakedMesh) -> Result {
    let position = |index: u32| source.positions[index as usize];
    let soup = Soup::new(source.triangles.iter().map(|triangle| triangle.map(position)).collect());
    let diagonal = (4096.0 * ours.scale) as f32;
    let theirs = measure_cuts(theirs, position, &soup, diagonal);
    let ours = measure_cuts(&our_spans(ours, source)?, |corner| corner, &soup, diagonal);
    println!(
        "stated error  |  triangles  | measured / stated: 99.9%, greatest | our triangles / theirs at equal distance"
    );
    println!("  / diagonal  ours   theirs     ours         theirs                   RMS  99.9%  greatest");
    for (index, cut) in ours.iter().enumerate() {
        let honesty = |cut: &Cut| format!("{:5.2} {:5.2}", cut.nearly_all / cut.stated, cut.greatest / cut.stated);
        let (count, their_honesty) =
            theirs.get(index).map_or((f32::NAN, String::new()), |cut| (cut.triangles, honesty(cut)));
        let measures: [fn(&Cut) -> f32; 3] = [|cut| cut.root_mean_square, |cut| cut.nearly_all, |cut| cut.greatest];
        let ratios = measures.map(|measure| cut.triangles / triangles_at(&theirs, measure(cut), measure));
        println!(
            "{:9.1e} {:8} {count:8}   {}   {their_honesty:24} {ratios:5.2?}",
            cut.stated,
            cut.triangles,
            honesty(cut)
        );
    }
    Ok(())
}
