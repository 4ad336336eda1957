//! Each platform's compiler, behind hiprtc's table.

use hip_headers::Header;
use hip_loader::LoadError;
use hiprtc_sys::Table;

use super::{Platform, comgr};
use crate::error::Result;

/// ROCm 7 has the `_sync` shuffles by default, and ROCm 6 on request.
const WARP_SYNC_BUILTINS: &str = "-DHIP_ENABLE_WARP_SYNC_BUILTINS";

pub(crate) struct Toolchain {
    pub(crate) load: fn() -> Result<&'static Table, LoadError>,
    /// Text that changes with the compiler's version.
    pub(crate) identity: fn() -> Result<String, LoadError>,
    pub(crate) check_target: fn(&str) -> Result<()>,
    /// The headers that every source is compiled with.
    pub(crate) headers: &'static [&'static [Header]],
    /// The compiler does not bring those headers, or name the user's file, by itself.
    pub(crate) needs_prelude: bool,
    pub(crate) flags: &'static [&'static str],
}

impl Toolchain {
    const AMD: Self = Self {
        load: hiprtc_sys::load,
        identity: || {
            let files = [hiprtc_sys::library()?.path(), comgr::path()?];
            Ok(files.map(hip_loader::fingerprint).join(", "))
        },
        check_target: comgr::check_target,
        headers: hip_headers::AMD,
        needs_prelude: true,
        flags: &[WARP_SYNC_BUILTINS],
    };

    /// The toolchain that builds for a target, going by its name.
    pub(crate) fn for_target(target: &str) -> Result<Self> {
        let prefixes =
            [("sm_", Platform::Nvidia), ("host", Platform::Host), ("spirv", Platform::Vulkan)];
        let found = prefixes.into_iter().find(|(prefix, _)| target.starts_with(prefix));
        let mut toolchain = Self::of(found.map_or(Platform::Amd, |(_, platform)| platform))?;
        if found.is_none() && target.contains("-generic") {
            // ROCm 6.3 knows these names, but ends the process unless it is asked for this version.
            toolchain.flags = &[WARP_SYNC_BUILTINS, "-mcode-object-version=6"];
        }
        Ok(toolchain)
    }

    pub(crate) fn of(platform: Platform) -> Result<Self> {
        #[allow(unused_variables)]
        let own = |load, identity, headers| {
            Some(Self {
                load,
                identity,
                check_target: |_| Ok(()),
                headers,
                needs_prelude: false,
                flags: &[],
            })
        };
        let toolchain = match platform {
            Platform::Amd => Some(Self::AMD),
            #[cfg(feature = "nvidia")]
            Platform::Nvidia => {
                own(hip_nvidia::load_rtc, hip_nvidia::compiler_identity, hip_headers::NVIDIA)
            }
            #[cfg(feature = "host")]
            Platform::Host => {
                own(hip_host::load_rtc, hip_host::compiler_identity, hip_headers::HOST)
            }
            #[cfg(feature = "vulkan")]
            Platform::Vulkan => own(hip_vulkan::load_rtc, hip_vulkan::compiler_identity, &[]),
            #[cfg(not(all(feature = "nvidia", feature = "host", feature = "vulkan")))]
            _ => None,
        };
        toolchain.ok_or_else(|| platform.not_built())
    }
}
