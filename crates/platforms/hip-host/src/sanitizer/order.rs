//! Whether one thread's access happens before another's.
//!
//! One clock serves the whole launch, and ticks at each barrier, wave call and fence. An earlier access
//! happens before the current one if any of these holds:
//!
//! - The same thread made it.
//! - Its block has passed a barrier since, and is the current block.
//! - The two lanes have met in a wave's call since, directly or through others.
//! - A fence has *released* it, and the current thread has since *acquired*: it has read an atomic or a
//!   `volatile`, or met a thread that has. A fence releases all that happens before it by the first
//!   three rules.
//!
//! The last rule does not ask whether the atomic is the one that the other thread signalled with. That
//! would take a clock for each pair of blocks. As it is, time and memory are linear in the work, and the
//! only cost is that a release and an acquire through different atomics pass for a pair.

use std::collections::HashMap;

use super::history::Access;
use crate::exec::wave::members;

const MAX_LANES: usize = 64;

/// Whose accesses a fence releases, within a block.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Owner {
    Thread(u32),
    Wave(u32),
    Block,
}

/// A fence at the time `at`, which released the accesses from before `until`.
struct Release {
    until: u32,
    at: u32,
}

/// By block and owner, in order of time.
#[derive(Default)]
struct Releases(HashMap<(u32, Owner), Vec<Release>>);

impl Releases {
    fn add(&mut self, block: u32, owner: Owner, until: u32, at: u32) {
        let list = self.0.entry((block, owner)).or_default();
        if list.last().is_none_or(|last| last.until < until) {
            list.push(Release { until, at });
        }
    }

    /// Whether an access had been released by the time `by`.
    fn has(&self, access: Access, wave_size: u32, by: u32) -> bool {
        let owners =
            [Owner::Thread(access.rank()), Owner::Wave(access.rank() / wave_size), Owner::Block];
        owners.into_iter().filter_map(|owner| self.0.get(&(access.block, owner))).any(|list| {
            let first = list.partition_point(|it| it.until <= access.time);
            list.get(first).is_some_and(|it| it.at <= by)
        })
    }
}

#[derive(Default)]
pub(super) struct GridOrder {
    /// Above 0 once a block has begun.
    pub(super) now: u32,
    released: Releases,
}

impl GridOrder {
    fn tick(&mut self) -> u32 {
        self.now = self.now.saturating_add(1);
        self.now
    }
}

#[derive(Clone)]
struct Thread {
    /// For each lane of its wave, the time before which that lane's accesses happen before its own.
    met: [u32; MAX_LANES],
    /// When it last read an atomic, or when a lane that it has met since did.
    acquired: u32,
    fenced: u32,
}

/// The order within the block that is running.
pub(super) struct BlockOrder {
    pub(super) block: u32,
    wave_size: u32,
    began: u32,
    /// When the block last met at a barrier, or began.
    pub(super) barrier: u32,
    /// No wave has met since, and no thread has made a fence.
    has_only_barriers: bool,
    /// The latest `acquired` of any thread, now and as of the last barrier.
    any_acquired: u32,
    all_acquired: u32,
    threads: Vec<Thread>,
    /// Also what `__threadfence_block` has released.
    released: Releases,
}

impl BlockOrder {
    pub(super) fn new(threads: usize, wave_size: u32) -> Self {
        Self {
            block: 0,
            wave_size,
            began: 0,
            barrier: 0,
            has_only_barriers: true,
            any_acquired: 0,
            all_acquired: 0,
            threads: vec![Thread { met: [0; MAX_LANES], acquired: 0, fenced: 0 }; threads],
            released: Releases::default(),
        }
    }

    /// Times in `met` and `fenced` need no clearing: they are all from before this block's accesses.
    pub(super) fn begin(&mut self, grid: &mut GridOrder, block: u32) {
        self.block = block;
        self.began = grid.tick();
        (self.barrier, self.has_only_barriers) = (self.began, true);
        self.all_acquired = 0;
        if std::mem::take(&mut self.any_acquired) > 0 {
            self.threads.iter_mut().for_each(|thread| thread.acquired = 0);
        }
        self.released.0.clear();
    }

    pub(super) fn pass_block_barrier(&mut self, grid: &mut GridOrder) {
        (self.barrier, self.has_only_barriers) = (grid.tick(), true);
        self.all_acquired = self.any_acquired;
    }

    /// The block has come to the grid's barrier.
    pub(super) fn arrive(&self, grid: &mut GridOrder) {
        grid.released.add(self.block, Owner::Block, self.barrier, self.barrier);
    }

    /// The grid's barrier has opened.
    pub(super) fn depart(&mut self, grid: &mut GridOrder) {
        self.any_acquired = grid.now;
        self.pass_block_barrier(grid);
    }

    pub(super) fn sync_lanes(&mut self, grid: &mut GridOrder, wave: usize, group: u64) {
        let now = grid.tick();
        self.has_only_barriers = false;
        let lanes = &mut self.threads[wave * self.wave_size as usize..];
        let mut met = [0; MAX_LANES];
        let mut acquired = 0;
        for lane in members(group) {
            met.iter_mut().zip(&lanes[lane].met).for_each(|(all, own)| *all = (*all).max(*own));
            acquired = acquired.max(lanes[lane].acquired);
        }
        members(group).for_each(|lane| met[lane] = now);
        for lane in members(group) {
            lanes[lane].met = met;
            lanes[lane].acquired = acquired;
        }
    }

    pub(super) fn fence(&mut self, grid: &mut GridOrder, rank: u32, is_for_device: bool) {
        let now = grid.tick();
        self.has_only_barriers = false;
        let thread = &mut self.threads[rank as usize];
        thread.fenced = now;
        let wave_met = thread.met.iter().copied().max().unwrap_or(0);
        let released = if is_for_device { &mut grid.released } else { &mut self.released };
        released.add(self.block, Owner::Thread(rank), now, now);
        released.add(self.block, Owner::Wave(rank / self.wave_size), wave_met, now);
        released.add(self.block, Owner::Block, self.barrier, now);
    }

    pub(super) fn has_fenced(&self, rank: u32) -> bool {
        self.threads[rank as usize].fenced > self.began
    }

    pub(super) fn acquire(&mut self, grid: &GridOrder, rank: u32) {
        self.threads[rank as usize].acquired = grid.now;
        self.any_acquired = grid.now;
    }

    /// Whether an access happens before what a thread does now, by the rules that need no fence.
    #[inline(always)]
    fn is_before_in_block(&self, earlier: Access, rank: u32) -> bool {
        // A wave's size is a power of two.
        let is_same_wave = (earlier.rank() ^ rank) < self.wave_size;
        let lane = (earlier.rank() & (self.wave_size - 1)) as usize;
        earlier.block == self.block
            && (earlier.rank() == rank
                || earlier.time < self.barrier
                || is_same_wave && earlier.time < self.threads[rank as usize].met[lane])
    }

    /// As `is_before_in_block`, and true of no access at all.
    #[inline(always)]
    pub(super) fn is_settled(&self, earlier: Access, rank: u32) -> bool {
        !earlier.has_happened() || self.is_before_in_block(earlier, rank)
    }

    /// `is_settled` without the rule of waves, if that rule and the clock have nothing to add since the last
    /// barrier. The barrier's time then stands for that of a new access.
    #[inline(always)]
    pub(super) fn settled_by_barriers(
        &self,
        rank: u32,
    ) -> Option<impl Fn(&Access) -> bool + use<>> {
        let (block, barrier) = (self.block, self.barrier);
        self.has_only_barriers.then_some(move |earlier: &Access| {
            !earlier.has_happened()
                || earlier.block == block && (earlier.time < barrier || earlier.rank() == rank)
        })
    }

    pub(super) fn is_before(&self, grid: &GridOrder, earlier: Access, rank: u32) -> bool {
        if self.is_before_in_block(earlier, rank) {
            return true;
        }
        let acquired = self.threads[rank as usize].acquired.max(self.all_acquired);
        let is_released = |list: &Releases| list.has(earlier, self.wave_size, acquired);
        // An atomic needs no fence to be seen, as when the last block resets the counter of blocks.
        earlier.time <= acquired
            && (earlier.kind().is_atomic()
                || is_released(&grid.released)
                || is_released(&self.released))
    }
}

#[cfg(test)]
mod tests {
    use super::super::history::Kind;
    use super::*;

    /// A block of two waves that has begun, and a write by its first thread.
    fn begin() -> (GridOrder, BlockOrder, Access) {
        let (mut grid, mut block) = (GridOrder::default(), BlockOrder::new(64, 32));
        block.begin(&mut grid, 0);
        let write = Access::new(0, grid.now, 0, Kind::Write, 0);
        (grid, block, write)
    }

    #[test]
    fn lanes_are_ordered_through_those_that_they_met_and_waves_by_a_barrier() {
        let (mut grid, mut block, write) = begin();
        let ordered = |grid: &GridOrder, block: &BlockOrder| {
            [0, 1, 2, 32].map(|rank| block.is_before(grid, write, rank))
        };
        assert_eq!(ordered(&grid, &block), [true, false, false, false]);
        block.sync_lanes(&mut grid, 0, 0b110);
        block.sync_lanes(&mut grid, 0, 0b011);
        assert_eq!(ordered(&grid, &block), [true, true, false, false]);
        block.sync_lanes(&mut grid, 0, 0b110);
        assert_eq!(ordered(&grid, &block), [true, true, true, false]);
        block.pass_block_barrier(&mut grid);
        assert_eq!(ordered(&grid, &block), [true; 4]);
    }

    #[test]
    fn blocks_are_ordered_only_by_a_fence_for_the_device_and_then_an_acquire() {
        for fence in [None, Some(false), Some(true)] {
            let (mut grid, mut block, write) = begin();
            fence.inspect(|&is_for_device| block.fence(&mut grid, 0, is_for_device));
            block.begin(&mut grid, 1);
            assert!(!block.is_before(&grid, write, 5));
            block.acquire(&grid, 5);
            assert_eq!(block.is_before(&grid, write, 5), fence == Some(true));
            assert!(!block.is_before(&grid, write, 6));
        }
    }
}
