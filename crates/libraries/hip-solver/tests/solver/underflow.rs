//! Matrices of ordinary size, in which a Householder reflection meets a column whose squares are subnormal.

use hip_suite::Outcome;

use crate::dense::Dense;
use crate::device::{Number, Order};
use crate::factors::check_qr;
use crate::spectra::{check_eigen, check_svd};
use crate::{Setup, for_each_type};

for_each_type!(tiny_columns);

fn tiny_columns<T: Number>(setup: &mut Setup) -> Outcome {
    let (n, tiny) = if T::EPSILON > 1e-10 { (8, 1e-22) } else { (15, 3e-162) };
    let (random, ones) = (Dense::random::<T>(n, n, 0), Dense::from_fn(n, n, |_, _| 1.0));
    let hermitian = &random - &random.adjoint().scaled(-1.0);
    let all = [
        // Each reflection leaves a matrix of equal elements, which are ε times the last ones.
        ones.clone(),
        ones.scaled(0.3),
        // Two points of a Gaussian kernel that lie far from the others.
        hermitian.map(|i, j, it| if (i < 2) != (j < 2) { it * tiny } else { it }),
        hermitian.map(|i, j, it| if (i == 0) != (j == 0) { it * tiny } else { it }),
        hermitian.map(|i, j, it| if i == 0 && j == 0 { it } else { it * tiny }),
        hermitian.map(|i, j, it| match (i.min(j), i.max(j)) {
            (0, 0 | 1) => it,
            (0 | 1, _) => it * tiny,
            _ => it,
        }),
    ];
    for a in all.iter().map(|a| [a.rounded::<T>()]) {
        check_eigen::<T>(setup, Order::Columns, &a)?;
        check_svd::<T>(setup, Order::Columns, &a)?;
        check_qr::<T>(setup, Order::Columns, &a)?;
    }
    // The second column is the first but for its tiny end.
    let repeated = random.map(|i, j, it| match (i, j) {
        (0, 0 | 1) => 1.0.into(),
        (_, 0 | 1) => it * tiny * j as f64,
        _ => it,
    });
    check_qr::<T>(setup, Order::Columns, &[repeated.rounded::<T>()])
}
