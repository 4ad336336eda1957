//! The sizes that small and pinned blocks are rounded to.

/// Every allocation starts at a multiple of this.
pub(crate) const ALIGNMENT: usize = 256;
/// A larger block is a piece of a segment, and has no class.
pub(super) const LARGEST_SMALL: usize = 1 << 20;

/// One of four sizes in each doubling, which waste less than a fifth of a block.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) struct SizeClass {
    pub(super) index: usize,
    pub(super) size: usize,
}

impl SizeClass {
    /// The smallest class that holds `size` bytes.
    #[inline]
    pub(super) fn of(size: usize) -> Self {
        if size <= ALIGNMENT {
            return Self { index: 0, size: ALIGNMENT };
        }
        let shift = (size - 1).ilog2() - 2;
        let steps = ((size - 1) >> shift) + 1;
        let doublings = (shift + 2 - ALIGNMENT.ilog2()) as usize;
        Self { index: doublings * 4 + steps - 4, size: steps << shift }
    }
}

#[cfg(test)]
mod tests {
    use super::SizeClass;

    #[test]
    fn classes_rise_by_one_and_waste_at_most_a_quarter() {
        let mut previous = SizeClass::of(1);
        while previous.size < 1 << 50 {
            let size = previous.size + 1;
            let class = SizeClass::of(size);
            assert_eq!(class.index, previous.index + 1);
            assert!(size <= class.size && class.size <= size + size / 4, "{size} became {class:?}");
            assert_eq!(SizeClass::of(class.size), class);
            previous = class;
        }
    }
}
