//! Values filed by stable id and by region, in a form that a checkpoint can copy for nothing.

use abilium_core::{Region, StableId};
use archery::ArcTK;
use rustc_hash::FxBuildHasher;

/// A hash map whose clones share what they have not changed.
pub type SharedMap<K, V> = rpds::HashTrieMap<K, V, ArcTK, FxBuildHasher>;

/// At most one value for each id, each in one region. Work on a region costs what that region holds.
#[derive(Clone)]
pub struct Filed<V> {
    region_of: SharedMap<StableId, Region>,
    by_region: SharedMap<Region, rpds::RedBlackTreeMap<StableId, V, ArcTK>>,
}

impl<V> Default for Filed<V> {
    fn default() -> Self {
        Self { region_of: SharedMap::default(), by_region: SharedMap::default() }
    }
}

impl<V: Clone> Filed<V> {
    pub fn is_empty(&self) -> bool {
        self.region_of.is_empty()
    }

    pub fn get(&self, id: StableId) -> Option<(Region, &V)> {
        let region = *self.region_of.get(&id)?;
        Some((region, self.by_region.get(&region)?.get(&id)?))
    }

    /// Files a value, in place of any that the id had in any region.
    pub fn insert(&mut self, region: Region, id: StableId, value: V) {
        let before = self.region_of.get(&id).copied();
        if before != Some(region) {
            if before.is_some() {
                self.remove(id);
            }
            self.region_of.insert_mut(id, region);
        }
        match self.by_region.get_mut(&region) {
            Some(values) => values.insert_mut(id, value),
            None => self.by_region.insert_mut(region, [(id, value)].into_iter().collect()),
        }
    }

    pub fn remove(&mut self, id: StableId) -> Option<V> {
        let region = *self.region_of.get(&id)?;
        self.region_of.remove_mut(&id);
        let values = self.by_region.get_mut(&region)?;
        let removed = values.get(&id).cloned();
        values.remove_mut(&id);
        if values.is_empty() {
            self.by_region.remove_mut(&region);
        }
        removed
    }

    /// One region's values, in id order.
    pub fn of(&self, region: Region) -> impl Iterator<Item = (StableId, &V)> {
        let values = self.by_region.get(&region).into_iter().flat_map(|values| values.iter());
        values.map(|(id, value)| (*id, value))
    }

    /// Makes the region of an id's value count as changed.
    pub fn touch(&mut self, id: StableId) {
        if let Some((region, value)) = self.get(id).map(|(region, value)| (region, value.clone())) {
            self.insert(region, id, value);
        }
    }

    /// The regions in which this may differ from a clone of it, taken earlier or later.
    pub fn regions_unlike(&self, other: &Self) -> Vec<Region> {
        if self.by_region.ptr_eq(&other.by_region) {
            return Vec::new();
        }
        let ours = self.by_region.iter().filter(|(region, values)| {
            other.by_region.get(*region).is_none_or(|theirs| !theirs.ptr_eq(values))
        });
        let theirs = other.by_region.keys().filter(|it| !self.by_region.contains_key(*it));
        ours.map(|(region, _)| region).chain(theirs).copied().collect()
    }

    /// The regions that hold anything, in order.
    pub fn regions(&self) -> Vec<Region> {
        let mut regions: Vec<Region> = self.by_region.keys().copied().collect();
        regions.sort_unstable();
        regions
    }
}
