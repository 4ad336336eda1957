//! The kernel language, which must mean the same everywhere.

use crate::prelude::*;

/// Each language's list of portable features, with its number of kernels.
const HIP: (Language, &str, usize) = (Language::Hip, include_str!("language.hip"), 16);
const CUDA: (Language, &str, usize) = (Language::Cuda, include_str!("language.cu"), 10);

fn check_language(ctx: &Fixture, (language, source, parts): (Language, &str, usize)) -> Outcome {
    let stream = ctx.default_stream();
    let module = ctx.compile_with(source, &CompileOptions::new().language(language))?;
    let mut failures = Vec::new();
    for part in module.hsaco().kernels() {
        if ["beyond_the_emulator", "rounding"].contains(&part) && is_slow() {
            note_skipped(
                part,
                &"the emulator gets packed atomics, clamps, rounding and 64-bit counts wrong",
            );
            continue;
        }
        let function = module.load_function(part)?;
        let mut failed = stream.alloc_zeros::<i32>(1)?;
        unsafe {
            stream.launch_builder(&function).arg(&mut failed).arg(&1i32).launch(row(2, 128))
        }?;
        let line = Vec::try_from(failed)?[0] as usize;
        failures.extend(line.checked_sub(1).map(|index| source.lines().nth(index)));
    }
    assert_eq!((module.hsaco().kernels().len(), failures), (parts, vec![]));
    Ok(())
}

#[test]
fn every_part_checks_out() -> Outcome {
    check_language(&needs!(hip), HIP)
}

#[test]
fn every_part_checks_out_in_narrow_waves_and_checked() -> Outcome {
    check_language(&needs!(host, |builder| builder.wave_size(32).checking(true)), HIP)
}

#[test]
fn every_part_of_cuda_checks_out() -> Outcome {
    check_language(&needs!(hip), CUDA)
}

#[test]
fn every_part_of_cuda_checks_out_in_narrow_waves_and_checked() -> Outcome {
    check_language(&needs!(host, |builder| builder.wave_size(32).checking(true)), CUDA)
}

#[test]
fn three_dimensions_reach_every_thread_once() -> Outcome {
    let ctx = needs!(hip);
    let source = r#"extern "C" __global__ void rank(unsigned* out) {
        unsigned block = (blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;
        unsigned at = ((block * blockDim.z + threadIdx.z) * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
        WAIT; out[at] += at;
    }"#;
    for wait in ["", "__syncthreads()"] {
        let rank = ctx
            .compile_with(source, &CompileOptions::new().define("WAIT", wait))?
            .load_function("rank")?;
        let (stream, config) = (
            ctx.default_stream(),
            LaunchConfig { grid_dim: (5, 3, 2), block_dim: (3, 4, 2), shared_mem_bytes: 0 },
        );
        let mut out = stream.alloc_zeros::<u32>(720)?;
        unsafe { stream.launch_builder(&rank).arg(&mut out).launch(config) }?;
        assert_eq!(Vec::try_from(out)?, Vec::from_iter(0..720));
    }
    Ok(())
}

#[test]
fn printf_reaches_standard_output() -> Outcome {
    let ctx = needs!(hip);
    if child_input().is_none() {
        assert!(passes(&mut child(test_name!(), "")).contains("thread 1 says hello 2.50\n"));
        return Ok(());
    }
    let source = r#"extern "C" __global__ void greet() { printf("thread %u says %s %.2f\n", threadIdx.x, "hello", 2.5); }"#;
    unsafe {
        ctx.default_stream()
            .launch_builder(&ctx.compile(source)?.load_function("greet")?)
            .launch(row(1, 2))
    }?;
    ctx.synchronize()
}

#[test]
fn what_the_host_lacks_fails_to_compile() -> Outcome {
    let ctx = needs!(host);
    let lacking = [
        ("__global__ void k(float* x) { *x = tex2D<float>(0, 1, 2); }", "tex2D"),
        ("__global__ void k(int* x) { *x = __builtin_amdgcn_workitem_id_x(); }", "amdgcn"),
        (
            "__device__ int elsewhere(); __global__ void k(int* x) { *x = elsewhere(); }",
            "elsewhere",
        ),
        ("__device__ int counter = printf(\"at load\");", "initialiser"),
        ("__global__ void k(char* x) { __shared__ char big[70000]; *x = big[*x]; }", "70000 bytes"),
    ];
    lacking.into_iter().for_each(|(source, named)| {
        assert_fails(ctx.compile(source), ErrorKind::Compile, &[named])
    });
    Ok(())
}
