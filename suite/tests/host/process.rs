//! The host platform as a part of its process.
#![cfg(target_os = "linux")]

use crate::prelude::*;

unsafe extern "C" {
    fn fork() -> i32;
    fn waitpid(process: i32, status: *mut i32, options: i32) -> i32;
    fn alarm(seconds: u32) -> u32;
    fn _exit(status: i32) -> !;
    fn mincore(address: usize, size: usize, pages: *mut u8) -> i32;
}

#[test]
fn a_forked_child_gets_an_error() -> Outcome {
    let ctx = needs!(host);
    // In a process of its own, no other test's thread holds a lock at the fork.
    if child_input().is_none() {
        passes(&mut child(test_name!(), ""));
        return Ok(());
    }
    let stream = ctx.default_stream();
    let buffer = stream.clone_htod(&[1, 2, 3])?;
    stream.synchronize()?;
    let mut status = -1;
    unsafe {
        match fork() {
            0 => {
                alarm(20);
                let error = stream.clone_dtoh(&buffer).err().map(|error| error.to_string());
                drop(buffer);
                _exit(i32::from(!error.is_some_and(|text| text.contains("forked"))))
            }
            process => waitpid(process, &mut status, 0),
        };
    }
    assert_eq!(status, 0);
    assert_eq!(stream.clone_dtoh(&buffer)?, [1, 2, 3]);
    Ok(())
}

#[test]
fn an_untouched_allocation_is_not_resident() -> Outcome {
    const SIZE: usize = 64 << 20;
    let ctx = needs!(host);
    let buffer = unsafe { ctx.default_stream().alloc::<u8>(SIZE) }?;
    let start = buffer.read_access().ptr().addr().next_multiple_of(1 << 16);
    let mut pages = vec![0; SIZE >> 12];
    assert_eq!(unsafe { mincore(start, SIZE - (1 << 16), pages.as_mut_ptr()) }, 0);
    assert_eq!(pages.iter().filter(|&&page| page & 1 == 1).count(), 0);
    Ok(())
}
