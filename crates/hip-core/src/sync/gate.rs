//! Keeps some work apart from the calls that would break it.
//!
//! A capture holds a gate, because a device-wide wait would break it. A collective holds another,
//! because a free between two ranks' halves would deadlock. Any number of holders may be under way,
//! or any number of disturbing calls, but never both.
//!
//! A holder counts from the moment that it asks, so it waits only for the disturbing calls that had
//! begun. A disturbing call never waits, as a holder may be waiting for its caller: it is skipped.

use std::sync::atomic::Ordering::{AcqRel, Acquire, Release};

use super::primitives::{AtomicU64, wait_until};

/// The low half of the state counts disturbing calls, and the high half holders.
const ONE_DISTURBANCE: u64 = 1;
const ONE_HOLDER: u64 = 1 << 32;

#[derive(Default)]
pub(crate) struct Gate {
    state: AtomicU64,
}

/// Counts as a holder or as a disturbing call until it is dropped.
pub(crate) struct Hold<'a> {
    gate: &'a Gate,
    share: u64,
}

impl Gate {
    /// Keeps new disturbing calls out, and waits for those under way.
    pub(crate) fn hold(&self) -> Hold<'_> {
        self.state.fetch_add(ONE_HOLDER, AcqRel);
        wait_until(|| self.state.load(Acquire).is_multiple_of(ONE_HOLDER));
        Hold { gate: self, share: ONE_HOLDER }
    }

    /// Admits a disturbing call, unless there is a holder or one is waiting.
    pub(crate) fn try_disturb(&self) -> Option<Hold<'_>> {
        let admit = |state| (state < ONE_HOLDER).then_some(state + ONE_DISTURBANCE);
        self.state.fetch_update(AcqRel, Acquire, admit).ok()?;
        Some(Hold { gate: self, share: ONE_DISTURBANCE })
    }

    #[cfg(test)]
    #[allow(dead_code, reason = "only the copy that is built on loom uses it")]
    pub(crate) fn has_holder(&self) -> bool {
        self.state.load(Acquire) >= ONE_HOLDER
    }
}

impl Drop for Hold<'_> {
    fn drop(&mut self) {
        self.gate.state.fetch_sub(self.share, Release);
    }
}
