//! What an activation would change.

use abilium_abilities::{Activation, Outcome};
use abilium_core::{AttributeId, Event, Happening, Refusal};
use abilium_effects::Audience;
use hecs::Entity;

use super::Edit;
use crate::Catalog;

/// What an activation would do. Made by [`Edit::preview`].
#[derive(Clone, Debug)]
pub struct Preview {
    events: Vec<Event>,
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
        let (activation, everything) = (
            activation.into().current(&self.runtime.rules).into_owned(),
            Audience::of_everything(),
        );
        let events = {
            let (mut tx, mut activator) = self.runtime.begin(self.store.access());
            let (payloads, tx) = (activator.payloads.len(), &mut tx);
            let events = tx.rehearse(&everything, |tx| {
                activator.activate(tx, (source, &activation), true, &mut Outcome::done())
            });
            activator.payloads.truncate(payloads);
            events
        };
        // It has asked for nothing that counts, and this forgets that.
        self.spawn_summons();
        events.map(|events| Preview { events, catalog: self.runtime.catalog.clone() })
    }
}
