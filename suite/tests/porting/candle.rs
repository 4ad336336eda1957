//! candle's CUDA kernels, from the folder that `cargo xtask candle` names in `HIP_RS_TEST_CANDLE`.

use std::path::PathBuf;

use float8::F8E4M3;

use crate::prelude::*;

/// Launches a kernel of the module, with the arguments as candle passes them.
macro_rules! launch {
    ($module:expr, $name:expr, $config:expr, $($argument:expr),*) => {{
        let (function, stream) = ($module.load_function($name)?, $module.context().default_stream());
        unsafe { stream.launch_builder(&function)$(.arg($argument))*.launch($config) }?;
    }};
}

/// Makes two tests of each file: one runs its kernels here, and one compiles it for three GPUs.
macro_rules! files {
    ($($file:ident)*) => {$(
        mod $file {
            #[test]
            fn runs() -> super::Outcome {
                super::runs(stringify!($file), super::$file)
            }

            #[test]
            fn compiles_for_gpus() -> super::Outcome {
                super::compiles_for_gpus(stringify!($file))
            }
        }
    )*};
}

files!(affine binary cast conv fill indexing quantized reduce sort ternary unary);

macro_rules! needs_file {
    ($file:expr) => {
        match std::env::var_os("HIP_RS_TEST_CANDLE") {
            Some(folder) => PathBuf::from(folder).join($file).with_extension("cu"),
            None => skip!("needs `cargo xtask candle`"),
        }
    };
}

fn runs(file: &str, check: fn(&Arc<HipModule>, &Arc<HipStream>) -> Outcome) -> Outcome {
    let path = needs_file!(file);
    let ctx = needs!(hip);
    let module = ctx.compile_file(&path, &CompileOptions::new())?;
    check(&module, &ctx.default_stream())?;
    if ctx.platform() == Platform::Host {
        let narrow = Fixture::on_host(|builder| builder.wave_size(32));
        check(&narrow.load_module(module.hsaco().clone())?, &narrow.default_stream())?;
        let sanitized = Fixture::on_host(|builder| builder.sanitizing(true));
        let module = sanitized.compile_file(&path, &CompileOptions::new())?;
        check(&module, &sanitized.default_stream())?;
    }
    Ok(())
}

fn compiles_for_gpus(file: &str) -> Outcome {
    let path = needs_file!(file);
    let mut lists = Vec::new();
    for target in ["gfx942", "gfx1100", "sm_90"] {
        let code = Compiler::for_target(target)?.compile_file(&path, &CompileOptions::new())?;
        let mut kernels: Vec<_> = code.kernels().into_iter().map(str::to_owned).collect();
        kernels.sort();
        lists.push(kernels);
    }
    assert!(!lists[0].is_empty() && lists[0] == lists[1] && lists[0] == lists[2], "{lists:?}");
    Ok(())
}

const LEN: usize = 200;

/// Multiples of 1/16 between -2 and 2, which 16-bit floats hold exactly.
fn numbers(len: usize, seed: u64) -> Vec<f32> {
    let mut random = fastrand::Rng::with_seed(seed);
    (0..len).map(|_| random.i8(-32..32) as f32 / 16.0).collect()
}

fn each<A: Copy, B>(values: &[A], change: impl Fn(A) -> B) -> Vec<B> {
    values.iter().copied().map(change).collect()
}

#[track_caller]
fn assert_near(got: &[f32], wanted: &[f32], tolerance: f32) {
    let is_near = |(a, b): (&f32, &f32)| (a - b).abs() <= tolerance * b.abs().max(1.0);
    assert!(
        got.len() == wanted.len() && got.iter().zip(wanted).all(is_near),
        "{got:?}\n{wanted:?}"
    );
}

fn affine(module: &Arc<HipModule>, stream: &Arc<HipStream>) -> Outcome {
    let x = numbers(LEN, 1);
    // A 10 by 20 matrix, read transposed.
    let layout = stream.clone_htod(&[20usize, 10, 1, 20])?;
    let input = stream.clone_htod(&each(&x, f16::from_f32))?;
    let mut out = stream.alloc_zeros::<f16>(LEN)?;
    let [mul, add] = [3.0, 0.5].map(f16::from_f32);
    launch!(module, "affine_f16", row(2, 64), &LEN, &2usize, &layout, &input, &mut out, &mul, &add);
    let wanted = Vec::from_iter((0..LEN).map(|at| x[at % 10 * 20 + at / 10] * 3.0 + 0.5));
    assert_eq!(each(&Vec::try_from(out)?, f16::to_f32), wanted);
    Ok(())
}

fn binary(module: &Arc<HipModule>, stream: &Arc<HipStream>) -> Outcome {
    let [x, y] = [1, 2].map(|seed| each(&numbers(LEN, seed), |x| bf16::from_f32(x + 0.03125)));
    let layout = stream.clone_htod(&[LEN, 1, 1])?;
    let (left, right) = (stream.clone_htod(&x)?, stream.clone_htod(&y)?);
    type Operation = fn(bf16, bf16) -> bf16;
    let operations: [(_, Operation); 3] =
        [("bmul_bf16", |a, b| a * b), ("bdiv_bf16", |a, b| a / b), ("bmaximum_bf16", bf16::max)];
    for (name, operation) in operations {
        let mut out = stream.alloc_zeros::<bf16>(LEN)?;
        launch!(module, name, row(2, 64), &LEN, &1usize, &layout, &left, &right, &mut out);
        let wanted: Vec<_> = x.iter().zip(&y).map(|(&a, &b)| operation(a, b)).collect();
        assert_eq!(Vec::try_from(out)?, wanted, "{name}");
    }
    Ok(())
}

fn cast(module: &Arc<HipModule>, stream: &Arc<HipStream>) -> Outcome {
    let x = each(&numbers(LEN, 1), |x| x * 301.7);
    let input = stream.clone_htod(&x)?;
    let mut brain = stream.alloc_zeros::<bf16>(LEN)?;
    let mut bytes = stream.alloc_zeros::<u8>(LEN)?;
    launch!(module, "cast_f32_bf16", row(2, 64), &LEN, &1usize, &NullPtr, &input, &mut brain);
    launch!(module, "cast_f32_f8_e4m3", row(2, 64), &LEN, &1usize, &NullPtr, &input, &mut bytes);
    assert_eq!(Vec::try_from(brain)?, each(&x, bf16::from_f32));
    assert_eq!(Vec::try_from(bytes)?, each(&x, |x| F8E4M3::from_f32(x).to_bits()));
    Ok(())
}

fn conv(module: &Arc<HipModule>, stream: &Arc<HipStream>) -> Outcome {
    // Two channels of 100 in, one of 98 out, and a kernel of three.
    let (x, weights) = (numbers(LEN, 1), numbers(6, 2));
    let layout = stream.clone_htod(&[1usize, 2, 100, 200, 100, 1, 1, 2, 3, 6, 3, 1])?;
    let input = stream.clone_htod(&each(&x, f16::from_f32))?;
    let kernel = stream.clone_htod(&each(&weights, f16::from_f32))?;
    let mut out = stream.alloc_zeros::<f16>(98)?;
    launch!(
        module,
        "conv1d_f16",
        row(2, 64),
        &LEN,
        &98usize,
        &1usize,
        &0usize,
        &1usize,
        &layout,
        &input,
        &kernel,
        &mut out
    );
    let sum = |at: usize| (0..6).map(|tap| weights[tap] * x[tap / 3 * 100 + at + tap % 3]).sum();
    assert_eq!(Vec::try_from(out)?, Vec::from_iter((0..98).map(sum).map(f16::from_f32)));
    Ok(())
}

fn fill(module: &Arc<HipModule>, stream: &Arc<HipStream>) -> Outcome {
    let mut out = stream.alloc_zeros::<bf16>(LEN)?;
    launch!(module, "fill_bf16", row(1, 64), &mut out, &bf16::PI, &LEN);
    assert_eq!(Vec::try_from(out)?, [bf16::PI; LEN]);
    Ok(())
}

fn indexing(module: &Arc<HipModule>, stream: &Arc<HipStream>) -> Outcome {
    let x = each(&numbers(LEN, 1), f16::from_f32);
    let layout = stream.clone_htod(&[10usize, 20, 20, 1])?;
    let (ids, input) = (stream.clone_htod(&[7u32, 0, 7])?, stream.clone_htod(&x)?);
    let mut rows = stream.alloc_zeros::<f16>(60)?;
    launch!(
        module,
        "is_u32_f16",
        row(1, 64),
        &60usize,
        &2usize,
        &layout,
        &ids,
        &input,
        &mut rows,
        &1usize,
        &10usize,
        &3usize,
        &20usize
    );
    assert_eq!(stream.clone_dtoh(&rows)?, [&x[140..160], &x[..20], &x[140..160]].concat());
    let mut sums = stream.alloc_zeros::<f16>(LEN)?;
    launch!(
        module,
        "ia_u32_f16",
        row(1, 64),
        &ids,
        &3usize,
        &rows,
        &mut sums,
        &1usize,
        &3usize,
        &10usize,
        &20usize
    );
    assert_eq!(Vec::try_from(sums)?[140..160], each(&x[140..160], |x| x + x));
    Ok(())
}

/// A block of 32 weights of 4 bits, as its bytes and its values.
fn q4_0_block(random: &mut fastrand::Rng) -> (Vec<u8>, Vec<f32>) {
    let packed = Vec::from_iter((0..16).map(|_| random.u8(..)));
    let weight = |at: usize| (f32::from(packed[at % 16] >> (at / 16 * 4) & 15) - 8.0) * 0.125;
    ([&f16::from_f32(0.125).to_le_bytes()[..], &packed].concat(), (0..32).map(weight).collect())
}

/// A block of 256 weights of 6 bits: their low four bits, their high two, 16 scales and one more.
fn q6_k_block(random: &mut fastrand::Rng) -> (Vec<u8>, Vec<f32>) {
    let packed = Vec::from_iter((0..208).map(|_| random.u8(..)));
    let weight = |at: usize| {
        let (side, quarter, column) = (at / 128, at % 128 / 32, at % 32);
        let low = packed[side * 64 + quarter % 2 * 32 + column] >> (quarter / 2 * 4) & 15;
        let high = packed[128 + side * 32 + column] >> (quarter * 2) & 3;
        (f32::from(high << 4 | low) - 32.0) * f32::from(packed[192 + at / 16] as i8) / 4096.0
    };
    let scale = f16::from_f32(1.0 / 4096.0).to_le_bytes();
    ([&packed, &scale[..]].concat(), (0..256).map(weight).collect())
}

fn quantized(module: &Arc<HipModule>, stream: &Arc<HipStream>) -> Outcome {
    const ROWS: i32 = 3;
    const COLUMNS: i32 = 512;
    // Each 32 hold 127/64 and otherwise smaller multiples of 1/64, so quantising them loses nothing.
    let mut y = each(&numbers(COLUMNS as usize, 1), |x| x / 2.0);
    y.iter_mut().step_by(32).for_each(|first| *first = 127.0 / 64.0);
    let vector = stream.clone_htod(&y)?;
    let mut bytes = stream.alloc_zeros::<u8>(COLUMNS as usize / 32 * 36)?;
    launch!(module, "quantize_q8_1", row(2, 256), &vector, &mut bytes, &COLUMNS, &COLUMNS);

    let formats: [(_, _, fn(&mut fastrand::Rng) -> _); 2] =
        [("q4_0", 32, q4_0_block), ("q6_K", 256, q6_k_block)];
    let warps = |blocks, count| LaunchConfig { block_dim: (32, count, 1), ..row(blocks, 0) };
    for (format, block_len, block) in formats {
        let mut random = fastrand::Rng::with_seed(2);
        let (packed, values): (Vec<_>, Vec<_>) =
            (0..ROWS * COLUMNS / block_len).map(|_| block(&mut random)).unzip();
        let matrix = stream.clone_htod(&packed.concat())?;
        let dot = |row: &[f32]| row.iter().zip(&y).map(|(a, b)| a * b).sum();
        let wanted: Vec<f32> = values.concat().chunks(COLUMNS as usize).map(dot).collect();

        let mut out = stream.alloc_zeros::<f32>(ROWS as usize)?;
        let name = format!("mul_mat_vec_{format}_q8_1_cuda1");
        launch!(
            module,
            &name,
            warps(ROWS as u32, 4),
            &matrix,
            &bytes,
            &mut out,
            &COLUMNS,
            &ROWS,
            &COLUMNS,
            &ROWS
        );
        assert_near(&Vec::try_from(out)?, &wanted, 1e-3);

        let mut out = stream.alloc_zeros::<f32>(ROWS as usize)?;
        let name = format!("mul_mat_{format}");
        launch!(
            module,
            &name,
            warps(1, 4),
            &matrix,
            &bytes,
            &mut out,
            &COLUMNS,
            &ROWS,
            &1i32,
            &COLUMNS,
            &ROWS
        );
        assert_near(&Vec::try_from(out)?, &wanted, 1e-3);
    }
    Ok(())
}

fn reduce(module: &Arc<HipModule>, stream: &Arc<HipStream>) -> Outcome {
    let x = numbers(LEN, 1);
    let input = stream.clone_htod(&each(&x, f16::from_f32))?;
    let mut out = stream.alloc_zeros::<f16>(LEN)?;
    let config = LaunchConfig { block_dim: (1, 32, 1), ..row(2, 0) };
    launch!(module, "softmax_f16", config, &input, &mut out, &100i32);
    let softmax =
        |row: &[f32]| each(row, |x| 100.0 * x.exp() / each(row, f32::exp).iter().sum::<f32>());
    let got = each(&stream.clone_dtoh(&out)?, |x| 100.0 * x.to_f32());
    assert_near(&got, &x.chunks(100).flat_map(softmax).collect::<Vec<_>>(), 5e-3);

    // This one also reduces between its warps.
    let ones = stream.clone_htod(&[f16::ONE; LEN])?;
    launch!(
        module,
        "rmsnorm_f16",
        row(1, 1024),
        &input,
        &mut out,
        &ones,
        &(LEN as i32),
        &1024i32,
        &0f32
    );
    let root_mean_square = (each(&x, |x| x * x).iter().sum::<f32>() / LEN as f32).sqrt();
    assert_near(
        &each(&Vec::try_from(out)?, f16::to_f32),
        &each(&x, |x| x / root_mean_square),
        2e-3,
    );
    Ok(())
}

fn sort(module: &Arc<HipModule>, stream: &Arc<HipStream>) -> Outcome {
    let mut x = numbers(LEN, 1);
    let input = stream.clone_htod(&each(&x, bf16::from_f32))?;
    let mut order = stream.alloc_zeros::<u32>(LEN)?;
    let config = LaunchConfig { shared_mem_bytes: 4 * 256, ..row(1, 256) };
    launch!(module, "asort_asc_bf16", config, &input, &mut order, &(LEN as i32), &256i32);
    let got = each(&Vec::try_from(order)?, |at| x[at as usize]);
    x.sort_by(f32::total_cmp);
    assert_eq!(got, x);
    Ok(())
}

fn ternary(module: &Arc<HipModule>, stream: &Arc<HipStream>) -> Outcome {
    let [yes, no] = [1, 2].map(|seed| each(&numbers(LEN, seed), f16::from_f32));
    let layout = stream.clone_htod(&[LEN, 1, 1, 1])?;
    let choices = stream.clone_htod(&Vec::from_iter((0..LEN).map(|at| (at % 3) as u8)))?;
    let (first, second) = (stream.clone_htod(&yes)?, stream.clone_htod(&no)?);
    let mut out = stream.alloc_zeros::<f16>(LEN)?;
    launch!(
        module,
        "where_u8_f16",
        row(2, 64),
        &LEN,
        &1usize,
        &layout,
        &choices,
        &first,
        &second,
        &mut out
    );
    let wanted = (0..LEN).map(|at| if at % 3 == 0 { no[at] } else { yes[at] });
    assert_eq!(Vec::try_from(out)?, Vec::from_iter(wanted));
    Ok(())
}

fn unary(module: &Arc<HipModule>, stream: &Arc<HipStream>) -> Outcome {
    let x = numbers(LEN, 1);
    type Function = fn(f32) -> f32;
    let functions: [(_, Function); 4] = [
        ("ugelu", |x| x / 2.0 * (1.0 + (0.797_884_6 * (x + 0.044715 * x * x * x)).tanh())),
        ("usilu", |x| x / (1.0 + (-x).exp())),
        ("uexp", f32::exp),
        ("usin", f32::sin),
    ];
    let halves = stream.clone_htod(&each(&x, f16::from_f32))?;
    let brains = stream.clone_htod(&each(&x, bf16::from_f32))?;
    for (name, function) in functions {
        let mut out = stream.alloc_zeros::<f16>(LEN)?;
        launch!(
            module,
            &format!("{name}_f16"),
            row(2, 64),
            &LEN,
            &1usize,
            &NullPtr,
            &halves,
            &mut out
        );
        match name {
            "ugelu" | "usilu" if is_slow() => {
                note_skipped(name, &"the emulator gets some of AMD's own half arithmetic wrong");
            }
            _ => assert_near(&each(&Vec::try_from(out)?, f16::to_f32), &each(&x, function), 3e-3),
        }
        let mut out = stream.alloc_zeros::<bf16>(LEN)?;
        launch!(
            module,
            &format!("{name}_bf16"),
            row(2, 64),
            &LEN,
            &1usize,
            &NullPtr,
            &brains,
            &mut out
        );
        assert_near(&each(&Vec::try_from(out)?, bf16::to_f32), &each(&x, function), 2e-2);
    }
    Ok(())
}
