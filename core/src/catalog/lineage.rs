//! The catalogs that a runtime had before it was patched, so that their ids go on working.

use std::sync::Arc;

use super::Catalog;
use crate::{Id, Kind};

/// The keys of an earlier catalog's names, by kind and then by index.
type Keys = [Box<[u64]>; Kind::COUNT];

/// It has one entry for each set of names, however many patches there have been.
#[derive(Clone, Debug, Default)]
pub struct Lineage(Vec<(u32, Arc<Keys>)>);

impl Lineage {
    /// The lineage of `new`, which replaces `old`, whose lineage this is.
    #[must_use]
    pub fn extended(&self, old: &Catalog, new: &Catalog) -> Self {
        let keys =
            old.names.each_ref().map(|names| (0..names.len()).map(|at| names.key(at)).collect());
        let earlier = self.0.iter().filter(|it| it.0 != old.stamp).cloned();
        Self(earlier.chain([(old.stamp, Arc::new(keys))]).filter(|it| it.0 != new.stamp).collect())
    }

    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Today's id for one of an earlier catalog. Any other id comes back as it is, to be judged as ever.
    #[inline(always)]
    pub fn current<I: Id>(&self, catalog: &Catalog, id: I) -> I {
        if id.stamp() == catalog.stamp { id } else { self.look_up(catalog, id).unwrap_or(id) }
    }

    #[cold]
    fn look_up<I: Id>(&self, catalog: &Catalog, id: I) -> Option<I> {
        let (_, keys) = self.0.iter().find(|it| it.0 == id.stamp())?;
        let index = catalog.names_of::<I>().find_key(*keys[I::KIND as usize].get(id.index())?)?;
        Some(catalog.id(index))
    }
}
