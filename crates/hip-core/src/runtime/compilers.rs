//! Each platform's compiler, behind hiprtc's table.

use std::ffi::{CStr, CString, c_char, c_int};

use hip_headers::Header;
use hip_loader::{LoadError, Search};
use hiprtc_sys::Table;
use once_cell::sync::Lazy;

use super::Platform;
use crate::error::{HipError, Result};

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
            let files = [hiprtc_sys::library()?.path(), comgr()?.file.path()];
            Ok(files.map(hip_loader::fingerprint).join(", "))
        },
        check_target: check_amd_target,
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

    pub(super) fn of(platform: Platform) -> Result<Self> {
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

/// The library that hiprtc compiles with, which can say what it supports.
struct Comgr {
    file: hip_loader::Library,
    table: comgr_functions::Table,
}

#[allow(dead_code, non_snake_case)]
mod comgr_functions {
    use super::{c_char, c_int};

    hip_loader::function_table! {
        pub(super) struct Table;
        absent: 1;
        fn amd_comgr_get_isa_count(count: *mut usize) -> c_int;
        fn amd_comgr_get_isa_name(index: usize, name: *mut *const c_char) -> c_int;
        fn amd_comgr_get_isa_metadata(name: *const c_char, node: *mut u64) -> c_int;
        fn amd_comgr_destroy_metadata(node: u64) -> c_int;
    }
}

fn comgr() -> Result<&'static Comgr, LoadError> {
    static FOUND: Lazy<Result<Comgr, LoadError>> = Lazy::new(|| {
        let beside_hiprtc = hiprtc_sys::library()?.path().parent().map(Into::into);
        let remedy = "hiprtc compiles with it, so install comgr from the same ROCm release";
        let search = Search::new("amd_comgr", &[3, 2], remedy).prefer(beside_hiprtc);
        // SAFETY: a library of this name is comgr, whose versions 2 and 3 have these signatures.
        unsafe {
            search.find(|file| {
                let file = file.identify("amd_comgr_get_isa_count")?;
                Ok(Comgr {
                    table: comgr_functions::Table::from_symbols(|name| file.symbol(name)),
                    file,
                })
            })
        }
    });
    FOUND.as_ref().map_err(Clone::clone)
}

/// Refuses a target that comgr does not know, which would kill the process on ROCm 6.
fn check_amd_target(target: &str) -> Result<()> {
    const TRIPLE: &str = "amdgcn-amd-amdhsa--";
    let comgr = comgr()?.table;
    let (mut count, mut known) = (0, Vec::new());
    // SAFETY: the outputs are writable, and a name that is given is a static C string.
    unsafe {
        (comgr.amd_comgr_get_isa_count)(&mut count);
        for index in 0..count {
            let mut name = std::ptr::null();
            if (comgr.amd_comgr_get_isa_name)(index, &mut name) == 0 {
                known.push(CStr::from_ptr(name).to_string_lossy().replace(TRIPLE, ""));
            }
        }
    }
    let mut parts = target.split(':');
    if !parts.next().is_some_and(|processor| known.iter().any(|name| name == processor)) {
        return Err(HipError::invalid(format!(
            "this ROCm cannot compile for {target:?}; install a newer one, or use one of {}",
            known.join(", ")
        )));
    }
    let features: Option<Vec<_>> = parts.map(|feature| feature.strip_suffix(['+', '-'])).collect();
    let is_well_formed = features.is_some_and(|names| {
        names
            .iter()
            .enumerate()
            .all(|(index, name)| !name.is_empty() && !names[..index].contains(name))
    });
    // SAFETY: the name is a C string, and a node that is given is destroyed once.
    let is_supported = |name: CString| unsafe {
        let mut node = 0;
        (comgr.amd_comgr_get_isa_metadata)(name.as_ptr(), &mut node) == 0
            && (comgr.amd_comgr_destroy_metadata)(node) == 0
    };
    if !is_well_formed || !CString::new(format!("{TRIPLE}{target}")).is_ok_and(is_supported) {
        return Err(HipError::invalid(format!(
            "{target:?} names a feature that the GPU lacks; write each of its own once, as in \
             gfx90a:sramecc+:xnack-"
        )));
    }
    Ok(())
}
