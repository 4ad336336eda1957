//! One stream's count of submissions, and the events that stand for some of those counts.

use std::collections::VecDeque;
use std::sync::Arc;
use std::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed, Release};

use super::Driver;
use super::primitives::{AtomicU64, Mutex, lock, lock_list};
use super::uses::Claim;

/// How many events a stream keeps.
const RING: usize = 16;
/// How many other streams a stream remembers having waited for.
const REMEMBERED: usize = 32;
/// For how many submissions a stream records ahead, once another has needed its results.
const RECORD_AHEAD: u64 = 8;

pub(crate) struct Timeline<D: Driver> {
    /// Unique for the life of the process.
    id: u64,
    /// Held across a submission's waits, marks and enqueueing.
    turn: Mutex<WaitedPast>,
    submitted: AtomicU64,
    completed: AtomicU64,
    /// Submissions up to this count are each followed by an event.
    record_until: AtomicU64,
    ring: Mutex<VecDeque<Mark<D>>>,
    driver: D,
}

/// An event, and the count of submissions that it comes after.
type Mark<D> = (u64, Arc<<D as Driver>::Event>);

/// The highest count of each other timeline that this one has waited for.
#[derive(Default)]
struct WaitedPast(VecDeque<(u64, u64)>);

/// The moment when a timeline's first `count` submissions are done.
pub(crate) struct Point<D: Driver> {
    pub(super) timeline: Arc<Timeline<D>>,
    pub(super) count: u64,
}

/// Counts a submission as enqueued, even if its work fails or panics half way.
struct Enqueued<'a>(&'a AtomicU64, u64);

impl Drop for Enqueued<'_> {
    #[inline]
    fn drop(&mut self) {
        self.0.store(self.1, Release);
    }
}

impl<D: Driver> Timeline<D> {
    pub(crate) fn new(driver: D) -> Arc<Self> {
        static NEXT_ID: std::sync::atomic::AtomicU64 = std::sync::atomic::AtomicU64::new(0);
        Arc::new(Self {
            id: NEXT_ID.fetch_add(1, Relaxed),
            turn: Mutex::new(WaitedPast::default()),
            submitted: AtomicU64::new(0),
            completed: AtomicU64::new(0),
            record_until: AtomicU64::new(0),
            ring: Mutex::new(VecDeque::new()),
            driver,
        })
    }

    #[inline]
    pub(crate) fn driver(&self) -> &D {
        &self.driver
    }

    /// The end of all that has been enqueued.
    pub(crate) fn now(self: &Arc<Self>) -> Point<D> {
        Point { timeline: Arc::clone(self), count: self.submitted.load(Acquire) }
    }

    /// Orders the stream after every use that conflicts with `claims`, and runs `work` to enqueue.
    /// With `record`, an event follows at once, so that a later waiter waits for nothing more.
    #[inline]
    pub(crate) fn submit<'a, T>(
        self: &Arc<Self>,
        claims: impl Iterator<Item = Claim<'a, D>> + Clone,
        record: bool,
        work: impl FnOnce() -> Result<T, D::Error>,
    ) -> Result<T, D::Error>
    where
        D: 'a,
    {
        let (_turn, enqueued) = loop {
            let mut turn = lock(&self.turn);
            let enqueued = Enqueued(&self.submitted, self.submitted.load(Relaxed) + 1);
            let Some(rival) = self.stake(&mut turn, claims.clone(), enqueued.1)? else {
                break (turn, enqueued);
            };
            // What has been marked so far counts as a submission with no work in it.
            drop((enqueued, turn));
            rival.await_turn();
        };
        let count = enqueued.1;
        let value = work()?;
        drop(enqueued);
        if (record || count <= self.record_until.load(Relaxed))
            && let Err(error) = self.event_after(count)
        {
            self.driver.report(error);
        }
        Ok(value)
    }

    /// Waits for each claim's conflicts and marks it. Stops at a timeline that this one must give way to.
    #[inline]
    fn stake<'a>(
        self: &Arc<Self>,
        waited: &mut WaitedPast,
        claims: impl Iterator<Item = Claim<'a, D>>,
        count: u64,
    ) -> Result<Option<Arc<Self>>, D::Error>
    where
        D: 'a,
    {
        for claim in claims {
            if claim.range.is_empty() || claim.uses.is_dormant() {
                continue;
            }
            let is_marked = lock_list(&claim.uses.list).renew(&claim, self, count);
            if !is_marked && let Some(rival) = self.stake_among_others(waited, &claim, count)? {
                return Ok(Some(rival));
            }
        }
        Ok(None)
    }

    #[inline(never)]
    fn stake_among_others(
        self: &Arc<Self>,
        waited: &mut WaitedPast,
        claim: &Claim<'_, D>,
        count: u64,
    ) -> Result<Option<Arc<Self>>, D::Error> {
        loop {
            let mut list = lock_list(&claim.uses.list);
            let conflicts =
                || list.conflicts(&claim.range, claim.writes).filter(|point| !point.is_on(self));
            let Some(pending) = conflicts().find(|point| !point.is_enqueued()) else {
                conflicts().try_for_each(|point| self.wait_past(waited, point))?;
                list.add(claim, self, count);
                return Ok(None);
            };
            let rival = Arc::clone(&pending.timeline);
            drop(list);
            if rival.id < self.id {
                return Ok(Some(rival));
            }
            rival.await_turn();
        }
    }

    /// Makes later work on this stream wait for `point`.
    pub(crate) fn follow(self: &Arc<Self>, point: &Point<D>) -> Result<(), D::Error> {
        let mut turn = lock(&self.turn);
        if !point.is_on(self) {
            self.wait_past(&mut turn, point)?;
            // Whoever waits for this stream from now on waits for `point` too.
            self.submitted.fetch_add(1, AcqRel);
        }
        Ok(())
    }

    #[inline(never)]
    fn wait_past(&self, waited: &mut WaitedPast, point: &Point<D>) -> Result<(), D::Error> {
        let other = &point.timeline;
        if waited.0.iter().any(|&(id, count)| id == other.id && count >= point.count) {
            return Ok(());
        }
        let Some((reached, event)) = other.event_after(point.count)? else {
            return Ok(());
        };
        other.record_until.fetch_max(other.submitted.load(Relaxed) + RECORD_AHEAD, Relaxed);
        self.driver.wait(&event)?;
        waited.0.retain(|&(id, _)| id != other.id);
        waited.0.truncate(REMEMBERED - 1);
        waited.0.push_front((other.id, reached));
        Ok(())
    }

    /// The earliest event that comes after `count` enqueued submissions, unless those are known done.
    #[inline(never)]
    fn event_after(&self, count: u64) -> Result<Option<Mark<D>>, D::Error> {
        let mut ring = lock(&self.ring);
        let completed = self.completed.load(Acquire);
        if completed >= count {
            return Ok(None);
        }
        if let Some(mark) = ring.iter().find(|(reached, _)| *reached >= count) {
            return Ok(Some(mark.clone()));
        }
        let is_spare = ring.len() == RING || ring.front().is_some_and(|mark| mark.0 <= completed);
        let spare = is_spare.then(|| ring.pop_front()).flatten();
        // An event that another thread still holds must keep its meaning.
        let event = match spare.filter(|(_, event)| Arc::strong_count(event) == 1) {
            Some((_, event)) => event,
            None => Arc::new(self.driver.new_event()?),
        };
        // Read first: what is enqueued during the record may land behind it.
        let reached = self.submitted.load(Acquire);
        self.driver.record(&event)?;
        ring.push_back((reached, Arc::clone(&event)));
        Ok(Some((reached, event)))
    }

    /// Returns once the submission under way, if any, is enqueued.
    pub(super) fn await_turn(&self) {
        drop(lock(&self.turn));
    }

    /// Counts all that was submitted as done, and lets go of the events.
    pub(crate) fn settle(&self) {
        self.completed.fetch_max(self.submitted.load(Acquire), AcqRel);
        let events = std::mem::take(&mut *lock(&self.ring));
        drop(events);
    }
}

impl<D: Driver> Point<D> {
    /// Sorts points by timeline, and then by time.
    pub(crate) fn key(&self) -> (u64, u64) {
        (self.timeline.id, self.count)
    }

    #[inline]
    pub(super) fn is_on(&self, timeline: &Arc<Timeline<D>>) -> bool {
        Arc::ptr_eq(&self.timeline, timeline)
    }

    fn is_enqueued(&self) -> bool {
        self.timeline.submitted.load(Acquire) >= self.count
    }

    #[inline]
    pub(crate) fn is_known_complete(&self) -> bool {
        self.timeline.completed.load(Acquire) >= self.count
    }

    /// Notes that the caller has seen this point pass.
    pub(crate) fn note_complete(&self) {
        self.timeline.completed.fetch_max(self.count, AcqRel);
    }

    /// Asks the device, without blocking.
    pub(crate) fn poll(&self) -> Result<bool, D::Error> {
        Ok(self.is_enqueued() && self.check(D::query)?)
    }

    /// Blocks the calling thread.
    pub(crate) fn wait(&self) -> Result<(), D::Error> {
        if !self.is_enqueued() {
            self.timeline.await_turn();
        }
        self.check(|driver, event| driver.synchronize(event).map(|()| true)).map(drop)
    }

    fn check(
        &self,
        has_passed: impl FnOnce(&D, &D::Event) -> Result<bool, D::Error>,
    ) -> Result<bool, D::Error> {
        if let Some((reached, event)) = self.timeline.event_after(self.count)? {
            if !has_passed(&self.timeline.driver, &event)? {
                return Ok(false);
            }
            self.timeline.completed.fetch_max(reached, AcqRel);
        }
        Ok(true)
    }
}

impl<D: Driver> Clone for Point<D> {
    fn clone(&self) -> Self {
        Self { timeline: Arc::clone(&self.timeline), count: self.count }
    }
}
