//! Safe HIP contexts, streams, memory, modules and graphs.
