//! Finding where two peers have come apart.

use std::{fmt, io};

use abilium_core::StableId;
use abilium_persistence::state::{Field, fields_of, hash_of};
use abilium_storage::Image;

use super::{Checkpoint, RuntimeState};
use crate::Queue;

/// The first thing in which two checkpoints differ. Made by [`Checkpoint::first_difference`].
///
/// Its text reads like `entity spawned:7, Health: 95 against 90`. Field names and values are for
/// people, and may change between releases.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Difference {
    entity: Option<StableId>,
    field: String,
    values: [Option<String>; 2],
}

impl Difference {
    /// The entity, unless all in the world agree. Then it is one that is away, the clock, a counter or a queue.
    pub fn entity(&self) -> Option<StableId> {
        self.entity
    }

    /// What differs, such as `Health` or `cooldown Fireball`.
    pub fn field(&self) -> &str {
        &self.field
    }

    /// Its value in the first checkpoint and in the second; `None` in one that has no such thing.
    pub fn values(&self) -> [Option<&str>; 2] {
        self.values.each_ref().map(Option::as_deref)
    }

    fn between(entity: Option<StableId>, sides: [Vec<Field>; 2]) -> Option<Self> {
        let [ours, theirs] = &sides;
        let value_in = |side: &[Field], name: &str| {
            side.iter().find(|(other, _)| other == name).map(|(_, value)| value.clone())
        };
        let position =
            (0..ours.len().max(theirs.len())).find(|&at| ours.get(at) != theirs.get(at))?;
        let mut candidates = sides.iter().filter_map(|side| side.get(position)).map(|(name, _)| {
            let values = [value_in(ours, name), value_in(theirs, name)];
            Self { entity, field: name.clone(), values }
        });
        // Where one side has a field more, that is the difference, and not the one that it displaces.
        let first = candidates.next()?;
        Some(candidates.find(|second| second.values[0].is_none()).unwrap_or(first))
    }
}

impl fmt::Display for Difference {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(entity) = self.entity {
            write!(f, "entity {entity}, ")?;
        }
        let [ours, theirs] = self.values().map(|value| value.unwrap_or("none"));
        write!(f, "{}: {ours} against {theirs}", self.field)
    }
}

impl Checkpoint {
    /// The first entity, by stable id, and the first of its fields that differ from another
    /// checkpoint's. The two may come from different runtimes.
    ///
    /// It sees all that [`state_hash`](crate::Runtime::state_hash) does, and then the clock, the
    /// counters and the lengths of the queues. It does not see the host's components. It copies both
    /// worlds, so it is for when a checksum has already failed.
    pub fn first_difference(&self, other: &Self) -> Option<Difference> {
        let (ours, theirs) = (self.bookmark.images(), other.bookmark.images());
        let pairs = (0..ours.len().max(theirs.len())).map(|at| [ours.get(at), theirs.get(at)]);
        let mut unlike = pairs.filter(|[ours, theirs]| self.digest(*ours) != other.digest(*theirs));
        let of_entity = unlike.find_map(|pair| {
            let id = pair.iter().flatten().map(|image| image.id()).min();
            let [ours, theirs] = pair.map(|image| image.filter(|image| Some(image.id()) == id));
            Difference::between(id, [self.fields(ours), other.fields(theirs)])
        });
        of_entity.or_else(|| {
            Difference::between(None, [self.own_fields(&ours), other.own_fields(&theirs)])
        })
    }

    /// Writes what [`first_difference`](Self::first_difference) compares as text, one field to a
    /// line and in the same order, so that peers on different machines can compare theirs with `diff`.
    ///
    /// # Errors
    /// Those of `out`.
    pub fn write_fields(&self, mut out: impl io::Write) -> io::Result<()> {
        let images = self.bookmark.images();
        for image in &images {
            for (name, value) in self.fields(Some(image)) {
                writeln!(out, "{} {name} = {value}", image.id())?;
            }
        }
        self.own_fields(&images)
            .iter()
            .try_for_each(|(name, value)| writeln!(out, "{name} = {value}"))
    }

    fn digest(&self, image: Option<&Image>) -> Option<u64> {
        Some(image?.read(|row| hash_of(&self.rules, self.now(), row)))
    }

    fn fields(&self, image: Option<&Image>) -> Vec<Field> {
        image.map_or(Vec::new(), |image| image.read(|row| fields_of(&self.rules, self.now(), row)))
    }

    fn own_fields(&self, images: &[Image]) -> Vec<Field> {
        let RuntimeState { clock, queues, payloads, streaming, .. } = self.bookmark.moment();
        let is_live = |id| images.binary_search_by_key(&id, Image::id).is_ok();
        let mut away = streaming.ledger.digests(clock.now, is_live);
        away.sort_unstable();
        let away = away
            .iter()
            .map(|(id, what, digest)| (format!("{what} of {id}"), format!("{digest:016x}")));
        let counters = [
            ("clock", clock.now.to_string()),
            ("steps", clock.steps.to_string()),
            ("seed", clock.seed.to_string()),
            ("ids drawn", clock.drawn_ids.to_string()),
            ("commands accepted", queues.accepted().to_string()),
            ("payloads", payloads.len().to_string()),
        ];
        let queued = Queue::ALL.iter().zip(queues.held());
        let queued = queued.map(|(queue, held)| (format!("queue {queue:?}"), held.to_string()));
        away.chain(counters.map(|(name, value)| (name.to_owned(), value))).chain(queued).collect()
    }
}
