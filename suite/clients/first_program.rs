use hip_core::HipContext;
use hip_launch::prelude::*;

const SOURCE: &str = r#"
extern "C" __global__ void saxpy(float* y, const float* x, float a, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) y[i] += a * x[i];
}"#;

fn main() -> Result<(), hip_core::HipError> {
    let ctx = HipContext::new(0)?;
    let stream = ctx.default_stream();
    let saxpy = ctx.compile(SOURCE)?.load_function("saxpy")?;
    let x = stream.clone_htod(&[1.0f32, 2.0, 3.0])?;
    let mut y = stream.clone_htod(&[10.0f32; 3])?;
    unsafe {
        stream.launch_builder(&saxpy).arg(&mut y).arg(&x).arg(&2.0f32).arg(&3i32)
            .launch(LaunchConfig::for_num_elems(3))?;
    }
    assert_eq!(stream.clone_dtoh(&y)?, [12.0, 14.0, 16.0]);
    Ok(())
}
