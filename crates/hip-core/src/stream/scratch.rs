//! The memory that a capture allocates, and its reuse for later temporaries.
//!
//! A buffer that a capture allocates holds a [`Lease`]. When the last owner drops it, its bytes serve
//! the capture's next allocation; the shadow use lists order the two users. Only such bytes are ever
//! reused: an input that is dropped within the closure has no lease, and keeps its contents.
//!
//! A capture on its own takes whole blocks from the allocator, so that its outputs are ordinary
//! buffers. A capture in a pool cuts its temporaries from the pool's large blocks, all of which it
//! finds free, since no temporary means anything between replays.
//!
//! Each block carries a tag until the capture ends, or for as long as its pool lives:
//!
//! | Tag | On | A use from outside the capture |
//! |---|---|---|
//! | Withheld | Blocks of pools and of `stream.capture`, and reused ones | Is an error |
//! | Watched | New blocks of `ctx.capture` | Runs at once, and keeps the block from being reused |

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use crate::allocator::{ALIGNMENT, FreeList};
use crate::context::DeviceState;
use crate::error::{ErrorKind, HipError, Result};
use crate::resource::Resource;
use crate::sync::{Mutex, Rank};

/// A tag is a capture's or a pool's id, which is even, with this bit or without.
const WITHHELD: u64 = 1;
/// A pool's blocks have room for at least this much, and for a quarter more than their first user,
/// so that later graphs with other sizes fit in them.
const SMALLEST_POOL_REQUEST: usize = 32 << 20;

/// That room is left only while the pool has under 1% of the device unused.
const MEMORY_PER_UNUSED_BYTE: usize = 100;

pub(crate) struct Scratch {
    id: u64,
    device_state: &'static DeviceState,
    pool: Option<Arc<PoolBlocks>>,
    withholds_new_blocks: bool,
    state: Mutex<State>,
}

/// The blocks that the graphs of one pool share.
pub(crate) struct PoolBlocks {
    id: u64,
    blocks: Mutex<Vec<Arc<Resource>>>,
}

#[derive(Default)]
struct State {
    blocks: Vec<Arc<Resource>>,
    /// The free pieces in order of size, for the best fit.
    by_size: BTreeSet<Piece>,
    /// Their sizes by block and offset, for joining neighbours.
    by_place: BTreeMap<(usize, usize), usize>,
    leases: usize,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Piece {
    size: usize,
    block: usize,
    offset: usize,
}

/// A buffer's right to a piece of a capture's memory.
pub(crate) struct Lease {
    scratch: Arc<Scratch>,
    piece: Piece,
}

/// A capture's allocation: a block, the offset into it, and the right to those bytes.
pub(crate) struct Leased {
    pub(crate) block: Arc<Resource>,
    pub(crate) offset: usize,
    pub(crate) lease: Arc<Lease>,
}

fn new_id() -> u64 {
    static NEXT: AtomicU64 = AtomicU64::new(2);
    NEXT.fetch_add(2, Relaxed)
}

/// Applies the tag of `resource` to a use by the capture with this id, or from outside any.
pub(super) fn check_use(resource: &Resource, user: Option<u64>) -> Result<()> {
    let stop_watching = |tag| (tag & WITHHELD == 0 && Some(tag) != user).then_some(0);
    match resource.capture_tag.fetch_update(Relaxed, Relaxed, stop_watching) {
        Err(tag) if Some(tag & !WITHHELD) != user => Err(HipError::new(
            ErrorKind::Capture,
            "this buffer was allocated by a capture, and has no contents outside it; use it on \
             the captured stream or after a replay, or allocate it before the capture",
        )),
        _ => Ok(()),
    }
}

impl Scratch {
    pub(super) fn new(
        device_state: &'static DeviceState,
        pool: Option<&Arc<PoolBlocks>>,
        withholds_new_blocks: bool,
    ) -> Arc<Self> {
        let mut state = State::default();
        for block in pool.map(|pool| pool.blocks.lock().clone()).unwrap_or_default() {
            let whole = state.add_block(block);
            state.insert(whole);
        }
        Arc::new(Self {
            id: pool.map_or_else(new_id, |pool| pool.id),
            device_state,
            pool: pool.cloned(),
            withholds_new_blocks,
            state: Mutex::new(Rank::Scratch, state),
        })
    }

    pub(super) fn id(&self) -> u64 {
        self.id
    }

    /// Whether one block serves several temporaries at once.
    fn splits(&self) -> bool {
        let DeviceState { device, allocator, .. } = self.device_state;
        self.pool.is_some() && !allocator.is_bypassed && device.runtime.can_split_allocations()
    }

    /// Allocates `size` bytes, which is above 0, for a stream whose free list is `own`.
    pub(crate) fn allocate(self: &Arc<Self>, own: &FreeList, size: usize) -> Result<Leased> {
        let splits = self.splits();
        let size = if splits { size.next_multiple_of(ALIGNMENT) } else { size };
        let largest = match self.device_state.allocator.is_bypassed {
            true => size,
            false if splits => usize::MAX,
            false => size + size / 4 + ALIGNMENT,
        };
        let reused = self.state.lock().take_best_fit(size, largest, self.id);
        let mut piece = match reused {
            Some(piece) => piece,
            None => {
                let block = self.new_block(own, size)?;
                self.state.lock().add_block(block)
            }
        };
        let mut state = self.state.lock();
        if splits && piece.size > size {
            state.insert(Piece { size: piece.size - size, offset: piece.offset + size, ..piece });
            piece.size = size;
        }
        let Some(block) = state.blocks.get(piece.block).cloned() else {
            let message =
                "the capture ended during this allocation; finish all its work within its closure";
            return Err(HipError::new(ErrorKind::Capture, message));
        };
        state.leases += 1;
        Ok(Leased {
            block,
            offset: piece.offset,
            lease: Arc::new(Lease { scratch: Arc::clone(self), piece }),
        })
    }

    fn new_block(&self, own: &FreeList, size: usize) -> Result<Arc<Resource>> {
        let allocate = |size| self.device_state.allocator.allocate(own, size);
        let block = if self.splits() {
            let roomy = size.max(SMALLEST_POOL_REQUEST);
            let unused: usize = self.state.lock().by_size.iter().map(|piece| piece.size).sum();
            let most_unused =
                self.device_state.device.properties.0.totalGlobalMem / MEMORY_PER_UNUSED_BYTE;
            let room = (roomy + roomy / 4 - size).min(most_unused.saturating_sub(unused));
            allocate(size + room).or_else(|error| match error.kind() {
                ErrorKind::OutOfMemory => allocate(size),
                _ => Err(error),
            })?
        } else {
            allocate(size)?
        };
        let withheld = if self.withholds_new_blocks { WITHHELD } else { 0 };
        block.capture_tag.store(self.id | withheld, Relaxed);
        if let Some(pool) = &self.pool {
            pool.blocks.lock().push(Arc::clone(&block));
        }
        Ok(block)
    }

    /// Lets go of the blocks. It fails if a pool's buffer is still alive.
    pub(super) fn end(&self) -> Result<()> {
        let State { blocks, leases, .. } = std::mem::take(&mut *self.state.lock());
        match self.pool {
            None => blocks.iter().for_each(|block| block.capture_tag.store(0, Relaxed)),
            Some(_) if leases > 0 => {
                let message = format!(
                    "{leases} of the buffers that a pool's capture allocated outlive its closure, where \
                     another graph's replay would overwrite them; allocate outputs before the capture"
                );
                return Err(HipError::new(ErrorKind::Capture, message));
            }
            Some(_) => {}
        }
        Ok(())
    }
}

impl State {
    /// Gives the whole of the new block, which is not yet listed as free.
    fn add_block(&mut self, block: Arc<Resource>) -> Piece {
        let whole = Piece { size: block.size, block: self.blocks.len(), offset: 0 };
        self.blocks.push(block);
        whole
    }

    /// Takes the smallest free piece of `size` to `largest` bytes, and withholds its block.
    fn take_best_fit(&mut self, size: usize, largest: usize, id: u64) -> Option<Piece> {
        loop {
            let best = self.by_size.range(Piece { size, block: 0, offset: 0 }..).next();
            let piece = *best.filter(|piece| piece.size <= largest)?;
            self.remove(piece);
            let tag = &self.blocks[piece.block].capture_tag;
            // A block that is no longer tagged has contents from outside, which the graph needs.
            if tag.fetch_update(Relaxed, Relaxed, |tag| (tag != 0).then_some(id | WITHHELD)).is_ok()
            {
                return Some(piece);
            }
        }
    }

    /// Lists a piece as free, joined with its free neighbours.
    fn insert(&mut self, mut piece: Piece) {
        let as_piece =
            |(&(block, offset), &size): (&(usize, usize), &usize)| Piece { size, block, offset };
        let after =
            self.by_place.get_key_value(&(piece.block, piece.offset + piece.size)).map(as_piece);
        let before = self.by_place.range((piece.block, 0)..(piece.block, piece.offset)).next_back();
        let before =
            before.map(as_piece).filter(|before| before.offset + before.size == piece.offset);
        for neighbour in before.into_iter().chain(after) {
            self.remove(neighbour);
            piece.offset = piece.offset.min(neighbour.offset);
            piece.size += neighbour.size;
        }
        self.by_size.insert(piece);
        self.by_place.insert((piece.block, piece.offset), piece.size);
    }

    fn remove(&mut self, piece: Piece) {
        self.by_size.remove(&piece);
        self.by_place.remove(&(piece.block, piece.offset));
    }
}

impl Drop for Lease {
    fn drop(&mut self) {
        let mut state = self.scratch.state.lock();
        // After the capture's end there is nothing to give the piece back to.
        if self.piece.block < state.blocks.len() && state.leases > 0 {
            state.leases -= 1;
            state.insert(self.piece);
        }
    }
}

impl PoolBlocks {
    pub(crate) fn new() -> Arc<Self> {
        Arc::new(Self { id: new_id(), blocks: Mutex::new(Rank::GraphPool, Vec::new()) })
    }

    pub(crate) fn num_bytes(&self) -> usize {
        self.blocks.lock().iter().map(|block| block.size).sum()
    }
}

impl Drop for PoolBlocks {
    fn drop(&mut self) {
        self.blocks.lock().iter().for_each(|block| block.capture_tag.store(0, Relaxed));
    }
}
