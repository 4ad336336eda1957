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
    ///
    /// Many Radeons have none, and the partitions of one Instinct share theirs. Such a device gets
    /// the four numbers of its [PCI address](Self::pci_bus_id) instead, each in 32 little-endian bits.
    /// What the runtime said stays in [`properties`](Self::properties).
    #[doc(alias = "hipDeviceGetUuid")]
    pub fn uuid(&self) -> [u8; 16] {
        const AMDS_PLACEHOLDER: [u8; 16] = *b"XX\0\0\0\0\0\0\0\0\0\0\0\0\0\0";
        let own = self.properties().uuid.bytes;
        let has_the_same = |ordinal| {
            result::device::properties(self.runtime(), ordinal).is_ok_and(|it| it.uuid.bytes == own)
        };
        let count = result::device::count(self.runtime()).unwrap_or(0);
        let is_shared = (0..count).filter(|&it| it != self.hip_device()).any(has_the_same);
        match bytemuck::cast(own) {
            id if id != AMDS_PLACEHOLDER && !is_shared => id,
            _ => bytemuck::cast(self.pci_address().map(u32::to_le)),
        }
    }

    /// The PCI address, such as `0000:03:00.0`. The partitions of one card differ in its last digit.
    #[doc(alias = "hipDeviceGetPCIBusId")]
    pub fn pci_bus_id(&self) -> String {
        let [domain, bus, device, function] = self.pci_address();
        format!("{domain:04x}:{bus:02x}:{device:02x}.{function:x}")
    }

    fn pci_address(&self) -> [u32; 4] {
        // The properties lack the function, which only the address as text has.
        let mut address = [0; 32];
        let read = self.runtime().table().hipDeviceGetPCIBusId;
        // SAFETY: `address` has the room given.
        let code = unsafe { read(address.as_mut_ptr(), address.len() as i32, self.hip_device()) };
        let function = self
            .runtime()
            .check("hipDeviceGetPCIBusId", code)
            .ok()
            .and_then(|()| u32::from_str_radix(text(&address).rsplit_once('.')?.1, 16).ok());
        let all = self.properties();
        let [domain, bus, device] =
            [all.pciDomainID, all.pciBusID, all.pciDeviceID].map(i32::cast_unsigned);
        [domain, bus, device, function.unwrap_or(0)]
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
        &self.state.limits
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
