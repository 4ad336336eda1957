//! Eigenvalues and singular values, by the library and by Jacobi's method.

use hip_solver::num_complex::Complex64;
use hip_suite::Outcome;

use crate::dense::Dense;
use crate::device::{Number, OnDevice, Order, assorted, reals, together_and_alone};
use crate::{Setup, for_each_type, setup, sides};

for_each_type!(eigen, svd);

pub(crate) fn check_eigen<T: Number>(
    Setup { solver, stream, .. }: &Setup,
    order: Order,
    all: &[Dense],
) -> Outcome {
    let (n, batch) = (all[0].rows, all.len());
    let a = OnDevice::<T>::new(stream, order, &Vec::from_iter(all.iter().map(Dense::lower)))?;
    let (mut values, mut alone) = (stream.alloc_zeros(n * batch)?, stream.alloc_zeros(n * batch)?);
    let mut vectors = OnDevice::blank(stream, order, [n, n, batch])?;
    solver.symmetric_eigen(a.read(), &mut values, vectors.write())?;
    solver.symmetric_eigenvalues(a.read(), &mut alone)?;

    let (values, alone) = (reals(&values)?, reals(&alone)?);
    for (k, (a, v)) in all.iter().zip(vectors.download()?).enumerate() {
        let [values, alone] = [&values, &alone].map(|all| &all[k * n..][..n]);
        assert!(values.is_sorted(), "{values:?}");
        v.assert_orthonormal::<T>("the eigenvectors");
        (&(&v * &Dense::diagonal(values)) * &v.adjoint()).assert_close::<T>(a, "V · Λ · Vᴴ");
        Dense::diagonal(alone).assert_close::<T>(&Dense::diagonal(values), "the eigenvalues alone");
    }
    Ok(())
}

pub(crate) fn check_svd<T: Number>(
    Setup { solver, stream, .. }: &Setup,
    order: Order,
    all: &[Dense],
) -> Outcome {
    let (m, n, batch) = (all[0].rows, all[0].cols, all.len());
    let (a, count) = (OnDevice::<T>::new(stream, order, all)?, m.min(n));
    let (mut values, mut alone) =
        (stream.alloc_zeros(count * batch)?, stream.alloc_zeros(count * batch)?);
    let blank = |rows, cols| OnDevice::blank(stream, order, [rows, cols, batch]);
    let (mut u, mut vh) = (blank(m, count)?, blank(count, n)?);
    solver.svd(a.read(), u.write(), &mut values, vh.write())?;
    solver.singular_values(a.read(), &mut alone)?;

    let (values, alone, u, vh) = (reals(&values)?, reals(&alone)?, u.download()?, vh.download()?);
    for (k, a) in all.iter().enumerate() {
        let [values, alone] = [&values, &alone].map(|all| &all[k * count..][..count]);
        assert!(values.iter().chain(&[0.0]).rev().is_sorted(), "{values:?}");
        u[k].assert_orthonormal::<T>("U");
        vh[k].adjoint().assert_orthonormal::<T>("V");
        (&(&u[k] * &Dense::diagonal(values)) * &vh[k]).assert_close::<T>(a, "U · Σ · Vᴴ");
        Dense::diagonal(alone)
            .assert_close::<T>(&Dense::diagonal(values), "the singular values alone");
    }
    Ok(())
}

/// Checks each matrix by the platform's usual method, and then all by Jacobi's.
fn by_both_methods(
    setup: &mut Setup,
    all: &[Dense],
    check: fn(&Setup, Order, &[Dense]) -> Outcome,
) -> Outcome {
    setup.solver.force_jacobi(false);
    together_and_alone(all).try_for_each(|(order, all)| check(setup, order, all))?;
    setup.solver.force_jacobi(true);
    check(setup, Order::Rows, all)
}

fn eigen<T: Number>(setup: &mut Setup) -> Outcome {
    sides().into_iter().try_for_each(|n| {
        let mut all = assorted::<T>([n, n], true, true);
        let random = Dense::random::<T>(n, n, 0);
        all.push(&random - &random.adjoint().scaled(-1.0));
        // Its eigenvalues are pairs of opposite sign, which have the same singular value.
        all.push(Dense::from_fn(n, n, |i, j| f64::from(i.abs_diff(j) == 1)));
        by_both_methods(setup, &all, check_eigen::<T>)
    })
}

fn svd<T: Number>(setup: &mut Setup) -> Outcome {
    sides().into_iter().flat_map(|n| [[n, n], [2 * n + 1, n], [n, n + 1]]).try_for_each(|[m, n]| {
        let mut all = assorted::<T>([m, n], false, true);
        all.push(Dense::from_fn(m, n, |_, _| 1.0));
        by_both_methods(setup, &all, check_svd::<T>)
    })
}

/// The libraries divide and conquer from about 128 rows. Between the blocks, a column needs no reflection.
fn split_into_blocks<T: Number>(setup: &Setup) -> Outcome {
    let n = if hip_suite::is_slow() { 70 } else { 131 };
    let dense = Dense::conditioned::<T>([n, n], n, 1e3, true);
    let side = if hip_suite::is_slow() { 2 } else { 30 };
    let a = [dense.map(|i, j, it| if i / side == j / side { it } else { 0.0.into() })];
    check_eigen::<T>(setup, Order::Rows, &a)?;
    check_svd::<T>(setup, Order::Rows, &a)
}

#[test]
fn a_large_real_matrix_that_splits_into_blocks() -> Outcome {
    split_into_blocks::<f32>(&setup!())
}

#[test]
fn a_large_complex_matrix_that_splits_into_blocks() -> Outcome {
    split_into_blocks::<Complex64>(&setup!())
}
