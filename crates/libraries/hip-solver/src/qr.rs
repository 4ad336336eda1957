//! The QR factorisation, and least squares.
//!
//! Each column is first scaled by a power of two to about 1, which changes no digit. A library's norms
//! then neither overflow nor underflow. So what is factored is `A · D`, for a diagonal `D`.

use std::marker::PhantomData;
use std::sync::Arc;

use hip_blas::{ClassicFloat, Matrix};
use hip_core::{DevicePtr, DevicePtrMut, HipStream, Result};
use hip_library::check::invalid;

use crate::argument::Argument;
use crate::backend::Routine;
use crate::condition::{Condition, Triangles};
use crate::handle::HipSolver;
use crate::kernels::{Part, Scaling, Source, Test};
use crate::matrices::{Matrices, Packed};

/// The factors of `A = Q · R`, for each matrix of a batch. It comes from [`HipSolver::qr`].
#[derive(Debug)]
pub struct Qr<T> {
    solver: HipSolver,
    factors: Factors,
    element: PhantomData<T>,
}

#[derive(Debug)]
struct Factors {
    /// `R · D`, and below the diagonal the vectors of the reflections whose product is `Q`.
    packed: Packed,
    /// The reflections' coefficients.
    tau: Packed,
    /// `D`, as a row.
    exponents: Packed,
}

impl HipSolver {
    /// Factors a matrix of any shape and any rank.
    ///
    /// # Errors
    ///
    /// [`NotFinite`](crate::Cause::NotFinite), and [those of every call](crate#errors).
    #[doc(alias = "geqrf")]
    pub fn qr<T: ClassicFloat>(&self, a: Matrix<&impl DevicePtr<T>>) -> Result<Qr<T>> {
        let a = self.input("a", a)?;
        let mut factors = Factors::new(self, Source::new(*a))?;
        let (r, exponents) = (factors.packed.write(), factors.exponents.read());
        let first_row = r.block(0..r.rows.min(1), 0..r.cols);
        self.check(r, Test::Qr { exponents, dependence: None }, first_row.t())?;
        Ok(Qr { solver: self.clone(), factors, element: PhantomData })
    }

    /// Writes the `x` that brings `a · x` nearest to `b`. For a wide `a` many fit exactly, and it writes
    /// the shortest.
    ///
    /// # Errors
    ///
    /// [`DependentColumn`](crate::Cause::DependentColumn) or, for a wide `a`,
    /// [`DependentRow`](crate::Cause::DependentRow), and [those of every call](crate#errors). `x` is then kept.
    #[doc(alias = "gels", alias = "lstsq")]
    pub fn least_squares<T: ClassicFloat>(
        &self,
        a: Matrix<&impl DevicePtr<T>>,
        b: Matrix<&impl DevicePtr<T>>,
        x: Matrix<&mut impl DevicePtrMut<T>>,
    ) -> Result<()> {
        let a = self.input("a", a)?;
        let (b, x) = check_system(*a, self.input("b", b)?, self.output("x", x)?.apart_from(&[a])?)?;
        if a.rows >= a.cols {
            Factors::new(self, Source::new(*a))?.fit(self, b, x)
        } else {
            Factors::new(self, Source::adjoint(*a))?.shortest(self, b, x)
        }
    }
}

fn check_system<'a>(
    a: Matrices<'_>,
    b: Argument<'a>,
    x: Argument<'a>,
) -> Result<(Matrices<'a>, Matrices<'a>)> {
    Ok((*b.right_of(a)?, *x.shaped([a.cols, b.cols, b.batch])?.apart_from(&[b])?))
}

impl<T: ClassicFloat> Qr<T> {
    /// Writes the `x` that brings `A · x` nearest to `b`.
    ///
    /// # Errors
    ///
    /// As for [`HipSolver::least_squares`], and `InvalidInput` if `A` is wide.
    pub fn solve(
        &self,
        b: Matrix<&impl DevicePtr<T>>,
        x: Matrix<&mut impl DevicePtrMut<T>>,
    ) -> Result<()> {
        let (solver, a) = (&self.solver, self.factors.packed.read());
        if a.rows < a.cols {
            return Err(invalid(|| {
                format!("the matrix is {}×{}; for a wide one, use `least_squares`", a.rows, a.cols)
            }));
        }
        let (b, x) = check_system(a, solver.input("b", b)?, solver.output("x", x)?)?;
        self.factors.fit(solver, b, x)
    }

    /// Writes the first columns of `Q`. For an m×n matrix, `q` has m rows, and from min(m, n) to m columns.
    #[doc(alias = "orgqr", alias = "ungqr")]
    pub fn q(&self, q: Matrix<&mut impl DevicePtrMut<T>>) -> Result<()> {
        let (solver, [rows, cols, batch]) = (&self.solver, self.factors.packed.read().shape());
        let q = solver.output("q", q)?;
        let q = q.shaped([rows, q.cols.clamp(rows.min(cols), rows), batch])?;
        self.factors.form_q(solver, *q)
    }

    /// Writes `R`, with zeros below its diagonal. For an m×n matrix it is min(m, n)×n.
    pub fn r(&self, r: Matrix<&mut impl DevicePtrMut<T>>) -> Result<()> {
        let Factors { packed, exponents, .. } = &self.factors;
        let [rows, cols, _] = packed.read().shape();
        let own = packed.read().block(0..rows.min(cols), 0..cols);
        let r = self.solver.output("r", r)?.shaped(own.shape())?;
        let source = Source::new(own.t()).scaled(Scaling::Multiply, exponents.read().t());
        self.solver.copy(source, r.t(), Part::LowerAndZeros)
    }

    /// Sends later calls to another stream of the same device.
    pub fn set_stream(&mut self, stream: Arc<HipStream>) -> Result<()> {
        self.solver.set_stream(stream)
    }
}

impl Factors {
    fn new(solver: &HipSolver, a: Source<'_>) -> Result<Self> {
        let (stream, [rows, cols, batch]) = (solver.stream(), a.matrices.shape());
        let exponents = solver.exponents(a.matrices, Part::All, cols)?;
        let a = a.finite().scaled(Scaling::Divide, exponents.read());
        let mut packed =
            solver.pack(a.dithered_if(solver.inner.rules.has_unscaled_reflections), Part::All)?;
        let tau_shape = [(solver.inner.rules.tau_rows)(rows, cols), rows.min(cols), batch];
        let mut tau = Packed::new(stream, a.matrices.kind, tau_shape)?;
        solver.run(Routine::Qr, &[packed.write(), tau.write()])?;
        Ok(Self { packed, tau, exponents })
    }

    /// `x = D · R⁻¹ · Qᴴ · b`.
    fn fit(&self, solver: &HipSolver, b: Matrices<'_>, x: Matrices<'_>) -> Result<()> {
        let mut work = solver.pack(b, Part::All)?;
        self.apply_q(solver, work.write(), true)?;
        let top = work.write().block(0..x.rows, 0..x.cols);
        self.solve_r(solver, top, false)?;
        solver.copy(
            Source::new(top).scaled(Scaling::Divide, self.exponents.read().t()),
            x,
            Part::All,
        )
    }

    /// `x = Q · R⁻ᴴ · D · b`, where these are the factors of the adjoint.
    fn shortest(&self, solver: &HipSolver, b: Matrices<'_>, x: Matrices<'_>) -> Result<()> {
        let mut work = Packed::zeros(solver.stream(), x.kind, x.shape())?;
        let top = work.write().block(0..b.rows, 0..b.cols);
        let b = Source::new(b).scaled(Scaling::Divide, self.exponents.read().t());
        solver.copy(b, top, Part::All)?;
        self.solve_r(solver, top, true)?;
        self.apply_q(solver, work.write(), false)?;
        solver.copy(work.read(), x, Part::All)
    }

    fn solve_r(&self, solver: &HipSolver, b: Matrices<'_>, is_adjoint: bool) -> Result<()> {
        let [r, exponents] = [&self.packed, &self.exponents].map(|it| it.read().repeated(b.batch));
        let triangles = Triangles::Qr { r: r.block(0..r.cols, 0..r.cols), is_adjoint };
        solver.check(r, Test::Qr { exponents, dependence: Some(triangles.cause()) }, b)?;
        // A replay may have changed the factors since an earlier estimate.
        Condition::default().solve(solver, triangles, b)
    }

    fn apply_q(&self, solver: &HipSolver, b: Matrices<'_>, is_adjoint: bool) -> Result<()> {
        let [vectors, tau] = self.reflections()?.map(|it| it.repeated(b.batch));
        if solver.prefers_own_kernel(vectors) {
            return solver.reflect(vectors, tau, b, is_adjoint);
        }
        solver.run(Routine::ApplyQ { is_adjoint }, &[vectors, tau, b])
    }

    fn form_q(&self, solver: &HipSolver, q: Matrices<'_>) -> Result<()> {
        let [vectors, tau] = self.reflections()?;
        let form = |q: Matrices<'_>| {
            if vectors.is_empty() || solver.prefers_own_kernel(vectors) {
                solver.set_identity(q)?;
                return self.apply_q(solver, q, false);
            }
            solver.copy(vectors, q.block(0..q.rows, 0..vectors.cols), Part::All)?;
            solver.run(Routine::FormQ, &[q, tau])
        };
        if q.suits_libraries() {
            return form(q);
        }
        let mut packed = Packed::new(solver.stream(), q.kind, q.shape())?;
        form(packed.write())?;
        solver.copy(packed.read(), q, Part::All)
    }

    /// The vectors and the coefficients, as writes: the libraries change both while they use them.
    fn reflections(&self) -> Result<[Matrices<'_>; 2]> {
        let (packed, tau) = (self.packed.read(), self.tau.read());
        let vectors = packed.block(0..packed.rows, 0..tau.cols);
        Ok([vectors.into_shared_write()?, tau.into_shared_write()?])
    }
}
