//! The inner loops of a matrix times one column.
//!
//! They read the matrix in long runs, and use AVX2 where the processor has it. That does not change
//! the order of any sum.

use super::lines::{Grid, Wide};
use super::product::pieces;

/// The elements of a line that are handled at a time, which fit the first cache.
pub(super) const CHUNK: usize = 4096;
/// The columns that are added at a time, which keeps as many reads of memory under way.
const GROUP: usize = 4;
/// The sums of one row that do not depend on each other, which the compiler turns into vectors.
const LANES: usize = 32;

/// Runs `work`, which must be inlined, compiled for AVX2 if the processor has that.
#[inline(always)]
fn with_wide_vectors(work: impl FnOnce()) {
    #[cfg(target_arch = "x86_64")]
    if is_x86_feature_detected!("avx2") {
        #[target_feature(enable = "avx2")]
        fn with_avx2(work: impl FnOnce()) {
            work();
        }
        // SAFETY: the processor has the feature.
        return unsafe { with_avx2(work) };
    }
    work();
}

/// Sets each sum, which must be 0, to that row of `a` times `x`.
///
/// # Safety
///
/// `a` must be readable for those sizes.
pub(super) unsafe fn sum_rows<W: Wide>(a: Grid, x: &[W], sums: &mut [W]) {
    let mut room = vec![W::zeroed(); x.len().min(CHUNK)];
    with_wide_vectors(
        #[inline(always)]
        || {
            for (row, sum) in sums.iter_mut().enumerate() {
                let mut lanes = [W::zeroed(); LANES];
                for inner in pieces(CHUNK, x.len()) {
                    // SAFETY: the piece is inside the row.
                    let a = unsafe {
                        a.at(row, inner.start, 0).transposed().column(&mut room[..inner.len()])
                    };
                    let ((a, a_rest), (x, x_rest)) =
                        (a.as_chunks::<LANES>(), x[inner].as_chunks::<LANES>());
                    for (a, x) in a.iter().zip(x) {
                        lanes = std::array::from_fn(|lane| lanes[lane] + a[lane] * x[lane]);
                    }
                    *sum = a_rest.iter().zip(x_rest).fold(*sum, |sum, (a, x)| sum + *a * *x);
                }
                *sum = lanes.into_iter().fold(*sum, |sum, lane| sum + lane);
            }
        },
    );
}

/// Adds each column of `a`, times its element of `x`, to the sums, of which there is at least one.
///
/// # Safety
///
/// `a` must be readable for those sizes.
pub(super) unsafe fn add_columns<W: Wide>(a: Grid, x: &[W], sums: &mut [W]) {
    let len = sums.len();
    let mut rooms = vec![W::zeroed(); GROUP * len];
    let (groups, rest) = x.as_chunks::<GROUP>();
    with_wide_vectors(
        #[inline(always)]
        || {
            for (index, [x0, x1, x2, x3]) in groups.iter().enumerate() {
                let mut columns: [&[W]; GROUP] = [&[]; GROUP];
                for (col, (column, room)) in
                    columns.iter_mut().zip(rooms.chunks_exact_mut(len)).enumerate()
                {
                    // SAFETY: the column is inside `a`.
                    *column = unsafe { a.at(0, GROUP * index + col, 0).column(room) };
                }
                let [a0, a1, a2, a3] = columns;
                let (a0, a1, a2, a3) = (&a0[..len], &a1[..len], &a2[..len], &a3[..len]);
                for i in 0..len {
                    sums[i] = sums[i] + ((a0[i] * *x0 + a1[i] * *x1) + (a2[i] * *x2 + a3[i] * *x3));
                }
            }
        },
    );
    for (col, factor) in (GROUP * groups.len()..).zip(rest) {
        // SAFETY: the column is inside `a`.
        let column = unsafe { a.at(0, col, 0).column(&mut rooms[..len]) };
        sums.iter_mut().zip(column).for_each(|(sum, a)| *sum = *sum + *a * *factor);
    }
}
