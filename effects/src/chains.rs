//! The one queue of reactions, and the chains that they make.

use std::ops::Range;

use abilium_core::catalog::{Clock, EntryList, Measured, Occasion};
use abilium_core::formula::Input;
use abilium_core::{
    AbilityId, AttributeId, Code, EffectId, InstanceId, ParameterId, Position, Short, StableId,
    Subject, TagId, limits,
};
use abilium_storage::{Scratch, clear_and_trim};
use hecs::Entity;

use crate::explain::trail::{Trail, Trails};
use crate::fault::Fault;
use crate::registers::Frame;
use crate::summons::Summoning;

/// Some items of one of the queue's lists.
#[derive(Clone, Copy, Default)]
pub(crate) struct Span(u32, u32);

impl Span {
    /// The items from `start` to the end of the list.
    #[inline(always)]
    pub fn since<T>(start: usize, list: &[T]) -> Self {
        Self(start as u32, list.len() as u32)
    }

    #[inline(always)]
    pub fn range(self) -> Range<usize> {
        self.0 as usize..self.1 as usize
    }

    #[inline(always)]
    fn copy<T: Copy>(self, from: &[T], to: &mut Vec<T>) -> Self {
        let start = to.len();
        from[self.range()].iter().for_each(|item| to.push(*item));
        Self::since(start, to)
    }
}

/// What a trigger's `tags` or `attribute` are matched with.
#[derive(Clone, Copy)]
pub(crate) enum Topic {
    /// An instant effect or the pulse of a persistent one, if there is any, with a bit for each part
    /// of its damage that is above 0.
    Blow(Short<EffectId>, u8),
    /// The application of a persistent effect.
    Arrival(EffectId),
    Ability(AbilityId),
    Attribute(AttributeId),
    /// With its parameters, among the queue's.
    Signal(TagId, Span),
}

/// Where the `let` values of a cause are.
#[derive(Clone, Copy)]
pub(crate) enum Telling {
    Registers(Frame),
    /// Among the queue's known values. Those of a victim who was out of reach are there too.
    Queued(Span),
}

/// The cause of an incident.
#[derive(Clone, Copy)]
pub(crate) struct Deed {
    pub topic: Topic,
    pub telling: Telling,
}

impl Deed {
    #[inline(always)]
    pub fn about(topic: Topic) -> Self {
        Self { topic, telling: Telling::Queued(Span::default()) }
    }
}

/// Something that happened to an entity, to which its triggers may react.
#[derive(Clone, Copy)]
pub(crate) struct Incident {
    pub on: Occasion,
    pub deed: Deed,
    /// The other party, or [`StableId::NOBODY`].
    pub other: StableId,
    pub amount: f64,
    /// The health lost to damage, or the overheal of healing.
    pub rest: f64,
}

impl Incident {
    #[inline(always)]
    pub fn of(on: Occasion, deed: Deed, other: StableId) -> Self {
        Self { on, deed, other, amount: 0.0, rest: 0.0 }
    }

    #[inline(always)]
    pub fn measures(&self) -> Measures {
        if self.on == Occasion::Signal {
            return Measures::NONE;
        }
        let is_healing = matches!(self.on, Occasion::Healed | Occasion::DealtHealing);
        let (health_lost, overheal) =
            if is_healing { (0.0, Given::Value(self.rest)) } else { (self.rest, Given::No) };
        Measures([Given::Value(self.amount), Given::Value(health_lost), overheal, Given::No])
    }
}

/// How the runtime gives one of the parameters that it measures.
#[derive(Clone, Copy)]
pub(crate) enum Given {
    No,
    /// As 0, unless it has a value already.
    IfAbsent,
    Value(f64),
}

/// `amount`, `health_lost`, `overheal` and `prevented`.
#[derive(Clone, Copy)]
pub(crate) struct Measures(pub [Given; 4]);

impl Measures {
    /// For an aura, a signal, `on_max`, `on_expire` and `on_end`.
    pub const NONE: Self = Self([Given::IfAbsent, Given::IfAbsent, Given::No, Given::No]);
    /// For the `then` of an effect with no damage and no healing.
    pub const INHERITED: Self =
        Self([Given::IfAbsent, Given::IfAbsent, Given::IfAbsent, Given::No]);

    /// Gives those that the content mentions, among the parameters from `start` on.
    #[inline(always)]
    pub fn add_to(&self, names: &Measured, parameters: &mut Vec<(ParameterId, f64)>, start: usize) {
        let Measured { amount, health_lost, overheal, prevented } = *names;
        for (name, given) in [amount, health_lost, overheal, prevented].into_iter().zip(self.0) {
            name.into_iter().for_each(|name| give(parameters, start, name, given));
        }
    }
}

/// Keeps the parameters from `start` on in the order of their ids.
pub(crate) fn give(
    parameters: &mut Vec<(ParameterId, f64)>,
    start: usize,
    name: ParameterId,
    given: Given,
) {
    match (parameters[start..].binary_search_by_key(&name, |it| it.0), given) {
        (_, Given::No) | (Ok(_), Given::IfAbsent) => {}
        (Ok(position), Given::Value(value)) => parameters[start + position].1 = value,
        (Err(position), Given::Value(value)) => parameters.insert(start + position, (name, value)),
        (Err(position), Given::IfAbsent) => parameters.insert(start + position, (name, 0.0)),
    }
}

/// A place in a chain: all that follows from one transaction or instant.
#[derive(Clone, Copy)]
pub(crate) struct Link {
    pub chain: u32,
    depth: u8,
    /// One past the position in `Queue::causes` of the last trigger that led here; 0 for none.
    cause: u32,
    /// The effect of an intercept that led here by applying its entries at once. It is not in
    /// `Queue::causes` yet, because a timed worker's list of those is not kept.
    pub interceptor: Short<EffectId>,
    /// All that led here, if the host has anyone explained.
    pub trail: Trail,
}

impl Link {
    /// The transaction or instant that starts a chain.
    pub const START: Self =
        Self { chain: 0, depth: 0, cause: 0, interceptor: Short::NONE, trail: Trail::NONE };

    pub fn can_go_deeper(self) -> bool {
        self.depth < limits::CHAIN_DEPTH
    }

    pub fn next(self) -> Self {
        Self { depth: self.depth + 1, ..self }
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Reason {
    /// The trigger or intercept at this position.
    Trigger(u8),
    Aura,
    /// `on_max`, `on_expire`, `on_end`, a pulse's `then`, or an entry that could not be applied at once.
    FollowUp,
    /// A tick that could not be run at once.
    Tick(Clock),
}

#[derive(Clone, Copy)]
pub(crate) struct Reaction {
    pub holder: Entity,
    pub source: StableId,
    /// The recipient, or the centre of its area.
    pub to: StableId,
    /// The other party, or [`StableId::NOBODY`].
    pub other: StableId,
    /// The effect whose instance reacts.
    pub owner: EffectId,
    pub apply: EntryList,
    pub reason: Reason,
    pub ability: Short<AbilityId>,
    pub origin: Option<Position>,
    pub parameters: Span,
    /// What the instance captured.
    pub known: Span,
    /// The terms of each entry that is not plain if they `are_worked_out`, and otherwise a pulse's `let` values.
    pub values: Span,
    pub are_worked_out: bool,
    pub link: Link,
}

/// A trigger with formulas, which has yet to be decided.
#[derive(Clone, Copy)]
pub(crate) struct Candidate {
    pub instance: InstanceId,
    /// Whether it is the first of its instance for its incident.
    pub is_first: bool,
    /// What its formulas read that may be gone by then.
    pub known: Span,
    pub captured: Option<Subject>,
}

#[derive(Clone, Copy)]
pub(crate) enum Pending {
    Reaction(Reaction),
    Candidate(Reaction, Candidate),
    /// A candidate that did not react.
    Dropped,
    /// Only in timed work: something for this other entity's triggers to react to.
    Incident(StableId, Incident, Trail),
}

#[derive(Clone, Copy, Default)]
pub(crate) struct QueueMark {
    pending: u32,
    parameters: u32,
    known: u32,
    values: u32,
}

#[derive(Clone, Copy, Default)]
struct Chain {
    /// How many reactions it has run beyond depth 1.
    length: u32,
    /// How much its reactions have added to the queue.
    queued: usize,
}

#[derive(Default)]
pub(crate) struct Queue {
    pub pending: Vec<Pending>,
    pub parameters: Vec<(ParameterId, f64)>,
    pub known: Vec<(Input, f64)>,
    pub values: Vec<f64>,
    /// They outlast the reactions, until the runtime has spawned them.
    pub summonings: Vec<Summoning>,
    /// The sum of the lengths of all the chains that there have been.
    pub total_length: u64,
    chains: Vec<Chain>,
    /// The effects whose triggers have reacted, each with the cause before it.
    causes: Vec<(Short<EffectId>, u32)>,
    pub trails: Trails,
}

impl Queue {
    #[inline(always)]
    pub fn mark(&self) -> QueueMark {
        let [pending, parameters, known, values] =
            [self.pending.len(), self.parameters.len(), self.known.len(), self.values.len()]
                .map(|it| it as u32);
        QueueMark { pending, parameters, known, values }
    }

    pub fn truncate(&mut self, mark: QueueMark) {
        self.pending.truncate(mark.pending as usize);
        self.parameters.truncate(mark.parameters as usize);
        self.known.truncate(mark.known as usize);
        self.values.truncate(mark.values as usize);
    }

    /// Forgets what has been kept since the mark, unless a reaction has been queued that may need it.
    pub fn drop_unused(&mut self, mark: QueueMark) {
        if self.pending.len() == mark.pending as usize {
            self.truncate(mark);
        }
    }

    pub fn clear(&mut self) {
        clear_and_trim(&mut self.pending);
        self.truncate(QueueMark::default());
        self.chains.clear();
        self.causes.clear();
        self.trails.clear();
    }

    /// A copy, since the queue grows while a reaction runs.
    #[inline(always)]
    pub fn parameters_of(&self, reaction: &Reaction) -> Scratch<(ParameterId, f64), 8> {
        self.parameters[reaction.parameters.range()].iter().copied().collect()
    }

    /// What a worker's queue has, in a form for this one, as part of `chain`.
    #[inline(always)]
    pub fn adopt(&mut self, from: &Self, mut pending: Pending, chain: u32) -> Pending {
        if let Pending::Reaction(reaction) | Pending::Candidate(reaction, _) = &mut pending {
            reaction.parameters = reaction.parameters.copy(&from.parameters, &mut self.parameters);
            reaction.known = reaction.known.copy(&from.known, &mut self.known);
            reaction.values = reaction.values.copy(&from.values, &mut self.values);
            reaction.link.chain = chain;
        }
        if let Pending::Reaction(Reaction { link: Link { trail, .. }, .. })
        | Pending::Candidate(Reaction { link: Link { trail, .. }, .. }, _)
        | Pending::Incident(.., trail) = &mut pending
        {
            self.trails.adopt(&from.trails, trail);
        }
        if let Pending::Candidate(_, Candidate { known, .. })
        | Pending::Incident(
            _,
            Incident { deed: Deed { telling: Telling::Queued(known), .. }, .. },
            _,
        ) = &mut pending
        {
            *known = known.copy(&from.known, &mut self.known);
        }
        pending
    }

    /// Whether a trigger of this effect is among what led to this place.
    pub fn is_among_causes(&self, link: Link, effect: EffectId) -> bool {
        let cause = |position: u32| self.causes.get((position as usize).wrapping_sub(1));
        link.interceptor == Short::of(effect)
            || std::iter::successors(cause(link.cause), |it| cause(it.1))
                .any(|it| it.0 == Short::of(effect))
    }

    /// Counts a reaction that is about to run, and gives its place. Refuses if its chain is too long.
    pub fn enter(
        &mut self,
        &Reaction { mut link, reason, owner, .. }: &Reaction,
    ) -> Result<Link, Fault> {
        self.chains.resize(self.chains.len().max(link.chain as usize + 1), Chain::default());
        let chain = &mut self.chains[link.chain as usize];
        chain.length += u32::from(link.depth > 1);
        self.total_length += u64::from(link.depth > 1);
        if chain.length > limits::CHAIN_LENGTH {
            return Err(Code::ChainLimit.into());
        }
        // All that it could set off would wait in memory only to be refused.
        if chain.queued > limits::CHAIN_QUEUE {
            link.depth = limits::CHAIN_DEPTH;
        }
        let interceptor = std::mem::replace(&mut link.interceptor, Short::NONE);
        let trigger =
            if matches!(reason, Reason::Trigger(_)) { Short::of(owner) } else { Short::NONE };
        for effect in [interceptor, trigger].into_iter().filter(|it| *it != Short::NONE) {
            self.causes.push((effect, link.cause));
            link.cause = self.causes.len() as u32;
        }
        Ok(link)
    }

    /// Counts what a reaction has added to a queue that was so long `before` it.
    #[inline(always)]
    pub fn leave(&mut self, reaction: &Reaction, before: usize) {
        self.chains[reaction.link.chain as usize].queued += self.pending.len() - before;
    }
}
