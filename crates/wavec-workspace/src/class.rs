//! The sizes that blocks come in.

use std::alloc::Layout;

pub const GRANULE: usize = 16;
/// A larger block is the system's business.
pub const LARGEST: usize = 1 << 20;
pub const CLASSES: usize = Class::of_size(LARGEST).0 + 1;

/// Sizes are rounded up to 1, 2, 3, 4, 6, 8, 12 and so on granules.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub struct Class(usize);

impl Class {
    #[inline]
    const fn of_size(bytes: usize) -> Class {
        let last_granule = bytes.saturating_sub(1) / GRANULE;
        let shift = (last_granule | 2).ilog2() as usize - 1;
        Class(2 * shift + (last_granule >> shift))
    }

    #[inline]
    pub fn of(layout: Layout) -> Option<Class> {
        (layout.size() <= LARGEST && layout.align() <= GRANULE).then(|| Class::of_size(layout.size()))
    }

    #[inline]
    pub fn index(self) -> usize {
        self.0
    }

    #[inline]
    pub fn bytes(self) -> usize {
        let shift = (self.0 / 2).saturating_sub(1);
        ((self.0 - 2 * shift + 1) << shift) * GRANULE
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_size_has_the_least_class_that_holds_it() {
        for size in 1..=LARGEST {
            let Class(class) = Class::of_size(size);
            assert!(Class(class).bytes() >= size);
            assert!(class == 0 || Class(class - 1).bytes() < size);
        }
    }
}
