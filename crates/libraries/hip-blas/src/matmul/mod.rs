//! The product for tensor code.
//!
//! The caller's matrices are checked as given, and then turned into a column-major [`Product`]. A
//! row-major `c` is the column-major `cᵀ = bᵀ · aᵀ`, so that case swaps the inputs and moves nothing.
//! The product then takes the first of these ways that can do it:
//!
//! 1. GEMM alone, if there is nothing to fuse and it takes the types (`plain`).
//! 2. hipBLASLt, in one call (`fused`).
//! 3. GEMM, and kernels of our own before and after it (`unfused`).

mod grouped;
mod matrix;
mod options;

pub(crate) use grouped::{Groups, LastTable};
use hip_core::{DevicePtr, DevicePtrMut, ErrorKind, HipError, HipSlice, Result};
pub use matrix::Matrix;
pub use options::MatmulOptions;
use options::Steps;

use crate::check::{Buffer, Layout, blas_dimension, invalid, too_far_apart};
use crate::element::{Element, Kind, MatmulInput};
use crate::handle::HipBlas;
use crate::problem::{Broadcast, Epilogue, Operand, Operation, Product, Spread};

type Argument<'a> = Matrix<Buffer<'a>>;

impl HipBlas {
    /// `c = a · b` for each matrix of `c`'s batch, with whatever `options` adds. The crate's first
    /// page has an example, and [`MatmulInput`] lists the types.
    ///
    /// Scales, bias and activation are fused by hipBLASLt or cuBLASLt, whose choice of algorithm is
    /// remembered for each shape. Where that library is missing or has no kernel for the case, GEMM and
    /// a small kernel give the same result; that kernel is compiled on first use. Either way the sums
    /// are rounded to `c`'s type only at the end.
    ///
    /// # Errors
    ///
    /// - [`InvalidInput`](ErrorKind::InvalidInput), naming the argument, if the shapes disagree, a
    ///   buffer is too short or out of the device's reach, `c` overlaps itself or an input, or a size or the
    ///   strides of `c` are past [the limits](crate#limits).
    /// - [`Unsupported`](ErrorKind::Unsupported) for scales, a bias or an activation on a complex or
    ///   integer output.
    #[inline]
    pub fn matmul<A: MatmulInput<B, Out>, B: Element, Out: Element>(
        &self,
        a: Matrix<&impl DevicePtr<A>>,
        b: Matrix<&impl DevicePtr<B>>,
        c: Matrix<&mut impl DevicePtrMut<Out>>,
        options: &MatmulOptions<'_, Out>,
    ) -> Result<()> {
        let a = Matrix { buffer: Buffer::read("a", a.buffer), layout: a.layout };
        let b = Matrix { buffer: Buffer::read("b", b.buffer), layout: b.layout };
        let c = Matrix { buffer: Buffer::written("c", c.buffer), layout: c.layout };
        self.any_matmul([a, b, c], &options.steps).map_err(|error| error.context("matmul"))
    }

    /// Checks a product, and gives its output unless that is empty.
    #[inline(always)]
    fn check_matmul<'a>(
        &self,
        [a, b, c]: [Argument<'a>; 3],
        steps: &Steps<'_>,
    ) -> Result<Option<Operand<'a>>> {
        check_shapes(a.layout, b.layout, c.layout)?;
        a.buffer.check_matrix(self.stream(), a.layout)?;
        b.buffer.check_matrix(self.stream(), b.layout)?;
        c.buffer.check_matrix(self.stream(), c.layout)?;
        c.buffer.check_apart(&a.buffer)?;
        c.buffer.check_apart(&b.buffer)?;
        if !steps.epilogue.is_empty() || c.buffer.kind == Kind::I32 {
            self.check_steps(steps, &c)?;
        }
        if c.layout.is_empty() {
            return Ok(None);
        }
        as_output(c).map(Some)
    }

    /// It is inlined for the reason that `gemm`'s checks are.
    #[inline(always)]
    fn any_matmul(&self, [a, b, c]: [Argument<'_>; 3], steps: &Steps<'_>) -> Result<()> {
        let Some(output) = self.check_matmul([a, b, c], steps)? else { return Ok(()) };
        if gemm_suffices(a.buffer.kind, c.buffer.kind, steps)
            && let Some(left) = in_place(a, Operation::T)
            && let Some(right) = in_place(b, Operation::N)
        {
            return self.multiply(&product_of(
                [left, right, output],
                a.layout.cols,
                c.layout,
                steps,
            ));
        }
        self.matmul_with_copies_or_steps([a, b, c], output, steps)
    }

    /// Runs a checked product that one call of GEMM cannot do.
    fn matmul_with_copies_or_steps(
        &self,
        [a, b, c]: [Argument<'_>; 3],
        output: Operand<'_>,
        steps: &Steps<'_>,
    ) -> Result<()> {
        let (mut copy_of_a, mut copy_of_b) = (None, None);
        let left = self.as_input(a, Operation::T, &mut copy_of_a)?;
        let right = self.as_input(b, Operation::N, &mut copy_of_b)?;
        let product = product_of([left, right, output], a.layout.cols, c.layout, steps);
        if gemm_suffices(a.buffer.kind, c.buffer.kind, steps) {
            return self.multiply(&product);
        }
        let is_transposed = output.operation == Operation::T;
        let epilogue = if is_transposed { &transposed(&steps.epilogue) } else { &steps.epilogue };
        if self.multiply_fused(&product, epilogue)? {
            return Ok(());
        }
        self.multiply_unfused(&product, epilogue)
    }

    fn check_steps(&self, steps: &Steps<'_>, c: &Argument<'_>) -> Result<()> {
        let (epilogue, output, (rows, cols)) = (&steps.epilogue, c.buffer.kind, c.shape());
        if matches!(output, Kind::C32 | Kind::C64 | Kind::I32) && !epilogue.is_empty() {
            let message =
                "scales, a bias and an activation need `c` to be of f16, bf16, f32 or f64";
            return Err(HipError::new(ErrorKind::Unsupported, message));
        }
        for (name, value) in [("alpha", steps.alpha), ("beta", steps.beta)] {
            if output == Kind::I32 && f64::from(value as i32) != value {
                return Err(invalid(move || {
                    format!("`{name}` is {value}, but must be an i32, as `c` is")
                }));
            }
        }
        for vector in epilogue.vectors() {
            let (needed, what) = match vector.one_for {
                Spread::All => (1, "a scale"),
                Spread::EachRow => (rows, "one for each row of `c`"),
                Spread::EachColumn => (cols, "one for each column of `c`"),
            };
            vector.buffer.check(self.stream(), needed as u128, || what.to_owned())?;
            c.buffer.check_apart(&vector.buffer)?;
        }
        Ok(())
    }

    /// An input as BLAS takes it, which is a `copy` if BLAS cannot express its strides.
    fn as_input<'a>(
        &self,
        input: Argument<'a>,
        preferred: Operation,
        copy: &'a mut Option<HipSlice<u8>>,
    ) -> Result<Operand<'a>> {
        match in_place(input, preferred) {
            Some(operand) => Ok(operand),
            None => self.packed(input.buffer, input.layout, preferred, input.buffer.kind, 1, copy),
        }
    }
}

#[inline(always)]
fn gemm_suffices(input: Kind, output: Kind, steps: &Steps<'_>) -> bool {
    let takes_types =
        input.float8_encoding().is_none() && (input != Kind::I8 || output == Kind::I32);
    takes_types && steps.epilogue.is_empty()
}

/// A matrix as BLAS takes it, if BLAS can express its strides. A single row or column is of both
/// orders, and gets the `preferred` operation: 8-bit kernels exist only for `aᵀ · b`.
#[inline(always)]
fn in_place(Matrix { buffer, layout }: Argument<'_>, preferred: Operation) -> Option<Operand<'_>> {
    let stored = preferred.stored(layout);
    let (operation, ld) = match stored.leading_dimension() {
        Some(ld) => (preferred, ld),
        None => (preferred.transposed(), stored.transposed().leading_dimension()?),
    };
    Some(Operand::new(buffer, operation, ld, &layout))
}

/// The product of checked operands, turned so that its output is column-major.
#[inline(always)]
fn product_of<'a>(
    [a, b, c]: [Operand<'a>; 3],
    depth: usize,
    output: Layout,
    steps: &Steps<'_>,
) -> Product<'a> {
    let (m, n, batch) = (output.rows as i32, output.cols as i32, output.batch as i32);
    let k = if steps.alpha == 0.0 { 0 } else { depth as i32 };
    let (alpha, beta) = (steps.alpha.into(), steps.beta.into());
    if c.operation == Operation::N {
        return Product { m, n, k, batch, alpha, beta, a, b, c };
    }
    let (a, b, c) = (b.transposed(), a.transposed(), c.transposed());
    Product { m: n, n: m, k, batch, alpha, beta, a, b, c }
}

#[inline(always)]
fn check_shapes(a: Layout, b: Layout, c: Layout) -> Result<()> {
    if a.cols != b.rows || a.rows != c.rows || b.cols != c.cols {
        return Err(invalid(move || {
            let [a, b, c] = [a, b, c].map(|layout| format!("{}×{}", layout.rows, layout.cols));
            format!("`a` is {a}, `b` is {b} and `c` is {c}, but they must be m×k, k×n and m×n")
        }));
    }
    check_batch("a", a.batch, "c", c.batch)?;
    check_batch("b", b.batch, "c", c.batch)?;
    blas_dimension("the number of rows of `a`", a.rows)?;
    blas_dimension("the number of columns of `a`", a.cols)?;
    blas_dimension("the number of columns of `b`", b.cols)?;
    blas_dimension("the batch of `c`", c.batch).map(drop)
}

#[inline(always)]
pub(crate) fn check_batch(name: &str, batch: usize, output: &str, of_output: usize) -> Result<()> {
    if batch == 1 || batch == of_output {
        return Ok(());
    }
    Err(invalid(move || {
        format!(
            "`{name}` is a batch of {batch}, but must be one of 1 or, as `{output}` is, of {of_output}"
        )
    }))
}

#[inline(always)]
pub(crate) fn as_output(c: Argument<'_>) -> Result<Operand<'_>> {
    let (name, layout) = (c.buffer.name, c.layout);
    // A single row or column is of both orders, and only as a row-major one can it take a fused bias.
    let Some(output) = in_place(c, Operation::T) else {
        return Err(unusable_output(name, layout));
    };
    if let Some(index) = output.operation.stored(layout).first_overlap(output.ld as usize) {
        let stride = layout.batch_stride;
        return Err(invalid(move || {
            format!(
                "the batch stride of `{name}` is {stride}, so its matrices 0 and {index} overlap"
            )
        }));
    }
    Ok(output)
}

#[cold]
fn unusable_output(name: &str, layout: Layout) -> HipError {
    if layout.column_distance().or(layout.transposed().column_distance()).is_some() {
        return too_far_apart(|| format!("`{name}` is {layout}"));
    }
    invalid(|| {
        format!(
            "`{name}` is {layout}, but one stride of an output must be 1, and the other must step over a \
             whole row or column"
        )
    })
}

/// The same steps for `cᵀ = bᵀ · aᵀ`.
fn transposed<'a>(epilogue: &Epilogue<'a>) -> Epilogue<'a> {
    let turned = |vector: Option<Broadcast<'a>>| {
        let Broadcast { buffer, one_for } = vector?;
        let one_for = match one_for {
            Spread::All => Spread::All,
            Spread::EachRow => Spread::EachColumn,
            Spread::EachColumn => Spread::EachRow,
        };
        Some(Broadcast { buffer, one_for })
    };
    let [of_a, of_b] = epilogue.scales.map(turned);
    Epilogue { scales: [of_b, of_a], bias: turned(epilogue.bias), activation: epilogue.activation }
}
