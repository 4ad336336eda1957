//! The HIP function tables, served by Vulkan.
