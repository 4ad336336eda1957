//! Matrices that cannot be solved.

use hip_core::ErrorKind;
use hip_solver::{Cause, Failure};
use hip_suite::{Outcome, assert_fails};

use crate::dense::Dense;
use crate::device::{Number, OnDevice, Order, reals};
use crate::{Setup, for_each_type, setup};

for_each_type!(name_the_first_bad_pivot, not_finite);

/// The cause, the batch member and the pivot of a call that must fail.
#[track_caller]
pub(crate) fn failure<T>(outcome: Outcome<T>) -> (Cause, usize, Option<usize>) {
    let Err(error) = outcome else { panic!("the call succeeded") };
    let failure = Failure::of(&error).unwrap_or_else(|| panic!("{error}"));
    assert_eq!(error.kind(), ErrorKind::Numerical);
    (failure.cause(), failure.batch_member(), failure.pivot())
}

/// The bad matrix alone, and third and fourth in a batch, each with the index that must be reported.
fn alone_and_in_a_batch(good: &Dense, bad: &Dense) -> [(usize, Vec<Dense>); 2] {
    [(0, vec![bad.clone()]), (2, [good, good, bad, bad, good].map(Dense::clone).to_vec())]
}

fn name_the_first_bad_pivot<T: Number>(Setup { solver, stream, .. }: &mut Setup) -> Outcome {
    let upload = |all: &[Dense]| OnDevice::<T>::new(stream, Order::Rows, all);
    let (n, k) = (12, 9);
    let good = Dense::conditioned::<T>([n, n], n, 3.0, true);
    for (member, all) in alone_and_in_a_batch(&good, &good.with((k, k), -1.0).with((11, 11), -1.0))
    {
        let expected = (Cause::NotPositiveDefinite, member, Some(k));
        assert_eq!(failure(solver.cholesky(upload(&all)?.read())), expected);
        assert_eq!(failure(solver.cholesky_in_place(upload(&all)?.write())), expected);
    }
    // Column k is of zeros, or is a combination that rounding hides.
    for weight in [0.0, 0.7] {
        let bad = good
            .map(|i, j, it| if j == k { (good[(i, 2)] + good[(i, k - 1)]) * weight } else { it });
        for (member, all) in alone_and_in_a_batch(&good, &bad) {
            let (a, b) = (upload(&all)?, vec![Dense::identity(n, 1); all.len()]);
            let mut x = upload(&b)?;
            assert_eq!(
                failure(solver.solve(a.read(), x.write())),
                (Cause::Singular, member, Some(k))
            );
            let outcome = solver.least_squares(a.read(), upload(&b)?.read(), x.write());
            assert_eq!(failure(outcome), (Cause::DependentColumn, member, Some(k)));
            let (wide, short) = (
                Vec::from_iter(all.iter().map(|a| &Dense::identity(10, n) * &a.adjoint())),
                vec![Dense::identity(10, 1); all.len()],
            );
            let outcome =
                solver.least_squares(upload(&wide)?.read(), upload(&short)?.read(), x.write());
            assert_eq!(failure(outcome), (Cause::DependentRow, member, Some(k)));
            assert_eq!(x.download()?, b, "the output is kept");
        }
    }
    Ok(())
}

fn not_finite<T: Number>(Setup { solver, stream, .. }: &mut Setup) -> Outcome {
    let n = 6;
    let good = Dense::conditioned::<T>([n, n], n, 3.0, true);
    let all_nan = good.scaled(f64::NAN);
    for bad in [good.with((4, 1), f64::NAN), good.with((5, 5), f64::INFINITY), all_nan] {
        for (member, all) in alone_and_in_a_batch(&good, &bad) {
            let a = OnDevice::<T>::new(stream, Order::Columns, &all)?;
            let blank = || OnDevice::blank(stream, Order::Rows, [n, n, all.len()]);
            let (mut u, mut v, mut values) =
                (blank()?, blank()?, stream.alloc_zeros(n * all.len())?);
            let (cause, index, _) = failure(solver.cholesky(a.read()));
            assert_eq!((cause, index), (Cause::NotPositiveDefinite, member));
            for (call, outcome) in [
                solver.inverse(a.read(), u.write()),
                solver.qr(a.read()).map(drop),
                solver.least_squares(a.read(), a.read(), u.write()),
                solver.symmetric_eigen(a.read(), &mut values, u.write()),
                solver.svd(a.read(), u.write(), &mut values, v.write()),
            ]
            .into_iter()
            .enumerate()
            {
                assert!(outcome.is_err(), "call {call} of {all:?}");
                assert_eq!(failure(outcome), (Cause::NotFinite, member, None), "call {call}");
            }
        }
    }
    Ok(())
}

#[test]
fn singular_to_within_rounding_is_an_error_and_badly_scaled_is_not() -> Outcome {
    let Setup { solver, stream, .. } = &setup!();
    let upload = |a: &Dense| OnDevice::<f64>::new(stream, Order::Rows, std::slice::from_ref(a));
    let counting = Dense::from_rows(&[[0.1, 0.2, 0.3], [0.4, 0.5, 0.6], [0.7, 0.8, 0.9]]);
    assert_fails(
        solver.lu(upload(&counting)?.read()),
        ErrorKind::Numerical,
        &["the matrix is singular: pivot 2"],
    );
    let gram = &counting.adjoint() * &counting;
    assert_eq!(
        failure(solver.cholesky(upload(&gram)?.read())),
        (Cause::NotPositiveDefinite, 0, Some(2))
    );

    let units = Dense::diagonal(&[1e-40, 1.0, 1e40]);
    let a = upload(&(&(&units * &Dense::conditioned::<f64>([3, 3], 3, 5.0, true)) * &units))?;
    solver.cholesky(a.read())?;
    solver.lu(a.read())?;
    let hilbert = upload(&Dense::from_fn(10, 10, |i, j| 1.0 / (i + j + 1) as f64))?;
    solver.cholesky(hilbert.read())?;
    solver.lu(hilbert.read()).map(drop)
}

#[test]
fn an_iteration_that_runs_out_of_sweeps_names_its_matrix() -> Outcome {
    let Setup { solver, stream, .. } = &mut setup!();
    let all =
        [Dense::diagonal(&[1.0, 2.0, 3.0, 4.0]), Dense::conditioned::<f64>([4, 4], 4, 9.0, true)];
    let (a, mut values) =
        (OnDevice::<f64>::new(stream, Order::Rows, &all)?, stream.alloc_zeros(8)?);
    solver.force_jacobi(true);
    solver.set_max_sweeps(1);
    assert_eq!(
        failure(solver.singular_values(a.read(), &mut values)),
        (Cause::NoConvergence, 1, None)
    );
    let outcome = solver.symmetric_eigenvalues(a.read(), &mut values);
    assert_fails(outcome, ErrorKind::Numerical, &["matrix 1 of the batch did not converge"]);
    Ok(())
}

#[test]
fn a_deferred_failure_comes_with_the_next_wait_and_spares_the_rest_of_its_batch() -> Outcome {
    let Setup { solver, stream, .. } = &mut setup!();
    solver.defer_errors(true);
    let good = Dense::diagonal(&[4.0, 4.0, 4.0]);
    let upload = |all: &[Dense]| OnDevice::<f64>::new(stream, Order::Columns, all);
    let (a, b) = (upload(&[good.with((1, 1), 0.0), good.clone()])?, [good.clone(), good.clone()]);
    let (sides, mut x) = (upload(&b)?, [upload(&b)?, upload(&b)?, upload(&b)?]);

    solver.cholesky(a.read())?.solve(x[0].write())?;
    assert_eq!(failure(stream.synchronize()), (Cause::NotPositiveDefinite, 0, Some(1)));
    solver.solve(a.read(), x[1].write())?;
    assert_eq!(failure(x[1].download()), (Cause::Singular, 0, Some(1)));
    solver.least_squares(a.read(), sides.read(), x[2].write())?;
    assert_eq!(failure(stream.synchronize()), (Cause::DependentColumn, 0, Some(1)));
    for x in x {
        let x = x.download()?;
        assert!((0..3).all(|j| x[0][(1, j)].is_nan()), "{:?}", x[0]);
        x[1].assert_close::<f64>(&Dense::identity(3, 3), "the rest of the batch");
    }

    let (a, mut values) =
        (upload(&[good.clone(), good.with((2, 0), f64::NAN)])?, stream.alloc_zeros(6)?);
    solver.singular_values(a.read(), &mut values)?;
    assert_eq!(failure(stream.synchronize()), (Cause::NotFinite, 1, None));
    let values = reals(&values)?;
    assert!(values[..3] == [4.0; 3] && values[3..].iter().all(|it| it.is_nan()), "{values:?}");
    Ok(())
}

#[test]
fn threads_that_share_a_handle_each_get_their_own_failure() -> Outcome {
    let Setup { solver, context, .. } = &setup!();
    let solve = |pivot: usize| {
        let stream = context.new_stream()?;
        let solver = solver.on_stream(&stream)?;
        let a = OnDevice::<f64>::new(
            &stream,
            Order::Rows,
            &[Dense::identity(3, 3).with((pivot, pivot), 0.0)],
        )?;
        for _ in 0..if hip_suite::is_slow() { 2 } else { 30 } {
            match pivot {
                3 => drop(solver.lu(a.read())?),
                _ => assert_eq!(failure(solver.lu(a.read())), (Cause::Singular, 0, Some(pivot))),
            }
        }
        Ok(())
    };
    std::thread::scope(|scope| {
        let threads = [0, 1, 2, 3].map(|pivot| scope.spawn(move || solve(pivot)));
        threads.into_iter().try_for_each(|thread| thread.join().unwrap())
    })
}
