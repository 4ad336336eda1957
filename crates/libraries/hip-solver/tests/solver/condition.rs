//! Matrices that are singular to working precision, though their pivots need not show it.

use hip_solver::num_complex::Complex32;
use hip_solver::{Cause, HipSolver};
use hip_suite::Outcome;

use crate::dense::Dense;
use crate::device::{Number, OnDevice, Order};
use crate::failures::failure;
use crate::{Setup, for_each_type, setup};

for_each_type!(with_no_small_pivot, one_short_of_full_rank);

/// Ones, with 1.9 beside them. Its inverse grows as 1.9ⁿ, and `condition` is about its condition number.
fn bidiagonal(condition: f64) -> Dense {
    let n = condition.log(1.9) as usize;
    Dense::from_fn(n, n, |i, j| f64::from(i == j) + 1.9 * f64::from(i + 1 == j))
}

/// The outcome of each call that solves with a square matrix. Those that fail must keep their output.
fn solves<T: Number>(solver: &HipSolver, all: &[Dense], sides: usize) -> Outcome<[Outcome; 5]> {
    let upload = |all: &[Dense]| OnDevice::<T>::new(solver.stream(), Order::of(sides), all);
    let (n, a) = (all[0].rows, upload(all)?);
    let run = |cols, call: &dyn Fn(&mut OnDevice<T>) -> Outcome| -> Outcome<Outcome> {
        let before = vec![Dense::identity(n, cols); all.len()];
        let mut x = upload(&before)?;
        let outcome = call(&mut x);
        assert!(outcome.is_ok() || x.download()? == before, "the output is kept");
        Ok(outcome)
    };
    let b = upload(&vec![Dense::identity(n, sides); all.len()])?;
    Ok([
        run(sides, &|x| solver.solve(a.read(), x.write()))?,
        run(sides, &|x| solver.lu(a.read())?.solve(x.write()))?,
        run(n, &|x| solver.inverse(a.read(), x.write()))?,
        run(sides, &|x| solver.least_squares(a.read(), b.read(), x.write()))?,
        run(sides, &|x| solver.qr(a.read())?.solve(b.read(), x.write()))?,
    ])
}

fn with_no_small_pivot<T: Number>(Setup { solver, stream, .. }: &mut Setup) -> Outcome {
    let bad = bidiagonal(100.0 / T::EPSILON);
    let (n, good) = (bad.rows, Dense::identity(bad.rows, bad.rows));
    let causes = [[Cause::Singular; 3].as_slice(), &[Cause::DependentColumn; 2]].concat();
    // So many right-hand sides are solved for after the estimate, and so few with it.
    for (sides, all) in [(1, vec![bad.clone()]), (65, vec![good.clone(), bad.clone()])] {
        for (outcome, &cause) in solves::<T>(solver, &all, sides)?.into_iter().zip(&causes) {
            let (found, member, pivot) = failure(outcome);
            assert!((found, member) == (cause, all.len() - 1) && pivot.is_some_and(|it| it < n));
        }
    }
    let upload = |all: &[Dense]| OnDevice::<T>::new(stream, Order::Rows, all);
    let wide = upload(&[&bad.adjoint() * &Dense::identity(n, n + 1)])?;
    let [b, x] = [n, n + 1].map(|rows| upload(&[Dense::identity(rows, 1)]));
    let outcome = solver.least_squares(wide.read(), b?.read(), x?.write());
    assert_eq!(failure(outcome).0, Cause::DependentRow);

    let root = bidiagonal(100.0 / T::EPSILON.sqrt()).map(|_, _, it| it.re.round().into());
    let (a, mut x) = (upload(&[&root.adjoint() * &root])?, upload(std::slice::from_ref(&root))?);
    let factor = solver.cholesky(a.read())?;
    for _ in 0..2 {
        assert_eq!(failure(factor.solve(x.write())).0, Cause::NotPositiveDefinite);
    }

    let b = vec![Dense::identity(n, 2); 2];
    let (a, mut x) = (upload(&[bad.clone(), good])?, upload(&b)?);
    let (graph, ()) = stream.capture(|| solver.solve(a.read(), x.write()))?;
    graph.launch(stream)?;
    assert_eq!(failure(stream.synchronize()).0, Cause::Singular);
    let x = x.download()?;
    assert!((0..n).all(|row| x[0][(row, 1)].is_nan()) && x[1] == b[1], "{x:?}");

    solves::<T>(solver, &[bidiagonal(0.01 / T::EPSILON)], 1)?.into_iter().collect::<Outcome>()?;
    solver.allow_ill_conditioned(true);
    solves::<T>(solver, &[bad], 1)?.into_iter().collect()
}

/// The last column hardly takes part in the dependence, so its pivot is far above the rounding error.
fn one_short_of_full_rank<T: Number>(Setup { solver, stream, .. }: &mut Setup) -> Outcome {
    let usual: &[usize] = if hip_suite::is_slow() { &[12] } else { &[5, 12, 60] };
    for n in usual.iter().copied().chain(crate::asked_side()) {
        let good = Dense::random::<T>(n, n, 0).map(|_, _, it| it + 0.5);
        let weights = Dense::random::<T>(n, 1, 1).with((0, 0), 0.0).with((n - 1, 0), 0.01);
        let combination = &good * &weights;
        let bad = good.map(|i, j, it| if j == 0 { combination[(i, 0)] } else { it });
        let scaled = |a: &Dense| a.map(|i, j, it| it * f64::from(1 << (i * 3 % 16 + j * 5 % 14)));
        for a in [bad.clone(), scaled(&bad)] {
            let all = [a];
            let on_device = OnDevice::<T>::new(stream, Order::Rows, &all)?;
            assert_eq!(failure(solver.lu(on_device.read())).0, Cause::Singular, "{n}");
            for outcome in solves::<T>(solver, &all, 2)? {
                assert!(matches!(failure(outcome).0, Cause::Singular | Cause::DependentColumn));
            }
        }
        let [solve, ..] = solves::<T>(solver, &[scaled(&good)], 2)?;
        solve?;
    }
    Ok(())
}

/// Wilkinson's matrix is well-conditioned, but row pivoting doubles its last column at each step.
#[test]
fn factors_that_grow_past_the_precision_are_an_error() -> Outcome {
    let (Setup { solver, .. }, n) = (&setup!(), 40);
    let a = Dense::from_fn(
        n,
        n,
        |i, j| {
            if i == j || j == n - 1 { 1.0 } else { -0.99 * f64::from(i > j) }
        },
    );
    let [solve, .., least_squares, _] = solves::<f32>(solver, &[a], 1)?;
    assert_eq!(failure(solve).0, Cause::Singular);
    least_squares
}

/// The bound refuses the complex matrix, though its solutions have two good digits.
#[test]
fn a_large_matrix_is_judged_by_its_measured_error() -> Outcome {
    let setup = &mut setup!();
    if hip_suite::is_slow() {
        hip_suite::skip!("too large to emulate");
    }
    large::<f32>(setup)?;
    large::<Complex32>(setup)
}

fn large<T: Number>(Setup { solver, stream, .. }: &mut Setup) -> Outcome {
    let n = 1024;
    let (random, expected) = (Dense::random::<T>(n, n, 0), Dense::random::<T>(n, 1, 2));
    let mixed = &random * &Dense::random::<T>(n, 1, 1).with((0, 0), 0.0).scaled(0.1);
    for (is_deferred, order) in [(false, Order::of(0)), (true, Order::of(1))] {
        solver.defer_errors(is_deferred);
        let error_at = |distance: f64| {
            let a = random.map(|i, j, it| if j == 0 { mixed[(i, 0)] + it * distance } else { it });
            let a = a.rounded::<T>();
            let mut x = OnDevice::<T>::new(stream, order, &[&a * &expected])?;
            solver.solve(OnDevice::<T>::new(stream, order, &[a])?.read(), x.write())?;
            stream.synchronize()?;
            let error = x.download()?[0].map(|i, j, it| it - expected[(i, j)]);
            Outcome::Ok(error.norm() / expected.norm())
        };
        let error = error_at(1e4 * T::EPSILON)?;
        assert!(error < 0.03, "{error}");
        assert_eq!(failure(error_at(0.0).map(drop)).0, Cause::Singular);
    }
    Ok(())
}
