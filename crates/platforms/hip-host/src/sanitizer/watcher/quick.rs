//! The checks of a plain access within a window, which is nearly every access.
//!
//! There are three tiers, and each hands what it cannot pass to the next: one cell with the order of barriers
//! alone, any cells with that of waves too, and then `full`. Each ends in its call of the next, so that the
//! first saves few registers.

use std::ops::Range;

use super::Watcher;
use crate::sanitizer::history::{Access, Kind};
use crate::sanitizer::hook::Event;
use crate::sanitizer::windows::{Window, Writable};

impl Watcher<'_> {
    /// Checks an event, and after a mistake does not return.
    ///
    /// # Safety
    ///
    /// A fiber of this watcher's must be calling, and `frame` must start its chain of frames.
    #[inline(always)]
    pub(in crate::sanitizer) unsafe fn on_event(
        &mut self,
        bytes: Range<usize>,
        event: Event,
        frame: usize,
    ) {
        // SAFETY: passed on to the caller.
        unsafe {
            match (self.windows.find(&bytes), event) {
                (Some(Window::Unchecked), _) => {}
                _ if self.accesses_left <= 1 => self.check_fully(bytes, event, frame),
                (Some(Window::Input), Event::Read) => self.accesses_left -= 1,
                (Some(&Window::Writable(window)), Event::Read) => {
                    if !self.passes_one_cell::<false>(&window, &bytes, frame) {
                        self.check_in_window::<false>(bytes, frame);
                    }
                }
                (Some(&Window::Writable(window)), Event::Write) if window.is_saved => {
                    match self.passes_one_cell::<true>(&window, &bytes, frame) {
                        true => window.note_write(bytes),
                        false => self.check_in_window::<true>(bytes, frame),
                    }
                }
                _ => self.check_fully(bytes, event, frame),
            }
        }
    }

    /// # Safety
    ///
    /// As for `on_event`, and the window must be that of the bytes.
    #[inline(always)]
    unsafe fn passes_one_cell<const IS_WRITE: bool>(
        &mut self,
        window: &Writable,
        bytes: &Range<usize>,
        frame: usize,
    ) -> bool {
        // SAFETY: the windows are cleared as a block begins, and `check_access` replaces those that it spoils.
        let Some(cell) = (unsafe { window.cell_of(bytes) }) else { return false };
        // SAFETY: passed on to the caller.
        let Some(line) = (unsafe { self.recent_line(frame) }) else { return false };
        // SAFETY: an access has made the window, so a fiber is noted as running.
        let rank = unsafe { (**(*self.block).running).rank };
        let has_passed = self.races.check_by_barriers::<IS_WRITE>(
            cell,
            (rank, line),
            bytes.start,
            window.is_all_written,
        );
        self.accesses_left -= u32::from(has_passed);
        has_passed
    }

    /// # Safety
    ///
    /// As for `on_event`.
    #[inline(never)]
    unsafe fn check_in_window<const IS_WRITE: bool>(&mut self, bytes: Range<usize>, frame: usize) {
        let Some(&Window::Writable(window)) = self.windows.find(&bytes) else { return };
        let (kind, event) =
            if IS_WRITE { (Kind::Write, Event::Write) } else { (Kind::Read, Event::Read) };
        // SAFETY: passed on to the caller. An access has made the window, so a fiber is noted as running.
        let (line, rank) = unsafe { (self.line(frame), (**(*self.block).running).rank) };
        // SAFETY: the windows are cleared as a block begins, and `check_access` replaces those that it spoils.
        let cells = unsafe { window.cells_of(&bytes) };
        let has_passed = self.state.held().zip(cells).is_some_and(|(grid, cells)| {
            let access = Access::new(self.races.order.block, grid.order.now, rank, kind, line);
            self.races.check_quickly::<IS_WRITE>(cells, access, bytes.start, window.is_all_written)
        });
        if !has_passed {
            // SAFETY: passed on to the caller.
            return unsafe { self.check_fully(bytes, event, frame) };
        }
        self.accesses_left -= 1;
        if IS_WRITE {
            // SAFETY: the window is still in use.
            unsafe { window.note_write(bytes) };
        }
    }
}
