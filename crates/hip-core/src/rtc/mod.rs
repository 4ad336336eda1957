//! Compiling kernels, for a device or for a named target.

mod cache;
mod includes;
mod options;
mod program;

use std::fmt;
use std::sync::Arc;

use cache::DiskCache;
use hip_code_object::CodeObject;
pub use options::CompileOptions;
use program::{Job, Output};

use crate::error::{HipError, Result};
use crate::runtime::Toolchain;
use crate::{HipContext, HipModule, Hsaco};

/// A compiler for one target. It needs no GPU, so a `build.rs` can use it.
///
/// ```no_run
/// use hip_core::{CompileOptions, Compiler, Hsaco};
///
/// let source = r#"extern "C" __global__ void nothing() {}"#;
/// let build = |target| Compiler::for_target(target)?.compile(source, &CompileOptions::new());
/// let bundle = Hsaco::bundle(&[build("gfx942")?, build("gfx1100")?])?;
/// std::fs::write("kernels.hsaco", bundle.as_bytes()).unwrap();
/// # Ok::<(), hip_core::HipError>(())
/// ```
pub struct Compiler {
    target: String,
    toolchain: Toolchain,
}

impl Compiler {
    /// A compiler for a target as [`HipContext::gfx_target`] spells it: `gfx942`, `gfx90a:xnack-`,
    /// `sm_90`. Nothing is loaded until the first compilation.
    pub fn for_target(target: &str) -> Result<Self> {
        Ok(Self { target: target.to_owned(), toolchain: Toolchain::for_target(target)? })
    }

    /// What this compiles for.
    pub fn target(&self) -> &str {
        &self.target
    }

    /// Compiles source text, or finds the result in the disk cache.
    pub fn compile(&self, source: impl AsRef<[u8]>, options: &CompileOptions) -> Result<Hsaco> {
        let job = Job::new(source.as_ref(), options, &self.target, &self.toolchain)?;
        let identity = (self.toolchain.identity)()?;
        let cache = DiskCache::for_options(options)?;
        let key = || cache::key(&job, &identity, &self.toolchain);
        let entry = cache.and_then(|cache| Some((cache, key()?)));
        let read = |Output { code, names, log }| {
            Ok::<_, HipError>(Hsaco::new(CodeObject::parse(&code)?, names, &log))
        };
        if let Some(Ok(cached)) = entry.as_ref().and_then(|(cache, key)| cache.load(key)).map(read)
        {
            return Ok(cached);
        }
        (self.toolchain.check_target)(&self.target)?;
        let output = job.run((self.toolchain.load)()?)?;
        // A header that was saved during the compilation may or may not be in the result.
        if let Some((cache, before)) = entry.filter(|(_, before)| key().as_ref() == Some(before)) {
            cache.store(&before, &output);
        }
        read(output)
    }
}

impl fmt::Debug for Compiler {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Compiler").field(&self.target).finish()
    }
}

impl HipContext {
    /// Compiles source text for this device and loads it. On Vulkan the text is GLSL or WGSL.
    ///
    /// ```
    /// let ctx = hip_core::HipContext::new(0)?;
    /// let module = ctx.compile(r#"extern "C" __global__ void one(int* out) { *out = 1; }"#)?;
    /// assert_eq!(module.load_function("one")?.signature().unwrap().params().len(), 1);
    /// # Ok::<(), hip_core::HipError>(())
    /// ```
    pub fn compile(self: &Arc<Self>, source: impl AsRef<[u8]>) -> Result<Arc<HipModule>> {
        self.compile_with(source, &CompileOptions::new())
    }

    /// [`compile`](Self::compile), with options.
    pub fn compile_with(
        self: &Arc<Self>,
        source: impl AsRef<[u8]>,
        options: &CompileOptions,
    ) -> Result<Arc<HipModule>> {
        self.load_module(Compiler::for_target(&self.gfx_target())?.compile(source, options)?)
    }
}
