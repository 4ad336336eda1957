//! Finds a singular triangle, for which the libraries' `trsm` would give infinities and no error.
//!
//! The search runs in order with the solve, and stores what it finds in the stream's error word, which
//! the next wait reads. So nothing waits, and a graph makes the search at each replay.

use std::sync::{Arc, OnceLock};

use bytemuck::{Pod, Zeroable};
use hip_core::{ErrorKind, HipError, HipStream, Result};

use super::Variant;
use crate::handle::HipBlas;
use crate::routines::Block;

/// An error word has this bit, the matrix from bit 32 on, and the element below that.
const FOUND: u64 = 1 << 63;
const IN_BATCH: u64 = 1 << 62;
/// A smaller solve takes the device less time than a join takes the host.
const LEAST_ORDER_BESIDE: usize = 192;

/// The struct of `diagonal.hip`. Strides count elements.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Diagonals {
    pub(crate) start: usize,
    pub(crate) order: usize,
    pub(crate) batch: usize,
    pub(crate) step: usize,
    pub(crate) batch_stride: usize,
    pub(crate) error_word: usize,
    pub(crate) error_base: u64,
}

fn singular(word: u64) -> HipError {
    let (matrix, element) = ((word & !(FOUND | IN_BATCH)) >> 32, word as u32);
    let which = if word & IN_BATCH == 0 { String::new() } else { format!(" of matrix {matrix}") };
    let message = format!(
        "trsm or trsv was given a singular triangle: pivot {element}{which}, counted from 0, is 0 or too \
         small to divide by, so its solution is not valid"
    );
    HipError::new(ErrorKind::Numerical, message)
}

/// A stream on which the search runs beside the solve. It is made on first use.
#[derive(Default)]
pub(crate) struct SideStream(OnceLock<Arc<HipStream>>);

impl HipBlas {
    /// Runs `solve`, and has the next wait fail if an element of the diagonal is 0 or subnormal.
    ///
    /// # Safety
    ///
    /// The matrices must be square, not empty, and lie in their buffer.
    pub(crate) unsafe fn checking_diagonal(
        &self,
        Block { buffer, layout, .. }: &Block<'_>,
        solve: impl FnOnce() -> Result<()>,
    ) -> Result<()> {
        let job = Diagonals {
            start: buffer.ptr().expose_provenance(),
            order: layout.rows,
            batch: layout.batch,
            // The strides of a single element can be anything.
            step: layout.row_stride.wrapping_add(layout.col_stride),
            batch_stride: layout.batch_stride,
            error_word: self.stream().kernel_error_word(singular)?,
            error_base: FOUND | if layout.batch > 1 { IN_BATCH } else { 0 },
        };
        // SAFETY: both read only the diagonals, which are declared, and the word outlives the context's work.
        let search = |blas: &Self| unsafe {
            match blas.inner.extras.check_diagonal {
                Some(check) => {
                    blas.call_extra("trsm", [buffer.access], |it| check(it, buffer.kind, job))
                }
                None => blas.launch(
                    Variant::Diagonal { element: buffer.kind },
                    1,
                    &[buffer.access],
                    &job,
                ),
            }
        };
        if !self.inner.rules.has_cheap_joins
            || layout.rows < LEAST_ORDER_BESIDE
            || self.stream().is_capturing()
        {
            return search(self).and_then(|()| solve());
        }
        let side = match self.inner.side_stream.0.get() {
            Some(side) => side,
            None => {
                let new = self.stream().context().new_stream()?;
                self.inner.side_stream.0.get_or_init(|| new)
            }
        };
        search(&self.on_stream(side)?)?;
        solve().and(self.stream().join(side))
    }
}
