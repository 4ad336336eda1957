//! How large a new segment is, and how far the segments may outgrow what is live.
//!
//! The fractions come from replaying requests of changing lengths, as in the `memory` benchmark.

use super::ALIGNMENT;
use super::segments::Sizes;

/// What the drivers round an allocation to.
const PAGE: usize = 2 << 20;
/// Less than this is not worth the stall of giving it back.
const SMALLEST_EXCESS: usize = 32 << 20;
/// The most blocks that a new segment is sized for.
const MAX_BLOCKS_PER_SEGMENT: usize = 32;

/// What the workload has needed since the last trim.
#[derive(Default)]
pub(super) struct Growth {
    peak_live: usize,
    /// The bytes given back since the peak last rose.
    given_back: usize,
    /// Whether requests have outgrown any segment.
    sizes_change: bool,
}

impl Growth {
    #[inline]
    pub(super) fn note_live(&mut self, live: usize) {
        if live > self.peak_live {
            self.peak_live = live;
            self.given_back = 0;
        }
    }

    pub(super) fn note_given_back(&mut self, bytes: usize) {
        self.given_back = self.given_back.saturating_add(bytes);
        self.sizes_change |= bytes > 0;
    }

    /// How much may be reserved, when `live` bytes are about to be, before segments are given back.
    ///
    /// It rises with what has been given back at this peak, so that a repeated step which needs
    /// more room comes to rest, and does not free and allocate for ever.
    pub(super) fn allowance(&self, live: usize) -> usize {
        let (peak, given_back) =
            if live > self.peak_live { (live, 0) } else { (self.peak_live, self.given_back) };
        peak.saturating_add((peak / 8).max(SMALLEST_EXCESS)).saturating_add(given_back / 8)
    }

    /// Whether a block should get a segment of its own, and not a corner of one of `segment_size`.
    ///
    /// A small block that lives long keeps a huge segment from being given back. That matters only
    /// where requests outgrow their segments, and is worth only a quarter more than the peak.
    #[inline]
    pub(super) fn should_spare(&self, segment_size: usize, size: usize, sizes: Sizes) -> bool {
        self.sizes_change
            && segment_size / 4 > size
            && segment_size > self.peak_live / 4
            && sizes.reserved + size <= self.peak_live + self.peak_live / 4
    }
}

/// The size of a new segment for a block of `size` bytes.
///
/// It has room for several such blocks if that wastes less of its last page, as long as those
/// that are not yet asked for take at most `spare` bytes.
pub(super) fn segment_size(size: usize, spare: usize) -> usize {
    let size = size.next_multiple_of(ALIGNMENT);
    let most = (1 + spare / size).min(MAX_BLOCKS_PER_SEGMENT);
    let waste_in_256ths = |total: &usize| (total.next_multiple_of(PAGE) - total) * 256 / total;
    let total = (1..=most).map(|count| count * size).min_by_key(waste_in_256ths).unwrap_or(size);
    // A little room lets a slightly larger block, or two halves that were rounded up, fit later.
    let step = 1 << (total / 128).clamp(ALIGNMENT, PAGE).ilog2();
    total.next_multiple_of(step)
}

#[cfg(test)]
mod tests {
    use super::{PAGE, segment_size};

    #[test]
    fn a_segment_for_one_block_is_rounded_by_under_one_percent() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..10_000 {
            let doublings = random.u32(21..40);
            let size = random.usize(1 << 20..1 << doublings);
            assert!((size..size + size / 100).contains(&segment_size(size, 0)), "{size}");
        }
    }

    #[test]
    fn spare_room_goes_to_filling_the_last_page() {
        let size = 12 * PAGE + PAGE / 4;
        assert_eq!(segment_size(size, 3 * size), 4 * size);
        assert_eq!(segment_size(16 * PAGE, usize::MAX / 2), 16 * PAGE);
    }
}
