//! Launches the kernel of `largest.hip`. The libraries' own `iamax` count from 1, and next to a NaN give
//! an index that depends on the order in which they compare.

use bytemuck::{Pod, Zeroable};
use hip_core::{DevicePtrMut, Result};

use super::{BLOCK_SIZE, Variant};
use crate::check::Buffer;
use crate::handle::HipBlas;

/// The elements that are worth a block of their own.
const BLOCK_LEN: usize = 32 * BLOCK_SIZE as usize;
const MAX_BLOCKS: usize = 1024;

/// The struct of `largest.hip`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Search {
    pub(crate) x: usize,
    pub(crate) count: usize,
    pub(crate) stride: usize,
    candidates: usize,
    pub(crate) result: usize,
}

impl HipBlas {
    /// Writes the index of the largest of `count` elements that lie `stride` apart.
    ///
    /// # Safety
    ///
    /// There must be one at least, all must lie in `x`, and `result` be a write of an `i32`.
    pub(crate) unsafe fn find_largest(
        &self,
        x: Buffer<'_>,
        [count, stride]: [usize; 2],
        result: Buffer<'_>,
    ) -> Result<()> {
        let [at_x, at_result] = [x, result].map(|it| it.ptr().expose_provenance());
        let job = Search { x: at_x, count, stride, candidates: 0, result: at_result };
        if let Some(find) = self.inner.extras.find_largest {
            // SAFETY: passed on to the caller.
            let find = |handle| unsafe { find(handle, x.kind, job) };
            return self.call_extra("iamax", [x.access, result.access], find);
        }
        let (variant, blocks) =
            (Variant::Largest { element: x.kind }, count.div_ceil(BLOCK_LEN).min(MAX_BLOCKS));
        // SAFETY: the first launch writes each of the candidates that the second reads.
        let mut candidates = unsafe { self.stream().alloc::<u64>(2 * blocks) }?;
        let accesses = [x.access, result.access, candidates.write_access()];
        let job = Search { candidates: accesses[2].ptr().expose_provenance(), ..job };
        // SAFETY: each block has a candidate, and the caller vouches for the rest.
        unsafe {
            self.launch(variant, blocks, &accesses, &job)?;
            if blocks > 1 {
                self.launch(variant, 1, &accesses[1..], &Search { x: 0, count: blocks, ..job })?;
            }
        }
        Ok(())
    }
}
