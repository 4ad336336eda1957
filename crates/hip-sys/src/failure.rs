//! What a function returns when it cannot be called.

use std::ffi::{c_char, c_int};

use crate::hipError_t;

pub(crate) trait Failure {
    /// The library lacks the function.
    const ABSENT: Self;
    /// There is no library.
    const UNLOADED: Self;
}

impl Failure for hipError_t {
    const ABSENT: Self = Self::hipErrorNotSupported;
    const UNLOADED: Self = Self::hipErrorInsufficientDriver;
}

impl Failure for *const c_char {
    const ABSENT: Self = c"(the HIP runtime lacks this function)".as_ptr();
    const UNLOADED: Self = c"no HIP 6 or 7 runtime is loaded; hip_sys::load() says why".as_ptr();
}

impl Failure for c_int {
    const ABSENT: Self = -1;
    const UNLOADED: Self = -1;
}
