//! A list that stays on the stack while it is short.

use std::mem::MaybeUninit;
use std::ops::{Deref, DerefMut};

/// Unlike `SmallVec` it has no `Drop` of its own, which would keep its elements' borrows alive to the
/// end of the scope.
pub(crate) struct InlineVec<T: Copy, const N: usize> {
    len: usize,
    inline: [MaybeUninit<T>; N],
    /// All the elements, once there are more than `N`.
    spilled: Vec<T>,
}

impl<T: Copy, const N: usize> InlineVec<T, N> {
    #[inline]
    pub(crate) fn new() -> Self {
        Self { len: 0, inline: [const { MaybeUninit::uninit() }; N], spilled: Vec::new() }
    }

    /// The length, without the test of where the elements are that a slice needs.
    #[inline]
    pub(crate) fn count(&self) -> usize {
        self.len
    }

    #[inline]
    pub(crate) fn push(&mut self, value: T) {
        match self.inline.get_mut(self.len) {
            Some(slot) => *slot = MaybeUninit::new(value),
            None => self.spill(value),
        }
        self.len += 1;
    }

    /// [`push`](Self::push), for a large value where the length is not a constant. It is made in its
    /// slot, and not copied there from the stack.
    #[inline(always)]
    pub(crate) fn push_with(&mut self, make: impl FnOnce() -> T) {
        match self.inline.get_mut(self.len) {
            Some(slot) => *slot = MaybeUninit::new(make()),
            None => self.spill(make()),
        }
        self.len += 1;
    }

    /// Adds `count` copies of a value, and gives them.
    #[inline(always)]
    pub(crate) fn extend_with(&mut self, count: usize, value: T) -> &mut [T] {
        let start = self.len;
        match self.inline.get_mut(start..start + count) {
            Some(slots) => {
                slots.fill(MaybeUninit::new(value));
                self.len += count;
            }
            None => (0..count).for_each(|_| self.push(value)),
        }
        &mut self[start..]
    }

    #[cold]
    fn spill(&mut self, value: T) {
        if self.len == N {
            self.spilled = self.to_vec();
        }
        self.spilled.push(value);
    }
}

impl<T: Copy, const N: usize> Deref for InlineVec<T, N> {
    type Target = [T];

    #[inline]
    fn deref(&self) -> &[T] {
        if self.len > N {
            return &self.spilled;
        }
        // SAFETY: the first `len` slots have been written.
        unsafe { std::slice::from_raw_parts(self.inline.as_ptr().cast(), self.len) }
    }
}

impl<T: Copy, const N: usize> DerefMut for InlineVec<T, N> {
    #[inline]
    fn deref_mut(&mut self) -> &mut [T] {
        if self.len > N {
            return &mut self.spilled;
        }
        // SAFETY: the first `len` slots have been written.
        unsafe { std::slice::from_raw_parts_mut(self.inline.as_mut_ptr().cast(), self.len) }
    }
}
