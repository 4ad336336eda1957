//! Batches of matrices in device memory, with their element type as a value.

use std::ops::{Deref, Range};
use std::sync::Arc;

use hip_blas::{ClassicFloat, Layout};
use hip_core::{Access, DevicePtr, DevicePtrMut, HipSlice, HipStream, Result};

/// The most elements that one matrix may span in a library's call, since they are counted in 32 bits.
pub(crate) const MAX_ELEMENTS: usize = i32::MAX as usize;

/// An element type. The first four are in the order of LAPACK's prefixes S, D, C and Z.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    F32,
    F64,
    C32,
    C64,
    /// Pivots, statuses and exponents.
    I32,
}

impl Kind {
    pub(crate) fn of<T: ClassicFloat>() -> Self {
        match (size_of::<T>(), size_of::<T::Real>()) {
            (4, _) => Self::F32,
            (8, 8) => Self::F64,
            (8, _) => Self::C32,
            _ => Self::C64,
        }
    }

    pub(crate) fn size(self) -> usize {
        match self {
            Self::F32 | Self::I32 => 4,
            Self::F64 | Self::C32 => 8,
            Self::C64 => 16,
        }
    }

    /// The type of a complex number's parts, and any other type itself.
    pub(crate) fn real(self) -> Self {
        match self {
            Self::C32 => Self::F32,
            Self::C64 => Self::F64,
            _ => self,
        }
    }

    pub(crate) fn epsilon(self) -> f64 {
        if self.real() == Self::F32 { f32::EPSILON.into() } else { f64::EPSILON }
    }

    pub(crate) fn is_complex(self) -> bool {
        self != self.real()
    }
}

/// The address, type and layout of a batch of matrices. It borrows nothing.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Raw {
    pub(crate) address: usize,
    pub(crate) kind: Kind,
    pub(crate) layout: Layout,
}

impl Deref for Raw {
    type Target = Layout;

    fn deref(&self) -> &Layout {
        &self.layout
    }
}

impl Raw {
    pub(crate) fn ptr<T>(&self) -> *mut T {
        std::ptr::with_exposed_provenance_mut(self.address)
    }

    /// Whether a library takes this layout.
    pub(crate) fn suits_libraries(&self) -> bool {
        self.column_distance().is_some_and(|ld| ld * self.cols <= MAX_ELEMENTS)
    }

    /// The distance between the columns of a column-major matrix.
    pub(crate) fn ld(&self) -> i32 {
        self.column_distance().expect("a library is given only column-major matrices") as i32
    }

    /// The matrix at `index` of the batch.
    pub(crate) fn member(self, index: usize) -> Self {
        self.members(index..index + 1)
    }

    pub(crate) fn members(self, range: Range<usize>) -> Self {
        assert!(range.end <= self.batch);
        self.moved(range.start * self.batch_stride, Layout { batch: range.len(), ..*self })
    }

    /// These rows and columns of each matrix.
    pub(crate) fn block(self, rows: Range<usize>, cols: Range<usize>) -> Self {
        assert!(rows.end <= self.rows && cols.end <= self.cols);
        let first = rows.start * self.row_stride + cols.start * self.col_stride;
        self.moved(first, Layout { rows: rows.len(), cols: cols.len(), ..*self })
    }

    fn moved(self, elements: usize, layout: Layout) -> Self {
        Self { address: self.address + elements * self.kind.size(), layout, ..self }
    }
}

/// A batch of matrices whose elements all lie in a borrowed buffer. Each method keeps that true.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Matrices<'a> {
    raw: Raw,
    access: Access<'a>,
}

impl Deref for Matrices<'_> {
    type Target = Raw;

    fn deref(&self) -> &Raw {
        &self.raw
    }
}

impl<'a> Matrices<'a> {
    /// # Panics
    ///
    /// If the layout reaches past the buffer.
    pub(crate) fn new(access: Access<'a>, kind: Kind, layout: Layout) -> Self {
        assert!(layout.extent() <= (access.num_bytes() / kind.size()) as u128);
        Self { raw: Raw { address: access.ptr().expose_provenance(), kind, layout }, access }
    }

    pub(crate) fn access(&self) -> Access<'a> {
        self.access
    }

    /// The same matrices, for a routine that changes them and then puts them back.
    pub(crate) fn into_shared_write(self) -> Result<Self> {
        Ok(Self { access: self.access.into_shared_write()?, ..self })
    }

    pub(crate) fn members(self, range: Range<usize>) -> Self {
        Self { raw: self.raw.members(range), ..self }
    }

    pub(crate) fn block(self, rows: Range<usize>, cols: Range<usize>) -> Self {
        Self { raw: self.raw.block(rows, cols), ..self }
    }

    pub(crate) fn t(self) -> Self {
        self.with(self.transposed())
    }

    /// The diagonal of each square matrix, as a column.
    pub(crate) fn diagonal(self) -> Self {
        assert_eq!(self.rows, self.cols);
        let row_stride = self.row_stride + self.col_stride;
        self.with(Layout { cols: self.cols.min(1), row_stride, ..self.layout })
    }

    /// The real part of each element.
    pub(crate) fn real_parts(self) -> Self {
        let parts = self.kind.size() / self.kind.real().size();
        let [row_stride, col_stride, batch_stride] =
            [self.row_stride, self.col_stride, self.batch_stride].map(|stride| stride * parts);
        let layout = Layout { row_stride, col_stride, batch_stride, ..self.layout };
        Self { raw: Raw { kind: self.kind.real(), layout, ..self.raw }, ..self }
    }

    /// Repeats each dimension of length 1 up to this shape. The others must have it already.
    pub(crate) fn broadcast(self, [rows, cols, batch]: [usize; 3]) -> Self {
        let stride = |own: usize, wanted: usize, stride: usize| {
            assert!(own == wanted || own == 1);
            if own == wanted { stride } else { 0 }
        };
        let row_stride = stride(self.rows, rows, self.row_stride);
        let col_stride = stride(self.cols, cols, self.col_stride);
        let batch_stride = stride(self.batch, batch, self.batch_stride);
        self.with(Layout { rows, cols, batch, row_stride, col_stride, batch_stride })
    }

    /// A single matrix once for each member of a batch.
    pub(crate) fn repeated(self, batch: usize) -> Self {
        self.broadcast([self.rows, self.cols, batch])
    }

    /// The rows, the columns and the batch.
    pub(crate) fn shape(&self) -> [usize; 3] {
        [self.rows, self.cols, self.batch]
    }

    fn with(self, layout: Layout) -> Self {
        Self { raw: Raw { layout, ..self.raw }, ..self }
    }
}

/// Column-major matrices with no gaps, in a buffer of their own.
#[derive(Debug)]
pub(crate) struct Packed {
    pub(crate) bytes: HipSlice<u8>,
    kind: Kind,
    layout: Layout,
}

impl Packed {
    /// The elements are undefined, so users must be given only those that have been written.
    pub(crate) fn new(stream: &Arc<HipStream>, kind: Kind, shape: [usize; 3]) -> Result<Self> {
        let size = shape.iter().fold(kind.size(), |size, &side| size.saturating_mul(side));
        // SAFETY: the crate writes each element before it reads it.
        Ok(Self { bytes: unsafe { stream.alloc(size) }?, kind, layout: Layout::dense(shape) })
    }

    pub(crate) fn zeros(stream: &Arc<HipStream>, kind: Kind, shape: [usize; 3]) -> Result<Self> {
        let mut packed = Self::new(stream, kind, shape)?;
        stream.memset_zeros(&mut packed.bytes)?;
        Ok(packed)
    }

    pub(crate) fn read(&self) -> Matrices<'_> {
        Matrices::new(self.bytes.read_access(), self.kind, self.layout)
    }

    pub(crate) fn write(&mut self) -> Matrices<'_> {
        Matrices::new(self.bytes.write_access(), self.kind, self.layout)
    }
}
