//! Checks an access against the history of its bytes.

use std::ops::Range;

use super::GridState;
use super::history::{Access, Cell, History, Kind, LARGEST_CELL};
use super::order::BlockOrder;
use super::report::{Memory, Mistake, Report};

/// How many of a thread's latest reads an atomic is compared with.
const RECENT_READS: usize = 4;

/// A write that races only if it changes the value. The hook comes before the write, so that is known
/// only later.
struct SuspectWrite {
    report: Report,
    before: [u8; LARGEST_CELL],
}

/// What one block needs in order to find races.
pub(super) struct Races {
    pub(super) order: BlockOrder,
    pub(super) shared_history: History,
    suspects: Vec<SuspectWrite>,
    /// For each thread.
    recent_reads: Vec<RecentReads>,
}

/// A thread's latest plain reads, each after its address.
#[derive(Clone, Default)]
struct RecentReads {
    reads: [(usize, Access); RECENT_READS],
    oldest: usize,
}

impl RecentReads {
    #[inline]
    fn add(&mut self, address: usize, access: Access) {
        self.reads[self.oldest % RECENT_READS] = (address, access);
        self.oldest = self.oldest.wrapping_add(1);
    }
}

/// Adds a read or an atomic that is in no race.
#[inline(always)]
fn add_to(cell: &mut Cell, access: Access, is_settled: impl Fn(&Access) -> bool) {
    if !is_settled(&cell.latest) && is_settled(&cell.concurrent) {
        cell.concurrent = cell.latest;
    }
    cell.latest = access;
}

/// Adds a plain read or write, if all that it could race with is settled. A read also fails of what may be
/// unwritten.
#[inline(always)]
fn try_add<const IS_WRITE: bool>(
    cell: &mut Cell,
    access: Access,
    is_all_written: bool,
    is_settled: impl Fn(&Access) -> bool,
) -> bool {
    let is_safe = is_settled(&cell.write)
        && match IS_WRITE {
            true => is_settled(&cell.latest) && is_settled(&cell.concurrent),
            false => {
                (is_all_written || cell.write.has_happened())
                    && cell.latest.is_plain_read() & cell.concurrent.is_plain_read()
            }
        };
    match (is_safe, IS_WRITE) {
        (true, true) => *cell = Cell { write: access, ..Cell::default() },
        (true, false) => add_to(cell, access, is_settled),
        (false, _) => {}
    }
    is_safe
}

/// # Safety
///
/// The bytes must be readable, and no more than a cell's.
unsafe fn value_of(bytes: &Range<usize>) -> [u8; LARGEST_CELL] {
    let mut value = [0; LARGEST_CELL];
    // SAFETY: passed on to the caller.
    unsafe { value.as_mut_ptr().copy_from_nonoverlapping(bytes.start as *const u8, bytes.len()) };
    value
}

impl Races {
    pub(super) fn new(threads: usize, wave_size: u32) -> Self {
        Self {
            order: BlockOrder::new(threads, wave_size),
            shared_history: History::default(),
            suspects: Vec::new(),
            recent_reads: vec![Default::default(); threads],
        }
    }

    /// Judges the suspect writes, which must have been carried out by now, and not yet overwritten.
    #[inline]
    pub(super) fn check_suspect_writes(&mut self) -> Result<(), Box<Report>> {
        while let Some(SuspectWrite { report, before }) = self.suspects.pop() {
            // SAFETY: `check` has read these bytes in this launch.
            if unsafe { value_of(&report.bytes) } != before {
                self.suspects.clear();
                return Err(report.into());
            }
        }
        Ok(())
    }

    /// Notes a plain read, or finds the reads that led to an atomic.
    fn note_reads_before_atomics(&mut self, grid: &mut GridState, access: Access, address: usize) {
        let recent = &mut self.recent_reads[access.rank() as usize];
        if access.kind() == Kind::Read {
            recent.add(address, access);
        } else if access.kind() == Kind::AtomicWrite {
            for (read_address, read) in &recent.reads {
                if *read_address == address && read.time >= self.order.barrier {
                    grid.lines_before_atomics.insert(read.line());
                }
            }
        }
    }

    /// Does as `check` for a plain read or write that the block's own order shows to be in no race. Gives
    /// false for any other, and for a read of what may be unwritten.
    #[inline(always)]
    pub(super) fn check_quickly<const IS_WRITE: bool>(
        &mut self,
        cells: &mut [Cell],
        access: Access,
        address: usize,
        is_all_written: bool,
    ) -> bool {
        let is_settled = |it: &Access| self.order.is_settled(*it, access.rank());
        // If a later cell fails, `check` finds the earlier ones as it would have left them.
        let has_passed = (!IS_WRITE || self.suspects.is_empty())
            && cells
                .iter_mut()
                .all(|cell| try_add::<IS_WRITE>(cell, access, is_all_written, is_settled));
        if has_passed && !IS_WRITE {
            self.recent_reads[access.rank() as usize].add(address, access);
        }
        has_passed
    }

    /// As `check_quickly` for one cell, if barriers alone show that.
    #[inline(always)]
    pub(super) fn check_by_barriers<const IS_WRITE: bool>(
        &mut self,
        cell: &mut Cell,
        (rank, line): (u32, u32),
        address: usize,
        is_all_written: bool,
    ) -> bool {
        let Some(is_settled) = self.order.settled_by_barriers(rank) else { return false };
        let Some(recent) = self.recent_reads.get_mut(rank as usize) else { return false };
        let kind = if IS_WRITE { Kind::Write } else { Kind::Read };
        let access = Access::new(self.order.block, self.order.barrier, rank, kind, line);
        let has_passed = (!IS_WRITE || self.suspects.is_empty())
            && try_add::<IS_WRITE>(cell, access, is_all_written, is_settled);
        if has_passed && !IS_WRITE {
            recent.add(address, access);
        }
        has_passed
    }

    /// Checks an access, and adds it to the history.
    ///
    /// # Safety
    ///
    /// The bytes must be readable until the launch ends.
    #[inline]
    pub(super) unsafe fn check(
        &mut self,
        grid: &mut GridState,
        access: Access,
        bytes: Range<usize>,
        memory: &Memory,
        is_shared: bool,
    ) -> Result<(), Box<Report>> {
        self.note_reads_before_atomics(grid, access, bytes.start);
        let Self { order, shared_history, suspects, .. } = self;
        let GridState { order: grid_order, history, lines_before_atomics } = grid;
        let (kind, rank) = (access.kind(), access.rank());
        let is_as_atomic = |it: Access| match it.kind() {
            Kind::Read => lines_before_atomics.contains(&it.line()),
            other => other.is_atomic(),
        };
        let races_with = |earlier: &Access| {
            earlier.has_happened()
                && earlier.kind().conflicts_with(kind)
                && !order.is_before(grid_order, *earlier, rank)
                && !(is_as_atomic(*earlier) && is_as_atomic(access))
        };

        let history = if is_shared { shared_history } else { history };
        history.try_for_cells(bytes, |cell, bytes| {
            let rival = [cell.write, cell.latest, cell.concurrent].into_iter().find(races_with);
            let report = |earlier| Report {
                mistake: Mistake::Race(earlier),
                access,
                bytes: bytes.clone(),
                memory: memory.clone(),
            };
            match (kind, rival) {
                (Kind::Write, None) => *cell = Cell { write: access, ..Cell::default() },
                (Kind::Write, Some(earlier)) => {
                    // SAFETY: passed on to the caller.
                    let before = unsafe { value_of(&bytes) };
                    suspects.push(SuspectWrite { report: report(earlier), before });
                    cell.write = access.with_kind(Kind::RepeatedWrite);
                }
                (_, Some(earlier)) => return Err(report(earlier).into()),
                (_, None) => add_to(cell, access, |it| order.is_settled(*it, rank)),
            }
            Ok(())
        })
    }
}
