use std::path::Path;

use hip_loader::Search;
use once_cell::sync::Lazy;

use crate::{LoadError, LoadErrorKind, Table, hipError_t};

/// Functions whose arguments have another layout in HIP 6 than in these bindings.
const CHANGED_IN_7: &[&str] = &[
    "hipDeviceGetTexture1DLinearMaxWidth",
    "hipDrvGraphAddMemsetNode",
    "hipDrvGraphExecMemsetNodeSetParams",
    "hipDrvLaunchKernelEx",
    "hipGraphKernelNodeGetAttribute",
    "hipGraphKernelNodeSetAttribute",
    "hipLaunchKernelExC",
];

/// A loaded HIP runtime. It is never unloaded.
#[derive(Debug)]
pub struct Library {
    table: Table,
    file: hip_loader::Library,
    version: (u32, u32, u32),
}

impl Library {
    /// The library's functions.
    pub fn table(&self) -> &Table {
        &self.table
    }

    /// The file that was loaded.
    pub fn path(&self) -> &Path {
        self.file.path()
    }

    /// HIP's major, minor and patch version.
    pub fn version(&self) -> (u32, u32, u32) {
        self.version
    }

    /// # Safety
    ///
    /// If `file` exports HIP's names, they must be HIP's functions.
    unsafe fn bind(file: hip_loader::Library) -> Result<Self, LoadError> {
        let file = file.identify("hipRuntimeGetVersion")?;
        let mut number = 0;
        // SAFETY: the version query has one signature in every release, and is all that is called.
        let code = unsafe {
            (Table::from_symbols(|name| file.symbol(name)).hipRuntimeGetVersion)(&mut number)
        };
        let number = number.unsigned_abs();
        let version @ (major, minor, _) =
            (number / 10_000_000, number / 100_000 % 100, number % 100_000);
        if !matches!(major, 6 | 7) {
            let found = match code {
                hipError_t::hipSuccess => format!("is HIP {major}.{minor}"),
                _ => format!("does not tell its version (code {})", code.0),
            };
            let message =
                format!("{} {found}, and only HIP 6 and 7 are supported", file.path().display());
            return Err(LoadError::new(LoadErrorKind::UnsupportedVersion, message));
        }
        let is_compatible = |name: &str| major == 7 || !CHANGED_IN_7.contains(&name);
        // SAFETY: these functions have the bindings' signatures in this version.
        let table = unsafe {
            Table::from_symbols(|name| file.symbol(name).filter(|_| is_compatible(name)))
        };
        Ok(Self { table, file, version })
    }
}

static FOUND: Lazy<Result<Library, LoadError>> = Lazy::new(|| {
    let remedy = "install ROCm 6 or 7, or set ROCM_PATH to where it is";
    // 5 and 8 are asked for so that they can be refused by name.
    let search = Search::rocm("amdhip64", &[7, 6, 5, 8], remedy);
    // SAFETY: a library of this name, where the system or the user keeps ROCm, is AMD's runtime.
    unsafe { search.find(|file| Library::bind(file)) }
});

/// Finds the runtime, once, and gives its functions. The error lists each path tried.
///
/// A runtime that the process has already loaded comes first; then `ROCM_PATH`, `HIP_PATH`, the
/// system's loader, `/opt/rocm*`, the active conda or Python environment, and `/usr`.
pub fn load() -> Result<&'static Table, LoadError> {
    library().map(Library::table)
}

/// The library that [`load`] finds.
pub fn library() -> Result<&'static Library, LoadError> {
    FOUND.as_ref().map_err(Clone::clone)
}

#[inline]
pub(crate) fn loaded() -> Option<&'static Table> {
    FOUND.as_ref().ok().map(Library::table)
}

/// Loads the runtime from a file. Call this first, and [`load`] finds the same one already loaded.
///
/// # Safety
///
/// The file must be a HIP runtime, or another library whose initialisers are sound and that does not
/// export HIP's names.
pub unsafe fn load_from(path: impl AsRef<Path>) -> Result<&'static Library, LoadError> {
    // SAFETY: passed on to the caller.
    let library = unsafe { Library::bind(hip_loader::Library::open(path.as_ref())?) }?;
    Ok(Box::leak(Box::new(library)))
}
