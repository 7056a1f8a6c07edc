//! The way back for a table of values by hecs id.

use crate::id_set::IdSet;

/// What some entries of a table held, or will hold; each entry once.
pub struct Undo<T> {
    pub entries: Vec<(u32, T)>,
    /// Which entries those are. Empty until it is needed for absorbing.
    decided: IdSet,
}

impl<T> Default for Undo<T> {
    fn default() -> Self {
        Self { entries: Vec::new(), decided: IdSet::default() }
    }
}

impl<T> Undo<T> {
    pub fn clear(&mut self) {
        self.entries.clear();
        self.decided.clear();
    }

    /// Makes this do the work of `first` and then its own.
    pub fn absorb(&mut self, first: &mut Self) {
        if self.decided.is_empty() {
            self.entries.iter().for_each(|(key, _)| self.decided.insert(*key));
        }
        for (key, value) in first.entries.drain(..) {
            if !self.decided.contains(key) {
                self.decided.insert(key);
                self.entries.push((key, value));
            }
        }
    }
}
