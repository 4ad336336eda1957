use crate::prelude::*;

#[test]
fn a_device_describes_itself() -> Outcome {
    let ctx = Fixture::new();
    assert!(!ctx.name().is_empty() && !ctx.gfx_arch().contains(':'));
    assert!(ctx.gfx_target().starts_with(&ctx.gfx_arch()));
    assert_eq!(
        ctx.attribute(hipDeviceAttribute_t::hipDeviceAttributeWarpSize)? as u32,
        ctx.warp_size()
    );
    let most = ctx.attribute(hipDeviceAttribute_t::hipDeviceAttributeMaxThreadsPerBlock)?;
    assert_eq!(most as u32, ctx.launch_limits().max_threads_per_block);
    let (free, total) = ctx.mem_get_info()?;
    assert!(0 < free && free <= total && ctx.total_mem() > 0);
    assert!(
        ctx.driver_version()? > 0 && ctx.runtime_version()? > 0 && ctx.compute_capability().0 > 0
    );
    assert_eq!(ctx.pci_bus_id().len(), "0000:00:00.0".len());
    assert_fails(
        ctx.attribute(hipDeviceAttribute_t::hipDeviceAttributeHdpMemFlushCntl),
        ErrorKind::InvalidInput,
        &["pointer"],
    );
    Ok(())
}

#[test]
fn settings_are_kept() -> Outcome {
    let ctx = Fixture::new();
    let before = ctx.get_limit(hipLimit_t::hipLimitStackSize)?;
    ctx.set_limit(hipLimit_t::hipLimitStackSize, 2048)?;
    assert_eq!(ctx.get_limit(hipLimit_t::hipLimitStackSize)?, 2048);
    ctx.set_limit(hipLimit_t::hipLimitStackSize, before)?;
    ctx.set_cache_config(hipFuncCache_t::hipFuncCachePreferNone)?;
    assert_eq!(ctx.get_cache_config()?, hipFuncCache_t::hipFuncCachePreferNone);
    ctx.set_blocking_synchronize()?;
    assert_eq!(
        result::device::flags(ctx.runtime())? & hipDeviceScheduleMask,
        hipDeviceScheduleBlockingSync
    );
    result::device::set_flags(ctx.runtime(), hipDeviceScheduleAuto)
}

#[test]
fn a_device_has_one_context() -> Outcome {
    let ctx = Fixture::new();
    let again = HipContext::on_platform(ctx.platform(), ctx.ordinal())?;
    assert!(Arc::ptr_eq(&ctx, &again));
    assert_eq!(ctx.default_stream(), again.default_stream());
    assert_eq!(HipContext::current_device()?, ctx.ordinal());
    Ok(())
}

#[test]
fn an_ordinal_is_never_truncated() -> Outcome {
    let _ctx = Fixture::new();
    assert!(HipContext::device_count()? > 0);
    assert_fails(HipContext::new(1 << 32), ErrorKind::NoDevice, &["4294967296"]);
    Ok(())
}

#[test]
fn an_unknown_code_is_kept_and_printed() {
    let error = Fixture::new().runtime().check("hipNovel", hipError_t(9999)).unwrap_err();
    assert_eq!((error.code(), error.call()), (Some(hipError_t(9999)), Some("hipNovel")));
    assert!(error.to_string().starts_with("hipNovel failed with code 9999"), "{error}");
}

#[test]
fn a_missing_function_fails_alone() -> Outcome {
    let ctx = needs!(host);
    let mut table = *ctx.runtime().table();
    table.hipMemPoolCreate = Table::UNSUPPORTED.hipMemPoolCreate;
    let older = HipContext::on_runtime(
        unsafe { Runtime::from_table(Platform::Host, Box::leak(Box::new(table))) },
        ctx.ordinal(),
    )?;
    assert_fails(older.new_mem_pool(), ErrorKind::Unsupported, &["hipMemPoolCreate"]);
    let buffer = older.default_stream().clone_htod(&[5u8])?;
    assert_fails(
        ctx.default_stream().clone_dtoh(&buffer),
        ErrorKind::InvalidInput,
        &["another runtime"],
    );
    assert_eq!(Vec::try_from(buffer)?, [5]);
    Ok(())
}

#[test]
fn peer_access_can_be_enabled_twice_and_leaves_no_last_error() -> Outcome {
    let ctx = Fixture::new();
    let Some(peer) = ctx.second() else { skip!("needs two devices") };
    supported!(ctx.enable_peer_access(&peer));
    unsafe { ctx.disable_peer_access(&peer) }?;
    let (mix, stream) = (Mix::load(&ctx)?, ctx.default_stream());
    let (mut near, far) =
        (stream.alloc_zeros::<u32>(4)?, peer.default_stream().clone_htod(&[1, 2, 3, 4])?);
    assert_fails(
        mix.run(&stream, &mut near, &far, 0),
        ErrorKind::InvalidLaunch,
        &["mix", "enable_peer_access"],
    );
    ctx.enable_peer_access(&peer)?;
    ctx.enable_peer_access(&peer)?;
    assert_eq!(unsafe { (ctx.runtime().table().hipPeekAtLastError)() }, hipError_t::hipSuccess);
    mix.run(&stream, &mut near, &far, 0)?;
    assert_eq!(stream.clone_dtoh(&near)?, [1, 2, 3, 4]);
    Ok(())
}

#[test]
fn a_drop_leaves_the_current_device_alone() -> Outcome {
    let ctx = Fixture::new();
    let Some(other) = ctx.second() else { skip!("needs two devices") };
    let stream = other.new_stream()?;
    let handles =
        (stream.record_event(None)?, stream.alloc_zeros::<u8>(1)?, stream, other.new_event(None)?);
    ctx.bind_to_thread()?;
    drop(handles);
    drop(other);
    assert_eq!(HipContext::current_device()?, ctx.ordinal());
    Ok(())
}

#[test]
fn reset_needs_the_last_handle_and_leaves_a_working_device() -> Outcome {
    if child_input().is_none() {
        passes(&mut child(test_name!(), ""));
        return Ok(());
    }
    let buffer = HipContext::new(0)?.default_stream().clone_htod(&[1u8])?;
    assert_fails(unsafe { HipContext::new(0)?.reset() }, ErrorKind::InUse, &["drop its streams"]);
    assert_eq!(Vec::try_from(buffer)?, [1]);
    unsafe { HipContext::new(0)?.reset() }?;
    assert_eq!(Vec::try_from(HipContext::new(0)?.default_stream().clone_htod(&[2u8])?)?, [2]);
    Ok(())
}

#[test]
fn the_doctor_lists_devices_and_paths_tried() {
    if child_input().is_none() {
        return drop(passes(&mut child(test_name!(), "")));
    }
    let diagnosis = diagnose();
    assert_eq!(diagnosis.choice.as_ref().unwrap().0, platform());
    let text = diagnosis.to_string();
    assert!(text.contains(&HipContext::new(0).unwrap().name()), "{text}");
    for report in &diagnosis.platforms[..2] {
        assert!(
            report.library.is_some()
                || report.devices.as_ref().is_err_and(|error| error.to_string().contains("Tried:"))
        );
    }
}

#[test]
fn the_hosts_variables_are_read_and_checked() -> Outcome {
    let Some(input) = child_input() else {
        let _ctx = needs!(host);
        passes(child(test_name!(), "").envs([
            ("HIP_RS_HOST_DEVICES", "3"),
            ("HIP_RS_HOST_WAVE_SIZE", "32"),
            ("HIP_RS_CHECK", "1"),
        ]));
        for name in [
            "HIP_RS_HOST_DEVICES",
            "HIP_RS_HOST_WAVE_SIZE",
            "HIP_RS_CHECK",
            "HIP_RS_STAGING",
            "HIP_PLATFORM",
        ] {
            passes(child(test_name!(), name).env(name, "plenty"));
        }
        return Ok(());
    };
    if !input.is_empty() {
        let error = HipContext::new(0).unwrap_err().to_string();
        assert!(error.contains(&input) && error.contains("plenty"), "{error}");
        return Ok(());
    }
    let ctx = HipContext::new(2)?;
    assert_eq!((HipContext::device_count()?, ctx.warp_size()), (3, 32));
    assert_eq!(Vec::try_from(unsafe { ctx.default_stream().alloc::<u8>(2) }?)?, [0xff; 2]);
    Ok(())
}

/// Compiles only while every handle can be shared and shown.
#[allow(dead_code)]
struct Shareable<T: Send + Sync + std::fmt::Debug>(T);

#[allow(dead_code, clippy::type_complexity)]
struct Handles(
    Shareable<(
        HipContext,
        HipStream,
        HipEvent,
        HipGraph,
        HipModule,
        HipFunction,
        Hsaco,
        Compiler,
        HipMemPool,
        HipError,
    )>,
    Shareable<(
        HipSlice<u8>,
        HipView<'static, u8>,
        HipViewMut<'static, u8>,
        HipUnifiedSlice<u8>,
        PinnedHostSlice<u8>,
    )>,
    Shareable<(ExternalMemory, Completion, Download<u8>, Kernel<(In<u8>,)>, IpcHandle, Diagnosis)>,
);
