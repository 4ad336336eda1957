//! Launches the kernels of `copy.hip`.

use bytemuck::{Pod, Zeroable};
use hip_core::Result;
use hip_launch::LaunchConfig;

use super::{Kernel, MAX_BLOCKS, View, cores_for};
use crate::handle::HipSolver;
use crate::matrices::{Kind, Matrices, Packed};

/// How many elements of a column a thread copies.
pub(super) const RUN: usize = 8;

/// Which elements a copy reads and writes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Part {
    All,
    /// The lower triangle alone.
    Lower,
    /// It reads the lower triangle, and writes zeros above that.
    LowerAndZeros,
    /// It reads the lower triangle of a square matrix, and writes its adjoint above that.
    Hermitian,
    /// It reads nothing.
    Identity,
}

/// What a copy does with the powers of two from [`HipSolver::exponents`].
#[derive(Clone, Copy)]
pub(crate) enum Scaling {
    Divide = 1,
    Multiply,
}

/// What a copy reads.
#[derive(Clone, Copy)]
pub(crate) struct Source<'a> {
    pub(crate) matrices: Matrices<'a>,
    conjugates: bool,
    keeps_only_finite: bool,
    dithers: bool,
    scale: Option<(Scaling, Matrices<'a>)>,
}

impl<'a> Source<'a> {
    pub(crate) fn new(matrices: Matrices<'a>) -> Self {
        Self { matrices, conjugates: false, keeps_only_finite: false, dithers: false, scale: None }
    }

    pub(crate) fn adjoint(matrices: Matrices<'a>) -> Self {
        Self { conjugates: true, ..Self::new(matrices.t()) }
    }

    /// With 0 for each NaN and infinity, which a library must not see.
    pub(crate) fn finite(self) -> Self {
        Self { keeps_only_finite: true, ..self }
    }

    /// With a random error of about ε of each element, and ε² of its scale. No part of the matrix is then
    /// much smaller than that, nor becomes so as it is factored.
    pub(crate) fn dithered_if(self, dithers: bool) -> Self {
        Self { dithers, ..self }
    }

    /// `exponents` is a column, a row or one number for each matrix.
    pub(crate) fn scaled(self, scaling: Scaling, exponents: Matrices<'a>) -> Self {
        Self { scale: Some((scaling, exponents.broadcast(self.matrices.shape()))), ..self }
    }
}

impl<'a> From<Matrices<'a>> for Source<'a> {
    fn from(matrices: Matrices<'a>) -> Self {
        Self::new(matrices)
    }
}

#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
struct CopyJob {
    from: View,
    to: View,
    exponents: View,
    part: usize,
    scaling: usize,
    conjugates: usize,
    keeps_only_finite: usize,
    dithers: usize,
}

impl HipSolver {
    pub(crate) fn copy<'a>(
        &self,
        from: impl Into<Source<'a>>,
        to: Matrices<'_>,
        part: Part,
    ) -> Result<()> {
        let Source { matrices: from, conjugates, keeps_only_finite, dithers, scale } = from.into();
        assert!(from.shape() == to.shape() && from.kind == to.kind && to.access().is_write());
        assert!(part != Part::Hermitian || to.rows == to.cols);
        assert!(!dithers || scale.is_some());
        if to.is_empty() {
            return Ok(());
        }
        let exponents = scale.map(|(_, exponents)| exponents);
        let job = CopyJob {
            from: from.into(),
            to: to.into(),
            exponents: exponents.into(),
            part: part as usize,
            scaling: scale.map_or(0, |(scaling, _)| scaling as usize),
            conjugates: conjugates.into(),
            keeps_only_finite: keeps_only_finite.into(),
            dithers: dithers.into(),
        };
        let accesses = [from, to].into_iter().chain(exponents).map(|it| it.access());
        // SAFETY: the kernel keeps within the shape, which all three have.
        unsafe { self.launch((Kernel::Copy, to.kind), self.covering(to, RUN), accesses, &job) }
    }

    pub(crate) fn set_identity(&self, to: Matrices<'_>) -> Result<()> {
        self.copy(to, to, Part::Identity)
    }

    /// A column-major copy with no gaps.
    pub(crate) fn pack<'a>(&self, from: impl Into<Source<'a>>, part: Part) -> Result<Packed> {
        let from = from.into();
        let mut packed = Packed::new(self.stream(), from.matrices.kind, from.matrices.shape())?;
        self.copy(from, packed.write(), part).map(|()| packed)
    }

    /// Runs `update` on the matrices themselves if a library takes their layout, and else on a copy of
    /// `part`, which is then copied back.
    pub(crate) fn as_column_major(
        &self,
        matrices: Matrices<'_>,
        part: Part,
        update: &dyn Fn(Matrices<'_>) -> Result<()>,
    ) -> Result<()> {
        if matrices.suits_libraries() {
            return update(matrices);
        }
        let mut packed = self.pack(matrices, part)?;
        update(packed.write())?;
        self.copy(packed.read(), matrices, part)
    }

    /// For each matrix, a row of `count` exponents: that of each column's largest element, or the one of
    /// the whole matrix's. A NaN or an infinity is the largest.
    pub(crate) fn exponents(&self, a: Matrices<'_>, part: Part, count: usize) -> Result<Packed> {
        assert!(part != Part::Hermitian || a.rows == a.cols);
        let mut packed = Packed::zeros(self.stream(), Kind::I32, [1, count, a.batch])?;
        if a.is_empty() {
            return Ok(packed);
        }
        let exponents = packed.write().broadcast(a.shape());
        let (from, part) = (a.into(), part as usize);
        let job = CopyJob { from, exponents: exponents.into(), part, ..CopyJob::default() };
        let accesses = [a.access(), exponents.access()];
        // SAFETY: the kernel keeps within the shape, which both have.
        unsafe { self.launch((Kernel::Measure, a.kind), self.covering(a, 16), accesses, &job) }?;
        Ok(packed)
    }

    /// A table of each matrix's address, which NVIDIA's batched routines take. `kind` is any type whose
    /// kernels the call uses anyway.
    #[cfg(feature = "nvidia")]
    pub(crate) fn addresses(&self, matrices: Matrices<'_>, kind: Kind) -> Result<Packed> {
        let (count, stride) = (matrices.batch, matrices.batch_stride * matrices.kind.size());
        let mut packed = Packed::new(self.stream(), Kind::F64, [1, 1, count])?;
        let table = packed.write();
        let job = [table.address, matrices.address, stride, count];
        let config = super::row_of(count.div_ceil(256), 256);
        // SAFETY: that is the kernel's struct, and the table has 8 bytes for each matrix.
        unsafe { self.launch((Kernel::Addresses, kind), config, [table.access()], &job) }?;
        Ok(packed)
    }

    /// Threads for all of the matrices, each of which takes `run` elements of a column.
    fn covering(&self, matrices: Matrices<'_>, run: usize) -> LaunchConfig {
        let [rows, cols, batch] = matrices.shape();
        let (block, [rows, cols, batch]) = if self.inner.rules.is_cpu {
            // A core does best with whole columns.
            let cores = cores_for(matrices);
            ([1, 1, 1], [1, cols.min(cores.div_ceil(batch)), batch.min(cores)])
        } else {
            let x = rows.next_power_of_two().min(32);
            let y = cols.next_power_of_two().min(256 / x);
            (
                [x, y, batch.next_power_of_two().min(256 / x / y).min(64)],
                [rows.div_ceil(run), cols, batch],
            )
        };
        let blocks = |count: usize, axis: usize| count.div_ceil(block[axis]).min(MAX_BLOCKS) as u32;
        LaunchConfig {
            grid_dim: (blocks(rows, 0), blocks(cols, 1), blocks(batch, 2)),
            block_dim: block.map(|side| side as u32).into(),
            shared_mem_bytes: 0,
        }
    }
}
