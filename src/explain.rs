//! Why a hit or a heal came to what it did, and why a trigger did not fire: see [`Runtime::explain`].

use std::collections::VecDeque;

use abilium_effects::Subscriptions;
pub use abilium_effects::explain::{
    Cause, Explained, Explanation, Reading, Step, StepKind, Test, Working,
};
use hecs::Entity;

use crate::Runtime;

const KEPT: usize = 4096;

/// The latest explanations.
#[derive(Default)]
pub(crate) struct Explanations {
    kept: VecDeque<Explanation>,
    /// How many there have ever been.
    pub count: u64,
    /// How many entities are explained.
    entities: usize,
}

impl Explanations {
    /// Forgets those that came after there had been so many.
    pub fn return_to(&mut self, count: u64) {
        self.kept.truncate(self.kept.partition_point(|it| it.number < count));
    }
}

impl Runtime {
    /// Explains each hit and heal that the entity deals or takes, and each of its triggers and
    /// intercepts that does not act, until it is despawned. It changes no result.
    ///
    /// ```
    /// use abilium::explain::StepKind;
    /// use abilium::{Catalog, Runtime, hecs::World};
    ///
    /// let catalog = Catalog::from_toml(r#"
    ///     attributes.Health = { default = 30, min = 0 }
    ///     death.health = "Health"
    ///     effects.Smite.damage = 50
    ///     templates.Rat = {}
    /// "#)?;
    /// let (mut runtime, mut world) = (Runtime::new(catalog.clone())?, World::new());
    /// let rat = runtime.spawn(&mut world, catalog.template("Rat")?)?;
    /// runtime.explain(rat);
    /// runtime.edit(&mut world).apply(rat, catalog.effect("Smite")?)?;
    ///
    /// let hit = runtime.explanations().last().unwrap();
    /// let steps: Vec<_> = hit.steps.iter().map(|step| (step.kind, step.after)).collect();
    /// assert_eq!(steps, [(StepKind::Amount, 50.0), (StepKind::Overkill, 30.0)]);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn explain(&mut self, entity: Entity) {
        self.set_explained(entity, true);
    }

    /// Undoes [`explain`](Self::explain). What has been explained is still kept.
    pub fn stop_explaining(&mut self, entity: Entity) {
        self.set_explained(entity, false);
    }

    /// The latest 4,096 explanations, oldest first. Reading takes none away, so a reader remembers
    /// the last [`number`](Explanation::number) that it saw. A rewind forgets those since its checkpoint.
    pub fn explanations(
        &self,
    ) -> impl DoubleEndedIterator<Item = &Explanation> + ExactSizeIterator {
        self.explanations.kept.iter()
    }

    /// For the studio, which must not stop what the game has asked for.
    #[cfg(feature = "__tools")]
    #[doc(hidden)]
    pub fn is_explaining(&self, entity: Entity) -> bool {
        self.log.kinds_of(entity).explains()
    }

    fn set_explained(&mut self, entity: Entity, is_wanted: bool) {
        let set = |wanted: Subscriptions, is_wanted| {
            if is_wanted {
                wanted.with(Subscriptions::EXPLANATIONS)
            } else {
                wanted.without(Subscriptions::EXPLANATIONS)
            }
        };
        let (log, entities) = (&mut self.log, &mut self.explanations.entities);
        let wanted = log.kinds_of(entity);
        *entities = *entities + usize::from(is_wanted) - usize::from(wanted.explains());
        log.set_kinds_of(entity, set(wanted, is_wanted));
        log.audience.of_anyone = set(log.audience.of_anyone, *entities > 0);
    }

    /// Takes the explanations out from among the events that have just committed.
    #[cold]
    pub(crate) fn keep_explanations(&mut self) {
        let (new, Explanations { kept, count, .. }) =
            (self.workspace.events.take_explanations(), &mut self.explanations);
        // A client plays the same moment many times, and only guesses.
        for mut explanation in new.into_iter().filter(|_| !self.is_predicting) {
            (explanation.number, *count) = (*count, *count + 1);
            if kept.len() == KEPT {
                kept.pop_front();
            }
            kept.push_back(explanation);
        }
    }
}
