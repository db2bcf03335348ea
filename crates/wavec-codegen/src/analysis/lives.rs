//! The segments in which each value is live. Most values have one, which then needs no list.

use smallvec::{SmallVec, smallvec};
use wavec_mir::Value;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Segment {
    pub start: u32,
    pub end: u32,
    /// Overlapping segments with one number hold the same bits, so they can share a register.
    pub content: u32,
}

pub type Segments = SmallVec<[Segment; 4]>;

#[derive(Clone, Copy, Default)]
struct Life {
    /// The latest, and so the only one where there is no list. It ends at zero if there is none.
    segment: Segment,
    /// An index into `lists`, plus one.
    list: u32,
}

/// Segments are in rising order.
pub struct Lives {
    lives: Vec<Life>,
    lists: Vec<(Value, Segments)>,
}

impl std::ops::Index<usize> for Lives {
    type Output = [Segment];

    #[inline(always)]
    fn index(&self, value: usize) -> &[Segment] {
        let life = &self.lives[value];
        match life.list {
            0 => &std::slice::from_ref(&life.segment)[..usize::from(life.segment.end != 0)],
            list => &self.lists[list as usize - 1].1,
        }
    }
}

impl Lives {
    #[inline]
    pub fn only(&self, value: usize) -> Option<Segment> {
        Some(&self.lives[value]).filter(|life| life.list == 0 && life.segment.end != 0).map(|life| life.segment)
    }

    #[inline]
    pub fn set_only(&mut self, value: usize, segment: Segment) {
        self.lives[value] = Life { segment, list: 0 };
    }

    pub fn edit(&mut self, value: usize) -> &mut Segments {
        if self.lives[value].list == 0 {
            let segments = self.only(value).map_or_else(Segments::new, |only| smallvec![only]);
            self.lists.push((Value(value as u32), segments));
            self.lives[value].list = self.lists.len() as u32;
        }
        &mut self.lists[self.lives[value].list as usize - 1].1
    }
}

/// Takes segments in rising order.
pub struct LivesBuilder {
    /// Its lists lack their last segments.
    so_far: Lives,
    /// The values, in the order in which they were first named.
    births: Vec<Value>,
    /// The leading slot of the block at hand.
    pub block_start: u32,
    /// How often each value is held. Its last segment then reaches this block, whatever that says itself.
    holds: Vec<u32>,
}

impl LivesBuilder {
    pub fn new(values: usize) -> LivesBuilder {
        LivesBuilder {
            so_far: Lives { lives: vec![Life::default(); values], lists: Vec::new() },
            births: Vec::with_capacity(values),
            block_start: 0,
            holds: vec![0; values],
        }
    }

    #[inline(always)]
    pub fn begin(&mut self, value: Value, segment: Segment) {
        match std::mem::replace(&mut self.so_far.lives[value.index()].segment, segment) {
            Segment { end: 0, .. } => self.births.push(value),
            earlier => self.keep(value, earlier),
        }
    }

    #[inline(never)]
    fn keep(&mut self, value: Value, mut segment: Segment) {
        if self.holds[value.index()] > 0 {
            segment.end = segment.end.max(self.block_start);
        }
        let Lives { lives, lists } = &mut self.so_far;
        match &mut lives[value.index()].list {
            list @ 0 => {
                lists.push((value, SmallVec::from_buf_and_len([segment; 4], 1)));
                *list = lists.len() as u32;
            }
            list => lists[*list as usize - 1].1.push(segment),
        }
    }

    /// Makes a value live up to `end`, in the block at hand. Returns what it holds there.
    #[inline(always)]
    pub fn extend(&mut self, value: Value, end: u32, on_entry: impl Fn() -> u32) -> u32 {
        let (start, last) = (self.block_start, &mut self.so_far.lives[value.index()].segment);
        if last.end > start
            || last.end == start && start > 0 && last.content == on_entry()
            || self.holds[value.index()] > 0
        {
            last.end = end;
            return last.content;
        }
        self.begin(value, Segment { start, end, content: on_entry() });
        on_entry()
    }

    /// Makes a value live at the `end` of this block, and at that of each later one until it is released.
    #[inline]
    pub fn hold(&mut self, value: Value, end: u32) {
        self.extend(value, end, || 0);
        self.holds[value.index()] += 1;
    }

    /// The block before this is the last that the hold covers.
    #[inline]
    pub fn release(&mut self, value: Value) {
        let last = &mut self.so_far.lives[value.index()].segment;
        last.end = last.end.max(self.block_start);
        self.holds[value.index()] -= 1;
    }

    pub fn finish(mut self) -> (Lives, Vec<Value>) {
        let Lives { lives, lists } = &mut self.so_far;
        lists.iter_mut().for_each(|(value, segments)| segments.push(lives[value.index()].segment));
        (self.so_far, self.births)
    }
}
