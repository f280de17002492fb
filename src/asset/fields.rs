//! A cluster's integers, between their packed form on the GPU and their stored form on disk.

use std::ops::Range;

use super::{
    JointSet,
    bits::{BitWriter, mask, read_bits},
    cluster::*,
};
use crate::model::Weights;

/// The integers of a vertex, in the order that the streams hold them.
pub(crate) mod channel {
    use super::{Range, SPLAT_WORDS, Weights};

    pub const POSITION: Range<usize> = 0..3;
    pub const NORMAL: Range<usize> = 3..5;
    pub const UV: [Range<usize>; 2] = [5..7, 7..9];
    pub const COLOR: Range<usize> = 9..13;
    /// Two octahedral coordinates, and the sign.
    pub const TANGENT: Range<usize> = 13..16;
    /// Its sine, and above that any lean.
    pub const SPREAD: usize = 16;
    /// The words of a splat that follow its colour.
    pub const SPLAT: Range<usize> = 17..17 + SPLAT_WORDS as usize - 1;
    pub const ATTRIBUTES: Range<usize> = NORMAL.start..SPLAT.end;
    /// These lie with the positions, since rasterizers need them.
    pub const WEIGHTS: Range<usize> = SPLAT.end..SPLAT.end + Weights::MOST;
    pub const COUNT: usize = WEIGHTS.end;
}

/// Added to an exponent to store it in a byte.
pub(crate) const EXPONENT_BIAS: i32 = 128;
pub(crate) const HAS_UV: [u32; 2] = [HAS_UV0, HAS_UV1];
const RECORD_WORDS: usize = size_of::<Cluster>() / 4;
const HEADER_WORDS: usize = size_of::<PageHeader>() / 4;

pub(crate) type UvHeader = [u32; UV_HEADER_WORDS as usize];

impl Cluster {
    /// How many vertices it has.
    pub fn vertex_count(&self) -> usize {
        (self.counts & 0xff) as usize
    }

    /// How many triangles it has.
    pub fn triangle_count(&self) -> usize {
        ((self.counts >> 8) & 0xff) as usize
    }

    /// Whether [`Cluster::format`] has this flag.
    pub fn has(&self, flag: u32) -> bool {
        self.format & flag != 0
    }

    /// How many words of weights each vertex has.
    pub fn influences(&self) -> usize {
        ((self.format >> INFLUENCES_SHIFT) & mask(INFLUENCES_BITS)) as usize
    }

    /// In the mesh's local space, if it holds splats.
    pub(crate) fn splat_radius(&self) -> Option<f32> {
        self.has(IS_SPLATS).then(|| half::f16::from_bits((self.center_errors.tag >> 16) as u16).to_f32())
    }

    /// The UV sets that are present.
    pub(crate) fn uv_sets(&self) -> impl Iterator<Item = usize> + use<> {
        let format = self.format;
        (0..2).filter(move |&set| format & HAS_UV[set] != 0)
    }
}

/// A cluster with every field unpacked.
pub(crate) struct Fields {
    pub record: Cluster,
    /// Zero for a set that is absent.
    pub uv_headers: [UvHeader; 2],
    pub triangles: Vec<[u8; 3]>,
    pub channels: [[u32; MAX_CLUSTER_VERTICES]; channel::COUNT],
}

/// A cluster as the GPU reads it, before it has a place in a page.
pub(crate) struct PackedCluster {
    pub record: Cluster,
    pub geometry: Vec<u32>,
    pub attributes: Vec<u32>,
}

impl Fields {
    pub fn new(record: Cluster) -> Self {
        let channels = [[0; MAX_CLUSTER_VERTICES]; channel::COUNT];
        Self { record, uv_headers: Default::default(), triangles: Vec::new(), channels }
    }

    /// The bits of each channel: none for one that is absent.
    pub fn widths(&self) -> [u32; channel::COUNT] {
        let Cluster { counts, format, .. } = self.record;
        let bits_with = |flag: u32, bits: u32| if self.record.has(flag) { bits } else { 0 };
        let position = [16, 21, 26].map(|shift| ((counts >> shift) & 31).max(bits_with(FLOAT_POSITIONS, 32)));
        let normal = (format >> 8) & 0xff;

        let mut widths = [0; channel::COUNT];
        widths[channel::POSITION].copy_from_slice(&position);
        widths[channel::NORMAL].fill(normal);
        for (channels, header) in channel::UV.into_iter().zip(self.uv_headers) {
            widths[channels].copy_from_slice(&[header[2] & 31, (header[2] >> 5) & 31]);
        }
        widths[channel::COLOR].fill(bits_with(HAS_COLOR, 8));
        widths[channel::TANGENT].copy_from_slice(&[normal, normal, 1].map(|bits| bits_with(HAS_TANGENT, bits)));
        widths[channel::SPREAD] = bits_with(HAS_SPREAD, SPREAD_BITS + bits_with(HAS_LEAN, 3 * LEAN_BITS));
        widths[channel::SPLAT].fill(bits_with(IS_SPLATS, 32));
        widths[channel::WEIGHTS].iter_mut().take(self.record.influences()).for_each(|width| *width = 32);
        widths
    }

    /// Each vertex's, or none in a rigid mesh.
    pub fn weights(&self) -> impl Iterator<Item = Weights> {
        let influences = self.record.influences();
        (0..if influences > 0 { self.record.vertex_count() } else { 0 }).map(move |vertex| {
            let word =
                |slot: usize| if slot < influences { self.channels[channel::WEIGHTS.start + slot][vertex] } else { 0 };
            Weights(std::array::from_fn(word))
        })
    }

    pub fn pack(&self) -> PackedCluster {
        let widths = self.widths();
        let words_for =
            |channels: Range<usize>| widths[channels].iter().sum::<u32>() as usize * self.record.vertex_count() / 32;
        let write_vertices = |writer: &mut BitWriter, channels: Range<usize>| {
            let present: Vec<_> = channels.filter(|&channel| widths[channel] > 0).collect();
            for vertex in 0..self.record.vertex_count() {
                for &channel in &present {
                    writer.write(self.channels[channel][vertex], widths[channel]);
                }
            }
            writer.align();
        };

        let mut geometry = Vec::with_capacity(self.triangle_words() + words_for(channel::POSITION) + 1);
        let mut writer = BitWriter::new(&mut geometry);
        for triangle in &self.triangles {
            let [a, b, c] = triangle.map(u32::from);
            writer.write(a | (b << 7) | (c << 14), TRIANGLE_BITS);
        }
        writer.align();
        write_vertices(&mut writer, channel::POSITION);
        if self.record.influences() > 0 {
            let joints = JointSet::of(self.weights().flat_map(|weights| weights.joints()));
            joints.0.into_iter().for_each(|joint| writer.write(joint.into(), u16::BITS));
            write_vertices(&mut writer, channel::WEIGHTS);
        }

        let mut attributes: Vec<u32> = self.record.uv_sets().flat_map(|set| self.uv_headers[set]).collect();
        attributes.reserve_exact(words_for(channel::ATTRIBUTES) + 1);
        write_vertices(&mut BitWriter::new(&mut attributes), channel::ATTRIBUTES);
        PackedCluster { record: self.record, geometry, attributes }
    }

    /// Each stream may run on past this cluster's end.
    pub fn unpack(record: Cluster, geometry: &[u32], mut attributes: &[u32]) -> Self {
        let mut fields = Self::new(record);
        fields.triangles.extend((0..record.triangle_count()).map(|triangle| {
            let corners = read_bits(geometry, triangle * TRIANGLE_BITS as usize, TRIANGLE_BITS);
            [0, 7, 14].map(|shift| ((corners >> shift) & 127) as u8)
        }));
        for set in record.uv_sets() {
            let (header, rest) = attributes.split_at(UV_HEADER_WORDS as usize);
            fields.uv_headers[set].copy_from_slice(header);
            attributes = rest;
        }
        let widths = fields.widths();
        let positions = &geometry[fields.triangle_words()..];
        let position_bits = widths[channel::POSITION].iter().sum::<u32>() as usize * record.vertex_count();
        let weights = positions.get(position_bits.div_ceil(32) + JOINT_SET_WORDS..).unwrap_or_default();
        let streams = [(positions, channel::POSITION), (attributes, channel::ATTRIBUTES), (weights, channel::WEIGHTS)];
        for (stream, channels) in streams {
            let stride = widths[channels.clone()].iter().sum::<u32>() as usize;
            let mut first = 0;
            for channel in channels.filter(|&channel| widths[channel] > 0) {
                for vertex in 0..record.vertex_count() {
                    fields.channels[channel][vertex] = read_bits(stream, first + vertex * stride, widths[channel]);
                }
                first += widths[channel] as usize;
            }
        }
        fields
    }

    /// Unpacks each cluster of a page that [`assemble_page`] made.
    pub fn of_page(words: &[u32]) -> impl Iterator<Item = Self> {
        (0..words[0] as usize).map(move |index| {
            let from_record = &words[HEADER_WORDS + index * RECORD_WORDS..];
            let record: Cluster = *bytemuck::from_bytes(bytemuck::cast_slice(&from_record[..RECORD_WORDS]));
            let [geometry, attributes] = [record.offsets & 0xffff, record.offsets >> 16];
            Self::unpack(record, &from_record[geometry as usize..], &from_record[attributes as usize..])
        })
    }

    fn triangle_words(&self) -> usize {
        (self.record.triangle_count() * TRIANGLE_BITS as usize).div_ceil(32)
    }
}

impl PackedCluster {
    /// What it adds to a page.
    pub fn words(&self) -> usize {
        RECORD_WORDS + self.geometry.len() + self.attributes.len()
    }
}

/// The size of a page whose clusters take `cluster_words`. A shader may read one word past a stream.
pub(crate) fn page_bytes(cluster_words: usize) -> usize {
    (HEADER_WORDS + cluster_words + 1).next_multiple_of(4) * 4
}

/// Lays out a page. The clusters must fit in [`MAX_PAGE_BYTES`](super::MAX_PAGE_BYTES).
pub(super) fn assemble_page(clusters: &[PackedCluster]) -> Vec<u32> {
    let word_count = page_bytes(clusters.iter().map(PackedCluster::words).sum()) / 4;
    let mut geometry = HEADER_WORDS + clusters.len() * RECORD_WORDS;
    let mut attributes = geometry + clusters.iter().map(|cluster| cluster.geometry.len()).sum::<usize>();
    let header = PageHeader {
        cluster_count: clusters.len() as u32,
        geometry_offset: geometry as u32,
        attribute_offset: attributes as u32,
        word_count: word_count as u32,
    };
    let mut words = Vec::with_capacity(word_count);
    words.extend_from_slice(bytemuck::cast_slice(&[header]));
    for cluster in clusters {
        let offsets = (geometry - words.len()) | ((attributes - words.len()) << 16);
        words.extend_from_slice(bytemuck::cast_slice(&[Cluster { offsets: offsets as u32, ..cluster.record }]));
        geometry += cluster.geometry.len();
        attributes += cluster.attributes.len();
    }
    clusters.iter().for_each(|cluster| words.extend_from_slice(&cluster.geometry));
    clusters.iter().for_each(|cluster| words.extend_from_slice(&cluster.attributes));
    words.resize(word_count, 0);
    words
}
