//! What the operating system shows of GPUs, to explain a runtime that finds none.
//!
//! A runtime says only "no device", whether the machine has no GPU, the user may not open it, a
//! container lacks half of its files, or the model is unsupported. The device files, sysfs and the
//! variables tell these apart.

use std::collections::HashMap;
use std::ffi::OsString;
use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use super::platform::Platform;
use crate::error::{ErrorKind, Result};

pub(crate) const PLATFORM_VARIABLE: &str = "HIP_PLATFORM";
const OVERRIDE_VARIABLE: &str = "HSA_OVERRIDE_GFX_VERSION";
/// Under WSL2 this one file stands for every GPU of the Windows host.
const WSL_DEVICE_FILE: &str = "dev/dxg";

/// Where a vendor's GPUs show up, and the remedies for the usual troubles with them.
struct Vendor {
    pci_id: &'static str,
    device_file: &'static str,
    /// The variables that hide GPUs from the runtime.
    filters: &'static [&'static str],
    install: &'static str,
    grant: &'static str,
    pass_into_container: &'static str,
    under_wsl: &'static str,
}

impl Vendor {
    fn of(platform: Platform) -> Option<Self> {
        match platform {
            Platform::Amd => Some(Self {
                pci_id: "0x1002",
                device_file: "dev/kfd",
                filters: &["HIP_VISIBLE_DEVICES", "ROCR_VISIBLE_DEVICES", "CUDA_VISIBLE_DEVICES"],
                install: "install ROCm 6 or later, or set ROCM_PATH to where it is",
                grant: "add your user to the `render` and `video` groups and log in again",
                pass_into_container: "--device /dev/kfd --device /dev/dri",
                under_wsl: "install AMD's Windows driver, and ROCm's runtime for WSL (librocdxg)",
            }),
            Platform::Nvidia => Some(Self {
                pci_id: "0x10de",
                device_file: "dev/nvidiactl",
                filters: &["CUDA_VISIBLE_DEVICES"],
                install: "install NVIDIA's driver, for CUDA 12 or later",
                grant: "give your user read and write access to /dev/nvidia*",
                pass_into_container: "--gpus all",
                under_wsl: "install NVIDIA's Windows driver, and no Linux driver",
            }),
            Platform::Host | Platform::Vulkan => None,
        }
    }
}

/// The files and variables that decide which GPUs a runtime sees.
pub(crate) struct System {
    pub(crate) root: PathBuf,
    pub(crate) variables: HashMap<OsString, OsString>,
    pub(crate) open: fn(&Path) -> io::Result<()>,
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

    /// Whether a platform that counted no device should have: its runtime loaded, its kernel driver
    /// is there, and no variable hides the GPUs.
    pub(crate) fn is_broken(&self, platform: Platform, count: &Result<usize>) -> bool {
        Vendor::of(platform).is_some_and(|vendor| {
            let has_driver = self.has(vendor.device_file) || self.has(WSL_DEVICE_FILE);
            has_loaded(count) && has_driver && self.hiding_variables(&vendor).is_empty()
        })
    }

    /// The likely reasons why a platform counted no device, each with its remedy.
    pub(crate) fn troubles(&self, platform: Platform, count: &Result<usize>) -> Vec<String> {
        let Some(vendor) = Vendor::of(platform).filter(|_| !matches!(count, Ok(1..))) else {
            return Vec::new();
        };
        let mut troubles = Vec::new();
        let has_gpu = self.cards(&vendor) > 0 || self.has(vendor.device_file);
        if has_gpu && count.as_ref().is_err_and(|error| error.kind() == ErrorKind::Load) {
            troubles.push(format!("there is a GPU but no usable runtime: {}", vendor.install));
        }
        troubles.extend(self.trouble_with_device_files(platform, &vendor, has_loaded(count)));
        if has_loaded(count) {
            troubles.extend(self.hiding_variables(&vendor).into_iter().map(|(name, value)| {
                format!("{name}={value:?} may hide every GPU: unset it, or list a GPU that exists")
            }));
        }
        if troubles.is_empty() && has_loaded(count) && self.has(vendor.device_file) {
            troubles.push(match platform {
                Platform::Amd => self.unsupported_amd_gpu(),
                _ => {
                    "see whether `nvidia-smi` lists the GPU; a new driver needs a reboot".to_owned()
                }
            });
        }
        troubles
    }

    /// What would bite later, on a platform that works. `version` is its runtime's.
    pub(crate) fn cautions(&self, platform: Platform, version: i32) -> Option<String> {
        const HIP_7: i32 = 70_000_000;
        let limits = fs::read_to_string(self.root.join("proc/self/limits")).ok()?;
        let limit = limits.lines().find_map(|line| line.strip_prefix("Max core file size"))?;
        let dumps_core = limit.split_whitespace().next()? != "0";
        (platform == Platform::Amd && version >= HIP_7 && dumps_core).then(|| {
            "core dumps are on, so a kernel's fault ends the process: run `ulimit -c 0` to get an \
             error instead"
                .to_owned()
        })
    }

    fn trouble_with_device_files(
        &self,
        platform: Platform,
        vendor: &Vendor,
        has_loaded: bool,
    ) -> Option<String> {
        let Vendor { device_file, grant, pass_into_container, under_wsl, .. } = vendor;
        if !self.has(device_file) {
            if has_loaded && self.has(WSL_DEVICE_FILE) {
                return Some(format!("this is WSL2: {under_wsl}"));
            }
            return (self.cards(vendor) > 0).then(|| {
                format!(
                    "there is a GPU but no /{device_file}: load its kernel driver, or start the \
                     container with `{pass_into_container}`"
                )
            });
        }
        if self.is_denied(&self.root.join(device_file)) {
            return Some(format!("this user may not open /{device_file}: {grant}"));
        }
        if platform != Platform::Amd {
            return None;
        }
        // AMD's runtime also opens each GPU's render node, and passes over a GPU where that fails.
        let mut nodes = self.entries("dev/dri");
        nodes.retain(|node| {
            node.file_name().is_some_and(|it| it.as_encoded_bytes().starts_with(b"renderD"))
        });
        if nodes.is_empty() {
            return Some(format!(
                "there is /{device_file} but no /dev/dri/renderD*: start the container with \
                 `{pass_into_container}`"
            ));
        }
        let is_denied = nodes.iter().any(|node| self.is_denied(node));
        is_denied.then(|| format!("this user may not open /dev/dri/renderD*: {grant}"))
    }

    /// The advice that is left when the driver offers a GPU and nothing stands in the way.
    fn unsupported_amd_gpu(&self) -> String {
        if let Some(value) = self.variable(OVERRIDE_VARIABLE) {
            return format!(
                "{OVERRIDE_VARIABLE}={value:?} may name no GPU that this ROCm supports: unset it, \
                 or write it as 10.3.0 is for gfx1030"
            );
        }
        // The driver gives gfx1031 as 100301, and a CPU as 0.
        let version = |node: PathBuf| {
            let properties = fs::read_to_string(node.join("properties")).ok()?;
            let text = properties.lines().find_map(|it| it.strip_prefix("gfx_target_version "))?;
            text.trim().parse().ok().filter(|&number: &u32| number != 0)
        };
        let nodes = self.entries("sys/class/kfd/kfd/topology/nodes");
        let (gpu, example) = match nodes.into_iter().find_map(version) {
            Some(number) => {
                let [major, minor, stepping] = [number / 10_000, number / 100 % 100, number % 100];
                (format!("gfx{major}{minor:x}{stepping:x}"), format!("{major}.{minor}.0"))
            }
            None => ("the GPU".to_owned(), "10.3.0".to_owned()),
        };
        format!(
            "this ROCm may not support {gpu}: install a newer one, or set {OVERRIDE_VARIABLE} to a \
             supported GPU of the same family, such as {example}"
        )
    }

    /// The variables, with their values, that may hide every GPU. A runtime reads such a list up to
    /// its first entry that is no GPU's, so one that starts with a GPU's number leaves that in sight.
    fn hiding_variables(&self, vendor: &Vendor) -> Vec<(&'static str, String)> {
        let starts_with_a_gpu = |list: &str| {
            let first = list.split(',').next().unwrap_or_default().trim();
            first.parse().is_ok_and(|number: usize| number == 0 || number < self.cards(vendor))
        };
        let set = vendor.filters.iter().filter_map(|&name| Some((name, self.variable(name)?)));
        set.filter(|(_, list)| !starts_with_a_gpu(list)).collect()
    }

    /// How many of the vendor's GPUs are on the PCI bus.
    fn cards(&self, vendor: &Vendor) -> usize {
        let is_card = |device: &PathBuf| {
            let read = |name| fs::read_to_string(device.join(name)).unwrap_or_default();
            // Class 03 is a display controller, and 12 an accelerator such as the Instinct series.
            read("vendor").trim() == vendor.pci_id
                && ["0x03", "0x12"].iter().any(|class| read("class").starts_with(class))
        };
        self.entries("sys/bus/pci/devices").into_iter().filter(is_card).count()
    }

    fn has(&self, file: &str) -> bool {
        self.root.join(file).exists()
    }

    fn is_denied(&self, file: &Path) -> bool {
        (self.open)(file).is_err_and(|error| error.kind() == io::ErrorKind::PermissionDenied)
    }

    fn entries(&self, folder: &str) -> Vec<PathBuf> {
        let listed = fs::read_dir(self.root.join(folder)).into_iter().flatten().flatten();
        listed.map(|entry| entry.path()).collect()
    }
}

/// Whether the runtime was there to count devices. An error from loading it has no code.
fn has_loaded(count: &Result<usize>) -> bool {
    !count.as_ref().is_err_and(|error| error.code().is_none())
}
