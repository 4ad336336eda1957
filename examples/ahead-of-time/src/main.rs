//! Runs a kernel that `build.rs` compiled and embedded. The program has no compiler in it.

use hip_core::{HipContext, HipError, Hsaco};
use hip_launch::prelude::*;

const CODE: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/square.hsaco"));

fn main() -> Result<(), HipError> {
    // SAFETY: our own build made these bytes.
    let code = unsafe { Hsaco::from_bytes(CODE) }?;
    let ctx = HipContext::new(0)?;
    let square = Kernel::<(Out<i32>, i32)>::load(&ctx.load_module(&code)?, "square")?;

    let stream = ctx.default_stream();
    let mut x = stream.clone_htod(&[2, 3, 4])?;
    // SAFETY: the kernel touches the first `n` elements.
    unsafe { square.launch(&stream, LaunchConfig::for_num_elems(3), (&mut x, 3)) }?;
    assert_eq!(stream.clone_dtoh(&x)?, [4, 9, 16]);
    println!("ran on {}, from a bundle for {}", ctx.gfx_arch(), code.targets().join(", "));
    Ok(())
}
