use std::path::Path;

use hip_loader::Search;
use once_cell::sync::Lazy;

use crate::{LoadError, LoadErrorKind, Table};

/// A loaded hiprtc. It is never unloaded.
#[derive(Debug)]
pub struct Library {
    table: Table,
    file: hip_loader::Library,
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

    /// # Safety
    ///
    /// If `file` exports hiprtc's names, they must be hiprtc's functions.
    unsafe fn bind(file: hip_loader::Library) -> Result<Self, LoadError> {
        let file = file.identify("hiprtcCompileProgram")?;
        // `hiprtcVersion` says 9.0 in every release, so only the name tells.
        let real = file.path().canonicalize().unwrap_or_else(|_| file.path().to_owned());
        let name = real.file_name().unwrap_or_default().to_string_lossy();
        if let Some(major) = major_version(&name).filter(|major| !matches!(major, 6 | 7)) {
            let message =
                format!("{} is of HIP {major}, and only HIP 6 and 7 are supported", real.display());
            return Err(LoadError::new(LoadErrorKind::UnsupportedVersion, message));
        }
        // SAFETY: the signatures are the same in HIP 6 and 7.
        let table = unsafe { Table::from_symbols(|name| file.symbol(name)) };
        Ok(Self { table, file })
    }
}

/// The 7 of `libhiprtc.so.7.2` and of `hiprtc0715.dll`.
fn major_version(name: &str) -> Option<u32> {
    match name.split_once(".so.") {
        Some((_, version)) => version.split('.').next()?.parse().ok(),
        None => name.strip_prefix("hiprtc")?.get(..2)?.parse().ok(),
    }
}

static FOUND: Lazy<Result<Library, LoadError>> = Lazy::new(|| {
    let remedy = "install hiprtc from ROCm 6 or 7 (on Windows, the HIP SDK), \
                  or set ROCM_PATH to where it is";
    let search = Search::rocm("hiprtc", &[7, 6, 5, 8], remedy);
    // SAFETY: a library of this name, where the system or the user keeps ROCm, is hiprtc.
    unsafe { search.find(|file| Library::bind(file)) }
});

/// Finds hiprtc, once, and gives its functions. The error lists each path tried.
///
/// It looks beside a HIP runtime that is already loaded, and then where `hip-sys` looks.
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

/// Loads hiprtc from a file. Call this first, and [`load`] finds the same one already loaded.
///
/// # Safety
///
/// The file must be hiprtc, or another library whose initialisers are sound and that does not export
/// hiprtc's names.
pub unsafe fn load_from(path: impl AsRef<Path>) -> Result<&'static Library, LoadError> {
    // SAFETY: passed on to the caller.
    let library = unsafe { Library::bind(hip_loader::Library::open(path.as_ref())?) }?;
    Ok(Box::leak(Box::new(library)))
}

#[cfg(test)]
mod tests {
    use super::major_version;

    #[test]
    fn the_name_gives_the_major_version() {
        let names = ["libhiprtc.so.7.2.53211", "hiprtc0715.dll", "hiprtc0507.dll", "libhiprtc.so"];
        assert_eq!(names.map(major_version), [Some(7), Some(7), Some(5), None]);
    }
}
