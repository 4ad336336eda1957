//! The default allocator: a cache over `hipMalloc`, by size class.
//!
//! A free block keeps its list of uses, so ordering makes its reuse safe at once. It waits on the
//! shelf of the stream that it was allocated on, where reuse needs no wait either.

use std::collections::VecDeque;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex, Weak};

use super::{ALIGNMENT, Disposal, Resource};
use crate::device::{Activity, Device, Patience};
use crate::error::{ErrorKind, HipError, Result};
use crate::sync::lock;
use crate::{HipContext, Runtime, result};

/// The most pinned memory kept for later downloads.
const PINNED_LIMIT: usize = 256 << 20;

/// A size's class, and that class's size. Four classes a doubling waste less than a fifth of a block.
#[inline]
pub(super) fn size_class(size: usize) -> (usize, usize) {
    if size <= ALIGNMENT {
        return (0, ALIGNMENT);
    }
    let shift = (size - 1).ilog2() - 2;
    let steps = ((size - 1) >> shift) + 1;
    ((shift + 2 - ALIGNMENT.ilog2()) as usize * 4 + steps - 4, steps << shift)
}

/// Free blocks by size class, the longest unused first.
#[derive(Default)]
pub(crate) struct Shelf(Mutex<Bins>);

#[derive(Default)]
struct Bins {
    by_class: Vec<VecDeque<Arc<Resource>>>,
    blocks: usize,
    bytes: usize,
}

impl Shelf {
    #[inline]
    pub(super) fn put(&self, class: usize, block: Arc<Resource>) {
        let mut bins = lock(&self.0);
        if bins.by_class.len() <= class {
            bins.by_class.resize_with(class + 1, VecDeque::new);
        }
        bins.blocks += 1;
        bins.bytes += block.size;
        bins.by_class[class].push_back(block);
    }

    #[inline]
    fn take(
        &self,
        class: usize,
        pick: impl FnOnce(&mut VecDeque<Arc<Resource>>) -> Option<Arc<Resource>>,
    ) -> Option<Arc<Resource>> {
        let mut bins = lock(&self.0);
        let block = pick(bins.by_class.get_mut(class)?)?;
        bins.blocks -= 1;
        bins.bytes -= block.size;
        Some(block)
    }

    /// The block of this class that was freed last.
    #[inline]
    pub(super) fn take_latest(&self, class: usize) -> Option<Arc<Resource>> {
        self.take(class, VecDeque::pop_back)
    }

    /// The block of this class that was freed first, if its uses are done.
    pub(super) fn take_idle(&self, class: usize) -> Option<Arc<Resource>> {
        let block = self.take(class, VecDeque::pop_front)?;
        let users = block.uses.blockers(true);
        if users.iter().all(|user| block.device.report(user.poll()) == Some(true)) {
            return Some(block);
        }
        self.put(class, block);
        None
    }

    fn empty(&self) -> Vec<VecDeque<Arc<Resource>>> {
        std::mem::take(&mut *lock(&self.0)).by_class
    }

    fn contents(&self) -> (usize, usize) {
        let bins = lock(&self.0);
        (bins.blocks, bins.bytes)
    }
}

pub(crate) struct Cache {
    shelves: Mutex<Vec<Weak<Shelf>>>,
    /// The blocks of streams that are gone.
    orphans: Arc<Shelf>,
    pub(super) pinned: Shelf,
    /// All our device memory, live or cached.
    blocks: AtomicUsize,
    bytes: AtomicUsize,
    limit: AtomicUsize,
    /// The device guards each allocation, so none is rounded or kept.
    pub(super) is_bypassed: bool,
}

impl Cache {
    pub(crate) fn new(total_memory: usize, is_bypassed: bool) -> Self {
        let orphans = Arc::default();
        Self {
            shelves: Mutex::new(vec![Arc::downgrade(&orphans)]),
            orphans,
            pinned: Shelf::default(),
            blocks: AtomicUsize::new(0),
            bytes: AtomicUsize::new(0),
            limit: AtomicUsize::new(total_memory / 4),
            is_bypassed,
        }
    }

    pub(crate) fn new_shelf(&self) -> Arc<Shelf> {
        let shelf = Arc::default();
        let mut shelves = lock(&self.shelves);
        shelves.retain(|shelf| shelf.strong_count() > 0);
        shelves.push(Arc::downgrade(&shelf));
        shelf
    }

    fn shelves(&self) -> Vec<Arc<Shelf>> {
        lock(&self.shelves).iter().filter_map(Weak::upgrade).collect()
    }

    /// Takes over the blocks of a stream that is going.
    pub(crate) fn adopt(&self, shelf: &Shelf) {
        for (class, bin) in shelf.empty().into_iter().enumerate() {
            bin.into_iter().for_each(|block| self.orphans.put(class, block));
        }
    }

    /// Retires every free block.
    pub(crate) fn clear(&self) {
        self.shelves().iter().for_each(|shelf| drop(shelf.empty()));
        drop(self.pinned.empty());
    }

    /// Retires the pinned blocks if there are too many.
    pub(super) fn bound_pinned(&self) {
        if self.pinned.contents().1 > PINNED_LIMIT {
            drop(self.pinned.empty());
        }
    }

    pub(super) fn count_in(&self, size: usize) {
        self.blocks.fetch_add(1, Relaxed);
        self.bytes.fetch_add(size, Relaxed);
    }

    pub(super) fn count_out(&self, size: usize) {
        self.blocks.fetch_sub(1, Relaxed);
        self.bytes.fetch_sub(size, Relaxed);
    }

    fn stats(&self) -> MemoryStats {
        let contents = self.shelves().into_iter().map(|shelf| shelf.contents());
        let (blocks, bytes) = contents.fold((0, 0), |sum, one| (sum.0 + one.0, sum.1 + one.1));
        MemoryStats {
            live_allocations: self.blocks.load(Relaxed).saturating_sub(blocks),
            live_bytes: self.bytes.load(Relaxed).saturating_sub(bytes),
            cached_bytes: bytes,
        }
    }
}

impl Device {
    /// A block for a stream whose own shelf has none.
    #[inline(never)]
    pub(super) fn find_block(&'static self, class: usize, size: usize) -> Result<Arc<Resource>> {
        self.make_room()?;
        let cache = &self.cache;
        if let Some(idle) = cache.shelves().iter().find_map(|shelf| shelf.take_idle(class)) {
            return Ok(idle);
        }
        if cache.stats().cached_bytes > cache.limit.load(Relaxed) {
            cache.clear();
            self.collect(Patience::Stall);
        }
        let ptr = self.obtain(size, |runtime| result::memory::malloc(runtime, size))?;
        Ok(Arc::new(Resource::owning(self, ptr, size, Disposal::Cached(class), ())))
    }

    /// Allocates `size` bytes with `allocate`. Out of memory, it frees all it can and tries once more.
    pub(super) fn obtain(
        &self,
        size: usize,
        allocate: impl Fn(&'static Runtime) -> Result<*mut std::ffi::c_void>,
    ) -> Result<*mut std::ffi::c_void> {
        let attempt = || match allocate(self.bind()?)? {
            ptr if ptr.is_null() => {
                Err(HipError::new(ErrorKind::OutOfMemory, "the runtime returned no memory"))
            }
            ptr => Ok(ptr),
        };
        let outcome = attempt().or_else(|error| {
            if error.kind() != ErrorKind::OutOfMemory {
                return Err(error);
            }
            self.cache.clear();
            self.collect(Patience::Desperate);
            attempt()
        });
        outcome.map_err(|error| error.context(format_args!("allocating {size} bytes")))
    }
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

impl HipContext {
    /// How much device memory is live, and how much is cached.
    pub fn memory_stats(&self) -> MemoryStats {
        self.device.cache.stats()
    }

    /// Gives all cached memory back to the runtime, after waiting for its last uses.
    pub fn trim(&self) -> Result<()> {
        Activity::check_not_capturing("trimming")?;
        self.device.bind()?;
        self.device.stager.clear();
        self.device.cache.clear();
        self.device.collect(Patience::Wait);
        self.check_err()
    }

    /// Bounds the cache: an allocation that finds no block, while more than `bytes` are cached, first
    /// empties it. The default is a quarter of the device's memory.
    pub fn set_cache_limit(&self, bytes: usize) {
        self.device.cache.limit.store(bytes, Relaxed);
    }
}

#[cfg(test)]
mod tests {
    use super::size_class;

    #[test]
    fn classes_rise_by_one_and_waste_at_most_a_quarter() {
        let mut previous = size_class(1);
        while previous.1 < 1 << 50 {
            let size = previous.1 + 1;
            let (class, rounded) = size_class(size);
            assert_eq!(class, previous.0 + 1);
            assert!(size <= rounded && rounded <= size + size / 4, "{size} became {rounded}");
            assert_eq!(size_class(rounded), (class, rounded));
            previous = (class, rounded);
        }
    }
}
