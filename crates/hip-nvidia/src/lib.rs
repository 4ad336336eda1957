//! The HIP function tables, served by NVIDIA's CUDA driver and NVRTC.
