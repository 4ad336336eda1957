//! The thin layer under the safe types: one function a runtime call, with out-pointers turned into
//! a `Result`.
//!
//! Every handle and address must come from the `runtime` that it is passed with.
//! Nothing here selects a device, tracks a use or owns a handle. Mix it with the safe types through
//! [`HipStream::submit`](crate::HipStream::submit).

/// Wraps runtime calls. The names after `->` are out-parameters, which start as zeros. A block marked
/// `unsafe` gives `unsafe` functions, each of which states its own contract.
macro_rules! calls {
    (unsafe { $($(#[$doc:meta])* fn $name:ident $inputs:tt $(-> $outputs:tt)? = $call:ident $arguments:tt;)* }) => {
        $(calls! { @one [unsafe] $(#[$doc])* $name $inputs [$($outputs)?] $call $arguments })*
    };
    ($($(#[$doc:meta])* fn $name:ident $inputs:tt $(-> $outputs:tt)? = $call:ident $arguments:tt;)*) => {
        $(calls! { @one [] $(#[$doc])* $name $inputs [$($outputs)?] $call $arguments })*
    };
    (
        @one [$($unsafety:tt)?] $(#[$doc:meta])* $name:ident ($($input:ident: $type:ty),*)
        [$(($($output:ident: $kind:ty),*))?] $call:ident ($($argument:expr),*)
    ) => {
        $(#[$doc])*
        #[doc = concat!("\n# Errors\n\nThat of `", stringify!($call), "`.")]
        #[inline]
        #[allow(unused_parens, clippy::too_many_arguments, clippy::unused_unit, clippy::double_parens)]
        pub $($unsafety)? fn $name(
            runtime: &crate::runtime::Runtime, $($input: $type),*
        ) -> Result<($($($kind),*)?), crate::error::HipError> {
            let _in_runtime = crate::runtime::enter_runtime()?;
            // SAFETY: out-parameters are C data, valid as zeros. A safe wrapper passes only those and
            // plain values; the caller of an unsafe one vouches for the rest.
            unsafe {
                $($(let mut $output: $kind = std::mem::zeroed();)*)?
                runtime.check(stringify!($call), (runtime.table().$call)($($argument),*))?;
                Ok(($($($output),*)?))
            }
        }
    };
}

pub mod device;
pub mod event;
pub mod external_memory;
pub mod function;
pub mod graph;
pub mod launch;
pub mod memory;
pub mod module;
pub mod occupancy;
pub mod pool;
pub mod stream;
pub mod version;

use hip_sys::hipError_t;

use crate::error::HipError;
use crate::runtime::Runtime;

calls! {
    /// Starts the runtime.
    fn init() = hipInit(0);
    /// Starts an attached profiler's recording.
    fn profiler_start() = hipProfilerStart();
    /// Stops an attached profiler's recording.
    fn profiler_stop() = hipProfilerStop();
}

/// Reads a query's answer.
fn is_ready(runtime: &Runtime, call: &'static str, code: hipError_t) -> Result<bool, HipError> {
    if code != hipError_t::hipErrorNotReady {
        return runtime.check(call, code).map(|()| true);
    }
    // HIP 6 leaves "not ready" in the thread's last-error slot.
    // SAFETY: the call has no arguments.
    let _ = unsafe { (runtime.table().hipGetLastError)() };
    Ok(false)
}
