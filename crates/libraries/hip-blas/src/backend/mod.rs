//! The tables behind a handle. Only this module knows which platforms there are.
//!
//! The rest of the crate calls rocBLAS's and hipBLASLt's tables. On AMD they are those libraries'. The
//! `nvidia` and `host` modules fill the entries that the crate uses with functions of their own.

pub(crate) mod amd;
#[cfg(feature = "host")]
mod host;
#[cfg(feature = "nvidia")]
mod nvidia;
mod status;
mod tensile;

use std::ffi::c_void;
use std::path::Path;

use hip_core::{HipContext, Result};
use hip_library::{Library, Provider};
use rocblas_sys::{rocblas_handle, rocblas_status};

use crate::element::{Float8Encoding, Kind};
use crate::kernels::{Diagonals, Search, Sum};
use crate::matmul::Groups;
use crate::routines::BlockLimits;
use crate::split::Limits;

pub(crate) type Blas = Library<rocblas_sys::Table>;
pub(crate) type Lt = Library<hipblaslt_sys::Table>;

/// What serves one device.
pub(crate) struct Backend {
    pub(crate) blas: Found<rocblas_sys::Table>,
    pub(crate) lt: Found<hipblaslt_sys::Table>,
    pub(crate) rules: Rules,
    pub(crate) extras: Extras,
}

/// Work for which rocBLAS's table has no entry, where a platform has a better way than the usual one.
#[derive(Clone, Copy, Default)]
pub(crate) struct Extras {
    pub(crate) add: Option<InPlaceOfKernel<Sum>>,
    pub(crate) check_diagonal: Option<InPlaceOfKernel<Diagonals>>,
    pub(crate) find_largest: Option<InPlaceOfKernel<Search>>,
    pub(crate) gemm_grouped: Option<GemmGrouped>,
}

/// Does what one of our kernels does with this struct, for elements of this kind.
type InPlaceOfKernel<Job> = unsafe fn(rocblas_handle, Kind, Job) -> Result<(), rocblas_status>;

/// Runs the groups in one kernel. The table, on the device, has the address of
/// each matrix of each `a`, then those of `b`, and then those of `c`.
pub(crate) type GemmGrouped =
    unsafe fn(rocblas_handle, &Groups, *const *mut c_void) -> Result<(), rocblas_status>;

/// The outcome of the search for one library.
pub(crate) struct Found<T: 'static> {
    pub(crate) name: &'static str,
    pub(crate) library: Result<Library<T>>,
    pub(crate) version: Option<String>,
}

/// How a device's libraries must be called.
#[derive(Clone, Copy)]
pub(crate) struct Rules {
    /// In bytes: what the vendor advises for this device.
    pub(crate) workspace_size: usize,
    pub(crate) float8_encoding: Option<Float8Encoding>,
    /// The largest product that one call gets right.
    pub(crate) limits: Limits,
    /// The same for the other routines.
    pub(crate) block_limits: BlockLimits,
    /// What the fused kernels need of an address, in bytes.
    pub(crate) fused_alignment: usize,
    /// Whether making a handle allocates and clears buffers on the null stream, and ends the process if
    /// that fails.
    pub(crate) has_hidden_buffers: bool,
    /// Whether `nrm2` squares its elements unscaled, so that large and small ones are lost.
    pub(crate) has_unscaled_norm: bool,
    /// Whether waiting for another stream takes the device less time than a small kernel does.
    pub(crate) has_cheap_joins: bool,
}

impl Rules {
    /// Those of a library that needs no care.
    pub(crate) const NONE: Self = Self {
        workspace_size: 0,
        float8_encoding: None,
        limits: Limits::NONE,
        block_limits: BlockLimits::NONE,
        fused_alignment: 1,
        has_hidden_buffers: false,
        has_unscaled_norm: false,
        has_cheap_joins: false,
    };
}

/// Why the libraries are looked for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Purpose {
    Report,
    Handle,
}

impl Backend {
    pub(crate) fn of(context: &HipContext, purpose: Purpose) -> Self {
        let error = match Provider::of(context.runtime(), "hip-blas") {
            Ok(Provider::Rocm(runtime)) => return amd::load(context, runtime, purpose),
            #[cfg(feature = "nvidia")]
            Ok(Provider::Cuda) => return nvidia::load(context),
            #[cfg(feature = "host")]
            Ok(Provider::Host) => return host::load(),
            Ok(other) => other.not_built("hip-blas"),
            Err(error) => error,
        };
        let blas = Found::blas("BLAS", Err(error.clone()));
        Self {
            blas,
            lt: Found::lt("BLASLt", Err(error)),
            rules: Rules::NONE,
            extras: Extras::default(),
        }
    }
}

/// A table, and the file behind it unless it is built in.
type Loaded<T> = Result<(&'static T, Option<&'static Path>)>;

impl Found<rocblas_sys::Table> {
    fn blas(name: &'static str, loaded: Loaded<rocblas_sys::Table>) -> Self {
        let library =
            loaded.map(|(table, file)| Library { name, table, file, explain: status::of_rocblas });
        Self { name, library, version: None }
    }
}

impl Found<hipblaslt_sys::Table> {
    fn lt(name: &'static str, loaded: Loaded<hipblaslt_sys::Table>) -> Self {
        let library = loaded.map(|(table, file)| Library {
            name,
            table,
            file,
            explain: status::of_hipblaslt,
        });
        Self { name, library, version: None }
    }
}
