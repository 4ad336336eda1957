//! The entry points of each platform's crate.

use std::path::{Path, PathBuf};

use hip_sys::{LoadError, Table};

use super::Platform;
use crate::error::Result;

/// What a platform's crate offers beside its table.
#[derive(Debug, Clone, Copy)]
pub(super) struct Hooks {
    pub(super) load: fn() -> Result<&'static Table, LoadError>,
    pub(super) library_path: fn() -> Option<PathBuf>,
    pub(super) take_error_detail: fn() -> Option<String>,
    pub(super) checks_memory: fn(usize) -> bool,
}

impl Hooks {
    pub(super) const AMD: Self = Self {
        load: hip_sys::load,
        library_path: || hip_sys::library().ok().map(|library| Path::to_owned(library.path())),
        take_error_detail: || None,
        checks_memory: |_| false,
    };
}

impl Platform {
    pub(super) fn hooks(self) -> Result<Hooks> {
        let hooks = match self {
            Self::Amd => Some(Hooks::AMD),
            #[cfg(feature = "nvidia")]
            Self::Nvidia => Some(Hooks {
                load: hip_nvidia::load,
                library_path: || hip_nvidia::library_path().map(Path::to_owned),
                take_error_detail: hip_nvidia::take_error_detail,
                checks_memory: |_| false,
            }),
            #[cfg(feature = "host")]
            Self::Host => Some(Hooks {
                load: hip_host::load,
                library_path: || None,
                take_error_detail: hip_host::take_error_detail,
                checks_memory: hip_host::is_checking,
            }),
            #[cfg(feature = "vulkan")]
            Self::Vulkan => Some(Hooks {
                load: hip_vulkan::load,
                library_path: || None,
                take_error_detail: hip_vulkan::take_error_detail,
                checks_memory: |_| false,
            }),
            #[cfg(not(all(feature = "nvidia", feature = "host", feature = "vulkan")))]
            _ => None,
        };
        hooks.ok_or_else(|| self.not_built())
    }
}
