//! The handle of each stable id.

use abilium_core::StableId;
use hecs::Entity;
use rustc_hash::FxHashMap;

/// Ids are given out in order, so neighbours share a page, and the table of pages stays in the cache.
const PAGE: usize = 32;

#[derive(Default)]
pub(crate) struct Directory {
    pages: FxHashMap<u64, Box<[Option<Entity>; PAGE]>>,
    pub len: usize,
}

#[inline(always)]
fn page_and_line(id: StableId) -> (u64, usize) {
    (id.to_bits() / PAGE as u64, id.to_bits() as usize % PAGE)
}

impl Directory {
    #[inline(always)]
    pub fn entry(&self, id: StableId) -> Option<&Option<Entity>> {
        let (page, line) = page_and_line(id);
        self.pages.get(&page).map(|page| &page[line])
    }

    pub fn insert(&mut self, id: StableId, entity: Entity) {
        let (page, line) = page_and_line(id);
        self.len +=
            usize::from(self.pages.entry(page).or_default()[line].replace(entity).is_none());
    }

    pub fn remove(&mut self, id: StableId) {
        let (number, line) = page_and_line(id);
        let Some(page) = self.pages.get_mut(&number) else { return };
        self.len -= usize::from(page[line].take().is_some());
        if page.iter().all(Option::is_none) {
            self.pages.remove(&number);
        }
        // `any` takes the first page, which is far to seek in a table that is nearly empty.
        if self.pages.capacity() > 1024 + 16 * self.pages.len() {
            self.pages.shrink_to(2 * self.pages.len());
        }
    }

    pub fn any(&self) -> Option<Entity> {
        self.pages.values().next()?.iter().find_map(|entity| *entity)
    }
}
