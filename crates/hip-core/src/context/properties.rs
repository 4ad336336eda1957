//! What a device is, and what it can do.

use std::ffi::c_char;

use hip_sys::{hipDeviceAttribute_t, hipDeviceProp_t};

use super::HipContext;
use crate::error::{HipError, Result};
use crate::result;

/// The bounds that a device puts on a launch.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub struct LaunchLimits {
    /// The most threads in a block.
    pub max_threads_per_block: u32,
    /// The largest block, by dimension.
    pub max_block_dim: (u32, u32, u32),
    /// The largest grid, by dimension.
    pub max_grid_dim: (u32, u32, u32),
    /// The most bytes of shared memory in a block, static and dynamic together.
    pub max_shared_mem_bytes: usize,
}

impl LaunchLimits {
    pub(crate) fn of(properties: &hipDeviceProp_t) -> Self {
        Self {
            max_threads_per_block: properties.maxThreadsPerBlock.cast_unsigned(),
            max_block_dim: properties.maxThreadsDim.map(i32::cast_unsigned).into(),
            max_grid_dim: properties.maxGridSize.map(i32::cast_unsigned).into(),
            max_shared_mem_bytes: properties
                .sharedMemPerBlock
                .max(properties.sharedMemPerBlockOptin),
        }
    }
}

fn text(field: &[c_char]) -> String {
    let bytes = bytemuck::cast_slice::<_, u8>(field).split(|&byte| byte == 0).next();
    String::from_utf8_lossy(bytes.unwrap_or_default()).into_owned()
}

impl HipContext {
    /// All that the runtime said of the device when it was opened.
    pub fn properties(&self) -> &hipDeviceProp_t {
        &self.device.properties.0
    }

    /// The product's name.
    pub fn name(&self) -> String {
        text(&self.properties().name)
    }

    /// The device's unique id.
    pub fn uuid(&self) -> [u8; 16] {
        bytemuck::cast(self.properties().uuid.bytes)
    }

    /// The PCI address, such as `0000:03:00.0`.
    pub fn pci_bus_id(&self) -> String {
        let all = self.properties();
        format!("{:04x}:{:02x}:{:02x}.0", all.pciDomainID, all.pciBusID, all.pciDeviceID)
    }

    /// The architecture without its features: `gfx90a`, or `sm_90` on NVIDIA.
    pub fn gfx_arch(&self) -> String {
        self.gfx_target().split(':').next().unwrap_or_default().to_owned()
    }

    /// The architecture with its features, as kernels are compiled for it: `gfx90a:sramecc+:xnack-`.
    pub fn gfx_target(&self) -> String {
        text(&self.properties().gcnArchName)
    }

    /// The architecture's major and minor version.
    pub fn compute_capability(&self) -> (i32, i32) {
        (self.properties().major, self.properties().minor)
    }

    /// The threads in a wave: 32 or 64, by device.
    pub fn warp_size(&self) -> u32 {
        self.properties().warpSize.cast_unsigned()
    }

    /// The bounds on a launch.
    #[inline]
    pub fn launch_limits(&self) -> &LaunchLimits {
        &self.device.limits
    }

    /// The device's memory, in bytes.
    pub fn total_mem(&self) -> usize {
        self.properties().totalGlobalMem
    }

    /// The free and the total memory, in bytes. What the allocator has cached counts as used.
    pub fn mem_get_info(&self) -> Result<(usize, usize)> {
        result::memory::info(self.device.bind()?)
    }

    /// Asks the runtime for one attribute.
    pub fn attribute(&self, attribute: hipDeviceAttribute_t) -> Result<i32> {
        use hipDeviceAttribute_t as A;
        if matches!(
            attribute,
            A::hipDeviceAttributeHdpMemFlushCntl | A::hipDeviceAttributeHdpRegFlushCntl
        ) {
            return Err(HipError::invalid(
                "this attribute is a pointer; read it from `properties()`",
            ));
        }
        // SAFETY: every other attribute is an `int`.
        unsafe { result::device::attribute(self.device.bind()?, self.device.ordinal, attribute) }
    }

    /// The driver's version, in the platform's own encoding.
    pub fn driver_version(&self) -> Result<i32> {
        result::version::driver(self.device.bind()?)
    }

    /// The runtime's version. HIP's is `major * 10_000_000 + minor * 100_000 + patch`.
    pub fn runtime_version(&self) -> Result<i32> {
        result::version::runtime(self.device.bind()?)
    }
}
