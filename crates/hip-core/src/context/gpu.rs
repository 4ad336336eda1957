//! Opening a GPU, for programs that would rather fail than run on the CPU.

use std::sync::Arc;

use super::HipContext;
use crate::error::{ErrorKind, Result};
use crate::runtime::choose::gpu_for_process;

impl HipContext {
    /// As [`new`](Self::new), but it never opens the CPU, even where `HIP_PLATFORM` names that.
    ///
    /// ```
    /// match hip_core::HipContext::new_gpu(0) {
    ///     Ok(ctx) => assert!(ctx.platform().is_gpu()),
    ///     Err(error) => println!("using the program's own CPU code: {error}"),
    /// }
    /// ```
    ///
    /// # Errors
    ///
    /// [`ErrorKind::NoDevice`] if there is no such GPU, with what each platform found.
    /// [`ErrorKind::Load`] if a runtime fails on a GPU that is there, with the remedy.
    pub fn new_gpu(ordinal: usize) -> Result<Arc<Self>> {
        Self::on_runtime(gpu_for_process()?, ordinal)
    }

    /// The number of devices that [`new_gpu`](Self::new_gpu) can open, which is 0 where there is none.
    ///
    /// # Errors
    ///
    /// [`ErrorKind::Load`] if a runtime fails on a GPU that is there, with the remedy.
    pub fn gpu_count() -> Result<usize> {
        match gpu_for_process() {
            Err(error) if error.kind() == ErrorKind::NoDevice => Ok(0),
            chosen => chosen?.device_count(),
        }
    }
}
