//! Launches the kernels of `products.hip`, whose structs are mirrored here.

use bytemuck::{Pod, Zeroable};
use hip_core::{DevicePtrMut, HipSlice, Result};

use super::{BLOCK_SIZE, Variant};
use crate::check::{Buffer, Layout};
use crate::element::Kind;
use crate::handle::HipBlas;
use crate::problem::{Activation, Broadcast, Epilogue, Operand, Product, Spread};
use crate::routines::Block;

/// Enough to fill any device. Each thread loops over the rest.
const MAX_BLOCKS: usize = 4096;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Size {
    rows: usize,
    cols: usize,
    batch: usize,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct View {
    data: usize,
    row_stride: usize,
    col_stride: usize,
    batch_stride: usize,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Pack {
    from_size: Size,
    to_size: Size,
    from: View,
    to: View,
    conjugates: u64,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Finish {
    size: Size,
    sums: View,
    scales: [View; 2],
    bias: View,
    out: View,
    alpha: f64,
    beta: f64,
    activation: u64,
}

impl Size {
    fn of(layout: &Layout) -> Self {
        Self { rows: layout.rows, cols: layout.cols, batch: layout.batch }
    }
}

impl View {
    const NONE: Self = Self { data: 0, row_stride: 0, col_stride: 0, batch_stride: 0 };

    fn new(buffer: &Buffer<'_>, layout: &Layout) -> Self {
        let Layout { row_stride, col_stride, batch_stride, .. } = *layout;
        Self { data: buffer.ptr().expose_provenance(), row_stride, col_stride, batch_stride }
    }

    fn spread(vector: Option<Broadcast<'_>>) -> Self {
        vector.map_or(Self::NONE, |Broadcast { buffer, one_for }| Self {
            data: buffer.ptr().expose_provenance(),
            row_stride: (one_for == Spread::EachRow).into(),
            col_stride: (one_for == Spread::EachColumn).into(),
            batch_stride: 0,
        })
    }
}

/// The blocks of a launch that writes these matrices.
fn blocks_for(output: &Layout) -> usize {
    (output.rows * output.cols * output.batch).div_ceil(BLOCK_SIZE as usize).clamp(1, MAX_BLOCKS)
}

impl HipBlas {
    /// Allocates room for dense matrices in `owner`. Only GEMM or `pack` may come first to it.
    pub(crate) fn temporary<'a>(
        &self,
        layout: &Layout,
        kind: Kind,
        owner: &'a mut Option<HipSlice<u8>>,
    ) -> Result<Buffer<'a>> {
        // A size that overflows is left for the allocator to refuse.
        let size = usize::try_from(layout.extent() * kind.size() as u128).unwrap_or(usize::MAX);
        // SAFETY: GEMM with a `beta` of 0, and `pack`, write every element and read none.
        let bytes = owner.insert(unsafe { self.stream().alloc(size) }?);
        Ok(Buffer::new("a temporary", bytes.write_access(), kind))
    }

    /// Copies checked matrices into others that are no smaller, and pads them with zeros.
    pub(crate) fn pack(
        &self,
        source: Buffer<'_>,
        from: &Layout,
        copy: Buffer<'_>,
        to: &Layout,
    ) -> Result<()> {
        self.pack_block(Block { buffer: source, layout: *from, is_conjugated: false }, copy, to)
    }

    /// [`pack`](Self::pack), for matrices that may be conjugated.
    pub(crate) fn pack_block(&self, block: Block<'_>, copy: Buffer<'_>, to: &Layout) -> Result<()> {
        let (source, from) = (block.buffer, &block.layout);
        let job = Pack {
            from_size: Size::of(from),
            to_size: Size::of(to),
            from: View::new(&source, from),
            to: View::new(&copy, to),
            conjugates: block.is_conjugated.into(),
        };
        let variant = Variant::Pack { from: source.kind, to: copy.kind };
        // SAFETY: the kernel stays within `from` and `to`, which lie in the buffers declared.
        unsafe { self.launch(variant, blocks_for(to), &[source.access, copy.access], &job) }
    }

    /// Writes a product's output from its bare sums, of which there are none if its `k` is 0.
    pub(crate) fn finish(
        &self,
        product: &Product<'_>,
        epilogue: &Epilogue<'_>,
        sums: Option<&Operand<'_>>,
    ) -> Result<()> {
        let Product { m, n, batch, c, .. } = *product;
        let layout = c.layout(m, n, batch);
        let job = Finish {
            size: Size::of(&layout),
            sums: sums
                .map_or(View::NONE, |sums| View::new(&sums.buffer, &sums.layout(m, n, batch))),
            scales: epilogue.scales.map(View::spread),
            bias: View::spread(epilogue.bias),
            out: View::new(&c.buffer, &layout),
            alpha: product.alpha.re,
            beta: product.beta.re,
            activation: match epilogue.activation {
                None => 0,
                Some(Activation::Relu) => 1,
                Some(Activation::Gelu) => 2,
            },
        };
        let mut accesses = vec![product.output_access()];
        accesses.extend(sums.map(|sums| sums.buffer.access));
        accesses.extend(epilogue.vectors().map(|vector| vector.buffer.access));
        let variant =
            Variant::Finish { sum: product.a.buffer.kind.accumulator(), out: c.buffer.kind };
        // SAFETY: the sums are no smaller than the output, the vectors were checked against it, and all
        // are declared.
        unsafe { self.launch(variant, blocks_for(&layout), &accesses, &job) }
    }
}
