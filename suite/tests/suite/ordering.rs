//! Each race holds one stream back, and gives the other a chance to overtake it.

use std::time::Duration;

use hip_core::raw::RawPtrMut;

use crate::prelude::*;
use crate::rigs::altered_host;

struct Race {
    ctx: Arc<HipContext>,
    slow: Arc<HipStream>,
    fast: Arc<HipStream>,
    mix: Mix,
    /// How long the fast stream gets to overtake.
    patience: Duration,
}

impl Race {
    fn new(ctx: &Arc<HipContext>, patience: Duration) -> Outcome<Self> {
        Ok(Self {
            ctx: ctx.clone(),
            slow: ctx.new_stream()?,
            fast: ctx.new_stream()?,
            mix: Mix::load(ctx)?,
            patience,
        })
    }

    /// Settled buffers of ones.
    fn ones<const N: usize>(&self) -> Outcome<[HipSlice<u32>; N]> {
        let buffers = [(); N].map(|()| self.fast.clone_htod(&[1; 64]).unwrap());
        self.fast.synchronize().map(|()| buffers)
    }

    /// Opens the gate once the fast stream has had its chance, and gives the first value of `result`.
    fn finish(&self, gate: Gate, result: &HipSlice<u32>) -> Outcome<u32> {
        within(self.patience, || self.fast.is_complete().unwrap());
        drop(gate);
        self.slow.synchronize().and(self.fast.synchronize())?;
        Ok(self.fast.clone_dtoh(result)?[0])
    }
}

extern "C" fn no_wait(_: hipStream_t, _: hipEvent_t, _: u32) -> hipError_t {
    hipError_t::hipSuccess
}

/// The race gives `expected`; and on the host, where waits can be removed, it then gives something else.
fn check(expected: u32, race: impl Fn(&Race) -> Outcome<u32>) -> Outcome {
    let ctx = Fixture::new();
    assert_eq!(race(&Race::new(&ctx, Duration::from_millis(30))?)?, expected);
    if ctx.platform() == Platform::Host {
        let careless = altered_host(|table| table.hipStreamWaitEvent = no_wait);
        let careless = HipContext::on_runtime(careless, ctx.ordinal())?;
        let unordered = race(&Race::new(&careless, Duration::from_secs(20))?)?;
        assert_ne!(unordered, expected, "the test passes with no waits");
    }
    Ok(())
}

#[test]
fn a_read_waits_for_a_write() -> Outcome {
    check(2, |race| {
        let ([mut data, mut seen], gate) = (race.ones()?, hold(&race.slow)?);
        race.slow.fill(&mut data, 2)?;
        race.fast.memcpy_dtod(&data, &mut seen)?;
        race.finish(gate, &seen)
    })
}

#[test]
fn a_write_waits_for_an_overlapping_write() -> Outcome {
    check(3, |race| {
        let ([mut data], gate) = (race.ones()?, hold(&race.slow)?);
        race.slow.fill(&mut data.slice_mut(..40), 2)?;
        race.fast.fill(&mut data.slice_mut(..1), 3)?;
        race.finish(gate, &data)
    })
}

#[test]
fn a_write_waits_for_the_slow_reader_after_a_fast_one() -> Outcome {
    check(1, |race| {
        let third = race.ctx.new_stream()?;
        let ([mut data, mut slow_saw, mut third_saw], gate) = (race.ones()?, hold(&race.slow)?);
        race.slow.memcpy_dtod(&data, &mut slow_saw)?;
        third.memcpy_dtod(&data, &mut third_saw)?;
        race.fast.fill(&mut data, 2)?;
        race.finish(gate, &slow_saw)
    })
}

#[test]
fn a_launch_orders_its_inputs_and_outputs() -> Outcome {
    check(4, |race| {
        let ([mut input, mut output], gate) = (race.ones()?, hold(&race.slow)?);
        race.mix.run(&race.slow, &mut output, &input, 0)?;
        race.fast.fill(&mut input, 9)?;
        race.finish(gate, &output)
    })
}

#[test]
fn a_reused_block_waits_for_its_last_reader() -> Outcome {
    check(1, |race| {
        let ([data, mut seen], gate) = (race.ones()?, hold(&race.slow)?);
        race.slow.memcpy_dtod(&data, &mut seen)?;
        drop(data);
        let _reused = race.fast.alloc_zeros::<u32>(64)?;
        race.finish(gate, &seen)
    })
}

#[test]
fn another_threads_stream_and_a_second_context_handle_are_ordered_too() -> Outcome {
    check(2, |race| {
        let ([mut data, mut seen], gate) = (race.ones()?, hold(&race.slow)?);
        race.slow.fill(&mut data, 2)?;
        let elsewhere = || {
            let stream = HipContext::on_runtime(race.ctx.runtime(), race.ctx.ordinal())?
                .per_thread_stream()?;
            stream.memcpy_dtod(&data, &mut seen)?;
            within(race.patience, || stream.is_complete().unwrap());
            Ok(())
        };
        thread::scope(|scope| -> Outcome { scope.spawn(elsewhere).join().unwrap() })?;
        race.finish(gate, &seen)
    })
}

#[test]
fn work_whose_submission_failed_is_still_waited_for() -> Outcome {
    check(0x0202_0202, |race| {
        let ([mut data, mut seen], gate) = (race.ones()?, hold(&race.slow)?);
        let bytes = data.write_access();
        let failed = race.slow.submit(&[bytes], |raw| {
            unsafe {
                result::memory::memset_d8_async(race.ctx.runtime(), bytes.ptr(), 2, 256, raw)
            }?;
            Err::<(), _>(HipError::new(ErrorKind::Other, "after the work"))
        });
        assert!(failed.is_err());
        race.fast.memcpy_dtod(&data, &mut seen)?;
        race.finish(gate, &seen)
    })
}

#[test]
fn a_pinned_buffer_orders_the_streams_that_copy_it() -> Outcome {
    check(1, |race| {
        let mut pinned = race.ctx.alloc_pinned::<u32>(64)?;
        let ([data, mut seen], gate) = (race.ones()?, hold(&race.slow)?);
        race.slow.memcpy_dtoh(&data, &mut pinned)?;
        race.fast.memcpy_htod(&pinned, &mut seen)?;
        race.finish(gate, &seen)
    })
}

#[test]
fn a_replay_is_ordered_like_any_other_use() -> Outcome {
    check(4, |race| {
        let [mut input, mut output] = race.ones()?;
        let (graph, ()) =
            race.ctx.capture(|stream| race.mix.run(stream, &mut output, &input, 0))?;
        graph.upload(&race.slow)?;
        let gate = hold(&race.slow)?;
        graph.launch(&race.slow)?;
        race.fast.fill(&mut input, 9)?;
        race.finish(gate, &output)
    })
}

#[test]
fn a_later_replay_is_ordered_though_it_marks_nothing() -> Outcome {
    check(13, |race| {
        let [mut input, mut output] = race.ones()?;
        let (graph, ()) =
            race.ctx.capture(|stream| race.mix.run(stream, &mut output, &input, 0))?;
        graph.launch(&race.fast).and(race.fast.synchronize())?;
        let gate = hold(&race.slow)?;
        graph.launch(&race.slow)?;
        race.fast.fill(&mut input, 9)?;
        race.finish(gate, &output)
    })
}

#[test]
fn a_peer_copy_protects_its_source() -> Outcome {
    let Some(peer) = Fixture::new().second() else { skip!("needs two devices") };
    check(1, |race| {
        let slow = HipContext::on_runtime(race.ctx.runtime(), peer.ordinal())?.new_stream()?;
        let ([mut data], mut seen) = (race.ones()?, slow.alloc_zeros(64)?);
        let gate = hold(&slow)?;
        slow.memcpy_dtod(&data, &mut seen)?;
        race.fast.fill(&mut data, 2)?;
        race.finish(gate, &data).and(slow.synchronize())?;
        Ok(slow.clone_dtoh(&seen)?[0])
    })
}

#[test]
fn a_variable_is_ordered_against_the_launches_of_its_module() -> Outcome {
    drop(needs!(hip));
    check(1, |race| {
        let source =
            r#"__device__ unsigned flag; extern "C" __global__ void raise_flag() { flag = 1; }"#;
        let module = race.ctx.compile(source)?;
        let (flag, raise) =
            (module.get_global("flag", &race.fast)?, module.load_function("raise_flag")?);
        let ([mut seen], gate) = (race.ones()?, hold(&race.slow)?);
        unsafe { race.slow.launch_builder(&raise).launch(row(1, 1)) }?;
        race.fast.memcpy_dtod(&flag, &mut seen)?;
        race.finish(gate, &seen)
    })
}

#[test]
fn work_under_a_pointer_guard_is_waited_for() -> Outcome {
    check(2, |race| {
        let [mut data, mut seen] = race.ones()?;
        let (address, guard) = data.device_ptr_mut(&race.slow)?;
        // Whoever has waited for the stream so far has not waited for what follows.
        race.fast.join(&race.slow)?;
        let gate = hold(&race.slow)?;
        unsafe {
            result::memory::memset_d32_async(
                race.ctx.runtime(),
                address as _,
                2,
                64,
                race.slow.hip_stream(),
            )
        }?;
        drop(guard);
        race.fast.memcpy_dtod(&data, &mut seen)?;
        race.finish(gate, &seen)
    })
}

#[test]
fn a_shared_write_a_declared_buffer_and_a_structs_buffer_are_ordered() -> Outcome {
    drop(needs!(hip));
    for way in 0..3 {
        check(4, |race| {
            let ([data, ones, mut seen], gate) = (race.ones()?, hold(&race.slow)?);
            let (mut launch, mut block) = (race.slow.launch_builder(&race.mix.0), ArgStruct::new());
            let write = data.shared_write_access()?;
            let address = write.ptr() as u64;
            block.arg(Writes(&data)).arg(&ones).arg(&0u32).arg(&64u32);
            unsafe {
                match way {
                    0 => launch
                        .arg(Writes(&data))
                        .arg(&ones)
                        .arg(&0u32)
                        .arg(&64u32)
                        .launch(row(1, 64)),
                    1 => launch
                        .declare(write)
                        .arg(&address)
                        .arg(&ones)
                        .arg(&0u32)
                        .arg(&64u32)
                        .launch(row(1, 64)),
                    _ => launch.arg(&block).launch_packed(row(1, 64)),
                }
            }?;
            race.fast.memcpy_dtod(&data, &mut seen)?;
            race.finish(gate, &seen)
        })?;
    }
    Ok(())
}

#[test]
fn a_pool_allocation_counts_as_a_write_and_is_freed_after_its_readers() -> Outcome {
    let ctx = needs!(host);
    let (owner, user, pool) = (ctx.new_stream()?, ctx.new_stream()?, ctx.new_mem_pool()?);
    let owner_gate = ctx.device().hold(owner.hip_stream());
    let mut buffer = unsafe { pool.alloc::<u8>(&owner, 8) }?;
    user.fill(&mut buffer, 1)?;
    assert_eq!(ctx.device().calls("hipStreamWaitEvent"), 1);
    drop(buffer);
    // The free can block, so the drop leaves it to the next call that tidies up.
    assert_eq!(ctx.device().calls("hipFreeAsync"), 0);
    pool.stats()?;
    assert_eq!(
        (ctx.device().calls("hipStreamWaitEvent"), ctx.device().calls("hipFreeAsync")),
        (2, 1)
    );
    owner_gate.open();
    ctx.synchronize()
}
