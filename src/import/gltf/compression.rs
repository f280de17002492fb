//! Hands meshopt and Draco streams to their decoders.

use std::collections::BTreeMap;

use draco_core::{DataType, DecoderBuffer, MeshDecoder};
use meshopt::ffi;

use super::{
    accessor::{Accessor, Layout},
    container::{Container, Store},
    schema::{Draco, Meshopt, Primitive},
};
use crate::import::{Parsed, refuse, scalar::Scalar};

/// No meshopt stream expands more: a block of 256 equal vertices takes two bits for each of their bytes.
const MAX_EXPANSION: usize = 1024;

pub fn decode_meshopt(view: &Meshopt, encoded: &[u8]) -> Parsed<Vec<u8>> {
    let (count, stride) = (view.count.0, view.byte_stride.0);
    // The library asserts these conditions, which would end the process.
    let decode = match (view.mode.as_str(), stride) {
        ("ATTRIBUTES", 4..=256) if stride % 4 == 0 => ffi::meshopt_decodeVertexBuffer,
        ("TRIANGLES", 2 | 4) if count % 3 == 0 => ffi::meshopt_decodeIndexBuffer,
        ("INDICES", 2 | 4) => ffi::meshopt_decodeIndexSequence,
        (mode, _) => refuse!("meshopt mode `{mode}` cannot hold {count} elements of {stride} bytes"),
    };
    let filter: Option<unsafe extern "C" fn(_, _, _)> = match (view.filter.as_deref().unwrap_or("NONE"), stride) {
        ("NONE", _) => None,
        ("OCTAHEDRAL", 4 | 8) => Some(ffi::meshopt_decodeFilterOct),
        ("QUATERNION", 8) => Some(ffi::meshopt_decodeFilterQuat),
        ("EXPONENTIAL", _) if stride % 4 == 0 => Some(ffi::meshopt_decodeFilterExp),
        ("COLOR", 4 | 8) => Some(ffi::meshopt_decodeFilterColor),
        (filter, _) => refuse!("meshopt filter `{filter}` cannot take elements of {stride} bytes"),
    };
    if count * stride / MAX_EXPANSION > encoded.len() {
        refuse!("it declares {count} elements, more than {} compressed bytes can hold", encoded.len());
    }

    let mut words = vec![0_u32; (count * stride).div_ceil(4)];
    let output = words.as_mut_ptr().cast();
    // SAFETY: `output` is aligned and has room for `count` elements, and the decoder stays within `encoded`.
    if unsafe { decode(output, count, stride, encoded.as_ptr(), encoded.len()) } != 0 {
        refuse!("its meshopt data is damaged");
    }
    if let Some(filter) = filter {
        // SAFETY: a filter rewrites those same elements in place, and takes this stride.
        unsafe { filter(output, count, stride) };
    }
    Ok(bytemuck::cast_slice(&words)[..count * stride].to_vec())
}

/// A primitive that Draco has decoded.
#[derive(Default)]
pub struct Decoded {
    pub triangles: Vec<[u32; 3]>,
    points: usize,
    attributes: BTreeMap<String, (Store, Layout)>,
}

impl Decoded {
    pub fn new(container: &Container, primitive: &Primitive, draco: &Draco) -> Parsed<Self> {
        let encoded = container.view(draco.buffer_view)?.bytes()?;
        let mut mesh = draco_core::Mesh::new();
        let status = MeshDecoder::new().decode(&mut DecoderBuffer::new(&encoded), &mut mesh);
        status.map_err(|cause| format!("its Draco data is damaged: {cause}"))?;

        let points = mesh.num_points();
        let mut attributes = BTreeMap::new();
        for (name, id) in &draco.attributes {
            let Some(accessor) = primitive.attributes.get(name) else { continue };
            let declared = Layout::of(accessor.of(&container.document.accessors, "accessor")?)?;
            let attribute = u32::try_from(id.0).ok().and_then(|id| mesh.attribute_by_unique_id(id));
            let attribute = attribute.ok_or_else(|| format!("its Draco data has no {name}"))?;
            let unit = if attribute.data_type() == DataType::Float32 { 1.0 } else { declared.unit };
            let floats = attribute.read_f32s(points, declared.components);
            let store = Store::Memory(floats.into_iter().flat_map(f32::to_le_bytes).collect());
            attributes.insert(name.clone(), (store, Layout { scalar: Scalar::F32, unit, ..declared }));
        }
        let triangles = mesh.faces().iter().map(|face| face.map(|point| point.0)).collect();
        Ok(Self { triangles, points, attributes })
    }

    pub fn attribute(&self, name: &str) -> Option<Parsed<Accessor<'_>>> {
        self.attributes.get(name).map(|(store, layout)| Accessor::new(store.span(), 0, 0, self.points, *layout))
    }
}
