//! What a function returns when it cannot be called.

use std::ffi::c_char;

use crate::hiprtcResult;

pub(crate) trait Failure {
    /// The library lacks the function.
    const ABSENT: Self;
    /// There is no library.
    const UNLOADED: Self;
}

impl Failure for hiprtcResult {
    const ABSENT: Self = Self::HIPRTC_ERROR_INTERNAL_ERROR;
    const UNLOADED: Self = Self::HIPRTC_ERROR_INTERNAL_ERROR;
}

impl Failure for *const c_char {
    const ABSENT: Self = c"(hiprtc lacks this function)".as_ptr();
    const UNLOADED: Self = c"hiprtc is not loaded; hiprtc_sys::load() says why".as_ptr();
}
