//! One scene on show: its renderer, its camera, and the samples gathered while nothing moves.

use vkgrit::{
    Camera, Gpu, Pixels, Renderer, Result, Scene, Settings,
    glam::Vec2,
    gpu::Canvas,
    image::RgbaImage,
    render::{FrameReport, Sample, Show},
    scene::InstanceId,
};

use super::navigator::Navigator;

/// Past this many, old samples fade as new ones come.
const MOST_SAMPLES: u32 = 255;

/// What the panel and the keys can set.
#[derive(Clone, PartialEq)]
pub struct Choices {
    pub settings: Settings,
    pub is_frozen: bool,
    pub is_smooth: bool,
}

pub struct Stage {
    renderer: Renderer,
    pub navigator: Navigator,
    /// The camera that goes on culling.
    pub frozen: Option<Camera>,
    pub picked: Option<InstanceId>,
    pub source_triangles: u64,
    pub instances: usize,
    is_smooth: bool,
    /// The camera whose samples are in the picture, and the next of them.
    gathering: Option<(Camera, Sample)>,
}

/// Every method but [`Self::draw`] that takes `&mut self` and can fail needs all frames to have ended.
impl Stage {
    /// Draws one frame, so that a scene that the device cannot hold fails here.
    pub fn new(gpu: &Gpu, scene: Scene, settings: Settings, camera: Camera) -> Result<Self> {
        let (source_triangles, instances) = (scene.source_triangles(), scene.instances().count());
        let mut renderer = Renderer::new(gpu, scene, settings)?;
        renderer.render(&camera)?;
        let navigator = Navigator::new(camera, renderer.scene().bounds(), &renderer.read_depth()?);
        Ok(Self {
            renderer,
            navigator,
            frozen: None,
            picked: None,
            source_triangles,
            instances,
            is_smooth: true,
            gathering: None,
        })
    }

    pub fn replace_scene(&mut self, scene: Scene) -> Result<()> {
        let settings = self.renderer.settings().clone();
        let camera = scene.default_camera(settings.aspect());
        *self = Self { is_smooth: self.is_smooth, ..Self::new(self.renderer.gpu(), scene, settings, camera)? };
        Ok(())
    }

    pub fn renderer(&self) -> &Renderer {
        &self.renderer
    }

    pub fn choices(&self) -> Choices {
        let settings = self.renderer.settings().clone();
        Choices { settings, is_frozen: self.frozen.is_some(), is_smooth: self.is_smooth }
    }

    pub fn choose(&mut self, Choices { settings, is_frozen, is_smooth }: Choices) -> Result<()> {
        self.renderer.set_settings(settings)?;
        self.frozen = is_frozen.then(|| self.frozen.unwrap_or(self.navigator.camera));
        (self.is_smooth, self.gathering) = (is_smooth, None);
        // What is frozen is the last frame's HZB, so the frozen camera draws one with the new settings.
        self.renderer.freeze_culling(false);
        if let Some(camera) = &self.frozen {
            self.renderer.render_still(camera, 1)?;
            self.renderer.freeze_culling(true);
        }
        Ok(())
    }

    pub fn draw(&mut self, canvas: &Canvas) -> Result<()> {
        let camera = self.navigator.camera;
        let gathers = self.is_smooth && self.renderer.settings().show == Some(Show::Shaded);
        let (_, sample) = self.gathering.filter(|&(last, _)| last == camera).unwrap_or((camera, Sample::default()));
        let next = Sample { index: sample.index.wrapping_add(1), earlier: MOST_SAMPLES.min(sample.earlier + 1) };
        self.gathering = gathers.then_some((camera, next));
        // SAFETY: the presenter submits each frame in turn, and has fewer in flight than the renderer allows.
        unsafe {
            let outputs = self.renderer.record(canvas.commands(), &camera, sample)?;
            canvas.fill(outputs.picture.expect("the viewer always shows something").image, outputs.size);
        }
        Ok(())
    }

    pub fn take_reports(&mut self) -> Vec<FrameReport> {
        let reports = self.renderer.take_reports();
        // Samples share their shadows, so none is kept while detail is missing.
        if reports.iter().any(|report| !report.streaming.is_settled || report.overflows > 0) {
            self.gathering = None;
        }
        reports
    }

    /// Says what is at `place`, which runs from 0 to 1 across the picture. Only this frame pays for a G-buffer.
    pub fn pick(&mut self, place: Vec2) -> Result<String> {
        let settings = self.renderer.settings().clone();
        self.renderer.set_settings(Settings { gbuffer: true, ..settings.clone() })?;
        self.renderer.render_still(&self.navigator.camera, 1)?;
        let hit = value_at(&self.renderer.read_hits()?, place);
        self.renderer.set_settings(settings)?;
        self.gathering = None;

        let scene = self.renderer.scene();
        let found = hit.and_then(|hit| Some((hit, scene.instance_at(hit.instance)?)));
        self.picked = found.map(|(_, (instance, _))| instance);
        let Some((hit, (_, placed))) = found else { return Ok("picked nothing".into()) };
        let name = placed.name.as_deref().or_else(|| Some(&scene.mesh(placed.mesh)?.name));
        Ok(format!(
            "picked instance {}{}: cluster {:08x}, triangle {}, drawn by {} in the {} pass",
            hit.instance,
            name.filter(|name| !name.is_empty()).map(|name| format!(" {name:?}")).unwrap_or_default(),
            hit.cluster,
            hit.triangle,
            if hit.is_from_hardware { "hardware" } else { "software" },
            if hit.is_from_second_pass { "second" } else { "first" },
        ))
    }

    /// Turns to the surface at `place`, and orbits it from now on.
    pub fn focus(&mut self, place: Vec2) -> Result<()> {
        let depth = value_at(&self.renderer.read_depth()?, place);
        if depth > 0.0 {
            self.navigator.focus(place.as_dvec2(), depth.into(), self.renderer.settings().aspect());
        }
        Ok(())
    }

    pub fn frame_scene(&mut self) {
        self.navigator.frame(self.renderer.scene().bounds(), self.renderer.settings().aspect());
    }

    pub fn picture(&mut self) -> Result<RgbaImage> {
        self.renderer.read_picture()
    }
}

fn value_at<T: Copy>(pixels: &Pixels<T>, place: Vec2) -> T {
    let pixel = (place * pixels.size.as_vec2()).as_uvec2().min(pixels.size - 1);
    pixels.at(pixel.x, pixel.y)
}
