//! Kernels of our own, for what the libraries lack or get wrong. Each is compiled on first use.

mod diagonal;
mod largest;
mod norm;
mod products;
mod sum;

use std::sync::{Arc, OnceLock};

use hip_core::{Access, CompileOptions, HipContext, HipFunction, Result};
use hip_launch::prelude::*;
use hip_library::shared_module;
#[cfg(feature = "host")]
pub(crate) use sum::Strided;
pub(crate) use {
    diagonal::{Diagonals, SideStream},
    largest::Search,
    sum::{Sum, Terms},
};

use crate::element::Kind;
use crate::handle::HipBlas;

const BLOCK_SIZE: u32 = 256;

/// A kernel, and the types that it is compiled for.
#[derive(Clone, Copy, Debug)]
enum Variant {
    Pack { from: Kind, to: Kind },
    Finish { sum: Kind, out: Kind },
    Norm { part: Kind },
    Largest { element: Kind },
    Diagonal { element: Kind },
    Sum { element: Kind, is_outer: bool },
}

/// The variants that a handle has used, by their indices.
pub(crate) struct Kernels(Box<[OnceLock<HipFunction>]>);

impl Default for Kernels {
    fn default() -> Self {
        Self(vec![OnceLock::new(); Variant::COUNT].into())
    }
}

impl Variant {
    const COUNT: usize = (5 + 2 * Kind::COUNT) * Kind::COUNT;

    #[inline]
    fn index(self) -> usize {
        let (row, kind) = match self {
            Self::Norm { part } => (0, part),
            Self::Largest { element } => (1, element),
            Self::Diagonal { element } => (2, element),
            Self::Sum { element, is_outer } => (3 + usize::from(is_outer), element),
            Self::Pack { from, to } => (5 + from as usize, to),
            Self::Finish { sum, out } => (5 + Kind::COUNT + sum as usize, out),
        };
        row * Kind::COUNT + kind as usize
    }

    fn source(self) -> (&'static str, CompileOptions) {
        let options = CompileOptions::new().name("hip-blas.hip");
        let products = include_str!("products.hip");
        let of_parts = |options: CompileOptions, element: Kind| {
            let (part, parts) = (name_in_c(element.real()), element.size() / element.real().size());
            options.define("PART", part).define("PARTS", parts).define("BLOCK_SIZE", BLOCK_SIZE)
        };
        match self {
            Self::Pack { from, to } => {
                let options = options.define("PACK_BYTES", from.size());
                let (mantissa_bits, bias, is_nan, is_infinite) = match from {
                    _ if from == to => return (products, options),
                    Kind::E4M3 => (3, 7, "((bits&127)==127)", "0"),
                    Kind::E5M2 => (2, 15, "((bits&127)>124)", "((bits&127)==124)"),
                    Kind::E4M3Fnuz => (3, 8, "(bits==128)", "0"),
                    Kind::E5M2Fnuz => (2, 16, "(bits==128)", "0"),
                    _ => unreachable!("only 8-bit floats are converted"),
                };
                let options = options.define("MANTISSA_BITS", mantissa_bits).define("BIAS", bias);
                (products, options.define("IS_NAN", is_nan).define("IS_INFINITE", is_infinite))
            }
            Self::Finish { sum, out } => {
                let wide = if out == Kind::I32 { "Integer" } else { name_in_c(out.accumulator()) };
                let options = options.define("SUM", name_in_c(sum)).define("OUT", name_in_c(out));
                (
                    products,
                    options.define("WIDE", wide).define("IS_INTEGER", u8::from(out == Kind::I32)),
                )
            }
            Self::Norm { part } => (include_str!("norm.hip"), of_parts(options, part)),
            Self::Largest { element } => (include_str!("largest.hip"), of_parts(options, element)),
            Self::Diagonal { element } => {
                (include_str!("diagonal.hip"), of_parts(options, element))
            }
            Self::Sum { element, is_outer } => {
                let options = options.define("IS_OUTER_PRODUCT", is_outer);
                let options = options.define("TILE", sum::tile_side(element));
                (include_str!("sum.hip"), of_parts(options, element))
            }
        }
    }
}

fn name_in_c(kind: Kind) -> &'static str {
    match kind {
        Kind::F16 => "__half",
        Kind::Bf16 => "__hip_bfloat16",
        Kind::F32 => "float",
        Kind::F64 => "double",
        Kind::I32 => "int",
        _ => unreachable!("{kind:?} is no real output"),
    }
}

impl Kernels {
    #[inline]
    fn get(&self, context: &Arc<HipContext>, variant: Variant) -> Result<&HipFunction> {
        self.0[variant.index()].get().map_or_else(|| self.load(context, variant), Ok)
    }

    #[cold]
    fn load(&self, context: &Arc<HipContext>, variant: Variant) -> Result<&HipFunction> {
        // With no lock held, as loading a module can wait for the device.
        let (source, options) = variant.source();
        let name = format!("hip-blas's kernel {variant:?}");
        let module = shared_module(context, &name, || context.compile_with(source, &options))?;
        let function = module.load_function("kernel")?;
        Ok(self.0[variant.index()].get_or_init(|| function))
    }
}

impl HipBlas {
    /// # Safety
    ///
    /// `job` must be the variant's struct, and all that it makes the kernel touch be in `accesses`.
    unsafe fn launch(
        &self,
        variant: Variant,
        blocks: usize,
        accesses: &[Access<'_>],
        job: &impl bytemuck::Pod,
    ) -> Result<()> {
        let function = self.inner.kernels.get(self.stream().context(), variant)?;
        let mut launch = self.stream().launch_builder(function);
        for access in accesses {
            launch.declare(*access);
        }
        let (grid_dim, block_dim) = ((blocks as u32, 1, 1), (BLOCK_SIZE, 1, 1));
        // SAFETY: passed on to the caller.
        unsafe { launch.arg(job).launch(LaunchConfig { grid_dim, block_dim, shared_mem_bytes: 0 }) }
    }
}
