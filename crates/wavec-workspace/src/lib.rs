//! The memory that one compile leaves for the next.
//!
//! A small kernel makes some five hundred allocations, at a hundred and fifty places. The system's allocator takes a
//! tenth of its time, and more when another library has just left the heap in pieces. So a [`Workspace`] keeps what is
//! freed, by size, for all passes at once. Every block is the system's own, so one may outlive the workspace, or be
//! freed by another thread.

// An allocator cannot be written without it, and this one saves 3 to 9% of a compile.
#![allow(unsafe_code)]

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;
use std::ptr::{self, NonNull};

const GRANULE: usize = 16;
/// A larger block goes straight back to the system.
const LARGEST: usize = 1 << 20;
/// Of each class. In all that is about 20 MiB.
const MOST_KEPT_BYTES: usize = 1 << 19;
const LEAST_KEPT_BLOCKS: usize = 2;
const CLASSES: usize = Class::of_size(LARGEST).0 + 1;

/// Sizes are rounded up to 1, 2, 3, 4, 6, 8, 12 and so on granules.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Class(usize);

impl Class {
    #[inline]
    const fn of_size(bytes: usize) -> Class {
        let last_granule = bytes.saturating_sub(1) / GRANULE;
        let shift = (last_granule | 2).ilog2() as usize - 1;
        Class(2 * shift + (last_granule >> shift))
    }

    #[inline]
    fn of(layout: Layout) -> Option<Class> {
        (layout.size() <= LARGEST && layout.align() <= GRANULE).then(|| Class::of_size(layout.size()))
    }

    #[inline]
    fn layout(self) -> Layout {
        let shift = (self.0 / 2).saturating_sub(1);
        // SAFETY: a granule is a power of two, and the size is no more than `LARGEST`.
        unsafe { Layout::from_size_align_unchecked(((self.0 - 2 * shift + 1) << shift) * GRANULE, GRANULE) }
    }
}

/// A free block starts with the next one of its class.
struct Link(Option<NonNull<Link>>);

/// Free blocks, which go back to the system with it.
pub struct Workspace([Shelf; CLASSES]);

struct Shelf {
    first: Cell<Option<NonNull<Link>>>,
    /// For so many more blocks.
    room: Cell<usize>,
}

// SAFETY: it owns its blocks, and any thread may free them.
unsafe impl Send for Workspace {}

thread_local! {
    /// Null outside [`Workspace::serve`].
    static SERVING: Cell<*const Workspace> = const { Cell::new(ptr::null()) };
}

impl Default for Workspace {
    fn default() -> Workspace {
        let room = |class| (MOST_KEPT_BYTES / Class(class).layout().size()).max(LEAST_KEPT_BLOCKS);
        Workspace(std::array::from_fn(|class| Shelf { first: Cell::new(None), room: Cell::new(room(class)) }))
    }
}

impl Workspace {
    /// While `work` runs, this thread allocates here, provided that the program's allocator is [`Allocator`].
    pub fn serve<T>(&mut self, work: impl FnOnce() -> T) -> T {
        struct Restore(*const Workspace);
        impl Drop for Restore {
            fn drop(&mut self) {
                SERVING.set(self.0);
            }
        }
        let _restore = Restore(SERVING.replace(self));
        work()
    }

    #[inline]
    fn with_serving<T>(step: impl FnOnce(&Workspace) -> Option<T>) -> Option<T> {
        // SAFETY: `serve` borrows the workspace for as long as the pointer is set.
        unsafe { SERVING.get().as_ref() }.and_then(step)
    }

    #[inline]
    fn take(&self, class: Class) -> Option<*mut u8> {
        let Shelf { first, room } = &self.0[class.0];
        let block = first.get()?;
        // SAFETY: `keep` wrote the link, and nothing else has the block.
        first.set(unsafe { block.read() }.0);
        room.set(room.get() + 1);
        Some(block.as_ptr().cast())
    }

    /// # Safety
    /// The system gave `block` for the layout of `class`, and nothing uses it.
    #[inline]
    unsafe fn keep(&self, block: *mut u8, class: Class) -> Option<()> {
        let (Shelf { first, room }, block) = (&self.0[class.0], block.cast::<Link>());
        room.set(room.get().checked_sub(1)?);
        // SAFETY: a granule has the room and the alignment for a link.
        unsafe { block.write(Link(first.replace(NonNull::new(block)))) };
        Some(())
    }
}

impl Drop for Workspace {
    fn drop(&mut self) {
        for class in (0..CLASSES).map(Class) {
            while let Some(block) = self.take(class) {
                // SAFETY: as `keep` was promised.
                unsafe { System.dealloc(block, class.layout()) }
            }
        }
    }
}

/// The system's allocator, except that a compile reuses what its `Compiler` has kept.
#[derive(Clone, Copy, Debug, Default)]
pub struct Allocator;

// SAFETY: a layout that has a class is always allocated and freed with that class's layout, which is no smaller and no
// less aligned. Any other is the system's alone.
unsafe impl GlobalAlloc for Allocator {
    // Hundreds of copies of these would cost more cache than the calls cost time.
    #[inline(never)]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        let Some(class) = Class::of(layout) else { return unsafe { System.alloc(layout) } };
        Workspace::with_serving(|workspace| workspace.take(class))
            .unwrap_or_else(|| unsafe { System.alloc(class.layout()) })
    }

    #[inline(never)]
    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        let Some(class) = Class::of(layout) else { return unsafe { System.dealloc(block, layout) } };
        Workspace::with_serving(|workspace| unsafe { workspace.keep(block, class) })
            .unwrap_or_else(|| unsafe { System.dealloc(block, class.layout()) });
    }

    #[inline(never)]
    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        let class = Class::of(layout);
        match Workspace::with_serving(|workspace| workspace.take(class?)) {
            Some(block) => {
                unsafe { block.write_bytes(0, layout.size()) };
                block
            }
            None => unsafe { System.alloc_zeroed(class.map_or(layout, Class::layout)) },
        }
    }

    #[inline(never)]
    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        let wanted = unsafe { Layout::from_size_align_unchecked(size, layout.align()) };
        match (Class::of(layout), Class::of(wanted)) {
            (None, None) => unsafe { System.realloc(block, layout, size) },
            (old, new) if old == new => block,
            _ => unsafe {
                let moved = self.alloc(wanted);
                if !moved.is_null() {
                    moved.copy_from_nonoverlapping(block, layout.size().min(size));
                    self.dealloc(block, layout);
                }
                moved
            },
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[global_allocator]
    static ALLOCATOR: Allocator = Allocator;

    #[test]
    fn each_size_has_the_least_class_that_holds_it() {
        for size in 1..=LARGEST {
            let Class(class) = Class::of_size(size);
            assert!(Class(class).layout().size() >= size);
            assert!(class == 0 || Class(class - 1).layout().size() < size);
        }
    }

    #[test]
    fn a_second_round_takes_what_the_first_left_and_sees_zeros() {
        let mut workspace = Workspace::default();
        let first = workspace.serve(|| {
            let block = std::hint::black_box(vec![0xffu8; 1000]);
            block.as_ptr().addr()
        });
        let _another = std::hint::black_box(vec![1u8; 1000]);
        let second = workspace.serve(|| vec![0u8; 900]);
        assert_eq!(second.as_ptr().addr(), first);
        drop(workspace);
        assert!(second.iter().all(|&byte| byte == 0));
    }

    #[test]
    fn contents_survive_growth_past_every_class_and_back() {
        Workspace::default().serve(|| {
            let mut numbers = Vec::new();
            (0..LARGEST).for_each(|number| numbers.push(number));
            assert!(numbers.iter().copied().eq(0..LARGEST));
            numbers.truncate(5);
            numbers.shrink_to_fit();
            assert_eq!(numbers, [0, 1, 2, 3, 4]);
        });
    }

    #[test]
    fn it_keeps_no_more_than_its_limit() {
        let mut workspace = Workspace::default();
        workspace.serve(|| drop(std::hint::black_box(vec![vec![1u8; LARGEST]; 20])));
        assert_eq!(workspace.0[CLASSES - 1].room.get(), 0);
        assert!(
            (0..CLASSES)
                .map(|class| (LEAST_KEPT_BLOCKS * Class(class).layout().size()).max(MOST_KEPT_BYTES))
                .sum::<usize>()
                < 21 << 20
        );
    }
}
