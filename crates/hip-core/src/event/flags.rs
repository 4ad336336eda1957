//! What an event can do.

use std::fmt;
use std::ops::{BitOr, BitOrAssign};

use hip_sys::{hipEventBlockingSync, hipEventDisableTiming};

/// What an event can do. Combine flags with `|`; `None` stands for [`EventFlags::default`].
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct EventFlags(u8);

impl EventFlags {
    /// The event notes the time, for [`elapsed_ms`](crate::HipEvent::elapsed_ms), and costs more to
    /// record.
    pub const TIMING: Self = Self(1);
    /// A thread that waits for the event sleeps instead of spinning.
    pub const BLOCKING_SYNC: Self = Self(2);

    /// Whether every flag of `other` is set.
    pub fn contains(self, other: Self) -> bool {
        self.0 & other.0 == other.0
    }

    /// The flags as the runtime takes them.
    pub(super) fn to_raw(self) -> u32 {
        let timing = if self.contains(Self::TIMING) { 0 } else { hipEventDisableTiming };
        let waiting = if self.contains(Self::BLOCKING_SYNC) { hipEventBlockingSync } else { 0 };
        timing | waiting
    }
}

impl BitOr for EventFlags {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl BitOrAssign for EventFlags {
    fn bitor_assign(&mut self, other: Self) {
        self.0 |= other.0;
    }
}

impl fmt::Debug for EventFlags {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let all = [(Self::TIMING, "TIMING"), (Self::BLOCKING_SYNC, "BLOCKING_SYNC")];
        let set: Vec<_> =
            all.iter().filter(|(flag, _)| self.contains(*flag)).map(|(_, name)| *name).collect();
        write!(f, "EventFlags({})", set.join(" | "))
    }
}
