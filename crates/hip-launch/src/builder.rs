//! Collecting a launch's arguments, and submitting it.

use std::any::type_name;
use std::ffi::c_void;
use std::fmt;

use hip_core::result::launch;
use hip_core::{
    Access, ArgValue, ErrorKind, EventFlags, HipError, HipEvent, HipFunction, HipStream, KernelArg,
    KernelArgMut,
};

use crate::LaunchConfig;
use crate::check::{self, Shape};
use crate::inline::InlineVec;
use crate::sealed::Sealed;

/// Up to this many arguments, of up to this many bytes on average, need no heap.
const INLINE_ARGS: usize = 16;
const INLINE_WORDS: usize = INLINE_ARGS * 32 / size_of::<Word>();

/// Each argument starts at one of these, which suits any vector type.
type Word = u128;

/// Adds [`launch_builder`](Self::launch_builder) to streams.
pub trait LaunchBuilder: Sealed {
    /// Starts a launch of `function` on this stream.
    fn launch_builder<'a>(&'a self, function: &'a HipFunction) -> LaunchArgs<'a>;
}

impl Sealed for HipStream {}

impl LaunchBuilder for HipStream {
    #[inline]
    fn launch_builder<'a>(&'a self, function: &'a HipFunction) -> LaunchArgs<'a> {
        LaunchArgs {
            stream: self,
            function,
            words: InlineVec::new(),
            shapes: InlineVec::new(),
            accesses: InlineVec::new(),
            declares_module: false,
        }
    }
}

/// A launch whose arguments are being collected. It can be launched more than once.
///
/// A buffer stays borrowed until the last launch, so one cannot be both an input and an output:
///
/// ```compile_fail,E0502
/// # use hip_launch::prelude::*;
/// # fn f(stream: std::sync::Arc<hip_core::HipStream>, kernel: hip_core::HipFunction) {
/// let mut buffer = stream.alloc_zeros::<f32>(1).unwrap();
/// let config = LaunchConfig::for_num_elems(1);
/// unsafe { stream.launch_builder(&kernel).arg(&mut buffer).arg(&buffer).launch(config) };
/// # }
/// ```
///
/// And a host `Vec` is no argument:
///
/// ```compile_fail,E0277
/// # use hip_launch::prelude::*;
/// # fn f(stream: std::sync::Arc<hip_core::HipStream>, kernel: hip_core::HipFunction) {
/// stream.launch_builder(&kernel).arg(&vec![1.0f32]);
/// # }
/// ```
#[must_use = "nothing runs until `launch` is called"]
pub struct LaunchArgs<'a> {
    stream: &'a HipStream,
    function: &'a HipFunction,
    words: InlineVec<Word, INLINE_WORDS>,
    shapes: InlineVec<Shape, INLINE_ARGS>,
    accesses: InlineVec<Access<'a>, { INLINE_ARGS + 1 }>,
    /// The module joins `accesses` only at the launch, so that a new builder has nothing to copy.
    declares_module: bool,
}

/// Adds an argument to a launch: `&` for a value or a buffer that is read, and `&mut` for a buffer
/// that is written. To pass a type of your own, implement [`KernelArg`] or [`KernelArgMut`].
pub trait PushKernelArg<T>: Sealed {
    /// Adds the next argument.
    fn arg(&mut self, argument: T) -> &mut Self;
}

impl Sealed for LaunchArgs<'_> {}

impl<'a, T: KernelArg + ?Sized> PushKernelArg<&'a T> for LaunchArgs<'a> {
    #[inline]
    fn arg(&mut self, argument: &'a T) -> &mut Self {
        self.push(argument.as_arg(), type_name::<T>())
    }
}

impl<'a, T: KernelArgMut + ?Sized> PushKernelArg<&'a mut T> for LaunchArgs<'a> {
    #[inline]
    fn arg(&mut self, argument: &'a mut T) -> &mut Self {
        self.push(argument.as_arg_mut(), type_name::<T>())
    }
}

/// The words that an argument takes. An empty one still has an address.
#[inline]
fn words_in(size: usize) -> usize {
    size.div_ceil(size_of::<Word>()).max(1)
}

impl<'a> LaunchArgs<'a> {
    #[inline(always)]
    fn push(&mut self, value: ArgValue<'a>, type_name: &'static str) -> &mut Self {
        match value {
            ArgValue::Bytes(bytes) => return self.push_value(bytes, type_name),
            ArgValue::Memory(access) => {
                self.push_bytes(&access.ptr().expose_provenance().to_ne_bytes());
                self.accesses.push(access);
            }
            ArgValue::Null => self.push_bytes(&0usize.to_ne_bytes()),
            // A kind from a newer hip-core has no size here, and so fails the check of sizes.
            _ => return self.push_value(&[], type_name),
        }
        self.shapes.push(Shape::pointer(type_name));
        self
    }

    #[inline(always)]
    pub(crate) fn push_value(&mut self, bytes: &[u8], type_name: &'static str) -> &mut Self {
        self.push_bytes(bytes);
        self.shapes.push(Shape::value(bytes.len(), type_name));
        self
    }

    #[inline(always)]
    fn push_bytes(&mut self, bytes: &[u8]) {
        let mut chunks = bytes.chunks(size_of::<Word>());
        for _ in 0..words_in(bytes.len()) {
            let (chunk, mut word) = (chunks.next().unwrap_or_default(), [0; size_of::<Word>()]);
            word[..chunk.len()].copy_from_slice(chunk);
            self.words.push(Word::from_ne_bytes(word));
        }
    }

    /// Checks the launch and enqueues it, after every conflicting use of its buffers.
    ///
    /// # Safety
    ///
    /// The kernel must stay within its buffers, write only those passed by `&mut`, and be free of
    /// races, also with other launches over its module's variables. The checks see sizes, not types,
    /// so each argument must be of the type that the kernel declares. Where the image has no
    /// signature, so must their number be right.
    #[inline]
    pub unsafe fn launch(&mut self, config: LaunchConfig) -> Result<(), HipError> {
        self.check_arguments()?;
        // SAFETY: passed on to the caller.
        unsafe { self.enqueue(config, false) }
    }

    /// Launches a grid whose blocks all run at once, so that it can wait at `this_grid().sync()`.
    ///
    /// # Safety
    ///
    /// As for [`launch`](Self::launch).
    pub unsafe fn launch_cooperative(&mut self, config: LaunchConfig) -> Result<(), HipError> {
        self.check_arguments()?;
        // SAFETY: passed on to the caller.
        unsafe { self.enqueue(config, true) }
    }

    /// Launches between two events, for [`HipEvent::elapsed_ms`]. Waits for other streams come first,
    /// and are not timed.
    ///
    /// # Safety
    ///
    /// As for [`launch`](Self::launch).
    pub unsafe fn launch_timed(
        &mut self,
        config: LaunchConfig,
    ) -> Result<(HipEvent, HipEvent), HipError> {
        self.check_arguments()?;
        let end = self.stream.context().new_event(Some(EventFlags::TIMING))?;
        self.stream.submit(&self.accesses, |_| Ok(()))?;
        let start = self.stream.record_event(Some(EventFlags::TIMING))?;
        // SAFETY: passed on to the caller.
        unsafe { self.enqueue(config, false) }?;
        end.record(self.stream)?;
        Ok((start, end))
    }

    #[inline]
    fn check_arguments(&self) -> Result<(), HipError> {
        let shapes = self.shapes.iter().copied();
        self.function
            .signature()
            .map_or(Ok(()), |signature| check::arguments(self.function, signature, shapes))
    }

    /// # Safety
    ///
    /// As for [`launch`](Self::launch), and the arguments must have been checked.
    #[inline]
    pub(crate) unsafe fn enqueue(
        &mut self,
        config: LaunchConfig,
        is_cooperative: bool,
    ) -> Result<(), HipError> {
        let (stream, function) = (self.stream, self.function);
        if stream.context() != function.context() {
            let loaded = function.context();
            return Err(check::refuse(
                function,
                format_args!("it is loaded on {loaded:?}, so it cannot run on {stream:?}"),
            ));
        }
        if let Some(access) = self.accesses.iter().find(|access| !stream.can_reach(access)) {
            return Err(check::refuse(
                function,
                format_args!(
                    "it runs on {:?}, but an argument is a {access:?}; copy the buffer, or call \
                     `enable_peer_access`",
                    function.context()
                ),
            ));
        }
        check::config(function, &config)?;
        if config.is_empty() {
            return Ok(());
        }
        if is_cooperative {
            if stream.is_capturing() {
                let message = format!(
                    "{}: a cooperative launch cannot be captured; run it between replays",
                    function.name()
                );
                return Err(HipError::new(ErrorKind::Capture, message));
            }
            check::residency(function, &config)?;
        }

        if !std::mem::replace(&mut self.declares_module, true) {
            self.accesses.push(function.module_access());
        }
        let mut params = InlineVec::<*mut c_void, INLINE_ARGS>::new();
        let mut next = self.words.as_mut_ptr();
        for shape in self.shapes.iter() {
            params.push(next.cast());
            next = next.wrapping_add(words_in(shape.size));
        }
        let LaunchConfig { grid_dim, block_dim, shared_mem_bytes } = config;
        let (runtime, handle) = (function.context().runtime(), function.hip_function());
        let call = if is_cooperative { launch::cooperative_kernel } else { launch::kernel };
        stream.submit(&self.accesses, |raw| {
            // SAFETY: the handles are live and of the current device, `params` points at the arguments,
            // and the caller vouches for the kernel.
            unsafe {
                call(runtime, handle, grid_dim, block_dim, shared_mem_bytes, raw, &mut params)
            }
            .map_err(|error| error.context(function.name()))
        })
    }
}

impl fmt::Debug for LaunchArgs<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let types: Vec<_> = self.shapes.iter().map(|shape| shape.type_name).collect();
        f.debug_struct("LaunchArgs")
            .field("function", self.function)
            .field("arguments", &types)
            .finish()
    }
}
