//! A device, as programs hold it.

mod properties;
mod settings;

use std::fmt;
use std::sync::Arc;

pub use properties::LaunchLimits;

use crate::device::{Activity, Device, Patience};
use crate::error::{ErrorKind, HipError, Result};
use crate::stream::{Lane, ThreadLanes};
use crate::sync::lock;
use crate::{Platform, Runtime, result};

/// One device. Streams, buffers and modules all start here, and keep it alive.
///
/// Asking twice for a device gives the same context. When the last handle goes, the drop waits for
/// the device and returns its cached memory.
///
/// ```
/// let ctx = hip_core::HipContext::new(0)?;
/// println!("{} on {}", ctx.name(), ctx.platform());
/// let stream = ctx.default_stream();
/// let numbers = stream.clone_htod(&[1, 2, 3])?;
/// assert_eq!(stream.clone_dtoh(&numbers)?, [1, 2, 3]);
/// # Ok::<(), hip_core::HipError>(())
/// ```
pub struct HipContext {
    pub(crate) device: &'static Device,
    pub(crate) default_lane: Arc<Lane>,
    pub(crate) thread_lanes: Arc<ThreadLanes>,
    /// Last, so that it sees the streams above retired.
    _cleanup: Cleanup,
}

/// Gives back all that the device holds for reuse.
struct Cleanup(&'static Device);

impl Drop for Cleanup {
    fn drop(&mut self) {
        let device = self.0;
        device.stager.clear();
        device.cache.clear();
        if !Activity::is_nested() {
            device.collect(Patience::Wait);
        }
    }
}

impl HipContext {
    /// Opens a device of the platform that [`Runtime::chosen`] picks.
    pub fn new(ordinal: usize) -> Result<Arc<Self>> {
        Self::on_runtime(Runtime::chosen()?, ordinal)
    }

    /// Opens a device of this platform, with no fallback.
    pub fn on_platform(platform: Platform, ordinal: usize) -> Result<Arc<Self>> {
        Self::on_runtime(Runtime::get(platform)?, ordinal)
    }

    /// Opens a device of this runtime.
    pub fn on_runtime(runtime: &'static Runtime, ordinal: usize) -> Result<Arc<Self>> {
        Activity::check_not_nested()?;
        let device = runtime.device(ordinal)?;
        let mut current = lock(&device.context);
        if let Some(context) = current.upgrade() {
            device.bind()?;
            return Ok(context);
        }
        let context = Arc::new(Self {
            device,
            default_lane: Lane::create(device, 0)?,
            thread_lanes: Arc::default(),
            _cleanup: Cleanup(device),
        });
        *current = Arc::downgrade(&context);
        Ok(context)
    }

    /// The number of devices that [`new`](Self::new) can open, which is 0 where there is none.
    pub fn device_count() -> Result<usize> {
        match Runtime::chosen() {
            Err(error) if error.kind() == ErrorKind::NoDevice => Ok(0),
            chosen => chosen?.device_count(),
        }
    }

    /// The calling thread's current device on the chosen platform.
    pub fn current_device() -> Result<usize> {
        Ok(result::device::get(Runtime::chosen()?)? as usize)
    }

    /// The platform that serves this device.
    pub fn platform(&self) -> Platform {
        self.device.runtime.platform()
    }

    /// The runtime that this device's raw handles belong to.
    #[inline]
    pub fn runtime(&self) -> &'static Runtime {
        self.device.runtime
    }

    /// The device's number on its platform.
    pub fn ordinal(&self) -> usize {
        self.device.ordinal as usize
    }

    /// The raw handle.
    pub fn hip_device(&self) -> hip_sys::hipDevice_t {
        self.device.ordinal
    }

    /// Makes this the calling thread's current device. Only raw calls need that.
    pub fn bind_to_thread(&self) -> Result<()> {
        self.device.bind().map(drop)
    }

    /// Blocks until all the device's work is done, frees what was waiting for that, and reports any
    /// deferred error.
    ///
    /// While another thread is capturing, this waits only for work submitted through this library.
    pub fn synchronize(&self) -> Result<()> {
        Activity::check_not_capturing("synchronising the device")?;
        self.device.bind()?;
        self.device.drain()?;
        self.device.collect(Patience::Stall);
        self.check_err()
    }

    /// Takes the first error that had no caller to go to, such as a failure in a drop.
    pub fn check_err(&self) -> Result<()> {
        self.device.take_deferred()
    }

    /// Destroys everything that the process has on the device. This must be the last handle to the
    /// context, so no stream, buffer or module of it may be alive.
    ///
    /// # Safety
    ///
    /// No other code in the process may hold a raw handle of the device, or open it meanwhile.
    pub unsafe fn reset(self: Arc<Self>) -> Result<()> {
        Activity::check_not_capturing("resetting the device")?;
        let device = self.device;
        device.bind()?;
        drop(Arc::into_inner(self).ok_or_else(|| {
            let message = "the context is in use; drop its streams, buffers and modules first";
            HipError::new(ErrorKind::InUse, message)
        })?);
        // A stream that could not be waited for is still on the retire list, with handles behind it.
        if !device.timelines().is_empty() {
            let message = "the device has faulted, and only a new process can use it again";
            return Err(HipError::new(ErrorKind::DeviceFault, message));
        }
        lock(&device.peers).clear();
        // SAFETY: this library holds no handle of the device now, and the caller vouches for the rest.
        unsafe { result::device::reset(device.bind()?) }
    }
}

impl PartialEq for HipContext {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        self.device.is(other.device)
    }
}

impl Eq for HipContext {}

impl fmt::Debug for HipContext {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "HipContext({} device {})", self.platform(), self.ordinal())
    }
}
