//! The heap of `wavec compile`.
//!
//! A compile is over in a millisecond, and a quarter of that would go to the system's allocator and to page faults. So
//! blocks come from one region of huge pages. A large block is a run of its units. Small ones are cut from such a run in
//! the order in which they are asked for, so a walk over a function's blocks reads memory in order. Once freed, a small
//! block waits on a list of the thread that freed it. The lists die with their threads, which suits a process that
//! compiles once: other subcommands never [`open`] the region.

#![allow(unsafe_code)]

mod units;

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;
use std::ptr::null_mut;
use std::sync::atomic::AtomicPtr;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Mutex, MutexGuard, PoisonError};

use self::units::Units;

const REGION_BYTES: usize = 1 << 30;
const UNIT_BYTES: usize = 16 << 10;
const SMALLEST_BLOCK: usize = 16;
const CACHE_LINE: usize = 64;
/// Small blocks are cut from runs of this size.
const RUN_BYTES: usize = 4 * UNIT_BYTES;
const LARGEST_SMALL_BLOCK: usize = UNIT_BYTES / 2;
const CLASSES: usize = class_of(LARGEST_SMALL_BLOCK) + 1;
/// Larger blocks are the system's, which can move them without a copy, and give them back.
const LARGEST_BLOCK: usize = 64 << 20;
/// One costs as much as fifty small pages, which is less than the median kernel needs, so the region has no others.
const HUGE_PAGE: usize = 2 << 20;

#[global_allocator]
static HEAP: Heap = Heap;
/// Until the region is open, it lies where no block can.
static START: AtomicPtr<u8> = AtomicPtr::new(CLOSED);
const CLOSED: *mut u8 = std::ptr::without_provenance_mut(REGION_BYTES.wrapping_neg());
static UNITS: Mutex<Units<{ REGION_BYTES / UNIT_BYTES }>> = Mutex::new(Units::new());

thread_local! {
    /// By class. A free block starts with the address of the next.
    static FREE: [Cell<*mut u8>; CLASSES] = const { [const { Cell::new(null_mut()) }; _] };
    /// What is left of the latest run, and its size.
    static UNCUT: Cell<(*mut u8, usize)> = const { Cell::new((null_mut(), 0)) };
}

/// Call it once, before there is a second thread. Without the address space, the system goes on serving every block.
pub fn open() {
    let Ok(mut map) = memmap2::MmapOptions::new().len(REGION_BYTES + HUGE_PAGE).no_reserve_swap().map_anon() else {
        return;
    };
    let skipped = map.as_ptr().align_offset(HUGE_PAGE);
    #[cfg(target_os = "linux")]
    map.advise(memmap2::Advice::HugePage).ok();
    START.store(map[skipped..].as_mut_ptr(), Relaxed);
    std::mem::forget(map);
}

struct Heap;

/// The logarithm of the distance between the sizes of classes: there are four to each doubling.
#[inline(always)]
const fn step_of(size: usize) -> u32 {
    (size.wrapping_sub(1) | (4 * SMALLEST_BLOCK)).ilog2() - 2
}

#[inline(always)]
const fn class_of(size: usize) -> usize {
    (size.wrapping_sub(1) >> step_of(size)) + 4 * (step_of(size) - SMALLEST_BLOCK.ilog2()) as usize
}

#[inline(always)]
fn is_in_region(block: *mut u8) -> bool {
    block.addr().wrapping_sub(START.load(Relaxed).addr()) < REGION_BYTES
}

fn units() -> MutexGuard<'static, Units<{ REGION_BYTES / UNIT_BYTES }>> {
    UNITS.lock().unwrap_or_else(PoisonError::into_inner)
}

fn units_of(block: *mut u8, size: usize) -> std::ops::Range<usize> {
    let first = (block.addr() - START.load(Relaxed).addr()) / UNIT_BYTES;
    first..first + size.div_ceil(UNIT_BYTES)
}

fn take_large(size: usize) -> Option<*mut u8> {
    let first = (size <= LARGEST_BLOCK).then(|| units().take(size.div_ceil(UNIT_BYTES)))??;
    Some(START.load(Relaxed).wrapping_add(first * UNIT_BYTES))
}

#[inline(never)]
fn release_large(block: *mut u8, size: usize) {
    units().release(units_of(block, size));
}

/// Whether the block now has the new size, where it is.
#[inline(never)]
fn resize_large(block: *mut u8, old_size: usize, size: usize) -> bool {
    let [old_end, end] = [old_size, size].map(|size| units_of(block, size).end);
    if end < old_end {
        units().release(end..old_end);
    }
    end <= old_end || units().take_exactly(old_end..end)
}

#[inline(always)]
fn take_listed(class: usize) -> Option<*mut u8> {
    FREE.with(|free| {
        let block = Some(free.get(class)?.get()).filter(|block| !block.is_null())?;
        // SAFETY: `release_small` wrote the link.
        free[class].set(unsafe { block.cast::<*mut u8>().read() });
        Some(block)
    })
}

/// # Safety
/// The block is in the region, has the size of this class, and is no longer used.
#[inline(always)]
unsafe fn release_small(block: *mut u8, class: usize) {
    // SAFETY: even the smallest block has the size and alignment of a pointer.
    FREE.with(|free| unsafe { block.cast::<*mut u8>().write(free[class].replace(block)) });
}

/// For a size that has no list, or an empty one.
fn take_unlisted(size: usize) -> Option<*mut u8> {
    if size > LARGEST_SMALL_BLOCK {
        return take_large(size);
    }
    let (size, (mut block, mut left)) = (size.next_multiple_of(1 << step_of(size)), UNCUT.get());
    // A run ends at the end of a line, so this aligns the block.
    let skipped = if size.is_multiple_of(CACHE_LINE) { left % CACHE_LINE } else { 0 };
    (block, left) = match left - skipped {
        left if left >= size => (block.wrapping_add(skipped), left),
        _ => (take_large(RUN_BYTES)?, RUN_BYTES),
    };
    UNCUT.set((block.wrapping_add(size), left - size));
    Some(block)
}

/// # Safety
/// As for [`GlobalAlloc::alloc`].
#[inline(never)]
unsafe fn fresh(layout: Layout) -> *mut u8 {
    let may_be_ours = layout.align() <= SMALLEST_BLOCK && START.load(Relaxed) != CLOSED;
    // SAFETY: the caller's promise.
    may_be_ours.then(|| take_unlisted(layout.size())).flatten().unwrap_or_else(|| unsafe { System.alloc(layout) })
}

// SAFETY: a block of the region is in use or free in one place, and has the class or the units of its owner's size.
// Every other block is the system's, and goes back there with its own layout.
unsafe impl GlobalAlloc for Heap {
    #[inline]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        let listed = if layout.align() <= SMALLEST_BLOCK { take_listed(class_of(layout.size())) } else { None };
        // SAFETY: the caller's promise.
        listed.unwrap_or_else(|| unsafe { fresh(layout) })
    }

    #[inline]
    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller's promise, and a block holds its layout.
        unsafe {
            if layout.size() > LARGEST_BLOCK {
                return System.alloc_zeroed(layout);
            }
            let block = self.alloc(layout);
            if !block.is_null() {
                block.write_bytes(0, layout.size());
            }
            block
        }
    }

    #[inline]
    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        // SAFETY: the caller's promise.
        unsafe {
            match layout.size() {
                _ if !is_in_region(block) => System.dealloc(block, layout),
                size @ ..=LARGEST_SMALL_BLOCK => release_small(block, class_of(size)),
                size => release_large(block, size),
            }
        }
    }

    #[inline]
    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        // SAFETY: the caller's promise, which includes that the new size makes a layout.
        unsafe {
            if !is_in_region(block) {
                return System.realloc(block, layout, size);
            }
            let stays = match layout.size().min(size) {
                ..=LARGEST_SMALL_BLOCK => class_of(layout.size()) == class_of(size),
                _ => resize_large(block, layout.size(), size),
            };
            if stays {
                return block;
            }
            let moved = self.alloc(Layout::from_size_align_unchecked(size, layout.align()));
            if !moved.is_null() {
                moved.copy_from_nonoverlapping(block, size.min(layout.size()));
                self.dealloc(block, layout);
            }
            moved
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_sizes_of_one_class_are_cut_alike() {
        let cut = |size: usize| size.next_multiple_of(1 << step_of(size));
        for size in 1..LARGEST_SMALL_BLOCK {
            assert_eq!(class_of(size + 1), class_of(size) + usize::from(cut(size + 1) != cut(size)), "{size}");
            assert!(cut(size).is_multiple_of(SMALLEST_BLOCK) && cut(size) < size + size / 4 + SMALLEST_BLOCK);
        }
    }

    #[test]
    fn blocks_keep_their_bytes_as_they_grow_shrink_and_change_threads() {
        open();
        let mut random = fastrand::Rng::with_seed(1);
        let mut blocks = vec![Vec::<u8>::new(); 40];
        for _ in 0..3000 {
            let (index, largest) = (random.usize(..blocks.len()), 1 << random.u32(..23));
            let (block, size) = (&mut blocks[index], random.usize(..=largest));
            assert!(*block == vec![index as u8; block.len()]);
            match random.u8(..20) {
                0 => std::thread::scope(|scope| drop(scope.spawn(|| *block = vec![index as u8; size]))),
                _ => block.resize(size, index as u8),
            }
            block.shrink_to_fit();
        }
        assert!(is_in_region(Vec::<u8>::with_capacity(100).as_mut_ptr()));

        #[repr(align(4096))]
        struct Page(#[allow(dead_code)] u8);
        let pages: Vec<_> = (0..9).map(|_| (Box::new(Page(1)), vec![1u8; 500])).collect();
        assert!(pages.iter().all(|page| std::hint::black_box(&raw const *page.0).is_aligned()));
    }
}
