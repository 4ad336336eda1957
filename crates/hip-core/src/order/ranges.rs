//! Disjoint byte ranges, each with the count of the submission that used it last.

use std::ops::Range;

use smallvec::SmallVec;

/// How many separate ranges one stream can have pending in one resource. Past that, neighbours are
/// joined with the gap between them, which can cost a needless wait but never loses one.
pub(super) const MAX_RANGES: usize = 1 << 16;

#[derive(Clone, Copy)]
struct Span {
    start: usize,
    end: usize,
    count: u64,
}

/// Sorted by address.
#[derive(Default)]
pub(super) struct Ranges(SmallVec<[Span; 2]>);

impl Ranges {
    pub(super) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = (Range<usize>, u64)> + Clone {
        self.0.iter().map(|span| (span.start..span.end, span.count))
    }

    /// The indices of the spans that share a byte with `range`.
    #[inline]
    fn overlapping(&self, range: &Range<usize>) -> Range<usize> {
        let first = self.0.partition_point(|span| span.end <= range.start);
        first..first + self.0[first..].partition_point(|span| span.start < range.end)
    }

    /// Whether `range` takes in every span.
    pub(super) fn lie_within(&self, range: &Range<usize>) -> bool {
        self.0.first().is_none_or(|first| range.start <= first.start)
            && self.0.last().is_none_or(|last| last.end <= range.end)
    }

    /// The highest count of any byte in `range`.
    pub(super) fn latest_in(&self, range: &Range<usize>) -> Option<u64> {
        self.0[self.overlapping(range)].iter().map(|span| span.count).max()
    }

    /// Gives `range` a count that no span exceeds. Spans up to the count `completed` may go.
    pub(super) fn set(&mut self, range: &Range<usize>, count: u64, completed: u64) {
        let new = Span { start: range.start, end: range.end, count };
        let overlapping = self.overlapping(range);
        if let [same] = &mut self.0[overlapping]
            && range.start <= same.start
            && same.end <= range.end
        {
            *same = new;
            return;
        }
        // A new range in the middle of an old one adds two spans.
        if self.0.len() + 2 > self.0.capacity() && self.0.spilled() {
            self.compact(completed);
        }
        let index = self.remove(range);
        match index.checked_sub(1).map(|before| &mut self.0[before]) {
            Some(before) if before.end == new.start && before.count == count => {
                before.end = new.end
            }
            _ => self.0.insert(index, new),
        }
    }

    /// Gives `count` to each byte of `range` that has a lower one.
    pub(super) fn raise(&mut self, range: &Range<usize>, count: u64, completed: u64) {
        let overlapping = self.0[self.overlapping(range)].iter();
        let later: Vec<_> = overlapping.filter(|span| span.count > count).copied().collect();
        self.set(range, count, completed);
        for span in later {
            self.set(&(span.start..span.end), span.count, completed);
        }
    }

    /// Forgets the bytes of `range`, and gives the index at which a span of them would go.
    pub(super) fn remove(&mut self, range: &Range<usize>) -> usize {
        let Range { start: mut first, end: mut last } = self.overlapping(range);
        if first == last {
            return first;
        }
        let head = self.0[first];
        if head.start < range.start {
            self.0[first].end = range.start;
            first += 1;
            if head.end > range.end {
                self.0.insert(first, Span { start: range.end, ..head });
                return first;
            }
        }
        if first < last && self.0[last - 1].end > range.end {
            last -= 1;
            self.0[last].start = range.end;
        }
        self.0.drain(first..last);
        first
    }

    /// Drops the spans that are complete, and leaves room for as many again as remain, so that this
    /// costs a constant for each span added.
    fn compact(&mut self, completed: u64) {
        self.0.retain(|span| span.count > completed);
        if self.0.len() > MAX_RANGES {
            let join = |pair: &[Span]| Span {
                start: pair[0].start,
                end: pair[pair.len() - 1].end,
                count: pair[0].count.max(pair[pair.len() - 1].count),
            };
            self.0 = self.0.chunks(2).map(join).collect();
        }
        self.0.reserve_exact(self.0.len() + 2);
    }
}
