//! Devices, and the calling thread's current one.

use hip_sys::{hipDeviceAttribute_t, hipDeviceProp_t, hipFuncCache_t, hipLimit_t};

calls! {
    /// The number of devices. With none, this fails with `hipErrorNoDevice`.
    fn count() -> (count: i32) = hipGetDeviceCount(&mut count);
    /// The current device.
    fn get() -> (ordinal: i32) = hipGetDevice(&mut ordinal);
    /// Makes a device current.
    fn set(ordinal: i32) = hipSetDevice(ordinal);
    /// All of a device's properties.
    fn properties(ordinal: i32) -> (all: hipDeviceProp_t) = hipGetDevicePropertiesR0600(&mut all, ordinal);
    /// Waits for every stream of the current device. This fails any capture under way.
    fn synchronize() = hipDeviceSynchronize();
    /// Sets the current device's `hipDeviceSchedule*` flags.
    fn set_flags(flags: u32) = hipSetDeviceFlags(flags);
    /// The current device's flags.
    fn flags() -> (flags: u32) = hipGetDeviceFlags(&mut flags);
    /// A limit of the current device.
    fn limit(limit: hipLimit_t) -> (value: usize) = hipDeviceGetLimit(&mut value, limit);
    /// Sets a limit of the current device.
    fn set_limit(limit: hipLimit_t, value: usize) = hipDeviceSetLimit(limit, value);
    /// How the current device splits its cache and shared memory.
    fn cache_config() -> (config: hipFuncCache_t) = hipDeviceGetCacheConfig(&mut config);
    /// Asks for a split between cache and shared memory.
    fn set_cache_config(config: hipFuncCache_t) = hipDeviceSetCacheConfig(config);
    /// The least and the greatest stream priority. Lower numbers run first.
    fn stream_priority_range() -> (least: i32, greatest: i32) =
        hipDeviceGetStreamPriorityRange(&mut least, &mut greatest);
    /// Nonzero if kernels on `ordinal` can be given the memory of `peer`.
    fn can_access_peer(ordinal: i32, peer: i32) -> (can: i32) = hipDeviceCanAccessPeer(&mut can, ordinal, peer);
    /// Lets the current device's kernels use the memory of `peer`.
    fn enable_peer_access(peer: i32) = hipDeviceEnablePeerAccess(peer, 0);
}

calls!(unsafe {
    /// One attribute of a device. A few of AMD's are pointers, which do not fit and must not be asked for.
    ///
    /// # Safety
    ///
    /// The attribute must be one whose value is an `int`.
    fn attribute(ordinal: i32, attribute: hipDeviceAttribute_t) -> (value: i32) =
        hipDeviceGetAttribute(&mut value, attribute, ordinal);
    /// Ends the current device's access to `peer`, which no pending kernel may need.
    ///
    /// # Safety
    ///
    /// No pending or later kernel of the current device may use the peer's memory.
    fn disable_peer_access(peer: i32) = hipDeviceDisablePeerAccess(peer);
    /// Destroys every handle and allocation of the current device. None may be used again.
    ///
    /// # Safety
    ///
    /// No handle or allocation of the device may be in use, or be used again.
    fn reset() = hipDeviceReset();
});
