//! Large blocks: pieces of segments, chosen by best fit, split and joined again.
//!
//! A *segment* is one `hipMalloc`. Its pieces cover it without a gap, and each knows its neighbours.
//! This module makes no runtime call, so it is tested against a model.
//!
//! ```text
//! a new segment     [              free              ]
//! take a, b         [   a   |   b   |      free      ]
//! give a back       [ free  |   b   |      free      ]   a's unfinished uses stay with its bytes
//! give b back       [              free              ]   joined, with the uses of both
//! take c            [     c     |        free        ]   c inherits a's, and a part of b's
//! ```
//!
//! Invariants: no two free pieces are neighbours; each free piece is in `free`; and every unfinished
//! use of a free byte is in its piece's `pending`.

use std::collections::BTreeMap;
use std::ops::Range;

use super::ALIGNMENT;
use super::pending::{PendingUses, Requester, Tolerance};
use super::size_class::LARGEST_SMALL;
use crate::order::{Driver, Point, Uses};

/// How many free pieces a search looks at, so that its cost is bounded.
const MAX_CANDIDATES: usize = 64;

pub(super) struct Segments<D: Driver> {
    /// By id. Those of the ids in `vacant` mean nothing.
    pieces: Vec<Piece<D>>,
    vacant: Vec<usize>,
    /// The free pieces' ids.
    free: BTreeMap<Key, usize>,
    /// Otherwise a block is always a whole segment.
    can_split: bool,
    pub(super) sizes: Sizes,
}

/// Sorts by size and then address, in one comparison.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Key(u128);

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(super) struct Sizes {
    /// The bytes of all segments.
    pub(super) reserved: usize,
    /// Those in blocks.
    pub(super) live: usize,
    /// Those of segments with no block in them.
    pub(super) unused: usize,
}

struct Piece<D: Driver> {
    addresses: Range<usize>,
    segment_size: usize,
    before: Option<usize>,
    after: Option<usize>,
    /// The requester that has it, unless it is free.
    owner: Option<usize>,
    pending: PendingUses<D>,
}

/// Where a block could go.
#[derive(Clone, Copy)]
pub(super) struct Place {
    id: usize,
    address: usize,
    pub(super) segment_size: usize,
}

/// A piece that has been handed out, with the uses that its owner must inherit.
pub(super) struct Taken<D: Driver> {
    pub(super) id: usize,
    pub(super) addresses: Range<usize>,
    pub(super) pending: PendingUses<D>,
}

/// A segment that has been taken out, to be freed once these uses are done.
pub(super) struct Removed<D: Driver> {
    pub(super) addresses: Range<usize>,
    pub(super) after: Vec<Point<D>>,
}

impl Key {
    fn new(size: usize, address: usize) -> Self {
        Self((size as u128) << 64 | address as u128)
    }
}

impl<D: Driver> Piece<D> {
    fn is_whole_segment(&self) -> bool {
        self.addresses.len() == self.segment_size
    }

    fn key(&self) -> Key {
        Key::new(self.addresses.len(), self.addresses.start)
    }

    fn needs_no_wait(&self, requester: &Requester<'_, D>) -> bool {
        let all = &self.addresses;
        self.pending.first_fit(all, all.len(), requester, Tolerance::NoWait).is_some()
    }
}

impl<D: Driver> Segments<D> {
    pub(super) fn new(can_split: bool) -> Self {
        Self {
            pieces: Vec::new(),
            vacant: Vec::new(),
            free: BTreeMap::new(),
            can_split,
            sizes: Sizes::default(),
        }
    }

    pub(super) fn can_split(&self) -> bool {
        self.can_split
    }

    /// Adds a new segment, all free, and gives its start.
    pub(super) fn add(&mut self, addresses: Range<usize>) -> Place {
        let address = addresses.start;
        let segment_size = addresses.len();
        let pending = PendingUses::new();
        let whole =
            Piece { addresses, segment_size, before: None, after: None, owner: None, pending };
        let id = self.store(whole);
        self.sizes.reserved += segment_size;
        self.list_as_free(id);
        Place { id, address, segment_size }
    }

    /// The free pieces that can hold `size` bytes, the smallest first.
    fn candidates(&self, size: usize) -> impl Iterator<Item = usize> {
        let largest = if self.can_split { usize::MAX } else { size + size / 4 };
        let last = Key::new(largest, usize::MAX);
        let fitting =
            self.free.range(Key::new(size, 0)..).take_while(move |&(&key, _)| key <= last);
        fitting.map(|(_, &id)| id).take(MAX_CANDIDATES)
    }

    /// The best fit for `size` bytes, among those whose uses the requester tolerates.
    pub(super) fn find(
        &self,
        size: usize,
        requester: &Requester<'_, D>,
        tolerance: Tolerance,
    ) -> Option<Place> {
        self.candidates(size).find_map(|id| {
            let Piece { addresses, pending, segment_size, .. } = &self.pieces[id];
            let size = if self.can_split { size } else { addresses.len() };
            let address = pending.first_fit(addresses, size, requester, tolerance)?;
            Some(Place { id, address, segment_size: *segment_size })
        })
    }

    /// The unfinished uses of the pieces that [`find`](Self::find) looks at.
    pub(super) fn obstacles(&self, size: usize) -> Vec<Point<D>> {
        self.candidates(size).flat_map(|id| self.pieces[id].pending.points()).collect()
    }

    /// Hands out `size` bytes at a place that was just found for them.
    pub(super) fn take(&mut self, place: Place, size: usize, owner: usize) -> Taken<D> {
        let mut id = place.id;
        self.unlist(id);
        if place.address > self.pieces[id].addresses.start {
            let skipped = id;
            id = self.split(skipped, place.address);
            self.list_as_free(skipped);
        }
        let end = place.address + size.next_multiple_of(ALIGNMENT);
        // A rest that no large block fits in stays with this one, if it adds under 1%.
        let negligible = (size / 128).min(LARGEST_SMALL);
        if self.can_split && end + negligible < self.pieces[id].addresses.end {
            let rest = self.split(id, end);
            self.list_as_free(rest);
        }
        let piece = &mut self.pieces[id];
        piece.owner = Some(owner);
        self.sizes.live += piece.addresses.len();
        let pending = std::mem::replace(&mut piece.pending, PendingUses::new());
        Taken { id, addresses: piece.addresses.clone(), pending }
    }

    /// Frees a piece, and moves the unfinished uses in its list here.
    pub(super) fn give_back(&mut self, mut id: usize, uses: &Uses<D>) {
        let piece = &mut self.pieces[id];
        let owner = piece.owner.take().expect("a piece is given back once");
        piece.pending = PendingUses::take_from(uses, piece.addresses.start, owner);
        self.sizes.live -= piece.addresses.len();
        let Piece { before, after, .. } = *piece;
        if let Some(after) = after.filter(|&after| self.is_free(after)) {
            self.unlist(after);
            self.join(id, after);
        }
        if let Some(before) = before.filter(|&before| self.is_free(before)) {
            self.unlist(before);
            self.join(before, id);
            id = before;
        }
        self.list_as_free(id);
    }

    /// Takes out segments with no block in them, the largest first, for as long as `is_wanted`,
    /// which gets the sizes so far. With a requester, it leaves those that other streams still use.
    pub(super) fn remove_unused(
        &mut self,
        smaller_than: usize,
        requester: Option<&Requester<'_, D>>,
        is_wanted: impl Fn(Sizes) -> bool,
    ) -> Vec<Removed<D>> {
        if self.sizes.unused == 0 || !is_wanted(self.sizes) {
            return Vec::new();
        }
        let is_removable = |&id: &usize| {
            let piece = &self.pieces[id];
            piece.is_whole_segment() && requester.is_none_or(|it| piece.needs_no_wait(it))
        };
        let smaller = self.free.range(..Key::new(smaller_than, 0)).rev().map(|(_, &id)| id);
        let ids: Vec<_> = smaller.filter(is_removable).collect();
        let remove = |id| {
            is_wanted(self.sizes).then(|| {
                self.unlist(id);
                let addresses = self.pieces[id].addresses.clone();
                self.sizes.reserved -= addresses.len();
                Removed { addresses, after: self.discard(id).points().collect() }
            })
        };
        ids.into_iter().map_while(remove).collect()
    }

    /// The size of a live piece's segment, if the piece starts it, nothing else lives in it, and
    /// the requester comes after every use of the rest.
    pub(super) fn sole_segment(&self, id: usize, requester: &Requester<'_, D>) -> Option<usize> {
        let piece = &self.pieces[id];
        let rest_is_spare = piece.after.is_none_or(|after| {
            let rest = &self.pieces[after];
            rest.owner.is_none() && rest.after.is_none() && rest.needs_no_wait(requester)
        });
        (piece.before.is_none() && rest_is_spare).then_some(piece.segment_size)
    }

    /// Forgets the segment of a piece for which [`sole_segment`](Self::sole_segment) holds.
    pub(super) fn forget_segment(&mut self, id: usize) {
        let piece = &self.pieces[id];
        self.sizes.live -= piece.addresses.len();
        self.sizes.reserved -= piece.segment_size;
        if let Some(rest) = piece.after {
            self.unlist(rest);
            self.discard(rest);
        }
        self.discard(id);
    }

    /// The address of the segment that a piece is in.
    pub(super) fn segment_start(&self, id: usize) -> usize {
        let earlier = std::iter::successors(Some(id), |&id| self.pieces[id].before);
        self.pieces[earlier.last().unwrap_or(id)].addresses.start
    }

    fn is_free(&self, id: usize) -> bool {
        self.pieces[id].owner.is_none()
    }

    /// Cuts an unlisted piece at `address`, and gives the id of the upper part.
    fn split(&mut self, id: usize, address: usize) -> usize {
        let lower = &mut self.pieces[id];
        let below = lower.pending.split_below(address);
        let after = lower.after;
        let upper = Piece {
            addresses: address..lower.addresses.end,
            segment_size: lower.segment_size,
            before: Some(id),
            after,
            owner: None,
            pending: std::mem::replace(&mut lower.pending, below),
        };
        lower.addresses.end = address;
        let upper = self.store(upper);
        self.pieces[id].after = Some(upper);
        if let Some(after) = after {
            self.pieces[after].before = Some(upper);
        }
        upper
    }

    /// Makes two unlisted neighbours one, under the id of the lower.
    fn join(&mut self, lower: usize, upper: usize) {
        let Piece { addresses: Range { end, .. }, after, .. } = self.pieces[upper];
        let pending = self.discard(upper);
        let joined = &mut self.pieces[lower];
        joined.addresses.end = end;
        joined.after = after;
        joined.pending.join(pending);
        if let Some(after) = after {
            self.pieces[after].before = Some(lower);
        }
    }

    fn list_as_free(&mut self, id: usize) {
        let piece = &self.pieces[id];
        self.free.insert(piece.key(), id);
        if piece.is_whole_segment() {
            self.sizes.unused += piece.segment_size;
        }
    }

    fn unlist(&mut self, id: usize) {
        let piece = &self.pieces[id];
        let listed = self.free.remove(&piece.key());
        debug_assert_eq!(listed, Some(id));
        if piece.is_whole_segment() {
            self.sizes.unused -= piece.segment_size;
        }
    }

    fn store(&mut self, piece: Piece<D>) -> usize {
        let Some(id) = self.vacant.pop() else {
            self.pieces.push(piece);
            return self.pieces.len() - 1;
        };
        self.pieces[id] = piece;
        id
    }

    fn discard(&mut self, id: usize) -> PendingUses<D> {
        self.vacant.push(id);
        std::mem::replace(&mut self.pieces[id].pending, PendingUses::new())
    }
}
