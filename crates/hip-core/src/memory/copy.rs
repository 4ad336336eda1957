//! Copies between the host and devices.

use std::alloc::{self, Layout};
use std::ffi::c_void;
use std::sync::Arc;

use hip_sys::{hipError_t, hipMemcpyKind, hipMemoryType, hipStream_t};

use super::staging::Direction;
use super::traits::sealed::HostSide;
use super::{DevicePtr, DevicePtrMut, HipSlice, HostSlice};
use crate::error::{ErrorKind, HipError, Result};
use crate::result::{self, memory};
use crate::{Access, DeviceRepr, HipStream};

impl HipStream {
    /// Allocates a buffer and uploads `src` to it, as [`memcpy_htod`](Self::memcpy_htod) does.
    pub fn clone_htod<T: DeviceRepr, Src: HostSlice<T> + ?Sized>(
        self: &Arc<Self>,
        src: &Src,
    ) -> Result<HipSlice<T>> {
        // SAFETY: the next line writes every element.
        let mut dst = unsafe { self.alloc(src.len()) }?;
        self.memcpy_htod(src, &mut dst)?;
        Ok(dst)
    }

    /// Downloads `src` into a new `Vec`, and waits for that.
    pub fn clone_dtoh<T: DeviceRepr, Src: DevicePtr<T>>(&self, src: &Src) -> Result<Vec<T>> {
        let mut dst = zeroed_vec(src.len())?;
        self.memcpy_dtoh(src, &mut dst)?;
        Ok(dst)
    }

    /// Allocates a buffer on this stream's device and copies `src` to it, from any device.
    pub fn clone_dtod<T: DeviceRepr, Src: DevicePtr<T>>(
        self: &Arc<Self>,
        src: &Src,
    ) -> Result<HipSlice<T>> {
        // SAFETY: the next line writes every element.
        let mut dst = unsafe { self.alloc(src.len()) }?;
        self.memcpy_dtod(src, &mut dst)?;
        Ok(dst)
    }

    /// Uploads `src` to the start of `dst`.
    ///
    /// A slice, array or `Vec` has been read when this returns. A pinned buffer is read in stream
    /// order, and the call does not wait.
    pub fn memcpy_htod<T: DeviceRepr, Src: HostSlice<T> + ?Sized, Dst: DevicePtrMut<T>>(
        &self,
        src: &Src,
        dst: &mut Dst,
    ) -> Result<()> {
        let size = size_to_copy::<T>(src.len(), dst.len())?;
        let (dst, kind) = (dst.write_access().first(size), hipMemcpyKind::hipMemcpyHostToDevice);
        let runtime = self.device().runtime;
        match src.source() {
            _ if size == 0 => Ok(()),
            HostSide::Borrowed(bytes) if self.is_staged(size, Direction::Upload) => {
                self.transfer(&[dst], |raw| self.device().upload_staged(bytes, dst, raw))
            }
            // SAFETY: both sides hold `size` bytes, and `upload` keeps the source for long enough.
            src => self.upload(src, dst, |src, raw| unsafe {
                memory::memcpy_async(runtime, dst.ptr(), src, size, kind, raw)
            }),
        }
    }

    /// Downloads `src` to the start of `dst`.
    ///
    /// A slice, array or `Vec` has been written when this returns. A pinned buffer is written in
    /// stream order, and the call does not wait.
    pub fn memcpy_dtoh<T: DeviceRepr, Src: DevicePtr<T>, Dst: HostSlice<T> + ?Sized>(
        &self,
        src: &Src,
        dst: &mut Dst,
    ) -> Result<()> {
        let size = size_to_copy::<T>(src.len(), dst.len())?;
        let (src, kind) = (src.read_access(), hipMemcpyKind::hipMemcpyDeviceToHost);
        let runtime = self.device().runtime;
        match dst.destination() {
            _ if size == 0 => Ok(()),
            HostSide::Borrowed(bytes) if self.is_staged(size, Direction::Download) => self
                .transfer(&[src], |raw| {
                    self.device().download_staged(src, &mut bytes[..size], raw)
                }),
            // SAFETY: both sides hold `size` bytes, and `download` keeps the destination for long enough.
            dst => self.download(src, dst, |dst, raw| unsafe {
                memory::memcpy_async(runtime, dst, src.ptr(), size, kind, raw)
            }),
        }
    }

    /// Copies `src` to the start of `dst`. Either can be on any device of this platform.
    pub fn memcpy_dtod<T: DeviceRepr, Src: DevicePtr<T>, Dst: DevicePtrMut<T>>(
        &self,
        src: &Src,
        dst: &mut Dst,
    ) -> Result<()> {
        let size = size_to_copy::<T>(src.len(), dst.len())?;
        let (src, dst) = (src.read_access(), dst.write_access().first(size));
        if size == 0 {
            return Ok(());
        }
        let (own, from, to) = (self.device(), src.memory.device, dst.memory.device);
        // SAFETY: both sides are declared, and hold `size` bytes.
        self.submit(&[src, dst], |raw| unsafe {
            if own.is(from) && own.is(to) {
                let kind = hipMemcpyKind::hipMemcpyDeviceToDevice;
                return memory::memcpy_async(own.runtime, dst.ptr(), src.ptr(), size, kind, raw);
            }
            memory::memcpy_peer_async(
                own.runtime,
                dst.ptr(),
                to.ordinal,
                src.ptr(),
                from.ordinal,
                size,
                raw,
            )
        })
    }

    fn is_staged(&self, size: usize, direction: Direction) -> bool {
        self.device().stager.takes(size, direction) && self.capture().is_none()
    }

    /// Submits a copy to or from the host. Such copies are what other streams wait for in a pipeline.
    fn transfer<R>(
        &self,
        accesses: &[Access<'_>],
        copy: impl FnOnce(hipStream_t) -> Result<R>,
    ) -> Result<R> {
        self.enqueue(
            accesses,
            self.capture().is_none() && self.device().has_several_streams(),
            copy,
        )
    }

    /// Runs `copy` on the source's address, and is done with borrowed memory on return.
    pub(super) fn upload(
        &self,
        src: HostSide<'_, &[u8]>,
        dst: Access<'_>,
        copy: impl FnOnce(*const c_void, hipStream_t) -> Result<()>,
    ) -> Result<()> {
        let src = match src {
            HostSide::Tracked(src) => {
                return self.transfer(&[src, dst], |raw| copy(src.host_ptr(), raw));
            }
            HostSide::Borrowed(bytes) => bytes.as_ptr().cast(),
        };
        self.refuse_borrowed()?;
        let mut is_pending = false;
        let enqueued = self.transfer(&[dst], |raw| {
            // The address decides: a slice of pinned or managed memory is read after the call returns.
            // SAFETY: the query takes any address.
            is_pending = match unsafe { memory::pointer_attributes(self.device().runtime, src) } {
                Ok(found) => found.type_ != hipMemoryType::hipMemoryTypeUnregistered,
                Err(error) if error.code() == Some(hipError_t::hipErrorInvalidValue) => false,
                Err(error) => return Err(error),
            };
            copy(src, raw)
        });
        enqueued.and(if is_pending { self.finish_borrowed() } else { Ok(()) })
    }

    /// Runs `copy` on the destination's address, and is done with borrowed memory on return.
    pub(super) fn download(
        &self,
        src: Access<'_>,
        dst: HostSide<'_, &mut [u8]>,
        copy: impl FnOnce(*mut c_void, hipStream_t) -> Result<()>,
    ) -> Result<()> {
        let dst = match dst {
            HostSide::Tracked(dst) => {
                return self.transfer(&[src, dst], |raw| copy(dst.host_ptr(), raw));
            }
            HostSide::Borrowed(bytes) => bytes.as_mut_ptr().cast(),
        };
        self.refuse_borrowed()?;
        let mut is_pending = false;
        let enqueued = self.submit(&[src], |raw| {
            is_pending = true;
            copy(dst, raw)
        });
        enqueued.and(if is_pending { self.finish_borrowed() } else { Ok(()) })
    }

    fn refuse_borrowed(&self) -> Result<()> {
        self.refuse_capture(
            "a copy of borrowed host memory, which a replay would outlive,",
            "use a `PinnedHostSlice`, or copy outside the capture",
        )
    }

    /// Waits for a copy of borrowed memory. A failed wait is repeated, since the copy may still be
    /// running; one that fails twice means a fault, after which nothing runs.
    pub(super) fn finish_borrowed(&self) -> Result<()> {
        self.drain().inspect_err(|_| {
            // SAFETY: the lane keeps the stream alive.
            let _ =
                unsafe { result::stream::synchronize(self.device().runtime, self.hip_stream()) };
        })
    }
}

impl Access<'_> {
    /// The address of the first byte on the host.
    pub(super) fn host_ptr(&self) -> *mut c_void {
        std::ptr::with_exposed_provenance_mut(self.memory.host_address + self.offset)
    }
}

fn size_to_copy<T>(src: usize, dst: usize) -> Result<usize> {
    if dst < src {
        return Err(HipError::invalid(format!(
            "the source has {src} elements, but the destination only {dst}; slice the source"
        )));
    }
    Ok(src * size_of::<T>())
}

/// A `Vec` whose pages the system has yet to supply, as huge ones if it will.
pub(crate) fn zeroed_vec<T: DeviceRepr>(len: usize) -> Result<Vec<T>> {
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
