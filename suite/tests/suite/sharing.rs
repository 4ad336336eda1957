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
    let refused =
        unsafe { ctx.import_external_memory(&file, 8) }?.map_range::<u32>(2..6).unwrap_err();
    assert_fails(Err::<(), _>(refused.error().clone()), ErrorKind::InvalidInput, &["aligned"]);
    let mut mapped = refused.into_inner().map_range::<u8>(4..7)?;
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

/// A descriptor for `size` bytes that Vulkan allocates on the GPU with this id. Nothing is released.
#[cfg(unix)]
fn export_from_vulkan(uuid: [u8; 16], size: u64) -> Option<std::os::fd::OwnedFd> {
    use ash::{khr::external_memory_fd, vk};
    let opaque = vk::ExternalMemoryHandleTypeFlags::OPAQUE_FD;
    unsafe {
        let entry = Box::leak(Box::new(ash::Entry::load().ok()?));
        let application = vk::ApplicationInfo::default().api_version(vk::API_VERSION_1_1);
        let instance = entry
            .create_instance(
                &vk::InstanceCreateInfo::default().application_info(&application),
                None,
            )
            .ok()?;
        let physical =
            instance.enumerate_physical_devices().ok()?.into_iter().find(|&physical| {
                let mut ids = vk::PhysicalDeviceIDProperties::default();
                instance.get_physical_device_properties2(
                    physical,
                    &mut vk::PhysicalDeviceProperties2::default().push_next(&mut ids),
                );
                ids.device_uuid == uuid
            })?;
        let (queues, extensions) = (
            [vk::DeviceQueueCreateInfo::default().queue_priorities(&[1.0])],
            [external_memory_fd::NAME.as_ptr()],
        );
        let info = vk::DeviceCreateInfo::default()
            .queue_create_infos(&queues)
            .enabled_extension_names(&extensions);
        let device = instance.create_device(physical, &info, None).ok()?;
        let types = instance.get_physical_device_memory_properties(physical).memory_types;
        let local = types
            .iter()
            .position(|kind| kind.property_flags == vk::MemoryPropertyFlags::DEVICE_LOCAL)?;
        let mut export = vk::ExportMemoryAllocateInfo::default().handle_types(opaque);
        let info = vk::MemoryAllocateInfo::default()
            .allocation_size(size)
            .memory_type_index(local as u32)
            .push_next(&mut export);
        let info = vk::MemoryGetFdInfoKHR::default()
            .memory(device.allocate_memory(&info, None).ok()?)
            .handle_type(opaque);
        external_memory_fd::Device::new(&instance, &device)
            .get_memory_fd(&info)
            .ok()
            .map(|fd| std::os::fd::FromRawFd::from_raw_fd(fd))
    }
}

#[test]
#[cfg(unix)]
fn two_imports_of_vulkans_memory_see_each_other() -> Outcome {
    const SIZE: usize = 2 << 20;
    let ctx = needs!(hip);
    let is_real_gpu = ctx.platform() != Platform::Host && !is_slow();
    let Some(fd) = is_real_gpu.then(|| export_from_vulkan(ctx.uuid(), SIZE as u64)).flatten()
    else {
        skip!("needs a GPU that Vulkan has too");
    };
    let stream = ctx.default_stream();
    let mut whole = unsafe { ctx.import_external_memory(&fd, SIZE) }?.map_all::<u32>()?;
    let part = unsafe { ctx.import_external_memory(&fd, SIZE) }?.map_range::<u32>(4096..4104)?;
    stream.memcpy_htod(&[5, 6], &mut whole.slice_mut(1024..))?;
    assert_eq!(stream.clone_dtoh(&part)?, [5, 6]);
    drop((whole, part));
    ctx.synchronize()
}
