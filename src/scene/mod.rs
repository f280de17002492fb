//! Instances, cameras and light. No Vulkan.

mod actor;
mod bounds;
mod camera;
mod capture;
mod doubts;
mod environment;
mod framing;
mod image_light;
mod intrinsics;
mod islands;
mod lighting;
mod placement;
mod posing;
mod slots;
mod stamp;
mod surroundings;
mod survey;
mod surveyed;
mod world;

pub(crate) use actor::{Stance, posed_bounds};
pub use bounds::Bounds;
pub use camera::{Camera, Projection, Span};
pub use capture::{Capture, CaptureOptions, CapturedView};
pub use environment::Environment;
pub(crate) use environment::{BLUR_LEVELS, BLUR_RATIO, PackedMap};
pub use intrinsics::Intrinsics;
pub use lighting::{Background, Lighting};
pub(crate) use placement::{Appearance, SceneMesh};
pub use placement::{InstanceId, MeshId, Placement};
pub(crate) use stamp::Stamp;
pub(crate) use surroundings::Surroundings;
pub use world::Scene;
