use crate::prelude::*;

#[test]
fn another_process_opens_a_buffer() -> Outcome {
    if let Some(input) = child_input() {
        let bytes: Vec<_> = input.split(',').map(|byte| byte.parse().unwrap()).collect();
        let stream = HipContext::new(0)?.default_stream();
        let mut shared = unsafe { stream.open_ipc::<u32>(&IpcHandle::from_bytes(&bytes)?) }?;
        assert_eq!(stream.clone_dtoh(&shared)?, [1, 2, 3]);
        stream.fill(&mut shared, 4)?;
        return stream.synchronize();
    }
    assert_fails(IpcHandle::from_bytes(&[0; 64]), ErrorKind::InvalidInput, &["72 bytes"]);
    let ctx = Fixture::new();
    if is_slow() {
        skip!("each process emulates a GPU of its own");
    }
    let buffer = ctx.default_stream().clone_htod(&[1u32, 2, 3])?;
    let bytes: Vec<_> =
        supported!(buffer.ipc_handle()).to_bytes().iter().map(u8::to_string).collect();
    ctx.synchronize()?;
    passes(&mut child(test_name!(), &bytes.join(",")));
    assert_eq!(Vec::try_from(buffer)?, [4; 3]);
    Ok(())
}

#[test]
#[cfg(unix)]
fn a_files_memory_is_imported_and_its_descriptor_left_open() -> Outcome {
    use std::os::unix::fs::FileExt;
    let ctx = needs!(host);
    let file = tempfile::tempfile().unwrap();
    file.write_all_at(&[1, 2, 3, 4, 5, 6, 7, 8], 0).unwrap();
    assert_fails(
        unsafe { ctx.import_external_memory(&file, 9) },
        ErrorKind::InvalidInput,
        &["8 bytes"],
    );
    assert_fails(
        unsafe { ctx.import_external_memory(&file, 8) }?.map_range::<u32>(2..6),
        ErrorKind::InvalidInput,
        &["aligned"],
    );
    let mut mapped = unsafe { ctx.import_external_memory(&file, 8) }?.map_range::<u8>(4..7)?;
    assert_eq!(ctx.default_stream().clone_dtoh(&mapped)?, [5, 6, 7]);
    ctx.default_stream().fill(&mut mapped, 0)?;
    drop(mapped);
    ctx.synchronize()?;
    let mut contents = [9; 8];
    file.read_exact_at(&mut contents, 0).unwrap();
    assert_eq!(contents, [1, 2, 3, 4, 0, 0, 0, 8]);
    Ok(())
}

#[test]
fn a_foreign_stream_and_its_memory_can_be_freed_after_the_drop() -> Outcome {
    let ctx = Fixture::new();
    let (runtime, ours) = (ctx.runtime(), ctx.new_stream()?);
    let mut kept = ours.alloc_zeros::<u8>(4)?;
    let (raw, memory) = (
        result::stream::create(runtime, hipStreamNonBlocking, 0)?,
        result::memory::malloc(runtime, 4)?,
    );
    unsafe {
        result::memory::memset_d8_async(runtime, memory, 7, 4, raw)?;
        let theirs = ctx.borrow_stream(raw)?;
        let view = theirs.borrow_device_ptr::<u8>(memory, 4)?;
        assert_eq!(ours.clone_dtoh(&view)?, [7; 4]);
        theirs.memcpy_dtod(&view, &mut kept)?;
        drop((view, theirs));
        result::stream::destroy(runtime, raw)?;
        result::memory::free(runtime, memory)?;
        assert_fails(
            ctx.borrow_stream(hipStreamPerThread),
            ErrorKind::InvalidInput,
            &["per_thread_stream"],
        );
    }
    assert_eq!(ours.clone_dtoh(&kept)?, [7; 4]);
    Ok(())
}
