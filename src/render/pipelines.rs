//! The pipelines, each made when it is first wanted. They all share one layout.

use std::{
    cell::RefCell,
    collections::{HashMap, hash_map::Entry},
};

use super::layout::{Pass, Push};
use crate::{
    Result,
    gpu::{Commands, Gpu, Pipeline, PipelineLayout, RasterState, SetLayout, Shader},
};

/// The specialization constants of the rasterizers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct Specialization {
    pub group_size: u32,
    pub task_group_size: u32,
    pub masks: bool,
    pub count_overdraw: bool,
    pub clusters_a_group: u32,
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
                // In the order of their ids. The task size sets both a workgroup and an array.
                let constants = [
                    with.group_size,
                    with.task_group_size,
                    with.masks.into(),
                    with.count_overdraw.into(),
                    with.task_group_size,
                    with.clusters_a_group,
                ];
                entry.insert(Pipeline::new(
                    &self.layout,
                    shaders,
                    &constants,
                    RasterState { writes_depth: !with.masks },
                )?)
            }
        };
        cmd.bind(pipeline, &self.layout, &Push { pass: pass as u32, argument });
        Ok(())
    }
}
