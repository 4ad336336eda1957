//! The device-side headers that let one HIP source compile on every platform, with none on disk.
//!
//! This is a part of `hip-core` and its platforms. Programs have no use for it.

#![forbid(unsafe_code)]

/// A header's name, as it is included, and its text.
pub type Header = (&'static str, &'static str);

macro_rules! files {
    ($folder:literal: $($name:literal),*) => {
        &[$(($name, include_str!(concat!("../include/", $folder, "/", $name)))),*]
    };
}

/// Headers whose contents the prelude already has.
macro_rules! built_in {
    ($($name:literal),*) => { &[$(($name, "\n")),*] };
}

const COMMON: &[Header] = files!("common": "hip_rs/base.h", "hip_rs/narrow.h", "hip_rs/half.h", "hip/hip_bf16.h", "math.h", "cmath");
const GROUPS: &[Header] = files!("common": "hip/hip_cooperative_groups.h");
const RUNTIME: &[Header] = built_in!(
    "hip/hip_runtime.h",
    "hip/hip_runtime_api.h",
    "hip/hip_common.h",
    "hip/hip_fp16.h",
    "hip/hip_vector_types.h",
    "hip/device_functions.h",
    "hip/math_functions.h"
);
/// The host has a real C library, whose own headers serve.
const C_LIBRARY: &[Header] = files!("gpu": "stdint.h", "limits.h", "float.h", "assert.h", "cassert", "cfloat", "climits", "cstddef", "cstdint");
const C_BUILT_IN: &[Header] = built_in!("stddef.h", "stdio.h", "stdlib.h", "string.h", "cstdio");

/// What hiprtc is given.
pub const AMD: &[&[Header]] = &[
    COMMON,
    RUNTIME,
    C_LIBRARY,
    C_BUILT_IN,
    files!("amd": "hip_rs/prelude.h"),
    built_in!("hip/hip_cooperative_groups.h", "hip/hip_bfloat16.h"),
];

/// What NVRTC is given.
pub const NVIDIA: &[&[Header]] =
    &[COMMON, GROUPS, RUNTIME, C_LIBRARY, C_BUILT_IN, files!("nvidia": "hip_rs/prelude.h")];

/// What the host's C++ compiler is given.
pub const HOST: &[&[Header]] = &[
    COMMON,
    GROUPS,
    RUNTIME,
    files!("host": "assert.h", "hip_rs/prelude.h", "hip_rs/atomic.h", "hip_rs/bits.h", "hip_rs/entry.h",
        "hip_rs/fiber.h", "hip_rs/maths.h", "hip_rs/system.h", "hip_rs/vector.h", "hip_rs/wave.h"),
];

/// The lines to put before a source: the prelude, and the name for the compiler's messages.
pub fn preamble(file_name: &str) -> String {
    let name = file_name.replace('\\', "\\\\").replace('"', "\\\"").replace(char::is_control, " ");
    format!("#include <hip_rs/prelude.h>\n#line 1 \"{name}\"\n")
}
