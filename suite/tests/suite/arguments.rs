//! The ways in which a tensor library hands its memory to kernels and to other libraries.

use std::collections::HashSet;
use std::error::Error;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::SeqCst;

use hip_core::raw::{RawPtr, RawPtrMut};

use crate::prelude::*;

const SOURCE: &str = r#"
extern "C" __global__ void add(int* out, const int* a, const int* b) { *out = *a + (b ? *b : 100); }
struct Job { char scale; const int* input; short offset; int* output; int last; };
extern "C" __global__ void run(Job job) { *job.output = job.scale * *job.input + job.offset + job.last; }
"#;

#[test]
fn a_kernel_works_in_place_and_takes_an_optional_buffer() -> Outcome {
    let ctx = needs!(hip);
    let (stream, module) = (ctx.default_stream(), ctx.compile(SOURCE)?);
    let add = Kernel::<(Out<i32>, In<i32>, In<i32>)>::load(&module, "add")?;
    let (tensor, one) = (Arc::new(stream.clone_htod(&[5])?), stream.clone_htod(&[1])?);
    for bias in [Some(&one), None] {
        unsafe {
            stream
                .launch_builder(add.function())
                .arg(Writes(&*tensor))
                .arg(&*tensor)
                .arg(bias)
                .launch(row(1, 1))?;
            add.launch(&stream, row(1, 1), (Writes(&*tensor), &*tensor, bias))?;
        }
    }
    assert_eq!(stream.clone_dtoh(&*tensor)?, [207]);
    let pinned = ctx.alloc_pinned::<i32>(1)?;
    let refused = unsafe { add.launch(&stream, row(1, 1), (Writes(&pinned), &one, &one)) };
    assert_fails(refused, ErrorKind::InvalidLaunch, &["Writes", "PinnedHostSlice", "&mut"]);
    Ok(())
}

#[test]
fn typed_kernels_take_pinned_memory_and_a_users_tensor() -> Outcome {
    struct Tensor<T>(HipSlice<T>);
    impl<T: DeviceRepr> KernelArg for Tensor<T> {
        fn as_arg(&self) -> ArgValue<'_> {
            self.0.as_arg()
        }
    }
    impl<T> TypedArg<T> for Tensor<T> {}

    let ctx = needs!(hip);
    let stream = ctx.default_stream();
    let add = Kernel::<(Out<i32>, In<i32>, In<i32>)>::load(&ctx.compile(SOURCE)?, "add")?;
    let (mut from, mut to) = (ctx.alloc_pinned::<i32>(2)?, ctx.alloc_pinned::<i32>(2)?);
    from.as_mut_slice()?[1] = 4;
    let tensor = Tensor(stream.clone_htod(&[30])?);
    unsafe { add.launch(&stream, row(1, 1), (&mut to.slice_mut(1..), &from.slice(1..), &tensor)) }?;
    assert_eq!(to.as_slice()?, [0, 34]);
    Ok(())
}

#[test]
fn a_struct_is_laid_out_as_in_c_as_an_argument_and_as_a_packed_block() -> Outcome {
    let ctx = needs!(hip);
    let (stream, module) = (ctx.default_stream(), ctx.compile(SOURCE)?);
    let (run, add) = (module.load_function("run")?, module.load_function("add")?);
    let (input, mut output) = (stream.clone_htod(&[7])?, stream.alloc_zeros::<i32>(2)?);
    let (mut first, mut second) = output.split_at_mut(1);
    let (mut job, mut block) = (ArgStruct::new(), ArgStruct::new());
    job.arg(&3i8).arg(&input).arg(&20i16).arg(&mut first).arg(&1i32);
    block.arg(&mut second).arg(&input).arg(&NullPtr);
    unsafe {
        stream.launch_builder(&run).arg(&job).launch(row(1, 1))?;
        stream.launch_builder(&add).arg(&block).launch_packed(row(1, 1))?;
        let short = stream.launch_builder(&add).arg_bytes(&[0; 16]).launch_packed(row(1, 1));
        assert_fails(short, ErrorKind::InvalidLaunch, &["16 bytes", "24"]);
        assert_fails(
            stream.launch_builder(&add).launch_packed(row(1, 1)),
            ErrorKind::InvalidLaunch,
            &["only argument"],
        );
    }
    assert_eq!(Vec::try_from(output)?, [42, 107]);
    Ok(())
}

#[test]
fn a_pointer_guard_gives_the_address_and_may_be_dropped_within_a_submission() -> Outcome {
    let ctx = Fixture::new();
    let (stream, other) = (ctx.new_stream()?, ctx.new_stream()?);
    let mut buffer = stream.alloc_zeros::<u32>(4)?;
    let start = buffer.device_ptr(&stream)?.0;
    let mut back = buffer.slice_mut(2..);
    let (address, guard) = back.device_ptr_mut(&stream)?;
    assert_eq!(address, start + 8);
    stream.submit(&[], |raw| {
        drop(guard);
        unsafe { result::memory::memset_d32_async(ctx.runtime(), address as _, 6, 2, raw) }
    })?;
    assert_eq!(other.clone_dtoh(&buffer)?, [0, 0, 6, 6]);
    Ok(())
}

#[test]
fn views_and_chunks_follow_cudarcs() -> Outcome {
    fn describe<T>(buffer: &HipSlice<T>) -> (usize, String) {
        (buffer.len(), format!("{buffer:?}"))
    }
    let ctx = Fixture::new();
    let stream = ctx.default_stream();
    let mut buffer = stream.alloc_zeros::<u8>(7)?;
    buffer
        .chunks_exact_mut(3)
        .zip(1..)
        .try_for_each(|(mut chunk, value)| stream.fill(&mut chunk, value))?;
    let chunks = buffer
        .chunks_exact(2)
        .map(|chunk| stream.clone_dtoh(&chunk))
        .collect::<Outcome<Vec<_>>>()?;
    assert_eq!(chunks, [[1, 1], [1, 2], [2, 2]]);
    assert_eq!(stream.clone_dtoh(&buffer.slice_mut(5..).into_view())?, [2, 0]);
    let null = stream.null::<f32>()?;
    assert!(
        null.read_access().ptr().is_null() && describe(&null).1.starts_with("HipSlice([f32; 0]")
    );
    Ok(())
}

#[test]
fn views_of_pinned_memory_are_copied_in_part() -> Outcome {
    let ctx = Fixture::new();
    let stream = ctx.default_stream();
    let mut pinned = ctx.alloc_pinned::<u16>(4)?;
    pinned.as_mut_slice()?.copy_from_slice(&[1, 2, 3, 4]);
    let middle = stream.clone_htod(&pinned.slice(1..3))?;
    stream.memcpy_dtoh(&middle, &mut pinned.slice_mut(2..))?;
    assert_eq!(
        Vec::try_from(stream.clone_htod(&pinned.slice(2..).transmute::<u32>()?)?)?,
        [0x3_0002]
    );
    assert_fails(
        stream.memcpy_dtoh(&middle, &mut pinned.slice(..2)),
        ErrorKind::InvalidInput,
        &["slice_mut"],
    );
    assert!(pinned.try_slice(..5).is_none() && pinned.as_ptr()? == pinned.as_slice()?.as_ptr());
    assert_eq!(pinned.as_slice()?, [1, 2, 2, 3]);
    Ok(())
}

/// Raises a flag when it is dropped.
struct Owner(Vec<u32>, Arc<AtomicBool>);

impl Drop for Owner {
    fn drop(&mut self) {
        self.1.store(true, SeqCst);
    }
}

impl std::ops::Deref for Owner {
    type Target = [u32];

    fn deref(&self) -> &[u32] {
        &self.0
    }
}

impl std::ops::DerefMut for Owner {
    fn deref_mut(&mut self) -> &mut [u32] {
        &mut self.0
    }
}

#[test]
fn an_owner_of_registered_memory_outlives_the_copies_from_it() -> Outcome {
    let ctx = Fixture::new();
    let (stream, is_dropped) = (ctx.new_stream()?, Arc::new(AtomicBool::new(false)));
    let registered =
        supported!(unsafe { ctx.register_owner(Owner(vec![8; 5000], is_dropped.clone())) });
    let mut copy = stream.alloc_zeros::<u32>(5000)?;
    let gate = hold(&stream)?;
    stream.memcpy_htod(&registered, &mut copy)?;
    drop(registered);
    ctx.default_stream().synchronize()?;
    assert!(!is_dropped.load(SeqCst));
    drop(gate);
    ctx.synchronize()?;
    assert!(is_dropped.load(SeqCst) && Vec::try_from(copy)? == [8; 5000]);
    Ok(())
}

#[test]
fn a_tracked_object_and_adopted_memory_outlive_their_graph_and_its_replays() -> Outcome {
    let ctx = Fixture::new();
    let stream = ctx.new_stream()?;
    let [is_released, is_dropped] = [(); 2].map(|()| Arc::new(AtomicBool::new(false)));
    let plan = ctx.track(is_released.clone(), |flag| {
        flag.store(true, SeqCst);
        Ok(())
    });
    let memory = stream.alloc_zeros::<u32>(4)?;
    let owner = Owner(Vec::new(), is_dropped.clone());
    let mut adopted =
        unsafe { stream.adopt_device_ptr::<u32>(memory.read_access().ptr(), 4, owner) }?;
    let (graph, ()) = stream.capture(|| {
        stream.fill(&mut adopted, 1).and(stream.submit(&[plan.write_access()], |_| Ok(())))
    })?;
    assert!(plan.is_held_by_graph());
    drop((plan, adopted));
    ctx.synchronize()?;
    let gate = hold(&stream)?;
    graph.launch(&stream)?;
    drop(graph);
    ctx.default_stream().synchronize()?;
    assert!(!is_released.load(SeqCst) && !is_dropped.load(SeqCst));
    drop(gate);
    ctx.synchronize()?;
    assert!(is_released.load(SeqCst) && is_dropped.load(SeqCst));
    assert_eq!(Vec::try_from(memory)?, [1; 4]);
    Ok(())
}

#[test]
fn a_release_that_fails_or_panics_is_reported() -> Outcome {
    let ctx = Fixture::new();
    let status = LibraryStatus::new("myBLAS", "my_destroy", 6);
    drop(
        ctx.track((), move |()| Err(HipError::from_library(ErrorKind::Other, status, "it failed"))),
    );
    assert_eq!(ctx.synchronize().unwrap_err().library_status(), Some(status));
    drop(ctx.track((), |()| panic!("in a release")));
    assert_fails(ctx.synchronize(), ErrorKind::CallbackPanic, &["in a release"]);
    Ok(())
}

#[test]
fn errors_handles_and_flags_have_the_usual_traits() -> Outcome {
    let ctx = Fixture::new();
    let error = || HipError::new(ErrorKind::Io, "reading");
    assert!(error() == error() && error() != error().context("then"));
    assert_eq!(
        error().caused_by(std::fmt::Error).source().unwrap().to_string(),
        std::fmt::Error.to_string()
    );
    #[allow(clippy::mutable_key_type, reason = "the hashes read nothing that changes")]
    let streams = HashSet::from([ctx.default_stream(), ctx.default_stream(), ctx.new_stream()?]);
    #[allow(clippy::mutable_key_type, reason = "the hashes read nothing that changes")]
    let contexts: HashSet<_> = streams.iter().map(|stream| stream.context()).collect();
    assert_eq!((streams.len(), contexts.len()), (2, 1));
    let mut flags = EventFlags::TIMING;
    flags |= EventFlags::BLOCKING_SYNC;
    assert_eq!(format!("{flags:?} {}", Staging::Never), "EventFlags(TIMING | BLOCKING_SYNC) never");
    assert_eq!(
        matches!(ctx.runtime().origin(), Origin::Library(file) if file.exists()),
        platform() == Platform::Amd
    );
    assert_eq!(crate::rigs::altered_host(|_| ()).origin(), Origin::CallersTable);
    Ok(())
}
