//! How one load or unload goes.

use abilium_core::StableId;
use rustc_hash::FxHashSet;

/// What happens to a region's timers while it is unloaded.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Absence {
    /// Time stands still.
    #[default]
    Frozen,
    /// The time that passes is paid when each entity returns, as backlog that the next step works
    /// through: poisons tick, buffs expire and cooldowns recover.
    Paid,
}

/// How a load goes; see `Runtime::load_with`.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct LoadOptions {
    pub(crate) reconciles: bool,
    pub(crate) is_all_or_nothing: bool,
    pub(crate) keeps_unsaved: bool,
    pub(crate) adopts: bool,
    placed: Option<FxHashSet<StableId>>,
}

impl LoadOptions {
    /// Strict about each record, and one that fails does not stop the others.
    pub fn new() -> Self {
        Self::default()
    }

    /// Drops or resets what no longer fits the content, and says so in the report. This goes for
    /// the records that are deferred too.
    pub fn reconciled(self) -> Self {
        Self { reconciles: true, ..self }
    }

    /// Tries every record first, deferred ones included, and changes nothing if any would fail.
    pub fn all_or_nothing(self) -> Self {
        Self { is_all_or_nothing: true, ..self }
    }

    /// Leaves alone the placed entities that the save has no record of, instead of returning them
    /// to their templates. It is for a level that has just been built and adjusted.
    pub fn keep_unsaved(self) -> Self {
        Self { keeps_unsaved: true, ..self }
    }

    /// Gives saved entities what a patch has changed since: their templates' abilities, tags and
    /// effects, the defaults that play has left alone, and the constant magnitudes of running
    /// modifiers. A placed entity that its level has moved stands where the level now puts it. Without
    /// this they are as saved, and the report lists the same changes.
    pub fn adopt_patches(self) -> Self {
        Self { adopts: true, ..self }
    }

    /// Lists every id that the game's levels place, loaded or not. The record of any other placed
    /// entity is then reported as missing rather than deferred.
    pub fn placed_ids(self, ids: impl IntoIterator<Item = StableId>) -> Self {
        Self { placed: Some(ids.into_iter().collect()), ..self }
    }

    pub(crate) fn rules_out(&self, id: StableId) -> bool {
        id.is_placed() && self.placed.as_ref().is_some_and(|placed| !placed.contains(&id))
    }
}
