//! Launches a kernel that judges factors, and returns what it reports. `report.hip` has the other side.

use bytemuck::{Pod, Zeroable};
use hip_core::{Access, DevicePtr, Result};
use hip_launch::LaunchConfig;

use super::{Kernel, cores_for, row_of};
use crate::failure::{IN_BATCH, error_of};
use crate::handle::HipSolver;
use crate::matrices::Matrices;

/// How many pivots a block takes at a time. As many neighbours in a column fill a memory transaction.
pub(super) const PIVOTS: usize = 8;
pub(super) const THREADS: usize = 256;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Report {
    progress: usize,
    word: usize,
    doubt: usize,
    flags: u64,
}

impl Report {
    pub(super) fn is_deferred(&self) -> bool {
        self.doubt == 0
    }
}

/// What is known of factors that have not failed.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Verdict {
    Good,
    /// A pivot has lost half of its digits, so the matrix may well be singular.
    Doubtful,
    /// The next wait returns any failure.
    Deferred,
}

impl HipSolver {
    /// Whether a call returns its own failure.
    pub(crate) fn can_wait(&self) -> bool {
        !(self.defers_errors || self.stream().is_capturing())
    }

    /// A row of up to so many blocks, whose threads share sums of up to `terms` elements of `matrices`.
    pub(super) fn summing(
        &self,
        matrices: Matrices<'_>,
        blocks: usize,
        terms: usize,
    ) -> LaunchConfig {
        match self.inner.rules.is_cpu {
            true => row_of(blocks.min(cores_for(matrices)), 1),
            false => row_of(blocks, terms.next_power_of_two().clamp(32, THREADS)),
        }
    }

    /// Waits for the kernel, and returns its first failure. In a capture, or if errors are deferred, it
    /// leaves that to the next wait.
    ///
    /// # Safety
    ///
    /// As for `launch`, but that the report's memory need not be among the accesses.
    pub(super) unsafe fn judge<'a, Job: Pod>(
        &self,
        (kernel, factors): (Kernel, Matrices<'_>),
        config: LaunchConfig,
        accesses: impl IntoIterator<Item = Access<'a>>,
        job: impl FnOnce(Report) -> Job,
    ) -> Result<Verdict> {
        let stream = self.stream();
        let mut words =
            self.can_wait().then(|| stream.context().alloc_pinned::<u64>(2)).transpose()?;
        let own = words.as_mut().map(|words| words.write_access());
        let progress = self.inner.kernels.progress.shared_write_access()?;
        let (word, doubt) = match own.map(|own| own.ptr().expose_provenance()) {
            Some(first) => (first, first + size_of::<u64>()),
            None => (stream.kernel_error_word(error_of)?, 0),
        };
        let flags = if factors.batch > 1 { IN_BATCH } else { 0 };
        let job = job(Report { progress: progress.ptr().expose_provenance(), word, doubt, flags });
        #[expect(clippy::map_identity, reason = "it shortens their lifetime to that of `words`")]
        let accesses = accesses.into_iter().map(|it| -> Access<'_> { it });
        let accesses = accesses.chain([progress]).chain(own);
        // SAFETY: passed on to the caller. A stream's error word lasts as long as its context.
        unsafe { self.launch((kernel, factors.kind), config, accesses, &job) }?;

        let Some(words) = words else { return Ok(Verdict::Deferred) };
        stream.synchronize()?;
        words.with_slice(|words| match *words {
            [0, 0] => Ok(Verdict::Good),
            [0, _] => Ok(Verdict::Doubtful),
            _ => Err(error_of(words[0])),
        })?
    }
}
