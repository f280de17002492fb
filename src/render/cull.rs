//! Culling: instances, then the hierarchy's nodes, then clusters.

use glam::UVec2;

use super::{layout::*, passes::Passes, shaders, view::Guess};
use crate::{Result, gpu::Commands};

/// More workers than this only crowd the shared queue's counters.
const PERSISTENT_GROUPS: u32 = 128;

impl Passes<'_> {
    pub fn cull_instances(&self, cmd: &mut Commands, pass: Pass) -> Result<()> {
        self.bind_culling(cmd, shaders::CULL_INSTANCES_COMP, pass, 0)?;
        if pass == Pass::Second && self.plan.guess != Guess::History {
            self.dispatch_queue(cmd, pass, Queue::Instances as usize);
        } else {
            cmd.dispatch(rows_of_groups(self.plan.uniforms.instance_count));
        }
        Ok(())
    }

    pub fn cull_level(&self, cmd: &mut Commands, pass: Pass, level: u32) -> Result<()> {
        self.bind_culling(cmd, shaders::CULL_NODES_LEVEL_COMP, pass, level)?;
        self.dispatch_queue(cmd, pass, Queue::Nodes as usize + level as usize);
        Ok(())
    }

    pub fn cull_all_levels(&self, cmd: &mut Commands, pass: Pass) -> Result<()> {
        self.bind_culling(cmd, shaders::CULL_NODES_PERSISTENT_COMP, pass, 0)?;
        cmd.dispatch(UVec2::new(PERSISTENT_GROUPS, 1));
        Ok(())
    }

    pub fn cull_clusters(&self, cmd: &mut Commands, pass: Pass) -> Result<()> {
        self.bind_culling(cmd, shaders::CULL_CLUSTERS_COMP, pass, 0)?;
        self.dispatch_queue(cmd, pass, Queue::Candidates as usize);
        Ok(())
    }
}

/// The dispatch that gives each of `items` a thread.
pub(super) fn rows_of_groups(items: u32) -> UVec2 {
    let groups = items.div_ceil(CULL_GROUP_SIZE);
    UVec2::new(groups.min(DISPATCH_ROW), groups.div_ceil(DISPATCH_ROW))
}
