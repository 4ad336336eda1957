//! Collecting a launch's arguments, and submitting it.

#![allow(unsafe_code)]

use std::any::type_name;
use std::ffi::c_void;
use std::fmt;

use hip_core::result::launch;
use hip_core::sys::hipStream_t;
use hip_core::{
    Access, ArgType, ArgValue, ErrorKind, EventFlags, HipError, HipEvent, HipFunction, HipStream,
};

use crate::argument::Collects;
use crate::check::{self, Shape};
use crate::inline::InlineVec;
use crate::sealed::Sealed;
use crate::{ArgStruct, LaunchConfig, PushKernelArg};

/// Up to this many arguments, of up to this many bytes on average, need no heap.
const INLINE_ARGS: usize = 16;
const INLINE_WORDS: usize = INLINE_ARGS * 32 / size_of::<Word>();

/// Each argument starts at one of these, which suits any vector type.
type Word = u128;

/// ROCm 6 reads a packed block up to the size that the kernel declares, whatever size it is told.
/// No kernel declares more than this, so a block is padded to it.
const PACKED_PADDING: usize = 4096;

/// How a launch reaches the runtime.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum LaunchKind {
    Plain,
    Cooperative,
    Packed,
}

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
            module_index: None,
            refused_write: None,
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
    module_index: Option<usize>,
    /// The type of a `Writes` that the launch must refuse.
    refused_write: Option<&'static str>,
}

impl<'a> Collects<'a> for LaunchArgs<'a> {
    #[inline(always)]
    fn add(&mut self, value: ArgValue<'a>, _: usize, type_name: &'static str) {
        self.push(value, type_name);
    }

    fn refuse_write(&mut self, type_name: &'static str) {
        self.refused_write = Some(type_name);
    }
}

impl<'a> PushKernelArg<&ArgStruct<'a>> for LaunchArgs<'a> {
    fn arg(&mut self, fields: &ArgStruct<'a>) -> &mut Self {
        fields.accesses.iter().for_each(|access| self.accesses.push(*access));
        self.refused_write = self.refused_write.or(fields.refused_write);
        self.push_value(&fields.bytes, type_name::<ArgStruct<'_>>())
    }
}

/// The words that an argument takes. An empty one still has an address.
#[inline]
fn words_in(size: usize) -> usize {
    size.div_ceil(size_of::<Word>()).max(1)
}

impl<'a> LaunchArgs<'a> {
    /// Declares memory that the kernel uses but that is no argument, such as the buffers that a table
    /// of pointers names. It is ordered, borrowed and kept by graphs as an argument is.
    #[inline]
    pub fn declare(&mut self, access: Access<'a>) -> &mut Self {
        self.accesses.push(access);
        self
    }

    /// Adds the next argument as its bytes, for one whose type is known only at run time.
    pub fn arg_bytes(&mut self, bytes: &[u8]) -> &mut Self {
        self.push_value(bytes, "bytes")
    }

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
    /// # Errors
    ///
    /// [`ErrorKind::InvalidLaunch`] if the arguments do not suit the kernel, or the shape the device.
    ///
    /// # Safety
    ///
    /// The kernel must stay within its buffers, write only those passed as outputs, and be free of
    /// races, also with other launches over its module's variables. The checks see sizes, not types,
    /// so each argument must be of the type that the kernel declares. Where the image has no
    /// signature, so must their number be right.
    #[inline]
    pub unsafe fn launch(&mut self, config: LaunchConfig) -> Result<(), HipError> {
        self.check_arguments()?;
        // SAFETY: passed on to the caller.
        unsafe { self.enqueue(config, LaunchKind::Plain) }
    }

    /// Launches a grid whose blocks all run at once, so that it can wait at `this_grid().sync()`.
    ///
    /// # Safety
    ///
    /// As for [`launch`](Self::launch).
    pub unsafe fn launch_cooperative(&mut self, config: LaunchConfig) -> Result<(), HipError> {
        self.check_arguments()?;
        // SAFETY: passed on to the caller.
        unsafe { self.enqueue(config, LaunchKind::Cooperative) }
    }

    /// Launches a kernel that takes one packed block of bytes, as those written in assembly do. The
    /// block is the launch's only argument: an [`ArgStruct`], a plain struct, or
    /// [`arg_bytes`](Self::arg_bytes).
    ///
    /// # Errors
    ///
    /// As for [`launch`](Self::launch), but of the arguments only the block's size is checked.
    ///
    /// # Safety
    ///
    /// As for [`launch`](Self::launch). The block must be laid out as the kernel expects, and each
    /// buffer whose address is in it must be part of the struct or [declared](Self::declare).
    #[doc(alias = "HIP_LAUNCH_PARAM_BUFFER_POINTER")]
    pub unsafe fn launch_packed(&mut self, config: LaunchConfig) -> Result<(), HipError> {
        let [block] = self.shapes[..] else {
            let count = self.shapes.len();
            return Err(check::refuse(
                self.function,
                format_args!(
                    "a packed launch takes its one block as its only argument, not {count}"
                ),
            ));
        };
        let params = self.function.signature().map_or(&[][..], |signature| signature.params());
        let needed: usize = params.iter().map(|param| param.size()).sum();
        if block.size < needed {
            return Err(check::refuse(
                self.function,
                format_args!(
                    "the packed block has {} bytes, but the kernel takes {needed}",
                    block.size
                ),
            ));
        }
        // SAFETY: passed on to the caller.
        unsafe { self.enqueue(config, LaunchKind::Packed) }
    }

    /// Launches between two events, for [`HipEvent::elapsed_ms`]. Waits for other streams come first,
    /// and are not timed. Within a capture, the events time each replay.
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
        unsafe { self.enqueue(config, LaunchKind::Plain) }?;
        end.record(self.stream)?;
        Ok((start, end))
    }

    #[inline]
    fn check_arguments(&self) -> Result<(), HipError> {
        self.function
            .signature()
            .map_or(Ok(()), |signature| check::arguments(self.function, signature, &self.shapes))
    }

    /// # Safety
    ///
    /// As for [`launch`](Self::launch), and the arguments must have been checked.
    #[inline]
    pub(crate) unsafe fn enqueue(
        &mut self,
        config: LaunchConfig,
        kind: LaunchKind,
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
        if let Some(type_name) = self.refused_write {
            return Err(check::refuse(
                function,
                format_args!(
                    "`Writes` takes only device buffers, not {type_name}; pass memory that the host can \
                 borrow by `&mut`"
                ),
            ));
        }
        check::config(function, &config)?;
        if config.is_empty() {
            return Ok(());
        }
        if kind == LaunchKind::Cooperative {
            if stream.is_capturing() {
                let message = format!(
                    "{}: a cooperative launch cannot be captured; run it between replays",
                    function.name()
                );
                return Err(HipError::new(ErrorKind::Capture, message));
            }
            check::residency(function, &config)?;
        }

        if self.module_index.is_none() {
            self.module_index = Some(self.accesses.len());
            self.accesses.push(function.module_access());
        }
        // SAFETY: the launch has been checked, and the caller vouches for the kernel.
        unsafe { self.submit(config, kind).or_else(|error| self.retry(error, config, kind)) }
    }

    /// A kernel's private memory is allocated at its launch, which can so run out of memory.
    ///
    /// # Safety
    ///
    /// As for [`submit`](Self::submit).
    #[cold]
    unsafe fn retry(
        &self,
        error: HipError,
        config: LaunchConfig,
        kind: LaunchKind,
    ) -> Result<(), HipError> {
        if error.kind() != ErrorKind::OutOfMemory {
            return Err(error);
        }
        // SAFETY: passed on to the caller.
        self.function.context().retry_out_of_memory(|| unsafe { self.submit(config, kind) })
    }

    /// # Safety
    ///
    /// As for [`enqueue`](Self::enqueue), whose checks must have passed.
    #[inline(always)]
    unsafe fn submit(&self, config: LaunchConfig, kind: LaunchKind) -> Result<(), HipError> {
        let mut params = InlineVec::<*mut c_void, INLINE_ARGS>::new();
        let mut next = self.words.as_ptr();
        for shape in self.shapes.iter() {
            params.push(next.cast_mut().cast());
            next = next.wrapping_add(words_in(shape.size));
        }
        let runtime = self.function.context().runtime();
        let handle = self.function.hip_function();
        let params = &mut params[..];
        self.stream.submit(&self.accesses, move |raw| {
            if kind == LaunchKind::Packed {
                // SAFETY: passed on to the caller.
                return unsafe { self.launch_packed_on(raw, config) };
            }
            let LaunchConfig { grid_dim: grid, block_dim: block, shared_mem_bytes: shared } =
                config;
            // SAFETY: the handles are live and of the current device, `params` points at the arguments,
            // which the runtime only reads, and the caller vouches for the kernel.
            let launch = || unsafe {
                if kind == LaunchKind::Cooperative {
                    launch::cooperative_kernel(runtime, handle, grid, block, shared, raw, params)
                } else {
                    launch::kernel(runtime, handle, grid, block, shared, raw, params)
                }
            };
            let launched = self.stream.with_argument_types(|| self.argument_types(), launch);
            launched.map_err(|error| error.context(self.function.name()))
        })
    }

    /// # Safety
    ///
    /// As for [`submit`](Self::submit), within whose submission this must run.
    #[inline(never)]
    unsafe fn launch_packed_on(
        &self,
        raw: hipStream_t,
        config: LaunchConfig,
    ) -> Result<(), HipError> {
        let LaunchConfig { grid_dim: grid, block_dim: block, shared_mem_bytes: shared } = config;
        let function = self.function;
        let mut padded = self.words.to_vec();
        padded.resize(padded.len().max(words_in(PACKED_PADDING)), 0);
        let runtime = function.context().runtime();
        let size = self.shapes[0].size;
        // SAFETY: the block is padded past all that a kernel can declare, and the caller vouches for the rest.
        unsafe {
            launch::packed_kernel(
                runtime,
                function.hip_function(),
                grid,
                block,
                shared,
                raw,
                padded.as_ptr().cast(),
                size,
            )
        }
        .map_err(|error| error.context(function.name()))
    }

    /// What each argument is, and then the memory that is no argument.
    #[cold]
    fn argument_types(&self) -> Vec<ArgType<'a>> {
        const INTEGERS: [&str; 12] = [
            "i8", "i16", "i32", "i64", "i128", "isize", "u8", "u16", "u32", "u64", "u128", "usize",
        ];

        let mut unmatched = self.accesses.to_vec();
        self.module_index.map(|index| unmatched.remove(index));
        let mut words = &self.words[..];
        let mut type_of = |shape: &Shape| {
            let first_word = words[0].to_ne_bytes();
            words = &words[words_in(shape.size)..];
            let is_its =
                |access: &Access<'_>| first_word.starts_with(&access.ptr().addr().to_ne_bytes());
            match unmatched.iter().position(is_its) {
                Some(index) if shape.is_pointer => ArgType::Memory(unmatched.remove(index)),
                _ if INTEGERS.contains(&shape.type_name) => ArgType::Integer,
                _ if ["f32", "f64"].contains(&shape.type_name) => ArgType::Float,
                _ => ArgType::Other,
            }
        };
        let mut types: Vec<_> = self.shapes.iter().map(&mut type_of).collect();
        types.extend(unmatched.into_iter().map(ArgType::Memory));
        types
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
