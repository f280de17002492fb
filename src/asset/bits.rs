//! Bit streams, packed from each word's lowest bit up.

/// Bits that hold every value up to `greatest`.
pub(crate) fn bits_for(greatest: u32) -> u32 {
    u32::BITS - greatest.leading_zeros()
}

/// The lowest `bits` bits.
pub(crate) fn mask(bits: u32) -> u32 {
    ((1u64 << bits) - 1) as u32
}

/// Appends fields to a list of words. [`BitWriter::align`] ends a stream.
pub(super) struct BitWriter<'a> {
    words: &'a mut Vec<u32>,
    pending: u64,
    pending_bits: u32,
}

impl<'a> BitWriter<'a> {
    pub fn new(words: &'a mut Vec<u32>) -> Self {
        Self { words, pending: 0, pending_bits: 0 }
    }

    pub fn write(&mut self, value: u32, bits: u32) {
        debug_assert!(bits_for(value) <= bits);
        self.pending |= u64::from(value) << self.pending_bits;
        self.pending_bits += bits;
        if self.pending_bits >= 32 {
            self.words.push(self.pending as u32);
            self.pending >>= 32;
            self.pending_bits -= 32;
        }
    }

    /// Pads with zeros to a whole word.
    pub fn align(&mut self) {
        self.write(0, (32 - self.pending_bits) % 32);
    }
}

/// The field of `bits` bits that starts at bit `first`. Words past the end are zero.
pub(super) fn read_bits(words: &[u32], first: usize, bits: u32) -> u32 {
    let word = |index| u64::from(words.get(index).copied().unwrap_or(0));
    ((word(first / 32) | (word(first / 32 + 1) << 32)) >> (first % 32)) as u32 & mask(bits)
}
