//! Random programs on several threads, streams and devices, against a sequential model.

use std::sync::Mutex;

use fastrand::Rng;
use hip_test_kernels::reference;

use crate::prelude::*;

const BUFFERS: usize = 5;
/// Views start at multiples of this, which every platform can bind.
const GRAIN: usize = 64;
const LEN: usize = 4 * GRAIN;

struct Slot {
    buffer: HipSlice<u32>,
    model: Vec<u32>,
}

struct Program<'a> {
    /// Each device's kernel and streams.
    devices: &'a [(Mix, Vec<Arc<HipStream>>)],
    slots: Vec<Mutex<Slot>>,
    /// Mixes slot 1 into slot 0, through a temporary on a fork. Those two are never replaced.
    graph: HipGraph,
}

impl<'a> Program<'a> {
    fn new(devices: &'a [(Mix, Vec<Arc<HipStream>>)]) -> Outcome<Self> {
        let (mix, streams) = &devices[0];
        let mut buffers =
            (0..BUFFERS).map(|_| streams[0].alloc_zeros(LEN)).collect::<Outcome<Vec<_>>>()?;
        let (first, rest) = buffers.split_at_mut(1);
        let (graph, ()) = streams[0].context().capture(|stream| {
            mix.run(stream, &mut first[0], &stream.fork()?.clone_dtod(&rest[0])?, 5)
        })?;
        let slots = buffers
            .into_iter()
            .map(|buffer| Mutex::new(Slot { buffer, model: vec![0; LEN] }))
            .collect();
        Ok(Self { devices, slots, graph })
    }

    fn step(&self, random: &mut Rng) -> Outcome {
        let (operation, key) = (random.u8(..12), random.u32(..));
        let low = if operation == 0 { 0 } else { random.usize(..BUFFERS - 1) };
        let high = if operation == 0 { 1 } else { random.usize(low + 1..BUFFERS) };
        let (mut dst, mut src) =
            (self.slots[low].lock().unwrap(), self.slots[high].lock().unwrap());
        let is_swapped = operation != 0 && random.bool();
        let (dst, src) = if is_swapped { (&mut *src, &mut *dst) } else { (&mut *dst, &mut *src) };
        let (mix, streams) =
            self.devices.iter().find(|(mix, _)| mix.0.context() == dst.buffer.context()).unwrap();
        let [stream, other] = [(); 2].map(|()| &streams[random.usize(..streams.len())]);
        let any_device = random.choice(self.devices).unwrap();
        let anywhere = random.choice(&any_device.1).unwrap();
        let len = random.usize(1..=2 * GRAIN);
        let [to, from] =
            [(); 2].map(|()| random.usize(..3) * GRAIN).map(|start| start..start + len);
        match operation {
            0 => {
                self.graph.launch(stream)?;
                reference::mix(&mut dst.model, &src.model, 5);
            }
            1 => {
                stream.fill(&mut dst.buffer.slice_mut(to.clone()), key)?;
                dst.model[to].fill(key);
            }
            2 => {
                dst.model[to.clone()].iter_mut().for_each(|value| *value = random.u32(..));
                stream.memcpy_htod(&dst.model[to.clone()], &mut dst.buffer.slice_mut(to))?;
            }
            3 => assert_eq!(stream.clone_dtoh(&dst.buffer.slice(to.clone()))?, dst.model[to]),
            4 => {
                let (mut front, back) = dst.buffer.split_at_mut(2 * GRAIN);
                mix.run(stream, &mut front, &back, key)?;
                other.fill(&mut dst.buffer.slice_mut(3 * GRAIN..), key)?;
                let (front, back) = dst.model.split_at_mut(2 * GRAIN);
                reference::mix(front, back, key);
                back[GRAIN..].fill(key);
            }
            5 | 6 if (if is_swapped { high } else { low }) > 1 => {
                dst.buffer = anywhere.clone_dtod(&dst.buffer)?
            }
            7..=9 if src.buffer.context() == dst.buffer.context() => {
                mix.run(
                    stream,
                    &mut dst.buffer.slice_mut(to.clone()),
                    &src.buffer.slice(from.clone()),
                    key,
                )?;
                reference::mix(&mut dst.model[to], &src.model[from], key);
            }
            _ => {
                anywhere.memcpy_dtod(
                    &src.buffer.slice(from.clone()),
                    &mut dst.buffer.slice_mut(to.clone()),
                )?;
                dst.model[to].copy_from_slice(&src.model[from]);
            }
        }
        Ok(())
    }

    fn run(self, seed: u64, threads: u64, steps: usize) -> Outcome {
        thread::scope(|scope| {
            let work = |thread| {
                let (program, mut random) = (&self, Rng::with_seed(seed << 8 | thread));
                scope.spawn(move || (0..steps).try_for_each(|_| program.step(&mut random)))
            };
            (0..threads)
                .map(work)
                .collect::<Vec<_>>()
                .into_iter()
                .try_for_each(|thread| thread.join().expect("a wrong result"))
        })?;
        for Slot { buffer, model } in self.slots.into_iter().map(|slot| slot.into_inner().unwrap())
        {
            assert_eq!(Vec::try_from(buffer)?, model, "seed {seed}");
        }
        Ok(())
    }
}

fn equip(ctx: &Fixture, streams: usize) -> Outcome<(Mix, Vec<Arc<HipStream>>)> {
    Ok((Mix::load(ctx)?, (0..streams).map(|_| ctx.new_stream()).collect::<Outcome<_>>()?))
}

#[test]
fn random_programs_match_a_sequential_model() -> Outcome {
    let ctx = if platform() == Platform::Host {
        Fixture::on_host(|builder| builder.delay_seed(1))
    } else {
        Fixture::new()
    };
    let second = ctx.second();
    let devices =
        [&ctx].into_iter().chain(&second).map(|ctx| equip(ctx, 3)).collect::<Outcome<Vec<_>>>()?;
    for seed in 0..if is_slow() { 12 } else { 400 } {
        Program::new(&devices)?
            .run(seed, seed % 3 + 1, 20)
            .map_err(|error| error.context(format!("seed {seed}")))?;
    }
    Ok(())
}

fn resident_pages() -> u64 {
    std::fs::read_to_string("/proc/self/statm").unwrap().split(' ').nth(1).unwrap().parse().unwrap()
}

#[test]
fn a_million_operations_on_sixteen_threads_leak_nothing() -> Outcome {
    let ctx = needs!(host, |builder| builder.cores(1));
    if child_input().is_none() {
        passes(&mut child(test_name!(), ""));
        return Ok(());
    }
    let devices = [equip(&ctx, 4)?];
    let mut pages = Vec::new();
    for round in 0..10 {
        Program::new(&devices)?.run(round, 16, 1_000_000 / 10 / 16)?;
        pages.push(resident_pages());
    }
    assert!(pages[9] <= pages[2] + pages[2] / 4, "resident pages: {pages:?}");
    Ok(())
}
