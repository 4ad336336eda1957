//! Who used which bytes of one allocation.

use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use smallvec::SmallVec;

use super::Driver;
use super::primitives::{AtomicBool, ListMutex, lock_list};
use super::timeline::{Point, Timeline};

/// From this length on, a stream's new entry widens its nearest one instead.
const MERGE_FROM: usize = 32;

/// The unfinished uses of one allocation.
pub(crate) struct Uses<D: Driver> {
    pub(super) list: ListMutex<UseList<D>>,
    /// Submissions pass over a dormant list without locking it.
    is_dormant: AtomicBool,
}

/// A submission's use of some bytes.
pub(crate) struct Claim<'a, D: Driver> {
    pub(crate) uses: &'a Uses<D>,
    pub(crate) range: Range<usize>,
    pub(crate) writes: bool,
}

pub(super) struct UseList<D: Driver>(SmallVec<[Use<D>; 2]>);

struct Use<D: Driver> {
    range: Range<usize>,
    writes: bool,
    point: Point<D>,
}

impl<D: Driver> Uses<D> {
    pub(crate) fn new() -> Self {
        Self { list: ListMutex::new(UseList(SmallVec::new())), is_dormant: AtomicBool::new(false) }
    }

    /// A list that tracks nothing until it is woken.
    pub(crate) fn dormant() -> Self {
        Self { is_dormant: AtomicBool::new(true), ..Self::new() }
    }

    #[inline]
    pub(crate) fn is_dormant(&self) -> bool {
        self.is_dormant.load(Relaxed)
    }

    /// Starts tracking. All that `timelines` have submitted so far counts as reading every byte.
    pub(crate) fn wake(&self, timelines: impl FnOnce() -> Vec<Arc<Timeline<D>>>) {
        self.is_dormant.store(false, Relaxed);
        for timeline in timelines() {
            // A submission that saw the list dormant holds the turn until it is counted.
            timeline.await_turn();
            let point = timeline.now();
            lock_list(&self.list).0.push(Use { range: 0..usize::MAX, writes: false, point });
        }
    }

    /// The uses that a read, or a write, of the whole allocation must come after.
    pub(crate) fn blockers(&self, writes: bool) -> Vec<Point<D>> {
        let mut list = lock_list(&self.list);
        list.0.retain(|entry| !entry.point.is_known_complete());
        list.conflicts(&(0..usize::MAX), writes).cloned().collect()
    }

    #[cfg(test)]
    pub(super) fn len(&self) -> usize {
        lock_list(&self.list).0.len()
    }
}

impl<D: Driver> UseList<D> {
    #[inline]
    pub(super) fn conflicts(
        &self,
        range: &Range<usize>,
        writes: bool,
    ) -> impl Iterator<Item = &Point<D>> {
        let overlapping = (self.0.iter())
            .filter(|entry| entry.range.start < range.end && range.start < entry.range.end);
        overlapping.filter(move |entry| writes || entry.writes).map(|entry| &entry.point)
    }

    /// The usual case, where a stream is alone with a buffer and uses the same bytes as before.
    #[inline]
    pub(super) fn renew(
        &mut self,
        claim: &Claim<'_, D>,
        timeline: &Arc<Timeline<D>>,
        count: u64,
    ) -> bool {
        let mut same = None;
        for entry in self.0.iter_mut() {
            if !entry.point.is_on(timeline) {
                return false;
            }
            if entry.range == claim.range && entry.writes == claim.writes {
                same = Some(entry);
            }
        }
        same.map(|entry| entry.point.count = count).is_some()
    }

    /// Adds a use that is already ordered after its conflicts.
    pub(super) fn add(&mut self, claim: &Claim<'_, D>, timeline: &Arc<Timeline<D>>, count: u64) {
        let Claim { range, writes, .. } = claim;
        let mut is_placed = false;
        let mut index = 0;
        while let Some(entry) = self.0.get_mut(index) {
            let is_own = entry.point.is_on(timeline);
            let is_covered = range.start <= entry.range.start && entry.range.end <= range.end;
            let is_spent = is_covered && (*writes || is_own && !entry.writes)
                || entry.point.is_known_complete();
            if is_spent && is_own && !is_placed {
                (entry.range, entry.writes, entry.point.count) = (range.clone(), *writes, count);
                is_placed = true;
            } else if is_spent {
                self.0.swap_remove(index);
                continue;
            }
            index += 1;
        }
        if !is_placed {
            self.insert(claim, timeline, count);
        }
    }

    fn insert(&mut self, claim: &Claim<'_, D>, timeline: &Arc<Timeline<D>>, count: u64) {
        let Claim { range, writes, .. } = claim;
        if self.0.len() >= MERGE_FROM {
            let alike = (self.0.iter_mut())
                .filter(|entry| entry.point.is_on(timeline) && entry.writes == *writes);
            let gap = |other: &Range<usize>| {
                range.start.max(other.start).saturating_sub(range.end.min(other.end))
            };
            if let Some(nearest) = alike.min_by_key(|entry| gap(&entry.range)) {
                nearest.range =
                    range.start.min(nearest.range.start)..range.end.max(nearest.range.end);
                nearest.point.count = count;
                return;
            }
        }
        let point = Point { timeline: Arc::clone(timeline), count };
        self.0.push(Use { range: range.clone(), writes: *writes, point });
    }
}
