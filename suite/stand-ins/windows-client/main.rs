//! Uses both GPU platforms on the Windows machine that `cargo xtask test-windows` makes up.

use std::path::Path;

use hip_core::{Advice, ErrorKind, HipContext, HipError, Hsaco, Location, Origin, Platform};
use hip_launch::prelude::*;
use hip_loader::{Library, RocmLibrary, Search};

fn main() -> Result<(), HipError> {
    amd()?;
    nvidia()?;
    println!("{}\nEvery check passed.", hip_core::diagnose());
    Ok(())
}

fn amd() -> Result<(), HipError> {
    // HIP 5's DLL comes first on the path.
    let ctx = HipContext::new_gpu(0)?;
    let Origin::Library(runtime) = ctx.runtime().origin() else { panic!("{ctx:?} is not AMD's") };
    assert!(runtime.is_absolute() && runtime.ends_with("driver/amdhip64_7.dll"), "{runtime:?}");

    // The runtime loads the driver's comgr, which does not know this GPU. hiprtc's own does.
    // SAFETY: the stand-ins have no initialisers.
    unsafe { Library::open(Path::new("amd_comgr_3.dll")) }?;
    let reduce =
        ctx.compile("// The stand-in gives `reduce` for this.")?.load_function("reduce")?;
    let stream = ctx.new_stream()?;
    let (mut total, values) = (stream.alloc_zeros::<f32>(1)?, stream.clone_htod(&[1f32, 2.0])?);
    let config = LaunchConfig::for_function(&reduce, 2)?;
    // SAFETY: the stand-in runs no kernel.
    unsafe { stream.launch_builder(&reduce).arg(&mut total).arg(&values).arg(&2).launch(config) }?;
    assert_eq!(stream.clone_dtoh(&values)?, [1.0, 2.0]);

    // A loaded DLL is found under a name that carries a minor version, with no folder to look in.
    // SAFETY: as above.
    unsafe {
        let elsewhere = std::env::temp_dir().join("rocy0604.dll");
        std::fs::copy(runtime, &elsewhere).expect("copying a DLL");
        Library::open(&elsewhere)?;
        Search::new("rocy", &[], "").find(Ok)?;
    }

    let rocx = RocmLibrary { stem: "rocx", majors: &[], marker: "rocx_create", remedy: "" };
    // SAFETY: as above.
    let refusal = unsafe { rocx.find(Some(runtime), Ok) }.unwrap_err().to_string();
    assert!(refusal.contains("librocx.dll links HIP 6"), "{refusal}");

    let unified = ctx.alloc_unified::<u8>(1)?;
    let hints =
        [unified.advise(Advice::ReadMostly(true)), unified.prefetch(Location::Host, &stream)];
    assert_eq!(hints.map(|it| it.map_err(|error| error.kind())), [Err(ErrorKind::Unsupported); 2]);

    // SAFETY: the stand-in takes any handle.
    let import = unsafe { ctx.import_external_memory(std::io::stdout(), 8) }?;
    assert_eq!(stream.clone_dtoh(&import.map_range::<u8>(6..8)?)?, [7, 8]);
    ctx.synchronize()
}

fn nvidia() -> Result<(), HipError> {
    const PTX: &[u8] =
        b".version 8.0\r\n.target sm_80\r\n.visible .entry k(.param .u32 a) { ret; }\r\n";
    let ctx = HipContext::on_platform(Platform::Nvidia, 1)?;
    let stream = ctx.default_stream();
    assert_eq!(stream.clone_dtoh(&stream.clone_htod(&[5u8])?)?, [5]);
    // SAFETY: the text is a kernel that does nothing.
    unsafe {
        let kernel = ctx.load_module(Hsaco::from_bytes(PTX)?)?.load_function("k")?;
        stream.launch_builder(&kernel).arg(&1u32).launch(LaunchConfig::for_num_elems(1))?;
    }
    ctx.synchronize()
}
