//! Cholesky, LU and QR: the factors give the matrix back, and their solves leave small residuals.

use hip_suite::Outcome;

use crate::dense::Dense;
use crate::device::{Number, OnDevice, Order, assorted, together_and_alone};
use crate::{Setup, for_each_type, setup, sides};

for_each_type!(cholesky, lu, qr);

fn right_sides<T: Number>(rows: usize, batch: usize) -> Vec<Dense> {
    (0..batch).map(|seed| Dense::random::<T>(rows, 1 + rows % 3, seed)).collect()
}

fn check_cholesky<T: Number>(
    Setup { solver, stream, .. }: &Setup,
    order: Order,
    all: &[Dense],
) -> Outcome {
    let (n, batch) = (all[0].rows, all.len());
    let mut a = OnDevice::<T>::new(stream, order, &Vec::from_iter(all.iter().map(Dense::lower)))?;
    let b = right_sides::<T>(n, batch);
    let (mut l, mut x) =
        (OnDevice::blank(stream, order, [n, n, batch])?, OnDevice::new(stream, order, &b)?);
    let factor = solver.cholesky(a.read())?;
    factor.l(l.write())?;
    factor.solve(x.write())?;
    solver.cholesky_in_place(a.write())?;

    let (l, x, in_place) = (l.download()?, x.download()?, a.download()?);
    for (k, a) in all.iter().enumerate() {
        let kept = in_place[k].map(|i, j, it| if i < j && it.is_nan() { 0.0.into() } else { it });
        for l in [&l[k], &kept] {
            assert_eq!(*l, l.map(|i, j, it| if i < j { 0.0.into() } else { it }), "L is lower");
            (l * &l.adjoint()).assert_close::<T>(a, "L · Lᴴ");
        }
        assert!(n < 2 || in_place[k][(0, n - 1)].is_nan(), "the upper triangle is kept");
        a.assert_solved::<T>(&x[k], &b[k], "Cholesky's solve");
    }
    Ok(())
}

fn cholesky<T: Number>(setup: &mut Setup) -> Outcome {
    sides().into_iter().try_for_each(|n| {
        together_and_alone(&assorted::<T>([n, n], true, false))
            .try_for_each(|(order, all)| check_cholesky::<T>(setup, order, all))
    })
}

fn check_lu<T: Number>(
    Setup { solver, stream, .. }: &Setup,
    order: Order,
    all: &[Dense],
) -> Outcome {
    let (n, batch) = (all[0].rows, all.len());
    let (a, b) = (OnDevice::<T>::new(stream, order, all)?, right_sides::<T>(n, batch));
    let blank = || OnDevice::blank(stream, order, [n, n, batch]);
    let (mut factors, mut inverse, mut x) = (blank()?, blank()?, OnDevice::new(stream, order, &b)?);
    let lu = solver.lu(a.read())?;
    lu.factors(factors.write())?;
    lu.solve(x.write())?;
    solver.inverse(a.read(), inverse.write())?;
    assert_eq!(a.download()?, all, "the input is kept");

    let (factors, inverse, x) = (factors.download()?, inverse.download()?, x.download()?);
    let pivots = stream.clone_dtoh(&lu.pivots()?)?;
    for (k, a) in all.iter().enumerate() {
        let mut rows = Vec::from_iter(0..n);
        (0..n).for_each(|i| rows.swap(i, pivots[k * n + i] as usize - 1));
        let l = factors[k].map(|i, j, it| if i > j { it } else { f64::from(i == j).into() });
        let u = factors[k].map(|i, j, it| if i <= j { it } else { 0.0.into() });
        (&l * &u).assert_close::<T>(&a.map(|i, j, _| a[(rows[i], j)]), "L · U");
        a.assert_solved::<T>(&x[k], &b[k], "LU's solve");
        a.assert_solved::<T>(&inverse[k], &Dense::identity(n, n), "the inverse");
    }
    Ok(())
}

fn lu<T: Number>(setup: &mut Setup) -> Outcome {
    sides().into_iter().try_for_each(|n| {
        let mut all = assorted::<T>([n, n], false, false);
        all.push(Dense::from_fn(n, n, |i, j| f64::from((i + 1) % n == j)));
        together_and_alone(&all).try_for_each(|(order, all)| check_lu::<T>(setup, order, all))
    })
}

pub(crate) fn check_qr<T: Number>(
    Setup { solver, stream, .. }: &Setup,
    order: Order,
    all: &[Dense],
) -> Outcome {
    let (m, n, batch) = (all[0].rows, all[0].cols, all.len());
    let qr = solver.qr(OnDevice::<T>::new(stream, order, all)?.read())?;
    let blank = |rows, cols| OnDevice::blank(stream, order, [rows, cols, batch]);
    let (mut q, mut whole, mut r) = (blank(m, m.min(n))?, blank(m, m)?, blank(m.min(n), n)?);
    qr.q(q.write())?;
    qr.q(whole.write())?;
    qr.r(r.write())?;

    let (q, whole, r) = (q.download()?, whole.download()?, r.download()?);
    for (k, a) in all.iter().enumerate() {
        assert_eq!(r[k], r[k].map(|i, j, it| if i > j { 0.0.into() } else { it }), "R is upper");
        (&q[k] * &r[k]).assert_close::<T>(a, "Q · R");
        whole[k].assert_orthonormal::<T>("Q");
        q[k].assert_close::<T>(&q[k].map(|i, j, _| whole[k][(i, j)]), "the first columns of Q");
    }
    Ok(())
}

fn qr<T: Number>(setup: &mut Setup) -> Outcome {
    sides().into_iter().flat_map(|n| [[n, n], [n + 4, n], [n, n + 4]]).try_for_each(|shape| {
        together_and_alone(&assorted::<T>(shape, false, true))
            .try_for_each(|(order, all)| check_qr::<T>(setup, order, all))
    })
}

/// Past the panels of AMD's blocked algorithms, and the size from which the host's cores share a matrix.
#[test]
fn matrices_of_several_panels() -> Outcome {
    let (setup, n) = (setup!(), if hip_suite::is_slow() { 70 } else { 131 });
    let a = [Dense::conditioned::<f64>([n, n], n, 1e6, true)];
    check_cholesky::<f64>(&setup, Order::Columns, &a)?;
    check_lu::<f64>(&setup, Order::Rows, &[Dense::random::<f64>(n, n, 0)])?;
    check_qr::<f64>(&setup, Order::Rows, &a)
}

#[test]
fn one_factorisation_serves_a_batch_of_right_hand_sides() -> Outcome {
    let Setup { solver, stream, .. } = &setup!();
    let (a, b) = (Dense::conditioned::<f64>([4, 4], 4, 100.0, true), right_sides::<f64>(4, 5));
    let on_device = OnDevice::<f64>::new(stream, Order::Rows, std::slice::from_ref(&a))?;
    let upload = || OnDevice::new(stream, Order::Columns, &b);
    let mut x = [upload()?, upload()?, upload()?];
    solver.cholesky(on_device.read())?.solve(x[0].write())?;
    solver.solve(on_device.read(), x[1].write())?;
    solver.qr(on_device.read())?.solve(upload()?.read(), x[2].write())?;
    for x in x {
        x.download()?.iter().zip(&b).for_each(|(x, b)| a.assert_solved::<f64>(x, b, "a solve"));
    }
    Ok(())
}

#[test]
fn a_batch_of_more_than_one_call_takes() -> Outcome {
    use hip_solver::Matrix;
    let Setup { solver, stream, .. } = &setup!();
    let count = if hip_suite::platform() == hip_core::Platform::Host { 33_000 } else { 70_000 };
    if hip_suite::is_slow() {
        hip_suite::skip!("too large to emulate");
    }
    let a = stream.clone_htod(&Vec::from_iter((0..count).map(|k| 4f64.powi(k as i32 % 7))))?;
    let mut x = stream.clone_dtod(&a)?;
    let a = Matrix::new(&a, 1, 1).batch(count, 1);
    solver.solve(a, Matrix::new(&mut x, 1, 1).batch(count, 1))?;
    solver.cholesky(a)?.solve(Matrix::new(&mut x, 1, 1).batch(count, 1))?;
    assert!(stream.clone_dtoh(&x)?.iter().zip(0..).all(|(x, k)| x * 4f64.powi(k % 7) == 1.0));
    Ok(())
}
