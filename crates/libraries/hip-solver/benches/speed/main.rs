//! hip-solver beside the library that it stands on, on square column-major matrices.
//!
//! ```sh
//! cargo bench -p hip-solver --bench speed -- nvidia 256 1024 4096
//! cargo bench -p hip-solver --bench speed -- host 256 1024
//! ```

mod host;
mod nvidia;

use std::time::Duration;

use anyhow::{Result, bail};
use hip_benches::{median, rounds, spell, time};
use hip_core::{HipContext, HipSlice, Platform};
use hip_solver::{ClassicFloat, HipSolver, Matrix};

/// The right-hand sides of a solve.
const SIDES: usize = 16;

/// What is timed.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Job {
    CholeskyInPlace,
    Cholesky,
    CholeskySolve,
    Lu,
    LuSolve,
    /// LU and its solve in one call, which also estimates the condition.
    Solve,
    Qr,
    FormQ,
    Eigen,
    Svd,
    /// What a captured call does on a GPU, beside the library's usual method.
    EigenByJacobi,
}

/// Each job, with the largest side at which it takes under a second.
const JOBS: [(Job, usize); 11] = [
    (Job::CholeskyInPlace, usize::MAX),
    (Job::Cholesky, usize::MAX),
    (Job::CholeskySolve, usize::MAX),
    (Job::Lu, usize::MAX),
    (Job::LuSolve, usize::MAX),
    (Job::Solve, usize::MAX),
    (Job::Qr, usize::MAX),
    (Job::FormQ, usize::MAX),
    (Job::Eigen, 1024),
    (Job::Svd, 512),
    (Job::EigenByJacobi, 256),
];

/// One run of a job. It prepares its input first, and gives the time of the rest.
type Run<'a> = Box<dyn FnMut() -> Result<Duration> + 'a>;

fn main() -> Result<()> {
    let words: Vec<_> = std::env::args().skip(1).filter(|word| word != "--bench").collect();
    let platform = match words.first().map(String::as_str) {
        Some("nvidia") => Platform::Nvidia,
        Some("host") => Platform::Host,
        _ => bail!("give `nvidia` or `host`, and the sides of the matrices"),
    };
    let context = HipContext::on_platform(platform, 0)?;
    let solver = HipSolver::new(context.default_stream())?;
    println!("{}\n{}\n", context.name(), hip_solver::describe(&context)?);
    println!("| Job | Side | The library | hip-solver | Ratio |");
    let raw =
        (platform == Platform::Nvidia).then(|| nvidia::Raw::new(solver.stream())).transpose()?;
    for side in &words[1..] {
        let n = side.parse()?;
        let elements = positive_definite(n);
        let a = solver.stream().clone_htod(&elements)?;
        for (job, _) in JOBS.into_iter().filter(|&(_, largest)| n <= largest) {
            let theirs = match &raw {
                Some(raw) => raw.run(job, &a, n)?,
                None if job == Job::EigenByJacobi => continue,
                None => host::run(job, &elements, n),
            };
            compare(job, n, theirs, ours(&solver, job, &a, n)?)?;
        }
    }
    Ok(())
}

/// The ratio is the median of the rounds' ratios.
fn compare(job: Job, n: usize, mut theirs: Run<'_>, mut ours: Run<'_>) -> Result<()> {
    let count =
        if matches!(job, Job::Svd | Job::EigenByJacobi) { 15 } else { (32_768 / n).max(15) };
    let [theirs, ours] = rounds(count, [&mut theirs, &mut ours])?;
    let (ratio, error) = median(ours.iter().zip(&theirs).map(|(ours, theirs)| ours / theirs));
    let [theirs, ours] = [theirs, ours].map(|times| spell(median(times).0));
    println!("| {job:?} | {n} | {theirs} | {ours} | {ratio:.3} ± {error:.3} |");
    Ok(())
}

/// A random symmetric matrix, shifted past its least eigenvalue.
fn positive_definite(n: usize) -> Vec<f64> {
    let mut random = fastrand::Rng::with_seed(1);
    let lower: Vec<_> = (0..n * n).map(|_| random.f64() - 0.5).collect();
    let element =
        |i: usize, j: usize| lower[i.max(j) + i.min(j) * n] + f64::from(i == j) * (n as f64).sqrt();
    (0..n * n).map(|at| element(at % n, at / n)).collect()
}

fn columns<B>(buffer: B, rows: usize, cols: usize) -> Matrix<B> {
    Matrix::new(buffer, cols, rows).t()
}

/// Times `call` on a fresh copy of `a`, up to the end of its work.
fn on_copy<'a, T: ClassicFloat>(
    a: &'a HipSlice<T>,
    mut call: impl FnMut(&mut HipSlice<T>) -> Result<()> + 'a,
) -> Result<Run<'a>> {
    let (stream, mut copy) = (a.stream(), a.try_clone()?);
    Ok(Box::new(move || {
        stream.memcpy_dtod(a, &mut copy)?;
        stream.synchronize()?;
        time(|| call(&mut copy).and_then(|()| Ok(stream.synchronize()?)))
    }))
}

fn ours<'a>(solver: &HipSolver, job: Job, a: &'a HipSlice<f64>, n: usize) -> Result<Run<'a>> {
    let (mut solver, matrix) = (solver.clone(), columns(a, n, n));
    solver.force_jacobi(job == Job::EigenByJacobi);
    let (mut values, mut u, mut vh) =
        (solver.stream().alloc_zeros(n)?, a.try_clone()?, a.try_clone()?);
    let (cholesky, lu, qr) = (solver.cholesky(matrix)?, solver.lu(matrix)?, solver.qr(matrix)?);
    let mut sides = solver.stream().alloc_zeros(n * SIDES)?;
    on_copy(a, move |a| {
        let (u, vh) = (columns(&mut u, n, n), columns(&mut vh, n, n));
        Ok(match job {
            Job::CholeskyInPlace => solver.cholesky_in_place(columns(a, n, n)),
            Job::Cholesky => solver.cholesky(columns(&*a, n, n)).map(drop),
            Job::CholeskySolve => cholesky.solve(columns(a, n, SIDES)),
            Job::Lu => solver.lu(columns(&*a, n, n)).map(drop),
            Job::LuSolve => lu.solve(columns(a, n, SIDES)),
            Job::Solve => solver.solve(columns(&*a, n, n), columns(&mut sides, n, SIDES)),
            Job::Qr => solver.qr(columns(&*a, n, n)).map(drop),
            Job::FormQ => qr.q(u),
            Job::Eigen | Job::EigenByJacobi => {
                solver.symmetric_eigen(columns(&*a, n, n), &mut values, u)
            }
            Job::Svd => solver.svd(columns(&*a, n, n), u, &mut values, vh),
        }?)
    })
}
