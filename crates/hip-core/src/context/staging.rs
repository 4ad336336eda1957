//! The setting that says when copies of slices go through pinned memory.

use std::str::FromStr;
use std::sync::atomic::AtomicU8;
use std::sync::atomic::Ordering::Relaxed;
use std::{env, fmt};

use super::HipContext;
use crate::error::{HipError, Result};

const VARIABLE: &str = "HIP_RS_STAGING";

/// When copies of slices and `Vec`s go through pinned chunks, on several threads.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Staging {
    /// Where it is faster: for large copies, on a device with memory of its own, given enough cores.
    #[default]
    Auto,
    /// At every size.
    Always,
    /// Never: each copy of pageable memory is the runtime's own.
    Never,
}

pub(crate) struct StagingSetting(AtomicU8);

impl FromStr for Staging {
    type Err = HipError;

    fn from_str(text: &str) -> Result<Self> {
        match text.trim().to_ascii_lowercase().as_str() {
            "" | "auto" => Ok(Self::Auto),
            "always" => Ok(Self::Always),
            "never" | "off" | "0" => Ok(Self::Never),
            _ => Err(HipError::invalid(format!("{text:?} is not one of auto, always and never"))),
        }
    }
}

/// Writes the setting as `HIP_RS_STAGING` takes it.
impl fmt::Display for Staging {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Auto => "auto",
            Self::Always => "always",
            Self::Never => "never",
        })
    }
}

impl StagingSetting {
    pub(super) fn from_environment() -> Result<Self> {
        let setting = env::var(VARIABLE).unwrap_or_default().parse::<Staging>();
        Ok(Self(AtomicU8::new(setting.map_err(|error| error.context(VARIABLE))? as u8)))
    }

    pub(crate) fn get(&self) -> Staging {
        match self.0.load(Relaxed) {
            number if number == Staging::Always as u8 => Staging::Always,
            number if number == Staging::Never as u8 => Staging::Never,
            _ => Staging::Auto,
        }
    }
}

impl HipContext {
    /// Chooses when large copies are staged. `HIP_RS_STAGING` gives the first setting.
    pub fn set_staging(&self, staging: Staging) {
        self.state.staging.0.store(staging as u8, Relaxed);
    }
}
