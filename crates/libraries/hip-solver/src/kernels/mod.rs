//! Kernels of our own, for what the libraries lack or get wrong. Each source is compiled for a type on
//! first use.

mod check;
mod condition;
mod copy;
mod jacobi;
mod panels;
mod report;

use std::sync::{Arc, OnceLock};

use bytemuck::{Pod, Zeroable};
use hip_core::{Access, CompileOptions, HipFunction, HipSlice, HipStream, Result};
use hip_launch::prelude::*;
use hip_library::shared_module;

pub(crate) use self::check::Test;
pub(crate) use self::condition::{Estimate, Input, Norm, PROBES, Probes};
pub(crate) use self::copy::{Part, Scaling, Source};
pub(crate) use self::report::Verdict;
use crate::handle::HipSolver;
use crate::matrices::{Kind, Matrices};

/// The most blocks along one side of a grid. The kernels loop over the rest.
const MAX_BLOCKS: usize = 4096;

#[derive(Clone, Copy)]
enum Kernel {
    Copy,
    Measure,
    #[cfg_attr(not(feature = "nvidia"), expect(dead_code))]
    Addresses,
    Check,
    Norms,
    Products,
    Estimate,
    Jacobi,
    CholeskyPanel,
    LuPanel,
    AvoidZeros,
    Reflect,
}

impl Kernel {
    const COUNT: usize = Self::Reflect as usize + 1;

    /// Its name, and the name and the text of its source.
    fn source(self) -> (&'static str, (&'static str, &'static str)) {
        let basic = (
            "basic",
            concat!(
                include_str!("copy.hip"),
                include_str!("report.hip"),
                include_str!("check.hip"),
                include_str!("condition.hip")
            ),
        );
        let panels = ("panels", include_str!("panels.hip"));
        match self {
            Self::Copy => ("copy", basic),
            Self::Measure => ("measure", basic),
            Self::Addresses => ("addresses", basic),
            Self::Check => ("check", basic),
            Self::Norms => ("norms", basic),
            Self::Products => ("products", basic),
            Self::Estimate => ("estimate", basic),
            Self::Jacobi => ("jacobi", ("jacobi", include_str!("jacobi.hip"))),
            Self::CholeskyPanel => ("cholesky_panel", panels),
            Self::LuPanel => ("lu_panel", panels),
            Self::AvoidZeros => ("avoid_zeros", panels),
            Self::Reflect => ("reflect", panels),
        }
    }
}

/// What the kernels of one handle keep.
pub(crate) struct Kernels {
    /// For each of the four types.
    functions: [[OnceLock<HipFunction>; Kernel::COUNT]; 4],
    /// The `progress` of report.hip.
    progress: HipSlice<u64>,
}

impl Kernels {
    pub(crate) fn new(stream: &Arc<HipStream>) -> Result<Self> {
        Ok(Self { functions: Default::default(), progress: stream.alloc_zeros(2)? })
    }
}

/// The `View` of common.hip.
#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
struct View {
    address: usize,
    shape: [usize; 3],
    strides: [usize; 3],
}

impl From<Matrices<'_>> for View {
    fn from(it: Matrices<'_>) -> Self {
        let address = if it.is_empty() { 0 } else { it.address };
        Self {
            address,
            shape: it.shape(),
            strides: [it.row_stride, it.col_stride, it.batch_stride],
        }
    }
}

impl From<Option<Matrices<'_>>> for View {
    fn from(it: Option<Matrices<'_>>) -> Self {
        it.map(Self::from).unwrap_or_default()
    }
}

/// How many of a CPU's cores a pass over some matrices is worth. Waking them takes long, and they then poll
/// for a while, in the way of `faer`'s threads.
fn cores_for(matrices: Matrices<'_>) -> usize {
    let [rows, cols, batch] = matrices.shape();
    // A small matrix costs more than its elements do.
    ((rows * cols + 64) * batch).div_ceil(1 << 19)
}

/// A row of blocks.
fn row_of(blocks: usize, threads: usize) -> LaunchConfig {
    let (grid_dim, block_dim) = ((blocks.min(MAX_BLOCKS) as u32, 1, 1), (threads as u32, 1, 1));
    LaunchConfig { grid_dim, block_dim, shared_mem_bytes: 0 }
}

impl HipSolver {
    fn function(&self, kernel: Kernel, kind: Kind) -> Result<&HipFunction> {
        let slot = &self.inner.kernels.functions[kind as usize][kernel as usize];
        if let Some(function) = slot.get() {
            return Ok(function);
        }
        // With no lock held, as loading a module can wait for the device.
        let (context, (name, (source_name, source))) = (self.stream().context(), kernel.source());
        let options = CompileOptions::new()
            .name("hip-solver.hip")
            .define("REAL", if kind.real() == Kind::F32 { "float" } else { "double" })
            .define("IS_COMPLEX", u8::from(kind.is_complex()))
            .define("PIVOTS", report::PIVOTS)
            .define("RUN", copy::RUN)
            .define("PROBES", PROBES)
            .define("CHECK_THREADS", report::THREADS);
        let compile =
            || context.compile_with([include_str!("common.hip"), source].concat(), &options);
        let module_name = format!("hip-solver's {source_name} kernels for {kind:?}");
        let function = shared_module(context, &module_name, compile)?.load_function(name)?;
        Ok(slot.get_or_init(|| function))
    }

    /// # Safety
    ///
    /// `job` must be the kernel's struct, and all that it makes the kernel touch be in `accesses`.
    unsafe fn launch<'a>(
        &'a self,
        (kernel, kind): (Kernel, Kind),
        config: LaunchConfig,
        accesses: impl IntoIterator<Item = Access<'a>>,
        job: &'a impl Pod,
    ) -> Result<()> {
        let mut launch = self.stream().launch_builder(self.function(kernel, kind)?);
        for access in accesses {
            launch.declare(access);
        }
        // SAFETY: passed on to the caller.
        unsafe { launch.arg(job).launch(config) }
    }
}
