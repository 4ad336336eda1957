//! The same products through raw cuBLAS, cudarc and hip-blas. The raw handle has cuBLAS's defaults;
//! raw calls on hip-blas's own handle and stream show what its settings account for.
//!
//! The contenders of a plain product use the same memory, since where a matrix lies changes a kernel's
//! time by several percent.

use std::cell::RefCell;
use std::hint::black_box;
use std::mem::ManuallyDrop;
use std::sync::Arc;

use anyhow::Result;
use cudarc::cublas::{CudaBlas, Gemm, sys};
use cudarc::cublaslt::{CudaBlasLT, Matmul, MatmulConfig};
use cudarc::driver::{CudaContext, CudaSlice, CudaStream};
use half::bf16;
use hip_benches::{median, medians, rounds, spell};
use hip_blas::Float;
use hip_blas::prelude::*;
use hip_blas::rocblas_sys::rocblas_handle;
use hip_core::{DevicePtr, HipContext, HipSlice, Platform};

use crate::{random, repeat};

struct Contenders {
    ours: HipBlas,
    stream: Arc<CudaStream>,
    raw: CudaBlas,
    cudarc: CudaBlas,
    cudarc_lt: CudaBlasLT,
}

pub(crate) fn run() -> Result<()> {
    let context = HipContext::on_platform(Platform::Nvidia, 0)?;
    println!("{}\n{}\n", context.name(), hip_blas::diagnose(&context));
    let stream = CudaContext::new(0)?.new_stream()?;
    let all = Contenders {
        ours: HipBlas::new(context.default_stream())?,
        raw: CudaBlas::new(stream.clone())?,
        cudarc: CudaBlas::new(stream.clone())?,
        cudarc_lt: CudaBlasLT::new(stream.clone())?,
        stream,
    };
    println!(
        "| Product | raw | same handle | cudarc | `gemm` | `matmul` | `gemm` ÷ raw | ÷ same handle \
         | ÷ cudarc | `matmul` ÷ raw |"
    );
    for sizes in [[32; 3], [128; 3], [512; 3], [2048; 3], [8192; 3], [4096, 1, 4096]] {
        all.gemm(sizes, |x| x, sys::cudaDataType::CUDA_R_32F)?;
        all.gemm(sizes, bf16::from_f32, sys::cudaDataType::CUDA_R_16BF)?;
    }
    println!("\n| `matmul` with bias and GELU | cudarc | hip-blas | unfused | ÷ cudarc |");
    [[32; 3], [128; 3], [4096, 1, 4096], [2048; 3]]
        .into_iter()
        .try_for_each(|sizes| all.fused(sizes))
}

/// How many calls take some milliseconds.
fn calls([m, n, k]: [usize; 3]) -> usize {
    (100_000_000_000 / (m * n.max(256) * k)).clamp(2, 2000)
}

fn label<T>([m, n, k]: [usize; 3]) -> String {
    format!(
        "{n}×{k} by {k}×{m}, {}",
        std::any::type_name::<T>().rsplit("::").next().unwrap_or_default()
    )
}

impl Contenders {
    /// One of our buffers as cudarc's, which must not free it.
    fn lend<T: Float>(&self, buffer: &HipSlice<T>) -> ManuallyDrop<CudaSlice<T>> {
        let address = buffer.read_access().ptr() as u64;
        // SAFETY: the buffer outlives its use through this, and each contender waits for its own work.
        ManuallyDrop::new(unsafe { self.stream.upgrade_device_ptr(address, buffer.len()) })
    }

    fn gemm<T>(
        &self,
        sizes: [usize; 3],
        convert: fn(f32) -> T,
        element: sys::cudaDataType,
    ) -> Result<()>
    where
        T: Float + cudarc::driver::DeviceRepr,
        CudaBlas: Gemm<T>,
    {
        let ([m, n, k], calls) = (sizes, calls(sizes));
        let values = random(m * k, convert);
        let on_host = [&values[..], &values[..k * n], &values[..m * n]];
        let [a, b, c] = on_host.map(|it| self.ours.stream().clone_htod(it));
        let (a, b, c) = (a?, b?, RefCell::new(c?));
        self.ours.stream().synchronize()?;
        let [mut their_c, their_a, their_b] = [&*c.borrow(), &a, &b].map(|it| self.lend(it));
        let addresses = [&a, &b, &*c.borrow()].map(|it| it.read_access().ptr() as u64);

        let ([m, n, k], alpha, beta) = (sizes.map(|size| size as i32), convert(1.0), convert(0.0));
        let (transa, transb) = (Operation::T, Operation::N);
        let ours = GemmConfig { transa, transb, m, n, k, alpha, lda: k, ldb: k, beta, ldc: m };
        let (transa, transb) =
            (sys::cublasOperation_t::CUBLAS_OP_T, sys::cublasOperation_t::CUBLAS_OP_N);
        let theirs = cudarc::cublas::GemmConfig {
            transa,
            transb,
            m,
            n,
            k,
            alpha,
            lda: k,
            ldb: k,
            beta,
            ldc: m,
        };
        let (one, zero) = (1f32, 0f32);
        // SAFETY: the buffers have these sizes and this type.
        let raw = |handle| unsafe {
            let [raw_a, raw_b, raw_c] = addresses;
            let status = match element {
                sys::cudaDataType::CUDA_R_32F => sys::cublasSgemm_v2(
                    handle, transa, transb, m, n, k, &one, raw_a as _, k, raw_b as _, k, &zero,
                    raw_c as _, m,
                ),
                _ => sys::cublasGemmEx(
                    handle,
                    transa,
                    transb,
                    m,
                    n,
                    k,
                    (&raw const one).cast(),
                    raw_a as _,
                    element,
                    k,
                    raw_b as _,
                    element,
                    k,
                    (&raw const zero).cast(),
                    raw_c as _,
                    element,
                    m,
                    sys::cublasComputeType_t::CUBLAS_COMPUTE_32F,
                    sys::cublasGemmAlgo_t::CUBLAS_GEMM_DEFAULT,
                ),
            };
            Ok(status.result()?)
        };
        // SAFETY: as above.
        let mut cudarc =
            || Ok(unsafe { self.cudarc.gemm(theirs, &*their_a, &*their_b, &mut *their_c) }?);
        // The sizes are hidden from the optimiser, so that every check runs in every call.
        let gemm = |c: &mut HipSlice<T>| Ok(self.ours.gemm(black_box(ours), &a, &b, c)?);
        let matmul = |c: &mut HipSlice<T>| {
            let [outputs, rows, inputs] = sizes;
            let x = black_box(Matrix::new(&b, rows, inputs));
            let weights = black_box(Matrix::new(&a, outputs, inputs).t());
            let y = black_box(Matrix::new(c, rows, outputs));
            Ok(self.ours.matmul(x, weights, y, black_box(&MatmulOptions::new()))?)
        };
        let wait = || Ok(self.stream.synchronize()?);
        let our_wait = || Ok(self.ours.stream().synchronize()?);
        let times = rounds(
            41,
            [
                &mut || repeat(calls, || raw(*self.raw.handle()), wait),
                &mut || {
                    let all = |handle: rocblas_handle, _| {
                        Ok((0..calls).try_for_each(|_| raw(handle.cast())))
                    };
                    repeat(1, || self.ours.submit(&[], all)?, our_wait)
                },
                &mut || repeat(calls, &mut cudarc, wait),
                &mut || {
                    let c = &mut *c.borrow_mut();
                    repeat(calls, || gemm(c), our_wait)
                },
                &mut || {
                    let c = &mut *c.borrow_mut();
                    repeat(calls, || matmul(c), our_wait)
                },
            ],
        )?;
        let [raw, same, cudarc, gemm, matmul] = &times;
        let each = times.each_ref().map(|times| spell(median(times.clone()).0 / calls as f64));
        let ratio =
            |ours: &[f64], theirs: &[f64]| median(ours.iter().zip(theirs).map(|(a, b)| a / b)).0;
        println!(
            "| {} | {} | {:.3} | {:.3} | {:.3} | {:.3} |",
            label::<T>(sizes),
            each.join(" | "),
            ratio(gemm, raw),
            ratio(gemm, same),
            ratio(gemm, cudarc),
            ratio(matmul, raw)
        );
        Ok(())
    }

    fn fused(&self, sizes: [usize; 3]) -> Result<()> {
        let ([m, n, k], calls) = (sizes, calls(sizes));
        let values = random(m * k, bf16::from_f32);
        let on_host = [&values[..], &values[..k * n], &values[..m * n], &values[..m]];
        let [weights, x, y, bias] = on_host.map(|it| self.ours.stream().clone_htod(it));
        let (weights, x, y, bias) = (weights?, x?, y?, bias?);
        let [their_weights, their_x, their_y, their_bias] =
            on_host.map(|it| self.stream.clone_htod(it));
        let (their_weights, their_x, mut their_y, their_bias) =
            (their_weights?, their_x?, their_y?, their_bias?);

        let config = MatmulConfig {
            transa: true,
            transb: false,
            transc: false,
            m: m as u64,
            n: n as u64,
            k: k as u64,
            alpha: 1.0,
            lda: k as i64,
            ldb: k as i64,
            beta: 0.0,
            ldc: m as i64,
            stride_a: None,
            stride_b: None,
            stride_c: None,
            stride_bias: None,
            batch_size: None,
        };
        let gelu = Some(&cudarc::cublaslt::Activation::Gelu);
        // SAFETY: the buffers have these sizes.
        let mut cudarc = || unsafe {
            Ok(self.cudarc_lt.matmul(
                config,
                &their_weights,
                &their_x,
                &mut their_y,
                Some(&their_bias),
                gelu,
            )?)
        };
        let ours = |allows_fusion| {
            let (mut blas, mut y) = (self.ours.clone(), y.clone());
            blas.allow_fusion(allows_fusion);
            let (x, weights, bias) =
                (Matrix::new(&x, n, k), Matrix::new(&weights, m, k).t(), &bias);
            move || {
                let options = || MatmulOptions::new().bias(bias).activation(Activation::Gelu);
                let call = || Ok(blas.matmul(x, weights, Matrix::new(&mut y, n, m), &options())?);
                repeat(calls, call, || Ok(blas.stream().synchronize()?))
            }
        };
        let wait = || Ok(self.stream.synchronize()?);
        let times =
            medians([&mut || repeat(calls, &mut cudarc, wait), &mut ours(true), &mut ours(false)])?;
        let each = times.map(|time| spell(time / calls as f64));
        println!(
            "| {} | {} | {:.3} |",
            label::<bf16>(sizes),
            each.join(" | "),
            times[1] / times[0]
        );
        Ok(())
    }
}
