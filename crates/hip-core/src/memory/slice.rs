//! Typed buffers, and views of their parts.

use std::any::type_name;
use std::fmt;
use std::marker::PhantomData;
use std::ops::{Bound, Range, RangeBounds};
use std::sync::Arc;

use super::traits::sealed::Sealed;
use super::{
    DevicePtr, DevicePtrMut, DeviceSlice, Disposal, HipUnifiedSlice, Memory, whole_elements,
};
use crate::error::{HipError, Refused, Result};
use crate::{Access, ArgValue, DeviceRepr, HipContext, HipStream, KernelArg, KernelArgMut};

/// A buffer in device memory, like a `Box<[T]>`. Any stream can use it, and dropping it never waits.
///
/// Its halves can be written in parallel:
///
/// ```
/// let ctx = hip_core::HipContext::new(0)?;
/// let (left, right) = (ctx.new_stream()?, ctx.new_stream()?);
/// let mut buffer = left.alloc_zeros::<i32>(4)?;
/// let (mut front, mut back) = buffer.split_at_mut(2);
/// left.fill(&mut front, 1)?;
/// right.fill(&mut back, 2)?;
/// assert_eq!(Vec::try_from(buffer)?, [1, 1, 2, 2]);
/// # Ok::<(), hip_core::HipError>(())
/// ```
pub struct HipSlice<T> {
    pub(super) memory: Memory,
    pub(super) span: Span<T>,
}

/// A shared view of a buffer's elements, like a `&[T]`.
///
/// ```compile_fail,E0505
/// # let stream = hip_core::HipContext::new(0).unwrap().default_stream();
/// let buffer = stream.alloc_zeros::<u8>(4).unwrap();
/// let view = buffer.slice(1..);
/// drop(buffer);
/// stream.clone_dtoh(&view);
/// ```
#[derive(Clone, Copy)]
pub struct HipView<'a, T> {
    memory: &'a Memory,
    span: Span<T>,
}

/// An exclusive view of a buffer's elements, like a `&mut [T]`.
///
/// ```compile_fail,E0502
/// # let stream = hip_core::HipContext::new(0).unwrap().default_stream();
/// let mut buffer = stream.alloc_zeros::<u8>(4).unwrap();
/// stream.memcpy_dtod(&buffer.slice(..2), &mut buffer.slice_mut(1..));
/// ```
pub struct HipViewMut<'a, T> {
    memory: &'a Memory,
    span: Span<T>,
}

/// Which elements of some memory.
#[derive(Clone, Copy)]
pub(super) struct Span<T> {
    /// In bytes.
    offset: usize,
    pub(super) len: usize,
    element: PhantomData<T>,
}

impl<T> Span<T> {
    #[inline]
    pub(super) fn new(offset: usize, len: usize) -> Self {
        Self { offset, len, element: PhantomData }
    }

    #[inline]
    fn part(&self, Range { start, end }: Range<usize>) -> Self {
        Self::new(self.offset + start * size_of::<T>(), end - start)
    }

    #[inline]
    fn try_part(&self, bounds: impl RangeBounds<usize>) -> Option<Self> {
        let start = match bounds.start_bound() {
            Bound::Included(&start) => start,
            Bound::Excluded(&before) => before.checked_add(1)?,
            Bound::Unbounded => 0,
        };
        let end = match bounds.end_bound() {
            Bound::Included(&last) => last.checked_add(1)?,
            Bound::Excluded(&end) => end,
            Bound::Unbounded => self.len,
        };
        (start <= end && end <= self.len).then(|| self.part(start..end))
    }

    #[inline]
    #[track_caller]
    fn expect_part(&self, bounds: impl RangeBounds<usize>) -> Self {
        let bounds = (bounds.start_bound().cloned(), bounds.end_bound().cloned());
        match self.try_part(bounds) {
            Some(part) => part,
            None => panic!("the range {bounds:?} is outside a buffer of {} elements", self.len),
        }
    }

    fn transmute<U>(&self, memory: &Memory) -> Result<Span<U>> {
        let len = whole_elements::<U>(self.len * size_of::<T>())?;
        if !(memory.address + self.offset).is_multiple_of(align_of::<U>()) {
            let (name, align) = (type_name::<U>(), align_of::<U>());
            return Err(HipError::invalid(format!(
                "{name} needs a start at a multiple of {align} bytes"
            )));
        }
        Ok(Span::new(self.offset, len))
    }

    #[inline]
    fn access<'a>(&self, memory: &'a Memory, writes: bool) -> Access<'a> {
        // A launch only declares that it reads its module, so any use of a variable must conflict.
        let writes = writes || memory.disposal == Disposal::Module;
        Access { memory, offset: self.offset, size: self.len * size_of::<T>(), writes }
    }
}

/// What every buffer and view has. `$out` is how long its views last.
macro_rules! readable {
    ($name:ident $(<$life:lifetime>)?, $out:lifetime) => {
        #[allow(clippy::needless_borrow)]
        impl<$($life,)? T: DeviceRepr> $name<$($life,)? T> {
            /// The number of elements.
            #[inline]
            pub fn len(&self) -> usize {
                self.span.len
            }

            /// The number of bytes.
            pub fn num_bytes(&self) -> usize {
                DeviceSlice::num_bytes(self)
            }

            /// Whether there are no elements.
            pub fn is_empty(&self) -> bool {
                self.span.len == 0
            }

            /// The number of the device that holds the memory.
            pub fn ordinal(&self) -> usize {
                self.context().ordinal()
            }

            /// The device that holds the memory.
            pub fn context(&self) -> &Arc<HipContext> {
                self.stream().context()
            }

            /// The stream that the memory was allocated on. Any stream can use it.
            #[inline]
            pub fn stream(&self) -> &Arc<HipStream> {
                self.memory.stream()
            }

            /// A view of every element.
            #[inline]
            pub fn as_view(&self) -> HipView<$out, T> {
                HipView { memory: &self.memory, span: self.span }
            }

            /// A view of some elements. Panics if the range is out of bounds.
            #[inline]
            #[track_caller]
            pub fn slice(&self, range: impl RangeBounds<usize>) -> HipView<$out, T> {
                HipView { memory: &self.memory, span: self.span.expect_part(range) }
            }

            /// A view of some elements, or `None` if the range is out of bounds.
            pub fn try_slice(&self, range: impl RangeBounds<usize>) -> Option<HipView<$out, T>> {
                Some(HipView { memory: &self.memory, span: self.span.try_part(range)? })
            }

            /// Views of the elements before `mid` and from it on. Panics if `mid` is past the end.
            #[track_caller]
            pub fn split_at(&self, mid: usize) -> (HipView<$out, T>, HipView<$out, T>) {
                (self.slice(..mid), self.slice(mid..))
            }

            /// Views of the elements before `mid` and from it on, or `None` if `mid` is past the end.
            pub fn try_split_at(&self, mid: usize) -> Option<(HipView<$out, T>, HipView<$out, T>)> {
                self.try_slice(..mid).zip(self.try_slice(mid..))
            }

            /// A view of the same bytes as `U`s, if their size and alignment allow.
            pub fn transmute<U: DeviceRepr>(&self) -> Result<HipView<$out, U>> {
                Ok(HipView { memory: &self.memory, span: self.span.transmute(&self.memory)? })
            }
        }

        impl<$($life,)? T> Sealed for $name<$($life,)? T> {}

        impl<$($life,)? T: DeviceRepr> DeviceSlice<T> for $name<$($life,)? T> {
            fn len(&self) -> usize {
                self.span.len
            }

            fn stream(&self) -> &Arc<HipStream> {
                self.memory.stream()
            }
        }

        #[allow(clippy::needless_borrow)]
        impl<$($life,)? T: DeviceRepr> DevicePtr<T> for $name<$($life,)? T> {
            #[inline]
            fn read_access(&self) -> Access<'_> {
                self.span.access(&self.memory, false)
            }
        }

        impl<$($life,)? T: DeviceRepr> KernelArg for $name<$($life,)? T> {
            #[inline]
            fn as_arg(&self) -> ArgValue<'_> {
                ArgValue::Memory(self.read_access())
            }
        }

        impl<$($life,)? T: DeviceRepr> fmt::Debug for $name<$($life,)? T> {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                let (name, ptr) = (stringify!($name), self.read_access().ptr());
                write!(f, "{name}([{}; {}] at {ptr:p} of {:?})", type_name::<T>(), self.len(), self.context())
            }
        }
    };
}

/// What every buffer and exclusive view has besides.
macro_rules! writable {
    ($name:ident $(<$life:lifetime>)?) => {
        readable!($name $(<$life>)?, '_);

        #[allow(clippy::needless_borrow)]
        impl<$($life,)? T: DeviceRepr> $name<$($life,)? T> {
            /// An exclusive view of every element.
            #[inline]
            pub fn as_view_mut(&mut self) -> HipViewMut<'_, T> {
                HipViewMut { memory: &self.memory, span: self.span }
            }

            /// An exclusive view of some elements. Panics if the range is out of bounds.
            #[inline]
            #[track_caller]
            pub fn slice_mut(&mut self, range: impl RangeBounds<usize>) -> HipViewMut<'_, T> {
                HipViewMut { memory: &self.memory, span: self.span.expect_part(range) }
            }

            /// An exclusive view of some elements, or `None` if the range is out of bounds.
            pub fn try_slice_mut(&mut self, range: impl RangeBounds<usize>) -> Option<HipViewMut<'_, T>> {
                Some(HipViewMut { memory: &self.memory, span: self.span.try_part(range)? })
            }

            /// Exclusive views of the elements before `mid` and from it on, which two streams can write
            /// in parallel. Panics if `mid` is past the end.
            #[track_caller]
            pub fn split_at_mut(&mut self, mid: usize) -> (HipViewMut<'_, T>, HipViewMut<'_, T>) {
                let spans = [self.span.expect_part(..mid), self.span.expect_part(mid..)];
                spans.map(|span| HipViewMut { memory: &self.memory, span }).into()
            }

            /// [`split_at_mut`](Self::split_at_mut), or `None` if `mid` is past the end.
            pub fn try_split_at_mut(&mut self, mid: usize) -> Option<(HipViewMut<'_, T>, HipViewMut<'_, T>)> {
                (mid <= self.len()).then(|| self.split_at_mut(mid))
            }

            /// An exclusive view of the same bytes as `U`s, if their size and alignment allow.
            pub fn transmute_mut<U: DeviceRepr>(&mut self) -> Result<HipViewMut<'_, U>> {
                Ok(HipViewMut { memory: &self.memory, span: self.span.transmute(&self.memory)? })
            }
        }

        #[allow(clippy::needless_borrow)]
        impl<$($life,)? T: DeviceRepr> DevicePtrMut<T> for $name<$($life,)? T> {
            #[inline]
            fn write_access(&mut self) -> Access<'_> {
                self.span.access(&self.memory, true)
            }
        }

        impl<$($life,)? T: DeviceRepr> KernelArgMut for $name<$($life,)? T> {
            #[inline]
            fn as_arg_mut(&mut self) -> ArgValue<'_> {
                ArgValue::Memory(self.write_access())
            }
        }
    };
}

readable!(HipView<'a>, 'a);
writable!(HipViewMut<'a>);
writable!(HipSlice);
writable!(HipUnifiedSlice);

impl<T: DeviceRepr> HipSlice<T> {
    #[inline]
    pub(crate) fn new(memory: Memory, offset: usize, len: usize) -> Self {
        Self { memory, span: Span::new(offset, len) }
    }

    /// The same buffer as `U`s. If their size or alignment does not allow it, the error has the buffer.
    pub fn transmute_into<U: DeviceRepr>(self) -> Result<HipSlice<U>, Refused<Self>> {
        match self.span.transmute(&self.memory) {
            Ok(span) => Ok(HipSlice { memory: self.memory, span }),
            Err(error) => Err(Refused::new(error, self)),
        }
    }
}
