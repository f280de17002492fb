//! Compiles `glsl/` to SPIR-V, and writes the headers that give shaders the host's structs and constants.

use std::{cell::RefCell, collections::HashSet, env, fmt::Write, fs, path::Path};

use quote::ToTokens;
use shaderc::ShaderKind;

/// Each folder of `glsl/`, and the files whose `#[repr(C)]` structs, `#[repr(u32)]` enums and numeric constants make
/// up its `host.glsl`.
const LAYERS: [(&str, &[&str]); 3] = [
    (
        "resident",
        &[
            "src/asset/node.rs",
            "src/asset/cluster.rs",
            "src/asset/lod_sphere.rs",
            "src/asset/texture/pyramid.rs",
            "src/asset/texture/usage.rs",
            "src/resident/stream/layout.rs",
            "src/resident/layout.rs",
        ],
    ),
    ("visibility", &["src/visibility/layout.rs"]),
    ("shading", &["src/shading/layout.rs", "src/shading/show.rs"]),
];

fn main() {
    let out = env::var("OUT_DIR").unwrap();
    let out = Path::new(&out);
    println!("cargo::rerun-if-changed=glsl");
    let mut header = Header::default();
    for (layer, shared_files) in LAYERS {
        for path in shared_files {
            println!("cargo::rerun-if-changed={path}");
            let file = syn::parse_file(&fs::read_to_string(path).unwrap()).unwrap();
            file.items.iter().for_each(|item| header.add(item));
        }
        fs::create_dir_all(out.join(layer)).unwrap();
        fs::write(out.join(layer).join("host.glsl"), std::mem::take(&mut header.glsl)).unwrap();
        let rust = std::mem::take(&mut header.layout_checks) + &compile_layer(layer, out);
        fs::write(out.join(layer).join("shaders.rs"), rust).unwrap();
    }
    // A host's shader may well have a `view` of its own.
    let decode = Includes::new(out).flatten("visibility/decode.glsl") + "#undef view\n";
    fs::write(out.join("decode.glsl"), decode).unwrap();
}

/// Returns Rust with a constant for each shader: `CULL_CLUSTERS_COMP` for the layer's `cull/clusters.comp`.
fn compile_layer(layer: &str, out: &Path) -> String {
    let mut rust = String::new();
    let mut constants = Vec::new();
    for name in files_in(layer) {
        let (kind, stage) = match name.rsplit('.').next() {
            Some("comp") => (ShaderKind::Compute, "COMPUTE"),
            Some("task") => (ShaderKind::Task, "TASK_EXT"),
            Some("mesh") => (ShaderKind::Mesh, "MESH_EXT"),
            Some("vert") => (ShaderKind::Vertex, "VERTEX"),
            Some("frag") => (ShaderKind::Fragment, "FRAGMENT"),
            _ => continue,
        };
        let constant = name[layer.len() + 1..].replace(['/', '.'], "_").to_uppercase();
        fs::write(out.join(layer).join(format!("{constant}.spv")), compile(&name, kind, out)).unwrap();
        let spirv = format!("include_bytes!(\"{constant}.spv\")");
        let fields = format!("name: {name:?}, stage: ash::vk::ShaderStageFlags::{stage}, spirv: {spirv}");
        writeln!(rust, "pub const {constant}: Shader = Shader {{ {fields} }};").unwrap();
        constants.push(constant);
    }
    writeln!(rust, "#[cfg(test)]\npub const ALL: &[Shader] = &[{}];", constants.join(", ")).unwrap();
    rust
}

/// All the files under a folder, by their paths from `glsl/`.
fn files_in(folder: &str) -> Vec<String> {
    let mut files = Vec::new();
    for entry in fs::read_dir(Path::new("glsl").join(folder)).unwrap().map(Result::unwrap) {
        let name = format!("{folder}/{}", entry.file_name().display());
        files.extend(if entry.path().is_dir() { files_in(&name) } else { vec![name] });
    }
    files.sort();
    files
}

fn compile(name: &str, kind: ShaderKind, out: &Path) -> Vec<u8> {
    let includes = Includes::new(out);
    let mut options = shaderc::CompileOptions::new().unwrap();
    options.set_target_env(shaderc::TargetEnv::Vulkan, shaderc::EnvVersion::Vulkan1_3 as u32);
    options.set_optimization_level(shaderc::OptimizationLevel::Performance);
    options.set_warnings_as_errors();
    options.set_include_callback(|name, _, _, _| {
        Ok(shaderc::ResolvedInclude { resolved_name: format!("glsl/{name}"), content: includes.read_once(name) })
    });
    let compiler = shaderc::Compiler::new().unwrap();
    let text = includes.read_once(name);
    let spirv = compiler.compile_into_spirv(&text, kind, &format!("glsl/{name}"), "main", Some(&options));
    spirv.unwrap_or_else(|errors| panic!("{errors}")).as_binary_u8().to_vec()
}

/// Finds files by their paths from `glsl/`, and gives each once, so that none needs an include guard.
struct Includes<'a> {
    out: &'a Path,
    given: RefCell<HashSet<String>>,
}

impl<'a> Includes<'a> {
    fn new(out: &'a Path) -> Self {
        Self { out, given: RefCell::default() }
    }

    fn read_once(&self, name: &str) -> String {
        if !self.given.borrow_mut().insert(name.into()) {
            return String::new();
        }
        let folder = if name.ends_with("/host.glsl") { self.out } else { Path::new("glsl") };
        fs::read_to_string(folder.join(name)).unwrap_or_else(|cause| panic!("{name}: {cause}"))
    }

    /// A file with all that it includes written out in place.
    fn flatten(&self, name: &str) -> String {
        let expand = |line: &str| match line.strip_prefix("#include \"").and_then(|rest| rest.split_once('"')) {
            Some((included, _)) => self.flatten(included),
            None => format!("{line}\n"),
        };
        self.read_once(name).lines().map(expand).collect()
    }
}

#[derive(Default)]
struct Header {
    glsl: String,
    /// Rust assertions that every field lies where std430 puts it.
    layout_checks: String,
    /// The std430 alignment of each struct so far.
    alignments: std::collections::HashMap<String, usize>,
}

impl Header {
    fn add(&mut self, item: &syn::Item) {
        let has_repr =
            |attributes: &[syn::Attribute]| attributes.iter().any(|attribute| attribute.path().is_ident("repr"));
        match item {
            syn::Item::Const(constant) => {
                let kind = match text(&constant.ty).as_str() {
                    "u16" | "u32" | "usize" => "uint",
                    "f32" => "float",
                    _ => return,
                };
                let value = text(&constant.expr).replace("u32 :: MAX", "0xffffffffu");
                writeln!(self.glsl, "const {kind} {} = {value};", constant.ident).unwrap();
            }
            syn::Item::Enum(choice) if has_repr(&choice.attrs) => {
                // Only the first variant may be given a value.
                let first = choice.variants[0].discriminant.as_ref().map_or("0".into(), |(_, value)| text(value));
                for (offset, variant) in choice.variants.iter().enumerate() {
                    let name = shout(&format!("{}{}", choice.ident, variant.ident));
                    writeln!(self.glsl, "const uint {name} = {first} + {offset};").unwrap();
                }
            }
            syn::Item::Struct(record) if has_repr(&record.attrs) => self.add_struct(record),
            _ => {}
        }
    }

    fn add_struct(&mut self, record: &syn::ItemStruct) {
        let name = &record.ident;
        let mut widest = 4;
        writeln!(self.glsl, "struct {name} {{").unwrap();
        for field in &record.fields {
            let (kind, lengths, alignment) = self.translate(&field.ty);
            let field = text(&field.ident);
            writeln!(self.glsl, "    {kind} {field}{lengths};").unwrap();
            writeln!(
                self.layout_checks,
                "const _: () = assert!(offset_of!({name}, {field}).is_multiple_of({alignment}));"
            )
            .unwrap();
            widest = widest.max(alignment);
        }
        writeln!(self.glsl, "}};").unwrap();
        writeln!(self.layout_checks, "const _: () = assert!(size_of::<{name}>().is_multiple_of({widest}));").unwrap();
        self.alignments.insert(name.to_string(), widest);
    }

    /// The GLSL type, its array lengths, and its alignment.
    fn translate(&self, rust: &syn::Type) -> (String, String, usize) {
        let (kind, alignment) = match text(rust).as_str() {
            "u32" => ("uint", 4),
            "f32" => ("float", 4),
            "Vec2" => ("vec2", 8),
            "UVec2" => ("uvec2", 8),
            "Vec3" | "[f32 ; 3]" => ("vec3", 16),
            "[i32 ; 3]" => ("ivec3", 16),
            "Vec4" | "[f32 ; 4]" => ("vec4", 16),
            "UVec4" => ("uvec4", 16),
            "Mat4" => ("mat4", 16),
            other => {
                let syn::Type::Array(array) = rust else {
                    let alignment = self
                        .alignments
                        .get(other)
                        .unwrap_or_else(|| panic!("GLSL needs {other} defined before its use"));
                    return (other.into(), String::new(), *alignment);
                };
                let (kind, lengths, alignment) = self.translate(&array.elem);
                return (kind, format!("[{}]{lengths}", text(&array.len)), alignment);
            }
        };
        (kind.into(), String::new(), alignment)
    }
}

fn text(tokens: &impl ToTokens) -> String {
    tokens.to_token_stream().to_string()
}

/// `PassFirst` to `PASS_FIRST`.
fn shout(camel: &str) -> String {
    let letters =
        camel.char_indices().flat_map(|(at, letter)| [(at > 0 && letter.is_uppercase()).then_some('_'), Some(letter)]);
    letters.flatten().collect::<String>().to_uppercase()
}
