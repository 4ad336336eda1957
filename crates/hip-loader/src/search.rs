//! Where libraries are looked for, and under which names.

use std::cmp::Reverse;
use std::env;
use std::fs;
use std::path::{Path, PathBuf};

use crate::{Library, LoadError, LoadErrorKind};

/// The places to try for one library, in order: the copy that the process has loaded, the
/// preferred folders, the system's loader, and the fallback folders.
#[derive(Clone, Debug)]
pub struct Search {
    stem: String,
    majors: Vec<u32>,
    remedy: String,
    preferred: Vec<PathBuf>,
    fallback: Vec<PathBuf>,
}

impl Search {
    /// A search for `lib<stem>.so[.N]`, or `<stem>[version].dll`. `majors` are the values of `N` to
    /// ask the system's loader for, best first. `remedy` says what to do if there is none.
    pub fn new(stem: &str, majors: &[u32], remedy: &str) -> Self {
        Self {
            stem: stem.to_owned(),
            majors: majors.to_vec(),
            remedy: remedy.to_owned(),
            preferred: Vec::new(),
            fallback: Vec::new(),
        }
    }

    /// A search in the places where ROCm is installed. The folder of a HIP runtime that is already
    /// loaded comes first, so that one process uses one release.
    pub fn rocm(stem: &str, majors: &[u32], remedy: &str) -> Self {
        let runtime = Self::new("amdhip64", &[7, 6], "").already_loaded();
        let runtime = runtime.and_then(|library| library.identify("hipInit").ok());
        let beside = runtime.as_ref().and_then(|library| library.path().parent());
        let named = ["ROCM_PATH", "HIP_PATH"].into_iter().filter_map(env::var_os);
        let mut search = Self::new(stem, majors, remedy)
            .prefer(beside.map(Path::to_owned))
            .prefer(named.map(PathBuf::from))
            .fall_back_to(entries("/opt".as_ref(), |name| name == "rocm"))
            .fall_back_to(entries("/opt".as_ref(), |name| name.starts_with("rocm-")))
            .fall_back_to_python("_rocm_sdk_core");
        if let Some(programs) = env::var_os("ProgramFiles") {
            search = search.fall_back_to(entries(&Path::new(&programs).join("AMD/ROCm"), |_| true));
        }
        search.fall_back_to(["/usr/local", "/usr"].map(PathBuf::from))
    }

    /// Adds installation prefixes to try before the system's loader.
    pub fn prefer(mut self, prefixes: impl IntoIterator<Item = PathBuf>) -> Self {
        self.preferred.extend(prefixes.into_iter().filter(|path| path != Path::new("")));
        self
    }

    /// Adds installation prefixes to try after the system's loader.
    pub fn fall_back_to(mut self, prefixes: impl IntoIterator<Item = PathBuf>) -> Self {
        self.fallback.extend(prefixes);
        self
    }

    /// Adds the active conda or Python environment, and the wheel folder `package` inside it.
    pub fn fall_back_to_python(mut self, package: &str) -> Self {
        for prefix in ["VIRTUAL_ENV", "CONDA_PREFIX"].into_iter().filter_map(env::var_os) {
            let prefix = PathBuf::from(prefix);
            let mut pythons = entries(&prefix.join("lib"), |name| name.starts_with("python3"));
            pythons.push(prefix.join("Lib"));
            let wheels = pythons.iter().map(|python| python.join("site-packages").join(package));
            self.fallback.extend(wheels.filter(|wheel| wheel.is_dir()));
            self.fallback.push(prefix);
        }
        self
    }

    /// The library's files under the preferred prefixes, best first. Nothing is loaded.
    pub fn preferred_files(&self) -> impl Iterator<Item = PathBuf> {
        self.preferred.iter().flat_map(|prefix| self.files_under(prefix))
    }

    /// Loads candidates in turn until `accept` takes one. The error lists each path tried.
    ///
    /// # Safety
    ///
    /// A file of this name in these places must be the library meant, with sound initialisers.
    pub unsafe fn find<T>(
        &self,
        mut accept: impl FnMut(Library) -> Result<T, LoadError>,
    ) -> Result<T, LoadError> {
        let mut failures = Vec::new();
        // SAFETY: the caller vouches for whatever has this name.
        let open = |path: Result<PathBuf, LoadError>| unsafe { Library::open(&path?) };
        let loaded = self.already_loaded().map(Ok);
        for library in loaded.into_iter().chain(self.candidates().into_iter().map(open)) {
            match library.and_then(&mut accept) {
                Ok(accepted) => return Ok(accepted),
                Err(failure) if failures.contains(&failure) => {}
                Err(failure) => failures.push(failure),
            }
        }
        let refusal = failures.iter().find(|failure| failure.kind() != LoadErrorKind::NotFound);
        let (kind, mut message) = match refusal {
            Some(refusal) => (refusal.kind(), refusal.to_string()),
            None => (LoadErrorKind::NotFound, format!("the {} library was not found", self.stem)),
        };
        message += &format!("; {}\nTried:", self.remedy);
        message.extend(failures.iter().map(|failure| format!("\n  {failure}")));
        Err(LoadError::new(kind, message))
    }

    fn already_loaded(&self) -> Option<Library> {
        self.names().iter().find_map(|name| Library::already_loaded(name))
    }

    fn names(&self) -> Vec<String> {
        let (stem, majors) = (&self.stem, self.majors.iter());
        if cfg!(windows) {
            majors.map(|n| format!("{stem}_{n}.dll")).chain([format!("{stem}.dll")]).collect()
        } else {
            majors.map(|n| format!("lib{stem}.so.{n}")).chain([format!("lib{stem}.so")]).collect()
        }
    }

    /// Each file to try, or the reason why a prefix gave none.
    fn candidates(&self) -> Vec<Result<PathBuf, LoadError>> {
        let under = |prefix: &PathBuf| {
            let files: Vec<_> = self.files_under(prefix).into_iter().map(Ok).collect();
            if files.is_empty() {
                let message = format!("{}: no {} library here", prefix.display(), self.stem);
                return vec![Err(LoadError::new(LoadErrorKind::NotFound, message))];
            }
            files
        };
        let mut candidates: Vec<_> = self.preferred.iter().flat_map(under).collect();
        candidates.extend(self.names().into_iter().map(|name| Ok(name.into())));
        if cfg!(windows) {
            // Some names carry the minor version too, so the loader cannot be asked for them.
            let path = env::var_os("PATH").unwrap_or_default();
            let folders = env::split_paths(&path).filter(|folder| folder.is_absolute());
            let files = folders.flat_map(|folder| entries(&folder, |name| self.is_mine(name)));
            candidates.extend(files.map(Ok));
        }
        candidates.extend(self.fallback.iter().flat_map(under));
        candidates
    }

    fn files_under(&self, prefix: &Path) -> Vec<PathBuf> {
        let multiarch = format!("lib/{}-linux-gnu", env::consts::ARCH);
        let folders = ["", "lib", "lib64", &multiarch, "bin", "bin/x64", "Library/bin"];
        let mut roots = vec![prefix.to_owned()];
        roots.extend(entries(prefix, |name| name.starts_with("core-")));
        let folders = roots.iter().flat_map(|root| folders.map(|folder| root.join(folder)));
        let folders = folders.filter(|folder| cfg!(windows) || !folder.ends_with("bin"));
        folders.flat_map(|folder| entries(&folder, |name| self.is_mine(name))).collect()
    }

    fn is_mine(&self, name: &str) -> bool {
        is_named(name, &self.stem, cfg!(windows))
    }
}

/// Whether a file's name is `stem`'s, with any version.
fn is_named(name: &str, stem: &str, windows: bool) -> bool {
    let version = if windows {
        name.strip_prefix(stem).and_then(|rest| rest.strip_suffix(".dll"))
    } else {
        name.strip_prefix(&format!("lib{stem}.so"))
    };
    version.is_some_and(|text| text.bytes().all(|c| c.is_ascii_digit() || b"._".contains(&c)))
}

/// The entries of a folder that `wanted` takes, the highest version first.
fn entries(folder: &Path, wanted: impl Fn(&str) -> bool) -> Vec<PathBuf> {
    let listed = fs::read_dir(folder).into_iter().flatten().flatten();
    let names = listed.filter_map(|entry| entry.file_name().into_string().ok());
    let mut names: Vec<_> = names.filter(|name| wanted(name)).collect();
    names.sort_by_cached_key(|name| {
        let numbers = name.split(|c: char| !c.is_ascii_digit());
        Reverse(numbers.filter_map(|number| number.parse().ok()).collect::<Vec<u64>>())
    });
    names.iter().map(|name| folder.join(name)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_match_with_any_version_on_both_systems() {
        for (name, stem) in [
            ("amdhip64_7.dll", "amdhip64"),
            ("amdhip64.dll", "amdhip64"),
            ("hiprtc0715.dll", "hiprtc"),
            ("libhiprtc.so.6.4.60403", "hiprtc"),
            ("libamdhip64.so", "amdhip64"),
        ] {
            assert!(is_named(name, stem, name.ends_with("dll")), "{name}");
        }
        assert!(!is_named("hiprtc-builtins0715.dll", "hiprtc", true));
        assert!(!is_named("libhiprtc.so.6.debug", "hiprtc", false));
    }

    #[test]
    #[cfg(unix)]
    fn every_layout_is_searched_with_the_newest_file_first() {
        let multiarch = format!("lib/{}-linux-gnu", env::consts::ARCH);
        for folder in [".", "lib", "lib64", &multiarch, "core-7.10/lib"] {
            let prefix = tempfile::tempdir().unwrap();
            let folder = prefix.path().join(folder);
            fs::create_dir_all(&folder).unwrap();
            let files = ["libx.so.10", "libx.so.7", "libx.so"].map(|name| folder.join(name));
            files.iter().for_each(|file| fs::write(file, "").unwrap());
            assert_eq!(Search::new("x", &[], "").files_under(prefix.path()), files);
        }
    }

    #[test]
    #[cfg(unix)]
    fn the_error_gives_the_remedy_and_each_path_with_its_cause() {
        let prefix = tempfile::tempdir().unwrap();
        fs::write(prefix.path().join("libabsent.so.7"), "not a library").unwrap();
        let search = Search::new("absent", &[6], "install it")
            .prefer([prefix.path().to_owned()])
            .fall_back_to(["/nowhere".into()]);
        // SAFETY: no file of this name is a library.
        let error = unsafe { search.find(Ok) }.unwrap_err().to_string();
        for part in ["install it", "libabsent.so.7: file too short", "libabsent.so.6", "/nowhere"] {
            assert!(error.contains(part), "{part} in {error}");
        }
    }
}
