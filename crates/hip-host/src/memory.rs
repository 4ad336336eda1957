//! The host's memory, plain and guarded.

use std::alloc::{self, Layout};
use std::collections::{BTreeMap, VecDeque};
use std::ffi::c_void;
use std::io;
use std::sync::Mutex;

use hip_platform::{Failure, Outcome, lock};
use hip_sys::hipError_t;

const ALIGNMENT: usize = 256;
/// The inaccessible bytes on each side of a guarded buffer: a whole number of pages of any size.
const GUARD: usize = 1 << 20;
/// How many freed buffers stay inaccessible.
const QUARANTINED: usize = 4096;
/// Fills memory that was never written. As a float it is a NaN.
const POISON: u8 = 0xff;

fn system_value(name: i32) -> usize {
    // SAFETY: the query has no preconditions.
    unsafe { libc::sysconf(name) as usize }
}

pub(crate) fn page_size() -> usize {
    system_value(libc::_SC_PAGESIZE)
}

pub(crate) fn physical() -> usize {
    system_value(libc::_SC_PHYS_PAGES) * page_size()
}

fn out_of_memory() -> Failure {
    Failure::new(hipError_t::hipErrorOutOfMemory, io::Error::last_os_error().to_string())
}

pub(crate) fn allocate(size: usize) -> Outcome<usize> {
    let layout =
        Layout::from_size_align(size, ALIGNMENT).map_err(|_| hipError_t::hipErrorOutOfMemory)?;
    // Zeroed, since safe code can download a graph's output before any replay has written it.
    // SAFETY: the runtime never asks for no bytes.
    let ptr = unsafe { alloc::alloc_zeroed(layout) };
    if ptr.is_null() { Err(out_of_memory()) } else { Ok(ptr.expose_provenance()) }
}

/// # Safety
///
/// The arguments must be those of one live result of [`allocate`].
pub(crate) unsafe fn free(address: usize, size: usize) {
    // SAFETY: this is the allocation's own layout.
    unsafe {
        alloc::dealloc(address as *mut u8, Layout::from_size_align_unchecked(size, ALIGNMENT))
    }
}

fn map(size: usize, protection: i32, flags: i32, descriptor: i32) -> Outcome<usize> {
    // SAFETY: the system picks the address, so no existing memory is touched.
    let ptr = unsafe { libc::mmap(std::ptr::null_mut(), size, protection, flags, descriptor, 0) };
    if ptr == libc::MAP_FAILED { Err(out_of_memory()) } else { Ok(ptr.expose_provenance()) }
}

/// Reserves addresses that nothing can touch yet.
pub(crate) fn reserve(size: usize) -> Outcome<usize> {
    map(size, libc::PROT_NONE, libc::MAP_PRIVATE | libc::MAP_ANONYMOUS | libc::MAP_NORESERVE, -1)
}

/// # Safety
///
/// The pages must be the caller's, and unused if they are being closed.
pub(crate) unsafe fn set_access(address: usize, size: usize, is_open: bool) -> Outcome {
    let protection = if is_open { libc::PROT_READ | libc::PROT_WRITE } else { libc::PROT_NONE };
    // SAFETY: passed on to the caller.
    if unsafe { libc::mprotect(address as *mut c_void, size, protection) } == 0 {
        Ok(())
    } else {
        Err(out_of_memory())
    }
}

/// # Safety
///
/// The pages must be the caller's, and never be used again.
pub(crate) unsafe fn unmap(address: usize, size: usize) {
    // SAFETY: passed on to the caller.
    unsafe { libc::munmap(address as *mut c_void, size) };
}

pub(crate) fn map_file(descriptor: i32, size: usize) -> Outcome<usize> {
    // SAFETY: the struct is plain data, and the call takes any number as a descriptor.
    let length = unsafe {
        let mut status = std::mem::zeroed();
        if libc::fstat(descriptor, &mut status) == 0 { status.st_size as usize } else { 0 }
    };
    if size == 0 || length < size {
        return Err(Failure::invalid(format!(
            "the descriptor has {length} bytes behind it, not {size}"
        )));
    }
    map(size, libc::PROT_READ | libc::PROT_WRITE, libc::MAP_SHARED, descriptor)
}

/// A buffer that ends exactly where its pages do, between two guards.
#[derive(Clone, Copy)]
struct Guarded {
    address: usize,
    size: usize,
    pages: usize,
    is_freed: bool,
}

/// By the start of the first guard, and the freed ones in order.
static GUARDED: Mutex<(BTreeMap<usize, Guarded>, VecDeque<usize>)> =
    Mutex::new((BTreeMap::new(), VecDeque::new()));

pub(crate) fn allocate_guarded(size: usize) -> Outcome<usize> {
    let pages =
        size.checked_next_multiple_of(page_size()).filter(|&pages| pages < isize::MAX as usize);
    let pages = pages.ok_or(hipError_t::hipErrorOutOfMemory)?;
    let start = reserve(pages + 2 * GUARD)?;
    let address = start + GUARD + pages - size;
    // SAFETY: the pages were just reserved.
    unsafe {
        set_access(start + GUARD, pages, true).inspect_err(|_| unmap(start, pages + 2 * GUARD))?;
        ((start + GUARD) as *mut u8).write_bytes(POISON, pages);
    }
    lock(&GUARDED).0.insert(start, Guarded { address, size, pages, is_freed: false });
    Ok(address)
}

/// # Safety
///
/// `address` must be one live result of [`allocate_guarded`].
pub(crate) unsafe fn free_guarded(address: usize) {
    let (all, freed) = &mut *lock(&GUARDED);
    let Some((&start, buffer)) = all.range_mut(..address).next_back() else { return };
    buffer.is_freed = true;
    freed.push_back(start);
    // SAFETY: the pages are this buffer's, and those of one that was freed before it.
    unsafe {
        libc::madvise((start + GUARD) as *mut c_void, buffer.pages, libc::MADV_DONTNEED);
        let _ = set_access(start + GUARD, buffer.pages, false);
        if freed.len() > QUARANTINED
            && let Some((start, oldest)) =
                freed.pop_front().and_then(|start| all.remove_entry(&start))
        {
            unmap(start, oldest.pages + 2 * GUARD);
        }
    }
}

/// What is at an address that a kernel could not touch.
pub(crate) fn explain(address: usize) -> String {
    let guarded = lock(&GUARDED);
    let near = guarded
        .0
        .range(..=address)
        .next_back()
        .filter(|(start, it)| address - **start < it.pages + 2 * GUARD);
    match near.map(|(_, buffer)| {
        (buffer.is_freed, address.wrapping_sub(buffer.address).cast_signed(), buffer.size)
    }) {
        Some((true, offset, size)) => {
            format!("used freed memory: byte {offset} of a buffer of {size} bytes")
        }
        Some((_, offset @ 0.., size)) => {
            format!("went past the end of a buffer: byte {offset} of {size}")
        }
        Some((_, offset, size)) => {
            format!("went before the start of a buffer: byte {offset} of {size}")
        }
        None => {
            format!("used the address {address:#x}, which is in no buffer, or overflowed its stack")
        }
    }
}
