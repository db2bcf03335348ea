//! Global memory, which all threads share.
//!
//! Buffers lie far apart, so that a stray address hits none of them. Each starts just below a multiple of 4 GiB, so that
//! a lost carry shows.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::{AcqRel, Acquire, Release};

use crate::Error;

const SPACING: u32 = 36;
const START: u64 = 0xffff_ff00;
const MOST_REGIONS: usize = 2047;

struct Region {
    name: String,
    length: u64,
    writable_from: u64,
    words: Vec<AtomicU64>,
}

pub struct Global {
    regions: Vec<Region>,
    is_shared: bool,
}

/// A place that is known to be in bounds.
#[derive(Clone, Copy)]
pub struct Location<'a> {
    words: &'a [AtomicU64],
    offset: usize,
    is_shared: bool,
}

impl Global {
    pub fn new(is_shared: bool) -> Global {
        Global { regions: Vec::new(), is_shared }
    }

    pub fn next_address(&self) -> u64 {
        ((self.regions.len() as u64 + 1) << SPACING) + if self.regions.is_empty() { 0 } else { START }
    }

    pub fn add(&mut self, name: String, bytes: &[u8], writable_from: u64) -> Result<u64, Error> {
        if self.regions.len() == MOST_REGIONS {
            return Err(Error::Launch(format!("a launch can have at most {MOST_REGIONS} buffers")));
        }
        let word = |chunk: &[u8]| AtomicU64::new(chunk.iter().rfold(0, |word, &byte| word << 8 | u64::from(byte)));
        // The padding is for a wide load that starts in the last bytes.
        let words = bytes.chunks(8).chain([&[][..]; 9]).map(word).collect();
        let address = self.next_address();
        self.regions.push(Region { name, length: bytes.len() as u64, writable_from, words });
        Ok(address)
    }

    #[inline]
    fn region(&self, address: u64) -> Option<(&Region, u64)> {
        let index = ((address >> SPACING) as usize).wrapping_sub(1);
        let offset = (address & ((1 << SPACING) - 1)).wrapping_sub(if index == 0 { 0 } else { START });
        Some((self.regions.get(index)?, offset))
    }

    /// An aligned load may run past the end of a buffer that it starts in: it can cross no page, so compilers widen loads.
    #[inline]
    pub fn locate(&self, address: u64, bytes: usize, writes: bool) -> Option<Location<'_>> {
        let (region, offset) = self.region(address)?;
        let allowed = offset < region.length
            && match writes {
                true => offset + bytes as u64 <= region.length && offset >= region.writable_from,
                false => {
                    offset + bytes as u64 <= region.length || offset.is_multiple_of(bytes.next_power_of_two() as u64)
                }
            };
        allowed.then_some(Location { words: &region.words, offset: offset as usize, is_shared: self.is_shared })
    }

    /// Says where an address that `locate` refused lies.
    pub fn describe(&self, address: u64, writes: bool) -> String {
        match self.region(address) {
            Some((region, offset)) if writes && offset < region.length.min(region.writable_from) => {
                format!("in a read-only part of {}", region.name)
            }
            Some((region, offset)) => {
                format!("at offset {} of {}, which has {} bytes", offset as i64, region.name, region.length)
            }
            None => "in no buffer".into(),
        }
    }

    pub fn copy_out(&self, address: u64, bytes: &mut [u8]) {
        let Some((region, _)) = self.region(address) else { return };
        for (chunk, word) in bytes.chunks_mut(8).zip(&region.words) {
            chunk.copy_from_slice(&word.load(Acquire).to_le_bytes()[..chunk.len()]);
        }
    }
}

impl Location<'_> {
    /// Fills `dwords`. The caller drops any bytes that it did not ask for.
    #[inline]
    pub fn read(self, dwords: &mut [u32]) {
        let word = |index: usize| self.words[index].load(Acquire);
        if self.offset.is_multiple_of(8) {
            for (index, pair) in dwords.chunks_mut(2).enumerate() {
                let word = word(self.offset / 8 + index);
                pair.iter_mut().zip([word as u32, (word >> 32) as u32]).for_each(|(dword, value)| *dword = value);
            }
            return;
        }
        for (index, dword) in dwords.iter_mut().enumerate() {
            let (at, shift) = ((self.offset + 4 * index) / 8, (self.offset + 4 * index) % 8 * 8);
            *dword = (word(at) >> shift | if shift > 32 { word(at + 1) << (64 - shift) } else { 0 }) as u32;
        }
    }

    /// Returns whether memory changed.
    pub fn write(self, bytes: &[u8]) -> bool {
        let (mut done, mut changed) = (0, false);
        while done < bytes.len() {
            let here = Location { offset: self.offset + done, ..self };
            let piece = &bytes[done..bytes.len().min(done + 8 - here.offset % 8)];
            let value = piece.iter().rfold(0, |value, &byte| value << 8 | u64::from(byte));
            changed |= here.update(piece.len(), |_| value) != value;
            done += piece.len();
        }
        changed
    }

    /// Changes bytes of one word at once, and returns what they were.
    #[inline]
    pub fn update(self, bytes: usize, change: impl Fn(u64) -> u64) -> u64 {
        let (word, shift, mask) = (&self.words[self.offset / 8], self.offset % 8 * 8, u64::MAX >> (64 - 8 * bytes));
        let changed = |old: u64| old & !(mask << shift) | (change(old >> shift & mask) & mask) << shift;
        let old = if self.is_shared {
            word.fetch_update(AcqRel, Acquire, |old| Some(changed(old))).unwrap_or_else(|old| old)
        } else {
            let old = word.load(Acquire);
            word.store(changed(old), Release);
            old
        };
        old >> shift & mask
    }
}
