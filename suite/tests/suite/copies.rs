use crate::prelude::*;

fn pattern(len: usize) -> Vec<u32> {
    (0..len as u32).map(|at| at.wrapping_mul(0x9e37_79b9)).collect()
}

#[test]
fn the_destination_may_be_longer_but_not_shorter() -> Outcome {
    let ctx = Fixture::new();
    let stream = ctx.default_stream();
    let (mut long, short) =
        (stream.clone_htod(&vec![9i64; 4])?, stream.clone_htod(&[1i64, 2][..])?);
    stream.memcpy_htod(&[5, 6, 7], &mut long)?;
    stream.memcpy_dtod(&short, &mut long)?;
    let mut host = [0; 5];
    stream.memcpy_dtoh(&long, &mut host)?;
    assert_eq!(host, [1, 2, 7, 9, 0]);
    assert_fails(
        stream.memcpy_htod(&host, &mut long),
        ErrorKind::InvalidInput,
        &["5 elements", "only 4"],
    );
    assert_fails(stream.memcpy_dtoh(&long, &mut host[..3]), ErrorKind::InvalidInput, &["only 3"]);
    assert_fails(
        stream.memcpy_dtod(&long, &mut short.clone()),
        ErrorKind::InvalidInput,
        &["only 2"],
    );
    Ok(())
}

#[test]
fn staged_copies_are_exact_and_in_order_at_every_size() -> Outcome {
    let ctx = Fixture::new();
    let (stream, other) = (ctx.new_stream()?, ctx.new_stream()?);
    ctx.set_staging(Staging::Always);
    for len in [1, 1000, 1 << 19, (1 << 19) + 1, if is_slow() { 3 << 19 } else { (11 << 19) + 7 }] {
        let (data, mut buffer) = (pattern(len), other.alloc_zeros::<u32>(len + 1)?);
        stream.memcpy_htod(&data, &mut buffer.slice_mut(1..))?;
        other.fill(&mut buffer.slice_mut(..1), 7)?;
        let back = stream.clone_dtoh(&buffer)?;
        assert!(back[0] == 7 && back[1..] == data, "{len} elements");
    }
    ctx.set_staging(Staging::Auto);
    Ok(())
}

#[test]
fn staging_starts_only_when_needed_and_stays_bounded() -> Outcome {
    let ctx = needs!(host);
    let (stream, data) = (ctx.default_stream(), vec![1u8; 80 << 20]);
    ctx.set_staging(Staging::Never);
    let mut buffer = stream.clone_htod(&data)?;
    assert_eq!(ctx.device().calls("hipHostMalloc"), 0);
    ctx.set_staging(Staging::Always);
    (0..2).try_for_each(|_| stream.memcpy_htod(&data, &mut buffer))?;
    assert!((2..=24).contains(&ctx.device().calls("hipHostMalloc")));
    Ok(())
}

#[test]
fn rectangles_move_in_every_direction() -> Outcome {
    let ctx = Fixture::new();
    let stream = ctx.default_stream();
    let (mut wide, mut narrow) = (stream.alloc_zeros::<u16>(15)?, stream.alloc_zeros::<u16>(9)?);
    stream.memcpy_2d_htod(
        &[1, 2, 3, 4],
        &mut wide.slice_mut(6..),
        Copy2d::new(2, 2).dst_pitch(5),
    )?;
    stream.memcpy_2d_dtod(&wide, &mut narrow, Copy2d::new(3, 3).src_pitch(5))?;
    let mut host = ctx.alloc_pinned::<u16>(6)?;
    stream.memcpy_2d_dtoh(
        &narrow.slice(4..),
        &mut host,
        Copy2d::new(2, 2).src_pitch(3).dst_pitch(4),
    )?;
    assert_eq!(host.as_slice()?, [1, 2, 0, 0, 3, 4]);
    for shape in
        [Copy2d::new(3, 4), Copy2d::new(3, 2).dst_pitch(2), Copy2d::new(1, 3).src_pitch(usize::MAX)]
    {
        assert_fails(
            stream.memcpy_2d_dtod(&wide, &mut narrow, shape),
            ErrorKind::InvalidInput,
            &["do not fit"],
        );
    }
    Ok(())
}

#[test]
fn copies_cross_devices_on_either_stream() -> Outcome {
    let ctx = Fixture::new();
    let Some(peer) = ctx.second() else { skip!("needs two devices") };
    let (here, there) = (ctx.default_stream(), peer.default_stream());
    let original = here.clone_htod(&pattern(1000))?;
    let (copy, mut back) = (there.clone_dtod(&original)?, here.alloc_zeros(1000)?);
    there.memcpy_dtod(&copy, &mut back)?;
    assert_eq!((copy.ordinal(), there.clone_dtoh(&back)?), (peer.ordinal(), pattern(1000)));
    assert_ne!(unsafe { ctx.borrow_stream(std::ptr::null_mut()) }?, unsafe {
        peer.borrow_stream(std::ptr::null_mut())
    }?);
    Ok(())
}

#[test]
fn a_copy_of_borrowed_pinned_memory_is_done_on_return() -> Outcome {
    let ctx = Fixture::new();
    let stream = ctx.new_stream()?;
    let (mut pinned, mut buffer) = (ctx.alloc_pinned::<u32>(64)?, stream.alloc_zeros::<u32>(64)?);
    let host = pinned.as_mut_slice()?;
    let pause = || stream.add_callback(|| thread::sleep(std::time::Duration::from_millis(20)));
    host.fill(1);
    pause()?;
    stream.memcpy_htod(host, &mut buffer)?;
    host.fill(2);
    pause()?;
    stream.memcpy_dtoh(&buffer, host)?;
    assert_eq!(host, [1; 64]);
    Ok(())
}

#[test]
fn a_buffer_over_four_gibibytes_round_trips() -> Outcome {
    let ctx = Fixture::new();
    if ctx.properties().integrated != 0
        || is_slow()
        || ctx.total_mem() < 12 << 30
        || platform() == Platform::Vulkan
    {
        skip!("needs a real GPU with 12 GiB, and allocations that large");
    }
    let (stream, data) = (ctx.default_stream(), pattern((1 << 30) + 1001));
    let mut buffer = stream.clone_htod(&data)?.try_clone()?;
    assert!(stream.clone_dtoh(&buffer)? == data);
    stream.memset_zeros(&mut buffer)?;
    assert_eq!(stream.clone_dtoh(&buffer.slice(data.len() - 2..))?, [0, 0]);
    Ok(())
}
