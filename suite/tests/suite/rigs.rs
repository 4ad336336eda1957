//! What the tests of waiting, growth and capture share.

use std::pin::Pin;
use std::task::{Context, Waker};
use std::thread::JoinHandle;

use crate::prelude::*;

/// Runs `work` on another thread, and asserts that it ends: no gate of the test's may hold it up.
#[track_caller]
pub(crate) fn finishes<T: Send + 'static>(
    work: impl FnOnce() -> Outcome<T> + Send + 'static,
) -> Outcome<T> {
    joined(thread::spawn(work))
}

#[track_caller]
pub(crate) fn joined<T>(thread: JoinHandle<T>) -> T {
    assert!(eventually(|| thread.is_finished()), "a thread is stuck");
    thread.join().unwrap()
}

pub(crate) fn is_pending(future: &mut (impl Future + Unpin)) -> bool {
    Pin::new(future).poll(&mut Context::from_waker(Waker::noop())).is_pending()
}

/// The host's own functions, for a changed entry to call.
pub(crate) fn host_table() -> &'static Table {
    Runtime::get(Platform::Host).unwrap().table()
}

/// A runtime of the host whose table `change` has altered.
pub(crate) fn altered_host(change: impl FnOnce(&mut Table)) -> &'static Runtime {
    let mut table = *host_table();
    change(&mut table);
    unsafe { Runtime::from_table(Platform::Host, Box::leak(Box::new(table))) }
}
