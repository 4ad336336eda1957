//! What can be changed about a device.

use hip_sys::{hipDeviceScheduleBlockingSync, hipError_t, hipFuncCache_t, hipLimit_t};

use super::HipContext;
use crate::error::{ErrorKind, HipError, Result};
use crate::result;

impl HipContext {
    /// Makes threads sleep while they wait for the device, instead of spinning.
    pub fn set_blocking_synchronize(&self) -> Result<()> {
        result::device::set_flags(self.device.bind()?, hipDeviceScheduleBlockingSync)
    }

    /// Reads a limit, such as a thread's stack size.
    pub fn get_limit(&self, limit: hipLimit_t) -> Result<usize> {
        result::device::limit(self.device.bind()?, limit)
    }

    /// Sets a limit.
    pub fn set_limit(&self, limit: hipLimit_t, value: usize) -> Result<()> {
        result::device::set_limit(self.device.bind()?, limit, value)
    }

    /// The preferred split between cache and shared memory.
    pub fn get_cache_config(&self) -> Result<hipFuncCache_t> {
        result::device::cache_config(self.device.bind()?)
    }

    /// Asks for a split between cache and shared memory. A device with a fixed split ignores it.
    pub fn set_cache_config(&self, config: hipFuncCache_t) -> Result<()> {
        result::device::set_cache_config(self.device.bind()?, config)
    }

    /// Whether this device's kernels can be given `peer`'s buffers. Copies work either way.
    pub fn can_access_peer(&self, peer: &Self) -> Result<bool> {
        if self == peer || !self.device.shares_runtime_with(peer.device) {
            return Ok(self == peer);
        }
        let runtime = self.device.bind()?;
        Ok(result::device::can_access_peer(runtime, self.hip_device(), peer.hip_device())? != 0)
    }

    /// Lets this device's kernels take `peer`'s buffers. Doing so twice is no error.
    pub fn enable_peer_access(&self, peer: &Self) -> Result<()> {
        if !self.can_access_peer(peer)? {
            let message = format!("{self:?} has no path to the memory of {peer:?}; copy the data");
            return Err(HipError::new(ErrorKind::Unsupported, message));
        }
        if self != peer {
            let enabled = result::device::enable_peer_access(self.runtime(), peer.hip_device());
            excusing(enabled, hipError_t::hipErrorPeerAccessAlreadyEnabled)?;
            self.device.peers.lock().insert(peer.hip_device());
        }
        Ok(())
    }

    /// Undoes [`enable_peer_access`](Self::enable_peer_access), after waiting for the device.
    ///
    /// # Safety
    ///
    /// No other thread, and no later replay of a graph, may run a kernel here on `peer`'s memory.
    pub unsafe fn disable_peer_access(&self, peer: &Self) -> Result<()> {
        if self == peer || !self.device.shares_runtime_with(peer.device) {
            return Ok(());
        }
        self.synchronize()?;
        self.device.peers.lock().remove(&peer.hip_device());
        // SAFETY: earlier kernels are done, and the caller vouches for later ones.
        let disabled =
            unsafe { result::device::disable_peer_access(self.device.bind()?, peer.hip_device()) };
        excusing(disabled, hipError_t::hipErrorPeerAccessNotEnabled)
    }

    /// Starts an attached profiler's recording.
    ///
    /// # Errors
    ///
    /// [`ErrorKind::Unsupported`] on AMD, whose runtime has no such switch.
    #[doc(alias = "hipProfilerStart")]
    pub fn profiler_start(&self) -> Result<()> {
        result::profiler_start(self.device.bind()?)
    }

    /// Stops an attached profiler's recording.
    ///
    /// # Errors
    ///
    /// As for [`profiler_start`](Self::profiler_start).
    #[doc(alias = "hipProfilerStop")]
    pub fn profiler_stop(&self) -> Result<()> {
        result::profiler_stop(self.device.bind()?)
    }
}

fn excusing(outcome: Result<()>, code: hipError_t) -> Result<()> {
    outcome.or_else(|error| if error.code() == Some(code) { Ok(()) } else { Err(error) })
}
