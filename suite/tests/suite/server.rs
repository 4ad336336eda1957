//! Threads that share buffers, graphs, a variable and events, with no lock of their own.
//!
//! Every write of a shared counter is the same step, `x = 3x + 1`, on all its elements. So whatever
//! the order, each download must be uniform, and the end must be that step taken once for each write.
//! A race loses a step or tears a download.

use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicU32, AtomicUsize};

use fastrand::Rng;
use pollster::block_on;

use crate::prelude::*;
use crate::rigs::is_pending;

const LEN: usize = 256;

struct Counter {
    buffer: HipSlice<u32>,
    steps: AtomicU32,
}

struct Server {
    ctx: Arc<HipContext>,
    mix: Mix,
    ones: HipSlice<u32>,
    streams: Vec<Arc<HipStream>>,
    events: Vec<HipEvent>,
    counters: Vec<Counter>,
    /// Each takes a step on the counter of its index and on the next, in that order.
    graphs: Vec<HipGraph>,
    pool: GraphPool,
}

impl Server {
    fn new(ctx: &Arc<HipContext>) -> Outcome<Self> {
        let stream = ctx.default_stream();
        let mut buffers = vec![stream.alloc_zeros(LEN)?, stream.alloc_zeros(LEN)?];
        if ctx.platform() != Platform::Vulkan {
            buffers.push(
                ctx.compile("__device__ unsigned counter[256];")?.get_global("counter", &stream)?,
            );
        }
        let mut server = Self {
            ctx: Arc::clone(ctx),
            mix: Mix::load(ctx)?,
            ones: stream.clone_htod(&[1; LEN])?,
            streams: (0..4).map(|_| ctx.new_stream()).collect::<Outcome<_>>()?,
            events: (0..2).map(|_| ctx.new_event(None)).collect::<Outcome<_>>()?,
            counters: buffers
                .into_iter()
                .map(|buffer| Counter { buffer, steps: AtomicU32::new(0) })
                .collect(),
            graphs: Vec::new(),
            pool: ctx.new_graph_pool(),
        };
        server.graphs = (0..server.counters.len())
            .map(|index| server.capture(&stream, index))
            .collect::<Outcome<_>>()?;
        Ok(server)
    }

    fn pair(&self, index: usize) -> [&Counter; 2] {
        [index, index + 1].map(|index| &self.counters[index % self.counters.len()])
    }

    fn step(&self, stream: &HipStream, counter: &Counter, ones: &HipSlice<u32>) -> Outcome {
        let mut launch = stream.launch_builder(&self.mix.0);
        unsafe {
            launch
                .arg(Writes(&counter.buffer))
                .arg(ones)
                .arg(&0u32)
                .arg(&(LEN as u32))
                .launch(row(4, 64))
        }
    }

    fn capture(&self, stream: &Arc<HipStream>, index: usize) -> Outcome<HipGraph> {
        let step = |counter| self.step(stream, counter, &stream.clone_dtod(&self.ones)?);
        Ok(self.pool.capture(stream, || self.pair(index).into_iter().try_for_each(step))?.0)
    }

    fn replay(&self, graph: &HipGraph, stream: &HipStream, index: usize) -> Outcome {
        self.pair(index).iter().for_each(|counter| _ = counter.steps.fetch_add(1, SeqCst));
        graph.launch(stream)
    }

    fn serve(&self, random: &mut Rng) -> Outcome {
        let stream = match random.u8(..8) {
            0 => self.ctx.new_stream()?,
            1 => self.ctx.per_thread_stream()?,
            _ => Arc::clone(random.choice(&self.streams).unwrap()),
        };
        let index = random.usize(..self.counters.len());
        let counter = &self.counters[index];
        let event = random.choice(&self.events).unwrap();
        let assert_uniform =
            |values: Vec<u32>| assert_eq!(values, [values[0]; LEN], "a download was torn");
        match random.u8(..20) {
            0..5 => {
                counter.steps.fetch_add(1, SeqCst);
                self.step(&stream, counter, &self.ones)?;
            }
            5..9 => self.replay(&self.graphs[index], &stream, index)?,
            9 => {
                let graph = self.capture(&stream, index)?;
                self.replay(&graph, &stream, index)?;
                stream.add_callback(|| drop(graph))?;
            }
            10 => assert_uniform(stream.clone_dtoh(&counter.buffer)?),
            11 => assert_uniform(block_on(stream.clone_dtoh_async(&counter.buffer))?),
            12 => {
                let mut pinned = self.ctx.alloc_pinned(LEN)?;
                stream.memcpy_dtoh(&counter.buffer, &mut pinned)?;
                let handles = (
                    stream.clone_htod(&pinned)?,
                    pinned,
                    stream.record_event(None)?,
                    stream.completion(),
                );
                stream.add_callback(|| drop(handles))?;
            }
            13 | 14 => event.record(&stream)?,
            15 => stream.wait(event)?,
            16 => block_on(event.completion())?,
            17 => _ = is_pending(&mut stream.completion()),
            18 => event.synchronize().and(stream.synchronize())?,
            _ if random.bool() => self.ctx.trim()?,
            _ => self.ctx.synchronize()?,
        }
        Ok(())
    }
}

#[test]
fn threads_that_share_everything_all_make_progress_and_lose_no_write() -> Outcome {
    let ctx = if platform() == Platform::Host {
        Fixture::on_host(|builder| builder.delay_seed(2))
    } else {
        Fixture::new()
    };
    let (threads, requests) = match platform() {
        _ if is_slow() => (2, 60),
        Platform::Host | Platform::Vulkan => (16, 300),
        _ => (16, 3000),
    };
    let server = Arc::new(Server::new(&ctx)?);
    let served = Arc::new(AtomicUsize::new(0));
    let spawn = |seed| {
        let (server, served, mut random) = (server.clone(), served.clone(), Rng::with_seed(seed));
        thread::spawn(move || {
            (0..requests).try_for_each(|_| {
                server.serve(&mut random).map(|()| _ = served.fetch_add(1, SeqCst))
            })
        })
    };
    let running: Vec<_> = (0..threads).map(spawn).collect();
    // Each thread has a fixed amount to do, so if the whole never stops then none does.
    while !running.iter().all(|thread| thread.is_finished()) {
        let before = served.load(SeqCst);
        thread::sleep(std::time::Duration::from_millis(20));
        assert!(eventually(
            || served.load(SeqCst) > before || running.iter().all(|thread| thread.is_finished())
        ));
    }
    running.into_iter().try_for_each(|thread| thread.join().unwrap())?;
    for Counter { buffer, steps } in &server.counters {
        let expected =
            (0..steps.load(SeqCst)).fold(0u32, |value, _| value.wrapping_mul(3).wrapping_add(1));
        assert_eq!(ctx.default_stream().clone_dtoh(buffer)?, [expected; LEN]);
    }
    ctx.synchronize()
}
