//! A key for the allocator's heaps and sorts, which compares as one word.

/// Ordered by its class, then by its slot, and then by its item.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Priority(u64);

const FIELD_BITS: u32 = 28;
const FIELD: u32 = (1 << FIELD_BITS) - 1;

impl Priority {
    #[inline]
    pub fn new(class: u8, slot: u32, item: u32) -> Priority {
        debug_assert!(item <= FIELD);
        Priority((u64::from(class) << FIELD_BITS | u64::from(slot.min(FIELD))) << FIELD_BITS | u64::from(item))
    }

    #[inline]
    pub fn class(self) -> u8 {
        (self.0 >> (2 * FIELD_BITS)) as u8
    }

    #[inline]
    pub fn item(self) -> u32 {
        self.0 as u32 & FIELD
    }
}
