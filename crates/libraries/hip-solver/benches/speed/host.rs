//! `faer`'s own methods, on all cores.

use faer::dyn_stack::{MemBuffer, MemStack};
use faer::linalg::cholesky::llt::factor::{cholesky_in_place, cholesky_in_place_scratch};
use faer::linalg::solvers::Solve;
use faer::{MatRef, Side};
use hip_benches::time;

use crate::{Job, Run, SIDES};

pub(crate) fn run(job: Job, elements: &[f64], n: usize) -> Run<'_> {
    let original = MatRef::from_column_major_slice(elements, n, n);
    let cholesky = original.llt(Side::Lower).expect("the matrix is positive definite");
    let (lu, qr, mut a) = (original.partial_piv_lu(), original.qr(), original.to_owned());
    let par = faer::get_global_parallelism();
    let mut scratch = MemBuffer::new(cholesky_in_place_scratch::<f64>(n, par, Default::default()));
    Box::new(move || {
        a.copy_from(original);
        let stack = MemStack::new(&mut scratch);
        match job {
            Job::CholeskyInPlace => time(|| {
                Ok(cholesky_in_place(
                    a.as_mut(),
                    Default::default(),
                    par,
                    stack,
                    Default::default(),
                )?)
            }),
            Job::Cholesky => time(|| Ok(a.llt(Side::Lower))),
            Job::CholeskySolve => time(|| {
                cholesky.solve_in_place(a.subcols_mut(0, SIDES));
                Ok(())
            }),
            Job::Lu => time(|| Ok(a.partial_piv_lu())),
            Job::LuSolve => time(|| {
                lu.solve_in_place(a.subcols_mut(0, SIDES));
                Ok(())
            }),
            Job::Solve => time(|| {
                original.partial_piv_lu().solve_in_place(a.subcols_mut(0, SIDES));
                Ok(())
            }),
            Job::Qr => time(|| Ok(a.qr())),
            Job::FormQ => time(|| Ok(qr.compute_thin_Q())),
            Job::Eigen | Job::EigenByJacobi => time(|| Ok(a.self_adjoint_eigen(Side::Lower))),
            Job::Svd => time(|| Ok(a.thin_svd())),
        }
    })
}
