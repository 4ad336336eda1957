//! Named ranges and marks, for a profiler's timeline.

use std::ffi::CString;
use std::fmt::Display;
use std::marker::PhantomData;

use crate::context::HipContext;
use crate::runtime::markers::Markers;

/// A named range of a thread's time, from [`HipContext::profile_range`] until this is dropped.
///
/// Ranges nest, so a drop ends the thread's innermost one. Do not hold one across an `await`.
#[derive(Debug)]
#[must_use = "the range ends when this is dropped"]
pub struct ProfileRange {
    markers: Option<&'static Markers>,
    _on_one_thread: PhantomData<*const ()>,
}

impl HipContext {
    /// Starts a range, under which profilers group the work that this thread submits.
    ///
    /// It goes to roctx on AMD and to NVTX on NVIDIA. Where neither library is there it does
    /// nothing, and `name` is not even formatted.
    ///
    /// ```
    /// let ctx = hip_core::HipContext::new(0)?;
    /// for layer in 0..2 {
    ///     let _range = ctx.profile_range(format_args!("layer {layer}"));
    ///     ctx.default_stream().alloc_zeros::<f32>(16)?;
    /// }
    /// ctx.profile_mark("done");
    /// # Ok::<(), hip_core::HipError>(())
    /// ```
    #[doc(alias("scoped_range", "roctxRangePush", "nvtxRangePush"))]
    pub fn profile_range(&self, name: impl Display) -> ProfileRange {
        let markers = Markers::of(self.runtime());
        if let Some(markers) = markers {
            // SAFETY: the library copies the C string during the call.
            unsafe { (markers.push)(c_string(&name).as_ptr()) };
        }
        ProfileRange { markers, _on_one_thread: PhantomData }
    }

    /// Names this instant, as [`profile_range`](Self::profile_range) names a range.
    #[doc(alias("mark", "roctxMark", "nvtxMark"))]
    pub fn profile_mark(&self, name: impl Display) {
        if let Some(markers) = Markers::of(self.runtime()) {
            // SAFETY: the library copies the C string during the call.
            unsafe { (markers.mark)(c_string(&name).as_ptr()) };
        }
    }
}

impl Drop for ProfileRange {
    fn drop(&mut self) {
        if let Some(markers) = self.markers {
            // SAFETY: the call has no arguments, and this thread pushed a range.
            unsafe { (markers.pop)() };
        }
    }
}

fn c_string(name: &dyn Display) -> CString {
    CString::new(name.to_string().replace('\0', "\\0")).unwrap_or_default()
}
