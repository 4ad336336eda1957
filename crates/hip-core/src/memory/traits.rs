//! What copies and fills accept. The traits are sealed: a false length would reach the runtime.

use std::sync::Arc;

use super::{DeviceRepr, TypedArg};
use crate::error::Result;
use crate::stream::{Access, HipStream};

pub(super) mod sealed {
    use super::Access;

    pub trait Sealed {}

    /// The host's side of a copy, where `B` is its borrowed bytes.
    #[derive(Debug)]
    pub enum HostSide<'a, B> {
        /// Memory that the copy must be done with on return.
        Borrowed(B),
        /// Pinned memory that tracks its own uses.
        Tracked(Access<'a>),
    }

    pub trait Host<T> {
        fn source(&self) -> HostSide<'_, &[u8]>;
        fn destination(&mut self) -> crate::error::Result<HostSide<'_, &mut [u8]>>;
    }
}

use sealed::{Host, HostSide, Sealed};

/// Elements in device memory: a buffer or a view.
///
/// ```compile_fail,E0277
/// use hip_core::{DeviceSlice, HipStream};
///
/// struct Liar;
/// impl DeviceSlice<u8> for Liar {
///     fn len(&self) -> usize { usize::MAX }
///     fn stream(&self) -> &std::sync::Arc<HipStream> { unimplemented!() }
/// }
/// ```
pub trait DeviceSlice<T>: Sealed {
    /// The number of elements.
    fn len(&self) -> usize;

    /// The stream that the memory was allocated on. Any stream can use it.
    fn stream(&self) -> &Arc<HipStream>;

    /// The number of bytes.
    fn num_bytes(&self) -> usize {
        self.len() * size_of::<T>()
    }

    /// Whether there are no elements.
    fn is_empty(&self) -> bool {
        self.len() == 0
    }
}

/// Device memory that can be read.
pub trait DevicePtr<T>: DeviceSlice<T> + TypedArg<T> {
    /// The address, and a read to declare to [`HipStream::submit`].
    fn read_access(&self) -> Access<'_>;

    /// The address, and a write to declare through a shared reference: for a tensor in an `Arc`, or
    /// a kernel that works in place. It is ordered against all other uses, as any write is.
    ///
    /// # Errors
    ///
    /// Unified memory is refused, as the host may be reading it through the same reference.
    #[inline]
    fn shared_write_access(&self) -> Result<Access<'_>> {
        self.read_access().into_shared_write()
    }
}

/// Device memory that can be written.
pub trait DevicePtrMut<T>: DevicePtr<T> {
    /// The address, and a write to declare to [`HipStream::submit`]. A write may read too.
    fn write_access(&mut self) -> Access<'_>;
}

/// The host's side of a copy: a slice, an array, a `Vec`, or a
/// [`PinnedHostSlice`](crate::PinnedHostSlice) or a view of one.
///
/// ```compile_fail,E0277
/// struct Liar;
/// impl hip_core::HostSlice<u8> for Liar {
///     fn len(&self) -> usize { usize::MAX }
/// }
/// ```
pub trait HostSlice<T>: Host<T> {
    /// The number of elements.
    fn len(&self) -> usize;

    /// Whether there are no elements.
    fn is_empty(&self) -> bool {
        self.len() == 0
    }
}

macro_rules! borrowed_host_slices {
    ($([$($generics:tt)*] $type:ty),*) => {$(
        impl<T: DeviceRepr, $($generics)*> Host<T> for $type {
            fn source(&self) -> HostSide<'_, &[u8]> {
                HostSide::Borrowed(bytemuck::try_cast_slice(&self[..]).unwrap_or_default())
            }

            fn destination(&mut self) -> Result<HostSide<'_, &mut [u8]>> {
                Ok(HostSide::Borrowed(bytemuck::try_cast_slice_mut(&mut self[..]).unwrap_or_default()))
            }
        }

        impl<T: DeviceRepr, $($generics)*> HostSlice<T> for $type {
            fn len(&self) -> usize {
                self[..].len()
            }
        }
    )*};
}

borrowed_host_slices!([] [T], [const N: usize] [T; N], [] Vec<T>, [] Box<[T]>);
