//! What DLPack needs to know of each platform.

use std::ffi::c_void;

use super::{Platform, Runtime};
use crate::error::{ErrorKind, HipError, Result};

/// DLPack's `kDLCPU`, whose users have no streams.
pub(crate) const CPU: i32 = 1;

impl Runtime {
    /// The `DLDeviceType` of the platform's buffers.
    pub(crate) fn dlpack_device_type(&self) -> Result<i32> {
        match self.platform {
            Platform::Host => Ok(CPU),
            Platform::Nvidia => Ok(2),
            Platform::Amd => Ok(10),
            Platform::Vulkan => Err(HipError::new(
                ErrorKind::Unsupported,
                "Vulkan's buffers have no address to give to DLPack; copy through the host",
            )),
        }
    }

    /// Lets the device use another framework's memory until the result is dropped. A GPU's runtime
    /// knows that memory already; the host refuses addresses that it was not told of.
    ///
    /// # Safety
    ///
    /// The bytes must stay valid until then.
    #[cfg_attr(not(feature = "host"), allow(unused_variables))]
    pub(crate) unsafe fn admit_memory(
        &self,
        ordinal: usize,
        ptr: *mut c_void,
        size: usize,
    ) -> Option<Box<dyn Send + Sync>> {
        #[cfg(feature = "host")]
        if self.platform == Platform::Host && size > 0 {
            // SAFETY: passed on to the caller.
            return Some(Box::new(unsafe { hip_host::lend_memory(ordinal, ptr, size) }?));
        }
        None
    }
}
