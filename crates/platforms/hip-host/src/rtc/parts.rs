//! Shares a large source's kernels among several runs of the compiler, one for each core.
//!
//! Each *part* has the whole source, and the entries of some kernels. The first also has all else that
//! an image exports. The others keep private copies of the functions and the built-in variables that they
//! use, so a source is split only if no kernel could tell two copies apart.

use super::edit::Dialect;
use super::listing::Listing;
use crate::exec::cores;

/// The least unoptimised code for a part. Optimising this takes about as long as parsing the source.
const BYTES_PER_PART: u64 = 16 << 10;

/// How many parts a source is best compiled in.
pub(super) fn count(listing: &Listing, dialect: Dialect) -> usize {
    // clang++ has no flag that makes the copies private.
    if dialect.is_clang || listing.has_shared_state || listing.may_run_at_load {
        return 1;
    }
    let bytes = listing.inlined_sizes.iter().map(|&size| size.min(BYTES_PER_PART)).sum::<u64>();
    ((bytes / BYTES_PER_PART) as usize).clamp(1, cores())
}
