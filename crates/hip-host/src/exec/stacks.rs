//! Fibers' stacks, which are kept for the next launch.

use std::sync::Mutex;

use hip_platform::{Outcome, lock};

use crate::memory;

/// Twice the private memory that AMD gives a thread. Pages that are never touched cost nothing.
const STACK: usize = 256 << 10;
/// How many sets wait for reuse, besides one for each core.
const SPARE_SETS: usize = 4;

pub(super) struct Stacks(Option<Set>);

struct Set {
    start: usize,
    count: usize,
    /// Each stack has a guard page, and not only the first. That costs two mappings a stack.
    is_guarded: bool,
}

static FREE: Mutex<Vec<Set>> = Mutex::new(Vec::new());

impl Stacks {
    pub(super) fn take(count: usize, is_guarded: bool) -> Outcome<Self> {
        let mut free = lock(&FREE);
        if let Some(index) =
            free.iter().rposition(|set| set.count >= count && set.is_guarded == is_guarded)
        {
            return Ok(Self(Some(free.remove(index))));
        }
        drop(free);
        let (set, page) = (
            Set { start: memory::reserve(count * STACK)?, count, is_guarded },
            memory::page_size(),
        );
        // SAFETY: the pages were just reserved.
        unsafe {
            libc::madvise(set.start as *mut _, count * STACK, libc::MADV_NOHUGEPAGE);
            let open = if is_guarded { STACK } else { count * STACK };
            (set.start..set.start + count * STACK)
                .step_by(open)
                .try_for_each(|start| memory::set_access(start + page, open - page, true))?;
        }
        Ok(Self(Some(set)))
    }

    /// The stack pointer of a function that has just been called on the `index`th stack.
    pub(super) fn top(&self, index: usize) -> usize {
        // Staggered, so that the stacks' hot ends do not all fall in one set of the cache.
        let top =
            self.0.as_ref().map_or(0, |set| set.start) + (index + 1) * STACK - index % 509 * 192;
        if cfg!(target_arch = "x86_64") { top - size_of::<usize>() } else { top }
    }
}

impl Drop for Stacks {
    fn drop(&mut self) {
        let mut free = lock(&FREE);
        free.extend(self.0.take());
        if free.len() > super::cores() + SPARE_SETS {
            free.remove(0);
        }
    }
}

impl Drop for Set {
    fn drop(&mut self) {
        // SAFETY: no fiber is on these stacks any more.
        unsafe { memory::unmap(self.start, self.count * STACK) };
    }
}
