//! Values at stable indices, with a log of the indices that were touched.

/// An index, and which of its occupants is meant.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Key {
    pub index: u32,
    generation: u32,
}

/// What has happened to a slot since the renderer last looked.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Change {
    None,
    /// It holds the same thing, altered.
    Edited,
    /// It was filled, emptied or both.
    Replaced,
}

#[derive(Clone, Debug)]
struct Slot<T> {
    value: Option<T>,
    generation: u32,
    change: Change,
}

#[derive(Clone, Debug)]
pub(super) struct Slots<T> {
    slots: Vec<Slot<T>>,
    free: Vec<u32>,
    touched: Vec<u32>,
}

impl<T> Default for Slots<T> {
    fn default() -> Self {
        Self { slots: Vec::new(), free: Vec::new(), touched: Vec::new() }
    }
}

impl<T> Slots<T> {
    /// One more than the greatest index ever used.
    pub fn end(&self) -> u32 {
        self.slots.len() as u32
    }

    pub fn insert(&mut self, value: T) -> Key {
        let index = self.free.pop().unwrap_or_else(|| {
            self.slots.push(Slot { value: None, generation: 0, change: Change::None });
            self.end() - 1
        });
        let slot = self.touch(index, Change::Replaced);
        slot.value = Some(value);
        Key { index, generation: slot.generation }
    }

    pub fn remove(&mut self, key: Key) -> Option<T> {
        self.get(key)?;
        self.free.push(key.index);
        let slot = self.touch(key.index, Change::Replaced);
        slot.generation = slot.generation.wrapping_add(1);
        slot.value.take()
    }

    pub fn get(&self, key: Key) -> Option<&T> {
        self.at(key.index).filter(|&(current, _)| current == key).map(|(_, value)| value)
    }

    pub fn edit(&mut self, key: Key) -> Option<&mut T> {
        self.get(key)?;
        self.touch(key.index, Change::Edited).value.as_mut()
    }

    pub fn at(&self, index: u32) -> Option<(Key, &T)> {
        let slot = self.slots.get(index as usize)?;
        Some((Key { index, generation: slot.generation }, slot.value.as_ref()?))
    }

    pub fn iter(&self) -> impl Iterator<Item = (Key, &T)> {
        (0..self.end()).filter_map(|index| self.at(index))
    }

    pub fn touch_all(&mut self) {
        for index in 0..self.end() {
            self.touch(index, Change::Replaced);
        }
    }

    pub fn take_changes(&mut self) -> Vec<(u32, Change)> {
        let take = |index: u32| (index, std::mem::replace(&mut self.slots[index as usize].change, Change::None));
        self.touched.drain(..).map(take).collect()
    }

    fn touch(&mut self, index: u32, change: Change) -> &mut Slot<T> {
        let slot = &mut self.slots[index as usize];
        if slot.change == Change::None {
            self.touched.push(index);
        }
        slot.change = slot.change.max(change);
        slot
    }
}
