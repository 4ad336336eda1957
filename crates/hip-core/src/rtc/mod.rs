//! Compiling kernels, for a device or for a named target.
//!
//! A [`Job`] is the user's request. If the disk cache lacks its result, [`attempts`] runs the compiler,
//! and [`advice`] explains a failure.

mod advice;
mod attempts;
#[allow(unsafe_code)]
mod cache;
mod eviction;
mod includes;
mod job;
mod options;
#[allow(unsafe_code)]
mod program;
mod replacements;
mod survey;

use std::path::Path;
use std::sync::Arc;
use std::{fmt, fs};

use cache::DiskCache;
use hip_code_object::CodeObject;
use job::Job;
pub use options::{CompileOptions, Language};
use program::Output;

use crate::context::HipContext;
use crate::error::{HipError, Result};
use crate::module::{HipModule, Hsaco};
use crate::runtime::Toolchain;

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
    ///
    /// # Errors
    ///
    /// [`Compile`](crate::ErrorKind::Compile) with the compiler's messages,
    /// [`Load`](crate::ErrorKind::Load) if the target's compiler is not installed, and
    /// [`InvalidInput`](crate::ErrorKind::InvalidInput) for a bad option or target.
    #[doc(alias("hiprtcCompileProgram", "compile_ptx", "compile_ptx_with_opts"))]
    pub fn compile(&self, source: impl AsRef<[u8]>, options: &CompileOptions) -> Result<Hsaco> {
        let job = Job::new(source.as_ref(), options, &self.target, &self.toolchain)?;
        let identity = (self.toolchain.identity)()?;
        let cache = DiskCache::for_options(options)?;
        let key = || cache::key(&job, &identity);
        let entry = cache.and_then(|cache| Some((cache, key()?)));
        let read = |Output { code, names, log }| {
            Ok::<_, HipError>(Hsaco::new(CodeObject::parse(&code)?, names, &log))
        };
        if let Some(Ok(cached)) = entry.as_ref().and_then(|(cache, key)| cache.load(key)).map(read)
        {
            return Ok(cached);
        }
        (self.toolchain.check_target)(&self.target)?;
        let output = attempts::compile((self.toolchain.load)()?, &job)?;
        // A header that was saved during the compilation may or may not be in the result.
        if let Some((cache, before)) = entry.filter(|(_, before)| key().as_ref() == Some(before)) {
            cache.store(&before, &output);
        }
        read(output)
    }

    /// Compiles a file, with its own folder first on the include path. Unless the options say
    /// otherwise, messages name its path, and it is CUDA if that ends in `.cu`.
    ///
    /// # Errors
    ///
    /// Those of [`compile`](Self::compile), and
    /// [`InvalidInput`](crate::ErrorKind::InvalidInput) if the file cannot be read.
    pub fn compile_file(&self, path: impl AsRef<Path>, options: &CompileOptions) -> Result<Hsaco> {
        let path = path.as_ref();
        let source = fs::read(path).map_err(|error| {
            HipError::invalid(format!("cannot read {}: {error}", path.display())).caused_by(error)
        })?;
        let mut options = options.clone();
        options.name.get_or_insert_with(|| path.display().to_string());
        if path.extension().is_some_and(|extension| extension == "cu") {
            options.language.get_or_insert(Language::Cuda);
        }
        let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty());
        options.include_paths.insert(0, folder.unwrap_or(Path::new(".")).to_owned());
        self.compile(source, &options)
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

    /// Compiles a file for this device, as [`Compiler::compile_file`] does, and loads it.
    pub fn compile_file(
        self: &Arc<Self>,
        path: impl AsRef<Path>,
        options: &CompileOptions,
    ) -> Result<Arc<HipModule>> {
        self.load_module(Compiler::for_target(&self.gfx_target())?.compile_file(path, options)?)
    }
}
