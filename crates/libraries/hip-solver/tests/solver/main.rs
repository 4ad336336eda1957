//! hip-solver's tests. `HIP_PLATFORM` chooses where they run.

mod arrays;
mod condition;
mod dense;
mod device;
mod factors;
mod failures;
mod graphs;
mod least_squares;
mod refusals;
mod spectra;
mod underflow;

use std::sync::Arc;

use hip_core::HipStream;
use hip_solver::HipSolver;
use hip_suite::Fixture;

/// A handle on a device that no other test is using. The device is last, so it is dropped last.
struct Setup {
    solver: HipSolver,
    stream: Arc<HipStream>,
    context: Fixture,
}

/// A [`Setup`], unless the platform has no solver.
macro_rules! setup {
    () => {{
        let context = hip_suite::needs!(hip);
        let stream = context.default_stream();
        let installed = std::env::var("HIP_RS_TEST_ROCM_LIBRARIES").unwrap_or_default();
        let may_lack =
            context.platform() == hip_core::Platform::Amd && !installed.contains("rocsolver");
        match hip_solver::HipSolver::new(stream.clone()) {
            Err(error) if may_lack && error.kind() == hip_core::ErrorKind::Load => {
                hip_suite::skip!(error)
            }
            solver => crate::Setup { solver: solver?, stream, context },
        }
    }};
}
use setup;

/// Makes a test for each element type out of each generic function of a [`Setup`].
macro_rules! for_each_type {
    ($($test:ident),*) => {$(
        mod $test {
            use hip_solver::num_complex::{Complex32, Complex64};

            crate::for_each_type!(@ $test: f32 f32, f64 f64, c32 Complex32, c64 Complex64);
        }
    )*};
    (@ $test:ident: $($name:ident $type:ty),*) => {$(
        #[test]
        fn $name() -> hip_suite::Outcome {
            super::$test::<$type>(&mut crate::setup!())
        }
    )*};
}
use for_each_type;

/// A further side to try, from `HIP_RS_TEST_CASES`.
fn asked_side() -> Option<usize> {
    std::env::var("HIP_RS_TEST_CASES").ok().map(|side| side.parse().unwrap())
}

fn sides() -> Vec<usize> {
    let usual: &[usize] = if hip_suite::is_slow() { &[0, 1, 5] } else { &[0, 1, 2, 7, 19] };
    usual.iter().copied().chain(asked_side()).collect()
}
