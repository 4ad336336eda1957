//! The one thread that watches events for all futures.
//!
//! Host functions cannot do this, as they do not run after a device fault. A stream's events pass in
//! order, so only each stream's earliest is polled.

use std::collections::BTreeMap;
use std::panic::{self, AssertUnwindSafe};
use std::sync::{Arc, Condvar, Mutex, PoisonError, Weak};
use std::task::Waker;
use std::thread;
use std::time::Duration;

use once_cell::sync::OnceCell;

use crate::error::{ErrorKind, HipError, Result};
use crate::event::Event;
use crate::sync::lock;

const SHORTEST_PAUSE: Duration = Duration::from_micros(10);
const LONGEST_PAUSE: Duration = Duration::from_micros(500);

/// A stream's id, a count of its submissions, and the watch's address.
pub(super) type Key = (u64, u64, usize);

/// What one future waits for.
pub(super) struct Watch {
    pub(super) event: Arc<Event>,
    pub(super) state: Mutex<State>,
}

#[derive(Default)]
pub(super) struct State {
    pub(super) outcome: Option<Result<()>>,
    pub(super) waker: Option<Waker>,
}

static WATCHED: Mutex<BTreeMap<Key, Weak<Watch>>> = Mutex::new(BTreeMap::new());
static ADDED: Condvar = Condvar::new();

pub(super) fn add(key: Key, watch: &Arc<Watch>) -> Result<()> {
    static STARTED: OnceCell<()> = OnceCell::new();
    STARTED.get_or_try_init(|| {
        let started = thread::Builder::new().name("hip-rs-watcher".into()).spawn(watch_forever);
        started
            .map(drop)
            .map_err(|error| HipError::new(ErrorKind::Io, format!("starting a thread: {error}")))
    })?;
    lock(&WATCHED).insert(key, Arc::downgrade(watch));
    ADDED.notify_one();
    Ok(())
}

pub(super) fn remove(key: &Key) {
    lock(&WATCHED).remove(key);
}

/// The earliest watch of the first stream whose id is at least `stream`.
fn earliest_from(stream: u64) -> Option<(Key, Weak<Watch>)> {
    lock(&WATCHED).range((stream, 0, 0)..).next().map(|(key, watch)| (*key, watch.clone()))
}

fn watch_forever() {
    let mut pause = SHORTEST_PAUSE;
    loop {
        let mut stream = 0;
        while let Some((key, watch)) = earliest_from(stream) {
            // A watch that is gone is about to be removed by its future's drop.
            if watch.upgrade().is_some_and(|watch| resolve(&key, &watch)) {
                pause = SHORTEST_PAUSE;
            } else {
                stream = key.0 + 1;
            }
        }
        let watched = lock(&WATCHED);
        if watched.is_empty() {
            drop(ADDED.wait(watched).unwrap_or_else(PoisonError::into_inner));
            pause = SHORTEST_PAUSE;
        } else {
            drop(watched);
            thread::sleep(pause);
            pause = (pause + pause / 4).min(LONGEST_PAUSE);
        }
    }
}

/// Wakes the watch's task if its event has passed or failed.
fn resolve(key: &Key, watch: &Watch) -> bool {
    let outcome = match watch.event.is_complete() {
        Ok(false) => return false,
        outcome => outcome.map(drop),
    };
    remove(key);
    let waker = {
        let mut state = lock(&watch.state);
        state.outcome = Some(outcome);
        state.waker.take()
    };
    // One executor's panic must not stop every other future.
    let _ = panic::catch_unwind(AssertUnwindSafe(|| waker.map(Waker::wake)));
    true
}
