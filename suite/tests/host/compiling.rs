//! What the host's driver must accept, and refuse.

use crate::prelude::*;

#[test]
fn launch_bounds_may_be_any_constant() -> Outcome {
    let ctx = needs!(host);
    let source = r#"constexpr int THREADS = 128;
    extern "C" __global__ void __launch_bounds__(THREADS) named(int* out) {}
    template <int N> __global__ void __launch_bounds__(N > 1 ? N : 1, 2) sized(int* out) {}"#;
    let module = ctx.compile_with(source, &CompileOptions::new().name_expression("sized<96>"))?;
    assert_eq!(module.load_function("named")?.max_threads_per_block(), 128);
    assert_eq!(module.load_function("sized<96>")?.max_threads_per_block(), 96);
    Ok(())
}

#[test]
fn a_template_can_declare_dynamic_shared_memory() -> Outcome {
    let source = r#"template <class T> __device__ void last_to_first(T* out) {
        extern __shared__ int stage[];
        stage[threadIdx.x] = threadIdx.x;
        __syncthreads();
        if (threadIdx.x == 0) *out = stage[blockDim.x - 1];
    }
    extern "C" __global__ void k(int* out) { last_to_first(out); }"#;
    for is_sanitizing in [false, true] {
        let ctx = needs!(host, |builder| builder.sanitizing(is_sanitizing));
        let config = LaunchConfig { shared_mem_bytes: 256, ..row(1, 64) };
        assert_eq!(run(&ctx, &compile(&ctx, source)?, "k", config, 1)?, [63]);
    }
    Ok(())
}

#[test]
fn no_macro_of_the_users_reaches_the_entries() -> Outcome {
    let ctx = needs!(host);
    let source = "#define N 42\n#define width 6\n#define hip_rs ?\n#define Level ?\n\
                  extern \"C\" __global__ void k(T* out) { *out = (int)(__any(1) * N) + width; }\n\
                  #define k ?\n#define constexpr ?";
    let module = ctx.compile_with(source, &CompileOptions::new().define("T", "int"))?;
    assert_eq!(run(&ctx, &module, "k", row(1, 1), 1)?, [48]);
    Ok(())
}

#[test]
fn an_initialiser_cannot_hide_from_the_first_pass() -> Outcome {
    let ctx = needs!(host);
    let source = "#ifdef __OPTIMIZE__\n__device__ int x = printf(\"ran\");\n#endif";
    assert_fails(ctx.compile(source), ErrorKind::Compile, &["initialiser"]);
    Ok(())
}

#[test]
fn an_array_of_plain_structs_has_no_initialiser() -> Outcome {
    let source = r#"struct Pair { int x; Pair() = default; __device__ Pair(int x) : x(x) {} };
    __device__ Pair table[2];
    __shared__ float2 stage[2];
    extern "C" __global__ void k(int* out) {
        stage[threadIdx.x].x = table[threadIdx.x].x + 4;
        out[threadIdx.x] = stage[threadIdx.x].x;
    }"#;
    for is_sanitizing in [false, true] {
        let ctx = needs!(host, |builder| builder.sanitizing(is_sanitizing));
        assert_eq!(run(&ctx, &compile(&ctx, source)?, "k", row(1, 2), 2)?, [4, 4]);
    }
    Ok(())
}

#[test]
fn errors_are_those_of_the_source_as_written() -> Outcome {
    let ctx = needs!(host);
    let source =
        "#define TWICE(x) x + x\n__global__ void k() { if (__any(1)) (int)TWICE(missing); }";
    let error = ctx.compile(source).unwrap_err().to_string();
    assert!(error.contains("kernel.hip:2:48") && !error.contains("hip_rs"), "{error}");
    Ok(())
}

#[test]
fn a_source_that_cannot_be_marked_still_runs_with_a_warning() -> Outcome {
    let ctx = needs!(host);
    let source = r#"extern "C" __global__ void k(int* out) {
        goto inside;
        while (*out < 3) { inside: *out += __any(1); }
    }"#;
    let module = ctx.compile(source)?;
    assert!(module.hsaco().log().contains("cannot follow"), "{}", module.hsaco().log());
    assert_eq!(run(&ctx, &module, "k", row(1, 1), 1)?, [3]);
    Ok(())
}

#[test]
fn flags_within_cxx_are_part_of_the_caches_key() -> Outcome {
    let ctx = needs!(host);
    if let Some(expected) = child_input() {
        let module = compile(&ctx, "extern \"C\" __global__ void k(int* out) { *out = _ANSWER; }")?;
        assert_eq!(run(&ctx, &module, "k", row(1, 1), 1)?[0].to_string(), expected);
        return Ok(());
    }
    let cache = tempfile::tempdir().unwrap();
    for answer in ["1", "2"] {
        let mut command = child(test_name!(), answer);
        command.env("CXX", format!("c++ -D_ANSWER={answer}")).env("HIP_RS_CACHE", "1");
        passes(command.env("HIP_RS_CACHE_DIR", cache.path().join("cache")));
    }
    Ok(())
}

#[test]
fn a_client_of_the_c_interface_may_name_an_amd_target() -> Outcome {
    use std::ptr::{null, null_mut};
    let _host = needs!(host);
    let table = hip_host::load_rtc().unwrap();
    for (option, is_accepted) in
        [(c"--offload-arch=gfx942", true), (c"--offload-arch=sm_90", false)]
    {
        let (source, mut program) = (c"__global__ void k() {}".as_ptr(), null_mut());
        let codes = unsafe {
            [
                (table.hiprtcCreateProgram)(&mut program, source, null(), 0, null(), null()),
                (table.hiprtcCompileProgram)(program, 1, [option.as_ptr()].as_ptr()),
                (table.hiprtcDestroyProgram)(&mut program),
            ]
        };
        let succeeded = codes.map(|code| code == hiprtc_sys::hiprtcResult::HIPRTC_SUCCESS);
        assert_eq!(succeeded, [true, is_accepted, true]);
    }
    Ok(())
}

/// The image is version1-waves.hip, built with the headers and flags of the first release. Never edit it.
#[test]
#[cfg(target_arch = "x86_64")]
fn an_image_of_version_1_still_waits_and_shuffles() -> Outcome {
    for is_sanitizing in [false, true] {
        let ctx = needs!(host, |builder| builder.sanitizing(is_sanitizing));
        let code = unsafe { Hsaco::from_bytes(include_bytes!("version1-waves.host").as_slice()) }?;
        assert_eq!(run(&ctx, &ctx.load_module(code)?, "k", row(40, 128), 40)?, [8128; 40]);
    }
    Ok(())
}
