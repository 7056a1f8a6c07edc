//! Asking for the entities of changes that are still to come, so that their cache misses overlap with work.

use abilium_core::{AbilityId, EffectId, Subject};
use abilium_storage::Lines;
use hecs::Entity;

use super::Edit;

/// While one change runs, the rows of the one so many later are on their way from memory, and so is where hecs
/// has the entities of the one twice as far on.
const AHEAD: usize = 4;

/// What a change is about: its entity first, and the other party last. It is for the bindings, and no part of the
/// public interface.
#[doc(hidden)]
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Forecast {
    Activation(Entity, AbilityId, Option<Entity>),
    Application(Entity, EffectId, Option<Entity>),
    Other(Entity),
}

impl Edit<'_> {
    /// Call it before each change of a batch. `later` gives the one so many further on, which need not be valid.
    #[doc(hidden)]
    #[inline(always)]
    pub fn look_ahead(&self, later: impl Fn(usize) -> Option<Forecast>) {
        if let Some(forecast) = later(2 * AHEAD) {
            let (entity, other) = match forecast {
                Forecast::Activation(entity, _, other)
                | Forecast::Application(entity, _, other) => (entity, other),
                Forecast::Other(entity) => (entity, None),
            };
            self.store.prefetch_location(entity.id());
            other.into_iter().for_each(|it| self.store.prefetch_location(it.id()));
        }
        if let Some(forecast) = later(AHEAD) {
            self.prefetch_rows(forecast);
        }
    }

    #[inline(always)]
    pub(crate) fn prefetch_rows(&self, forecast: Forecast) {
        let (rules, programs) = (&self.runtime.rules, &self.runtime.programs);
        let row = |entity| self.store.probable_row(entity);
        match forecast {
            Forecast::Activation(source, ability, target) => {
                target.and_then(row).inspect(|it| programs.prefetch(ability, Subject::Target, *it));
                row(source).inspect(|it| programs.prefetch(ability, Subject::Source, *it));
            }
            Forecast::Application(entity, effect, source) if rules.owns(effect) => {
                let effect = rules.effect(effect);
                row(entity).inspect(|it| effect.prefetch_recipient(*it));
                source.and_then(row).inspect(|it| it.prefetch_values(effect.reads.source));
            }
            Forecast::Application(..) => {}
            Forecast::Other(entity) => {
                _ = row(entity).inspect(|it| it.prefetch_values(Lines::default()))
            }
        }
    }
}
