//! What the checks have settled about the memory that a block has lately touched.
//!
//! A *window* is the part of one page that lies in one buffer or shared array. After one access has passed
//! all the checks, further ones within the window need only the check for races, or none at all.

use std::ops::Range;

use super::Written;
use super::history::{Cell, PAGE};

const SLOTS: usize = 512;

#[derive(Clone, Copy)]
pub(super) enum Window {
    /// The executor's own memory, or a variable such as `threadIdx`.
    Unchecked,
    /// Memory that is all written, and that no thread may write.
    Input,
    Writable(Writable),
}

#[derive(Clone, Copy)]
pub(super) struct Writable {
    /// The page's cells in the history, each of `1 << shift` bytes.
    pub(super) cells: *mut Cell,
    pub(super) shift: u8,
    pub(super) is_all_written: bool,
    /// What a write replaces has been saved, in case it must be undone.
    pub(super) is_saved: bool,
    /// Where a write must be noted, or null.
    pub(super) written: *const Written,
}

impl Writable {
    /// The cell whose bytes are exactly these.
    ///
    /// # Safety
    ///
    /// As for [`cells_of`](Self::cells_of).
    #[inline(always)]
    pub(super) unsafe fn cell_of<'a>(&self, bytes: &Range<usize>) -> Option<&'a mut Cell> {
        let (start, size) = (bytes.start % PAGE, bytes.end - bytes.start);
        // SAFETY: passed on to the caller. The bytes lie within the page.
        (size == 1 << self.shift && start & (size - 1) == 0)
            .then(|| unsafe { &mut *self.cells.add(start >> self.shift) })
    }

    /// # Safety
    ///
    /// The block that made the window must be running, so that its buffer or shared array is alive.
    #[inline(always)]
    pub(super) unsafe fn note_write(&self, bytes: Range<usize>) {
        // SAFETY: passed on to the caller.
        unsafe { self.written.as_ref() }.inspect(|written| written.set_written(bytes));
    }

    /// The cells of some bytes in the window, unless they would have to be split.
    ///
    /// # Safety
    ///
    /// The page must not have been split, packed or cleared since the window was made, nor be in other use.
    #[inline(always)]
    pub(super) unsafe fn cells_of<'a>(&self, bytes: &Range<usize>) -> Option<&'a mut [Cell]> {
        let (start, size) = (bytes.start % PAGE, bytes.end - bytes.start);
        ((start | size) & ((1 << self.shift) - 1) == 0).then(|| {
            // SAFETY: passed on to the caller. The bytes lie within the page.
            unsafe {
                std::slice::from_raw_parts_mut(
                    self.cells.add(start >> self.shift),
                    size >> self.shift,
                )
            }
        })
    }
}

#[derive(Clone, Copy)]
struct Slot {
    start: usize,
    end: usize,
    window: Window,
}

const EMPTY: Slot = Slot { start: usize::MAX, end: 0, window: Window::Unchecked };

/// A cache, with one slot for each hash of a page.
pub(super) struct Windows {
    slots: [Slot; SLOTS],
    filled: Vec<usize>,
}

/// The page that holds an address, less what is outside `bounds`.
pub(super) fn around(address: usize, bounds: &Range<usize>) -> Range<usize> {
    let page = address - address % PAGE;
    page.max(bounds.start)..(page + PAGE).min(bounds.end)
}

/// The higher bits are mixed in, since buffers and rows often lie a power of two apart.
#[inline]
fn slot_of(address: usize) -> usize {
    (address / PAGE).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> (usize::BITS - SLOTS.ilog2())
}

impl Windows {
    pub(super) fn new() -> Self {
        Self { slots: [EMPTY; SLOTS], filled: Vec::new() }
    }

    pub(super) fn clear(&mut self) {
        self.filled.drain(..).for_each(|slot| self.slots[slot] = EMPTY);
    }

    #[inline]
    pub(super) fn find(&self, bytes: &Range<usize>) -> Option<&Window> {
        let slot = &self.slots[slot_of(bytes.start)];
        (slot.start <= bytes.start && bytes.end <= slot.end).then_some(&slot.window)
    }

    /// `bytes` must be within one page.
    pub(super) fn insert(&mut self, bytes: Range<usize>, window: Window) {
        let slot = slot_of(bytes.start);
        if self.slots[slot].end == 0 {
            self.filled.push(slot);
        }
        self.slots[slot] = Slot { start: bytes.start, end: bytes.end, window };
    }
}
