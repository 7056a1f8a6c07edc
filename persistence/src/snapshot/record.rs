//! What is saved of an entity. These types are the byte layout.
//!
//! To add a field, raise [`FORMAT`], and put the field behind that number. Its default must mean
//! what its absence did. If it holds a moment, add it to `Record::moments_mut`. Nothing that is
//! here may change or move, and an enum may only gain variants at its end.
//!
//! A time is what was left when the record was made. It is negative for work that was still owed.

use abilium_core::{Position, StableId, Team, Time};
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use super::Name;
use super::codec::{Fixed, Versioned, versioned};
use crate::envelope::DecodeError;

/// The format of new records, in snapshots and in world saves.
pub const FORMAT: u32 = 5;

versioned! {
    /// An entity's state, apart from its stable id and position.
    #[derive(Clone, Debug, Default, PartialEq)]
    pub struct Record {
        /// The base of every attribute.
        1 => attributes: Vec<(Name, f64)>,
        1 => has_tags: bool,
        /// Loose counts.
        1 => tags: Vec<(Name, u32)>,
        1 => has_abilities: bool,
        1 => grants: Vec<Grant>,
        1 => groups: Vec<Group>,
        2 => regeneration: Vec<Regeneration>,
        /// Oldest first.
        3 => instances: Vec<Instance>,
        3 => modified: Vec<Modified>,
        4 => cast: Option<Cast>,
        4 => template: Option<Name>,
        4 => team: Team,
        4 => dead: bool,
        4 => random: u64,
        /// With its version.
        4 => profile: Option<(Name, u32)>,
        4 => states: Vec<(Name, StateValue)>,
        5 => bond: Option<Bond>,
    }

    /// What ties a summon to its owner.
    #[derive(Clone, Debug, PartialEq)]
    pub struct Bond {
        5 => owner: Party,
        5 => founder: Party,
        /// `None` if it has no duration, or is over.
        5 => ends: Option<Time>,
        5 => is_over: bool,
        /// The owner's attributes as it last saw them.
        5 => seen: Vec<(Name, f64)>,
    }

    #[derive(Clone, Copy, Debug, PartialEq)]
    pub struct Grant {
        1 => ability: Name,
        /// If not, it only keeps the timers of an ability that an instance grants, or once granted.
        1 => direct: bool,
        1 => cooldown: Time,
        /// The charges in hand and the time until the next; `None` if none is missing.
        1 => charges: Option<(u32, Time)>,
        /// The whole of its cooldown; zero if that is not known, or is not running.
        5 => length: Time,
        /// If it has one, its times are ticks of that, as seconds.
        5 => clock: Option<Name>,
    }

    #[derive(Clone, Copy, Debug, PartialEq)]
    pub struct Group {
        1 => group: Name,
        1 => left: Time,
        /// Zero if it is not known.
        5 => length: Time,
    }

    #[derive(Clone, Copy, Debug, PartialEq)]
    pub struct Regeneration {
        2 => attribute: Name,
        2 => every: Time,
        2 => next: Time,
    }

    #[derive(Clone, Debug, PartialEq)]
    pub struct Instance {
        3 => effect: Name,
        3 => source: Party,
        3 => ability: Option<Name>,
        3 => stacks: u32,
        3 => paused: bool,
        /// `None` if it lasts for ever.
        3 => expires: Option<Time>,
        3 => pulse: Option<Pulse>,
        /// The tags that it grants.
        3 => tags: SmallVec<[Name; 4]>,
        3 => contributions: SmallVec<[Contribution; 2]>,
        3 => captures: SmallVec<[(Capture, f64); 2]>,
        3 => parameters: SmallVec<[(Name, f64); 2]>,
        3 => origin: Option<Position>,
        /// What is left of its shield.
        3 => shield: Option<f64>,
        /// How long each stack lasts, if they expire one by one.
        3 => stack_duration: Option<Time>,
        /// Each trigger or intercept that has a cooldown, known by the first effect that it applies,
        /// or else by its own.
        3 => triggers: SmallVec<[(Name, Time); 1]>,
        /// When each that reads `trigger.idle` last rolled, known in the same way.
        5 => rolls: Vec<(Name, Time)>,
        /// Oldest first, if each has its own deadline.
        5 => separate_stacks: Vec<Stack>,
        /// Whether the tags of its ability are not its own.
        5 => is_reaction: bool,
        /// Its whole length, unless its effect said that.
        5 => length: Option<Time>,
        /// If it has one, all its times but its rolls are ticks of that, as seconds.
        5 => clock: Option<Name>,
    }

    /// One stack of an instance with `expiry = "each"`.
    #[derive(Clone, Debug, PartialEq)]
    pub struct Stack {
        5 => expires: Option<Time>,
        /// One for each of its instance's contributions, and then for each of its captures.
        5 => values: SmallVec<[f64; 4]>,
        5 => parameters: SmallVec<[(Name, f64); 2]>,
    }

    /// The rhythm of an instance or a channel.
    #[derive(Clone, Copy, Debug, PartialEq)]
    pub struct Pulse {
        3 => period: Time,
        3 => next: Time,
        3 => completed: u32,
    }

    #[derive(Clone, Copy, Debug, PartialEq)]
    pub struct Contribution {
        3 => attribute: Name,
        3 => operation: Operation,
        /// Of one stack; `None` for a live modifier.
        3 => magnitude: Option<f64>,
    }

    /// An attribute that carries contributions.
    #[derive(Clone, Copy, Debug, PartialEq)]
    pub struct Modified {
        3 => attribute: Name,
        3 => value: f64,
        /// Whether the base and the contributions alone give `value`: no bound or live modifier had a say.
        3 => plain: bool,
    }

    #[derive(Clone, Debug, PartialEq)]
    pub struct Cast {
        4 => ability: Name,
        4 => save_version: u32,
        /// The ability's cast time, channel duration and channel period.
        4 => authored: [Authored; 3],
        /// Of this phase.
        4 => started: Time,
        /// [`Time::FOREVER`] for a hold with no `max`.
        4 => ends: Time,
        /// `None` while casting, when nothing has been committed.
        4 => channel: Option<Pulse>,
        /// Whether the channel ran out of budget.
        4 => owes_pulses: bool,
        4 => target: Party,
        4 => listed: Option<Vec<Party>>,
        4 => point: Option<Position>,
        4 => parameters: SmallVec<[(Name, f64); 2]>,
        /// The least time of a hold that has yet to be released.
        5 => unreleased: Option<Time>,
    }
}

/// Another party to an instance or a cast.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Party {
    #[default]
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

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Operation {
    #[default]
    Add,
    Percent,
    Multiply,
    Set,
}

/// What a captured value was read from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Capture {
    /// The source's attribute, tag or stacks of an effect, as the name's kind says.
    Source(Name),
    Target(Name),
    Let(Name),
    /// Anything else, from format 5. `sort` is `Input::sort`, and `context` is `Catalog::context_key`.
    Term {
        sort: u8,
        of_source: bool,
        name: Option<Name>,
        context: u64,
    },
}

/// One of an ability's times, as the content gave it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Authored {
    #[default]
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

impl Fixed for Team {}
impl Fixed for Position {}
impl Fixed for Party {}
impl Fixed for Operation {}
impl Fixed for Capture {}
impl Fixed for StateValue {}
impl Fixed for [Authored; 3] {}

/// How one of a record's times changes while its entity is left alone.
#[derive(Clone, Copy)]
pub(crate) enum Countdown {
    /// It falls for ever.
    Moment,
    /// It falls to zero, and stays there.
    Timer,
    /// It falls, and starts again at this interval.
    Beat(Time),
}

impl Record {
    /// Visits each time that is measured from the moment of saving.
    #[inline]
    pub(crate) fn moments_mut(&mut self, mut visit: impl FnMut(&mut Time, Countdown)) {
        use Countdown::{Beat, Moment, Timer};
        self.bond.iter_mut().flat_map(|it| &mut it.ends).for_each(|left| visit(left, Moment));
        for grant in self.grants.iter_mut().filter(|it| it.clock.is_none()) {
            visit(&mut grant.cooldown, Timer);
            grant.charges.iter_mut().for_each(|(_, next)| visit(next, Timer));
        }
        self.groups.iter_mut().for_each(|it| visit(&mut it.left, Timer));
        self.regeneration.iter_mut().for_each(|it| visit(&mut it.next, Beat(it.every)));
        for instance in &mut self.instances {
            instance.rolls.iter_mut().for_each(|(_, rolled)| visit(rolled, Moment));
            if instance.clock.is_some() {
                continue;
            }
            instance.expires.iter_mut().for_each(|left| visit(left, Moment));
            instance.pulse.iter_mut().for_each(|pulse| visit(&mut pulse.next, Moment));
            instance.triggers.iter_mut().for_each(|(_, left)| visit(left, Timer));

            instance
                .separate_stacks
                .iter_mut()
                .flat_map(|it| &mut it.expires)
                .for_each(|left| visit(left, Moment));
        }
        if let Some(cast) = &mut self.cast {
            visit(&mut cast.started, Moment);
            // Only a hold can be endless, and only until it is released.
            if !(cast.unreleased.is_some() && cast.ends == Time::FOREVER) {
                visit(&mut cast.ends, Moment);
            }
            cast.channel.iter_mut().for_each(|pulse| visit(&mut pulse.next, Moment));
        }
    }

    /// The sources of the instances and the parties of the bond, then the targets of the cast.
    pub fn parties_mut(&mut self) -> impl Iterator<Item = &mut Party> {
        let targets = self.cast.iter_mut().flat_map(|cast| {
            std::iter::once(&mut cast.target).chain(cast.listed.iter_mut().flatten())
        });
        let bonded = self.bond.iter_mut().flat_map(|it| [&mut it.owner, &mut it.founder]);
        self.instances.iter_mut().map(|instance| &mut instance.source).chain(bonded).chain(targets)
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
