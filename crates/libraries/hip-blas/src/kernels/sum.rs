//! Launches the kernel of `sum.hip`. Unlike the libraries' `geam` and `ger`, it takes any strides and a whole
//! batch, and its launch costs the host less than a call of theirs.

use bytemuck::{Pod, Zeroable};
use hip_core::Result;
use num_complex::Complex64;

use super::{BLOCK_SIZE, Variant};
use crate::check::Layout;
use crate::element::Kind;
use crate::handle::HipBlas;
use crate::routines::Block;

/// The kernel loops over any more.
const MAX_BLOCKS: usize = 1 << 20;

/// The side of a tile, at which a thread's elements of two matrices take 64 registers or fewer.
pub(super) fn tile_side(element: Kind) -> usize {
    if element.size() <= 8 { 64 } else { 32 }
}

/// The structs of `sum.hip`. Strides count elements.
#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Strided {
    pub(crate) start: usize,
    pub(crate) strides: [usize; 3],
    pub(crate) is_conjugated: usize,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Sum {
    pub(crate) matrices: [Strided; 3],
    pub(crate) factors: [Complex64; 2],
    pub(crate) shape: [usize; 3],
    pub(crate) is_outer_product: usize,
    tiles: [usize; 2],
}

impl Strided {
    /// A dimension of one element is repeated.
    #[inline]
    fn of(Block { buffer, layout, is_conjugated }: &Block<'_>, is_transposed: bool) -> Self {
        let used = |count: usize, stride: usize| if count > 1 { stride } else { 0 };
        let (down, across) =
            (used(layout.rows, layout.row_stride), used(layout.cols, layout.col_stride));
        let (down, across) = if is_transposed { (across, down) } else { (down, across) };
        let strides = [down, across, used(layout.batch, layout.batch_stride)];
        let start = buffer.ptr().expose_provenance();
        Self { start, strides, is_conjugated: (*is_conjugated).into() }
    }
}

/// What is added.
#[derive(Clone, Copy)]
pub(crate) enum Terms<'a, 'b> {
    /// `c = alpha · a`.
    One(Complex64, &'a Block<'b>),
    /// `c = alpha · a + beta · b`.
    Two([Complex64; 2], [&'a Block<'b>; 2]),
    /// `c += alpha · x · yᵀ`, for two columns.
    OuterProduct(Complex64, [&'a Block<'b>; 2]),
}

impl HipBlas {
    /// # Safety
    ///
    /// The blocks must be checked, and of one type. The terms must be of the shape of `c`.
    #[inline]
    pub(crate) unsafe fn add(&self, terms: Terms<'_, '_>, c: &Block<'_>) -> Result<()> {
        if c.layout.is_empty() {
            return Ok(());
        }
        // The kernel's output is column-major. A single row with no gaps is best taken as a column.
        let turns = c.layout.column_distance().is_none_or(|ld| ld == 1);
        let Layout { rows, cols, batch, .. } = if turns { c.layout.transposed() } else { c.layout };
        let (factors, a, b) = match terms {
            Terms::One(alpha, a) => ([alpha, Complex64::ZERO], a, None),
            Terms::Two(factors, [a, b]) => (factors, a, Some(b)),
            Terms::OuterProduct(alpha, [b, a]) if turns => ([alpha, Complex64::ZERO], a, Some(b)),
            Terms::OuterProduct(alpha, [a, b]) => ([alpha, Complex64::ZERO], a, Some(b)),
        };
        let (is_outer, count) = (matches!(terms, Terms::OuterProduct(..)), rows * cols * batch);
        let output = if is_outer { c.buffer.access } else { c.buffer.setting(count) };
        let accesses = [output, a.buffer.access, b.unwrap_or(a).buffer.access];

        // Most of a tile's threads would be idle in a thinner matrix.
        let kind = c.buffer.kind;
        let (side, is_thin) = (tile_side(kind), rows.min(cols) < 16);
        let tiles = if is_thin { [0; 2] } else { [rows.div_ceil(side), cols.div_ceil(side)] };
        let blocks =
            if is_thin { count.div_ceil(BLOCK_SIZE as usize) } else { tiles[0] * tiles[1] * batch };
        let job = Sum {
            matrices: [
                Strided::of(a, turns && !is_outer),
                b.map_or_else(Strided::default, |b| Strided::of(b, turns || is_outer)),
                Strided::of(c, turns),
            ],
            factors,
            shape: [rows, cols, batch],
            is_outer_product: is_outer.into(),
            tiles,
        };
        // SAFETY: both keep within the blocks, which are declared.
        unsafe {
            match self.inner.extras.add {
                Some(add) => self.call_extra("geam", accesses, |handle| add(handle, kind, job)),
                None => self.launch(
                    Variant::Sum { element: kind, is_outer },
                    blocks.min(MAX_BLOCKS),
                    &accesses,
                    &job,
                ),
            }
        }
    }
}
