//! The pipelines, each made when it is first wanted. They all share one layout.

use std::{
    cell::RefCell,
    collections::{HashMap, hash_map::Entry},
};

use super::layout::{Constant, Pass, Push};
use crate::{
    Result,
    gpu::{Commands, Gpu, Pipeline, PipelineLayout, RasterState, SetLayout, Shader},
};

/// A value for each [`Constant`]. Those that a shader does not use are left at 0, so that it is compiled once.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct Specialization([u32; Constant::HzbGather as usize + 1]);

impl Specialization {
    pub fn with(mut self, constant: Constant, value: impl Into<u32>) -> Self {
        self.0[constant as usize] = value.into();
        self
    }
}

pub(super) struct Pipelines {
    pub layout: PipelineLayout,
    /// By the name of the first shader.
    made: RefCell<HashMap<(&'static str, Specialization), Pipeline>>,
}

impl Pipelines {
    pub fn new(gpu: &Gpu, view: &SetLayout, textures: &SetLayout) -> Result<Self> {
        Ok(Self {
            layout: PipelineLayout::new::<Push>(gpu, "every pass", &[view, textures])?,
            made: RefCell::default(),
        })
    }

    /// Binds a compute shader that has no specialization constants.
    pub fn bind(&self, cmd: &mut Commands, shader: Shader, pass: Pass, argument: u32) -> Result<()> {
        self.bind_specialized(cmd, &[shader], Specialization::default(), pass, argument)
    }

    pub fn bind_specialized(
        &self,
        cmd: &mut Commands,
        shaders: &[Shader],
        with: Specialization,
        pass: Pass,
        argument: u32,
    ) -> Result<()> {
        let mut made = self.made.borrow_mut();
        let pipeline = match made.entry((shaders[0].name, with)) {
            Entry::Occupied(entry) => entry.into_mut(),
            Entry::Vacant(entry) => {
                let raster = RasterState { writes_depth: with.0[Constant::Masks as usize] == 0 };
                entry.insert(Pipeline::new(&self.layout, shaders, &with.0, raster)?)
            }
        };
        cmd.bind(pipeline, &self.layout, &Push { pass: pass as u32, argument });
        Ok(())
    }
}
