//! The sum of two matrices, and of a matrix and an outer product.

use hip_core::{DevicePtr, DevicePtrMut, Result};
use num_complex::Complex64;

use super::MatrixOp;
use super::block::{Block, members};
use crate::element::ClassicFloat;
use crate::handle::HipBlas;
use crate::kernels::Terms;
use crate::matmul::Matrix;

impl HipBlas {
    /// `c = alpha · a + beta · b`. The three can lie in different orders, so this also transposes. A
    /// factor of 0 means that its matrix is not read.
    ///
    /// ```
    /// use hip_blas::prelude::*;
    ///
    /// let stream = hip_core::HipContext::new(0)?.default_stream();
    /// let blas = HipBlas::new(stream.clone())?;
    /// let a = stream.clone_htod(&[1.0f32, 2.0, 3.0, 4.0, 5.0, 6.0])?;
    /// let (transposed, mut c) = (Matrix::new(&a, 2, 3).t(), stream.alloc_zeros::<f32>(6)?);
    /// blas.geam(1.0, transposed, 0.0, transposed, Matrix::new(&mut c, 3, 2))?;
    /// assert_eq!(stream.clone_dtoh(&c)?, [1.0, 4.0, 2.0, 5.0, 3.0, 6.0]);
    /// # Ok::<(), hip_core::HipError>(())
    /// ```
    ///
    /// # Errors
    ///
    /// [`InvalidInput`](hip_core::ErrorKind::InvalidInput), as for [`matmul`](Self::matmul).
    #[doc(alias = "transpose")]
    pub fn geam<'a, E: ClassicFloat, A: DevicePtr<E> + 'a, B: DevicePtr<E> + 'a>(
        &self,
        alpha: E,
        a: impl Into<MatrixOp<&'a A>>,
        beta: E,
        b: impl Into<MatrixOp<&'a B>>,
        c: Matrix<&mut impl DevicePtrMut<E>>,
    ) -> Result<()> {
        let blocks = [Block::read("a", a), Block::read("b", b), Block::written("c", c)];
        let outcome = self.check_and_geam([alpha.to_number(), beta.to_number()], &blocks);
        outcome.map_err(|error| error.context("geam"))
    }

    /// `a += alpha · x · yᵀ`, where `x` has an element for each row of `a`, and `y` one for each column.
    /// If `alpha` is 0, neither is read.
    ///
    /// # Errors
    ///
    /// [`InvalidInput`](hip_core::ErrorKind::InvalidInput), as for [`matmul`](Self::matmul).
    #[doc(alias = "geru")]
    pub fn ger<E: ClassicFloat>(
        &self,
        alpha: E,
        x: &impl DevicePtr<E>,
        y: &impl DevicePtr<E>,
        a: Matrix<&mut impl DevicePtrMut<E>>,
    ) -> Result<()> {
        let blocks = [column("x", x), column("y", y), Block::written("a", a)];
        self.check_and_ger(alpha.to_number(), &blocks).map_err(|error| error.context("ger"))
    }

    /// [`ger`](Self::ger), with `y` conjugated.
    ///
    /// # Errors
    ///
    /// As for [`ger`](Self::ger).
    pub fn gerc<E: ClassicFloat>(
        &self,
        alpha: E,
        x: &impl DevicePtr<E>,
        y: &impl DevicePtr<E>,
        a: Matrix<&mut impl DevicePtrMut<E>>,
    ) -> Result<()> {
        let blocks = [column("x", x), column("y", y).conjugated_if(true), Block::written("a", a)];
        self.check_and_ger(alpha.to_number(), &blocks).map_err(|error| error.context("gerc"))
    }

    fn check_and_geam(&self, factors: [Complex64; 2], [a, b, c]: &[Block<'_>; 3]) -> Result<()> {
        self.check_blocks(c, &[(a, c.shape()), (b, c.shape())])?;
        let terms = match factors.map(|it| it == Complex64::ZERO) {
            [true, true] => {
                return members(c).try_for_each(|it| self.scale_block(factors[0], c.member(it)));
            }
            [true, false] => Terms::One(factors[1], b),
            [false, true] => Terms::One(factors[0], a),
            [false, false] => Terms::Two(factors, [a, b]),
        };
        // SAFETY: they are checked.
        unsafe { self.add(terms, c) }
    }

    fn check_and_ger(&self, alpha: Complex64, [x, y, a]: &[Block<'_>; 3]) -> Result<()> {
        self.check_blocks(a, &[(x, [a.layout.rows, 1]), (y, [a.layout.cols, 1])])?;
        if alpha == Complex64::ZERO {
            return Ok(());
        }
        // SAFETY: they are checked.
        unsafe { self.add(Terms::OuterProduct(alpha, [x, y]), a) }
    }
}

/// All of a buffer, as one column.
#[inline]
fn column<'a, E: ClassicFloat>(name: &'static str, vector: &'a impl DevicePtr<E>) -> Block<'a> {
    Block::read(name, Matrix::new(vector, vector.len(), 1))
}
