//! Compares two DAGs by how far their cuts lie from the source.

use half::f16;
use vkgrit::{
    asset::{BakedMesh, NO_GROUP, NODE_WIDTH, ROOT_PARENT_ERROR},
    glam::Vec3,
    import,
};

use crate::{Result, distance::Soup};

/// Points on each surface from which a distance is measured.
const SAMPLES: usize = 100_000;

/// A cluster, which is drawn for errors from its own up to its group's.
pub struct Span<T> {
    pub errors: std::ops::Range<f32>,
    pub triangles: Vec<[T; 3]>,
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

pub fn compare_distances(source: &import::Mesh, theirs: &[Span<u32>], ours: &BakedMesh) -> Result {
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
