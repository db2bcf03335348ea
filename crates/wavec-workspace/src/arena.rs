//! One stretch of memory, which lasts until its workspace and all its blocks have let go of it.

use std::alloc::{GlobalAlloc, Layout, System};
use std::ptr::NonNull;
use std::sync::atomic::{AtomicUsize, Ordering};

use crate::class::{Class, GRANULE};

/// Only the pages that a compile touches take memory.
pub const BYTES: usize = 16 << 20;
const LAYOUT: Layout = Layout::new::<[Header; BYTES / size_of::<Header>()]>();
/// The workspace's claim. It outweighs all blocks, so they need not be counted here as they are cut.
const OWNED: usize = usize::MAX / 2;

/// Stands before a block.
#[repr(align(16))]
pub struct Header {
    /// `None` for one of the system's.
    pub arena: Option<Arena>,
    pub class: Class,
}

const _: () = assert!(size_of::<Header>() == GRANULE);

impl Header {
    /// # Safety
    /// [`Header::put`] gave the block.
    #[inline]
    pub unsafe fn of(block: *mut u8) -> *mut Header {
        unsafe { block.cast::<Header>().sub(1) }
    }

    /// Returns the block that follows, or null for null.
    ///
    /// # Safety
    /// Any other `place` is free, and has the room and the alignment.
    #[inline]
    pub unsafe fn put(self, place: *mut u8) -> *mut u8 {
        NonNull::new(place.cast::<Header>()).map_or(place, |header| unsafe {
            header.write(self);
            header.add(1).as_ptr().cast()
        })
    }
}

/// Its first granule counts the claims on it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Arena(NonNull<AtomicUsize>);

impl Arena {
    /// The caller has the workspace's claim.
    #[cold]
    pub fn new() -> Option<Arena> {
        // SAFETY: the layout is not empty, and has the room and the alignment for the count.
        unsafe {
            let claims = NonNull::new(System.alloc(LAYOUT))?.cast();
            claims.write(AtomicUsize::new(OWNED));
            Some(Arena(claims))
        }
    }

    /// A block after the first `used` bytes, and the bytes that are then used.
    ///
    /// # Safety
    /// The caller has the workspace's claim, and `used` is zero or what this last returned.
    #[inline]
    pub unsafe fn cut(self, used: usize, class: Class) -> Option<(*mut u8, usize)> {
        let (end, header) = (used + size_of::<Header>() + class.bytes(), Header { arena: Some(self), class });
        let put = || unsafe { header.put(self.0.as_ptr().byte_add(GRANULE + used).cast()) };
        (GRANULE + end <= BYTES).then(|| (put(), end))
    }

    /// Whether all the `lent` blocks have been released. If so, the arena is as new.
    ///
    /// # Safety
    /// The caller has the workspace's claim.
    pub unsafe fn recall(self, lent: usize) -> bool {
        unsafe { self.0.as_ref() }.compare_exchange(OWNED - lent, OWNED, Ordering::Acquire, Ordering::Relaxed).is_ok()
    }

    /// Turns the workspace's claim into one for each of the `lent` blocks.
    ///
    /// # Safety
    /// The caller has that claim.
    pub unsafe fn leave_to(self, lent: usize) {
        unsafe { self.release(OWNED - lent) }
    }

    /// # Safety
    /// The caller has so many claims, and makes no more use of them.
    #[cold]
    pub unsafe fn release(self, claims: usize) {
        unsafe {
            if self.0.as_ref().fetch_sub(claims, Ordering::AcqRel) == claims {
                System.dealloc(self.0.as_ptr().cast(), LAYOUT);
            }
        }
    }
}
