//! The default allocator: a cache over `hipMalloc`, by size class.
//!
//! A free block keeps its list of uses, so ordering makes its reuse safe at once. It waits on the
//! free list of the stream that it was allocated on, where reuse needs no wait either.

#![allow(unsafe_code)]

mod free_list;
mod pinned;
mod size_class;

use std::collections::BTreeMap;
use std::ffi::c_void;
use std::sync::Arc;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

pub(crate) use free_list::FreeList;
pub(crate) use pinned::PinnedBlock;
pub(crate) use size_class::ALIGNMENT;
use size_class::SizeClass;

use crate::device::Device;
use crate::error::{ErrorKind, HipError, Result};
use crate::resource::{Disposal, Kind, Release, Resource, RetireList, Urgency};
use crate::result;
use crate::runtime::Runtime;
use crate::sync::{Mutex, Rank};

pub(crate) struct Allocator {
    device: &'static Device,
    retired: &'static RetireList,
    /// Each live stream's, by its address.
    free_lists: Mutex<BTreeMap<usize, Arc<FreeList>>>,
    /// The blocks of streams that are gone.
    orphans: Arc<FreeList>,
    pinned: FreeList,
    /// All our device memory, live or cached.
    blocks: AtomicUsize,
    bytes: AtomicUsize,
    limit: AtomicUsize,
    /// The device guards each allocation, so none is rounded or kept.
    pub(crate) is_bypassed: bool,
}

/// How much device memory this library holds. Sizes are those of blocks, after rounding.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct MemoryStats {
    /// The allocations that buffers and graphs hold.
    pub live_allocations: usize,
    /// The bytes in those.
    pub live_bytes: usize,
    /// The bytes kept for reuse.
    pub cached_bytes: usize,
}

impl Allocator {
    pub(crate) fn new(retired: &'static RetireList) -> &'static Self {
        let device = retired.device;
        Box::leak(Box::new(Self {
            device,
            retired,
            free_lists: Mutex::new(Rank::FreeLists, BTreeMap::new()),
            orphans: Arc::new(FreeList::new()),
            pinned: FreeList::new(),
            blocks: AtomicUsize::new(0),
            bytes: AtomicUsize::new(0),
            limit: AtomicUsize::new(device.properties.0.totalGlobalMem / 4),
            is_bypassed: device.runtime.checks_memory(device.ordinal as usize),
        }))
    }

    /// The free list for a new stream.
    pub(crate) fn open_free_list(&self) -> Arc<FreeList> {
        let list = Arc::new(FreeList::new());
        self.free_lists.lock().insert(Arc::as_ptr(&list).addr(), Arc::clone(&list));
        list
    }

    /// Takes over the blocks of a stream that is going.
    pub(crate) fn close_free_list(&self, list: &Arc<FreeList>) {
        self.free_lists.lock().remove(&Arc::as_ptr(list).addr());
        for (class, blocks) in list.take_all().into_iter().enumerate() {
            blocks.into_iter().for_each(|block| self.orphans.put(class, block));
        }
    }

    fn all_free_lists(&self) -> Vec<Arc<FreeList>> {
        let lists = self.free_lists.lock();
        [&self.orphans].into_iter().chain(lists.values()).cloned().collect()
    }

    /// A block of at least `size` bytes, which is above 0, for the stream whose free list is `own`.
    #[inline]
    pub(crate) fn allocate(&'static self, own: &FreeList, size: usize) -> Result<Arc<Resource>> {
        let class = SizeClass::of(size);
        match own.take_latest(class.index) {
            Some(block) => Ok(block),
            None => self.allocate_elsewhere(class, size),
        }
    }

    #[inline(never)]
    fn allocate_elsewhere(&'static self, class: SizeClass, size: usize) -> Result<Arc<Resource>> {
        self.retired.tidy()?;
        let (size, kind) = if self.is_bypassed {
            (size, Kind::Plain)
        } else {
            (class.size, Kind::Cached(class.index))
        };
        let lists = self.all_free_lists();
        if let Some(idle) = lists.iter().find_map(|list| list.take_oldest_if_idle(class.index)) {
            return Ok(idle);
        }
        if self.stats().cached_bytes > self.limit.load(Relaxed) {
            log::debug!(
                "emptying the cache of device {}, which is past its limit",
                self.device.ordinal
            );
            self.clear();
            self.retired.collect(Urgency::Stall);
        }
        let ptr = self.obtain(size, |runtime| result::memory::malloc(runtime, size))?;
        // SAFETY: the allocation is new.
        Ok(Arc::new(unsafe { self.own(ptr, size, kind) }))
    }

    /// Takes back a buffer's share of a block, on behalf of the stream whose free list is `own`.
    #[inline]
    pub(crate) fn recycle(&self, own: &FreeList, block: Arc<Resource>) {
        // Should two last holders race here, neither recycles, and the block's own drop frees it.
        if let Kind::Cached(class) = block.kind
            && Arc::strong_count(&block) == 1
        {
            own.put(class, block);
        }
    }

    /// Takes over an allocation, and counts it in the statistics.
    ///
    /// # Safety
    ///
    /// `ptr` must start an allocation of this device that `hipFree` releases, and have no other owner.
    pub(crate) unsafe fn own(&'static self, ptr: *mut c_void, size: usize, kind: Kind) -> Resource {
        // SAFETY: passed on to the caller.
        let disposal = self.retired.disposal(unsafe { free_release(ptr, size, ()) });
        Resource::memory(self.device, ptr, size, kind, self.counted(size, disposal))
    }

    /// Counts `size` bytes as ours until `disposal` runs.
    pub(crate) fn counted(&'static self, size: usize, disposal: Disposal) -> Disposal {
        self.blocks.fetch_add(1, Relaxed);
        self.bytes.fetch_add(size, Relaxed);
        Box::new(move |end| {
            self.blocks.fetch_sub(1, Relaxed);
            self.bytes.fetch_sub(size, Relaxed);
            disposal(end);
        })
    }

    /// Allocates `size` bytes with `allocate`. Out of memory, it frees all it can and tries once more.
    pub(crate) fn obtain(
        &self,
        size: usize,
        allocate: impl Fn(&'static Runtime) -> Result<*mut c_void>,
    ) -> Result<*mut c_void> {
        let outcome = self.retry_out_of_memory(|runtime| match allocate(runtime)? {
            ptr if ptr.is_null() => {
                Err(HipError::new(ErrorKind::OutOfMemory, "the runtime returned no memory"))
            }
            ptr => Ok(ptr),
        });
        outcome.map_err(|error| error.context(format_args!("allocating {size} bytes")))
    }

    /// Runs `call` with the device current. Out of memory, it frees all it can and tries once more.
    pub(crate) fn retry_out_of_memory<T>(
        &self,
        call: impl Fn(&'static Runtime) -> Result<T>,
    ) -> Result<T> {
        let attempt = || {
            let runtime = self.device.bind()?;
            self.device.relaxed(|| call(runtime))
        };
        attempt().or_else(|error| {
            if error.kind() != ErrorKind::OutOfMemory {
                return Err(error);
            }
            self.clear();
            self.retired.collect(Urgency::Wait);
            if self.retired.is_held_off() {
                let cause =
                    "nothing can be freed while a collective is pending, so synchronise first";
                return attempt().map_err(|error| error.context(cause));
            }
            attempt()
        })
    }

    /// Retires every free block.
    pub(crate) fn clear(&self) {
        self.all_free_lists().iter().for_each(|list| drop(list.take_all()));
        drop(self.pinned.take_all());
    }

    pub(crate) fn set_limit(&self, bytes: usize) {
        self.limit.store(bytes, Relaxed);
    }

    pub(crate) fn stats(&self) -> MemoryStats {
        let cached: Vec<_> = self.all_free_lists().iter().map(|list| list.contents()).collect();
        let cached_blocks = cached.iter().map(|contents| contents.blocks).sum();
        let cached_bytes = cached.iter().map(|contents| contents.bytes).sum();
        MemoryStats {
            live_allocations: self.blocks.load(Relaxed).saturating_sub(cached_blocks),
            live_bytes: self.bytes.load(Relaxed).saturating_sub(cached_bytes),
            cached_bytes,
        }
    }
}

/// The release that calls `hipFree`, and then drops `source`.
///
/// # Safety
///
/// `ptr` must start an allocation that `hipFree` releases, which nothing uses once the release runs.
pub(crate) unsafe fn free_release(
    ptr: *mut c_void,
    size: usize,
    source: impl Send + Sync + 'static,
) -> Release {
    let address = ptr.expose_provenance();
    Release::stalling(size, move |runtime| {
        let _source = source;
        // SAFETY: passed on to the caller.
        unsafe { result::memory::free(runtime, address as *mut c_void) }
    })
}
