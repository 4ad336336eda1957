//! One kernel of a module.

use std::fmt;
use std::sync::Arc;

use hip_code_object::Signature;
use hip_sys::{hipFuncAttribute, hipFunction_attribute as Attribute, hipFunction_t};

use super::HipModule;
use crate::context::HipContext;
use crate::error::{HipError, Result};
use crate::result;
use crate::runtime::Runtime;
use crate::stream::Access;
use crate::sync::Shared;

/// A kernel, ready to launch with `hip-launch`. It keeps its module loaded, and is cheap to clone.
#[derive(Clone)]
pub struct HipFunction {
    entry: Arc<Entry>,
    module: Arc<HipModule>,
}

/// What every launch needs to know, asked once.
pub(super) struct Entry {
    handle: Shared<hipFunction_t>,
    name: String,
    signature: Option<Signature>,
    max_threads: u32,
    shared_bytes: usize,
}

impl Entry {
    /// # Safety
    ///
    /// `handle` must be a live function of the current device.
    pub(super) unsafe fn new(
        runtime: &Runtime,
        handle: hipFunction_t,
        name: &str,
        signature: Option<Signature>,
    ) -> Result<Self> {
        let read = |which| {
            // SAFETY: passed on to the caller.
            unsafe { result::function::attribute(runtime, handle, which) }.map(i32::cast_unsigned)
        };
        let bound =
            signature.as_ref().and_then(Signature::max_threads_per_block).unwrap_or(u32::MAX);
        Ok(Self {
            handle: Shared(handle),
            name: name.to_owned(),
            signature,
            max_threads: read(Attribute::HIP_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK)?.min(bound),
            shared_bytes: read(Attribute::HIP_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES)? as usize,
        })
    }
}

impl HipFunction {
    pub(super) fn new(entry: Arc<Entry>, module: Arc<HipModule>) -> Self {
        Self { entry, module }
    }

    /// The name that the kernel was asked for by.
    pub fn name(&self) -> &str {
        &self.entry.name
    }

    /// The kernel's module.
    pub fn module(&self) -> &Arc<HipModule> {
        &self.module
    }

    /// The kernel's device.
    #[inline]
    pub fn context(&self) -> &Arc<HipContext> {
        self.module.context()
    }

    /// The raw handle.
    #[inline]
    pub fn hip_function(&self) -> hipFunction_t {
        self.entry.handle.get()
    }

    /// What the kernel takes, where its image records that.
    #[inline]
    pub fn signature(&self) -> Option<&Signature> {
        self.entry.signature.as_ref()
    }

    /// The use of the module that a raw launch must declare to [`submit`](crate::HipStream::submit).
    /// It orders the launch against the module's variables, and lets a graph keep the module.
    #[inline]
    pub fn module_access(&self) -> Access<'_> {
        Access::of_object(&self.module.resource, false)
    }

    /// The largest block that the kernel can run with, given its launch bounds and registers.
    #[inline]
    pub fn max_threads_per_block(&self) -> u32 {
        self.entry.max_threads
    }

    /// The bytes of static shared memory in a block.
    #[inline]
    pub fn shared_size_bytes(&self) -> usize {
        self.entry.shared_bytes
    }

    /// Asks the runtime for an attribute.
    pub fn get_attribute(&self, attribute: Attribute) -> Result<i32> {
        // SAFETY: the module keeps the function alive, and its device is current.
        unsafe {
            result::function::attribute(
                self.context().device.bind()?,
                self.hip_function(),
                attribute,
            )
        }
    }

    /// Sets an attribute. No platform needs this before it gives a launch more shared memory.
    pub fn set_attribute(&self, attribute: hipFuncAttribute, value: i32) -> Result<()> {
        // SAFETY: the module keeps the function alive, and its device is current.
        unsafe {
            result::function::set_attribute(
                self.context().device.bind()?,
                self.hip_function(),
                attribute,
                value,
            )
        }
    }

    /// The registers of a thread.
    pub fn num_regs(&self) -> Result<u32> {
        self.get_attribute(Attribute::HIP_FUNC_ATTRIBUTE_NUM_REGS).map(i32::cast_unsigned)
    }

    /// The bytes of constant memory.
    pub fn const_size_bytes(&self) -> Result<usize> {
        Ok(self.get_attribute(Attribute::HIP_FUNC_ATTRIBUTE_CONST_SIZE_BYTES)?.cast_unsigned()
            as usize)
    }

    /// The bytes of a thread's private memory.
    pub fn local_size_bytes(&self) -> Result<usize> {
        Ok(self.get_attribute(Attribute::HIP_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES)?.cast_unsigned()
            as usize)
    }

    /// The virtual architecture that the kernel was compiled for, as `major * 10 + minor`.
    pub fn ptx_version(&self) -> Result<i32> {
        self.get_attribute(Attribute::HIP_FUNC_ATTRIBUTE_PTX_VERSION)
    }

    /// The real architecture that the kernel was compiled for, as `major * 10 + minor`.
    pub fn binary_version(&self) -> Result<i32> {
        self.get_attribute(Attribute::HIP_FUNC_ATTRIBUTE_BINARY_VERSION)
    }

    /// How many blocks of this size and dynamic shared memory one multiprocessor runs at once.
    pub fn occupancy_max_active_blocks_per_multiprocessor(
        &self,
        block_size: u32,
        shared_bytes: usize,
    ) -> Result<u32> {
        let most = self.max_threads_per_block();
        if !(1..=most).contains(&block_size) {
            let name = self.name();
            return Err(HipError::invalid(format!(
                "{name}: a block has 1 to {most} threads, not {block_size}"
            )));
        }
        if shared_bytes > self.dynamic_shared_limit() {
            return Ok(0);
        }
        let (runtime, block) = (self.context().device.bind()?, block_size.cast_signed());
        // SAFETY: the module keeps the function alive, and its device is current.
        unsafe {
            result::occupancy::max_active_blocks(runtime, self.hip_function(), block, shared_bytes)
        }
        .map(i32::cast_unsigned)
    }

    /// The smallest grid and the block size that fill the device best, for this much dynamic shared
    /// memory a block and with no block above `block_size_limit`.
    pub fn occupancy_max_potential_block_size(
        &self,
        shared_bytes: usize,
        block_size_limit: Option<u32>,
    ) -> Result<(u32, u32)> {
        let limit =
            block_size_limit.unwrap_or(u32::MAX).clamp(1, self.max_threads_per_block().max(1));
        let runtime = self.context().device.bind()?;
        // SAFETY: the module keeps the function alive, and its device is current.
        let (grid, block) = unsafe {
            result::occupancy::max_potential_block_size(
                runtime,
                self.hip_function(),
                shared_bytes,
                limit.cast_signed(),
            )
        }?;
        Ok((grid.cast_unsigned(), block.cast_unsigned().clamp(1, limit)))
    }

    /// The most dynamic shared memory that a block can have while `blocks` of `block_size` threads
    /// still run at once on a multiprocessor.
    pub fn occupancy_available_dynamic_smem_per_block(
        &self,
        blocks: u32,
        block_size: u32,
    ) -> Result<usize> {
        let active = |bytes| self.occupancy_max_active_blocks_per_multiprocessor(block_size, bytes);
        let most = active(0)?;
        if most < blocks {
            let name = self.name();
            return Err(HipError::invalid(format!(
                "{name}: at most {most} blocks of {block_size} run at once, not {blocks}"
            )));
        }
        // HIP 6 has no call for this, so it is found by bisection.
        let (mut fits, mut too_much) = (0, self.dynamic_shared_limit() + 1);
        while too_much - fits > 1 {
            let middle = fits.midpoint(too_much);
            *(if active(middle)? >= blocks { &mut fits } else { &mut too_much }) = middle;
        }
        Ok(fits)
    }

    fn dynamic_shared_limit(&self) -> usize {
        self.context().launch_limits().max_shared_mem_bytes.saturating_sub(self.shared_size_bytes())
    }
}

impl fmt::Debug for HipFunction {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "HipFunction({} on {:?})", self.name(), self.context())
    }
}
