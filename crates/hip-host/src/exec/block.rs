//! One core's part in a launch: rows of blocks, or the scheduling of a block's fibers.

use std::ffi::{CStr, c_void};
use std::ops::Range;

use hip_platform::{Failure, Outcome};
use hip_sys::hipError_t;

use super::abi::{Block, Fiber, wait};
use super::stacks::Stacks;
use super::{Grid, fault, wave};

/// The plain loop assumes that a thread's global index fits an `int`.
const FAST_BLOCKS: u32 = 1 << 21;

pub(super) struct Runner<'a> {
    grid: &'a Grid<'a>,
    stacks: Stacks,
    entry: usize,
    /// Whether a fault can be traced to its thread.
    is_traced: bool,
    /// The threads, and last the scheduler. Kernels write both these and `block`, so they are raw.
    fibers: *mut [Fiber],
    block: *mut Block,
    _arguments: Vec<*const c_void>,
}

impl<'a> Runner<'a> {
    pub(super) fn new(grid: &'a Grid<'a>) -> Outcome<Self> {
        let Grid { launch, function, cpu, .. } = grid;
        let [width, height, depth] = launch.block;
        let threads = if function.waits { width * height * depth } else { 1 };
        let stacks = Stacks::take(threads as usize, cpu.is_checking)?;
        let arguments: Vec<_> = launch.arguments().map(|bytes| bytes.as_ptr().cast()).collect();
        let block = Box::into_raw(Box::new(Block {
            grid_dim: launch.grid,
            block_dim: launch.block,
            wave_size: cpu.wave_size,
            is_cooperative: launch.is_cooperative.into(),
            arguments: arguments.as_ptr(),
            ..Block::default()
        }));
        let fiber = |rank| Fiber {
            block,
            rank,
            index: [rank % width, rank / width % height, rank / width / height],
            ..Fiber::default()
        };
        let is_traced = function.waits || cpu.is_checking || launch.grid[0] >= FAST_BLOCKS;
        let (entry, fibers) = (
            function.entries[usize::from(is_traced)],
            Box::into_raw((0..=threads).map(fiber).collect()),
        );
        Ok(Self { grid, stacks, entry, is_traced, fibers, block, _arguments: arguments })
    }

    fn scheduler(&self) -> *mut Fiber {
        self.fibers.cast::<Fiber>().wrapping_add(self.fibers.len() - 1)
    }

    /// The threads and the block, while no fiber is running.
    fn parts(&mut self) -> (&mut [Fiber], &mut Block) {
        // SAFETY: both are this runner's own, and fibers run only within `round`, which borrows it too.
        unsafe { (&mut (&mut *self.fibers)[..self.fibers.len() - 1], &mut *self.block) }
    }

    pub(super) fn run(&mut self, mut blocks: Range<u64>) -> Outcome {
        let [width, height, _] = self.grid.launch.grid.map(u64::from);
        while !blocks.is_empty() {
            let index = [
                blocks.start % width,
                blocks.start / width % height,
                blocks.start / width / height,
            ];
            let count = if self.grid.function.waits {
                1
            } else {
                (width - index[0]).min(blocks.end - blocks.start)
            };
            let block = self.parts().1;
            (block.index, block.end_x) = (index.map(|at| at as u32), (index[0] + count) as u32);
            self.run_block()?;
            blocks.start += count;
        }
        if self.grid.launch.is_cooperative {
            self.grid.leave();
        }
        Ok(())
    }

    fn run_block(&mut self) -> Outcome {
        let (base, count) = (self.fibers.cast::<Fiber>(), self.fibers.len() - 1);
        for rank in 0..count {
            let start = [self.entry, self.stacks.top(rank), 0, 0];
            let fiber = &mut self.parts().0[rank];
            (fiber.context, fiber.wait, fiber.next) = (start, 0, base.wrapping_add(rank + 1));
        }
        let (mut first, mut is_whole) = (base, true);
        loop {
            self.round(first)?;
            // When all ran and all are at the barrier again, their chain stands as it is.
            let is_regular = std::mem::take(&mut self.parts().1.is_irregular) == 0;
            if !(is_regular && is_whole && !self.grid.cpu.is_checking) {
                let Some(next) = self.schedule()? else { return Ok(()) };
                (first, is_whole) = next;
            } else {
                self.count_votes();
            }
        }
    }

    fn count_votes(&mut self) {
        let block = self.parts().1;
        block.counted_votes = std::mem::take(&mut block.votes);
    }

    /// Runs a chain of fibers, each to its next wait.
    fn round(&mut self, first: *mut Fiber) -> Outcome {
        // SAFETY: each fiber of the chain is new or waiting, has a stack of its own, and hands on.
        let Some(what) = (unsafe { fault::run_guarded(self.scheduler(), first) }) else {
            return Ok(());
        };
        // SAFETY: the kernel's entry points this at its module's note, which names one of our fibers.
        let thread = unsafe { self.parts().1.running.as_ref().and_then(|fiber| fiber.as_ref()) }
            .map(|fiber| fiber.index);
        Err(self.failure(
            hipError_t::hipErrorIllegalAddress,
            thread.filter(|_| self.is_traced),
            &what,
        ))
    }

    /// Ends the waits that can end. Gives the chain to run next and whether it has every thread that is
    /// left, or `None` if the block is done.
    fn schedule(&mut self) -> Outcome<Option<(*mut Fiber, bool)>> {
        let (base, scheduler) = (self.fibers.cast::<Fiber>(), self.scheduler());
        let (fibers, block) = self.parts();
        if let Some(&failed) = fibers.iter().find(|fiber| fiber.kind() == wait::FAILED) {
            return Err(self.assertion(&failed));
        }
        let Some(&waiting) = fibers.iter().find(|fiber| fiber.kind() != wait::EXITED) else {
            return Ok(None);
        };
        let has_exchanged = fibers
            .chunks_mut(block.wave_size as usize)
            .map(wave::exchange)
            .fold(false, |any, one| any | one);
        if !has_exchanged {
            self.open_barrier(&waiting)?;
        }
        let mut first = scheduler;
        for (rank, fiber) in self.parts().0.iter_mut().enumerate().rev() {
            if fiber.wait == 0 || !has_exchanged && fiber.kind() != wait::EXITED {
                fiber.next = std::mem::replace(&mut first, base.wrapping_add(rank));
            }
        }
        Ok(Some((first, !has_exchanged)))
    }

    /// Lets every thread past the barrier that `waiting` is at, if that is where they all are.
    fn open_barrier(&mut self, waiting: &Fiber) -> Outcome {
        let (grid, line) = (self.grid, waiting.line());
        // AMD's hardware counts a thread that has ended as having arrived, and cannot tell barriers apart.
        let is_astray = |fiber: &&Fiber| match fiber.kind() {
            wait::SHUFFLE | wait::BALLOT | wait::MATCH => true,
            _ if grid.cpu.is_checking => fiber.wait != waiting.wait,
            kind => kind != waiting.kind() && kind != wait::EXITED,
        };
        let (thread, what) = match self.parts().0.iter().find(is_astray) {
            Some(stray) => (
                stray.index,
                match stray.kind() {
                    wait::EXITED => format!(
                        "ended without reaching the barrier at line {line}, where others wait"
                    ),
                    wait::BARRIER | wait::GRID_BARRIER => format!(
                        "waits at the barrier at line {}, and others at line {line}",
                        stray.line()
                    ),
                    _ => format!(
                        "waits at line {} for lanes of its mask that never come",
                        stray.line()
                    ),
                },
            ),
            None if waiting.kind() == wait::BARRIER
                || grid.launch.is_cooperative && grid.meet() =>
            {
                self.count_votes();
                return Ok(());
            }
            None if grid.launch.is_cooperative => (
                waiting.index,
                format!(
                    "waits at the grid's barrier at line {line}, which another block never reaches"
                ),
            ),
            None => (
                waiting.index,
                format!("waits for the grid at line {line}, which needs a cooperative launch"),
            ),
        };
        Err(self.failure(hipError_t::hipErrorLaunchFailure, Some(thread), &what))
    }

    fn assertion(&mut self, failed: &Fiber) -> Failure {
        let block = self.parts().1;
        // SAFETY: the kernel left null or string literals of its module here.
        let [assertion, file] = [block.failed_assertion, block.failed_file].map(|text| unsafe {
            text.as_ref().map(|first| CStr::from_ptr(first).to_string_lossy())
        });
        let place = file.map(|file| format!(" at {file}:{}", failed.line())).unwrap_or_default();
        let (code, what) = match assertion {
            Some(assertion) => {
                (hipError_t::hipErrorAssert, format!("failed the assertion `{assertion}`{place}"))
            }
            None => (hipError_t::hipErrorLaunchFailure, format!("trapped{place}")),
        };
        self.failure(code, Some(failed.index), &what)
    }

    fn failure(&mut self, code: hipError_t, thread: Option<[u32; 3]>, what: &str) -> Failure {
        let (name, block) = (&self.grid.function.name, <(_, _, _)>::from(self.parts().1.index));
        Failure::new(
            code,
            match thread.map(<(_, _, _)>::from) {
                Some(thread) => format!("in {name}, block {block:?}, thread {thread:?} {what}"),
                None => format!("in {name}, a thread {what}; set HIP_RS_CHECK=1 to learn which"),
            },
        )
    }
}

impl Drop for Runner<'_> {
    fn drop(&mut self) {
        // SAFETY: both came from boxes, and no fiber runs again.
        unsafe { drop((Box::from_raw(self.fibers), Box::from_raw(self.block))) };
    }
}
