//! What can be added to a launch, or to a struct for one.

use std::any::type_name;

use hip_core::{ArgValue, KernelArg, KernelArgMut};

use crate::sealed::Sealed;
use crate::{ArgStruct, LaunchArgs};

/// Adds an argument to a launch, or a field to an [`ArgStruct`].
///
/// | Pass | For |
/// |---|---|
/// | `&value` | A number or a plain struct |
/// | `&buffer` | A buffer that the kernel only reads |
/// | `&mut buffer`, [`Writes`]`(&buffer)` | One that it may write |
/// | An `Option` of a buffer's reference | The same, or a null pointer |
/// | `&`[`ArgStruct`] | A struct that holds buffers' addresses |
///
/// To pass a type of your own, implement [`KernelArg`] or [`KernelArgMut`].
#[diagnostic::on_unimplemented(
    message = "`{T}` is not a kernel argument",
    note = "pass a value or an input by `&`, and an output by `&mut` or as `Writes(&buffer)`"
)]
pub trait PushKernelArg<T>: Sealed {
    /// Adds the next argument.
    fn arg(&mut self, argument: T) -> &mut Self;
}

/// A buffer that the kernel may write, passed through a shared reference: a tensor in an `Arc`, or
/// the output of a kernel that works in place and also takes it as an input.
///
/// It is ordered as a `&mut` is. Pinned and unified memory is refused at the launch, since the host
/// may be reading that through the same reference.
///
/// ```
/// use hip_launch::prelude::*;
///
/// let ctx = hip_core::HipContext::new(0)?;
/// let stream = ctx.default_stream();
/// let double = ctx
///     .compile(r#"extern "C" __global__ void twice(int* y, const int* x) { *y = 2 * *x; }"#)?
///     .load_function("twice")?;
/// let tensor = std::sync::Arc::new(stream.clone_htod(&[21])?);
/// let one_thread = LaunchConfig { grid_dim: (1, 1, 1), block_dim: (1, 1, 1), shared_mem_bytes: 0 };
/// // SAFETY: the one thread reads the element before it writes it.
/// unsafe { stream.launch_builder(&double).arg(Writes(&*tensor)).arg(&*tensor).launch(one_thread) }?;
/// assert_eq!(stream.clone_dtoh(&*tensor)?, [42]);
/// # Ok::<(), hip_core::HipError>(())
/// ```
#[derive(Debug)]
pub struct Writes<'a, Buffer: ?Sized>(pub &'a Buffer);

/// What a launch and a struct have in common.
pub(crate) trait Collects<'a> {
    /// Adds a value, whose alignment matters only within a struct.
    fn add(&mut self, value: ArgValue<'a>, align: usize, type_name: &'static str);
    /// Notes that a [`Writes`] of this type was of something that cannot be written so.
    fn refuse_write(&mut self, type_name: &'static str);
}

macro_rules! push_kernel_arg {
    ($($collector:ident),*) => {$(
        impl Sealed for $collector<'_> {}

        impl<'a, T: KernelArg + ?Sized> PushKernelArg<&'a T> for $collector<'a> {
            #[inline]
            fn arg(&mut self, argument: &'a T) -> &mut Self {
                self.add(argument.as_arg(), align_of_val(argument), type_name::<T>());
                self
            }
        }

        impl<'a, T: KernelArgMut + ?Sized> PushKernelArg<&'a mut T> for $collector<'a> {
            #[inline]
            fn arg(&mut self, argument: &'a mut T) -> &mut Self {
                let align = align_of_val(argument);
                self.add(argument.as_arg_mut(), align, type_name::<T>());
                self
            }
        }

        impl<'a, T: KernelArg + ?Sized> PushKernelArg<Writes<'a, T>> for $collector<'a> {
            #[inline]
            fn arg(&mut self, Writes(buffer): Writes<'a, T>) -> &mut Self {
                let value = match buffer.as_arg() {
                    ArgValue::Memory(access) => access.into_shared_write().ok().map(ArgValue::Memory),
                    ArgValue::Null => Some(ArgValue::Null),
                    _ => None,
                };
                if value.is_none() {
                    self.refuse_write(type_name::<T>());
                }
                self.add(value.unwrap_or(ArgValue::Null), 1, type_name::<T>());
                self
            }
        }

        impl<T> PushKernelArg<Option<T>> for $collector<'_>
        where
            Self: PushKernelArg<T>,
        {
            #[inline]
            fn arg(&mut self, argument: Option<T>) -> &mut Self {
                match argument {
                    Some(argument) => self.arg(argument),
                    None => {
                        self.add(ArgValue::Null, 1, type_name::<Option<T>>());
                        self
                    }
                }
            }
        }
    )*};
}

push_kernel_arg!(LaunchArgs, ArgStruct);
