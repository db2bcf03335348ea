//! The heap of `wavec compile`.
//!
//! A compile is over in a millisecond, and a sixth of that would go to the system's allocator and to page faults. So
//! blocks come from one region, in powers of two, and a freed block waits on a list of the thread that freed it. The
//! lists die with their threads, which suits a process that compiles once: other subcommands never [`open`] the region.

#![allow(unsafe_code)]

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;
use std::ptr::null_mut;
use std::sync::OnceLock;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicPtr, AtomicUsize};

const REGION_BYTES: usize = 1 << 30;
const SMALLEST_BLOCK: usize = 16;
/// Larger blocks are the system's, which can move them without a copy, and give them back.
const LARGEST_BLOCK: usize = 32 << 20;
/// The region is handed out in multiples of this, so that threads do not share cache lines.
const BATCH_BYTES: usize = 512;
const HUGE_PAGE: usize = 2 << 20;
/// The region starts with this much in small pages. Clearing a huge page takes about as long as mapping them all.
const SMALL_PAGED_BYTES: usize = 1 << 20;
/// What a compile takes for each byte of its input. Small kernels of Triton and tinygrad take 6 to 12.
const BYTES_FOR_EACH_INPUT_BYTE: usize = 8;

#[global_allocator]
static HEAP: Heap = Heap;
/// Until the region is open, it lies where no block can.
static START: AtomicPtr<u8> = AtomicPtr::new(std::ptr::without_provenance_mut(REGION_BYTES.wrapping_neg()));
static MAP: OnceLock<memmap2::MmapMut> = OnceLock::new();
static USED: AtomicUsize = AtomicUsize::new(REGION_BYTES);

thread_local! {
    /// By the logarithm of the size. A free block starts with the address of the next.
    static FREE: [Cell<*mut u8>; usize::BITS as usize] = const { [const { Cell::new(null_mut()) }; _] };
}

/// Call it once, before there is a second thread. Without the address space, the system goes on serving every block.
pub fn open() {
    let Ok(mut map) = memmap2::MmapOptions::new().len(REGION_BYTES + HUGE_PAGE).no_reserve_swap().map_anon() else {
        return;
    };
    let skipped = map.as_ptr().wrapping_add(SMALL_PAGED_BYTES).align_offset(HUGE_PAGE);
    #[cfg(target_os = "linux")]
    map.advise_range(memmap2::Advice::HugePage, skipped + SMALL_PAGED_BYTES, REGION_BYTES - SMALL_PAGED_BYTES).ok();
    START.store(map[skipped..].as_mut_ptr(), Relaxed);
    USED.store(0, Relaxed);
    MAP.set(map).unwrap_or_else(std::mem::forget);
}

/// Maps at once the small pages that an input will need, at half the cost of a fault each, or skips to huge pages.
pub fn expect_input(bytes: u64) {
    let (used, wanted) = (USED.load(Relaxed), (bytes as usize).saturating_mul(BYTES_FOR_EACH_INPUT_BYTE));
    if wanted > SMALL_PAGED_BYTES * 2 / 3 {
        USED.fetch_max(SMALL_PAGED_BYTES, Relaxed);
    } else if let Some(map) = MAP.get() {
        #[cfg(target_os = "linux")]
        map.advise_range(
            memmap2::Advice::PopulateWrite,
            START.load(Relaxed).addr() - map.as_ptr().addr() + used,
            wanted,
        )
        .ok();
    }
}

struct Heap;

#[inline(always)]
fn class_of(size: usize) -> usize {
    ((size.wrapping_sub(1) | (SMALLEST_BLOCK - 1)).ilog2() as usize + 1) % usize::BITS as usize
}

#[inline(always)]
fn is_in_region(block: *mut u8) -> bool {
    block.addr().wrapping_sub(START.load(Relaxed).addr()) < REGION_BYTES
}

/// # Safety
/// The block is in the region, has the size of this class, and is no longer used.
#[inline(always)]
unsafe fn release(block: *mut u8, class: usize) {
    // SAFETY: even the smallest block has the size and alignment of a pointer.
    FREE.with(|free| unsafe { block.cast::<*mut u8>().write(free[class].replace(block)) });
}

/// # Safety
/// As for [`GlobalAlloc::alloc`].
#[inline(never)]
unsafe fn fresh(layout: Layout) -> *mut u8 {
    let class = class_of(layout.size());
    let (size, batch) = (1 << class, BATCH_BYTES.max(1 << class));
    let take = |used: usize| Some(used + batch).filter(|&end| end <= REGION_BYTES);
    if size <= LARGEST_BLOCK
        && layout.align() <= SMALLEST_BLOCK
        && let Ok(offset) = USED.fetch_update(Relaxed, Relaxed, take)
    {
        // SAFETY: the batch lies in the region, and no other call has taken it.
        unsafe {
            let first = START.load(Relaxed).add(offset);
            (1..batch >> class).rev().for_each(|index| release(first.add(index << class), class));
            return first;
        }
    }
    // SAFETY: the caller's promise.
    unsafe { System.alloc(layout) }
}

// SAFETY: a block of the region is in use or on one list, and always of the class of the size that its owner knows.
// Every other block is the system's, and goes back there with its own layout.
unsafe impl GlobalAlloc for Heap {
    #[inline]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        FREE.with(|free| {
            let list = &free[class_of(layout.size())];
            let block = list.get();
            if block.is_null() || layout.align() > SMALLEST_BLOCK {
                // SAFETY: the caller's promise.
                return unsafe { fresh(layout) };
            }
            // SAFETY: `release` wrote the link.
            list.set(unsafe { block.cast::<*mut u8>().read() });
            block
        })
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
            if is_in_region(block) { release(block, class_of(layout.size())) } else { System.dealloc(block, layout) }
        }
    }

    #[inline]
    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        // SAFETY: the caller's promise, which includes that the new size makes a layout.
        unsafe {
            if !is_in_region(block) {
                return System.realloc(block, layout, size);
            }
            let class = class_of(layout.size());
            if class == class_of(size) {
                return block;
            }
            let moved = self.alloc(Layout::from_size_align_unchecked(size, layout.align()));
            if !moved.is_null() {
                moved.copy_from_nonoverlapping(block, size.min(layout.size()));
                release(block, class);
            }
            moved
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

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
