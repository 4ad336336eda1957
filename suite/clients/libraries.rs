use hip_blas::prelude::*;
use hip_collectives::prelude::*;
use hip_core::{HipContext, HipError};
use hip_fft::prelude::*;
use hip_rand::prelude::*;

fn main() -> Result<(), HipError> {
    let stream = HipContext::new(0)?.default_stream();
    let mut noise = stream.alloc_zeros::<f32>(4)?;
    HipRng::new(1, stream.clone())?.fill_with_uniform(&mut noise)?;
    let mut expected = [0.0f32; 4];
    Philox::new(1).fill_with_uniform(&mut expected);
    let expected: f32 = expected.iter().sum();

    // Both a product with ones and a transform's first term are the sum.
    let ones = stream.clone_htod(&[1.0f32; 4])?;
    let mut sum = stream.alloc_zeros::<f32>(1)?;
    HipBlas::new(stream.clone())?.matmul(
        Matrix::new(&noise, 1, 4),
        Matrix::new(&ones, 4, 1),
        Matrix::new(&mut sum, 1, 1),
        &MatmulOptions::new(),
    )?;
    let comms = Comm::from_devices(vec![stream.clone()])?;
    comms[0].all_reduce_in_place(&mut sum, &ReduceOp::Sum)?;
    assert!((stream.clone_dtoh(&sum)?[0] - expected).abs() < 1e-5);

    let plan = HipFft::plan_1d(4, FftType::R2C, 1, stream.clone())?;
    let mut spectrum = stream.alloc_zeros::<Complex<f32>>(plan.output_len())?;
    plan.exec_r2c(&mut noise, &mut spectrum)?;
    assert!((stream.clone_dtoh(&spectrum)?[0].re - expected).abs() < 1e-5);
    Ok(())
}
