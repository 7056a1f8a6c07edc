//! What a script remembers of its events.

use std::collections::{HashMap, VecDeque};
use std::hash::Hash;

use abilium::hecs::Entity;
use abilium::{Catalog, Event, EventKind, Happening, Lets};

/// Counts of events, and the latest `let` values.
#[derive(Debug, Default)]
pub(super) struct Record {
    totals: HashMap<EventKind, u64>,
    by_entity: HashMap<(Entity, EventKind), u64>,
    lets: HashMap<(Entity, String), f64>,
    /// The events themselves, up to [`Record::KEPT`], if someone is watching.
    pub kept: Option<Vec<Event>>,
    latest: VecDeque<Event>,
}

impl Record {
    /// The kinds that report `let` values.
    pub const WITH_LETS: [EventKind; 2] = [EventKind::Applied, EventKind::Pulsed];
    const KEPT: usize = 1000;
    pub const LATEST: usize = 12;

    pub fn note(&mut self, catalog: &Catalog, event: Event) {
        let kind = event.what.kind();
        *self.totals.entry(kind).or_default() += 1;
        *self.by_entity.entry((event.entity, kind)).or_default() += 1;
        match event.what {
            Happening::Applied { effect, lets, .. } => {
                self.note_lets(event.entity, catalog.let_names(effect), &lets);
            }
            Happening::Pulsed { effect, lets, .. } => {
                self.note_lets(event.entity, catalog.pulse_let_names(effect), &lets);
            }
            _ => {}
        }
        if let Some(kept) = self.kept.as_mut().filter(|kept| kept.len() < Self::KEPT) {
            kept.push(event);
        }
        if self.latest.len() == Self::LATEST {
            self.latest.pop_front();
        }
        self.latest.push_back(event);
    }

    /// The last few events since the last call.
    pub fn take_latest(&mut self) -> VecDeque<Event> {
        std::mem::take(&mut self.latest)
    }

    fn note_lets<'c>(&mut self, entity: Entity, names: impl Iterator<Item = &'c str>, lets: &Lets) {
        let keys = names.map(|name| (entity, name.to_ascii_lowercase()));
        self.lets.extend(keys.zip(lets.values().iter().copied()));
    }

    /// Follows the entities to their new handles, and forgets those that have none.
    pub fn rebind(&mut self, moved: &HashMap<Entity, Entity>) {
        fn follow<K: Hash + Eq, V>(
            map: &mut HashMap<(Entity, K), V>,
            to: &HashMap<Entity, Entity>,
        ) {
            let entries = std::mem::take(map).into_iter();
            map.extend(
                entries.filter_map(|((old, key), value)| Some(((*to.get(&old)?, key), value))),
            );
        }
        follow(&mut self.by_entity, moved);
        follow(&mut self.lets, moved);
    }

    pub fn all(&self) -> u64 {
        self.totals.values().sum()
    }

    pub fn total(&self, kind: EventKind) -> u64 {
        self.totals.get(&kind).copied().unwrap_or(0)
    }

    pub fn of(&self, entity: Entity, kind: EventKind) -> u64 {
        self.by_entity.get(&(entity, kind)).copied().unwrap_or(0)
    }

    pub fn last_let(&self, entity: Entity, name: &str) -> Option<f64> {
        self.lets.get(&(entity, name.to_ascii_lowercase())).copied()
    }
}
