//! The test suite that every platform runs.
