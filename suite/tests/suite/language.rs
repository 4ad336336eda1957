//! The kernel language, which must mean the same everywhere.

use crate::prelude::*;

pub(crate) const SOURCE: &str = include_str!("language.hip");

fn check_language(ctx: &Fixture) -> Outcome {
    let (stream, module) = (
        ctx.default_stream(),
        ctx.compile_with(SOURCE, &CompileOptions::new().name("language.hip"))?,
    );
    let mut failures = Vec::new();
    for part in module.hsaco().kernels() {
        let mut failed = stream.alloc_zeros::<i32>(1)?;
        unsafe {
            stream
                .launch_builder(&module.load_function(part)?)
                .arg(&mut failed)
                .arg(&1i32)
                .launch(row(2, 128))
        }?;
        failures.extend(
            Vec::try_from(failed)?
                .into_iter()
                .filter(|&line| line != 0)
                .map(|line| SOURCE.lines().nth(line as usize - 1)),
        );
    }
    assert_eq!((module.hsaco().kernels().len(), failures), (15, vec![]));
    Ok(())
}

#[test]
fn every_part_checks_out() -> Outcome {
    check_language(&needs!(hip))
}

#[test]
fn every_part_checks_out_in_narrow_waves_and_checked() -> Outcome {
    check_language(&needs!(host, |builder| builder.wave_size(32).checking(true)))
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
