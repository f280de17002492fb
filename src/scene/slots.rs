//! Values at stable indices, with a log of what has changed.
//!
//! A few values among very many each lie on a page of memory of their own, and fetching one costs more than all the
//! work on it. So a value that is edited leaves its slot for a dense list, the *desk*, and stays there for as long as
//! it is edited in every frame. There it remembers which was edited after it. A program that goes through its values
//! in the order of the last frame thus finds each next in line, and no slot is looked at.

/// The desk gives back its memory when it has room for over this many times its entries.
const MOST_ROOM_AN_ENTRY: usize = 64;

/// An index, and which of its occupants is meant.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Key {
    pub index: u32,
    generation: u32,
}

#[derive(Clone, Debug)]
enum Content<T> {
    Empty,
    Here(T),
    /// At this position.
    OnDesk(usize),
}

impl<T> Content<T> {
    fn here(&mut self) -> Option<&mut T> {
        if let Self::Here(value) = self { Some(value) } else { None }
    }
}

#[derive(Clone, Debug)]
struct Slot<T> {
    content: Content<T>,
    generation: u32,
    /// If so, its value is not on the desk: a slot is reported once.
    is_replaced: bool,
}

#[derive(Clone, Debug)]
pub(super) struct DeskEntry<T> {
    pub key: Key,
    pub value: T,
    edited_in: u32,
    /// The position of the entry that was edited next. It is a guess, to be checked by the key.
    successor: u32,
}

#[derive(Clone, Debug)]
pub(super) struct Slots<T> {
    slots: Vec<Slot<T>>,
    free: Vec<u32>,
    replaced: Vec<u32>,
    desk: Vec<DeskEntry<T>>,
    /// The position on the desk of the latest edit.
    latest: usize,
    frame: u32,
    /// The entries on the desk that have been edited in this frame.
    edited_count: usize,
}

impl<T> Default for Slots<T> {
    fn default() -> Self {
        let (slots, free, replaced, desk) = Default::default();
        Self { slots, free, replaced, desk, latest: 0, frame: 0, edited_count: 0 }
    }
}

impl<T> Slots<T> {
    /// One more than the greatest index ever used.
    pub fn end(&self) -> u32 {
        self.slots.len() as u32
    }

    pub fn insert(&mut self, value: T) -> Key {
        let index = self.free.pop().unwrap_or_else(|| {
            self.slots.push(Slot { content: Content::Empty, generation: 0, is_replaced: false });
            self.end() - 1
        });
        let slot = self.mark_replaced(index);
        slot.content = Content::Here(value);
        Key { index, generation: slot.generation }
    }

    pub fn remove(&mut self, key: Key) -> Option<T> {
        self.get(key)?;
        self.free.push(key.index);
        let slot = self.mark_replaced(key.index);
        slot.generation = slot.generation.wrapping_add(1);
        match std::mem::replace(&mut slot.content, Content::Empty) {
            Content::Empty => None,
            Content::Here(value) => Some(value),
            Content::OnDesk(position) => Some(self.take_off_desk(position)),
        }
    }

    #[inline]
    pub fn get(&self, key: Key) -> Option<&T> {
        match self.next_in_line(key) {
            Some(position) => Some(&self.desk[position].value),
            None => self.at(key.index).filter(|&(current, _)| current == key).map(|(_, value)| value),
        }
    }

    #[inline]
    pub fn edit(&mut self, key: Key) -> Option<&mut T> {
        match self.next_in_line(key) {
            Some(position) => Some(self.edit_on_desk(position)),
            None => self.edit_out_of_line(key),
        }
    }

    #[inline]
    pub fn at(&self, index: u32) -> Option<(Key, &T)> {
        let slot = self.slots.get(index as usize)?;
        let value = match &slot.content {
            Content::Empty => return None,
            Content::Here(value) => value,
            Content::OnDesk(position) => &self.desk[*position].value,
        };
        Some((Key { index, generation: slot.generation }, value))
    }

    pub fn iter(&self) -> impl Iterator<Item = (Key, &T)> {
        (0..self.end()).filter_map(|index| self.at(index))
    }

    /// Has every slot count as replaced.
    pub fn touch_all(&mut self) {
        self.put_back_from(0);
        self.edited_count = 0;
        for index in 0..self.end() {
            self.mark_replaced(index);
        }
    }

    /// Ends a frame. Returns the indices that were filled or emptied in it; [`Self::last_edited`] has the rest.
    pub fn take_replaced(&mut self) -> Vec<u32> {
        self.bring_edited_to_front();
        self.put_back_from(self.edited_count);
        self.edited_count = 0;
        self.frame = self.frame.wrapping_add(1);
        self.replaced.iter().for_each(|&index| self.slots[index as usize].is_replaced = false);
        std::mem::take(&mut self.replaced)
    }

    /// What was edited in the frame that has just ended, each once. It holds until the next change.
    pub fn last_edited(&self) -> &[DeskEntry<T>] {
        &self.desk
    }

    #[inline]
    fn next_in_line(&self, key: Key) -> Option<usize> {
        let position = self.desk.get(self.latest)?.successor as usize;
        (self.desk.get(position)?.key == key).then_some(position)
    }

    fn edit_out_of_line(&mut self, key: Key) -> Option<&mut T> {
        let slot = self.slots.get_mut(key.index as usize).filter(|slot| slot.generation == key.generation)?;
        let position = match slot.content {
            Content::Empty => return None,
            Content::Here(_) if slot.is_replaced => return self.slots[key.index as usize].content.here(),
            Content::Here(_) => {
                let position = self.desk.len();
                let Content::Here(value) = std::mem::replace(&mut slot.content, Content::OnDesk(position)) else {
                    unreachable!("it was just here")
                };
                self.desk.push(DeskEntry { key, value, edited_in: self.frame.wrapping_sub(1), successor: 0 });
                position
            }
            Content::OnDesk(position) => position,
        };
        // A second edit of the same value must not break the line.
        if let Some(latest) = self.desk.get_mut(self.latest).filter(|latest| latest.key != key) {
            latest.successor = position as u32;
        }
        Some(self.edit_on_desk(position))
    }

    #[inline]
    fn edit_on_desk(&mut self, position: usize) -> &mut T {
        self.latest = position;
        let entry = &mut self.desk[position];
        self.edited_count += usize::from(std::mem::replace(&mut entry.edited_in, self.frame) != self.frame);
        &mut entry.value
    }

    /// Its slot is left to the caller.
    fn take_off_desk(&mut self, position: usize) -> T {
        let entry = self.desk.swap_remove(position);
        self.edited_count -= usize::from(entry.edited_in == self.frame);
        if let Some(shifted) = self.desk.get(position) {
            self.slots[shifted.key.index as usize].content = Content::OnDesk(position);
        }
        entry.value
    }

    /// Shifts as few entries as it can, because the one before each loses its way to it.
    fn bring_edited_to_front(&mut self) {
        let (front, back) = self.desk.split_at_mut(self.edited_count);
        let late = back.iter_mut().filter(|entry| entry.edited_in == self.frame);
        let gaps = front.iter_mut().enumerate().filter(|(_, entry)| entry.edited_in != self.frame);
        for (entry, (position, gap)) in late.zip(gaps) {
            self.slots[entry.key.index as usize].content = Content::OnDesk(position);
            std::mem::swap(entry, gap);
        }
    }

    /// Returns to their slots the values from this position on.
    fn put_back_from(&mut self, position: usize) {
        for DeskEntry { key, value, .. } in self.desk.drain(position..) {
            self.slots[key.index as usize].content = Content::Here(value);
        }
        // One frame in which everything moved must not double the memory for good.
        if self.desk.len() < self.desk.capacity() / MOST_ROOM_AN_ENTRY {
            self.desk.shrink_to_fit();
        }
    }

    fn mark_replaced(&mut self, index: u32) -> &mut Slot<T> {
        let slot = &mut self.slots[index as usize];
        if !std::mem::replace(&mut slot.is_replaced, true) {
            self.replaced.push(index);
        }
        slot
    }
}

#[cfg(test)]
mod tests {
    use std::collections::{BTreeMap, HashMap};

    use super::*;

    #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
    enum Change {
        Edited,
        Replaced,
    }

    #[test]
    fn it_holds_and_reports_what_a_plain_map_would() {
        let mut random = fastrand::Rng::with_seed(1);
        let mut slots = Slots::default();
        let mut values = HashMap::new();
        let mut keys = Vec::new();
        let mut edits_in_line = 0;
        for frame in 0..2000 {
            let mut changes = BTreeMap::new();
            // Keys of removed values stay among these for a while.
            keys.retain(|key| values.contains_key(key) || random.u8(..4) > 0);
            if frame % 7 == 0 {
                random.shuffle(&mut keys);
            }
            let disorder = [0, 2, 30][random.usize(..3)];
            for turn in 0..keys.len().max(1) {
                let is_usual = random.u8(..100) >= disorder;
                let key = keys.get(if is_usual { turn } else { random.usize(..=keys.len()) }).copied();
                let value = random.u64(..);
                match (key, if is_usual { 0 } else { random.u8(..40) }) {
                    (Some(key), 0..15) => {
                        edits_in_line += usize::from(slots.next_in_line(key).is_some());
                        let replace = |old: &mut u64| std::mem::replace(old, value);
                        assert_eq!(slots.edit(key).map(replace), values.get_mut(&key).map(replace));
                        if values.contains_key(&key) {
                            changes.entry(key.index).or_insert(Change::Edited);
                        }
                    }
                    (Some(key), 15..27) => {
                        if values.contains_key(&key) {
                            changes.insert(key.index, Change::Replaced);
                        }
                        assert_eq!(slots.remove(key), values.remove(&key));
                    }
                    (_, 39) => {
                        slots.touch_all();
                        changes.extend((0..slots.end()).map(|index| (index, Change::Replaced)));
                    }
                    _ if values.len() < 50 => {
                        let key = slots.insert(value);
                        assert_eq!(values.insert(key, value), None);
                        changes.insert(key.index, Change::Replaced);
                        keys.push(key);
                    }
                    _ => {}
                }
                assert!(keys.iter().all(|key| slots.get(*key) == values.get(key)), "frame {frame}");
            }
            let mut reported: Vec<_> = slots.take_replaced().into_iter().map(|it| (it, Change::Replaced)).collect();
            reported.extend(slots.last_edited().iter().map(|entry| (entry.key.index, Change::Edited)));
            reported.sort();
            assert_eq!(reported, Vec::from_iter(changes), "frame {frame}");
            assert!(slots.last_edited().iter().all(|entry| values[&entry.key] == entry.value));
            assert_eq!(slots.iter().map(|(key, &value)| (key, value)).collect::<HashMap<_, _>>(), values);
        }
        assert!(edits_in_line > 1000);
    }
}
