//! An array that the host edits and the device reads.

use std::{collections::BTreeSet, ops::Range};

use bytemuck::Pod;
use range_alloc::RangeAllocator;

use super::{Buffer, Commands, Gpu};
use crate::Result;

/// Edits are uploaded in whole runs of this many entries.
const RUN: usize = 256;

pub(crate) struct Table<T> {
    name: &'static str,
    entries: Vec<T>,
    free: RangeAllocator<u32>,
    edited_runs: BTreeSet<usize>,
    buffer: Buffer,
}

impl<T: Pod> Table<T> {
    pub fn new(gpu: &Gpu, name: &'static str) -> Result<Self> {
        let buffer = Buffer::storage::<T>(gpu, name, RUN)?;
        Ok(Self {
            name,
            entries: Vec::new(),
            free: RangeAllocator::new(0..u32::MAX),
            edited_runs: BTreeSet::new(),
            buffer,
        })
    }

    pub fn buffer(&self) -> &Buffer {
        &self.buffer
    }

    pub fn len(&self) -> usize {
        self.entries.len()
    }

    /// Finds room for `values`, of which there is at least one.
    pub fn insert(&mut self, values: impl ExactSizeIterator<Item = T>) -> Range<u32> {
        let range = self.free.allocate_range(values.len() as u32).expect("memory runs out before indices do");
        let (start, end) = (range.start as usize, range.end as usize);
        self.entries.resize(self.entries.len().max(end), T::zeroed());
        self.entries[start..end].iter_mut().zip(values).for_each(|(entry, value)| *entry = value);
        self.edited_runs.extend(start / RUN..end.div_ceil(RUN));
        range
    }

    pub fn remove(&mut self, range: Range<u32>) {
        self.free.free_range(range);
    }

    /// Grows the table if it must.
    pub fn set(&mut self, index: u32, value: T) {
        let index = index as usize;
        if index >= self.entries.len() {
            self.entries.resize(index + 1, T::zeroed());
        }
        self.entries[index] = value;
        self.edited_runs.insert(index / RUN);
    }

    pub fn upload(&mut self, cmd: &mut Commands) -> Result<()> {
        let edited_runs = std::mem::take(&mut self.edited_runs);
        if self.entries.len() > self.buffer.capacity::<T>() {
            cmd.replace(
                &mut self.buffer,
                Buffer::storage_with_spare::<T>(cmd.gpu, self.name, self.entries.len(), self.entries.len() / 4)?,
            );
            return cmd.load(&self.buffer, 0, bytemuck::cast_slice(&self.entries));
        }
        // Each copy costs the GPU microseconds, however short it is.
        for neighbours in Vec::from_iter(edited_runs).chunk_by(|a, b| a + 1 == *b) {
            let start = neighbours[0] * RUN;
            let edited = &self.entries[start..self.entries.len().min(start + neighbours.len() * RUN)];
            cmd.upload(&self.buffer, (start * size_of::<T>()) as u64, bytemuck::cast_slice(edited))?;
        }
        Ok(())
    }
}

impl<T> std::ops::Index<u32> for Table<T> {
    type Output = T;

    fn index(&self, index: u32) -> &T {
        &self.entries[index as usize]
    }
}
