//! The one queue of reactions, and the chains that they make.

use abilium_core::catalog::{Occasion, Recipients};
use abilium_core::{AbilityId, Code, EffectId, ParameterId, Position, Short, StableId, limits};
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
}

impl Link {
    /// The transaction or instant that starts a chain.
    pub const START: Self = Self { chain: 0, depth: 0 };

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

#[derive(Clone, Copy, Default)]
struct Chain {
    /// One past the position in `Queue::reacted` of the last effect to react; 0 for none.
    last_reacted: u32,
    /// Reactions run beyond depth 1.
    length: u32,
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
    chains: Vec<Chain>,
    /// Each chain's effects that have reacted, as linked lists.
    reacted: Vec<(EffectId, u32)>,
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
        self.truncate(QueueMark { pending: 0, parameters: 0, captures: 0 });
        self.chains.clear();
        self.reacted.clear();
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

    pub fn has_reacted(&self, link: Link, effect: EffectId) -> bool {
        let mut next = self.chains.get(link.chain as usize).map_or(0, |chain| chain.last_reacted);
        while let Some(&(reacted, earlier)) = self.reacted.get((next as usize).wrapping_sub(1)) {
            if reacted == effect {
                return true;
            }
            next = earlier;
        }
        false
    }

    /// Records that a reaction is running. Refuses if its chain has grown too long.
    pub fn enter(&mut self, reaction: &Reaction) -> Result<(), Fault> {
        let position = reaction.link.chain as usize;
        if self.chains.len() <= position {
            self.chains.resize(position + 1, Chain::default());
        }
        if matches!(reaction.reason, Reason::Trigger(_))
            && !self.has_reacted(reaction.link, reaction.owner)
        {
            self.reacted.push((reaction.owner, self.chains[position].last_reacted));
            self.chains[position].last_reacted = self.reacted.len() as u32;
        }
        let length = &mut self.chains[position].length;
        *length += u32::from(reaction.link.depth > 1);
        if *length > limits::CHAIN_LENGTH { Err(Code::ChainLimit.into()) } else { Ok(()) }
    }
}
