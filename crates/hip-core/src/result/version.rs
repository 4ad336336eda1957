//! Versions, in the platform's own encoding.

calls! {
    /// The driver's version.
    fn driver() -> (version: i32) = hipDriverGetVersion(&mut version);
    /// The runtime's version. HIP's is `major * 10_000_000 + minor * 100_000 + patch`.
    fn runtime() -> (version: i32) = hipRuntimeGetVersion(&mut version);
}
