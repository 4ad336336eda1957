//! How a submission gets its turn, and what it does when another is in its way.
//!
//! A submission takes its stream's turn, marks its uses one list at a time, and enqueues. It may
//! find a conflicting mark that is still pending: another thread has made it, and has yet to enqueue
//! the work. No event can stand for that, so the submission steps back:
//!
//! 1. It draws a [`Ticket`], and reserves the bytes that it wanted.
//! 2. It gives up its turn. The marks that it had made count as a submission with no work in it.
//! 3. It waits, holding no lock, and starts again.
//!
//! A submission also steps back for a conflicting reservation with an older ticket. So the oldest
//! waits only for marks that were made before it reserved, and nobody starves. Nothing deadlocks,
//! because a pending submission never waits, and a waiting one waits only for those and for elders.

use std::sync::Arc;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};

use super::Driver;
use super::primitives::{AtomicBool, wait_until};
use super::timeline::{Point, Timeline, Turn};
use super::uses::Use;

/// A waiting submission's place in line.
pub(super) struct Ticket {
    /// The lower goes first.
    number: u64,
    is_served: AtomicBool,
}

/// A submission's ticket, once it has needed one. Dropping it ends all its reservations.
#[derive(Default)]
pub(super) struct Place(Option<Arc<Ticket>>);

/// Why a submission could not mark a use.
pub(super) enum Obstacle<D: Driver> {
    /// A conflicting use is not yet enqueued.
    Pending(Point<D>),
    /// A conflicting submission has been waiting for longer.
    Elder(Arc<Ticket>),
    Failure(D::Error),
}

impl Ticket {
    pub(super) fn is_served(&self) -> bool {
        self.is_served.load(Acquire)
    }
}

impl Place {
    pub(super) fn is_behind(&self, other: &Ticket) -> bool {
        self.0.as_ref().is_none_or(|own| other.number < own.number)
    }

    pub(super) fn ticket(&mut self) -> Arc<Ticket> {
        static NEXT: std::sync::atomic::AtomicU64 = std::sync::atomic::AtomicU64::new(0);
        let draw =
            || Ticket { number: NEXT.fetch_add(1, Relaxed), is_served: AtomicBool::new(false) };
        Arc::clone(self.0.get_or_insert_with(|| Arc::new(draw())))
    }
}

impl Drop for Place {
    #[inline]
    fn drop(&mut self) {
        if let Some(ticket) = &self.0 {
            ticket.is_served.store(true, Release);
        }
    }
}

impl<D: Driver> Obstacle<D> {
    /// Waits for the obstacle to go. No turn may be held.
    #[cold]
    fn wait(self) -> Result<(), D::Error> {
        match self {
            Self::Pending(point) => wait_until(|| point.is_enqueued()),
            Self::Elder(ticket) => wait_until(|| ticket.is_served()),
            Self::Failure(error) => return Err(error),
        }
        Ok(())
    }
}

impl<D: Driver> Timeline<D> {
    /// Orders the stream after every use that conflicts with `uses`, and runs `work` to enqueue.
    /// With `record`, an event follows at once, so that a later waiter waits for nothing more.
    #[inline]
    pub(crate) fn submit<'a, T>(
        self: &Arc<Self>,
        uses: impl Iterator<Item = Use<'a, D>> + Clone,
        record: bool,
        work: impl FnOnce() -> Result<T, D::Error>,
    ) -> Result<T, D::Error>
    where
        D: 'a,
    {
        let mark = |turn: &mut Turn<'_, D>, place: &mut Place| {
            for one in uses.clone() {
                one.mark(turn, place)?;
            }
            Ok(())
        };
        self.submit_marking(mark, record, work)
    }

    /// [`submit`](Self::submit), with the marks made by `mark`, which may have to start again.
    #[inline]
    pub(super) fn submit_marking<T>(
        self: &Arc<Self>,
        mut mark: impl FnMut(&mut Turn<'_, D>, &mut Place) -> Result<(), Obstacle<D>>,
        record: bool,
        work: impl FnOnce() -> Result<T, D::Error>,
    ) -> Result<T, D::Error> {
        let mut place = Place::default();
        let (count, value) = loop {
            let mut turn = self.take_turn();
            let Err(obstacle) = mark(&mut turn, &mut place) else {
                drop(place);
                break (turn.count, work()?);
            };
            drop(turn);
            obstacle.wait()?;
        };
        self.record_ahead(count, record);
        Ok(value)
    }
}

/// One submission on each of `timelines`, whose work `work` enqueues all at once.
///
/// The timelines must be sorted by id, with none twice. Each use comes with the index of its
/// timeline. If two of them conflict, nothing runs and the error is that of `conflict`.
pub(crate) fn submit_together<'a, D: Driver + 'a, T>(
    timelines: &[&Arc<Timeline<D>>],
    uses: impl Iterator<Item = (usize, Use<'a, D>)> + Clone,
    conflict: impl FnOnce() -> D::Error,
    work: impl FnOnce() -> Result<T, D::Error>,
) -> Result<T, D::Error> {
    debug_assert!(timelines.is_sorted_by(|first, second| first.id() < second.id()));
    let mut place = Place::default();
    let turns = loop {
        let mut turns: smallvec::SmallVec<[_; 8]> =
            timelines.iter().map(|timeline| timeline.take_turn()).collect();
        match uses.clone().try_for_each(|(index, one)| one.mark(&mut turns[index], &mut place)) {
            Ok(()) => break turns,
            Err(Obstacle::Pending(point)) if timelines.iter().any(|own| point.is_on(own)) => {
                return Err(conflict());
            }
            Err(obstacle) => {
                drop(turns);
                obstacle.wait()?;
            }
        }
    };
    drop(place);
    let value = work();
    drop(turns);
    value
}
