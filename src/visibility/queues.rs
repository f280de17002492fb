//! The storage of a group's work queues, and its growth.

use std::ops::Range;

use bytemuck::Zeroable;
use glam::UVec2;

use super::{
    layout::*,
    plan::{FEW_LEAVES, Options},
    variant::Traversal,
};
use crate::{
    Error, QueueLimit, Result,
    asset::{MAX_HIERARCHY_DEPTH, NODE_WIDTH},
    gpu::{Buffer, Commands, Gpu},
    resident::layout::DISPATCH_ROW,
};

/// A kind of queue, and how much of it there can be.
struct Kind {
    name: &'static str,
    /// It may have an entry for every so many bytes that the device can bind. Others share its buffer.
    bytes: usize,
    /// A pixel has 25 bits for a slot of the visible queues, over both passes; a dispatch has 65,535 rows.
    most: usize,
}

const VISIBLE_SLOTS: usize = 1 << (32 - PIXEL_TRIANGLE_BITS);
const DISPATCH_GROUPS: usize = DISPATCH_ROW as usize * 65535;
const SOFTWARE_ENTRIES: usize = 6 << 20;
/// Tiny clusters and those of splats share these. The splats get half, unless the scene has none as yet.
const TINY_AND_SPLAT_ENTRIES: usize = 4 << 20;
const HARDWARE_ENTRIES: usize = MAX_DRAWS * DRAW_GROUPS as usize;
const MASKED_ENTRIES: usize = HARDWARE_ENTRIES / 2;
/// In the order of [`Queue`].
const KINDS: [Kind; Queue::Nodes as usize + 1] = [
    Kind { name: "hidden instances", bytes: 4, most: 1 << 29 },
    Kind { name: "candidate clusters", bytes: 2 * 8, most: 1 << 27 },
    Kind { name: "software clusters", bytes: 8 * 8, most: SOFTWARE_ENTRIES },
    Kind { name: "tiny software clusters", bytes: 8 * 8, most: TINY_AND_SPLAT_ENTRIES },
    Kind { name: "masked software clusters", bytes: 16 * 8, most: MASKED_ENTRIES },
    Kind { name: "clusters of splats", bytes: 16 * 8, most: TINY_AND_SPLAT_ENTRIES / 2 },
    Kind { name: "hardware clusters", bytes: 8 * 8, most: HARDWARE_ENTRIES },
    Kind { name: "masked hardware clusters", bytes: 16 * 8, most: MASKED_ENTRIES },
    Kind { name: "large triangles", bytes: size_of::<LargeTriangle>(), most: DISPATCH_GROUPS },
    Kind { name: "bins of large triangles", bytes: 4 * 8, most: DISPATCH_GROUPS },
    Kind { name: "bins of large masked triangles and splats", bytes: 4 * 8, most: DISPATCH_GROUPS },
    Kind { name: "segments of thin triangles", bytes: 4 * 8, most: 1 << 29 },
    Kind { name: "segments of masked triangles", bytes: 4 * 8, most: 1 << 29 },
    Kind { name: "nodes", bytes: 3 * 8, most: 1 << 27 },
];
const _: () =
    assert!(2 * (SOFTWARE_ENTRIES + TINY_AND_SPLAT_ENTRIES + HARDWARE_ENTRIES + 2 * MASKED_ENTRIES) <= VISIBLE_SLOTS);

/// The kinds that lie one after another in the visible queue's buffer, and those that do in the bins'.
const VISIBLE_KINDS: Range<usize> = Queue::Software as usize..Queue::Large as usize;
const BIN_KINDS: Range<usize> = Queue::Bins as usize..Queue::MaskedSegments as usize + 1;

/// Queues that start with this many entries or more are also given the room that the instances are sure to need.
pub const USUAL_QUEUE_ENTRIES: u32 = 1 << 18;
const PASSES: [Pass; PASS_COUNT] = [Pass::First, Pass::Second, Pass::Pre];
/// Until a frame of the scene has been reviewed: only the first pass has much to draw.
const ASSUMED_CLUSTERS: [u32; PASS_COUNT] = [u32::MAX, 0, 0];

/// Entries for each kind of queue.
pub type Capacities = [u32; KINDS.len()];

pub(super) struct Queues {
    pub instances: Buffer,
    pub nodes: Buffer,
    pub candidates: Buffer,
    pub visible: Buffer,
    pub large: Buffer,
    pub bins: Buffer,
    capacities: Capacities,
    /// What the next frame will have.
    wanted: Capacities,
    limits: Capacities,
    /// What they started with.
    first_entries: u32,
    /// The node queue must be all zeros between frames. It is not when new, or after traversal gave up.
    needs_clearing: bool,
    /// Frames before this one were recorded before the clearing, and may have met stale nodes.
    first_sound_frame: u64,
    /// In each pass of the last frame that was reviewed.
    software_clusters: [u32; PASS_COUNT],
}

impl Queues {
    pub fn new(gpu: &Gpu, options: &Options, views: u32) -> Result<Self> {
        let limits = limits(gpu, options);
        Self::with_capacities(gpu, first_capacities(options, views, limits), limits, options.queue_entries)
    }

    fn with_capacities(gpu: &Gpu, capacities: Capacities, limits: Capacities, first_entries: u32) -> Result<Self> {
        let entries = |queue: Queue| capacities[queue as usize] as usize;
        let sum = |kinds: Range<usize>| capacities[kinds].iter().sum::<u32>() as usize;
        Ok(Self {
            instances: Buffer::storage::<u32>(gpu, "instance queue", entries(Queue::Instances))?,
            nodes: Buffer::storage::<u64>(gpu, "node queue", 3 * entries(Queue::Nodes))?,
            candidates: Buffer::storage::<UVec2>(gpu, "candidate queue", 2 * entries(Queue::Candidates))?,
            visible: Buffer::storage::<UVec2>(gpu, "visible queue", 2 * sum(VISIBLE_KINDS))?,
            large: Buffer::storage::<LargeTriangle>(gpu, "large triangle queue", entries(Queue::Large))?,
            bins: Buffer::storage::<UVec2>(gpu, "bin queue", sum(BIN_KINDS))?,
            capacities,
            wanted: capacities,
            limits,
            first_entries,
            needs_clearing: true,
            first_sound_frame: 0,
            software_clusters: ASSUMED_CLUSTERS,
        })
    }

    /// Has the next frame start with an empty node queue, whatever the last has left there.
    pub fn forget_nodes(&mut self) {
        self.needs_clearing = true;
    }

    pub fn capacities(&self) -> Capacities {
        self.capacities
    }

    /// As of a few frames ago.
    pub fn software_clusters(&self, pass: Pass) -> u32 {
        self.software_clusters[pass as usize]
    }

    /// Gives the queues the sizes that are wanted by now.
    pub fn prepare(&mut self, cmd: &mut Commands, options: &Options, views: u32) -> Result<()> {
        self.limits = limits(cmd.gpu, options);
        if options.scene.is_new || options.queue_entries != self.first_entries {
            self.wanted = first_capacities(options, views, self.limits);
            self.first_entries = options.queue_entries;
            self.software_clusters = ASSUMED_CLUSTERS;
        }
        self.wanted = std::array::from_fn(|kind| self.wanted[kind].min(self.limits[kind]));
        if self.wanted != self.capacities {
            let resized = Self::with_capacities(cmd.gpu, self.wanted, self.limits, self.first_entries)?;
            cmd.replace(self, Self { first_sound_frame: self.first_sound_frame, ..resized });
        }
        // A persistent worker that gave up has left nodes behind, which the host may not know yet. They must not meet
        // an instance that has another mesh by now.
        let is_persistent = options.variant.traversal == Traversal::Persistent;
        self.needs_clearing |= is_persistent && options.scene.has_come_or_gone;
        if std::mem::take(&mut self.needs_clearing) {
            cmd.zero(&self.nodes);
        }
        Ok(())
    }

    /// The prepass is over before the first pass starts, so it borrows that one's room.
    pub fn regions(&self) -> [[Region; QUEUE_COUNT]; PASS_COUNT] {
        let sum = |kinds: Range<usize>| self.capacities[kinds].iter().sum::<u32>();
        let nodes = self.capacities[Queue::Nodes as usize];
        PASSES.map(|pass| {
            let second = u32::from(pass == Pass::Second);
            let mut regions = [Region::zeroed(); QUEUE_COUNT];
            for (kind, capacity) in self.capacities.into_iter().enumerate() {
                // The second pass's candidates and visible clusters lie after the first's, which are still there.
                let start = match kind {
                    _ if kind == Queue::Candidates as usize => second * capacity,
                    _ if VISIBLE_KINDS.contains(&kind) => second * sum(VISIBLE_KINDS) + sum(VISIBLE_KINDS.start..kind),
                    _ if BIN_KINDS.contains(&kind) => sum(BIN_KINDS.start..kind),
                    _ => 0,
                };
                regions[kind] = Region { start, capacity };
            }
            // Levels take turns in two regions. A third keeps the nodes that wait for the second pass.
            for level in 0..MAX_HIERARCHY_DEPTH {
                let region = if level == 0 { 2 * second } else { level as u32 % 2 };
                regions[Queue::Nodes as usize + level] = Region { start: region * nodes, capacity: nodes };
            }
            regions
        })
    }

    /// Plans for the queues that were filling up in a frame that had `capacities`, and counts those that overflowed.
    /// `frames` runs from that frame to the next one to be recorded.
    pub fn review(&mut self, counters: &Counters, capacities: Capacities, frames: Range<u64>) -> Result<u32> {
        let met_stale_nodes = frames.start < self.first_sound_frame;
        self.software_clusters = counters.clusters.map(|drawn| drawn[Rasterizer::Software as usize]);
        let mut exceeded = None;
        for QueueUse { pass, kind, state } in uses(counters) {
            if gave_up(state, capacities[kind]) {
                self.needs_clearing = true;
                self.first_sound_frame = frames.end;
            }
            if pass != Pass::Pre && state.count > self.limits[kind] {
                exceeded = exceeded.or(Some(kind));
            }
            if state.count > self.wanted[kind] / 2 {
                self.wanted[kind] = state.count.saturating_mul(4).min(self.limits[kind]);
            }
        }
        match exceeded {
            Some(kind) => Err(Error::TooDetailed(QueueLimit { items: KINDS[kind].name, most: self.limits[kind] })),
            None => Ok(count_overflows(counters, capacities) + u32::from(met_stale_nodes)),
        }
    }
}

/// The queues that lost something in a frame that had `capacities`.
pub fn count_overflows(counters: &Counters, capacities: Capacities) -> u32 {
    // The prepass only finds occluders, so what it drops does no harm.
    let overflowed = |&QueueUse { pass, kind, state }: &QueueUse| {
        gave_up(state, capacities[kind]) || (pass != Pass::Pre && state.count > capacities[kind])
    };
    uses(counters).filter(overflowed).count() as u32
}

/// One queue in one pass.
struct QueueUse<'a> {
    pass: Pass,
    /// Indexes [`KINDS`].
    kind: usize,
    state: &'a QueueState,
}

fn uses(counters: &Counters) -> impl Iterator<Item = QueueUse<'_>> {
    PASSES.into_iter().zip(&counters.queues).flat_map(|(pass, states)| {
        let states = states.iter().enumerate();
        states.map(move |(queue, state)| QueueUse { pass, kind: queue.min(Queue::Nodes as usize), state })
    })
}

/// Whether persistent workers left some of a queue's items undone.
fn gave_up(state: &QueueState, capacity: u32) -> bool {
    state.claimed > 0 && state.finished < state.count.min(capacity)
}

fn limits(gpu: &Gpu, options: &Options) -> Capacities {
    let binding = gpu.adapter().limits.storage_buffer_bytes as usize;
    let mut limits = KINDS.map(|kind| kind.most.min(binding / kind.bytes) as u32);
    if !options.scene.features.splats {
        limits[Queue::SoftwareSplats as usize] = limits[Queue::SoftwareSplats as usize].min(USUAL_QUEUE_ENTRIES);
    }
    limits[Queue::SoftwareTiny as usize] -= limits[Queue::SoftwareSplats as usize];
    limits.map(|limit| limit.min(options.most_queue_entries))
}

fn first_capacities(options: &Options, views: u32, limits: Capacities) -> Capacities {
    let entries = options.queue_entries;
    let instances = options.scene.instance_count;
    let mut capacities = [entries; KINDS.len()];
    if entries >= USUAL_QUEUE_ENTRIES {
        // A near instance queues all the children of its root, and a far one one for each view.
        let roots = instances.saturating_mul(views.max(NODE_WIDTH as u32));
        capacities[Queue::Instances as usize] = entries.max(instances.saturating_mul(views));
        // With no instance cull, any leaf may be kept for the second pass.
        let leaves = options.scene.leaves_in(views);
        capacities[Queue::Nodes as usize] =
            entries.max(if leaves <= FEW_LEAVES { roots.max(leaves as u32) } else { roots });
    }
    std::array::from_fn(|kind| capacities[kind].min(limits[kind]))
}
