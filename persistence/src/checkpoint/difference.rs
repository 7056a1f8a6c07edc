//! Finding where two peers have come apart.

use std::any::Any;
use std::{fmt, io};

use abilium_core::{StableId, Time};
use abilium_effects::Rules;
use abilium_storage::Image;
use hecs::Entity;
use rustc_hash::FxHashSet;

use super::per_entity::AnyPerEntity;
use super::replica::WorldCopy;
use crate::state::{Field, fields_of, hash_of};
use crate::world::Ledger;

/// The first thing in which two checkpoints differ. Made by `Checkpoint::first_difference`.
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
    /// The entity, if it is one of the runtime's and is in the world.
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

/// All that is compared of one checkpoint.
pub struct Sheet<'a> {
    pub rules: &'a Rules,
    pub now: Time,
    pub world: WorldCopy,
    pub ledger: &'a Ledger,
    /// The runtime's own fields.
    pub counters: Vec<Field>,
}

impl Sheet<'_> {
    pub fn first_difference(&self, other: &Self) -> Option<Difference> {
        let (ours, theirs) = (&self.world.images, &other.world.images);
        let pairs = (0..ours.len().max(theirs.len())).map(|at| [ours.get(at), theirs.get(at)]);
        let mut unlike = pairs.filter(|[ours, theirs]| self.digest(*ours) != other.digest(*theirs));
        let of_entity = unlike.find_map(|pair| {
            let id = pair.iter().flatten().map(|image| image.id()).min();
            let [ours, theirs] = pair.map(|image| image.filter(|image| Some(image.id()) == id));
            Difference::between(id, [self.fields(ours), other.fields(theirs)])
        });
        (of_entity.or_else(|| Difference::between(None, [self.own_fields(), other.own_fields()])))
            .or_else(|| self.component_difference(other))
    }

    pub fn write(&self, mut out: impl io::Write) -> io::Result<()> {
        for image in &self.world.images {
            for (name, value) in self.fields(Some(image)) {
                writeln!(out, "{} {name} = {value}", image.id())?;
            }
        }
        self.own_fields().iter().try_for_each(|(name, value)| writeln!(out, "{name} = {value}"))
    }

    fn digest(&self, image: Option<&Image>) -> Option<u64> {
        Some(image?.read(|row| hash_of(self.rules, self.now, row, abilium_storage::Parts::all())))
    }

    fn fields(&self, image: Option<&Image>) -> Vec<Field> {
        image.map_or(Vec::new(), |image| image.read(|row| fields_of(self.rules, self.now, row)))
    }

    fn own_fields(&self) -> Vec<Field> {
        let is_live = |id| self.world.images.binary_search_by_key(&id, Image::id).is_ok();
        let mut away = self.ledger.digests(self.now, is_live);
        away.sort_unstable();
        let field = |(id, what, digest)| (format!("{what} of {id}"), format!("{digest:016x}"));
        away.into_iter().map(field).chain(self.counters.iter().cloned()).collect()
    }

    /// Among the types that both rewind. The two have the same stable ids, which pair their entities
    /// up. The host's own entities are paired by their handles.
    fn component_difference(&self, other: &Self) -> Option<Difference> {
        let kind = |it: &dyn AnyPerEntity| (it as &dyn Any).type_id();
        let types = self.world.components.iter().filter_map(|ours| {
            let theirs = other.world.components.iter().find(|it| kind(&***it) == kind(&**ours))?;
            Some([&**ours, &**theirs])
        });
        let types: Vec<_> = types.collect();
        let images = self.world.images.iter().zip(&other.world.images);
        let attached = images.map(|(a, b)| (Some(a.id()), [a.entity(), b.entity()]));
        let handles: FxHashSet<Entity> = attached.clone().flat_map(|(_, pair)| pair).collect();
        let mut rest: Vec<_> = types.iter().flatten().flat_map(|it| it.holders()).collect();
        rest.retain(|entity| !handles.contains(entity));
        rest.sort_unstable_by_key(|entity| entity.id());
        attached.chain(rest.into_iter().map(|it| (None, [it; 2]))).find_map(|(id, [a, b])| {
            let [ours, theirs] = types.iter().find(|[ours, theirs]| !ours.agrees(a, *theirs, b))?;
            let owner = id.map_or(format!(" of {a:?}"), |_| String::new());
            let values = match [ours.has(a), theirs.has(b)] {
                [true, true] => [Some("one value"), Some("another")],
                has => has.map(|has| has.then_some("a value")),
            };
            let (field, values) = (
                format!("component {}{owner}", ours.name()),
                values.map(|it| it.map(str::to_owned)),
            );
            Some(Difference { entity: id, field, values })
        })
    }
}
