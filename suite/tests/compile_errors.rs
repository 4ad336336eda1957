//! Programs that must not compile. Each has a twin that does, and its own error.

use std::path::PathBuf;
use std::process::Command;
use std::{env, fs};

const PRELUDE: &str = "#![allow(warnings)]
use hip_launch::hip_core::{self, raw::*, *};
use hip_launch::prelude::*;
use std::sync::Arc;
type Scale = Kernel<(Out<f32>, In<f32>, f32)>;
fn is_send(_: impl Send) {}";

const PARAMETERS: &str = "stream: Arc<HipStream>, function: HipFunction, scale: Scale, config: LaunchConfig, \
    mut x: HipSlice<f32>, mut y: HipSlice<f32>, ints: HipSlice<i32>";

/// A function's body with `@` in it, what is right there, what is wrong, and part of the error.
const CASES: &[[&str; 4]] = &[
    ["stream.alloc_zeros::<@>(1);", "u8", "bool", "`bool` cannot be an element of a device buffer"],
    [
        "stream.alloc_zeros::<@>(1);",
        "[u32; 2]",
        "(u8, u32)",
        "cannot be an element of a device buffer",
    ],
    ["let view = x.slice(1..); drop(@); stream.clone_dtoh(&view);", "y", "x", "E0505"],
    ["stream.memcpy_dtod(&x.slice(..2), &mut @.slice_mut(1..));", "y", "x", "E0502"],
    ["stream.launch_builder(&function).arg(&mut x).arg(&@).launch(config);", "y", "x", "E0502"],
    [
        "stream.launch_builder(&function).arg(&@);",
        "[1.0f32]",
        "vec![1.0f32]",
        "`Vec<f32>` cannot be passed to a kernel by `&`",
    ],
    ["let x = Arc::new(x); stream.launch_builder(&function).arg(@);", "&*x", "&x", "as `&*arc`"],
    [
        "stream.launch_builder(&function).arg(@);",
        "&1.0f32",
        "1.0f32",
        "`f32` is not a kernel argument",
    ],
    [
        "stream.launch_builder(&function).arg(@ 1u32);",
        "&",
        "&mut",
        "`u32` cannot be passed to a kernel by `&mut`",
    ],
    [
        "scale.launch(&stream, config, (@ y, &x, 1.0f32));",
        "&mut",
        "&",
        "cannot be passed for the kernel's parameter",
    ],
    [
        "scale.launch(&stream, config, (&mut y, &@, 1.0f32));",
        "x",
        "ints",
        "HipSlice<i32>` cannot be passed for",
    ],
    [
        "scale.launch(&stream, config, (&mut y, &x, @));",
        "1.0f32",
        "1.0f64",
        "the kernel's parameter `f32`",
    ],
    [
        "scale.launch(&stream, config, (&mut y, &x, @));",
        "1.0f32",
        "",
        "are not the arguments of a kernel",
    ],
    ["is_send(x.device_ptr(&stream).unwrap().@);", "0", "1", "cannot be sent between threads"],
    [
        "let mut fields = ArgStruct::new(); fields.arg(&x); drop(@); stream.launch_builder(&function).arg(&fields);",
        "y",
        "x",
        "E0505",
    ],
    [
        "struct Liar; impl @ for Liar { fn len(&self) -> usize { 9 } } trait Own { fn len(&self) -> usize; }",
        "Own",
        "HostSlice<u8>",
        "sealed",
    ],
    [
        "struct Liar; impl @ for Liar { fn len(&self) -> usize { 9 } fn stream(&self) -> &Arc<HipStream> { loop {} } } \
         trait Own { fn len(&self) -> usize; fn stream(&self) -> &Arc<HipStream>; }",
        "Own",
        "DeviceSlice<u8>",
        "sealed",
    ],
];

/// The compiler's errors for functions with these bodies, which are empty if they compile.
fn errors(bodies: impl IntoIterator<Item = String>) -> String {
    let dependencies = PathBuf::from(env::args_os().next().unwrap()).with_file_name("");
    let is_launch = |path: &PathBuf| {
        let name = path.file_name().unwrap().to_string_lossy();
        name.starts_with("libhip_launch-") && name.ends_with(".rlib")
    };
    let libraries =
        fs::read_dir(&dependencies).unwrap().map(|entry| entry.unwrap().path()).filter(is_launch);
    let newest = libraries.max_by_key(|path| path.metadata().unwrap().modified().unwrap()).unwrap();

    let function = |(body, index)| format!("unsafe fn case{index}({PARAMETERS}) {{\n{body}\n}}\n");
    let functions: String = bodies.into_iter().zip(0..).map(function).collect();
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("cases.rs"), format!("{PRELUDE}\n{functions}")).unwrap();
    let mut rustc = Command::new("rustc");
    rustc
        .args(["--edition=2024", "--crate-type=lib", "--emit=metadata", "--out-dir"])
        .arg(folder.path());
    rustc.arg("-L").arg(dependencies).arg(format!("--extern=hip_launch={}", newest.display()));
    let output = rustc.arg(folder.path().join("cases.rs")).output().unwrap();
    String::from_utf8_lossy(&output.stderr).into_owned()
}

#[test]
fn each_twin_compiles() {
    assert_eq!(errors(CASES.iter().map(|[body, right, ..]| body.replace('@', right))), "");
}

#[test]
fn each_mistake_gets_its_own_readable_error() {
    let mut unreadable = String::new();
    for [body, _, wrong, expected] in CASES {
        let errors = errors([body.replace('@', wrong)]);
        let headline = errors.lines().next().unwrap_or_default();
        if !errors.contains(expected) || headline.contains("Pod") || headline.contains("NoUninit") {
            unreadable += &format!("no {expected:?} in:\n{errors}\n");
        }
    }
    assert!(unreadable.is_empty(), "{unreadable}");
}
