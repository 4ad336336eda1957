//! AMD's tables on the CPU. Each call becomes a closure on its stream, which uses all cores.
//!
//! `blas` and `lt` turn the C arguments into the jobs of `product` and `vector`. Those compute in one
//! of four wide types, and `lines` converts between that and whatever the buffers hold. `routines` does
//! the same for `triangles`. `elementwise` and `searches` stand in for kernels of ours.

mod blas;
mod elementwise;
mod lines;
mod lt;
mod product;
mod routines;
mod searches;
mod sums;
mod triangles;
mod vector;

use std::sync::LazyLock;

use super::{Backend, Extras, Found, Rules};
use crate::element::Float8Encoding;

pub(super) fn load() -> Backend {
    static BLAS: LazyLock<rocblas_sys::Table> = LazyLock::new(blas::table);
    static LT: LazyLock<hipblaslt_sys::Table> = LazyLock::new(lt::table);
    Backend {
        blas: Found::blas("host BLAS", Ok((&BLAS, None))),
        lt: Found::lt("host BLASLt", Ok((&LT, None))),
        rules: Rules { float8_encoding: Some(Float8Encoding::Ocp), ..Rules::NONE },
        extras: Extras {
            add: Some(elementwise::add),
            check_diagonal: Some(searches::check_diagonal),
            find_largest: Some(searches::find_largest),
            gemm_grouped: None,
        },
    }
}
