//! Benchmarks for hip-rs.
