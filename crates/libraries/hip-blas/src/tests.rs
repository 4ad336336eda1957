//! AMD's rules over the host's tables, which shows that we make the calls that are safe there.
//! `tests/blas/amd_faults.rs` runs the same cases on a device's own library.

use std::cell::RefCell;
use std::ffi::{c_int, c_void};
use std::sync::OnceLock;

use half::bf16;
use hip_core::sys::hipStream_t;
use hip_core::{ErrorKind, HipContext};
use hip_library::fill_entries;
use hip_suite::{Outcome, assert_fails, needs};
use hipblaslt_sys::{
    hipblasLtMatmulAlgo_t, hipblasLtMatmulDesc_t, hipblasLtMatrixLayout_t as Layout,
    hipblasStatus_t,
};
use num_complex::Complex64;
use rocblas_sys::{
    rocblas_datatype as Type, rocblas_gemm_algo, rocblas_handle, rocblas_operation, rocblas_status,
};

use crate::backend::{Backend, Extras, Purpose, Rules, amd};
use crate::check::Buffer;
use crate::prelude::*;
use crate::problem::{Operand, Product};
use crate::routines::BlockLimits;
use crate::split::{Limits, SplitK};

fn backend(context: &HipContext, rules: Rules) -> Backend {
    Backend { rules, ..Backend::of(context, Purpose::Handle) }
}

#[test]
fn pieces_add_up_to_the_whole_product() -> Outcome {
    let context = needs!(host);
    let stream = context.default_stream();
    let whole = HipBlas::new(stream.clone())?;
    let mut random = fastrand::Rng::with_seed(1);
    let mut values = || (0..400).map(|_| bf16::from(random.i8(-3..4))).collect::<Vec<_>>();
    let (a, b, before) = (stream.clone_htod(&values())?, stream.clone_htod(&values())?, values());
    let wide_before: Vec<_> = before.iter().map(|value| value.to_f32()).collect();
    for limits in [
        Limits { side: 2, depth: 3, batch: 2, ..Limits::NONE },
        Limits { span: 40, ..Limits::NONE },
        Limits { tiles: 1, ..Limits::NONE },
    ] {
        let backend = backend(&context, Rules { limits, ..Rules::NONE });
        let cut = HipBlas::with_backend(&backend, stream.clone())?;
        for (transa, transb) in [(Operation::N, Operation::T), (Operation::T, Operation::N)] {
            macro_rules! run {
                ($before:expr, $alpha:expr, $beta:expr) => {
                    [&whole, &cut].map(|blas| {
                        let (m, n, k, lda, ldb, ldc) = (5, 3, 7, 9, 8, 6);
                        let (alpha, beta) = ($alpha, $beta);
                        let gemm =
                            GemmConfig { transa, transb, m, n, k, alpha, lda, ldb, beta, ldc };
                        let (stride_a, stride_b, stride_c) = (70, 0, 20);
                        let config = StridedBatchedConfig {
                            gemm,
                            batch_size: 3,
                            stride_a,
                            stride_b,
                            stride_c,
                        };
                        let mut c = stream.clone_htod($before).unwrap();
                        blas.gemm_strided_batched(config, &a, &b, &mut c).unwrap();
                        stream.clone_dtoh(&c).unwrap()
                    })
                };
            }
            for alpha in [0.0f32, 2.0] {
                let [expected, got] = run!(&wide_before, alpha, 3.0);
                assert_eq!(got, expected, "{limits:?}");
            }
            let [expected, got] = run!(&before, bf16::from(37i8), bf16::NEG_ONE);
            assert_eq!(got, expected, "{limits:?}");
        }
    }
    Ok(())
}

#[test]
fn the_routines_give_the_same_results_in_pieces() -> Outcome {
    const ORDER: usize = 7;
    const COLS: usize = 5;
    let context = needs!(host);
    let stream = context.default_stream();
    let mut random = fastrand::Rng::with_seed(1);
    let mut part = || f64::from(random.i8(-2..3));
    let mut values: Vec<_> = (0..ORDER * ORDER).map(|_| Complex64::new(part(), part())).collect();
    // Then a solve is exact too.
    values.iter_mut().step_by(ORDER + 1).for_each(|pivot| *pivot = 2.0.into());
    let input = stream.clone_htod(&values)?;
    let (alpha, beta) = (Complex64::new(1.0, 2.0), Complex64::new(-1.0, 1.0));
    let results = |block_limits, choices: u32| -> Outcome<Vec<Vec<Complex64>>> {
        let blas = HipBlas::with_backend(
            &backend(&context, Rules { block_limits, ..Rules::NONE }),
            stream.clone(),
        )?;
        let is_set = |bit: u32| choices >> bit & 1 == 1;
        let [of_a, of_b, of_c] =
            [0, 1, 2].map(|bit| if is_set(bit) { (ORDER, 1) } else { (1, ORDER) });
        let square = Matrix::new(&input, ORDER, ORDER).strides(of_a.0, of_a.1);
        let a = if is_set(3) { square.lower() } else { square.upper() };
        let a = if is_set(4) { a.adjoint() } else { a };
        let b = Matrix::new(&input, ORDER, COLS).strides(of_b.0, of_b.1);
        (0..9)
            .map(|routine| {
                let mut output = input.try_clone()?;
                let c = Matrix::new(&mut output, ORDER, if routine < 6 { COLS } else { ORDER })
                    .strides(of_c.0, of_c.1);
                let half = |c: Matrix<_>| if is_set(3) { c.lower() } else { c.upper() };
                match routine {
                    0 => blas.trsm(alpha, a, c),
                    1 => blas.trmm(alpha, a, b, c),
                    2 => blas.symm(alpha, a, b, beta, c),
                    3 => blas.hemm(alpha, a, b, beta, c),
                    4 => blas.geam(alpha, b.t().adjoint(), beta, b, c),
                    5 => blas.gerc(alpha, &input.slice(..ORDER), &input.slice(1..=COLS), c),
                    6 => blas.syrk(alpha, b, beta, half(c)),
                    7 => blas.herk(2.0, b, -1.0, half(c)),
                    _ => blas.herk(0.0, b, 3.0, half(c)),
                }?;
                stream.clone_dtoh(&output)
            })
            .collect()
    };
    let none = BlockLimits::NONE;
    for choices in 0..32 {
        let expected = results(none, choices)?;
        for limits in [
            BlockLimits { order: 2, side: 3, solved_bytes: 64, ..none },
            BlockLimits { order: 4, span: 256, ld: 4, ..none },
        ] {
            let wrong =
                results(limits, choices)?.iter().zip(&expected).position(|(got, it)| got != it);
            assert_eq!(wrong, None, "{limits:?}, {choices:#b}");
        }
    }
    Ok(())
}

#[test]
fn a_search_beside_the_solve_is_reported_by_the_solves_stream() -> Outcome {
    const ORDER: usize = 200;
    let context = needs!(host);
    let stream = context.default_stream();
    let rules = Rules { has_cheap_joins: true, ..Rules::NONE };
    let blas = HipBlas::with_backend(&backend(&context, rules), stream.clone())?;
    let (mut a, mut x) = (stream.alloc_zeros::<f32>(ORDER * ORDER)?, stream.alloc_zeros(ORDER)?);
    for pivot in [1.0, 0.0, 1.0] {
        stream.fill(&mut a, 1.0)?;
        stream.fill(&mut a.slice_mut(ORDER + 1..ORDER + 2), pivot)?;
        blas.trsv(Matrix::new(&a, ORDER, ORDER).lower(), &mut x)?;
        match pivot {
            0.0 => assert_fails(stream.synchronize(), ErrorKind::Numerical, &["pivot 1,"]),
            _ => stream.synchronize()?,
        }
    }
    Ok(())
}

#[test]
fn amd_is_given_no_piece_that_it_is_known_to_get_wrong() -> Outcome {
    let context = needs!(host);
    // Nothing runs, so one element stands for every buffer.
    let element = context.default_stream().alloc_zeros::<f32>(1)?;
    let buffer = Buffer::read("any", &element);
    let piece = |[m, n, k, batch]: [i32; 4], lda, stride| {
        let operand = |ld, stride| Operand { buffer, operation: Operation::N, ld, stride };
        let (a, b, c) =
            (operand(lda, stride), operand(k, 0), operand(m, i64::from(m) * i64::from(n)));
        let (alpha, beta) = (Complex64::ONE, Complex64::ZERO);
        amd::rules("gfx1201").limits.largest_piece(&Product {
            m,
            n,
            k,
            batch,
            alpha,
            beta,
            a,
            b,
            c,
        })
    };
    assert_eq!(piece([8192, 8192, 8192, 2], 8192, 0), [8192, 8192, 8192, 2]);
    assert_eq!(piece([4, 600_000, 4, 1], 4, 0), [4, 1 << 18, 4, 1]);
    assert_eq!(piece([2, 2, 2, 70_000], 2, 4), [2, 2, 2, 65_535]);
    assert_eq!(piece([16, 16, 16, 3], 16, 1 << 32), [16, 16, 16, 1]);
    // `k · lda · size` is 2³², and the output of the next has 2³² bytes.
    assert_eq!(piece([16, 16, 1024, 1], 1 << 20, 0), [16, 16, 512, 1]);
    assert_eq!(piece([1 << 15, 1 << 15, 1, 1], 1 << 15, 0), [1 << 15, 1 << 14, 1, 1]);
    assert_eq!(piece([1, 1 << 18, 1, 1024], 1, 0), [1, 1 << 18, 1, 256]);
    Ok(())
}

#[test]
fn cublas_is_given_no_depth_at_which_it_can_lose_terms() -> Outcome {
    let context = needs!(host);
    let element = context.default_stream().alloc_zeros::<bf16>(1)?;
    let buffer = Buffer::read("any", &element);
    let limits = Limits { split_k: Some(SplitK { workspace_size: 32 << 20 }), ..Limits::NONE };
    let depths = |side: i32, k: i32| -> Vec<_> {
        let operand = |ld| Operand { buffer, operation: Operation::N, ld, stride: 0 };
        let (a, b, c, alpha) = (operand(side), operand(k), operand(side), Complex64::ONE);
        let product = Product { m: side, n: side, k, batch: 1, alpha, beta: alpha, a, b, c };
        let depths: Vec<_> = limits.pieces(&product).map(|piece| piece.k).collect();
        assert_eq!(limits.allow(&product), depths.len() == 1);
        depths
    };
    assert_eq!(depths(1, 8648), [8576, 72]);
    assert_eq!(depths(32, 11_528), [11_520, 8]);
    for (side, k) in [(128, 32_776), (256, 65_544), (16, 1 << 20), (32, (1 << 20) - 8)] {
        let depths = depths(side, k);
        assert!(depths.len() == 2 && depths[0] + depths[1] == k, "{depths:?} for {k}");
    }
    // The layers of common models, and any product whose parts would not fit the workspace.
    for (side, k) in [(8, 4096), (8, 11_008), (8, 14_336), (8, 28_672), (8, 53_248), (4096, 11_528)]
    {
        assert_eq!(depths(side, k), [k]);
    }
    Ok(())
}

#[test]
fn a_gemv_that_is_run_as_a_product_gives_the_same_result() -> Outcome {
    const K: i32 = 8648;
    let context = needs!(host);
    let stream = context.default_stream();
    let limits = Limits { split_k: Some(SplitK { workspace_size: 32 << 20 }), ..Limits::NONE };
    let mut random = fastrand::Rng::with_seed(1);
    let values: Vec<_> = (0..4 * K).map(|_| bf16::from(random.i8(-1..2))).collect();
    let input = stream.clone_htod(&values)?;
    for (trans, m, n) in [(Operation::N, 3, K), (Operation::C, K, 3)] {
        let run = |rules| -> Outcome<_> {
            let blas = HipBlas::with_backend(&backend(&context, rules), stream.clone())?;
            let (mut y, alpha, beta) = (stream.clone_htod(&values[..7])?, bf16::NEG_ONE, bf16::ONE);
            let config = GemvConfig { trans, m, n, alpha, lda: m + 1, incx: 2, beta, incy: 3 };
            blas.gemv(config, &input, &input, &mut y)?;
            stream.clone_dtoh(&y)
        };
        assert_eq!(run(Rules { limits, ..Rules::NONE })?, run(Rules::NONE)?);
    }
    Ok(())
}

#[test]
fn matrices_that_no_kernel_reaches_across_are_copied() -> Outcome {
    type In = *const c_void;
    const LD: i32 = 1 << 20;
    /// The host's table, and the one that stands in for rocBLAS.
    static TABLES: OnceLock<[rocblas_sys::Table; 2]> = OnceLock::new();

    let context = needs!(host);
    let stream = context.default_stream();
    let mut backend = backend(&context, Rules::NONE);
    let library = backend.blas.library.as_mut().unwrap();
    let mut table = *library.table;
    fill_entries! {
        table -> rocblas_status;
        fn rocblas_gemm_strided_batched_ex(
            handle: rocblas_handle, transa: rocblas_operation, transb: rocblas_operation, m: c_int, n: c_int,
            k: c_int, alpha: In, a: In, input: Type, lda: c_int, stride_a: i64, b: In, _b_type: Type,
            ldb: c_int, stride_b: i64, beta: In, c: In, output: Type, ldc: c_int, stride_c: i64,
            d: *mut c_void, _d_type: Type, _ldd: c_int, _stride_d: i64, batch: c_int, sums: Type,
            algorithm: rocblas_gemm_algo, solution: i32, flags: u32,
        ) {
            if lda.max(ldb).max(ldc) >= LD {
                return Err(rocblas_status::rocblas_status_not_implemented);
            }
            // SAFETY: the same call, on the table that made the handle.
            Err(unsafe {
                (TABLES.get().unwrap()[0].rocblas_gemm_strided_batched_ex)(
                    handle, transa, transb, m, n, k, alpha, a, input, lda, stride_a, b, input, ldb, stride_b,
                    beta, c, output, ldc, stride_c, d, output, ldc, stride_c, batch, sums, algorithm,
                    solution, flags,
                )
            })
        }
    }
    library.table = &TABLES.get_or_init(|| [*library.table, table])[1];

    let blas = HipBlas::with_backend(&backend, stream.clone())?;
    let (mut a, second) = (stream.alloc_zeros::<f32>(LD as usize + 2)?, LD as usize);
    stream.memcpy_htod(&[1.0, 2.0, 9.0], &mut a.slice_mut(..3))?;
    stream.memcpy_htod(&[3.0, 4.0], &mut a.slice_mut(second..))?;
    let (mut c, transa, transb) = (a.try_clone()?, Operation::T, Operation::N);
    let (alpha, beta) = (1.0, 100.0);
    let config =
        GemmConfig { transa, transb, m: 2, n: 2, k: 2, alpha, lda: LD, ldb: LD, beta, ldc: LD };
    blas.gemm(config, &a, &a, &mut c)?;
    assert_eq!(stream.clone_dtoh(&c.slice(..3))?, [105.0, 211.0, 9.0]);
    assert_eq!(stream.clone_dtoh(&c.slice(second..))?, [311.0, 425.0]);
    Ok(())
}

#[test]
fn a_handle_needs_room_for_hidden_buffers_and_is_ready_when_it_is_made() -> Outcome {
    thread_local! {
        static CALLS: RefCell<Vec<&'static str>> = const { RefCell::new(Vec::new()) };
    }
    static TABLE: OnceLock<rocblas_sys::Table> = OnceLock::new();

    let context = needs!(host, |device| device.memory_limit(256 << 20));
    let stream = context.default_stream();
    let mut backend = backend(&context, amd::rules("gfx942"));
    let library = backend.blas.library.as_mut().unwrap();
    let mut table = *library.table;
    fill_entries! {
        table -> rocblas_status;
        fn rocblas_set_workspace(_handle: rocblas_handle, _workspace: *mut c_void, _size: usize) {
            CALLS.with_borrow_mut(|calls| calls.push("set_workspace"));
            Ok(())
        }
    }
    library.table = TABLE.get_or_init(|| table);

    // SAFETY: it is never read.
    let taken = unsafe { stream.alloc::<u8>(100 << 20) }?;
    let refused = HipBlas::with_backend(&backend, stream.clone());
    assert_fails(refused, ErrorKind::OutOfMemory, &["to start"]);
    drop(taken);
    let waits_before = context.device().calls("hipStreamSynchronize");
    HipBlas::with_backend(&backend, stream)?;
    assert!(context.device().calls("hipStreamSynchronize") > waits_before);
    assert_eq!(CALLS.take(), ["set_workspace"]);
    Ok(())
}

#[test]
fn an_internal_error_of_the_fusing_library_leads_to_the_unfused_product() -> Outcome {
    type In = *const c_void;
    static TABLE: OnceLock<hipblaslt_sys::Table> = OnceLock::new();

    let context = needs!(host);
    let stream = context.default_stream();
    let mut backend = backend(&context, Rules::NONE);
    let library = backend.lt.library.as_mut().unwrap();
    let mut table = *library.table;
    fill_entries! {
        table -> hipblasStatus_t;
        fn hipblasLtMatmul(
            _handle: *mut c_void, _description: hipblasLtMatmulDesc_t, _alpha: In, _a: In, _a_layout: Layout,
            _b: In, _b_layout: Layout, _beta: In, _c: In, _c_layout: Layout, _d: *mut c_void, _d_layout: Layout,
            _algorithm: *const hipblasLtMatmulAlgo_t, _workspace: *mut c_void, _size: usize, _stream: hipStream_t,
        ) {
            Err(hipblasStatus_t::HIPBLAS_STATUS_INTERNAL_ERROR)
        }
    }
    library.table = TABLE.get_or_init(|| table);

    let blas = HipBlas::with_backend(&backend, stream.clone())?;
    let (x, mut y) = (stream.clone_htod(&[3.0f32])?, stream.alloc_zeros::<f32>(1)?);
    let matrix = Matrix::new(&x, 1, 1);
    blas.matmul(matrix, matrix, Matrix::new(&mut y, 1, 1), &MatmulOptions::new().bias(&x))?;
    assert_eq!(stream.clone_dtoh(&y)?, [12.0]);
    Ok(())
}

#[test]
fn our_own_norm_keeps_large_and_small_numbers() -> Outcome {
    const N: c_int = 10_000;
    let context = needs!(host);
    let stream = context.default_stream();
    let rules = Rules { has_unscaled_norm: true, ..Rules::NONE };
    let blas = HipBlas::with_backend(&backend(&context, rules), stream.clone())?;
    for scale in [1.0, 2f64.powi(1000), 2f64.powi(-1000)] {
        let pair = [Complex64::new(3.0, -4.0) * scale, Complex64::from(f64::NAN)];
        let x = stream.clone_htod(&pair.repeat(N as usize))?;
        for (n, expected) in [(0, 0.0), (1, 5.0), (N, 500.0)] {
            let mut norm = f64::NAN;
            blas.nrm2(Nrm2Config { n, incx: 2 }, &x, &mut norm)?;
            assert_eq!(norm, expected * scale);
        }
    }
    Ok(())
}

/// The host has loops of its own for `geam` and `ger`, which makes them a reference for a GPU's kernel.
#[test]
fn the_kernel_of_sums_agrees_with_the_hosts_loops() -> Outcome {
    let context = needs!(host, |builder| builder.sanitizing(true));
    let stream = context.default_stream();
    let usual = Backend::of(&context, Purpose::Handle);
    let with_loops = HipBlas::with_backend(&usual, stream.clone())?;
    let with_kernel =
        HipBlas::with_backend(&Backend { extras: Extras::default(), ..usual }, stream.clone())?;
    let mut random = fastrand::Rng::with_seed(1);
    let mut part = || f64::from(random.i8(-9..9));
    let input =
        stream.clone_htod(&Vec::from_iter((0..4000).map(|_| Complex64::new(part(), part()))))?;
    let (alpha, beta) = (Complex64::new(1.0, 2.0), Complex64::new(-1.0, 1.0));
    for (rows, cols) in [(1, 40), (5, 3), (32, 32), (35, 17), (16, 70)] {
        for choices in 0..8 {
            let [of_a, of_b, of_c] = [0, 1, 2]
                .map(|bit| if choices >> bit & 1 == 1 { (cols, 1) } else { (1, rows + 1) });
            let a = Matrix::new(&input, cols, rows).strides(of_a.1, 2 * of_a.0).adjoint();
            let b = Matrix::new(&input, rows, cols).strides(of_b.0, of_b.1).batch(2, 3);
            for routine in 0..3 {
                let [expected, got] = [&with_loops, &with_kernel].map(|blas| {
                    let mut output = input.try_clone()?;
                    let c = Matrix::new(&mut output, rows, cols).strides(of_c.0, of_c.1);
                    let c = c.batch(2, 2000);
                    match routine {
                        0 => blas.geam(alpha, a, beta, b, c),
                        1 => blas.geam(Complex64::ZERO, b, beta, a, c),
                        _ => blas.gerc(alpha, &input.slice(..rows), &input.slice(1..=cols), c),
                    }?;
                    stream.clone_dtoh(&output)
                });
                assert!(got? == expected?, "{rows}×{cols}, {choices:#b}, routine {routine}");
            }
        }
    }
    Ok(())
}
