//! The ordering logic on a model device, whose streams carry vector clocks.

use std::ops::Range;
use std::sync::{Arc, Mutex};

use super::{Claim, Driver, Timeline, Uses};

const STREAMS: usize = 4;

/// How many operations of each stream are certain to be done by some moment.
type Clock = [u32; STREAMS];

fn advance(clock: &mut Clock, past: Clock) {
    clock.iter_mut().zip(past).for_each(|(own, other)| *own = other.max(*own));
}

#[derive(Default)]
struct Model {
    streams: [Clock; STREAMS],
    /// What the host has seen complete, and so precedes all that it enqueues later.
    host: Clock,
    operations: Vec<Operation>,
    calls: usize,
    failing_call: Option<usize>,
    drops_waits: bool,
}

struct Operation {
    stream: usize,
    clock: Clock,
    touched: Vec<Touch>,
}

/// A buffer, its bytes, and whether they are written.
type Touch = (usize, Range<usize>, bool);

impl Model {
    fn enqueue(&mut self, stream: usize, touched: &[Touch]) {
        advance(&mut self.streams[stream], self.host);
        self.streams[stream][stream] += 1;
        let clock = self.streams[stream];
        self.operations.push(Operation { stream, clock, touched: touched.to_vec() });
    }

    /// Whether every two operations that conflict run in the order in which they were enqueued.
    fn is_sequential(&self) -> bool {
        let conflict = |a: &Touch, b: &Touch| {
            a.0 == b.0 && (a.2 || b.2) && a.1.start.max(b.1.start) < a.1.end.min(b.1.end)
        };
        self.operations.iter().enumerate().all(|(index, later)| {
            self.operations[..index].iter().all(|earlier| {
                later.clock[earlier.stream] >= earlier.clock[earlier.stream]
                    || !earlier.touched.iter().any(|a| later.touched.iter().any(|b| conflict(a, b)))
            })
        })
    }
}

struct Stream(usize, Arc<Mutex<Model>>);

impl Stream {
    fn call<T>(&self, effect: impl FnOnce(&mut Model) -> T) -> Result<T, ()> {
        let mut model = self.1.lock().unwrap();
        model.calls += 1;
        if model.failing_call == Some(model.calls) { Err(()) } else { Ok(effect(&mut model)) }
    }

    fn enqueue(&self, touched: &[Touch]) -> Result<(), ()> {
        self.1.lock().unwrap().enqueue(self.0, touched);
        Ok(())
    }
}

impl Driver for Stream {
    type Event = Mutex<Clock>;
    type Error = ();

    fn new_event(&self) -> Result<Self::Event, ()> {
        self.call(|_| Mutex::default())
    }

    fn record(&self, event: &Self::Event) -> Result<(), ()> {
        self.call(|model| *event.lock().unwrap() = model.streams[self.0])
    }

    fn wait(&self, event: &Self::Event) -> Result<(), ()> {
        self.call(|model| {
            if !model.drops_waits {
                advance(&mut model.streams[self.0], *event.lock().unwrap());
            }
        })
    }

    fn query(&self, event: &Self::Event) -> Result<bool, ()> {
        let is_done = self.call(|model| model.calls % 2 == 0)?;
        if is_done { self.synchronize(event).map(|()| true) } else { Ok(false) }
    }

    fn synchronize(&self, event: &Self::Event) -> Result<(), ()> {
        self.call(|model| advance(&mut model.host, *event.lock().unwrap()))
    }

    fn report(&self, (): ()) {}
}

struct Bench {
    model: Arc<Mutex<Model>>,
    streams: [Arc<Timeline<Stream>>; STREAMS],
    buffers: [Uses<Stream>; 3],
}

impl Bench {
    fn new(model: Model) -> Self {
        let model = Arc::new(Mutex::new(model));
        let streams = std::array::from_fn(|index| Timeline::new(Stream(index, model.clone())));
        Self { model, streams, buffers: std::array::from_fn(|_| Uses::new()) }
    }

    fn submit(&self, stream: usize, touched: &[Touch], record: bool) {
        let claims = touched.iter().map(|(buffer, range, writes)| Claim {
            uses: &self.buffers[*buffer],
            range: range.clone(),
            writes: *writes,
        });
        let timeline = &self.streams[stream];
        let _ = timeline.submit(claims, record, || timeline.driver().enqueue(touched));
    }

    fn clock(&self, stream: usize) -> Clock {
        self.model.lock().unwrap().streams[stream]
    }
}

fn random_program_is_sequential(seed: u64, drops_waits: bool) -> bool {
    let mut random = fastrand::Rng::with_seed(seed);
    let failing_call = random.bool().then(|| random.usize(1..40));
    let bench = Bench::new(Model { drops_waits, failing_call, ..Model::default() });
    // Some programs make many narrow uses, which fill the lists and the rings.
    let (steps, widest, buffers) = if seed.is_multiple_of(50) { (300, 3, 1) } else { (30, 200, 3) };
    for _ in 0..steps {
        let [stream, other] = [(); 2].map(|()| random.usize(..STREAMS));
        let point = bench.streams[other].now();
        match random.u8(..if steps > 100 { 200 } else { 20 }) {
            0 => drop(point.wait()),
            1 => drop(point.poll()),
            2 => drop(bench.streams[stream].follow(&point)),
            _ => {
                let touch = |_| {
                    let start = random.usize(..256);
                    (random.usize(..buffers), start..start + random.usize(..widest), random.bool())
                };
                let touched: Vec<_> = (0..=other % 3).map(touch).collect();
                bench.submit(stream, &touched, random.u8(..8) == 0);
            }
        }
    }
    bench.model.lock().unwrap().is_sequential()
}

#[test]
fn ten_thousand_random_programs_run_as_if_in_sequence() {
    for seed in 0..10_000 {
        assert!(random_program_is_sequential(seed, false), "seed {seed}");
    }
}

#[test]
fn the_model_notices_when_waits_are_removed() {
    assert!((0..100).all(|seed| !random_program_is_sequential(seed, true)));
}

#[test]
fn readers_and_disjoint_writers_wait_for_nothing() {
    let bench = Bench::new(Model::default());
    for stream in 0..STREAMS {
        bench.submit(stream, &[(0, 0..64, false), (1, stream * 8..stream * 8 + 8, true)], false);
    }
    assert_eq!(bench.model.lock().unwrap().calls, 0);
}

#[test]
fn a_stream_waits_once_for_one_result() {
    let bench = Bench::new(Model::default());
    bench.submit(0, &[(0, 0..8, true)], false);
    (0..5).for_each(|_| bench.submit(1, &[(0, 0..8, false)], false));
    // One event is made, recorded and waited for.
    assert_eq!(bench.model.lock().unwrap().calls, 3);
}

#[test]
fn a_consumer_does_not_wait_for_its_producers_next_item() {
    let bench = Bench::new(Model::default());
    bench.submit(0, &[(0, 0..8, true)], false);
    bench.submit(1, &[(0, 0..8, false)], false);
    bench.submit(0, &[(1, 0..8, true)], false);
    bench.submit(0, &[(2, 0..8, true)], false);
    bench.submit(1, &[(1, 0..8, false)], false);
    assert_eq!(bench.clock(1)[0], 2);
}

#[test]
fn a_list_stays_short_under_ever_new_ranges() {
    let bench = Bench::new(Model::default());
    (0..1000).for_each(|row| bench.submit(0, &[(0, row * 2..row * 2 + 1, row % 3 == 0)], false));
    assert!(bench.buffers[0].len() <= 33);
}

#[test]
fn work_that_panics_is_still_tracked() {
    let bench = Bench::new(Model::default());
    let claim = || Claim { uses: &bench.buffers[0], range: 0..8, writes: true };
    let submit = std::panic::AssertUnwindSafe(|| {
        bench.streams[0].submit([()].iter().map(|()| claim()), false, || -> Result<(), ()> {
            bench.streams[0].driver().enqueue(&[(0, 0..8, true)])?;
            panic!("after enqueueing");
        })
    });
    assert!(std::panic::catch_unwind(submit).is_err());
    bench.submit(1, &[(0, 0..8, false)], false);
    assert_eq!(bench.clock(1)[0], 1);
}

/// The same two modules on loom's locks and atomics, under every interleaving.
#[allow(dead_code, clippy::duplicate_mod)]
#[path = "."]
mod interleaved {
    mod timeline;
    mod uses;

    mod primitives {
        pub(super) use self::lock as lock_list;
        pub(super) use loom::sync::atomic::{AtomicBool, AtomicU64};
        pub(super) use loom::sync::{Mutex, Mutex as ListMutex};

        pub(super) fn lock<T>(mutex: &Mutex<T>) -> loom::sync::MutexGuard<'_, T> {
            mutex.lock().unwrap()
        }
    }

    use super::{Arc, Driver, Model, Mutex, Stream, Touch};

    /// Runs each list of `(stream, touches)` on a thread of its own.
    fn check(threads: &'static [&'static [(usize, &'static [Touch])]]) {
        let mut builder = loom::model::Builder::new();
        builder.preemption_bound = Some(3);
        builder.check(move || {
            let model = Arc::new(Mutex::new(Model::default()));
            let streams =
                [0, 1, 2].map(|index| timeline::Timeline::new(Stream(index, model.clone())));
            let shared = Arc::new((streams, [uses::Uses::new(), uses::Uses::new()]));
            let spawn = |steps: &'static &[(usize, &[Touch])]| {
                let shared = shared.clone();
                loom::thread::spawn(move || {
                    for (stream, touched) in *steps {
                        let claims = touched.iter().map(|(buffer, range, writes)| uses::Claim {
                            uses: &shared.1[*buffer],
                            range: range.clone(),
                            writes: *writes,
                        });
                        let stream = &shared.0[*stream];
                        stream.submit(claims, false, || stream.driver().enqueue(touched)).unwrap();
                    }
                })
            };
            let running: Vec<_> = threads.iter().map(spawn).collect();
            running.into_iter().for_each(|thread| thread.join().unwrap());
            assert!(model.lock().unwrap().is_sequential());
        });
    }

    #[test]
    fn crossed_claims_neither_race_nor_deadlock() {
        check(&[
            &[(0, &[(0, 0..8, true), (1, 0..8, false)])],
            &[(1, &[(1, 0..8, true), (0, 0..8, false)])],
        ]);
    }

    #[test]
    fn two_threads_share_a_stream_and_then_read_its_results() {
        check(&[
            &[(0, &[(0, 0..8, true)]), (1, &[(1, 0..8, false)])],
            &[(0, &[(1, 0..8, true)]), (2, &[(0, 0..8, false)])],
        ]);
    }
}
