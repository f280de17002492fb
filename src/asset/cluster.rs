//! A cluster's record, and the bit streams it points to, as the shaders read them.
//!
//! A stream starts on a word and is packed from each word's lowest bit up.
//!
//! - Geometry: [`TRIANGLE_BITS`] for each triangle (three 7-bit indices, the first lowest); then, from the
//!   next whole word, each vertex's X, Y and Z above [`Cluster::grid_min`], or as three floats. In a skinned mesh
//!   there follow, from the next whole word, the cluster's [`JointSet`](super::JointSet), and for each vertex as many
//!   words of its [`Weights`](crate::model::Weights) as the record says.
//! - Attributes: for each UV set that is present, [`UV_HEADER_WORDS`] words: the least U and V in steps (`i32`),
//!   and `U bits | V bits << 5 | (exponent + 128) << 16`, a step being 2^exponent. Then for each vertex: the
//!   octahedral normal's X and Y, U and V above the least for each set, 32 bits of colour with red lowest, the
//!   octahedral tangent and a bit that is set if its sign is negative, [`SPREAD_BITS`] of spread, and the X, Y and
//!   Z of its lean in [`LEAN_BITS`] each.
//! - A cluster of splats has a vertex for each, and a triangle that names it three times. Its attributes are
//!   [`SPLAT_WORDS`] words each: the colour, then those of a [`Splat`](super::Splat).
//!
//! An octahedral coordinate `n` of `b` bits stands for `n / (2^(b-1) - 1) - 1`, so that the axes are exact; the
//! hemisphere of negative Z is the folded one. A field has at most 30 bits, or is a whole word.

use bytemuck::{Pod, Zeroable};

use super::Tagged;

/// Triangles in a cluster.
pub const MAX_CLUSTER_TRIANGLES: usize = 128;
/// Vertices in a cluster.
pub const MAX_CLUSTER_VERTICES: usize = 128;
/// Clusters in a page.
pub const MAX_PAGE_CLUSTERS: usize = 256;
/// Bytes in a streamed page. Every page is a multiple of 16 bytes, and ends in a word that no stream uses.
pub const MAX_PAGE_BYTES: usize = 128 << 10;
/// Bytes in a page that is always resident.
pub const MAX_ROOT_PAGE_BYTES: usize = 32 << 10;
/// Bits for a triangle.
pub const TRIANGLE_BITS: u32 = 21;
/// Words before the vertices of an attribute stream, for each UV set.
pub const UV_HEADER_WORDS: u32 = 3;
/// [`Cluster::source_group`] at full detail.
pub const NO_GROUP: u32 = u32::MAX;
/// In [`Cluster::format`]: the first UV set is present.
pub const HAS_UV0: u32 = 1 << 16;
/// In [`Cluster::format`]: the second UV set is present.
pub const HAS_UV1: u32 = 1 << 17;
/// In [`Cluster::format`]: colours are present.
pub const HAS_COLOR: u32 = 1 << 18;
/// In [`Cluster::format`]: tangents are present, with as many bits as the normals.
pub const HAS_TANGENT: u32 = 1 << 19;
/// In [`Cluster::format`]: each normal is the mean of many, and says how far those spread round it.
pub const HAS_SPREAD: u32 = 1 << 20;
/// In [`Cluster::format`]: the colours take the place of the material's base colour factor.
pub const REPLACES_COLOR: u32 = 1 << 21;
/// In [`Cluster::format`]: positions are floats, because no grid of 30 bits holds them all.
pub const FLOAT_POSITIONS: u32 = 1 << 22;
/// In [`Cluster::format`]: it holds splats instead of triangles.
pub const IS_SPLATS: u32 = 1 << 23;
/// [`Cluster::format`] holds from this bit on how many words of weights each vertex has. A rigid mesh has none.
pub const INFLUENCES_SHIFT: u32 = 24;
pub const INFLUENCES_BITS: u32 = 4;
/// In [`Cluster::format`]: it is shaded with its faces' own normals, which no weights could turn rightly.
pub const IS_FACETED: u32 = 1 << 28;
/// In [`Cluster::format`]: each vertex says along which axis its normals spread most.
pub const HAS_LEAN: u32 = 1 << 29;
/// A weight of 1.
pub const WHOLE_WEIGHT: u32 = 1 << 15;
const _: () = assert!(WHOLE_WEIGHT == crate::model::Weights::WHOLE);
/// A skinned level with this error or more may rely on parts staying where the bind pose has them. It is drawn once the
/// pose is a few pixels wide.
pub const PARTING_ERROR: f32 = 1024.0;
const _: () = assert!(PARTING_ERROR == super::LOCAL_RADIUS / 2.0);
/// Joints that a set can name, in two bytes each.
pub const JOINT_SET_SIZE: usize = 8;
pub const JOINT_SET_WORDS: usize = JOINT_SET_SIZE / 2;
/// Fills the rest of a set.
pub const NO_JOINT: u16 = 0xffff;
/// No grid of positions has a finer step than 2 to this power.
pub const LEAST_POSITION_EXPONENT: i32 = -64;
/// Bits for the sine of the angle by which a vertex's normals spread.
pub const SPREAD_BITS: u32 = 5;
/// Bits for each coordinate of a vertex's lean.
pub const LEAN_BITS: u32 = 5;
/// Such a coordinate `n` stands for `n / LEAN_STEPS - 1`.
pub const LEAN_STEPS: u32 = (1 << (LEAN_BITS - 1)) - 1;
/// Lobes that stand for all the faces in a splat.
pub const SPLAT_LOBES: usize = 4;
/// Words of attributes for a splat: its colour, its density and its lobes.
pub const SPLAT_WORDS: u32 = 6;
/// The greatest crowding of a splat's grille.
pub const MOST_CROWDING: f32 = 16.0;
/// No sheet or grille is taken to be more closed than this, which keeps its optical depth finite.
pub const MOST_FILL: f32 = 0.997;
/// A grille that is seen at a smaller cosine is no more closed for that, or it would vanish edge on.
pub const LEAST_GRILLE_COSINE: f32 = 0.1;

/// The start of a page. Its [`Cluster`] records follow at once.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
pub struct PageHeader {
    /// Records that follow.
    pub cluster_count: u32,
    /// Words from the page's start to the first geometry stream.
    pub geometry_offset: u32,
    /// Words from the page's start to the first attribute stream.
    pub attribute_offset: u32,
    /// Words in the page.
    pub word_count: u32,
}

/// At most 128 triangles or splats of one material. Lengths are in the mesh's local space.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
pub struct Cluster {
    /// The source group's [`LodSphere`](super::LodSphere), bit for bit; at full detail, any sphere round the cluster.
    pub lod_sphere: [f32; 4],
    /// Box centre, with two halves, rounded up: the source group's error (low) and the longest edge, or the
    /// radius of splats (high).
    pub center_errors: Tagged,
    /// Box half extent, with the normal cone in four signed bytes over 127: an axis, then a cutoff. Every face
    /// looks away from any direction of view `d` with `dot(d, axis) >= cutoff * |d|`. A cutoff of 127 means no cone.
    pub extent_cone: Tagged,
    /// The least position, in grid steps.
    pub grid_min: [i32; 3],
    /// `vertices | triangles << 8 | X bits << 16 | Y bits << 21 | Z bits << 26`.
    pub counts: u32,
    /// Words from this record's start to its geometry stream (low half) and its attribute stream (high half).
    pub offsets: u32,
    /// The group of this mesh that it was simplified from, or [`NO_GROUP`].
    pub source_group: u32,
    /// Indexes [`BakedMesh::materials`](super::BakedMesh::materials).
    pub material: u32,
    /// `(exponent + 128) | bits of a normal coordinate << 8`, a grid step being 2^exponent; and the flags above.
    pub format: u32,
}

const _: () = assert!(size_of::<Cluster>() == 80);
