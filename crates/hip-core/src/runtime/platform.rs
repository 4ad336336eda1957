//! The platforms, and what users are told of each.

use std::fmt;
use std::str::FromStr;

use crate::error::{ErrorKind, HipError, Result};

/// An implementation of HIP.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Platform {
    /// AMD's runtime, `libamdhip64`.
    Amd,
    /// NVIDIA's CUDA driver. Needs the `nvidia` feature.
    Nvidia,
    /// The CPU. Needs the `host` feature.
    Host,
    /// Any Vulkan device, with kernels in SPIR-V, GLSL or WGSL. Needs the `vulkan` feature.
    Vulkan,
}

impl Platform {
    /// Every platform, enabled in this build or not.
    pub const ALL: &[Self] = &[Self::Amd, Self::Nvidia, Self::Host, Self::Vulkan];

    /// The platforms tried, in order, when none is asked for.
    pub(crate) const GPUS: [Self; 2] = [Self::Amd, Self::Nvidia];
    pub(crate) const LAST_RESORT: Self = Self::Host;

    /// The platform's value of `HIP_PLATFORM`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Amd => "amd",
            Self::Nvidia => "nvidia",
            Self::Host => "host",
            Self::Vulkan => "vulkan",
        }
    }

    /// A runtime's version number as people write it.
    pub(crate) fn spell_version(self, number: i32) -> String {
        match self {
            Self::Amd | Self::Host => format!(
                "HIP {}.{}.{}",
                number / 10_000_000,
                number / 100_000 % 100,
                number % 100_000
            ),
            Self::Nvidia => format!("CUDA {}.{}", number / 1000, number % 1000 / 10),
            Self::Vulkan => format!("Vulkan {}.{}", number >> 22, number >> 12 & 0x3ff),
        }
    }

    pub(crate) fn not_built(self) -> HipError {
        HipError::new(
            ErrorKind::Unsupported,
            format!(
                "this program was built without the {self} platform; enable hip-core's `{self}` feature"
            ),
        )
    }

    /// What the system shows of a platform's GPUs, whether its runtime works or not.
    pub(crate) fn hardware(self) -> Option<Hardware> {
        match self {
            Self::Amd => Some(Hardware {
                pci_vendor: "0x1002",
                device_file: "dev/kfd",
                install: "install ROCm 6 or 7, or set ROCM_PATH to where it is",
                grant: "add your user to the `render` and `video` groups and log in again",
                filters: &["HIP_VISIBLE_DEVICES", "ROCR_VISIBLE_DEVICES", "CUDA_VISIBLE_DEVICES"],
            }),
            Self::Nvidia => Some(Hardware {
                pci_vendor: "0x10de",
                device_file: "dev/nvidiactl",
                install: "install NVIDIA's driver, for CUDA 12 or later",
                grant: "give your user read and write access to /dev/nvidia*",
                filters: &["CUDA_VISIBLE_DEVICES"],
            }),
            Self::Host | Self::Vulkan => None,
        }
    }
}

/// Where a vendor's GPUs show up, and the remedies for the usual troubles with them.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Hardware {
    pub(crate) pci_vendor: &'static str,
    pub(crate) device_file: &'static str,
    pub(crate) install: &'static str,
    pub(crate) grant: &'static str,
    /// The variables that hide GPUs from the runtime.
    pub(crate) filters: &'static [&'static str],
}

impl fmt::Display for Platform {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl FromStr for Platform {
    type Err = HipError;

    fn from_str(name: &str) -> Result<Self> {
        let known = Self::ALL.iter().copied();
        known.clone().find(|platform| platform.name().eq_ignore_ascii_case(name.trim())).ok_or_else(
            || {
                let names: Vec<_> = known.map(Self::name).collect();
                HipError::invalid(format!(
                    "{name:?} is not a platform; use one of {}",
                    names.join(", ")
                ))
            },
        )
    }
}
