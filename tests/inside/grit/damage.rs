//! Cut, corrupt and newer files. Edits here follow `docs/format.md`, and mend the checksums to get past them.

use std::{fs, ops::Range, path::Path};

use vkgrit::{
    Result,
    asset::{Asset, MAX_HIERARCHY_DEPTH, NO_GROUP, NODE_WIDTH, TILE_BYTES, decode_tile},
};

use super::fixture;

/// Opens `bytes` as a file and follows every index, as the renderer would. An unchecked one panics.
fn use_fully(bytes: &[u8]) -> Result<()> {
    let file = tempfile::Builder::new().suffix("-bad.grit").tempfile().unwrap();
    fs::write(&file, bytes).unwrap();
    let asset = Asset::open(&file)?;
    asset.images.iter().try_for_each(|image| image.read_encoded().map(drop))?;
    for texture in asset.images.iter().flat_map(|image| &image.textures) {
        assert_eq!(texture.read_tail()?.len(), texture.pyramid.tail_bytes());
        for tile in 0..texture.pyramid.tile_count() {
            assert_eq!(texture.read_tile(tile)?.len(), TILE_BYTES);
        }
    }
    assert!(asset.instances.iter().all(|it| (it.mesh as usize) < asset.meshes.len() && it.transform.is_finite()));
    for texture in asset.materials.iter().flat_map(|material| material.textures()) {
        assert!((texture.image as usize) < asset.images.len() && texture.uv_set < 2);
    }
    for mesh in &asset.meshes {
        let pages = (0..mesh.pages.len() as u32).map(|page| mesh.decode_page(page)).collect::<Result<Vec<_>>>()?;
        assert!(mesh.depth as usize <= MAX_HIERARCHY_DEPTH);
        let mut visits = vec![(0, 1)];
        while let Some((index, depth)) = visits.pop() {
            let node = &mesh.nodes[index];
            assert!(depth <= mesh.depth && node.lod_spheres.as_flattened().iter().all(|value| value.is_finite()));
            for slot in (0..NODE_WIDTH).filter(|&slot| node.centers_errors[slot].tag >> 16 != 0) {
                let (child, part) = (node.extents_children[slot].tag as usize, node.parts[slot] as usize);
                if part == 0 {
                    visits.push((child, depth + 1));
                    continue;
                }
                let group = &mesh.groups[mesh.leaf_groups[index][slot] as usize];
                assert!(group.parents.iter().all(|&parent| (parent as usize) < mesh.groups.len()));
                assert!((part >> 14) + ((part >> 9) & 31) <= pages.len());
                for cluster in &pages[child >> 8][child & 255..][..part & 511] {
                    let record = cluster.record;
                    assert!((mesh.materials[record.material as usize] as usize) < asset.materials.len());
                    assert!(record.source_group == NO_GROUP || (record.source_group as usize) < mesh.groups.len());
                    assert!(
                        cluster.triangles.as_flattened().iter().all(|&at| usize::from(at) < cluster.positions.len())
                    );
                    assert!(cluster.positions.iter().chain(&cluster.normals).all(|vector| vector.is_finite()));
                    assert!(cluster.splats.is_empty() || cluster.splats.len() == cluster.triangles.len());
                    assert!(cluster.uvs.iter().flatten().all(|uv| uv.is_finite()));
                }
            }
        }
    }
    Ok(())
}

fn assert_refused(bytes: &[u8], cause: &str) {
    let message = use_fully(bytes).unwrap_err().to_string();
    assert!(message.contains("-bad.grit: ") && message.contains(cause) && !message.contains('\n'), "{message}");
}

/// A fixture, taken apart.
#[derive(Clone)]
pub struct Parts {
    before_table: Vec<u8>,
    table: Vec<u8>,
    /// Of one mesh's only page, inflated, and where in the table its extent is.
    planes: Vec<u8>,
    page_extent: usize,
    /// Where in the table that mesh's nodes are.
    nodes: usize,
}

impl Parts {
    pub fn new() -> Self {
        Self::of(&fixture(1), 0)
    }

    fn of(file: &Path, mesh: usize) -> Self {
        let mut before_table = fs::read(file).unwrap();
        let table = before_table.split_off(u64::from_le_bytes(before_table[16..24].try_into().unwrap()) as usize);
        let asset = Asset::open(file).unwrap();
        let find = |bytes: &[u8]| table.windows(bytes.len()).position(|window| window == bytes).unwrap();
        // The header and three instances come first.
        let length = |mesh: usize| asset.meshes[mesh].pages[0].stored_bytes() as usize;
        let start = 32 + 3 * 104 + (0..mesh).map(length).sum::<usize>();
        let page = start..start + length(mesh);
        let page_extent = find(&Self::extent(&before_table, page.clone()));
        let nodes = find(bytemuck::cast_slice(&asset.meshes[mesh].nodes));
        Self { planes: zstd::decode_all(&before_table[page]).unwrap(), before_table, table, page_extent, nodes }
    }

    fn extent(file: &[u8], range: Range<usize>) -> Vec<u8> {
        let words = [range.start as u32, 0, range.len() as u32, crc32fast::hash(&file[range])];
        bytemuck::cast_slice(&words).into()
    }

    /// Where the table goes on after a name.
    fn after(&self, name: &str) -> usize {
        self.table.windows(name.len()).position(|window| window == name.as_bytes()).unwrap() + name.len()
    }

    /// Adds a blob, for the extent that lies `offset` bytes after a name.
    pub fn replace_blob_after(&mut self, name: &str, offset: usize, blob: &[u8]) {
        let start = self.before_table.len();
        self.before_table.extend(blob);
        let at = self.after(name) + offset;
        self.table[at..][..16].copy_from_slice(&Self::extent(&self.before_table, start..start + blob.len()));
    }

    pub fn join(mut self) -> Vec<u8> {
        let mut file = self.before_table;
        let start = file.len();
        file.extend(zstd::bulk::compress(&self.planes, 1).unwrap());
        self.table[self.page_extent..][..16].copy_from_slice(&Self::extent(&file, start..file.len()));
        let header = [crc32fast::hash(&self.table), file.len() as u32, 0, self.table.len() as u32, 0];
        file[12..32].copy_from_slice(bytemuck::cast_slice(&header));
        file.extend(self.table);
        file
    }

    fn set_table(&mut self, offset: usize, word: u32) {
        self.table[offset..][..4].copy_from_slice(&word.to_le_bytes());
    }

    fn set_node(&mut self, offset: usize, word: u32) {
        self.set_table(self.nodes + offset, word);
    }

    /// Sets a word of the first cluster's record, whose bytes lie a column apart after the 57 plane lengths.
    fn set_record(&mut self, offset: usize, word: u32) {
        let clusters = usize::from(self.table[self.page_extent + 20]);
        (0..4).for_each(|byte| self.planes[4 * 57 + (offset + byte) * clusters] = word.to_le_bytes()[byte]);
    }
}

#[test]
fn a_file_cut_anywhere_is_refused() {
    let whole = fs::read(fixture(1)).unwrap();
    for length in (0..40).chain((40..whole.len()).step_by(97)).chain([whole.len() - 1]) {
        assert_refused(&whole[..length], if length < 8 { "not a .grit file" } else { "cut short" });
    }
    assert_refused(&[&whole[..], &[0]].concat(), "damaged");
}

#[test]
fn any_flipped_bit_is_noticed() {
    let whole = fs::read(fixture(1)).unwrap();
    for index in (0..40).chain((40..whole.len()).step_by(5)) {
        let mut bytes = whole.clone();
        bytes[index] ^= 1 << (index % 8);
        assert_refused(&bytes, "");
    }
}

#[test]
fn a_newer_file_says_so() {
    let mut bytes = fs::read(fixture(1)).unwrap();
    bytes[8] = 3;
    assert_refused(&bytes, "version 3; it needs a newer vkgrit");
}

#[test]
fn additions_to_the_table_are_passed_over() {
    let mut parts = Parts::new();
    parts.table.extend(b"something new");
    use_fully(&parts.join()).unwrap();
}

#[test]
fn false_contents_under_true_checksums_are_refused() {
    type Edit = fn(&mut Parts);
    // The root's first child is a leaf, and its second a node.
    let cases: [(&str, Edit); 18] = [
        ("declares more than it holds", |parts| parts.set_table(48, u32::MAX)),
        ("page has the wrong size", |parts| parts.set_table(parts.page_extent + 16, 1 << 20)),
        ("do not cover", |parts| parts.table[parts.page_extent + 20] += 1),
        ("not a number", |parts| parts.set_node(0, f32::NAN.to_bits())),
        ("not form a tree", |parts| parts.set_node(128 + 16 + 12, 0)),
        ("not form a tree", |parts| parts.set_node(128 + 16 + 12, 1000)),
        ("leaf disagrees", |parts| parts.set_node(128 + 12, 1 << 8)),
        ("do not cover", |parts| parts.set_node(192, (1 << 9) | 300)),
        ("leaf disagrees", |parts| parts.set_node(192, (5 << 14) | (1 << 9) | 1)),
        ("not a number", |parts| parts.set_record(28, 0x7e00)),
        ("outside its mesh", |parts| parts.set_record(48, i32::MIN as u32)),
        ("empty or too large", |parts| parts.set_record(60, 129 | (1 << 8))),
        ("names a vertex", |parts| parts.set_record(60, 1 | (1 << 8))),
        ("missing group", |parts| parts.set_record(68, 1000)),
        ("missing material", |parts| parts.set_record(72, 2)),
        ("unknown format", |parts| parts.set_record(76, 128 | (31 << 8))),
        // A lean with no spread.
        ("unknown format", |parts| parts.set_record(76, 128 | (10 << 8) | (1 << 29))),
        ("does not inflate", |parts| parts.planes.resize(2 << 20, 0)),
    ];
    for (cause, edit) in cases {
        let mut parts = Parts::new();
        edit(&mut parts);
        assert_refused(&parts.join(), cause);
    }
}

#[test]
fn false_textures_under_true_checksums_are_refused() {
    // From the image's name: its empty file and its count of textures, then the fields of the first.
    const WRAP: usize = 16 + 4 + 1;
    const SIZE: usize = WRAP + 2;
    const TAIL: usize = SIZE + 8;
    const FIRST_TILE: usize = TAIL + 16 + 4;
    fn zeros(count: usize) -> Vec<u8> {
        zstd::encode_all(&vec![0; count][..], 1).unwrap()
    }
    type Edit = fn(&mut Parts, usize);
    let cases: [(&str, Edit); 9] = [
        ("lacks the texture", |parts, image| parts.table[image + WRAP] = 1),
        ("impossible size", |parts, image| parts.set_table(image + SIZE, 0)),
        ("impossible size", |parts, image| parts.set_table(image + SIZE, 1 << 30)),
        ("tiles do not cover", |parts, image| parts.set_table(image + SIZE, 500)),
        ("does not inflate", |parts, image| parts.set_table(image + SIZE, 324)),
        ("declares more than it holds", |parts, image| parts.set_table(image + FIRST_TILE + 8, 1 << 30)),
        ("does not inflate", |parts, _| parts.replace_blob_after("second", TAIL, b"no frame")),
        ("does not inflate", |parts, _| parts.replace_blob_after("second", FIRST_TILE, &zeros(TILE_BYTES - 1))),
        ("does not inflate", |parts, _| parts.replace_blob_after("second", FIRST_TILE, &zeros(TILE_BYTES + 1))),
    ];
    for (cause, edit) in cases {
        let mut parts = Parts::of(&fixture(2), 2);
        let image = parts.after("second");
        edit(&mut parts, image);
        assert_refused(&parts.join(), cause);
    }
}

/// Blocks are not checked, so the decoder must take any. Those whose first byte is 0 have no mode, and are black.
#[test]
fn any_bytes_decode_as_a_tile() {
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..50 {
        let mut blocks = vec![0; TILE_BYTES];
        random.fill(&mut blocks[1..]);
        assert_eq!(decode_tile(&blocks)[(3, 3)].0, [0; 4]);
    }
}

/// `VKGRIT_FUZZ_CASES` makes the run longer.
#[test]
fn random_edits_never_get_an_index_past_the_reader() {
    let cases = std::env::var("VKGRIT_FUZZ_CASES").map_or(2000, |cases| cases.parse().unwrap());
    // Version 2 has a mesh with splats, and one with floats for positions.
    let wholes = [Parts::new(), Parts::of(&fixture(2), 2), Parts::of(&fixture(2), 3)];
    let mut refused = 0;
    for seed in 0..cases {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut parts = wholes[seed as usize % wholes.len()].clone();
        for _ in 0..random.u32(1..4) {
            // Records and UV headers come first among the planes, and decide how the rest is read.
            let bytes = match random.u32(..4) {
                0 => &mut parts.planes[..],
                1 => &mut parts.planes[..2000],
                _ => &mut parts.table[..],
            };
            let at = random.usize(..bytes.len() - 4);
            let word =
                random.choice([0, 1, 255, 256, u32::MAX, 1 << 31, f32::MAX.to_bits(), f32::NAN.to_bits()]).unwrap();
            match random.u32(..4) {
                0 => bytes[at] ^= 1 << random.u32(..8),
                1 => bytes[at] = bytes[at].wrapping_add_signed(random.i8(-2..=2)),
                2 => bytes[at] = random.u8(..),
                _ => bytes[at..][..4].copy_from_slice(&word.to_le_bytes()),
            }
        }
        refused += u64::from(use_fully(&parts.join()).is_err());
    }
    assert!((cases / 10..cases * 9 / 10).contains(&refused), "{refused} of {cases} were refused");
}
