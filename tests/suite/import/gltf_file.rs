//! Writes glTF for the tests.

use base64::{Engine, engine::general_purpose::STANDARD};
use serde_json::{Value, json};

use super::*;

pub const BYTE: u32 = 5120;
pub const UNSIGNED_BYTE: u32 = 5121;
pub const SHORT: u32 = 5122;
pub const UNSIGNED_SHORT: u32 = 5123;
pub const UNSIGNED_INT: u32 = 5125;
pub const FLOAT: u32 = 5126;

#[derive(Clone)]
pub struct Gltf {
    pub json: Value,
    pub binary: Vec<u8>,
}

impl Gltf {
    /// One node with one mesh. Its positions are accessor 0 and its indices accessor 1.
    pub fn new(positions: &[DVec3], indices: &[u32]) -> Self {
        let json = json!({"asset": {"version": "2.0"}, "scenes": [{"nodes": [0]}], "nodes": [{"mesh": 0}]});
        let mut gltf = Self { json, binary: Vec::new() };
        let positions = gltf.floats(&positions.iter().map(|it| it.as_vec3().to_array()).collect::<Vec<_>>());
        let indices = gltf.accessor(indices, UNSIGNED_INT, "SCALAR");
        gltf.push("meshes", json!({"primitives": [{"attributes": {"POSITION": positions}, "indices": indices}]}));
        gltf
    }

    pub fn square() -> Self {
        Self::new(&SQUARE, &[0, 1, 2, 0, 2, 3])
    }

    pub fn primitive(&mut self) -> &mut Value {
        &mut self.json["meshes"][0]["primitives"][0]
    }

    /// Sets the member at a path such as `nodes/0/mesh`.
    pub fn with(&self, path: &str, value: Value) -> Self {
        let mut changed = self.clone();
        *path.split('/').fold(&mut changed.json, |at, key| match key.parse::<usize>() {
            Ok(index) => &mut at[index],
            Err(_) => &mut at[key],
        }) = value;
        changed
    }

    pub fn push(&mut self, key: &str, item: Value) -> usize {
        let items = self.json.as_object_mut().unwrap().entry(key).or_insert(json!([])).as_array_mut().unwrap();
        items.push(item);
        items.len() - 1
    }

    pub fn view<T: bytemuck::Pod>(&mut self, values: &[T]) -> usize {
        let view = json!({"buffer": 0, "byteOffset": self.binary.len(), "byteLength": size_of_val(values)});
        self.binary.extend(bytemuck::cast_slice::<_, u8>(values));
        self.binary.resize(self.binary.len().next_multiple_of(4), 0);
        self.json["buffers"] = json!([{"byteLength": self.binary.len()}]);
        self.push("bufferViews", view)
    }

    pub fn accessor<T: bytemuck::Pod>(&mut self, values: &[T], component: u32, shape: &str) -> usize {
        let view = self.view(values);
        self.push(
            "accessors",
            json!({"bufferView": view, "componentType": component, "type": shape, "count": values.len()}),
        )
    }

    pub fn normalized<T: bytemuck::Pod>(&mut self, values: &[T], component: u32, shape: &str) -> usize {
        let index = self.accessor(values, component, shape);
        self.json["accessors"][index]["normalized"] = json!(true);
        index
    }

    pub fn floats<const N: usize>(&mut self, values: &[[f32; N]]) -> usize
    where
        [f32; N]: bytemuck::Pod,
    {
        self.accessor(values, FLOAT, &if N == 16 { "MAT4".into() } else { format!("VEC{N}") })
    }

    pub fn glb(&self) -> Vec<u8> {
        let mut json = self.json.to_string().into_bytes();
        json.resize(json.len().next_multiple_of(4), b' ');
        let word = |value: usize| (value as u32).to_le_bytes();
        let (len, binary) = (28 + json.len() + self.binary.len(), &self.binary[..]);
        [b"glTF", &word(2)[..], &word(len), &word(json.len()), b"JSON", &json, &word(binary.len()), b"BIN\0", binary]
            .concat()
    }

    /// The JSON, with its buffer at `uri`.
    pub fn text(&self, uri: &str) -> String {
        format!("{:#}", self.with("buffers/0/uri", json!(uri)).json)
    }

    #[track_caller]
    pub fn read(&self) -> Model {
        Folder::new().read("a.glb", self.glb())
    }

    #[track_caller]
    pub fn assert_refused(&self, expected: &str) {
        Folder::new().refuses("a.glb", self.glb(), expected);
    }
}

pub fn data_uri(bytes: &[u8]) -> String {
    format!("data:application/octet-stream;base64,{}", STANDARD.encode(bytes))
}
