//! The product for tensor code.
//!
//! The caller's matrices are checked as given, and then turned into a column-major [`Product`]. A
//! row-major `c` is the column-major `cᵀ = bᵀ · aᵀ`, so that case swaps the inputs and moves nothing.
//! The product then takes the first of these ways that can do it:
//!
//! 1. GEMM alone, if there is nothing to fuse and it takes the types.
//! 2. hipBLASLt, in one call (`fused`).
//! 3. GEMM, and kernels of our own before and after it (`unfused`).

mod matrix;
mod options;

use hip_core::{DevicePtr, DevicePtrMut, ErrorKind, HipError, HipSlice, Result};
pub use matrix::Matrix;
pub use options::MatmulOptions;
use options::Steps;

use crate::check::{Buffer, fits_int, invalid};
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
    ///   size is above `i32::MAX`, a buffer is too short or out of the device's reach, or elements of
    ///   `c` overlap.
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

    fn any_matmul(&self, [a, b, c]: [Argument<'_>; 3], steps: &Steps<'_>) -> Result<()> {
        check_shapes([&a, &b, &c])?;
        for matrix in [&a, &b, &c] {
            matrix.buffer.check_matrix(&self.stream, &matrix.layout)?;
        }
        self.check_steps(steps, &c)?;
        if c.layout.is_empty() {
            return Ok(());
        }

        // A single row or column is of both orders, and only as a row-major one can it take a fused bias.
        let (a, b, c, epilogue) = match c.layout.transposed().leading_dimension() {
            Some(_) => (b.t(), a.t(), c.t(), transposed(&steps.epilogue)),
            None => (a, b, c, steps.epilogue),
        };
        let k = if steps.alpha == 0.0 { 0 } else { a.layout.cols };
        let output = as_output(&c)?;
        let (mut copy_of_a, mut copy_of_b) = (None, None);
        let product = Product {
            m: c.layout.rows as i32,
            n: c.layout.cols as i32,
            k: k as i32,
            batch: c.layout.batch as i32,
            alpha: steps.alpha.into(),
            beta: steps.beta.into(),
            a: self.as_input(&a, Operation::T, &mut copy_of_a)?,
            b: self.as_input(&b, Operation::N, &mut copy_of_b)?,
            c: output,
        };

        let (input, output) = (a.buffer.kind, c.buffer.kind);
        let gemm_takes_types =
            input.float8_encoding().is_none() && (input != Kind::I8 || output == Kind::I32);
        if gemm_takes_types && epilogue.is_empty() {
            self.multiply(&product)
        } else if self.multiply_fused(&product, &epilogue)? {
            Ok(())
        } else {
            self.multiply_unfused(&product, &epilogue)
        }
    }

    fn check_steps(&self, steps: &Steps<'_>, c: &Argument<'_>) -> Result<()> {
        let (epilogue, output) = (&steps.epilogue, c.buffer.kind);
        if matches!(output, Kind::C32 | Kind::C64 | Kind::I32) && !epilogue.is_empty() {
            let message =
                "scales, a bias and an activation need `c` to be of f16, bf16, f32 or f64";
            return Err(HipError::new(ErrorKind::Unsupported, message));
        }
        for (name, value) in [("alpha", steps.alpha), ("beta", steps.beta)] {
            if output == Kind::I32 && f64::from(value as i32) != value {
                return Err(invalid(format!("`{name}` is {value}, but must be an i32, as `c` is")));
            }
        }
        for vector in epilogue.vectors() {
            let (needed, what) = match vector.one_for {
                Spread::All => (1, "a scale"),
                Spread::EachRow => (c.layout.rows, "one for each row of `c`"),
                Spread::EachColumn => (c.layout.cols, "one for each column of `c`"),
            };
            vector.buffer.check(&self.stream, needed as u128, || what.to_owned())?;
        }
        Ok(())
    }

    /// An input as BLAS takes it, which is a `copy` if BLAS cannot express its strides. A single row or
    /// column is of both orders, and gets the `preferred` operation: 8-bit kernels exist only for those.
    #[inline]
    fn as_input<'a>(
        &self,
        input: &Argument<'a>,
        preferred: Operation,
        copy: &'a mut Option<HipSlice<u8>>,
    ) -> Result<Operand<'a>> {
        let Matrix { buffer, layout } = *input;
        let stored_for =
            |operation| if operation == Operation::N { layout } else { layout.transposed() };
        let in_place = [preferred, Operation::N, Operation::T].into_iter().find_map(|operation| {
            let ld = stored_for(operation).leading_dimension()?;
            Some(Operand::new(buffer, operation, ld, &layout))
        });
        match in_place {
            Some(operand) => Ok(operand),
            None => self.packed(buffer, layout, preferred, buffer.kind, 1, copy),
        }
    }
}

fn check_shapes([a, b, c]: [&Argument<'_>; 3]) -> Result<()> {
    let ((m, k), (depth, n)) = (a.shape(), b.shape());
    if depth != k || c.shape() != (m, n) {
        let (rows, cols) = c.shape();
        return Err(invalid(format!(
            "`a` is {m}×{k}, `b` is {depth}×{n} and `c` is {rows}×{cols}, but they must be m×k, k×n \
             and m×n"
        )));
    }
    let batch = c.layout.batch;
    if let Some(input) = [a, b].iter().find(|input| ![1, batch].contains(&input.layout.batch)) {
        return Err(invalid(format!(
            "`{}` is a batch of {}, but must be one of 1 or, as `c` is, of {batch}",
            input.buffer.name, input.layout.batch
        )));
    }
    fits_int("the number of rows of `a`", m)?;
    fits_int("the number of columns of `a`", k)?;
    fits_int("the number of columns of `b`", n)?;
    fits_int("the batch of `c`", batch).map(drop)
}

fn as_output<'a>(c: &Argument<'a>) -> Result<Operand<'a>> {
    let Some(ld) = c.layout.leading_dimension() else {
        return Err(invalid(format!(
            "`c` is {}, but one stride of an output must be 1, and the other must step over a whole \
             row or column and be at most {}",
            c.layout,
            i32::MAX
        )));
    };
    if let Some(index) = c.layout.first_overlap(ld as usize) {
        return Err(invalid(format!(
            "the batch stride of `c` is {}, so its matrices 0 and {index} overlap",
            c.layout.batch_stride
        )));
    }
    Ok(Operand::new(c.buffer, Operation::N, ld, &c.layout))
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
