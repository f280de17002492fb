//! Meshlets as they wait in memory for their level's turn, when they are most of what the bake holds.
//!
//! Few meshes have all of tangents, colours and two sets of UVs, so about half of a vertex or a witness is constant.

use std::marker::PhantomData;

use bytemuck::Pod;

use super::{
    evidence::{Evidence, Witness},
    keeper::KeptMeshlet,
    lanes::set_lanes,
    patch::{Meshlet, Vertex},
};

pub(super) struct CompactMeshlet {
    vertices: CompactList<Vertex>,
    witnesses: CompactList<Witness>,
    /// It has neither.
    rest: Meshlet,
}

impl CompactMeshlet {
    pub fn new(meshlet: Meshlet) -> Self {
        let Meshlet { vertices, triangles, evidence } = meshlet;
        let witnesses = CompactList::new(&evidence.witnesses);
        let rest =
            Meshlet { vertices: Vec::new(), triangles, evidence: Evidence { witnesses: Vec::new(), ..evidence } };
        Self { vertices: CompactList::new(&vertices), witnesses, rest }
    }

    pub fn expand(self) -> Meshlet {
        let evidence = Evidence { witnesses: self.witnesses.expand(), ..self.rest.evidence };
        Meshlet { vertices: self.vertices.expand(), triangles: self.rest.triangles, evidence }
    }

    /// For each vertex.
    pub fn points(&self) -> impl Iterator<Item = u32> {
        self.vertices.column(std::mem::offset_of!(Vertex, point) / size_of::<u32>())
    }
}

impl KeptMeshlet for CompactMeshlet {
    fn triangle_count(&self) -> usize {
        self.rest.triangles.len()
    }
}

/// A table with a row for each item and a column for each word of that. A column that never changes is kept once.
struct CompactList<T> {
    rows: usize,
    /// A bit for each column.
    varying: u32,
    /// The first row, and then each column that varies.
    words: Box<[u32]>,
    item: PhantomData<T>,
}

impl<T: Pod> CompactList<T> {
    const COLUMNS: usize = size_of::<T>() / size_of::<u32>();

    fn new(items: &[T]) -> Self {
        let table: &[u32] = bytemuck::cast_slice(items);
        let first = table.get(..Self::COLUMNS).unwrap_or_default();
        let mut changes = [0; u32::BITS as usize];
        for row in table.chunks_exact(Self::COLUMNS) {
            (0..Self::COLUMNS).for_each(|column| changes[column] |= row[column] ^ first[column]);
        }
        let varying = changes.iter().rev().fold(0, |bits, &change| (bits << 1) | u32::from(change != 0));
        let mut words = Vec::with_capacity(first.len() + varying.count_ones() as usize * items.len());
        words.extend_from_slice(first);
        for column in set_lanes(varying) {
            words.extend(table.chunks_exact(Self::COLUMNS).map(|row| row[column]));
        }
        Self { rows: items.len(), varying, words: words.into(), item: PhantomData }
    }

    /// Only for one that varies.
    fn stored(&self, column: usize) -> &[u32] {
        let before = (self.varying & ((1 << column) - 1)).count_ones() as usize;
        &self.words[Self::COLUMNS + before * self.rows..][..self.rows]
    }

    fn column(&self, column: usize) -> impl Iterator<Item = u32> {
        let stored = if self.varying & (1 << column) != 0 { self.stored(column) } else { &[] };
        (0..self.rows).map(move |row| stored.get(row).copied().unwrap_or_else(|| self.words[column]))
    }

    fn expand(&self) -> Vec<T> {
        let Some(first) = self.words.get(..Self::COLUMNS) else { return Vec::new() };
        let mut items = vec![bytemuck::cast_slice(first)[0]; self.rows];
        let table: &mut [u32] = bytemuck::cast_slice_mut(&mut items);
        for column in set_lanes(self.varying) {
            table.chunks_exact_mut(Self::COLUMNS).zip(self.stored(column)).for_each(|(row, &word)| row[column] = word);
        }
        items
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_list_comes_back_whole_and_keeps_constant_columns_once() {
        for rows in 0..5u32 {
            let items: Vec<[u32; 4]> = (0..rows).map(|row| [7, row, 0, row / 3]).collect();
            let list = CompactList::new(&items);
            assert_eq!(list.expand(), items);
            assert!((0..4).all(|column| list.column(column).eq(items.iter().map(|item| item[column]))));
            assert_eq!(list.words.len(), [0, 4, 4 + 2, 4 + 3, 4 + 2 * 4][rows as usize]);
        }
    }
}
