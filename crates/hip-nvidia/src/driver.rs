//! The loaded driver, its error codes, and each thread's current device.

use std::cell::Cell;
use std::ffi::{CStr, c_int};
use std::ops::Deref;
use std::sync::atomic::AtomicPtr;
use std::sync::atomic::Ordering::{Acquire, Release};

use hip_loader::{Library, LoadError, LoadErrorKind, Search};
use hip_platform::{Failure, Outcome, guard};
use hip_sys::hipError_t;
use once_cell::sync::{Lazy, OnceCell};

use crate::cuda::{Code, Context, Table};

const OLDEST_VERSION: c_int = 12_000;

pub(crate) struct Driver {
    pub(crate) file: Library,
    pub(crate) version: c_int,
    table: Table,
    /// Each device's primary context, once it has been used.
    contexts: OnceCell<Vec<AtomicPtr<std::ffi::c_void>>>,
}

thread_local! {
    /// Whether this thread has chosen a device. CUDA, unlike HIP, starts with none.
    static HAS_DEVICE: Cell<bool> = const { Cell::new(false) };
}

static FOUND: Lazy<Result<Driver, LoadError>> = Lazy::new(|| {
    let stem = if cfg!(windows) { "nvcuda" } else { "cuda" };
    let search = Search::new(stem, &[1], "install NVIDIA's driver, for CUDA 12 or later");
    // SAFETY: a library of this name is the CUDA driver, whose functions have these signatures.
    unsafe {
        search.find(|file| {
            let file = file.identify("cuDriverGetVersion")?;
            let (table, mut version) = (Table::from_symbols(|name| file.symbol(name)), 0);
            (table.cuDriverGetVersion)(&mut version);
            if version < OLDEST_VERSION {
                let message = format!(
                    "{} is for CUDA {}, and 12 is the oldest supported",
                    file.path().display(),
                    version / 1000
                );
                return Err(LoadError::new(LoadErrorKind::UnsupportedVersion, message));
            }
            Ok(Driver { file, version, table, contexts: OnceCell::new() })
        })
    }
});

#[inline]
pub(crate) fn find() -> Result<&'static Driver, LoadError> {
    FOUND.as_ref().map_err(Clone::clone)
}

/// Runs an entry that needs no current device.
#[inline]
pub(crate) fn enter_driver(_: &str, body: impl FnOnce(&'static Driver) -> Outcome) -> hipError_t {
    guard(|| body(FOUND.as_ref().map_err(|_| hipError_t::hipErrorInsufficientDriver)?))
}

/// Runs an entry on the thread's device, which is 0 until another is chosen.
#[inline]
pub(crate) fn enter(name: &str, body: impl FnOnce(&'static Driver) -> Outcome) -> hipError_t {
    enter_driver(name, |driver| {
        if !HAS_DEVICE.get() && driver.current().is_none() {
            driver.select(0)?;
        }
        body(driver)
    })
}

impl Deref for Driver {
    type Target = Table;

    fn deref(&self) -> &Table {
        &self.table
    }
}

impl Driver {
    #[inline]
    pub(crate) fn check(&self, code: Code) -> Outcome {
        if code == 0 { Ok(()) } else { Err(self.translate(code)) }
    }

    /// HIP took its numbers from CUDA, but lacks some.
    #[cold]
    fn translate(&self, code: Code) -> Failure {
        let translated = match code {
            600 => return hipError_t::hipErrorNotReady.into(),
            // A stub library, and drivers that do not match the kernel's.
            34 | 36 | 803 | 804 => hipError_t::hipErrorInsufficientDriver,
            // PTX that this driver cannot compile.
            221..=223 => hipError_t::hipErrorInvalidImage,
            // A misaligned address, and one in the wrong space.
            716 | 717 => hipError_t::hipErrorIllegalAddress,
            // A corrupt stack, an illegal instruction, and a wild jump.
            714 | 715 | 718 => hipError_t::hipErrorLaunchFailure,
            same => hipError_t(same),
        };
        let mut text = std::ptr::null();
        // SAFETY: the lookup takes any code, and gives null or a static C string.
        let text = unsafe {
            (self.cuGetErrorString)(code, &mut text);
            text.as_ref().map_or(c"unknown", |first| CStr::from_ptr(first))
        };
        Failure::new(translated, format!("CUDA error {code}, {}", text.to_string_lossy()))
    }

    /// Starts the driver, and gives a slot for each device.
    #[inline]
    pub(crate) fn devices(&self) -> Outcome<&[AtomicPtr<std::ffi::c_void>]> {
        let start = || {
            let mut count = 0;
            // SAFETY: `count` is writable.
            unsafe {
                self.check((self.cuInit)(0))
                    .and_then(|()| self.check((self.cuDeviceGetCount)(&mut count)))
            }?;
            Ok((0..count).map(|_| AtomicPtr::default()).collect())
        };
        self.contexts.get_or_try_init(start).map(Vec::as_slice)
    }

    #[inline]
    pub(crate) fn context(&self, ordinal: c_int) -> Outcome<Context> {
        let slot =
            self.devices()?.get(ordinal as usize).ok_or(hipError_t::hipErrorInvalidDevice)?;
        let mut context = slot.load(Acquire);
        if context.is_null() {
            // SAFETY: `context` is writable. Threads that race here get the same one, which is never released.
            self.check(unsafe { (self.cuDevicePrimaryCtxRetain)(&mut context, ordinal) })?;
            slot.store(context, Release);
        }
        Ok(context)
    }

    #[inline]
    pub(crate) fn select(&self, ordinal: c_int) -> Outcome {
        let (wanted, mut current) = (self.context(ordinal)?, std::ptr::null_mut());
        // SAFETY: `current` is writable, and the context is retained.
        unsafe {
            // Asking is much quicker than setting, and this runs before every launch.
            if (self.cuCtxGetCurrent)(&mut current) != 0 || current != wanted {
                self.check((self.cuCtxSetCurrent)(wanted))?;
            }
        }
        HAS_DEVICE.set(true);
        Ok(())
    }

    /// The device of the thread's context, which other CUDA code may have chosen.
    pub(crate) fn current(&self) -> Option<c_int> {
        let mut ordinal = 0;
        // SAFETY: `ordinal` is writable.
        (unsafe { (self.cuCtxGetDevice)(&mut ordinal) } == 0).then_some(ordinal)
    }

    /// An attribute, by CUDA's number.
    pub(crate) fn attribute(&self, number: c_int, ordinal: c_int) -> Outcome<c_int> {
        let mut value = 0;
        self.devices()?;
        // SAFETY: `value` is writable.
        self.check(unsafe { (self.cuDeviceGetAttribute)(&mut value, number, ordinal) })
            .map(|()| value)
    }

    pub(crate) fn own_attribute(&self, number: c_int) -> Outcome<c_int> {
        self.attribute(number, self.current().unwrap_or(0))
    }
}
