//! The error of every fallible call.

use std::fmt;
use std::sync::Arc;

use hip_sys::{LoadError, hipError_t};

pub(crate) type Result<T, E = HipError> = std::result::Result<T, E>;

/// What went wrong, for matching. The message of a [`HipError`] has the particulars.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The device or the host has too little memory. The context stays usable.
    OutOfMemory,
    /// There is no device, or none with this ordinal.
    NoDevice,
    /// A runtime or compiler library is missing, of the wrong version or unusable.
    Load,
    /// Kernel source did not compile; see [`HipError::compile_log`].
    Compile,
    /// A code object is malformed, or was built for another device.
    InvalidImage,
    /// A module has no kernel or global of this name.
    NotFound,
    /// An argument is out of range, or does not suit another.
    InvalidInput,
    /// A launch does not suit its kernel or the device.
    InvalidLaunch,
    /// A kernel trapped or touched bad memory. Later calls on the device fail too.
    DeviceFault,
    /// The platform, the device or this version of the runtime lacks the feature.
    Unsupported,
    /// The operation cannot be part of a graph.
    Capture,
    /// A graph or the host is using the memory.
    InUse,
    /// A stream callback panicked.
    CallbackPanic,
    /// A file could not be read or written.
    Io,
    /// Any other failure of the runtime; see [`HipError::code`]. A later release may give such a
    /// failure a kind of its own, so match it with `_`.
    Other,
}

/// A failure, with its cause and, where one is known, its remedy.
#[derive(Clone, thiserror::Error)]
#[error("{}", .0.message)]
pub struct HipError(Arc<Details>);

#[derive(Clone)]
struct Details {
    kind: ErrorKind,
    message: String,
    call: Option<(&'static str, hipError_t)>,
    log: Option<String>,
}

impl HipError {
    /// Makes an error, for code that builds on this crate.
    #[cold]
    pub fn new(kind: ErrorKind, message: impl Into<String>) -> Self {
        Self(Arc::new(Details { kind, message: message.into(), call: None, log: None }))
    }

    /// The kind of failure.
    pub fn kind(&self) -> ErrorKind {
        self.0.kind
    }

    /// The runtime function that failed, if one did.
    pub fn call(&self) -> Option<&'static str> {
        self.0.call.map(|(name, _)| name)
    }

    /// The code that the runtime returned, known to these bindings or not.
    pub fn code(&self) -> Option<hipError_t> {
        self.0.call.map(|(_, code)| code)
    }

    /// The compiler's log, for [`ErrorKind::Compile`].
    pub fn compile_log(&self) -> Option<&str> {
        self.0.log.as_deref()
    }

    #[cold]
    pub(crate) fn invalid(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::InvalidInput, message)
    }

    /// A compile error, which displays `summary` and then the log.
    #[cfg(feature = "rtc")]
    pub(crate) fn compile(summary: &str, log: String) -> Self {
        let message = format!("{summary}\n{log}").trim_end().to_owned();
        Self(Arc::new(Details { kind: ErrorKind::Compile, message, call: None, log: Some(log) }))
    }

    pub(crate) fn from_call(call: &'static str, code: hipError_t, text: &str) -> Self {
        let message = format!("{call} failed with code {}: {text}", code.0);
        Self(Arc::new(Details {
            kind: kind_of(code),
            message,
            call: Some((call, code)),
            log: None,
        }))
    }

    /// Puts what was being done in front of the message.
    #[cold]
    pub fn context(mut self, doing: impl fmt::Display) -> Self {
        let details = Arc::make_mut(&mut self.0);
        details.message = format!("{doing}: {}", details.message);
        self
    }
}

/// Shows the message as it is, since `main` and `unwrap` print errors this way.
impl fmt::Debug for HipError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?}: {self}", self.kind())
    }
}

impl From<LoadError> for HipError {
    fn from(error: LoadError) -> Self {
        Self::new(ErrorKind::Load, error.to_string())
    }
}

impl From<hip_code_object::ImageError> for HipError {
    fn from(error: hip_code_object::ImageError) -> Self {
        Self::new(ErrorKind::InvalidImage, error.to_string())
    }
}

fn kind_of(code: hipError_t) -> ErrorKind {
    use hipError_t as E;
    match code {
        E::hipErrorOutOfMemory => ErrorKind::OutOfMemory,
        E::hipErrorNoDevice | E::hipErrorInvalidDevice => ErrorKind::NoDevice,
        E::hipErrorInsufficientDriver => ErrorKind::Load,
        E::hipErrorInvalidImage | E::hipErrorNoBinaryForGpu | E::hipErrorInvalidKernelFile => {
            ErrorKind::InvalidImage
        }
        E::hipErrorNotFound | E::hipErrorInvalidSymbol => ErrorKind::NotFound,
        E::hipErrorInvalidValue | E::hipErrorHostMemoryAlreadyRegistered => ErrorKind::InvalidInput,
        E::hipErrorInvalidConfiguration
        | E::hipErrorLaunchOutOfResources
        | E::hipErrorCooperativeLaunchTooLarge => ErrorKind::InvalidLaunch,
        E::hipErrorLaunchFailure
        | E::hipErrorIllegalAddress
        | E::hipErrorAssert
        | E::hipErrorLaunchTimeOut
        | E::hipErrorECCNotCorrectable => ErrorKind::DeviceFault,
        E::hipErrorNotSupported
        | E::hipErrorUnsupportedLimit
        | E::hipErrorPeerAccessUnsupported => ErrorKind::Unsupported,
        _ if (E::hipErrorStreamCaptureUnsupported.0..=E::hipErrorStreamCaptureWrongThread.0)
            .contains(&code.0) =>
        {
            ErrorKind::Capture
        }
        _ => ErrorKind::Other,
    }
}

/// The failure of a call that takes its argument by value, which hands the argument back.
///
/// `?` turns it into the [`HipError`] and drops the value.
#[derive(thiserror::Error)]
#[error("{error}")]
pub struct Refused<T> {
    error: HipError,
    value: T,
}

impl<T> Refused<T> {
    pub(crate) fn new(error: HipError, value: T) -> Self {
        Self { error, value }
    }

    /// Why the call failed.
    pub fn error(&self) -> &HipError {
        &self.error
    }

    /// The argument, unchanged.
    pub fn into_inner(self) -> T {
        self.value
    }
}

impl<T> fmt::Debug for Refused<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(&self.error, f)
    }
}

impl<T> From<Refused<T>> for HipError {
    fn from(refused: Refused<T>) -> Self {
        refused.error
    }
}
