//! What is saved of an entity. These types are the byte layout: their fields and variants may never
//! change or move.
//!
//! A time is what was left when the record was made. It is negative for work that was still owed.

use abilium_core::{Position, StableId, Team, Time};
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use super::Name;

/// An entity's state, apart from its stable id and position. Each format adds fields at the end.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Record {
    /// The base of every attribute.
    pub attributes: Vec<(Name, f64)>,
    pub has_tags: bool,
    /// Loose counts.
    pub tags: Vec<(Name, u32)>,
    pub has_abilities: bool,
    pub grants: Vec<Grant>,
    pub groups: Vec<(Name, Time)>,

    /// From format 2.
    pub regeneration: Vec<Regeneration>,

    /// From format 3. Oldest first.
    pub instances: Vec<Instance>,
    pub modified: Vec<Modified>,

    /// From format 4.
    pub cast: Option<Cast>,
    pub template: Option<Name>,
    pub team: Team,
    pub dead: bool,
    pub random: u64,
    /// With its version.
    pub profile: Option<(Name, u32)>,
    pub states: Vec<(Name, StateValue)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Grant {
    pub ability: Name,
    /// If not, it only keeps the timers of an ability that an instance grants, or once granted.
    pub direct: bool,
    pub cooldown: Time,
    /// The charges in hand and the time until the next; `None` if none is missing.
    pub charges: Option<(u32, Time)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Regeneration {
    pub attribute: Name,
    pub every: Time,
    pub next: Time,
}

/// Another party to an instance or a cast.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Party {
    Nobody,
    /// The saved entity.
    Itself,
    /// A cast's target that no longer exists.
    Gone,
    /// The host's key for it.
    Key(Name),
    /// Only in world saves.
    Id(StableId),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Instance {
    pub effect: Name,
    pub source: Party,
    pub ability: Option<Name>,
    pub stacks: u32,
    pub paused: bool,
    /// `None` if it lasts for ever.
    pub expires: Option<Time>,
    pub pulse: Option<Pulse>,
    /// The tags that it grants.
    pub tags: SmallVec<[Name; 4]>,
    pub contributions: SmallVec<[Contribution; 2]>,
    pub captures: SmallVec<[(Capture, f64); 2]>,
    pub parameters: SmallVec<[(Name, f64); 2]>,
    pub origin: Option<Position>,
    /// What is left of its shield.
    pub shield: Option<f64>,
    /// How long each stack lasts, if they expire one by one.
    pub stack_duration: Option<Time>,
    /// Each trigger that has a cooldown, known by the effect that it applies.
    pub triggers: SmallVec<[(Name, Time); 1]>,
}

/// The rhythm of an instance or a channel.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Pulse {
    pub period: Time,
    pub next: Time,
    pub completed: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Operation {
    Add,
    Percent,
    Multiply,
    Set,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Contribution {
    pub attribute: Name,
    pub operation: Operation,
    /// Of one stack; `None` for a live modifier.
    pub magnitude: Option<f64>,
}

/// What a captured value was read from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Capture {
    /// The source's attribute, tag or stacks of an effect, as the name's kind says.
    Source(Name),
    Target(Name),
    Let(Name),
}

/// An attribute that carries contributions.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Modified {
    pub attribute: Name,
    pub value: f64,
    /// Whether the base and the contributions alone give `value`: no bound or live modifier had a say.
    pub plain: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Cast {
    pub ability: Name,
    pub save_version: u32,
    /// The ability's cast time, channel duration and channel period.
    pub authored: [Authored; 3],
    /// Of this phase.
    pub started: Time,
    pub ends: Time,
    /// `None` while casting, when nothing has been committed.
    pub channel: Option<Pulse>,
    /// Whether the channel ran out of budget.
    pub owes_pulses: bool,
    pub target: Party,
    pub listed: Option<Vec<Party>>,
    pub point: Option<Position>,
    pub parameters: SmallVec<[(Name, f64); 2]>,
}

/// One of an ability's times, as the content gave it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Authored {
    Absent,
    Fixed(Time),
    Formula,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum StateValue {
    Bool(bool),
    Integer(i64),
    Float(f64),
    Name(String),
    Tag(Option<Name>),
}

impl Record {
    /// The sources of the instances, then the targets of the cast.
    pub fn parties_mut(&mut self) -> impl Iterator<Item = &mut Party> {
        let targets = self.cast.iter_mut().flat_map(|cast| {
            std::iter::once(&mut cast.target).chain(cast.listed.iter_mut().flatten())
        });
        self.instances.iter_mut().map(|instance| &mut instance.source).chain(targets)
    }

    /// The cast's target, then those on its list.
    pub fn targets(&self) -> impl Iterator<Item = Party> {
        let cast = self.cast.iter();
        cast.flat_map(|cast| [&cast.target].into_iter().chain(cast.listed.iter().flatten()))
            .copied()
    }

    /// The stable ids of the other entities that it refers to. One may come up more than once.
    pub fn references(&self) -> impl Iterator<Item = StableId> {
        let parties = self.instances.iter().map(|instance| instance.source).chain(self.targets());
        parties.filter_map(|party| if let Party::Id(id) = party { Some(id) } else { None })
    }

    /// What an attribute's saved base and contributions give, unless one is live or the base is missing.
    pub fn effective(&self, attribute: Name) -> Option<f64> {
        let (_, base) = self.attributes.iter().find(|(name, _)| *name == attribute)?;
        let (mut added, mut percent, mut factor, mut set) = (0.0, 0.0, 1.0, None);
        for instance in self.instances.iter().filter(|instance| !instance.paused) {
            for part in instance.contributions.iter().filter(|part| part.attribute == attribute) {
                let (magnitude, stacks) = (part.magnitude?, instance.stacks);
                match part.operation {
                    Operation::Add => added += magnitude * f64::from(stacks),
                    Operation::Percent => percent += magnitude * f64::from(stacks),
                    Operation::Multiply => {
                        factor *= (1..stacks).fold(magnitude, |product, _| product * magnitude);
                    }
                    Operation::Set => set = Some(magnitude),
                }
            }
        }
        Some(set.unwrap_or((base + added) * (1.0 + percent / 100.0) * factor))
    }
}
