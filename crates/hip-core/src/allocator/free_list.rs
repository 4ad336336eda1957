//! Free blocks by size class. A free block keeps its list of uses, so its reuse is safe at once.

use std::collections::VecDeque;
use std::sync::Arc;

use crate::resource::Resource;
use crate::sync::{Rank, SpinMutex};

pub(crate) struct FreeList(SpinMutex<Blocks>);

#[derive(Default)]
struct Blocks {
    /// The longest unused of each class comes first.
    by_class: Vec<VecDeque<Arc<Resource>>>,
    contents: Contents,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Contents {
    pub(super) blocks: usize,
    pub(super) bytes: usize,
}

impl FreeList {
    pub(super) fn new() -> Self {
        Self(SpinMutex::new(Rank::FreeList, Blocks::default()))
    }

    #[inline]
    pub(super) fn put(&self, class: usize, block: Arc<Resource>) {
        let mut blocks = self.0.lock();
        if blocks.by_class.len() <= class {
            blocks.by_class.resize_with(class + 1, VecDeque::new);
        }
        blocks.contents.blocks += 1;
        blocks.contents.bytes += block.size;
        blocks.by_class[class].push_back(block);
    }

    #[inline]
    fn take(
        &self,
        class: usize,
        pick: impl FnOnce(&mut VecDeque<Arc<Resource>>) -> Option<Arc<Resource>>,
    ) -> Option<Arc<Resource>> {
        let mut blocks = self.0.lock();
        let block = pick(blocks.by_class.get_mut(class)?)?;
        blocks.contents.blocks -= 1;
        blocks.contents.bytes -= block.size;
        Some(block)
    }

    /// The block of this class that was freed last.
    #[inline]
    pub(super) fn take_latest(&self, class: usize) -> Option<Arc<Resource>> {
        self.take(class, VecDeque::pop_back)
    }

    /// The block of this class that was freed last, if its uses are known to be done.
    pub(super) fn take_latest_if_idle(&self, class: usize) -> Option<Arc<Resource>> {
        self.take(class, |blocks| {
            let is_idle = blocks.back()?.uses.blockers(true).is_empty();
            if is_idle { blocks.pop_back() } else { None }
        })
    }

    /// The block of this class that was freed first, if the device says that its uses are done.
    pub(super) fn take_oldest_if_idle(&self, class: usize) -> Option<Arc<Resource>> {
        let block = self.take(class, VecDeque::pop_front)?;
        let users = block.uses.blockers(true);
        if users.iter().all(|user| block.device.report(user.poll()) == Some(true)) {
            return Some(block);
        }
        self.put(class, block);
        None
    }

    /// Every block, by class.
    pub(super) fn take_all(&self) -> Vec<VecDeque<Arc<Resource>>> {
        std::mem::take(&mut *self.0.lock()).by_class
    }

    pub(super) fn contents(&self) -> Contents {
        self.0.lock().contents
    }
}
