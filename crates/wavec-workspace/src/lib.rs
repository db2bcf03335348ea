//! The memory that one compile leaves for the next.
//!
//! A small kernel makes some five hundred allocations, at a hundred and fifty places. The system's allocator scatters
//! them over a heap that other work has pushed out of the caches. So a [`Workspace`] cuts them in order from one arena,
//! for all passes at once, and the next compile starts again at its front. A block names its arena, so it may outlive
//! the workspace, or be freed by another thread.

// An allocator cannot be written without it, and this one saves up to a tenth of a small compile.
#![allow(unsafe_code)]

mod arena;
mod class;

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;
use std::ptr::{self, NonNull};

use self::arena::{Arena, Header};
use self::class::{CLASSES, Class, GRANULE};

/// A free block starts with the next one of its class.
struct Link(Option<NonNull<Link>>);

pub struct Workspace {
    /// Made for the first block.
    arena: Cell<Option<Arena>>,
    /// The bytes that are cut from it.
    used: Cell<usize>,
    /// The blocks that have not come back on the serving thread.
    lent: Cell<usize>,
    free: [Cell<Option<NonNull<Link>>>; CLASSES],
}

// SAFETY: it owns its free blocks, and the arena counts atomically.
unsafe impl Send for Workspace {}

thread_local! {
    /// Null outside [`Workspace::serve`].
    static SERVING: Cell<*const Workspace> = const { Cell::new(ptr::null()) };
}

impl Default for Workspace {
    fn default() -> Workspace {
        let free = [const { Cell::new(None) }; CLASSES];
        Workspace { arena: Cell::new(None), used: Cell::new(0), lent: Cell::new(0), free }
    }
}

impl Workspace {
    /// While `work` runs, this thread allocates here, provided that the program's allocator is [`Allocator`]. The caller
    /// gets a copy of the result, since any block that stays behind keeps the whole arena from being used again.
    pub fn serve<T: Clone>(&mut self, work: impl FnOnce() -> T) -> T {
        let result = self.while_serving(work);
        let copy = result.clone();
        self.while_serving(|| drop(result));
        // SAFETY: the workspace has its claim, and forgets the count that it gives.
        if self.arena.get().is_some_and(|arena| unsafe { arena.recall(self.lent.get()) }) {
            self.used.set(0);
            self.lent.set(0);
            self.free.fill(Cell::new(None));
        } else {
            *self = Workspace::default();
        }
        copy
    }

    fn while_serving<T>(&mut self, work: impl FnOnce() -> T) -> T {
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
        // SAFETY: `while_serving` borrows the workspace for as long as the pointer is set.
        unsafe { SERVING.get().as_ref() }.and_then(step)
    }

    #[inline]
    fn take(&self, class: Class) -> Option<*mut u8> {
        let first = &self.free[class.index()];
        let block = match first.get() {
            Some(block) => {
                // SAFETY: `keep` wrote the link, and nothing else has the block.
                first.set(unsafe { block.read() }.0);
                block.as_ptr().cast()
            }
            None => self.cut(class)?,
        };
        self.lent.set(self.lent.get() + 1);
        Some(block)
    }

    #[inline]
    fn cut(&self, class: Class) -> Option<*mut u8> {
        let arena = self.arena.get().or_else(Arena::new)?;
        self.arena.set(Some(arena));
        // SAFETY: the workspace has its claim, and no block lies past `used`.
        let (block, used) = unsafe { arena.cut(self.used.get(), class) }?;
        self.used.set(used);
        Some(block)
    }

    /// # Safety
    /// `block` was cut from `arena` for `class`, and nothing uses it.
    #[inline]
    unsafe fn keep(&self, block: *mut u8, arena: Arena, class: Class) -> Option<()> {
        (self.arena.get() == Some(arena)).then(|| {
            let block = block.cast::<Link>();
            // SAFETY: a granule has the room and the alignment for a link.
            unsafe { block.write(Link(self.free[class.index()].replace(NonNull::new(block)))) };
            self.lent.set(self.lent.get() - 1);
        })
    }
}

impl Drop for Workspace {
    fn drop(&mut self) {
        // SAFETY: the workspace has its claim, and ends here.
        self.arena.get().into_iter().for_each(|arena| unsafe { arena.leave_to(self.lent.get()) });
    }
}

/// The system's allocator, except that a compile uses the memory that its `Compiler` keeps.
#[derive(Clone, Copy, Debug, Default)]
pub struct Allocator;

/// A small block that has grown is likely to grow again, so it gets this many times what it asks for.
const ROOM_TO_GROW: usize = 4;
const LARGEST_WITH_ROOM: usize = 1024;

/// What the system is asked for, where a block is in no arena.
#[inline]
fn with_header(class: Class) -> Layout {
    // SAFETY: a granule is a power of two, and no class is near the limit of sizes.
    unsafe { Layout::from_size_align_unchecked(size_of::<Header>() + class.bytes(), GRANULE) }
}

// SAFETY: a block whose layout has a class follows a header, which says how large it is and where it goes back to. Any
// other is the system's alone.
unsafe impl GlobalAlloc for Allocator {
    // Hundreds of copies of these would cost more cache than the calls cost time.
    #[inline(never)]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        let Some(class) = Class::of(layout) else { return unsafe { System.alloc(layout) } };
        Workspace::with_serving(|workspace| workspace.take(class))
            .unwrap_or_else(|| unsafe { Header { arena: None, class }.put(System.alloc(with_header(class))) })
    }

    #[inline(never)]
    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        if Class::of(layout).is_none() {
            return unsafe { System.dealloc(block, layout) };
        }
        let header = unsafe { Header::of(block) };
        match unsafe { header.read() } {
            Header { arena: None, class } => unsafe { System.dealloc(header.cast(), with_header(class)) },
            Header { arena: Some(arena), class } => {
                Workspace::with_serving(|workspace| unsafe { workspace.keep(block, arena, class) })
                    .unwrap_or_else(|| unsafe { arena.release(1) })
            }
        }
    }

    #[inline(never)]
    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        let Some(class) = Class::of(layout) else { return unsafe { System.alloc_zeroed(layout) } };
        match Workspace::with_serving(|workspace| workspace.take(class)) {
            Some(block) => {
                unsafe { block.write_bytes(0, layout.size()) };
                block
            }
            None => unsafe { Header { arena: None, class }.put(System.alloc_zeroed(with_header(class))) },
        }
    }

    #[inline(never)]
    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        let sized = |size| unsafe { Layout::from_size_align_unchecked(size, layout.align()) };
        let room = match (Class::of(layout), Class::of(sized(size))) {
            (None, None) => return unsafe { System.realloc(block, layout, size) },
            (Some(old), Some(new)) if (old..=unsafe { Header::of(block).read() }.class).contains(&new) => return block,
            (Some(_), Some(_)) if (layout.size()..=LARGEST_WITH_ROOM).contains(&size) => ROOM_TO_GROW * size,
            _ => size,
        };
        unsafe {
            let moved = self.alloc(sized(room));
            if !moved.is_null() {
                moved.copy_from_nonoverlapping(block, layout.size().min(size));
                self.dealloc(block, layout);
            }
            moved
        }
    }
}

#[cfg(test)]
mod tests {
    use std::hint::black_box;

    use super::class::LARGEST;
    use super::*;

    #[global_allocator]
    static ALLOCATOR: Allocator = Allocator;

    fn address_of_a_block(byte: u8, length: usize) -> usize {
        let block = black_box(vec![byte; length]);
        block.as_ptr().addr()
    }

    #[test]
    fn a_second_round_starts_where_the_first_did_and_sees_zeros() {
        let mut workspace = Workspace::default();
        let first = workspace.serve(|| address_of_a_block(0xff, 1000));
        let (second, zeros) = workspace.serve(|| {
            let zeros = black_box(vec![0u8; 100]);
            (zeros.as_ptr().addr(), zeros)
        });
        assert_eq!((second, zeros), (first, vec![0; 100]));
        assert_eq!(workspace.serve(|| address_of_a_block(1, 10)), first, "a result holds no arena");
    }

    #[test]
    fn a_freed_block_serves_the_same_round() {
        let [first, second] = Workspace::default().serve(|| [1000, 900].map(|length| address_of_a_block(1, length)));
        assert_eq!(first, second);
    }

    #[test]
    fn a_block_that_stays_behind_is_never_handed_out_again() {
        let (mut workspace, mut kept) = (Workspace::default(), Vec::new());
        for round in 0..4 {
            workspace.serve(|| kept.push(vec![round; 1000]));
        }
        workspace.serve(|| address_of_a_block(0xff, 10_000));
        drop(workspace);
        assert_eq!(kept, [0u8, 1, 2, 3].map(|round| vec![round; 1000]));
    }

    #[test]
    fn a_block_that_another_thread_frees_counts_as_back() {
        let (slot, turns) = (std::sync::Mutex::new(None), std::sync::Barrier::new(2));
        let mut workspace = Workspace::default();
        std::thread::scope(|scope| {
            scope.spawn(|| {
                turns.wait();
                *slot.lock().unwrap() = None;
                turns.wait();
            });
            workspace.serve(|| {
                *slot.lock().unwrap() = Some(vec![1u8; 1000]);
                turns.wait();
                turns.wait();
            });
        });
        assert!(workspace.arena.get().is_some());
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
    fn a_small_block_that_has_grown_grows_again_where_it_is() {
        let mut bytes = vec![1u8; 20];
        let addresses = [100, 300].map(|more| {
            bytes.reserve_exact(more);
            black_box(bytes.as_ptr().addr())
        });
        assert_eq!(addresses[0], addresses[1]);
    }

    #[test]
    fn what_the_arena_has_no_room_for_comes_from_the_system() {
        Workspace::default().serve(|| {
            let blocks: Vec<_> = (0..2 * arena::BYTES / LARGEST).map(|index| vec![index as u8; LARGEST]).collect();
            assert!((0..).zip(&blocks).all(|(index, block)| block.iter().all(|&byte| byte == index)));
        });
    }
}
