//! How well a kernel fills a device.

use hip_sys::hipFunction_t;

calls!(unsafe {
    /// How many blocks one multiprocessor can run at once.
    ///
    /// # Safety
    ///
    /// The function's module must be loaded, and its device current.
    fn max_active_blocks(function: hipFunction_t, block: i32, shared_bytes: usize) -> (blocks: i32) =
        hipModuleOccupancyMaxActiveBlocksPerMultiprocessor(&mut blocks, function, block, shared_bytes);
    /// The smallest grid and the block size that fill the device. A `limit` of 0 is none.
    ///
    /// # Safety
    ///
    /// The function's module must be loaded, and its device current.
    fn max_potential_block_size(function: hipFunction_t, shared_bytes: usize, limit: i32) -> (grid: i32, block: i32) =
        hipModuleOccupancyMaxPotentialBlockSize(&mut grid, &mut block, function, shared_bytes, limit);
});
