//! Rectangular parts of the routines' arguments, and how they are handed to BLAS.

use std::borrow::Cow;
use std::ops::Range;

use hip_core::{DevicePtr, DevicePtrMut, HipSlice, Result};
use num_complex::Complex64;
use rocblas_sys::{rocblas_diagonal, rocblas_fill, rocblas_side};

use super::{MatrixOp, Triangle};
use crate::check::{Buffer, Layout, blas_dimension, invalid};
use crate::element::{Element, Kind};
use crate::handle::HipBlas;
use crate::matmul::{Matrix, as_output, check_batch};
use crate::problem::Operation::{C, N, T};
use crate::problem::{Operand, Operation, Product};
use crate::split::pieces;

/// The most that one call of a routine may be given.
#[derive(Clone, Copy, Debug)]
pub(crate) struct BlockLimits {
    /// The side of a triangle. A packed one must fit `span`.
    pub(crate) order: usize,
    /// Any other side.
    pub(crate) side: usize,
    /// The bytes from a matrix's first element to its last.
    pub(crate) span: usize,
    /// A leading dimension.
    pub(crate) ld: usize,
    /// The bytes of `trsm`'s right-hand sides.
    pub(crate) solved_bytes: usize,
    /// The depth of `syrk` and `herk`. Deeper ones go to `syrkx` and `herkx`.
    pub(crate) syrk_depth: usize,
}

impl BlockLimits {
    pub(crate) const NONE: Self = Self {
        order: usize::MAX,
        side: usize::MAX,
        span: usize::MAX,
        ld: usize::MAX,
        solved_bytes: usize::MAX,
        syrk_depth: usize::MAX,
    };

    /// Cuts a block's columns into slabs that are within the limits once they are packed.
    #[inline]
    pub(super) fn slabs(&self, block: &Block<'_>) -> impl Iterator<Item = Range<usize>> + use<> {
        let column_bytes = block.layout.rows * block.buffer.kind.size();
        pieces((self.span / column_bytes).clamp(1, self.side), block.layout.cols)
    }
}

/// Matrices within an argument. Once the argument is checked, all elements of its parts lie in the
/// buffer, and those of an output overlap nothing.
#[derive(Clone, Copy)]
pub(crate) struct Block<'a> {
    pub(crate) buffer: Buffer<'a>,
    pub(crate) layout: Layout,
    /// Whether elements are conjugated as they are read. It is never set for real numbers.
    pub(crate) is_conjugated: bool,
}

/// One triangle of a square [`Block`].
#[derive(Clone, Copy)]
pub(super) struct TriangleBlock<'a> {
    pub(super) whole: Block<'a>,
    pub(super) is_lower: bool,
    pub(super) is_unit: bool,
}

impl<'a> Block<'a> {
    #[inline]
    pub(super) fn read<E: Element, B: DevicePtr<E> + 'a>(
        name: &'static str,
        matrix: impl Into<MatrixOp<&'a B>>,
    ) -> Self {
        let MatrixOp { matrix: Matrix { buffer, layout }, is_conjugated } = matrix.into();
        let block = Self { buffer: Buffer::read(name, buffer), layout, is_conjugated: false };
        block.conjugated_if(is_conjugated)
    }

    #[inline]
    pub(super) fn written<E: Element>(
        name: &'static str,
        Matrix { buffer, layout }: Matrix<&'a mut impl DevicePtrMut<E>>,
    ) -> Self {
        Self { buffer: Buffer::written(name, buffer), layout, is_conjugated: false }
    }

    #[inline]
    pub(super) fn shape(&self) -> [usize; 2] {
        [self.layout.rows, self.layout.cols]
    }

    #[inline]
    pub(super) fn is_complex(&self) -> bool {
        matches!(self.buffer.kind, Kind::C32 | Kind::C64)
    }

    #[inline]
    pub(super) fn is_column_major(&self) -> bool {
        self.layout.column_distance().is_some()
    }

    #[inline]
    pub(super) fn t(self) -> Self {
        Self { layout: self.layout.transposed(), ..self }
    }

    #[inline]
    pub(super) fn conjugated_if(self, condition: bool) -> Self {
        Self { is_conjugated: self.is_conjugated ^ (condition && self.is_complex()), ..self }
    }

    /// One matrix of the batch. A batch of one stands for them all.
    #[inline]
    pub(super) fn member(mut self, index: usize) -> Self {
        if self.layout.batch > 1 && !self.layout.is_empty() {
            self.buffer.offset += index * self.layout.batch_stride * self.buffer.kind.size();
        }
        Self { layout: Layout { batch: 1, batch_stride: 0, ..self.layout }, ..self }
    }

    /// Some of the rows, of which there is at least one.
    #[inline]
    pub(super) fn rows(mut self, rows: &Range<usize>) -> Self {
        debug_assert!(rows.start < rows.end && rows.end <= self.layout.rows);
        if self.layout.cols > 0 {
            self.buffer.offset += rows.start * self.layout.row_stride * self.buffer.kind.size();
        }
        Self { layout: Layout { rows: rows.len(), ..self.layout }, ..self }
    }

    #[inline]
    pub(super) fn cols(self, cols: &Range<usize>) -> Self {
        self.t().rows(cols).t()
    }

    /// The matrix as it lies, if it is within the limits and BLAS reads it with one of these operations.
    #[inline]
    fn in_place(&self, operations: &[Operation], limits: &BlockLimits) -> Option<Operand<'a>> {
        let mut suitable = operations.iter().filter(|&&it| (it == C) == self.is_conjugated);
        let (operation, ld) =
            suitable.find_map(|&it| Some((it, it.stored(self.layout).leading_dimension()?)))?;
        let span = self.layout.extent() * self.buffer.kind.size() as u128;
        (span <= limits.span as u128 && ld as usize <= limits.ld)
            .then(|| Operand::new(self.buffer, operation, ld, &self.layout))
    }
}

impl<'a> TriangleBlock<'a> {
    #[inline]
    pub(super) fn read<E: Element>(
        name: &'static str,
        Triangle { whole, is_lower, is_unit }: Triangle<&'a impl DevicePtr<E>>,
    ) -> Self {
        Self { whole: Block::read(name, whole), is_lower, is_unit }
    }

    #[inline]
    pub(super) fn order(&self) -> usize {
        self.whole.layout.rows
    }

    #[inline]
    pub(super) fn t(self) -> Self {
        Self { whole: self.whole.t(), is_lower: !self.is_lower, ..self }
    }

    #[inline]
    pub(super) fn member(self, index: usize) -> Self {
        Self { whole: self.whole.member(index), ..self }
    }

    /// Two halves of the diagonal. The triangle is their triangles and one rectangle, which has the
    /// columns of the first half and the rows of the second.
    pub(super) fn halves(&self) -> [Range<usize>; 2] {
        let order = self.order();
        // A multiple of any kernel's tile keeps the second half's address aligned.
        let middle = (order / 2).next_multiple_of(if order > 512 { 256 } else { 1 });
        if self.is_lower { [0..middle, middle..order] } else { [middle..order, 0..middle] }
    }

    /// The triangle on this part of the diagonal.
    pub(super) fn part(self, diagonal: &Range<usize>) -> Self {
        Self { whole: self.whole.rows(diagonal).cols(diagonal), ..self }
    }

    /// Which triangle this is in memory, if BLAS reads it with this operation.
    #[inline]
    pub(super) fn fill(&self, operation: Operation) -> rocblas_fill {
        match self.is_lower == (operation == N) {
            true => rocblas_fill::rocblas_fill_lower,
            false => rocblas_fill::rocblas_fill_upper,
        }
    }

    #[inline]
    pub(super) fn diagonal(&self) -> rocblas_diagonal {
        match self.is_unit {
            true => rocblas_diagonal::rocblas_diagonal_unit,
            false => rocblas_diagonal::rocblas_diagonal_non_unit,
        }
    }

    /// The product of this and `b` into `c`, transposed if that makes `c` column-major.
    #[inline]
    pub(super) fn oriented<'b>(
        self,
        [b, c]: [Block<'b>; 2],
    ) -> (rocblas_side, Self, [Block<'b>; 2]) {
        match c.is_column_major() {
            true => (rocblas_side::rocblas_side_left, self, [b, c]),
            false => (rocblas_side::rocblas_side_right, self.t(), [b.t(), c.t()]),
        }
    }
}

impl HipBlas {
    /// Checks a call's output, and its inputs with the shape that each must have.
    #[inline]
    pub(super) fn check_blocks(
        &self,
        output: &Block<'_>,
        inputs: &[(&Block<'_>, [usize; 2])],
    ) -> Result<()> {
        let check = |block: &Block<'_>| {
            blas_dimension("a matrix's side", block.layout.rows.max(block.layout.cols))?;
            blas_dimension("a batch", block.layout.batch)?;
            block.buffer.check_matrix(self.stream(), block.layout)
        };
        check(output)?;
        for &(input, expected) in inputs {
            if input.shape() != expected {
                let (name, shape) = (input.buffer.name, input.shape());
                let (output, of_output) = (output.buffer.name, output.shape());
                return Err(invalid(move || {
                    let [shape, of_output, expected] =
                        [shape, of_output, expected].map(|[rows, cols]| format!("{rows}×{cols}"));
                    format!(
                        "`{name}` is {shape}, but must be {expected}, as `{output}` is {of_output}"
                    )
                }));
            }
            check_batch(
                input.buffer.name,
                input.layout.batch,
                output.buffer.name,
                output.layout.batch,
            )?;
            check(input)?;
            output.buffer.check_apart(&input.buffer)?;
        }
        if output.layout.is_empty() {
            return Ok(());
        }
        as_output(Matrix { buffer: output.buffer, layout: output.layout }).map(drop)
    }

    /// The handle with TF32 off. With it on, cuBLAS could lose terms in products that a routine makes
    /// out of our sight.
    #[inline]
    pub(super) fn at_full_precision(&self) -> Cow<'_, Self> {
        match self.allows_tf32 {
            true => Cow::Owned(Self { allows_tf32: false, ..self.clone() }),
            false => Cow::Borrowed(self),
        }
    }

    /// A matrix as BLAS reads it with one of these operations, or else a column-major `copy` of it.
    #[inline]
    pub(super) fn readable<'a>(
        &self,
        block: Block<'a>,
        operations: &[Operation],
        limits: &BlockLimits,
        copy: &'a mut Option<HipSlice<u8>>,
    ) -> Result<Operand<'a>> {
        match block.in_place(operations, limits) {
            Some(operand) => Ok(operand),
            None => self.column_major_copy(block, copy),
        }
    }

    #[cold]
    fn column_major_copy<'a>(
        &self,
        block: Block<'_>,
        copy: &'a mut Option<HipSlice<u8>>,
    ) -> Result<Operand<'a>> {
        let dense = Layout::dense([block.layout.rows, block.layout.cols, 1]);
        let buffer = self.temporary(&dense, block.buffer.kind, copy)?;
        self.pack_block(block, buffer, &dense)?;
        Ok(Operand::new(buffer, N, dense.rows as i32, &dense))
    }

    /// Has `work` update a matrix where it lies, or else in a column-major copy that is then copied back.
    #[inline]
    pub(super) fn update(
        &self,
        block: Block<'_>,
        limits: &BlockLimits,
        work: impl FnOnce(Operand<'_>) -> Result<()>,
    ) -> Result<()> {
        let mut copy = None;
        let operand = self.readable(block, &[N], limits, &mut copy)?;
        work(operand)?;
        if operand.buffer.ptr() == block.buffer.ptr() {
            return Ok(());
        }
        let dense = Layout::dense([block.layout.rows, block.layout.cols, 1]);
        self.pack(operand.buffer, &dense, block.buffer, &block.layout)
    }

    /// `c = alpha · a · b + beta · c`, by GEMM.
    pub(super) fn multiply_blocks(
        &self,
        [alpha, beta]: [Complex64; 2],
        [a, b, c]: [Block<'_>; 3],
    ) -> Result<()> {
        let [a, b, c] = if c.is_column_major() { [a, b, c] } else { [b.t(), a.t(), c.t()] };
        let [m, n, k] = [c.layout.rows, c.layout.cols, a.layout.cols].map(|size| size as i32);
        // `multiply` has limits of its own.
        let (limits, mut copy_of_a, mut copy_of_b) = (&BlockLimits::NONE, None, None);
        let a = self.readable(a, &[N, T, C], limits, &mut copy_of_a)?;
        let b = self.readable(b, &[N, T, C], limits, &mut copy_of_b)?;
        self.update(c, limits, |c| {
            self.multiply(&Product { m, n, k, batch: 1, alpha, beta, a, b, c })
        })
    }

    /// `c = beta · c`, as a product of no depth.
    #[cold]
    pub(super) fn scale_block(&self, beta: Complex64, c: Block<'_>) -> Result<()> {
        let empty = |rows, cols| Block { layout: Layout::dense([rows, cols, 1]), ..c };
        let [rows, cols] = c.shape();
        self.multiply_blocks([Complex64::ZERO, beta], [empty(rows, 0), empty(0, cols), c])
    }
}

/// The indices of an output's matrices, unless they are empty.
#[inline]
pub(super) fn members(output: &Block<'_>) -> Range<usize> {
    0..if output.layout.is_empty() { 0 } else { output.layout.batch }
}
