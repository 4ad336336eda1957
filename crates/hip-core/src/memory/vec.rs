//! Large `Vec`s that fail with an error, and not an abort, when the host has no room.

#![allow(unsafe_code)]

use std::alloc::{self, Layout};

use super::DeviceRepr;
use crate::error::{ErrorKind, HipError, Result};

/// A `Vec` whose pages the system has yet to supply, as huge ones if it will.
pub(super) fn zeroed_vec<T: DeviceRepr>(len: usize) -> Result<Vec<T>> {
    let layout = Layout::array::<T>(len).ok().filter(|layout| layout.size() > 0);
    let Some(layout) = layout else {
        return Ok(Vec::new());
    };
    // SAFETY: the layout's size is not zero.
    let ptr = unsafe { alloc::alloc_zeroed(layout) };
    if ptr.is_null() {
        let message = format!("the host has no room for {} bytes", layout.size());
        return Err(HipError::new(ErrorKind::OutOfMemory, message));
    }
    #[cfg(target_os = "linux")]
    {
        const HUGE_PAGE: usize = 2 << 20;
        let skipped = ptr.align_offset(HUGE_PAGE);
        let size = layout.size().saturating_sub(skipped) / HUGE_PAGE * HUGE_PAGE;
        if size > 0 {
            // SAFETY: the range is within the allocation, and the advice changes no contents.
            unsafe { libc::madvise(ptr.add(skipped).cast(), size, libc::MADV_HUGEPAGE) };
        }
    }
    // SAFETY: the global allocator made this for `len` elements, and zeros are valid ones.
    Ok(unsafe { Vec::from_raw_parts(ptr.cast(), len, len) })
}

pub(super) fn copy_to_vec<T: DeviceRepr>(elements: &[T]) -> Result<Vec<T>> {
    let mut vec = zeroed_vec(elements.len())?;
    vec.copy_from_slice(elements);
    Ok(vec)
}
