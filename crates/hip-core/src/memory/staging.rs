//! Large copies of pageable memory, moved through pinned chunks by several threads.
//!
//! A runtime stages such a copy on one thread, at the speed of one core's `memcpy`.

use std::ffi::c_void;
use std::num::NonZero;
use std::str::FromStr;
use std::sync::Mutex;
use std::sync::atomic::AtomicU8;
use std::sync::atomic::Ordering::Relaxed;
use std::{env, thread};

use hip_sys::{hipEventDisableTiming, hipMemcpyKind, hipStream_t};

use super::Resource;
use crate::device::{Device, RawEvent};
use crate::error::{HipError, Result};
use crate::sync::{Shared, lock};
use crate::{Access, HipContext, result};

const VARIABLE: &str = "HIP_RS_STAGING";
const CHUNK: usize = 2 << 20;
const MAX_WORKERS: usize = 12;
/// A worker earns its thread from this many bytes on.
const BYTES_PER_WORKER: usize = 8 << 20;

/// Which way a copy goes, as the fewest workers that beat the runtime's own copy.
#[derive(Clone, Copy)]
pub(super) enum Direction {
    Upload = 2,
    Download = 6,
}

/// When copies of slices and `Vec`s go through pinned chunks, on several threads.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Staging {
    /// Where it is faster: for large copies, on a device with memory of its own, given enough cores.
    #[default]
    Auto,
    /// At every size.
    Always,
    /// Never: each copy is the runtime's own.
    Never,
}

impl FromStr for Staging {
    type Err = HipError;

    fn from_str(text: &str) -> Result<Self> {
        match text.trim().to_ascii_lowercase().as_str() {
            "" | "auto" => Ok(Self::Auto),
            "always" => Ok(Self::Always),
            "never" | "off" | "0" => Ok(Self::Never),
            _ => Err(HipError::invalid(format!("{text:?} is not one of auto, always and never"))),
        }
    }
}

pub(crate) struct Stager {
    setting: AtomicU8,
    is_integrated: bool,
    cores: usize,
    /// Two for each worker at most. Whoever holds the lock uses them all.
    chunks: Mutex<Vec<Chunk>>,
}

/// Pinned memory that is idle between copies.
struct Chunk {
    memory: Resource,
    copied: RawEvent,
}

impl Stager {
    pub(crate) fn new(is_integrated: bool) -> Result<Self> {
        let cores = thread::available_parallelism().map_or(1, NonZero::get);
        let setting = env::var(VARIABLE).unwrap_or_default().parse::<Staging>();
        let setting = setting.map_err(|error| error.context(VARIABLE))?;
        Ok(Self {
            setting: AtomicU8::new(setting as u8),
            is_integrated,
            cores,
            chunks: Mutex::default(),
        })
    }

    pub(super) fn takes(&self, size: usize, direction: Direction) -> bool {
        let setting = self.setting.load(Relaxed);
        let is_faster = !self.is_integrated && self.workers(size) >= direction as usize;
        setting == Staging::Always as u8 || setting == Staging::Auto as u8 && is_faster
    }

    fn workers(&self, size: usize) -> usize {
        (size / BYTES_PER_WORKER).clamp(1, self.cores.min(MAX_WORKERS))
    }

    /// Retires the chunks, unless a copy is using them.
    pub(crate) fn clear(&self) {
        if let Ok(mut chunks) = self.chunks.try_lock() {
            chunks.clear();
        }
    }
}

impl HipContext {
    /// Chooses when large copies are staged. `HIP_RS_STAGING` gives the first setting.
    pub fn set_staging(&self, staging: Staging) {
        self.device.stager.setting.store(staging as u8, Relaxed);
    }
}

/// One worker's view of a copy.
struct Worker<'a> {
    device: &'static Device,
    stream: Shared<hipStream_t>,
    chunks: &'a [Chunk],
}

impl Worker<'_> {
    fn bytes(&self, slot: usize) -> *mut c_void {
        std::ptr::with_exposed_provenance_mut(self.chunks[slot].memory.host_address)
    }

    /// # Safety
    ///
    /// One side must be the chunk in `slot`, and the other `size` declared bytes of the device.
    unsafe fn enqueue(
        &self,
        slot: usize,
        dst: *mut c_void,
        src: *const c_void,
        size: usize,
        kind: hipMemcpyKind,
    ) -> Result<()> {
        let (runtime, stream) = (self.device.runtime, self.stream.get());
        // SAFETY: the caller vouches for the sides, and the submission keeps the stream alive.
        unsafe {
            result::memory::memcpy_async(runtime, dst, src, size, kind, stream)?;
            result::event::record(runtime, self.chunks[slot].copied.handle(), stream)
        }
    }

    /// Waits for the copy that this worker last enqueued in `slot`.
    fn wait(&self, slot: usize) -> Result<()> {
        // SAFETY: the event was last recorded during this submission, whose stream is alive.
        unsafe {
            result::event::synchronize(self.device.runtime, self.chunks[slot].copied.handle())
        }
    }
}

impl Device {
    /// Must run within a submission on `stream` that declares `dst`, which is as long as `src`.
    pub(super) fn upload_staged(
        &'static self,
        src: &[u8],
        dst: Access<'_>,
        stream: hipStream_t,
    ) -> Result<()> {
        let pieces = Mutex::new(src.chunks(CHUNK).enumerate());
        self.share_out(src.len(), stream, |worker| {
            for (turn, (index, piece)) in std::iter::from_fn(|| lock(&pieces).next()).enumerate() {
                let (slot, to) = (turn % 2, dst.ptr().wrapping_byte_add(index * CHUNK));
                if turn >= 2 {
                    worker.wait(slot)?;
                }
                // SAFETY: the chunk is this worker's and idle, and the piece fits both it and `dst`.
                unsafe {
                    worker.bytes(slot).copy_from_nonoverlapping(piece.as_ptr().cast(), piece.len());
                    worker.enqueue(
                        slot,
                        to,
                        worker.bytes(slot),
                        piece.len(),
                        hipMemcpyKind::hipMemcpyHostToDevice,
                    )?;
                }
            }
            Ok(())
        })
    }

    /// Must run within a submission on `stream` that declares `src`, which is as long as `dst`.
    pub(super) fn download_staged(
        &'static self,
        src: Access<'_>,
        dst: &mut [u8],
        stream: hipStream_t,
    ) -> Result<()> {
        let size = dst.len();
        let pieces = Mutex::new(dst.chunks_mut(CHUNK).enumerate());
        self.share_out(size, stream, |worker| {
            let request = |slot| {
                let Some((index, piece)) = lock(&pieces).next() else { return Ok(None) };
                let (from, kind) = (
                    src.ptr().wrapping_byte_add(index * CHUNK),
                    hipMemcpyKind::hipMemcpyDeviceToHost,
                );
                // SAFETY: the chunk is this worker's and idle, and the piece fits both it and `src`.
                unsafe { worker.enqueue(slot, worker.bytes(slot), from, piece.len(), kind) }
                    .map(|()| Some(piece))
            };
            let (mut slot, mut arriving) = (0, request(0)?);
            while let Some(piece) = arriving {
                arriving = request(1 - slot)?;
                worker.wait(slot)?;
                // SAFETY: the chunk now holds this piece, and nothing else writes it.
                unsafe {
                    worker
                        .bytes(slot)
                        .copy_to_nonoverlapping(piece.as_mut_ptr().cast(), piece.len())
                };
                slot = 1 - slot;
            }
            Ok(())
        })
    }

    /// Runs `work` on as many workers as `size` bytes deserve, and waits for the stream.
    fn share_out(
        &'static self,
        size: usize,
        stream: hipStream_t,
        work: impl Fn(Worker<'_>) -> Result<()> + Sync,
    ) -> Result<()> {
        // SAFETY: the submission keeps the stream alive.
        let drain = || unsafe { result::stream::synchronize(self.runtime, stream) };
        // The chunks are not taken while earlier work, which may take any time, is still to run.
        drain()?;
        let workers = self.stager.workers(size);
        let mut chunks = lock(&self.stager.chunks);
        while chunks.len() < 2 * workers {
            let copied = RawEvent::new(self, hipEventDisableTiming)?;
            let ptr =
                result::memory::malloc_host(self.runtime, CHUNK, hip_sys::hipHostMallocPortable)?;
            chunks.push(Chunk {
                memory: Resource::pinned(self, ptr, CHUNK, super::Disposal::Other)?,
                copied,
            });
        }
        let stream = Shared(stream);
        let run = |chunks| {
            result::device::set(self.runtime, self.ordinal)?;
            work(Worker { device: self, stream, chunks })
        };
        let outcome = thread::scope(|scope| {
            // A thread that cannot start leaves its share to the others.
            let helpers: Vec<_> = (chunks[2..2 * workers].chunks(2))
                .filter_map(|pair| thread::Builder::new().spawn_scoped(scope, || run(pair)).ok())
                .collect();
            let joined =
                helpers.into_iter().map(|helper| helper.join().expect("a staging thread panicked"));
            let own = run(&chunks[..2]);
            joined.fold(own, Result::and)
        });
        // The chunks must be idle for the next copy. If that is in doubt, they are never used again.
        outcome.and(drain().inspect_err(|_| {
            if drain().is_err() {
                std::mem::forget(std::mem::take(&mut *chunks));
            }
        }))
    }
}
