//! Which units of the heap's region are taken. The lowest run that fits goes first, since its pages are mapped already.

use std::ops::Range;

use memchr::{memchr, memrchr};

const FREE: u8 = 0;
const TAKEN: u8 = 1;

/// `lowest` comes first, on the page that is touched anyway.
#[repr(C)]
pub struct Units<const COUNT: usize> {
    /// No unit before this one is free.
    lowest: usize,
    states: [u8; COUNT],
}

impl<const COUNT: usize> Units<COUNT> {
    pub const fn new() -> Self {
        Units { lowest: 0, states: [FREE; COUNT] }
    }

    /// Returns the first of `count` units in a row.
    pub fn take(&mut self, count: usize) -> Option<usize> {
        self.lowest += memchr(FREE, &self.states[self.lowest..])?;
        let mut first = self.lowest;
        while let Some(last_taken) = memrchr(TAKEN, self.states.get(first..first + count)?) {
            first += last_taken + memchr(FREE, &self.states[first + last_taken..])?;
        }
        self.states[first..first + count].fill(TAKEN);
        Some(first)
    }

    /// Takes exactly these units, unless one of them is taken or does not exist.
    pub fn take_exactly(&mut self, units: Range<usize>) -> bool {
        let free = self.states.get_mut(units).filter(|states| !states.contains(&TAKEN));
        free.map(|states| states.fill(TAKEN)).is_some()
    }

    pub fn release(&mut self, units: Range<usize>) {
        self.lowest = self.lowest.min(units.start);
        self.states[units].fill(FREE);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn freed_neighbours_serve_one_larger_run() {
        let mut units = Units::<10>::new();
        assert_eq!([2, 3, 1, 5].map(|count| units.take(count)), [Some(0), Some(2), Some(5), None]);
        units.release(0..2);
        assert_eq!(units.take(3), Some(6));
        units.release(2..5);
        assert_eq!([4, 1, 1, 1].map(|count| units.take(count)), [Some(0), Some(4), Some(9), None]);
    }

    #[test]
    fn a_run_grows_only_into_free_units() {
        let mut units = Units::<6>::new();
        assert_eq!(units.take(2), Some(0));
        assert_eq!([1..3, 2..7, 2..4].map(|wanted| units.take_exactly(wanted)), [false, false, true]);
        assert_eq!(units.take(1), Some(4));
    }
}
