//! The culling passes: instances, then the nodes of their hierarchies, then clusters.

use std::sync::Arc;

use glam::UVec3;

use super::{group::ViewGroup, layout::*, plan::Occluders, shaders::*};
use crate::{
    Result,
    gpu::{Commands, Interface, PipelineLayout, Pipelines, Specialization},
    resident::layout::{SceneBinding, in_rows},
};

/// More workers than this only crowd the shared queue's counters.
const PERSISTENT_GROUPS: u32 = 128;

fn constants(views: &ViewGroup) -> Specialization {
    views.plan.for_culling(views.constants())
}

pub(super) const INSTANCE_CULL: Interface = Interface {
    shaders: &[CULL_INSTANCES_COMP],
    reads: &[
        &ViewBinding::PageMasks,
        &SceneBinding::Instances,
        &SceneBinding::PreviousInstances,
        &SceneBinding::Poses,
        &SceneBinding::JointSets,
        &SceneBinding::Meshes,
        &SceneBinding::Nodes,
        &SceneBinding::Leaves,
        &SceneBinding::ChildStates,
        &ViewBinding::Frame,
        &ViewBinding::Hzb,
        &ViewBinding::HzbLevels,
        &ViewBinding::MinSampler,
        &ViewBinding::PointSampler,
    ],
    writes: &[&ViewBinding::Scratch, &ViewBinding::History, &ViewBinding::InstanceQueue, &ViewBinding::NodeQueue],
};

/// Tests each instance in each view, and queues the roots of those that may show.
pub(super) struct InstanceCull(Pipelines);

impl InstanceCull {
    pub fn new(layout: &Arc<PipelineLayout>) -> Self {
        Self(Pipelines::new(layout, &INSTANCE_CULL))
    }

    pub fn record(&mut self, cmd: &mut Commands, views: &ViewGroup, pass: Pass) -> Result<()> {
        self.0.bind_compute(cmd, CULL_INSTANCES_COMP, constants(views), &PassPush::from(pass))?;
        // With a history, the second pass looks at every instance again, to bring that up to date.
        if pass == Pass::Second && views.plan.occluders != Occluders::History {
            views.dispatch_over(cmd, pass, Queue::Instances);
        } else {
            let groups = views.options().scene.instance_count.div_ceil(CULL_GROUP_SIZE);
            cmd.dispatch(views.in_each_view(in_rows(groups)));
        }
        Ok(())
    }
}

pub(super) const TRAVERSAL: Interface = Interface {
    shaders: &[CULL_NODES_BY_LEVEL_COMP, CULL_NODES_PERSISTENT_COMP, CULL_NODES_FLAT_COMP, CULL_NODES_DIRECT_COMP],
    reads: &[
        &SceneBinding::Instances,
        &SceneBinding::PreviousInstances,
        &SceneBinding::Poses,
        &SceneBinding::JointSets,
        &SceneBinding::Meshes,
        &SceneBinding::Nodes,
        &SceneBinding::Leaves,
        &SceneBinding::ChildStates,
        &SceneBinding::GroupStates,
        &SceneBinding::PageTable,
        &ViewBinding::Frame,
        &ViewBinding::Hzb,
        &ViewBinding::HzbLevels,
        &ViewBinding::MinSampler,
        &ViewBinding::PointSampler,
    ],
    writes: &[
        &ViewBinding::PageMasks,
        &SceneBinding::Feedback,
        &ViewBinding::Scratch,
        &ViewBinding::NodeQueue,
        &ViewBinding::CandidateQueue,
    ],
};

/// Walks the hierarchies down to the cut, and queues the clusters of the leaves that it reaches.
pub(super) struct NodeCull(Pipelines);

impl NodeCull {
    pub fn new(layout: &Arc<PipelineLayout>) -> Self {
        Self(Pipelines::new(layout, &TRAVERSAL))
    }

    pub fn record_level(&mut self, cmd: &mut Commands, views: &ViewGroup, pass: Pass, level: u32) -> Result<()> {
        self.0.bind_compute(cmd, CULL_NODES_BY_LEVEL_COMP, constants(views), &PassPush { level, ..pass.into() })?;
        views.dispatch_over_level(cmd, pass, level);
        Ok(())
    }

    pub fn record_flat(&mut self, cmd: &mut Commands, views: &ViewGroup, pass: Pass) -> Result<()> {
        self.0.bind_compute(cmd, CULL_NODES_FLAT_COMP, constants(views), &PassPush::from(pass))?;
        views.dispatch_over(cmd, pass, Queue::Nodes);
        Ok(())
    }

    /// Flat traversal with no instance cull before it. The second pass has only what the first has kept.
    pub fn record_direct(&mut self, cmd: &mut Commands, views: &ViewGroup, pass: Pass) -> Result<()> {
        if pass == Pass::Second {
            return self.record_flat(cmd, views, pass);
        }
        self.0.bind_compute(cmd, CULL_NODES_DIRECT_COMP, constants(views), &PassPush::from(pass))?;
        let scene = views.options().scene;
        let groups = (scene.instance_count * scene.most_leaves).div_ceil(CULL_GROUP_SIZE);
        cmd.dispatch(views.in_each_view(in_rows(groups)));
        Ok(())
    }

    pub fn record_all_levels(&mut self, cmd: &mut Commands, views: &ViewGroup, pass: Pass) -> Result<()> {
        self.0.bind_compute(cmd, CULL_NODES_PERSISTENT_COMP, constants(views), &PassPush::from(pass))?;
        cmd.dispatch(UVec3::new(PERSISTENT_GROUPS, 1, 1));
        Ok(())
    }
}

pub(super) const CLUSTER_CULL: Interface = Interface {
    shaders: &[CULL_CLUSTERS_COMP],
    reads: &[
        &SceneBinding::Instances,
        &SceneBinding::PreviousInstances,
        &SceneBinding::Poses,
        &SceneBinding::JointSets,
        &SceneBinding::Meshes,
        &SceneBinding::Materials,
        &SceneBinding::GroupStates,
        &SceneBinding::Pool,
        &ViewBinding::Frame,
        &ViewBinding::Hzb,
        &ViewBinding::HzbLevels,
        &ViewBinding::MinSampler,
        &ViewBinding::PointSampler,
    ],
    writes: &[
        &ViewBinding::PageMasks,
        &SceneBinding::Feedback,
        &ViewBinding::Scratch,
        &ViewBinding::CandidateQueue,
        &ViewBinding::VisibleQueue,
    ],
};

/// Keeps the candidates that are on the cut and may show, and lists each for a rasterizer.
pub(super) struct ClusterCull(Pipelines);

impl ClusterCull {
    pub fn new(layout: &Arc<PipelineLayout>) -> Self {
        Self(Pipelines::new(layout, &CLUSTER_CULL))
    }

    pub fn record(&mut self, cmd: &mut Commands, views: &ViewGroup, pass: Pass) -> Result<()> {
        self.0.bind_compute(cmd, CULL_CLUSTERS_COMP, constants(views), &views.push_for(pass))?;
        views.dispatch_over(cmd, pass, Queue::Candidates);
        Ok(())
    }
}
