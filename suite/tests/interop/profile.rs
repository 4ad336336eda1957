use std::fmt;
use std::process::Command;

use hip_core::{HipContext, Platform, Runtime};
use hip_suite::{Outcome, child, child_input, needs, passes, test_name};

const STAND_IN: &str = r#"
#include <stdio.h>
extern "C" {
void PREFIXMarkA(const char* name) { fprintf(stderr, "[mark %s]", name); }
int PREFIXRangePushA(const char* name) { return fprintf(stderr, "[push %s]", name); }
int PREFIXRangePop() { return fprintf(stderr, "[pop]"); }
}"#;

#[test]
fn ranges_and_marks_reach_each_vendors_library() -> Outcome {
    if let Some(vendor) = child_input() {
        let table = Runtime::get(Platform::Host)?.table();
        let ctx =
            HipContext::on_runtime(unsafe { Runtime::from_table(vendor.parse()?, table) }, 0)?;
        let _step = ctx.profile_range("step");
        drop(ctx.profile_range(format_args!("layer {}", 7)));
        ctx.profile_mark("é\0%s");
        return Ok(());
    }
    let _turn = needs!(host);
    for (vendor, prefix, file) in [
        ("amd", "roctx", "librocprofiler-sdk-roctx.so.1"),
        ("amd", "roctx", "libroctx64.so.4"),
        ("nvidia", "nvtx", "libnvtx3interop.so.1"),
        ("nvidia", "nvtx", "libnvToolsExt.so.1"),
    ] {
        let folder = tempfile::tempdir().unwrap();
        let (source, lib) = (folder.path().join("markers.cpp"), folder.path().join("lib"));
        std::fs::write(&source, STAND_IN.replace("PREFIX", prefix)).unwrap();
        std::fs::create_dir(&lib).unwrap();
        let mut compile = Command::new("c++");
        compile.args(["-shared", "-fPIC", "-o"]).arg(lib.join(file)).arg(source);
        assert!(compile.status().unwrap().success());

        let mut test = child(test_name!(), vendor);
        let printed = passes(test.env("ROCM_PATH", folder.path()).env("CUDA_PATH", folder.path()));
        assert!(printed.contains("[push step][push layer 7][pop][mark é\\0%s][pop]"), "{printed}");
    }
    Ok(())
}

#[test]
fn with_no_library_a_name_is_not_even_formatted() -> Outcome {
    struct Unprintable;

    impl fmt::Display for Unprintable {
        fn fmt(&self, _: &mut fmt::Formatter<'_>) -> fmt::Result {
            panic!("the name was formatted")
        }
    }

    let ctx = needs!(host);
    let _range = ctx.profile_range(Unprintable);
    ctx.profile_mark(Unprintable);
    Ok(())
}
