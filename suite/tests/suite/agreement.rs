//! Realistic kernels, against plain Rust. On the host they run with both wave sizes, checked,
//! and sanitized.

use half::{bf16, f16};
use hip_test_kernels::reference::{self, numbers};

use crate::prelude::*;

fn on_each_device(name: &str, test: impl Fn(&Arc<HipStream>, &HipFunction) -> Outcome) -> Outcome {
    let source = hip_test_kernels::ALL.iter().find(|kernel| kernel.0 == name).unwrap().1;
    let mut devices = vec![needs!(hip)];
    if platform() == Platform::Host {
        devices.push(Fixture::on_host(|builder| builder.wave_size(32).checking(true)));
        devices.push(Fixture::on_host(|builder| builder.sanitizing(true)));
    }
    devices
        .iter()
        .try_for_each(|ctx| test(&ctx.default_stream(), &ctx.compile(source)?.load_function(name)?))
}

#[track_caller]
fn assert_close(actual: HipSlice<f32>, expected: &[f32]) {
    let actual = Vec::try_from(actual).unwrap();
    assert_eq!(actual.len(), expected.len());
    for (at, (actual, expected)) in actual.iter().zip(expected).enumerate() {
        assert!(
            (actual - expected).abs() <= 1e-5 * expected.abs().max(0.1),
            "element {at} is {actual}, not {expected}"
        );
    }
}

const WIDTH: i32 = 37;
const HEIGHT: i32 = 21;
const CELLS: usize = (WIDTH * HEIGHT) as usize;
const TILES: LaunchConfig =
    LaunchConfig { grid_dim: (3, 2, 1), block_dim: (16, 16, 1), shared_mem_bytes: 0 };

/// Runs a kernel that takes an output, an input and then `scalars`, and compares the output.
macro_rules! maps {
    ($name:literal, |$stream:ident| $config:expr, [$($scalar:expr),*], $expected:expr) => {
        on_each_device($name, |$stream, kernel| {
            let input = numbers(CELLS, 1);
            let (mut output, on_device) = ($stream.alloc_zeros(CELLS)?, $stream.clone_htod(&input)?);
            unsafe { $stream.launch_builder(kernel).arg(&mut output).arg(&on_device)$(.arg(&$scalar))*.launch($config) }?;
            assert_close(output, &$expected(&input));
            Ok(())
        })
    };
}

#[test]
fn saxpy() -> Outcome {
    on_each_device("saxpy", |stream, kernel| {
        let (x, y) = (numbers(CELLS, 1), numbers(CELLS, 2));
        let (on_x, mut on_y) = (stream.clone_htod(&x)?, stream.clone_htod(&y)?);
        let mut launch = stream.launch_builder(kernel);
        unsafe {
            launch.arg(&mut on_y).arg(&on_x).arg(&3f32).arg(&(CELLS as i32)).launch(row(4, 256))
        }?;
        drop(launch);
        assert_close(on_y, &reference::saxpy(&y, &x, 3.0));
        Ok(())
    })
}

#[test]
fn transpose() -> Outcome {
    maps!("transpose", |stream| TILES, [WIDTH, HEIGHT], |x| reference::transpose(x, WIDTH as usize))
}

#[test]
fn stencil() -> Outcome {
    maps!("stencil", |stream| TILES, [WIDTH, HEIGHT, 0.25f32], |x| reference::stencil(
        x,
        WIDTH as usize,
        0.25
    ))
}

#[test]
fn softmax() -> Outcome {
    maps!("softmax", |stream| row(7, stream.context().warp_size()), [111i32], |x| {
        reference::softmax(x, 111)
    })
}

#[test]
fn layer_norm() -> Outcome {
    let config = LaunchConfig { shared_mem_bytes: 512, ..row(3, 128) };
    maps!("layer_norm", |stream| config, [259i32, 1e-5f32], |x| reference::layer_norm(x, 259, 1e-5))
}

#[test]
fn reduction() -> Outcome {
    on_each_device("reduce", |stream, kernel| {
        let input = numbers(CELLS, 2);
        let mut total = stream.alloc_zeros(1)?;
        unsafe {
            stream
                .launch_builder(kernel)
                .arg(&mut total)
                .arg(&stream.clone_htod(&input)?)
                .arg(&(CELLS as i32))
                .launch(row(4, 256))
        }?;
        assert_close(total, &[reference::sum(&input)]);
        Ok(())
    })
}

#[test]
fn scan() -> Outcome {
    on_each_device("scan", |stream, kernel| {
        let input: Vec<_> = (0..700).map(|at| at * 7 % 13).collect();
        let mut output = stream.alloc_zeros::<u32>(700)?;
        unsafe {
            stream
                .launch_builder(kernel)
                .arg(&mut output)
                .arg(&stream.clone_htod(&input)?)
                .arg(&700i32)
                .launch(row(3, 256))
        }?;
        assert_eq!(Vec::try_from(output)?, reference::scan(&input, 256));
        Ok(())
    })
}

#[test]
fn matmul() -> Outcome {
    on_each_device("matmul", |stream, kernel| {
        let (a, b) = (numbers(HEIGHT as usize * 40, 1), numbers(40 * WIDTH as usize, 2));
        let (mut c, left, right) =
            (stream.alloc_zeros(CELLS)?, stream.clone_htod(&a)?, stream.clone_htod(&b)?);
        unsafe {
            stream
                .launch_builder(kernel)
                .arg(&mut c)
                .arg(&left)
                .arg(&right)
                .arg(&HEIGHT)
                .arg(&WIDTH)
                .arg(&40i32)
                .launch(TILES)
        }?;
        assert_close(c, &reference::matmul(&a, &b, 40));
        Ok(())
    })
}

#[test]
fn histogram() -> Outcome {
    on_each_device("histogram", |stream, kernel| {
        let bytes = hip_test_kernels::BLUR.as_bytes();
        let mut counts = stream.alloc_zeros::<u64>(256)?;
        unsafe {
            stream
                .launch_builder(kernel)
                .arg(&mut counts)
                .arg(&stream.clone_htod(bytes)?)
                .arg(&bytes.len())
                .arg(&500u32)
                .launch(row(bytes.len().div_ceil(500) as u32, 256))
        }?;
        assert_eq!(Vec::try_from(counts)?, reference::histogram(bytes));
        Ok(())
    })
}

#[test]
fn bitonic_sort() -> Outcome {
    on_each_device("bitonic_sort", |stream, kernel| {
        let mut keys = numbers(512, 3);
        let mut sorted = stream.clone_htod(&keys)?;
        unsafe {
            stream
                .launch_builder(kernel)
                .arg(&mut sorted)
                .launch(LaunchConfig { shared_mem_bytes: 1024, ..row(2, 256) })
        }?;
        keys.chunks_mut(256).for_each(|run| run.sort_by(f32::total_cmp));
        assert_eq!(Vec::try_from(sorted)?, keys);
        Ok(())
    })
}

#[test]
fn half_precision() -> Outcome {
    on_each_device("half_axpy", |stream, kernel| {
        let (x, y, a) = (numbers(200, 1), numbers(200, 2), f16::from_f32(1.3));
        let upload = |values: &[f32]| {
            stream.clone_htod(&Vec::from_iter(values.iter().copied().map(f16::from_f32)))
        };
        let (mut result, mut copy) = (upload(&y)?, stream.alloc_zeros::<bf16>(200)?);
        unsafe {
            stream
                .launch_builder(kernel)
                .arg(&mut result)
                .arg(&mut copy)
                .arg(&upload(&x)?)
                .arg(&a)
                .arg(&100i32)
                .launch(row(2, 64))
        }?;
        let expected: Vec<_> =
            reference::saxpy(&y, &x, a.into()).into_iter().map(f16::from_f32).collect();
        assert_eq!(Vec::try_from(result)?, expected);
        assert_eq!(
            Vec::try_from(copy)?,
            Vec::from_iter(expected.into_iter().map(|value| bf16::from_f32(value.into())))
        );
        Ok(())
    })
}

#[test]
fn blur() -> Outcome {
    on_each_device("blur", |stream, kernel| {
        let pixels: Vec<_> =
            (0..CELLS as u32).map(|at| at.wrapping_mul(0x9e37_79b9).to_le_bytes()).collect();
        let mut blurred = stream.alloc_zeros::<[u8; 4]>(CELLS)?;
        unsafe {
            stream
                .launch_builder(kernel)
                .arg(&mut blurred)
                .arg(&stream.clone_htod(&pixels)?)
                .arg(&WIDTH)
                .arg(&HEIGHT)
                .launch(TILES)
        }?;
        assert_eq!(Vec::try_from(blurred)?, reference::blur(&pixels, WIDTH as usize));
        Ok(())
    })
}
