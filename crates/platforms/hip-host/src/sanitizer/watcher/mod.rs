//! Follows the blocks that one core runs, and takes each of their accesses through the checks.

mod full;
mod quick;

use std::sync::MutexGuard;

use hip_platform::{Failure, Outcome, lock};

use super::history::ByPage;
use super::races::Races;
use super::regions::Region;
use super::report::{Mistake, Report};
use super::rerun::{Reruns, Verdict};
use super::shared::SharedMemory;
use super::windows::Windows;
use super::{GridState, SanitizedLaunch, hook};
use crate::exec::abi::{Block, Fiber};

/// After each so many accesses, a block looks at whether it should stop.
const PERIOD: u32 = 1 << 16;
/// How many periods a block may go on after a read of unwritten memory, or in an attempt. A loop's bound
/// may be wrong in either case.
const PERIODS_IN_DOUBT: u32 = 1 << 12;
const RECENT_LINES: usize = 1024;
const UNKNOWN_LINE: u32 = u32::MAX;

enum State<'a> {
    /// The launch's. It is held from a block's start to its end, but for when that may wait for another.
    Shared(Option<MutexGuard<'a, GridState>>),
    /// This core's, in an attempt.
    Own(Box<GridState>),
}

impl State<'_> {
    #[inline]
    fn held(&mut self) -> Option<&mut GridState> {
        match self {
            Self::Shared(guard) => guard.as_deref_mut(),
            Self::Own(state) => Some(state),
        }
    }

    fn release(&mut self) {
        if let Self::Shared(guard) = self {
            *guard = None;
        }
    }
}

pub(crate) struct Watcher<'a> {
    launch: &'a SanitizedLaunch<'a>,
    state: State<'a>,
    block: *const Block,
    /// The threads, and last the scheduler.
    fibers: *mut [Fiber],
    shared: SharedMemory<'a>,
    races: Races,
    /// The last buffer to be reached that is no argument.
    other_buffer: Option<Region>,
    /// Some answers of `SanitizedImage::line_at`, each after its instruction.
    recent_lines: [(usize, Option<u32>); RECENT_LINES],
    /// A read of unwritten memory. It is held back for a while, since a missing barrier looks like this
    /// until the late write shows the race.
    unwritten_read: Option<Box<Report>>,
    accesses_left: u32,
    periods_left: u32,
    windows: Windows,
    reruns: Reruns,
    saved_by_attempt: ByPage<()>,
    found: Option<Box<Report>>,
}

impl<'a> Watcher<'a> {
    /// A watcher for the calling thread. The pointers must be valid whenever it watches a round.
    pub(crate) fn new(
        launch: &'a SanitizedLaunch<'a>,
        block: *const Block,
        fibers: *mut [Fiber],
    ) -> Self {
        Self {
            launch,
            state: match launch.attempt {
                Some(_) => State::Own(Box::default()),
                None => State::Shared(None),
            },
            block,
            fibers,
            shared: SharedMemory::new(launch.image, launch.launch.shared_bytes as usize),
            races: Races::new(fibers.len() - 1, launch.wave_size),
            other_buffer: None,
            recent_lines: [(0, None); RECENT_LINES],
            unwritten_read: None,
            accesses_left: PERIOD,
            periods_left: PERIODS_IN_DOUBT,
            windows: Windows::new(),
            saved_by_attempt: ByPage::default(),
            reruns: Reruns::default(),
            found: None,
        }
    }

    /// The launch's state, which this locks if need be, and this block's.
    fn state(&mut self) -> (&mut GridState, &mut Races) {
        let grid = match &mut self.state {
            State::Shared(guard) => &mut **guard.get_or_insert_with(|| lock(&self.launch.state)),
            State::Own(state) => state,
        };
        (grid, &mut self.races)
    }

    pub(crate) fn begin_block(&mut self, number: u64) {
        self.shared.reset(self.reruns.fill());
        (self.accesses_left, self.periods_left) = (PERIOD, PERIODS_IN_DOUBT);
        self.windows.clear();
        let (grid, races) = self.state();
        races.shared_history.clear();
        grid.history.pack();
        races.order.begin(&mut grid.order, number as u32);
    }

    /// Whether a block that has ended well must begin again, to see if what it read unwritten matters.
    pub(crate) fn needs_rerun(&mut self) -> bool {
        // Other blocks may have seen a cooperative one's writes already.
        if !self.unwritten_read.as_deref().is_some_and(Report::is_of_shared)
            || self.launch.launch.is_cooperative
        {
            return false;
        }
        match self.reruns.judge() {
            Verdict::RunAgain => return true,
            Verdict::Harmless => self.unwritten_read = None,
            Verdict::Matters => {}
        }
        false
    }

    /// Fails with what was held back, which came before anything else that went wrong in the block.
    pub(crate) fn end_block(&mut self) -> Outcome {
        self.reruns = Reruns::default();
        let has_run_out = self.state.held().is_some_and(|grid| grid.order.now == u32::MAX);
        self.state.release();
        match self.unwritten_read.take() {
            Some(report) => Err(self.launch.explain(&report)),
            None if has_run_out => Err(Failure::unsupported(
                "the sanitizer follows 2^32 barriers, fences and wave calls of a launch; launch less",
            )),
            None => Ok(()),
        }
    }

    pub(crate) fn sync_lanes(&mut self, wave: usize, group: u64) {
        let (grid, races) = self.state();
        races.order.sync_lanes(&mut grid.order, wave, group);
    }

    pub(crate) fn pass_block_barrier(&mut self) {
        let (grid, races) = self.state();
        races.order.pass_block_barrier(&mut grid.order);
    }

    /// Lets the other blocks run while `wait` waits for them.
    pub(crate) fn pass_grid_barrier(&mut self, wait: impl FnOnce() -> bool) -> bool {
        let (grid, races) = self.state();
        races.order.arrive(&mut grid.order);
        self.state.release();
        let have_met = wait();
        let (grid, races) = self.state();
        races.order.depart(&mut grid.order);
        have_met
    }

    /// Watches `run` run a round of fibers, which ends at the first mistake.
    pub(crate) fn watch<T>(&mut self, run: impl FnOnce() -> T) -> Outcome<T> {
        let result = hook::with_watcher(self, run);
        let Some(report) = self.found.take().or_else(|| self.races.check_suspect_writes().err())
        else {
            return Ok(result);
        };
        if matches!(report.mistake, Mistake::Race(_)) {
            self.unwritten_read = None;
        }
        Err(self.launch.explain(&report))
    }

    /// The user's line that the frames lead out to.
    ///
    /// # Safety
    ///
    /// As for `on_event`.
    #[inline(always)]
    unsafe fn line(&mut self, frame: usize) -> u32 {
        // SAFETY: passed on to the caller.
        unsafe { self.recent_line(frame).or_else(|| self.find_line(frame)) }.unwrap_or(UNKNOWN_LINE)
    }

    /// The same, if the hook's own caller is a line of the user's that was lately looked up.
    ///
    /// # Safety
    ///
    /// As for `on_event`.
    #[inline(always)]
    unsafe fn recent_line(&self, frame: usize) -> Option<u32> {
        // SAFETY: passed on to the caller. A frame's second word is where it returns to.
        let caller = unsafe { *(frame as *const usize).add(1) } - 1;
        let (instruction, line) = self.recent_lines[caller % RECENT_LINES];
        line.filter(|_| instruction == caller)
    }

    /// # Safety
    ///
    /// As for `on_event`.
    #[inline(never)]
    unsafe fn find_line(&mut self, frame: usize) -> Option<u32> {
        // SAFETY: passed on to the caller.
        unsafe { hook::callers(frame, frame..usize::MAX) }.find_map(|instruction| {
            let recent = &mut self.recent_lines[instruction % RECENT_LINES];
            if recent.0 != instruction {
                *recent = (instruction, self.launch.image.line_at(instruction));
            }
            recent.1
        })
    }
}

impl Drop for Watcher<'_> {
    fn drop(&mut self) {
        if let (Some(attempt), State::Own(grid)) = (&self.launch.attempt, &self.state) {
            attempt.add(&grid.history);
        }
    }
}
