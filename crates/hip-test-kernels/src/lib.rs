//! HIP kernel sources with plain Rust reference results.
