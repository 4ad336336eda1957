//! Arguments that no library may be given.

use hip_core::ErrorKind::InvalidInput;
use hip_solver::num_complex::Complex32;
use hip_solver::{Cholesky, HipSolver, Lu, Matrix, Qr};
use hip_suite::{Outcome, assert_fails};

use crate::{Setup, setup};

#[test]
fn shapes_and_lengths_that_disagree() -> Outcome {
    let Setup { solver, stream, .. } = &setup!();
    let a = stream.clone_htod(&[2.0f64, 0.0, 0.0, 2.0, 1.0, 1.0, 1.0, 3.0])?;
    let (mut x, mut y) = (stream.clone_htod(&[7.0; 8])?, stream.clone_htod(&[7.0; 8])?);
    let (square, wide) = (Matrix::new(&a, 2, 2), Matrix::new(&a, 2, 3));
    let refused = |outcome, part: &str| assert_fails(outcome, InvalidInput, &[part]);

    refused(solver.lu(Matrix::new(&a, 3, 3)).map(drop), "`a` has 8 elements");
    refused(solver.lu(square.batch(3, 4)).map(drop), "needs 12");
    refused(solver.lu(square.strides(usize::MAX, 1)).map(drop), "`a` has 8 elements");
    refused(solver.cholesky(wide).map(drop), "`a` is 2×3, but must be square");
    refused(solver.solve(square, Matrix::new(&mut x, 3, 1)), "`b` is 3×1, but must be 2×1");
    refused(solver.solve(square.batch(2, 4), Matrix::new(&mut x, 2, 1)), "`b` is a batch of 1");
    refused(solver.least_squares(wide, square, Matrix::new(&mut x, 2, 2)), "must be 3×2");
    refused(solver.qr(wide)?.solve(square, Matrix::new(&mut x, 3, 2)), "use `least_squares`");
    refused(solver.qr(square)?.q(Matrix::new(&mut x, 2, 3)), "`q` is 2×3, but must be 2×2");
    refused(
        solver.singular_values(square.batch(2, 4), &mut x.slice_mut(..3)),
        "`values` has 3 elements",
    );
    refused(solver.symmetric_eigen(square, &mut x, Matrix::new(&mut y, 2, 1)), "`vectors` is 2×1");
    refused(
        solver.inverse(square, Matrix::new(&mut x, 2, 2).strides(1, 1)),
        "one stride of an output",
    );
    refused(
        solver.solve(square, Matrix::new(&mut x, 2, 1).batch(2, 1)),
        "matrices 0 and 1 overlap",
    );
    refused(
        solver.qr(Matrix::new(&a, 1 << 16, 1 << 16).strides(0, 0)).map(drop),
        "at most 2147483647",
    );
    refused(solver.qr(square.batch(usize::MAX, 0)).map(drop), "at most 536870911");
    assert_eq!([stream.clone_dtoh(&x)?, stream.clone_dtoh(&y)?], [[7.0; 8]; 2]);

    let parts = stream.alloc_zeros::<f32>(3)?;
    let odd = parts.slice(1..).transmute::<Complex32>()?;
    refused(solver.lu(Matrix::new(&odd, 1, 1)).map(drop), "must start at a multiple of 8 bytes");
    Ok(())
}

#[test]
fn strides_that_are_never_stepped_and_empty_batches_are_no_error() -> Outcome {
    let Setup { solver, stream, .. } = &setup!();
    let mut a = stream.clone_htod(&[9.0f64])?;
    let far = usize::MAX;
    solver.cholesky_in_place(Matrix::new(&mut a, 1, 1).strides(far, far).batch(1, far))?;
    solver.cholesky_in_place(Matrix::new(&mut a, 5, 5).batch(0, far))?;
    let (none, mut out) = (Matrix::new(&a, 5, 5).batch(0, far), stream.alloc_zeros::<f64>(0)?);
    solver.inverse(none, Matrix::new(&mut out, 5, 5).batch(0, 25))?;
    solver.qr(none)?.q(Matrix::new(&mut out, 5, 5).batch(0, 25))?;
    solver.singular_values(none, &mut out)?;
    solver.solve(Matrix::new(&a, 1, 1), Matrix::new(&mut out, 1, 0))?;
    solver.least_squares(
        Matrix::new(&a, 1, 1),
        Matrix::new(&a, 1, 0),
        Matrix::new(&mut out, 1, 0),
    )?;
    assert_eq!(stream.clone_dtoh(&a)?, [3.0]);
    Ok(())
}

#[test]
fn memory_of_another_device() -> Outcome {
    let Setup { solver, context, .. } = &setup!();
    let Some(other) = context.second() else { hip_suite::skip!("needs two devices") };
    let a = other.default_stream().clone_htod(&[1.0f32])?;
    assert_fails(solver.lu(Matrix::new(&a, 1, 1)), InvalidInput, &["`a` is on another device"]);
    assert_fails(solver.on_stream(&other.default_stream()), InvalidInput, &["another device"]);
    Ok(())
}

#[test]
fn the_sanitizer_finds_no_fault_in_the_kernels_and_reports_an_unwritten_input() -> Outcome {
    let context = hip_suite::needs!(host, |builder| builder.sanitizing(true));
    let stream = context.default_stream();
    let mut solver = HipSolver::new(stream.clone())?;
    solver.force_jacobi(true);
    let (a, mut values) = (stream.clone_htod(&[2.0f64; 6])?, stream.alloc_zeros::<f64>(2)?);
    let (mut u, mut vh) = (stream.alloc_zeros::<f64>(6)?, stream.alloc_zeros::<f64>(4)?);
    solver.svd(
        Matrix::new(&a, 3, 2),
        Matrix::new(&mut u, 3, 2),
        &mut values,
        Matrix::new(&mut vh, 2, 2),
    )?;
    solver.least_squares(
        Matrix::new(&u, 3, 2),
        Matrix::new(&a, 3, 1),
        Matrix::new(&mut values, 2, 1),
    )?;
    let lu = solver.lu(Matrix::new(&vh, 2, 2))?;
    lu.solve(Matrix::new(&mut values, 2, 1))?;

    // SAFETY: the sanitizer stops the call before it reads them.
    let mut unwritten = unsafe { stream.alloc::<f64>(2) }?;
    let outcome = lu.solve(Matrix::new(&mut unwritten, 2, 1)).and(stream.synchronize());
    assert_fails(outcome, hip_core::ErrorKind::DeviceFault, &["`b` has unwritten memory"]);
    context.abandon();
    Ok(())
}

const _: () = {
    const fn is_shareable<T: Send + Sync + std::fmt::Debug>() {}
    is_shareable::<(HipSolver, Cholesky<f32>, Lu<f32>, Qr<f32>)>();
};
