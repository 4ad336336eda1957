//! `faer`, as work on a stream of the host platform.

mod householder;
mod routines;

use std::mem::MaybeUninit;
use std::sync::OnceLock;

use faer::dyn_stack::MemStack;
use faer::traits::ComplexField;
use faer::{Par, c32, c64};
use hip_core::{DevicePtrMut, Result};
use rayon_core::{ThreadPool, ThreadPoolBuilder};

use super::{Backend, Library, Routine, Rules, raw};
use crate::handle::HipSolver;
use crate::matrices::{Kind, Matrices, Raw};

/// A matrix with fewer elements is done faster than other threads wake.
fn parallel_from(routine: Routine) -> usize {
    // These two do the least work for each element.
    if matches!(routine, Routine::Cholesky | Routine::Lu) { 384 * 384 } else { 128 * 128 }
}

struct Faer;

pub(super) fn load() -> Library {
    Library {
        name: "faer",
        description: "faer, built in".to_owned(),
        rules: Rules {
            is_cpu: true,
            has_unscaled_reflections: false,
            tau_rows: householder::block_size,
        },
        open: Box::new(|_| Ok(Box::new(Faer))),
    }
}

/// Threads of our own for `faer`. Those of rayon's global pool may all be waiting for this very work.
fn pool() -> Option<&'static ThreadPool> {
    static POOL: OnceLock<Option<ThreadPool>> = OnceLock::new();
    let builder = || {
        ThreadPoolBuilder::new().num_threads(hip_host::cores()).thread_name(|_| "hip-solver".into())
    };
    POOL.get_or_init(|| builder().build().ok()).as_ref()
}

impl Backend for Faer {
    unsafe fn run(
        &self,
        solver: &HipSolver,
        routine: Routine,
        operands: &[Matrices<'_>],
    ) -> Result<()> {
        // SAFETY: passed on to the caller.
        unsafe {
            match operands[0].kind {
                Kind::F32 => enqueue::<f32>(solver, routine, operands),
                Kind::F64 => enqueue::<f64>(solver, routine, operands),
                Kind::C32 => enqueue::<c32>(solver, routine, operands),
                _ => enqueue::<c64>(solver, routine, operands),
            }
        }
    }
}

/// # Safety
///
/// As for [`Backend::run`], with `T` the first operand's type.
unsafe fn enqueue<T: ComplexField>(
    solver: &HipSolver,
    routine: Routine,
    operands: &[Matrices<'_>],
) -> Result<()> {
    let (stream, all, cores) = (solver.stream(), raw(operands), hip_host::cores());
    // The cores take a matrix each if the batch has enough, and otherwise share each in turn.
    let is_large = all.iter().any(|it| it.rows * it.cols >= parallel_from(routine));
    let pool = (is_large && all[0].batch < cores && cores > 1).then(pool).flatten();
    let (par, tasks) =
        if pool.is_some() { (Par::rayon(cores), 1) } else { (Par::Seq, all[0].batch.min(cores)) };

    let size = routines::scratch::<T>(routine, &all, par).unaligned_bytes_required();
    // SAFETY: `faer` writes what it reads.
    let mut scratch = unsafe { stream.alloc::<u8>(size.saturating_mul(tasks).max(1)) }?;
    let scratch = scratch.write_access().overwriting();
    let address = scratch.ptr().expose_provenance();
    let accesses: Vec<_> = operands.iter().map(Matrices::access).chain([scratch]).collect();

    let work = move || {
        // SAFETY: the operands are declared, and the tasks have yet to start.
        unsafe { check_written(routine, &all) }?;
        let task = |task: usize| {
            let start =
                std::ptr::with_exposed_provenance_mut::<MaybeUninit<u8>>(address + task * size);
            // SAFETY: the scratch is declared, and has `size` bytes for each task.
            let stack = MemStack::new(unsafe { std::slice::from_raw_parts_mut(start, size) });
            let (batch, mut members) = (all[0].batch, all.clone());
            for index in task * batch / tasks..(task + 1) * batch / tasks {
                members.iter_mut().zip(&all).for_each(|(member, it)| *member = it.member(index));
                // SAFETY: the caller vouches for the operands, and no other task writes these members.
                unsafe { routines::run::<T>(routine, &members, par, stack) };
            }
        };
        match pool {
            Some(pool) => pool.install(|| task(0)),
            None => hip_host::parallel_for(tasks, task),
        }
        Ok(())
    };
    stream.submit(&accesses, |raw| {
        // SAFETY: the work uses only what is declared.
        let code = unsafe { hip_host::enqueue(raw, work) };
        stream.context().runtime().check("hip_host::enqueue", code)
    })
}

/// Has the sanitizer check the matrices that can come straight from the user.
///
/// # Safety
///
/// They must be readable, and nothing may write them meanwhile.
unsafe fn check_written(routine: Routine, operands: &[Raw]) -> Result<(), String> {
    let (name, all) = match routine {
        Routine::Cholesky => ("the solver's `a`", operands[0]),
        Routine::CholeskySolve | Routine::LuSolve => {
            ("the solver's `b`", operands[operands.len() - 1])
        }
        _ => return Ok(()),
    };
    (0..all.batch * all.cols).try_for_each(|index| {
        let col = index % all.cols;
        let first_row = if routine == Routine::Cholesky { col } else { 0 };
        let run = all.member(index / all.cols).block(first_row..all.rows, col..col + 1);
        // SAFETY: passed on to the caller.
        unsafe { hip_host::check_written(name, run.ptr(), run.rows * run.kind.size()) }
    })
}
