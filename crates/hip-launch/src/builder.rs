//! Collecting a launch's arguments, and submitting it.

#![allow(unsafe_code)]

use std::any::type_name;
use std::ffi::c_void;
use std::fmt;

use hip_core::ext::{ArgKind, StreamExt};
use hip_core::result::launch;
use hip_core::sys::{hipFunction_t, hipStream_t};
use hip_core::{
    Access, ArgValue, ElementType, ErrorKind, EventFlags, HipError, HipEvent, HipFunction,
    HipStream, Param, Runtime,
};

use crate::argument::{Argument, Collects};
use crate::check::{self, Shape};
use crate::inline::InlineVec;
use crate::sealed::Sealed;
use crate::{ArgStruct, LaunchConfig, PushKernelArg};

/// Up to this many arguments, of up to this many bytes on average, need no heap.
const INLINE_ARGS: usize = 16;
const INLINE_WORDS: usize = INLINE_ARGS * 32 / size_of::<Word>();

/// The pointers to this many arguments are made in a few instructions, with no loop.
const FEW_ARGS: usize = 12;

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

/// [`launch::kernel`] or [`launch::cooperative_kernel`].
type RawLaunch = unsafe fn(
    &Runtime,
    hipFunction_t,
    (u32, u32, u32),
    (u32, u32, u32),
    u32,
    hipStream_t,
    &mut [*mut c_void],
) -> Result<(), HipError>;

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
            params: function.signature().map_or(&[], |signature| signature.params()),
            words: InlineVec::new(),
            shapes: InlineVec::new(),
            accesses: InlineVec::new(),
            module_index: None,
            mistake: None,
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
    /// Empty if the kernel has no signature.
    params: &'a [Param],
    words: InlineVec<Word, INLINE_WORDS>,
    shapes: InlineVec<Shape, INLINE_ARGS>,
    accesses: InlineVec<Access<'a>, { INLINE_ARGS + 1 }>,
    /// The module joins `accesses` only at the launch, so that a new builder has nothing to copy.
    module_index: Option<usize>,
    mistake: Option<Mistake>,
}

/// What was wrong with an argument as it was added, for the launch to report.
#[derive(Clone, Copy)]
enum Mistake {
    /// A `Writes` of this type, which is not a device buffer.
    SharedWrite(&'static str),
    /// A packed block's field, with its index, that does not fit its parameter.
    Field(usize, Shape),
}

/// A buffer that came by a plain `&` is written, unless its parameter says that it is not.
#[inline(always)]
fn effective_access<'a>(
    access: Access<'a>,
    is_undeclared: bool,
    param: Option<&Param>,
) -> Access<'a> {
    if is_undeclared && !param.is_some_and(Param::is_read_only) {
        access.into_possible_write()
    } else {
        access
    }
}

impl<'a> Collects<'a> for LaunchArgs<'a> {
    #[inline(always)]
    fn add(&mut self, argument: Argument<'a>) -> &mut Self {
        match argument.value {
            ArgValue::Bytes(bytes) => self.push_bytes(bytes),
            ArgValue::Memory(access) => {
                self.push_bytes(&access.ptr().expose_provenance().to_ne_bytes());
                let param = self.params.get(self.shapes.count());
                self.accesses.push(effective_access(access, argument.is_undeclared, param));
            }
            ArgValue::Null => self.push_bytes(&0usize.to_ne_bytes()),
        }
        self.shapes.push(Shape::of(&argument));
        self
    }

    fn refuse_write(&mut self, type_name: &'static str) {
        self.mistake = Some(Mistake::SharedWrite(type_name));
    }
}

impl<'a> PushKernelArg<&ArgStruct<'a>> for LaunchArgs<'a> {
    fn arg(&mut self, fields: &ArgStruct<'a>) -> &mut Self {
        // A first argument with a field for each parameter can only be a packed launch's block.
        let sizes = fields.shapes.iter().map(|shape| shape.size);
        let is_block = self.shapes.is_empty() && sizes.eq(self.params.iter().map(Param::size));
        let params = if is_block { self.params } else { &[] };
        for buffer in &fields.buffers {
            let param = params.get(buffer.index);
            self.accesses.push(effective_access(buffer.access, buffer.is_undeclared, param));
        }
        let misfit = fields.shapes.iter().zip(params).position(|(shape, param)| !shape.fits(param));
        self.mistake = (self.mistake)
            .or(fields.refused_write.map(Mistake::SharedWrite))
            .or(misfit.map(|index| Mistake::Field(index, fields.shapes[index])));
        self.add_bytes::<ArgStruct<'_>>(&fields.bytes, ElementType::Other)
    }
}

/// The words that an argument takes. An empty one still has an address.
#[inline]
fn words_in(size: usize) -> usize {
    size.saturating_sub(1) / size_of::<Word>() + 1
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
        self.add_bytes::<[u8]>(bytes, ElementType::Other)
    }

    /// Adds a value of type `T`, whose bytes need not outlive this call.
    #[inline(always)]
    pub(crate) fn add_bytes<T: ?Sized>(&mut self, bytes: &[u8], element: ElementType) -> &mut Self {
        self.push_bytes(bytes);
        self.shapes.push(Shape::new(bytes.len(), ArgKind::Value(element), type_name::<T>()));
        self
    }

    #[inline(always)]
    fn push_bytes(&mut self, bytes: &[u8]) {
        if bytes.len() > size_of::<Word>() {
            let words = self.words.extend_with(words_in(bytes.len()), 0);
            return bytemuck::cast_slice_mut(words)[..bytes.len()].copy_from_slice(bytes);
        }
        let mut word = [0; size_of::<Word>()];
        word[..bytes.len()].copy_from_slice(bytes);
        self.words.push(Word::from_ne_bytes(word));
    }

    /// Checks the launch and enqueues it, after every conflicting use of its buffers.
    ///
    /// # Errors
    ///
    /// [`ErrorKind::InvalidLaunch`] if the arguments do not suit the kernel, or the shape the device.
    ///
    /// # Safety
    ///
    /// The kernel must stay within its buffers, and be free of races, also with other launches over
    /// its module's variables. It must not write a buffer that is passed as [`Reads`](crate::Reads), or
    /// by `&` for a pointer to `const`. Nor may it write pinned or unified memory that is passed by `&`
    /// while the host is using that through another `&`.
    ///
    /// A struct must be laid out as the kernel declares it. For a code object from another compiler
    /// the checks see only sizes, so each argument must be of its parameter's type. Where the image
    /// has no signature, their number must be right too. A shader's buffer reaches to the end of its
    /// allocation, so the shader must not go by that length when it is given a view.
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
    /// As for [`launch`](Self::launch). Types are checked if the block is an [`ArgStruct`] with a field
    /// for each parameter, and otherwise only its size.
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
        let needed: usize = self.params.iter().map(|param| param.size()).sum();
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
        if let Some(access) =
            self.accesses.iter().find(|access| !StreamExt::can_reach(stream, access))
        {
            return Err(check::refuse(
                function,
                format_args!(
                    "it runs on {:?}, but an argument is a {access:?}; copy the buffer, or call \
                     `enable_peer_access`",
                    function.context()
                ),
            ));
        }
        if let Some(mistake) = &self.mistake {
            return Err(self.explain(*mistake));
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
            self.accesses.push_with(|| function.module_access());
        }
        // SAFETY: the launch has been checked, and the caller vouches for the kernel.
        unsafe { self.submit(&config, kind).or_else(|error| self.retry(error, config, kind)) }
    }

    #[cold]
    fn explain(&self, mistake: Mistake) -> HipError {
        match mistake {
            Mistake::SharedWrite(type_name) => check::refuse(
                self.function,
                format_args!(
                    "`Writes` takes only device buffers, not {type_name}; pass memory that the host \
                     can borrow by `&mut`"
                ),
            ),
            Mistake::Field(index, shape) => {
                check::mismatch(self.function, index, shape, &self.params[index])
            }
        }
    }

    /// A launch allocates its kernel's private memory, and so can run out of memory.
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
        self.function.context().retry_out_of_memory(|| unsafe { self.submit(&config, kind) })
    }

    /// # Safety
    ///
    /// As for [`enqueue`](Self::enqueue), whose checks must have passed.
    #[inline(always)]
    unsafe fn submit(&self, config: &LaunchConfig, kind: LaunchKind) -> Result<(), HipError> {
        let name = |error: HipError| error.context(self.function.name());
        // A closure for each kind keeps the usual one short.
        // SAFETY: passed on to the caller.
        unsafe {
            match kind {
                LaunchKind::Plain => self.stream.submit(&self.accesses, move |raw| {
                    self.launch_on(raw, config, launch::kernel).map_err(name)
                }),
                LaunchKind::Cooperative => self.stream.submit(&self.accesses, move |raw| {
                    self.launch_on(raw, config, launch::cooperative_kernel).map_err(name)
                }),
                LaunchKind::Packed => self.stream.submit(&self.accesses, move |raw| {
                    self.launch_packed_on(raw, *config).map_err(name)
                }),
            }
        }
    }

    /// # Safety
    ///
    /// As for [`submit`](Self::submit), within whose submission this must run.
    #[inline(always)]
    unsafe fn launch_on(
        &self,
        raw: hipStream_t,
        config: &LaunchConfig,
        call: RawLaunch,
    ) -> Result<(), HipError> {
        let (count, words) = (self.shapes.count(), self.words.as_ptr().cast_mut());
        if count > FEW_ARGS || self.words.count() != count {
            // SAFETY: passed on to the caller.
            return unsafe { self.launch_any_on(raw, config, call) };
        }
        // Each argument is one word. The runtime reads no pointer past the last.
        let mut params: [_; FEW_ARGS] = std::array::from_fn(|i| words.wrapping_add(i).cast());
        // SAFETY: passed on to the caller.
        unsafe { self.launch_with(raw, config, call, &mut params[..count]) }
    }

    /// [`launch_on`](Self::launch_on), with any number of arguments of any size.
    ///
    /// # Safety
    ///
    /// As for that.
    #[inline(never)]
    unsafe fn launch_any_on(
        &self,
        raw: hipStream_t,
        config: &LaunchConfig,
        call: RawLaunch,
    ) -> Result<(), HipError> {
        let mut params = InlineVec::<*mut c_void, INLINE_ARGS>::new();
        let mut next = self.words.as_ptr();
        for shape in self.shapes.iter() {
            params.push(next.cast_mut().cast());
            next = next.wrapping_add(words_in(shape.size));
        }
        // SAFETY: passed on to the caller.
        unsafe { self.launch_with(raw, config, call, &mut params) }
    }

    /// # Safety
    ///
    /// As for [`launch_on`](Self::launch_on), and `params` must point at the arguments.
    #[inline(always)]
    unsafe fn launch_with(
        &self,
        raw: hipStream_t,
        config: &LaunchConfig,
        call: RawLaunch,
        params: &mut [*mut c_void],
    ) -> Result<(), HipError> {
        self.stream.with_argument_buffers(
            || self.argument_buffers(),
            #[inline(always)]
            || {
                let (runtime, handle) =
                    (self.stream.context().runtime(), self.function.hip_function());
                let LaunchConfig { grid_dim, block_dim, shared_mem_bytes } = *config;
                // SAFETY: the handles are live and of the current device, the runtime only reads the
                // arguments, and the caller vouches for the kernel.
                unsafe { call(runtime, handle, grid_dim, block_dim, shared_mem_bytes, raw, params) }
            },
        )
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
    }

    /// The buffer that each argument is, if any, and then the buffers that are not arguments.
    #[cold]
    fn argument_buffers(&self) -> Vec<Option<Access<'a>>> {
        let mut unmatched = self.accesses.to_vec();
        self.module_index.map(|index| unmatched.remove(index));
        let mut words = &self.words[..];
        let mut buffer_of = |shape: &Shape| {
            let first_word = words[0].to_ne_bytes();
            words = &words[words_in(shape.size)..];
            let is_its =
                |access: &Access<'_>| first_word.starts_with(&access.ptr().addr().to_ne_bytes());
            let index = unmatched.iter().position(is_its)?;
            matches!(shape.kind, ArgKind::Buffer(_)).then(|| unmatched.remove(index))
        };
        let mut buffers: Vec<_> = self.shapes.iter().map(&mut buffer_of).collect();
        buffers.extend(unmatched.into_iter().map(Some));
        buffers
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
