//! The GPU vendors' real compilers and libraries, which need no GPU. `cargo xtask test-rocm` supplies
//! ROCm, and `CUDA_PATH` NVRTC.

use hip_core::{CompileOptions, Compiler, ErrorKind, HipContext, Hsaco, Platform, Runtime};
use hip_suite::{Outcome, assert_fails, skip};

const LANGUAGE: &str = include_str!("suite/language.hip");

fn compile(target: &str, source: &str) -> Outcome<Hsaco> {
    Compiler::for_target(target)?.compile(source, &CompileOptions::new().cache(false))
}

/// Skips the test unless the target's compiler is installed.
macro_rules! needs_compiler {
    ($target:expr) => {
        match compile($target, "") {
            Err(error)
                if error.kind() == ErrorKind::Load
                    && std::env::var_os("HIP_RS_TEST_ROCM")
                        .is_none_or(|_| !$target.starts_with("gfx")) =>
            {
                skip!(error)
            }
            outcome => drop(outcome?),
        }
    };
}

fn compiles_every_kernel(target: &str) -> Outcome {
    needs_compiler!(target);
    for (name, source) in hip_test_kernels::ALL {
        let code = compile(target, source)?;
        assert_eq!((code.kernels(), code.targets(), code.log()), (vec![*name], vec![target], ""));
    }
    assert_eq!(compile(target, LANGUAGE)?.kernels().len(), 15);
    Ok(())
}

#[test]
fn every_kernel_compiles_for_gfx942() -> Outcome {
    compiles_every_kernel("gfx942")
}

#[test]
fn every_kernel_compiles_for_gfx1100() -> Outcome {
    compiles_every_kernel("gfx1100")
}

#[test]
fn every_kernel_compiles_for_sm_90() -> Outcome {
    compiles_every_kernel("sm_90")
}

#[test]
fn a_target_that_rocm_does_not_know_is_an_error_and_not_a_crash() -> Outcome {
    needs_compiler!("gfx942");
    for target in ["", "gfx9999", "GFX942", "gfx942 "] {
        assert_fails(compile(target, ""), ErrorKind::InvalidInput, &["gfx1100", "newer"]);
    }
    for target in
        ["gfx90a:bogus+", "gfx90a:", "gfx90a:xnack", "gfx90a:xnack+:xnack-", "gfx1100:xnack+"]
    {
        assert_fails(compile(target, ""), ErrorKind::InvalidInput, &["feature"]);
    }
    // Whether these compile depends on the release.
    for target in ["gfx950", "gfx11-generic", "gfx9-4-generic", "gfx90a:xnack-:sramecc+"] {
        assert!(compile(target, hip_test_kernels::SAXPY).map_or_else(
            |error| error.to_string().contains(target),
            |code| code.kernels() == ["saxpy"]
        ));
    }
    Ok(())
}

#[test]
fn the_cache_keeps_targets_apart_and_a_bundle_holds_them_all() -> Outcome {
    needs_compiler!("gfx942");
    let (cache, targets) =
        (tempfile::tempdir().unwrap(), ["gfx90a:xnack+", "gfx90a:xnack-", "gfx1100"]);
    let options = CompileOptions::new().cache(true).cache_dir(cache.path());
    let build =
        |target: &&str| Compiler::for_target(target)?.compile(hip_test_kernels::SAXPY, &options);
    for _ in 0..2 {
        let bundle = Hsaco::bundle(&targets.iter().map(build).collect::<Outcome<Vec<_>>>()?)?;
        // SAFETY: the bytes have just come from the compiler.
        assert_eq!(unsafe { Hsaco::from_bytes(bundle.as_bytes()) }?.targets(), targets);
    }
    Ok(())
}

#[test]
fn real_rocm_with_no_gpu_has_no_device() -> Outcome {
    if std::env::var_os("HIP_RS_TEST_ROCM").is_none_or(|release| release == "5")
        || hip_suite::is_slow()
    {
        skip!("needs `cargo xtask test-rocm` with ROCm 6 or 7, and no GPU");
    }
    let library = hip_sys::library()?;
    assert_eq!(library.table().supports("hipLaunchKernelExC"), library.version().0 == 7);
    assert!(
        library.table().supports("hipModuleLaunchKernel")
            && hiprtc_sys::load()?.supports("hiprtcCompileProgram")
    );
    assert_eq!(Runtime::get(Platform::Amd)?.device_count()?, 0);
    assert_fails(HipContext::on_platform(Platform::Amd, 0), ErrorKind::NoDevice, &["amd"]);
    let error = hip_core::result::memory::malloc(Runtime::get(Platform::Amd)?, 1).unwrap_err();
    assert!(
        error.kind() == ErrorKind::NoDevice && error.to_string().contains("hipErrorNoDevice"),
        "{error}"
    );
    Ok(())
}

#[test]
fn hip_5_is_refused_by_name() -> Outcome {
    if std::env::var_os("HIP_RS_TEST_ROCM").is_none_or(|release| release != "5") {
        skip!("needs `cargo xtask test-rocm 5`");
    }
    assert_fails(
        Runtime::get(Platform::Amd),
        ErrorKind::Load,
        &["is HIP 5", "install ROCm 6 or later"],
    );
    assert!(hip_core::diagnose().to_string().contains("is HIP 5"));
    Ok(())
}

#[test]
fn the_workspaces_own_stand_in_is_never_taken_for_rocm() {
    let beside_rlib = |library: &hip_sys::Library| library.path().with_extension("rlib").exists();
    assert!(!hip_sys::library().is_ok_and(beside_rlib));
}
