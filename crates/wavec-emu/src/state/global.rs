//! Global memory, which all threads share.
//!
//! Buffers lie far apart, so that a stray address hits none of them. Each starts just below a multiple of 4 GiB, so that
//! a lost carry shows.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::{AcqRel, Acquire, Release};

use crate::fault::Error;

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
        let (whole, rest) = bytes.as_chunks();
        // The padding is for a wide load that starts in the last bytes.
        let mut tail = [[0; 8]; 10];
        tail[0][..rest.len()].copy_from_slice(rest);
        let words = whole.iter().chain(&tail).map(|&word| AtomicU64::new(u64::from_le_bytes(word))).collect();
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

    /// Reads aligned dwords from the buffer that `near` is in, with one look-up for a whole wave.
    #[inline]
    pub fn dword_reader<const DWORDS: usize>(&self, near: u64) -> Option<impl Fn(u64) -> Option<[u32; DWORDS]>> {
        let (region, offset) = self.region(near)?;
        let (start, last) = (near.wrapping_sub(offset), region.length.checked_sub(4 * DWORDS as u64)?);
        let words = &region.words[..];
        Some(move |address: u64| {
            let offset = Some(address.wrapping_sub(start))
                .filter(|offset| *offset <= last && offset.is_multiple_of(4))? as usize;
            let (words, mut dwords) = (&words[offset / 8..][..DWORDS / 2 + 1], [0; DWORDS]);
            let mut fill = |skipped: usize| {
                for (dword, place) in dwords.iter_mut().zip(skipped..) {
                    *dword = (words[place / 2].load(Acquire) >> (place % 2 * 32)) as u32;
                }
            };
            // In either arm of a wide load, every shift is a constant.
            match offset / 4 % 2 {
                skipped if DWORDS == 1 => fill(skipped),
                0 => fill(0),
                _ => fill(1),
            }
            Some(dwords)
        })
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
        let (whole, rest) = bytes.as_chunks_mut();
        whole.iter_mut().zip(&region.words).for_each(|(bytes, word)| *bytes = word.load(Acquire).to_le_bytes());
        rest.copy_from_slice(&region.words[whole.len()].load(Acquire).to_le_bytes()[..rest.len()]);
    }
}

impl Location<'_> {
    /// Fills `dwords`. The caller drops any bytes that it did not ask for.
    #[inline]
    pub fn read(self, dwords: &mut [u32]) {
        let word = |index: usize| self.words[index].load(Acquire);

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
