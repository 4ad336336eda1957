//! Realistic HIP kernels, with plain Rust [`reference`](mod@reference) results, for tests, examples
//! and benchmarks. Each source starts by saying how it is launched.

#![forbid(unsafe_code)]

pub mod reference;

macro_rules! sources {
    ($($constant:ident = $name:literal,)*) => {
        $(
            #[doc = concat!("The source of `", $name, "`.\n```c\n", include_str!(concat!("../kernels/", $name, ".hip")), "```")]
            pub const $constant: &str = include_str!(concat!("../kernels/", $name, ".hip"));
        )*

        /// Every HIP source, with the name of its kernel.
        pub const ALL: &[(&str, &str)] = &[$(($name, $constant)),*];
    };
}

sources! {
    BITONIC_SORT = "bitonic_sort",
    BLUR = "blur",
    HALF_AXPY = "half_axpy",
    HISTOGRAM = "histogram",
    LAYER_NORM = "layer_norm",
    MATMUL = "matmul",
    MIX = "mix",
    REDUCE = "reduce",
    SAXPY = "saxpy",
    SCAN = "scan",
    SOFTMAX = "softmax",
    STENCIL = "stencil",
    TRANSPOSE = "transpose",
}

/// [`MIX`] in WGSL, for blocks of 64.
pub const MIX_WGSL: &str = include_str!("../kernels/mix.wgsl");

/// [`SAXPY`] in GLSL, for blocks of 256. Its kernel is `main`.
pub const SAXPY_GLSL: &str = include_str!("../kernels/saxpy.comp");
