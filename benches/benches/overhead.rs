//! The library's own time, over a runtime that does nothing, as the program around it grows.

use std::hint::black_box;

use criterion::Criterion;
use hip_benches::noop;
use hip_launch::prelude::*;

fn main() {
    let mut criterion = Criterion::default().configure_from_args();
    for scale in [1, 10] {
        let ctx = noop::context();
        let streams: Vec<_> = (0..10 * scale).map(|_| ctx.new_stream().unwrap()).collect();
        let on_each = streams.iter().cycle().take(1000 * scale).enumerate();
        let _live: Vec<_> =
            on_each.map(|(index, stream)| stream.alloc_zeros::<u8>(1 + index).unwrap()).collect();
        let (stream, kernel) = (&streams[0], noop::kernel(&ctx, &[8, 8, 8, 4]));
        let [mut out, a, b] = [(); 3].map(|()| stream.alloc_zeros::<f32>(1024).unwrap());
        let config = LaunchConfig::for_num_elems(1024);
        let mut launch = || {
            // SAFETY: nothing runs.
            unsafe {
                stream
                    .launch_builder(&kernel)
                    .arg(&mut out)
                    .arg(&a)
                    .arg(&b)
                    .arg(&1024)
                    .launch(black_box(config))
            }
            .unwrap()
        };
        (0..100_000 * scale).for_each(|_| launch());

        let setting = format!(
            "{} buffers, {} streams, {} earlier launches",
            1000 * scale,
            10 * scale,
            100_000 * scale
        );
        criterion.bench_function(&format!("launch/{setting}"), |bencher| bencher.iter(&mut launch));
        // SAFETY: nothing reads the buffer.
        let allocate = || unsafe { stream.alloc::<u8>(black_box(4096)) }.unwrap();
        criterion.bench_function(&format!("allocate and drop/{setting}"), |bencher| {
            bencher.iter(allocate)
        });
    }
    criterion.final_summary();
}
