//! Routines that do a few operations on each element of a matrix, and so are limited by memory.

use std::{ptr, slice};

use rocblas_sys::{rocblas_handle, rocblas_status};

use super::blas::enqueue;
use super::lines::{Grid, Wide, with_wide_type};
use super::product::{for_each_task, piece};
use super::sums::with_wide_vectors;
use super::vector::update_slices;
use crate::element::Kind;
use crate::kernels::{Strided, Sum};
use crate::split::pieces;

/// The rows of a task's tile, where all matrices lie by columns.
const LONG_RUN: usize = 4096;
/// The same where one lies by rows. The cache then holds a line of each, for the next columns.
const SHORT_RUN: usize = 128;
/// The columns of a task's tile.
const WIDTH: usize = 64;
/// About how many multiplications take as long as reading and writing an element.
const COST: usize = 2;

/// # Safety
///
/// As for a launch of `sum.hip`, and the handle must be one of ours.
pub(super) unsafe fn add(
    handle: rocblas_handle,
    kind: Kind,
    job: Sum,
) -> Result<(), rocblas_status> {
    let grids = job.matrices.map(|Strided { start, strides, is_conjugated }| {
        let [row_stride, col_stride, batch_stride] = strides.map(usize::cast_signed);
        let grid = Grid::new(ptr::with_exposed_provenance(start), kind, col_stride, batch_stride);
        Grid { row_stride, conjugates: is_conjugated != 0, ..grid }
    });
    let [m, n, batch] = job.shape;
    let add_member = move |index| {
        let [a, b, c] = grids.map(|grid| grid.at(0, 0, index));
        with_wide_type!(kind, W => {
            let [alpha, beta] = job.factors.map(W::from_number);
            // SAFETY: passed on to the caller.
            unsafe {
                match job.is_outer_product {
                    0 => geam((alpha, a), (!b.start.is_null()).then_some((beta, b)), c, [m, n]),
                    _ => ger(alpha, [a, b.transposed(), c], [m, n]),
                }
            }
        })
    };
    // SAFETY: passed on to the caller.
    unsafe { enqueue(handle, move || (0..batch).try_for_each(add_member)) }
}

/// `c = alpha · a + beta · b`, where the second term may be absent.
///
/// # Safety
///
/// The grids must hold `W` and be valid for this shape, and `c` be column-major and the caller's alone.
unsafe fn geam<W: Wide>(
    (alpha, a): (W, Grid),
    second: Option<(W, Grid)>,
    c: Grid,
    [m, n]: [usize; 2],
) -> Result<(), String> {
    let mut is_plain = true;
    for grid in [a].into_iter().chain(second.map(|(_, b)| b)) {
        // SAFETY: passed on to the caller.
        unsafe { grid.check_written(format_args!("in geam, an input"), [m, n, 1]) }?;
        is_plain &= grid.row_stride == 1 && !grid.conjugates;
    }
    let run = if is_plain { LONG_RUN } else { SHORT_RUN }.min(m);
    let down = m.div_ceil(LONG_RUN);
    // Reading across the columns takes several times as long.
    let cost = if is_plain { COST } else { 4 * COST };
    for_each_task(down * n.div_ceil(WIDTH), cost * WIDTH * m.min(LONG_RUN), |task| {
        let (rows, cols) = (piece(task % down, LONG_RUN, m), piece(task / down, WIDTH, n));
        for (part, col) in
            pieces(run, rows.len()).flat_map(|it| cols.clone().map(move |col| (it.clone(), col)))
        {
            let top = rows.start + part.start;
            let (a, b) = (a.at(top, col, 0), second.map(|(beta, b)| (beta, b.at(top, col, 0))));
            // SAFETY: these rows of the column are inside each matrix, and no other task has them in `c`.
            unsafe {
                let c = slice::from_raw_parts_mut(c.at(top, col, 0).start.cast::<W>(), part.len());
                if !is_plain {
                    add_columns((alpha, a), b, c);
                    continue;
                }
                // With a constant stride, the loop is vectorised.
                let plain = |grid| Grid { row_stride: 1, conjugates: false, ..grid };
                with_wide_vectors(
                    #[inline(always)]
                    move || add_columns((alpha, plain(a)), b.map(|(beta, b)| (beta, plain(b))), c),
                );
            }
        }
    });
    Ok(())
}

/// Sets `c` from the start of each term's first column.
///
/// # Safety
///
/// Those elements must be readable, and hold `W`.
#[inline(always)]
unsafe fn add_columns<W: Wide>(first: (W, Grid), second: Option<(W, Grid)>, c: &mut [W]) {
    let term = |(factor, grid): (W, Grid), row: usize| {
        // SAFETY: passed on to the caller.
        let element =
            unsafe { grid.start.cast::<W>().offset(row as isize * grid.row_stride).read() };
        factor * if grid.conjugates { W::from_number(element.to_number().conj()) } else { element }
    };
    match second {
        Some(second) => {
            c.iter_mut().enumerate().for_each(|(row, c)| *c = term(first, row) + term(second, row))
        }
        None => c.iter_mut().enumerate().for_each(|(row, c)| *c = term(first, row)),
    }
}

/// `a += alpha · x · yᵀ`.
///
/// # Safety
///
/// As for [`geam`], with `a` as the output. The elements of `x` must be adjacent.
unsafe fn ger<W: Wide>(alpha: W, [x, y, a]: [Grid; 3], [m, n]: [usize; 2]) -> Result<(), String> {
    // SAFETY: passed on to the caller. Each task has its own tile of `a`.
    unsafe {
        x.check_written(format_args!("in ger, a vector"), [m, 1, 1])?;
        y.check_written(format_args!("in ger, a vector"), [n, 1, 1])?;
        a.check_written(format_args!("in ger, a"), [m, n, 1])?;
        let down = m.div_ceil(LONG_RUN);
        for_each_task(down * n.div_ceil(WIDTH), COST * WIDTH * m.min(LONG_RUN), |task| {
            let (rows, cols) = (piece(task % down, LONG_RUN, m), piece(task / down, WIDTH, n));
            let mut conjugates = vec![W::zeroed(); if x.conjugates { rows.len() } else { 0 }];
            let x = match x.at(rows.start, 0, 0) {
                x if x.conjugates => x.column(&mut conjugates),
                x => slice::from_raw_parts(x.start.cast(), rows.len()),
            };
            let mut room = [W::zeroed(); WIDTH];
            let y = y.at(cols.start, 0, 0).column(&mut room[..cols.len()]);
            for (col, y) in cols.zip(y) {
                let column =
                    slice::from_raw_parts_mut(a.at(rows.start, col, 0).start.cast(), rows.len());
                update_slices(alpha * *y, Some(x), column);
            }
        });
    }
    Ok(())
}
