//! Buffers, and the addresses that stand for them.
//!
//! Host-visible memory goes by the address that it is mapped at. Device memory gets a made-up one,
//! above any that a process can have.

use std::collections::BTreeMap;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex};

use ash::vk::{self, MemoryPropertyFlags as Flags};
use hip_platform::{Failure, Outcome, lock};
use hip_sys::hipError_t;

use crate::device::Gpu;
use crate::failure;

/// What HIP aligns an allocation to.
const ALIGNMENT: usize = 256;

pub(crate) struct Buffer {
    pub(crate) gpu: &'static Gpu,
    pub(crate) raw: vk::Buffer,
    pub(crate) size: usize,
    /// Where the host finds it, if it can.
    pub(crate) mapped: Option<usize>,
    device: &'static ash::Device,
    memory: vk::DeviceMemory,
}

static BUFFERS: Mutex<BTreeMap<usize, Arc<Buffer>>> = Mutex::new(BTreeMap::new());

impl Buffer {
    pub(crate) fn new(gpu: &'static Gpu, size: usize, is_visible: bool) -> Outcome<Self> {
        if size as u64 > gpu.max_allocation {
            return Err(Failure::new(
                hipError_t::hipErrorOutOfMemory,
                format!("one allocation has at most {} bytes", gpu.max_allocation),
            ));
        }
        let device = &gpu.open()?.device;
        let usage = vk::BufferUsageFlags::STORAGE_BUFFER
            | vk::BufferUsageFlags::UNIFORM_BUFFER
            | vk::BufferUsageFlags::TRANSFER_SRC
            | vk::BufferUsageFlags::TRANSFER_DST;
        let visible = Flags::HOST_VISIBLE | Flags::HOST_COHERENT;
        let choices = if is_visible {
            [visible | Flags::HOST_CACHED, visible]
        } else {
            [Flags::DEVICE_LOCAL, Flags::empty()]
        };
        // SAFETY: the handles are this device's, and the buffer owns each as soon as it exists.
        unsafe {
            let raw = device
                .create_buffer(
                    &vk::BufferCreateInfo::default().size(size as u64).usage(usage),
                    None,
                )
                .map_err(failure)?;
            let mut buffer =
                Self { gpu, raw, size, mapped: None, device, memory: vk::DeviceMemory::null() };
            let needs = device.get_buffer_memory_requirements(raw);
            let suits = |flags| {
                let mut types = (0..).zip(gpu.memory.memory_types_as_slice());
                types.find(|(index, kind)| {
                    needs.memory_type_bits >> index & 1 == 1 && kind.property_flags.contains(flags)
                })
            };
            let (index, kind) =
                choices.into_iter().find_map(suits).ok_or(hipError_t::hipErrorOutOfMemory)?;
            if needs.size > gpu.memory.memory_heaps[kind.heap_index as usize].size {
                return Err(hipError_t::hipErrorOutOfMemory.into());
            }
            let info = vk::MemoryAllocateInfo::default()
                .allocation_size(needs.size)
                .memory_type_index(index);
            buffer.memory = device.allocate_memory(&info, None).map_err(failure)?;
            device.bind_buffer_memory(raw, buffer.memory, 0).map_err(failure)?;
            if is_visible {
                let ptr = device
                    .map_memory(buffer.memory, 0, vk::WHOLE_SIZE, vk::MemoryMapFlags::empty())
                    .map_err(failure)?;
                buffer.mapped = Some(ptr.expose_provenance());
            }
            Ok(buffer)
        }
    }
}

impl Drop for Buffer {
    fn drop(&mut self) {
        // SAFETY: the handles are this buffer's own, and the runtime frees only after their uses.
        unsafe {
            self.device.destroy_buffer(self.raw, None);
            self.device.free_memory(self.memory, None);
        }
    }
}

pub(crate) fn allocate(gpu: &'static Gpu, size: usize, is_visible: bool) -> Outcome<usize> {
    static NEXT_ADDRESS: AtomicUsize = AtomicUsize::new(1 << (usize::BITS - 2));
    // A mapping may be aligned to as little as 64 bytes, so it has room to start later.
    let buffer =
        Buffer::new(gpu, size.saturating_add(if is_visible { ALIGNMENT } else { 0 }), is_visible)?;
    let start = buffer
        .mapped
        .unwrap_or_else(|| NEXT_ADDRESS.fetch_add((size + 1).next_multiple_of(ALIGNMENT), Relaxed));
    lock(&BUFFERS).insert(start, Arc::new(buffer));
    Ok(start.next_multiple_of(ALIGNMENT))
}

pub(crate) fn free(address: usize) {
    if let Some((_, offset)) = locate(address) {
        lock(&BUFFERS).remove(&(address - offset));
    }
}

/// The buffer that an address is in, and how far into it.
pub(crate) fn locate(address: usize) -> Option<(Arc<Buffer>, usize)> {
    let buffers = lock(&BUFFERS);
    let (start, buffer) = buffers.range(..=address).next_back()?;
    (address - start < buffer.size).then(|| (Arc::clone(buffer), address - start))
}
