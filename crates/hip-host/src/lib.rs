//! The HIP function tables, served by the CPU.
