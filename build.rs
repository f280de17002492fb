//! Compiles `glsl/` to SPIR-V, and writes the header that gives shaders the host's structs and constants.

use std::{env, fmt::Write, fs, path::Path};

use quote::ToTokens;
use shaderc::ShaderKind;

/// Their `#[repr(C)]` structs, `#[repr(u32)]` enums and numeric constants make up `host.glsl`.
const SHARED_WITH_SHADERS: [&str; 5] =
    ["src/asset/node.rs", "src/asset/cluster.rs", "src/stream/layout.rs", "src/render/layout.rs", "src/render/show.rs"];

fn main() {
    let out = env::var("OUT_DIR").unwrap();
    let out = Path::new(&out);
    let mut header = Header::default();
    for path in SHARED_WITH_SHADERS {
        println!("cargo::rerun-if-changed={path}");
        syn::parse_file(&fs::read_to_string(path).unwrap()).unwrap().items.iter().for_each(|item| header.add(item));
    }
    fs::write(out.join("host.glsl"), &header.glsl).unwrap();

    println!("cargo::rerun-if-changed=glsl");
    let mut rust = header.layout_checks;
    let mut sources: Vec<_> = fs::read_dir("glsl").unwrap().map(|entry| entry.unwrap().path()).collect();
    sources.sort();
    let mut constants = Vec::new();
    for source in sources {
        let (kind, stage) = match source.extension().and_then(|extension| extension.to_str()) {
            Some("comp") => (ShaderKind::Compute, "COMPUTE"),
            Some("task") => (ShaderKind::Task, "TASK_EXT"),
            Some("mesh") => (ShaderKind::Mesh, "MESH_EXT"),
            Some("vert") => (ShaderKind::Vertex, "VERTEX"),
            Some("frag") => (ShaderKind::Fragment, "FRAGMENT"),
            _ => continue,
        };
        let name = source.file_name().unwrap().to_str().unwrap();
        fs::write(out.join(format!("{name}.spv")), compile(&source, kind, &header.glsl)).unwrap();
        let constant = name.replace('.', "_").to_uppercase();
        let fields = format!("name: {name:?}, stage: ShaderStageFlags::{stage}, spirv: include_bytes!(\"{name}.spv\")");
        writeln!(rust, "pub const {constant}: Shader = Shader {{ {fields} }};").unwrap();
        constants.push(constant);
    }
    writeln!(rust, "#[cfg(test)]\nconst ALL: &[Shader] = &[{}];", constants.join(", ")).unwrap();
    fs::write(out.join("shaders.rs"), rust).unwrap();
}

fn compile(source: &Path, kind: ShaderKind, host_header: &str) -> Vec<u8> {
    let mut options = shaderc::CompileOptions::new().unwrap();
    options.set_target_env(shaderc::TargetEnv::Vulkan, shaderc::EnvVersion::Vulkan1_3 as u32);
    options.set_optimization_level(shaderc::OptimizationLevel::Performance);
    options.set_warnings_as_errors();
    options.set_include_callback(|name, _, _, _| {
        let content = match name {
            "host.glsl" => host_header.to_owned(),
            _ => fs::read_to_string(Path::new("glsl/include").join(name)).map_err(|cause| cause.to_string())?,
        };
        Ok(shaderc::ResolvedInclude { resolved_name: name.to_owned(), content })
    });
    let (compiler, text) = (shaderc::Compiler::new().unwrap(), fs::read_to_string(source).unwrap());
    let spirv = compiler.compile_into_spirv(&text, kind, source.to_str().unwrap(), "main", Some(&options));
    spirv.unwrap_or_else(|errors| panic!("{errors}")).as_binary_u8().to_vec()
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
                for (value, variant) in choice.variants.iter().enumerate() {
                    writeln!(
                        self.glsl,
                        "const uint {} = {value};",
                        shout(&format!("{}{}", choice.ident, variant.ident))
                    )
                    .unwrap();
                }
            }
            syn::Item::Struct(record) if has_repr(&record.attrs) => self.add_struct(record),
            _ => {}
        }
    }

    fn add_struct(&mut self, record: &syn::ItemStruct) {
        let (name, mut widest) = (&record.ident, 4);
        writeln!(self.glsl, "struct {name} {{").unwrap();
        for field in &record.fields {
            let ((kind, lengths, alignment), field) = (self.translate(&field.ty), text(&field.ident));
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
