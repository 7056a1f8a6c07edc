//! What an activation would change.

use abilium_abilities::{Activation, Outcome};
use abilium_core::{AttributeId, Event, Happening, Refusal};
use abilium_effects::explain::Explanation;
use abilium_effects::{Audience, Subscriptions};
use hecs::Entity;

use super::Edit;
use crate::Catalog;

/// What an activation would do. Made by [`Edit::preview`].
#[derive(Clone, Debug)]
pub struct Preview {
    events: Vec<Event>,
    explanations: Vec<Explanation>,
    /// For ids from before a patch.
    catalog: Catalog,
}

impl PartialEq for Preview {
    fn eq(&self, other: &Self) -> bool {
        self.events == other.events
    }
}

impl Preview {
    /// The events of every kind that it would give, subscribed or not. They are not numbered.
    pub fn events(&self) -> &[Event] {
        &self.events
    }

    #[doc(hidden)]
    pub fn explanations(&self) -> &[Explanation] {
        &self.explanations
    }

    /// By how much an attribute's current value would change.
    pub fn change(&self, entity: Entity, attribute: AttributeId) -> f64 {
        let attribute = self.catalog.current(attribute).unwrap_or(attribute);
        let changes = self.events.iter().filter(|event| event.entity == entity).map(|event| {
            match event.what {
                Happening::AttributeChanged { attribute: changed, old, new, .. }
                    if changed == attribute =>
                {
                    new - old
                }
                _ => 0.0,
            }
        });
        changes.fold(0.0, |sum, change| sum + change)
    }
}

impl Edit<'_> {
    /// Runs an activation and rolls it back, for tooltips and AI.
    ///
    /// A cast is taken as finished. Each `random` gives the middle of its range, so nothing is drawn
    /// or given away. Reactions, later pulses, summons and payloads are left out.
    ///
    /// # Errors
    /// As [`activate`](Self::activate).
    pub fn preview(
        &mut self,
        source: Entity,
        activation: impl Into<Activation>,
    ) -> Result<Preview, Refusal> {
        self.rehearse(source, &activation.into(), false)
    }

    /// As [`preview`](Self::preview), with the reactions that would follow, and with explanations.
    #[doc(hidden)]
    pub fn preview_in_full(
        &mut self,
        source: Entity,
        activation: &Activation,
    ) -> Result<Preview, Refusal> {
        self.rehearse(source, activation, true)
    }

    fn rehearse(
        &mut self,
        source: Entity,
        activation: &Activation,
        in_full: bool,
    ) -> Result<Preview, Refusal> {
        let activation = activation.current(&self.runtime.rules).into_owned();
        let more = if in_full { Subscriptions::EXPLANATIONS } else { Subscriptions::default() };
        let everything = Audience::of_everyone(Subscriptions::EVENTS.with(more));
        let told = {
            let (mut tx, mut activator) = self.runtime.begin(self.store.access());
            let (payloads, tx) = (activator.payloads.len(), &mut tx);
            let told = tx.rehearse(&everything, in_full, |tx| {
                activator.activate(tx, (source, &activation), true, &mut Outcome::done())
            });
            activator.payloads.truncate(payloads);
            told
        };
        // It has asked for nothing that counts, and this forgets that.
        self.spawn_summons();
        told.map(|(events, explanations)| Preview {
            events,
            explanations,
            catalog: self.runtime.catalog.clone(),
        })
    }
}
