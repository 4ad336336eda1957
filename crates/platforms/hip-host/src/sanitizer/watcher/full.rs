//! All the checks of an access, after which its window spares later ones most of them.

use std::ops::Range;

use super::{PERIOD, Watcher};
use crate::exec::abi::Fiber;
use crate::sanitizer::Written;
use crate::sanitizer::attempt::Attempt;
use crate::sanitizer::history::{Access, Kind, PAGE};
use crate::sanitizer::hook::{self, Event};
use crate::sanitizer::regions::{Reached, Region};
use crate::sanitizer::report::{Identity, Memory, Mistake, Report};
use crate::sanitizer::windows::{self, Window, Writable};

impl Watcher<'_> {
    /// # Safety
    ///
    /// As for `on_event`.
    #[inline(never)]
    pub(super) unsafe fn check_fully(&mut self, bytes: Range<usize>, event: Event, frame: usize) {
        let fibers = self.fibers.cast::<Fiber>();
        let executors = [
            fibers.addr()..fibers.wrapping_add(self.fibers.len()).addr(),
            self.block.addr()..self.block.wrapping_add(1).addr(),
        ];
        let own = executors.into_iter().find(|it| it.contains(&bytes.start));
        if let Some(own) = own.or_else(|| self.shared.built_in_at(bytes.start)) {
            return self.windows.insert(windows::around(bytes.start, &own), Window::Unchecked);
        }
        // SAFETY: passed on to the caller.
        unsafe {
            let Err(report) = self.check(bytes, event, frame) else { return };
            self.found = Some(report);
            hook::abandon_fiber(fibers.wrapping_add(self.fibers.len() - 1));
        }
    }

    /// Counts an access. True if the block has gone on for too long after something doubtful.
    fn must_stop(&mut self) -> bool {
        self.accesses_left -= 1;
        if self.accesses_left > 0 {
            return false;
        }
        self.accesses_left = PERIOD;
        let attempt = self.launch.attempt.as_ref();
        self.periods_left -= u32::from(attempt.is_some() || self.unwritten_read.is_some());
        self.periods_left == 0 || attempt.is_some_and(Attempt::has_failed)
    }

    /// # Safety
    ///
    /// As for `on_event`.
    unsafe fn check(
        &mut self,
        bytes: Range<usize>,
        event: Event,
        frame: usize,
    ) -> Result<(), Box<Report>> {
        // SAFETY: a fiber is running, and its entry has noted which before any access gets this far.
        let Some(running) = (unsafe { (*self.block).running.as_ref() }) else { return Ok(()) };
        // SAFETY: as above.
        let rank = unsafe { (**running).rank };
        // A copy of a struct announces its write, then its read, and only then happens.
        if event != Event::Read {
            self.races.check_suspect_writes()?;
        }
        let may_be_polling =
            matches!(event, Event::VolatileRead | Event::AtomicRead | Event::AtomicUpdate);
        if may_be_polling && self.launch.launch.is_cooperative {
            self.state.release();
            std::thread::yield_now();
        }

        // SAFETY: passed on to the caller.
        let line = unsafe { self.line(frame) };
        let (grid, races) = self.state();
        let access = Access::new(races.order.block, grid.order.now, rank, Kind::Read, line);
        if self.must_stop() {
            let memory = Memory { bytes: bytes.clone(), identity: Identity::Global(None) };
            let stop = Report { mistake: Mistake::NeedsOneCore, access, bytes, memory };
            return Err(self.unwritten_read.take().unwrap_or(stop.into()));
        }
        let (grid, races) = self.state();
        match event {
            Event::BlockFence | Event::DeviceFence => {
                races.order.fence(&mut grid.order, rank, event == Event::DeviceFence);
                Ok(())
            }
            _ if bytes.is_empty() => Ok(()),
            _ => {
                if may_be_polling {
                    races.order.acquire(&grid.order, rank);
                }
                self.check_access(access, bytes, event)
            }
        }
    }

    /// `access` lacks its kind, which depends on the memory.
    fn check_access(
        &mut self,
        access: Access,
        bytes: Range<usize>,
        event: Event,
    ) -> Result<(), Box<Report>> {
        let launch = self.launch;
        let shared = self.shared.find(bytes.start);
        let is_shared = shared.is_some();
        let kind = match event {
            Event::Read | Event::Misaligned => Kind::Read,
            Event::VolatileRead | Event::AtomicRead => Kind::AtomicRead,
            // With no fence before it, this is no flag but data that relies on running in step.
            Event::VolatileWrite if is_shared && !self.races.order.has_fenced(access.rank()) => {
                Kind::Write
            }
            Event::Write => Kind::Write,
            _ => Kind::AtomicWrite,
        };
        let access = access.with_kind(kind);
        let report =
            |mistake, memory| Box::new(Report { mistake, access, bytes: bytes.clone(), memory });
        let memory_of = |region: &Region| Memory {
            bytes: region.bytes.clone(),
            identity: Identity::Global(region.argument),
        };

        let (memory, written, is_writable) = match shared {
            Some((memory, _))
                if bytes.start < memory.bytes.start || bytes.end > memory.bytes.end =>
            {
                return Err(report(Mistake::OutOfBounds, memory));
            }
            Some((memory, written)) => (memory, Some(written), true),
            None => {
                let region = match (launch.regions.find(&bytes), &mut self.other_buffer) {
                    (Some(region), _) => region,
                    (None, Some(other)) if other.holds(&bytes) => &*other,
                    (None, other) => match launch.regions.classify_miss(&bytes, launch.launch) {
                        Reached::Buffer(region) => other.insert(region),
                        Reached::Outside(it) => {
                            return Err(report(Mistake::OutOfBounds, memory_of(&it)));
                        }
                        Reached::Freed(it) => return Err(report(Mistake::Freed, memory_of(&it))),
                        Reached::Unknown if launch.attempt.is_none() || kind == Kind::Read => {
                            return Ok(());
                        }
                        Reached::Unknown => {
                            let memory =
                                Memory { bytes: bytes.clone(), identity: Identity::Global(None) };
                            return Err(report(Mistake::NeedsOneCore, memory));
                        }
                    },
                };
                (memory_of(region), region.written.as_deref(), region.is_writable)
            }
        };

        let writes = matches!(kind, Kind::Write | Kind::AtomicWrite);
        let reads = !writes || event == Event::AtomicUpdate;
        if event == Event::Misaligned {
            return Err(report(Mistake::Misaligned, memory));
        }
        if writes && !is_writable {
            return Err(report(Mistake::WriteToInput, memory));
        }
        // A read of global memory is always reported, so it takes the place of one that may not be.
        let is_first =
            self.unwritten_read.as_ref().is_none_or(|held| held.is_of_shared() && !is_shared);
        // SAFETY: the bytes are within a shared array or a live buffer.
        let is_unwritten = |it: &Written| unsafe {
            match launch.attempt.is_some() && !is_shared {
                true => it.may_be_unwritten(bytes.clone()),
                false => it.is_unwritten(bytes.clone()),
            }
        };
        if reads && is_first && written.is_some_and(is_unwritten) {
            self.unwritten_read = Some(report(Mistake::Unwritten, memory.clone()));
        }
        let is_signal = !is_shared && is_writable && kind.is_atomic();
        if launch.attempt.is_some() && (is_signal || self.unwritten_read.is_some()) {
            self.unwritten_read = None;
            return Err(report(Mistake::NeedsOneCore, memory));
        }

        let around = windows::around(bytes.start, &memory.bytes);
        let is_all_written = written.is_none_or(|it| it.has_all(around.clone()));
        // What no thread may write has no races, and needs no history.
        let Some(grid) = self.state.held().filter(|_| is_writable) else {
            if is_all_written && !launch.regions.has_writable(&around) {
                self.windows.insert(around, Window::Input);
            }
            return Ok(());
        };
        // An attempt notes its writes to global memory only if it is kept.
        let written = written.filter(|_| is_shared || launch.attempt.is_none());
        if writes {
            written.inspect(|it| it.set_written(bytes.clone()));
            // SAFETY: the region is writable, and the caller of the launch keeps it alive.
            unsafe {
                match &launch.attempt {
                    _ if is_shared => {}
                    Some(attempt) => attempt.before_write(&bytes, &mut self.saved_by_attempt),
                    None if launch.image.shared_arrays.is_empty() => {}
                    None => self.reruns.before_write(&bytes, &memory.bytes),
                }
            }
        }
        let written =
            written.filter(|_| !is_all_written).map_or(std::ptr::null(), std::ptr::from_ref);
        // SAFETY: as above.
        unsafe { self.races.check(grid, access, bytes.clone(), &memory, is_shared) }?;

        // That may have split the cells of each page that it reached. Cooperative blocks share their pages.
        if bytes.end > around.end {
            self.windows.clear();
        } else if is_shared || !launch.launch.is_cooperative {
            let history =
                if is_shared { &mut self.races.shared_history } else { &mut grid.history };
            let is_never_undone = launch.attempt.is_none() && launch.image.shared_arrays.is_empty();
            let is_saved = writes || is_shared || is_never_undone;
            let cells = history.page_of(bytes.start);
            let (shift, cells) = ((PAGE / cells.len()).ilog2() as u8, cells.as_mut_ptr());
            let window = Writable { cells, shift, is_all_written, is_saved, written };
            self.windows.insert(around, Window::Writable(window));
        }
        Ok(())
    }
}
