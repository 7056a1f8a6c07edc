//! The one queue of reactions, and the chains that they make.

use abilium_core::catalog::{Occasion, Recipients};
use abilium_core::{AbilityId, Code, EffectId, ParameterId, Position, Short, StableId, limits};
use abilium_storage::clear_and_trim;
use hecs::Entity;

use crate::fault::Fault;

/// Something that happened to an entity, to which its triggers may react.
#[derive(Clone, Copy)]
pub(crate) struct Incident {
    pub on: Occasion,
    /// The effect behind it. A persistent one stands for its pulse.
    pub effect: Short<EffectId>,
    /// The other party, or [`StableId::NOBODY`].
    pub other: StableId,
    pub amount: f64,
    pub health_lost: f64,
}

/// A place in a chain: all that follows from one transaction or instant.
#[derive(Clone, Copy)]
pub(crate) struct Link {
    pub chain: u32,
    depth: u8,
    /// One past the position in `Queue::causes` of the last trigger that led here; 0 for none.
    cause: u32,
}

impl Link {
    /// The transaction or instant that starts a chain.
    pub const START: Self = Self { chain: 0, depth: 0, cause: 0 };

    pub fn can_go_deeper(self) -> bool {
        self.depth < limits::CHAIN_DEPTH
    }

    pub fn next(self) -> Self {
        Self { depth: self.depth + 1, ..self }
    }
}

#[derive(Clone, Copy)]
pub(crate) enum Reason {
    Trigger(Incident),
    Aura,
    /// `on_max` or `on_expire`.
    FollowUp,
}

#[derive(Clone, Copy)]
pub(crate) struct Reaction {
    pub holder: Entity,
    pub source: StableId,
    /// The effect whose instance reacts.
    pub owner: EffectId,
    pub apply: EffectId,
    pub to: Recipients,
    pub reason: Reason,
    pub ability: Short<AbilityId>,
    pub origin: Option<Position>,
    /// Start and end within the queue's lists.
    pub parameters: (usize, usize),
    pub captures: (usize, usize),
    pub link: Link,
}

#[derive(Clone, Copy)]
pub(crate) enum Pending {
    Reaction(Reaction),
    /// Only in timed work: something for this other entity's triggers to react to.
    Incident(StableId, Incident),
}

#[derive(Clone, Copy)]
pub(crate) struct QueueMark {
    pending: usize,
    pub parameters: usize,
    pub captures: usize,
}

#[derive(Default)]
pub(crate) struct Queue {
    pub pending: Vec<Pending>,
    pub parameters: Vec<(ParameterId, f64)>,
    pub captures: Vec<f64>,
    /// How many reactions each chain has run beyond depth 1.
    lengths: Vec<u32>,
    /// The effects whose triggers have reacted, each with the cause before it.
    causes: Vec<(EffectId, u32)>,
}

impl Queue {
    #[inline(always)]
    pub fn mark(&self) -> QueueMark {
        QueueMark {
            pending: self.pending.len(),
            parameters: self.parameters.len(),
            captures: self.captures.len(),
        }
    }

    pub fn truncate(&mut self, mark: QueueMark) {
        self.pending.truncate(mark.pending);
        self.parameters.truncate(mark.parameters);
        self.captures.truncate(mark.captures);
    }

    pub fn clear(&mut self) {
        clear_and_trim(&mut self.pending);
        self.truncate(QueueMark { pending: 0, parameters: 0, captures: 0 });
        self.lengths.clear();
        self.causes.clear();
    }

    /// Takes over a reaction from a worker's queue, as part of `chain`.
    pub fn adopt(&mut self, from: &Self, mut reaction: Reaction, chain: u32) {
        let start = self.mark();
        self.parameters
            .extend_from_slice(&from.parameters[reaction.parameters.0..reaction.parameters.1]);
        self.captures.extend_from_slice(&from.captures[reaction.captures.0..reaction.captures.1]);
        reaction.parameters = (start.parameters, self.parameters.len());
        reaction.captures = (start.captures, self.captures.len());
        reaction.link.chain = chain;
        self.pending.push(Pending::Reaction(reaction));
    }

    /// Whether a trigger of this effect is among what led to this place.
    pub fn is_among_causes(&self, link: Link, effect: EffectId) -> bool {
        let cause = |position: u32| self.causes.get((position as usize).wrapping_sub(1));
        std::iter::successors(cause(link.cause), |it| cause(it.1)).any(|it| it.0 == effect)
    }

    /// Counts a reaction that is about to run, and gives its place. Refuses if its chain is too long.
    pub fn enter(
        &mut self,
        &Reaction { mut link, reason, owner, .. }: &Reaction,
    ) -> Result<Link, Fault> {
        let chain = link.chain as usize;
        self.lengths.resize(self.lengths.len().max(chain + 1), 0);
        self.lengths[chain] += u32::from(link.depth > 1);
        if self.lengths[chain] > limits::CHAIN_LENGTH {
            return Err(Code::ChainLimit.into());
        }
        if matches!(reason, Reason::Trigger(_)) {
            self.causes.push((owner, link.cause));
            link.cause = self.causes.len() as u32;
        }
        Ok(link)
    }
}
