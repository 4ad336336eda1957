//! What the operating system shows of GPUs, to explain a runtime that finds none.

use std::collections::HashMap;
use std::ffi::OsString;
use std::fs;
use std::io;
use std::path::PathBuf;

use super::platform::{Hardware, Platform};
use crate::error::{ErrorKind, Result};

pub(crate) const PLATFORM_VARIABLE: &str = "HIP_PLATFORM";

/// The files and variables that decide which GPUs a runtime sees.
pub(crate) struct System {
    pub(crate) root: PathBuf,
    pub(crate) variables: HashMap<OsString, OsString>,
    pub(crate) open: fn(PathBuf) -> io::Result<()>,
}

impl System {
    pub(crate) fn current() -> Self {
        Self {
            root: "/".into(),
            variables: std::env::vars_os().collect(),
            open: |path| fs::File::options().read(true).write(true).open(path).map(drop),
        }
    }

    pub(crate) fn variable(&self, name: &str) -> Option<String> {
        self.variables.get(&OsString::from(name)).map(|value| value.to_string_lossy().into_owned())
    }

    /// Whether the kernel driver offers a GPU of this platform, usable or not.
    pub(crate) fn has_driver(&self, platform: Platform) -> bool {
        platform.hardware().is_some_and(|hardware| self.root.join(hardware.device_file).exists())
    }

    pub(crate) fn denies_access(&self, platform: Platform) -> bool {
        platform.hardware().is_some_and(|hardware| {
            (self.open)(self.root.join(hardware.device_file))
                .is_err_and(|error| error.kind() == io::ErrorKind::PermissionDenied)
        })
    }

    fn has_card(&self, hardware: &Hardware) -> bool {
        let devices = fs::read_dir(self.root.join("sys/bus/pci/devices")).into_iter().flatten();
        devices.flatten().any(|device| {
            let read = |name| fs::read_to_string(device.path().join(name)).unwrap_or_default();
            // Class 03 is a display controller, and 12 an accelerator such as the Instinct series.
            read("vendor").trim() == hardware.pci_vendor
                && ["0x03", "0x12"].iter().any(|class| read("class").starts_with(class))
        })
    }

    /// The likely reasons why a platform counted no device, each with its remedy.
    pub(crate) fn troubles(&self, platform: Platform, count: &Result<usize>) -> Vec<String> {
        let Some(hardware) = platform.hardware().filter(|_| !matches!(count, Ok(1..))) else {
            return Vec::new();
        };
        let (has_card, has_driver) = (self.has_card(&hardware), self.has_driver(platform));
        let file = hardware.device_file;
        let mut troubles = Vec::new();
        if (has_card || has_driver) && count.as_ref().is_err_and(|e| e.kind() == ErrorKind::Load) {
            troubles.push(format!("there is a GPU but no usable runtime: {}", hardware.install));
        }
        if has_card && !has_driver {
            troubles.push(format!(
                "there is a GPU but no /{file}: load its kernel driver, or pass the device into \
                 the container"
            ));
        }
        if self.denies_access(platform) {
            troubles.push(format!("this user may not open /{file}: {}", hardware.grant));
        }
        for name in hardware.filters.iter().filter(|_| count.is_ok()) {
            if let Some(value) = self.variable(name) {
                troubles.push(format!(
                    "{name}={value:?} may hide every GPU: unset it, or list a GPU that exists"
                ));
            }
        }
        troubles
    }
}
