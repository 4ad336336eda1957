//! Launches the kernel of `norm.hip`, whose struct is mirrored here.

use bytemuck::{Pod, Zeroable};
use hip_core::{DevicePtrMut, Result};

use super::{BLOCK_SIZE, Variant};
use crate::check::Buffer;
use crate::handle::HipBlas;

/// The elements that are worth a block of their own.
const BLOCK_LEN: usize = 16 * BLOCK_SIZE as usize;
const MAX_BLOCKS: usize = 1024;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Norm {
    x: usize,
    count: usize,
    parts: usize,
    stride: usize,
    partial_sums: usize,
    result: usize,
}

impl HipBlas {
    /// Writes the norm of `n` elements that lie `increment` apart.
    ///
    /// # Safety
    ///
    /// Those elements must lie in `x`, and `result` be a write of at least one number of their real type.
    pub(crate) unsafe fn scaled_norm(
        &self,
        x: Buffer<'_>,
        [n, increment]: [usize; 2],
        result: Buffer<'_>,
    ) -> Result<()> {
        let (variant, parts) =
            (Variant::Norm { part: result.kind }, x.kind.size() / result.kind.size());
        let blocks = n.div_ceil(BLOCK_LEN).clamp(1, MAX_BLOCKS);
        // SAFETY: the first launch writes each of the sums that the second reads.
        let mut sums = unsafe { self.stream().alloc::<f64>(3 * blocks) }?;
        let accesses = [x.access, result.access, sums.write_access()];
        let [x, result, partial_sums] = accesses.map(|it| it.ptr().expose_provenance());
        let job = Norm { x, count: n, parts, stride: increment * parts, partial_sums, result };
        // SAFETY: the sums have three numbers for each block, and the caller vouches for the rest.
        unsafe {
            self.launch(variant, blocks, &accesses, &job)?;
            if blocks > 1 {
                self.launch(variant, 1, &accesses[1..], &Norm { x: 0, count: blocks, ..job })?;
            }
        }
        Ok(())
    }
}
