//! The one queue of reactions: triggers, auras, `on_max` and `on_expire`.

use abilium_core::catalog::{Area, Recipients};
use abilium_core::{
    AbilityId, Affects, Code, EffectId, EventKind, Happening, ParameterId, Position, Refusal,
    StableId, Subject, limits,
};
use abilium_storage::{Flags, RowMut};
use arrayvec::ArrayVec;
use hecs::Entity;

use crate::recipients::{self, Chooser, Picked};
use crate::triggers::Incident;
use crate::{Cause, Frozen, Memory, Transaction};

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
    pub ability: Option<AbilityId>,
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
    fn enter(&mut self, reaction: &Reaction) -> Result<(), Refusal> {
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

impl<'s> Transaction<'s> {
    /// Runs the reactions that have been set off, and all that follow from them, first in, first out.
    pub fn run_reactions(&mut self) {
        let mut next = 0;
        while let Some(&Pending::Reaction(reaction)) = self.outbox.reactions.pending.get(next) {
            next += 1;
            let Some(holder) = self.store.and_then(|store| store.get_mut(reaction.holder)) else {
                continue;
            };
            self.link = reaction.link;
            let outcome = self.outbox.reactions.enter(&reaction);
            if let Err(refusal) =
                outcome.and_then(|()| self.run(|tx| tx.react_with(holder, &reaction)))
            {
                self.report_refused(holder, &reaction, refusal);
            }
        }
        self.link = Link::START;
        self.outbox.reactions.clear();
    }

    fn report_refused(&mut self, holder: RowMut<'s>, reaction: &Reaction, refusal: Refusal) {
        self.emit(EventKind::ReactionRefused, *holder, |_| {
            Happening::reaction_refused(reaction.apply, refusal)
        });
    }

    fn react_with(&mut self, holder: RowMut<'s>, reaction: &Reaction) -> Result<(), Refusal> {
        let rules = self.rules;
        let mut parameters = ArrayVec::new();
        self.gather_parameters(reaction, &mut parameters);
        let mut values = ArrayVec::<f64, { limits::CAPTURES }>::new();
        values.extend(
            self.outbox.reactions.captures[reaction.captures.0..reaction.captures.1]
                .iter()
                .copied(),
        );
        let inputs = rules[reaction.owner]
            .persistent()
            .map_or(&[][..], |owner| &owner.captures[..values.len()]);
        let source =
            if reaction.source == holder.id() { Some(holder) } else { self.find(reaction.source) };
        let cause = Cause {
            source,
            source_id: reaction.source,
            ability: reaction.ability,
            origin: reaction.origin,
            memory: Memory::Given { parameters: &parameters, inputs, values: &values },
            frozen: if source.is_some() { Frozen::Nothing } else { Frozen::Source },
        };
        let other = |tx: &Self| match reaction.reason {
            Reason::Trigger(incident) => tx.find(incident.other),
            _ => None,
        };
        let no_other = || Refusal::from(Code::InvalidEntity).of(Subject::Target);
        match reaction.to {
            Recipients::Holder => self.apply(holder, &rules[reaction.apply], &cause).map(drop),
            Recipients::Other => self
                .apply(other(self).ok_or_else(no_other)?, &rules[reaction.apply], &cause)
                .map(drop),
            Recipients::AroundHolder(area, affects) => {
                self.spread(holder, reaction, (holder, area, affects), &cause);
                Ok(())
            }
            Recipients::AroundOther(area, affects) => {
                let centre = other(self).ok_or_else(no_other)?;
                self.spread(holder, reaction, (centre, area, affects), &cause);
                Ok(())
            }
        }
    }

    /// The instance's parameters, with `amount` and `health_lost` if the content reads them.
    fn gather_parameters(
        &self,
        reaction: &Reaction,
        parameters: &mut ArrayVec<(ParameterId, f64), { limits::PARAMETERS + 2 }>,
    ) {
        parameters.extend(
            self.outbox.reactions.parameters[reaction.parameters.0..reaction.parameters.1]
                .iter()
                .copied(),
        );
        let measured = match reaction.reason {
            Reason::Trigger(incident) => [Some(incident.amount), Some(incident.health_lost)],
            _ => [None; 2],
        };
        for (name, value) in [self.rules.amount, self.rules.health_lost].into_iter().zip(measured) {
            let Some(name) = name else { continue };
            match parameters.binary_search_by_key(&name, |(name, _)| *name) {
                Ok(position) => parameters[position].1 = value.unwrap_or(parameters[position].1),
                Err(position) => parameters.insert(position, (name, value.unwrap_or(0.0))),
            }
        }
    }

    /// Applies a reaction to each of those in an area who will take it.
    fn spread(
        &mut self,
        holder: RowMut<'s>,
        reaction: &Reaction,
        (centre, area, affects): (RowMut<'s>, Area, Affects),
        cause: &Cause<'_, 's>,
    ) {
        let Some(store) = self.store else { return };
        let effect = &self.rules[reaction.apply];
        // An aura for allies takes in its holder, as players expect.
        let includes_self = matches!(reaction.reason, Reason::Aura) && affects == Affects::Allies;
        let chooser = Chooser::new(*holder, affects, includes_self);
        let mut picked = Picked::new();
        let eligible = |row: abilium_storage::Row<'_>| !row.is(Flags::DEAD) || effect.revives();
        let place = (centre.position(), Some(*centre), area);
        recipients::pick((store, self.population), place, chooser, eligible, &mut picked);
        for row in picked.iter().filter_map(|found| store.get_mut(found.entity)) {
            if let Err(refusal) = self.attempt(|tx| tx.apply(row, effect, cause)) {
                self.report_refused(holder, reaction, refusal);
            }
        }
    }
}
