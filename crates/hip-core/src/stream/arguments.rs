//! Tells a sanitizing device what a launch's arguments are in Rust, which HIP's ABI does not carry.

use super::{Access, HipStream};
use crate::runtime::ArgumentKind;

/// What one argument of a launch is, for [`HipStream::with_argument_types`].
#[derive(Debug, Clone, Copy)]
#[non_exhaustive]
pub enum ArgType<'a> {
    /// The address of these bytes, which the kernel must stay within, and write only if declared.
    Memory(Access<'a>),
    /// An integer of any width.
    Integer,
    /// An `f32` or an `f64`.
    Float,
    /// Anything else.
    Other,
}

impl HipStream {
    /// Runs `launch`, a raw launch within [`submit`](Self::submit), so that a sanitizing device can
    /// hold the kernel to its arguments. `hip-launch` does this for every launch.
    ///
    /// `types` gives one entry for each parameter, and then one for each other buffer that the kernel
    /// may use. It is called only on such a device, so the others pay nothing.
    #[inline]
    pub fn with_argument_types<'a, T>(
        &self,
        types: impl FnOnce() -> Vec<ArgType<'a>>,
        launch: impl FnOnce() -> T,
    ) -> T {
        let is_wanted = self.context().state.checks_arguments;
        if is_wanted {
            self.describe_next_launch(&types());
        }
        let outcome = launch();
        if is_wanted {
            self.describe_next_launch(&[]);
        }
        outcome
    }

    #[cold]
    fn describe_next_launch(&self, types: &[ArgType<'_>]) {
        let kind = |argument: &ArgType<'_>| match argument {
            ArgType::Memory(access) => ArgumentKind::Buffer {
                address: access.ptr().addr(),
                size: access.size,
                is_writable: access.writes,
            },
            ArgType::Integer => ArgumentKind::Integer,
            ArgType::Float => ArgumentKind::Float,
            ArgType::Other => ArgumentKind::Other,
        };
        self.device().runtime.describe_next_launch(&types.iter().map(kind).collect::<Vec<_>>());
    }
}
