//! Setting off triggers, and running their chains.

use std::collections::{BTreeMap, VecDeque};

use abilium::{Code, EventKind};

use super::Model;
use super::effects::Cause;
use super::entity::Instance;
use super::evaluate::ticks;
use crate::content::{Occasion, names};
use crate::operation::{Name, Parameters};

/// How many reactions a chain may have beyond its first ones.
const LONGEST_CHAIN: u32 = 4096;

/// A place in a chain.
#[derive(Clone, Copy, Default)]
pub struct Link {
    pub chain: usize,
    /// 0 outside any reaction.
    depth: u32,
}

#[derive(Clone, Copy)]
pub struct Happening {
    holder: Name,
    occasion: Occasion,
    other: Option<Name>,
    /// `amount` and `health_lost`.
    damage: [f64; 2],
}

#[derive(Clone)]
pub struct Reaction {
    holder: Name,
    recipient: Option<Name>,
    /// The effects whose triggers led to it, its own included.
    causes: Vec<usize>,
    apply: usize,
    ability: Option<usize>,
    parameters: Parameters,
    link: Link,
}

#[derive(Clone)]
pub enum Pending {
    Reaction(Reaction),
    /// From another entity's timed work, so the holder is looked at when all of that is over.
    Unresolved(Happening),
}

impl Model<'_> {
    pub(super) fn happen(
        &mut self,
        holder: Name,
        occasion: Occasion,
        other: Option<Name>,
        damage: [f64; 2],
    ) {
        let happening = Happening { holder, occasion, other, damage };
        if self.timed.is_some_and(|running| running != holder) {
            self.progress.set_off.push(Pending::Unresolved(happening));
        } else {
            let reactions = self.set_off(happening);
            self.progress.set_off.extend(reactions);
        }
    }

    pub(super) fn resolve(&mut self, pending: Vec<Pending>) -> Vec<Pending> {
        let resolved = pending.into_iter().flat_map(|pending| match pending {
            Pending::Unresolved(happening) => self.set_off(happening),
            Pending::Reaction(reaction) => {
                let link = Link { depth: 1, ..self.link };
                vec![Pending::Reaction(Reaction { link, ..reaction })]
            }
        });
        resolved.collect()
    }

    fn set_off(
        &mut self,
        Happening { holder, occasion, other, damage }: Happening,
    ) -> Vec<Pending> {
        let Ok(entity) = self.find(holder) else { return Vec::new() };
        let (pack, now) = (self.pack, self.moment);
        let link = Link { depth: self.link.depth + 1, ..self.link };
        let is_exempt = matches!(occasion, Occasion::Died | Occasion::Killed);
        let may_react = |(age, held): &(usize, &Instance)| {
            let is_first = is_exempt || !self.causes.contains(&held.effect);
            link.depth <= 8 && is_first && entity.is_active(*age)
        };
        let aged = entity.instances.iter().enumerate();
        let listeners: Vec<_> = aged.filter(may_react).map(|(age, it)| (age, it.clone())).collect();
        let mut reactions = Vec::new();
        for (age, instance) in listeners {
            for (position, trigger) in pack.effects[instance.effect].triggers.iter().enumerate() {
                if trigger.on != occasion || now < instance.triggers_ready[position] {
                    continue;
                }
                if trigger.cooldown > 0.0 {
                    let ready = now + ticks(trigger.cooldown);
                    self.adjust(holder).instances[age].triggers_ready[position] = ready;
                }
                let mut parameters = instance.terms.parameters.clone();
                parameters.extend([(names::AMOUNT, damage[0]), (names::HEALTH_LOST, damage[1])]);
                reactions.push(Pending::Reaction(Reaction {
                    holder,
                    recipient: if trigger.to_other { other } else { Some(holder) },
                    causes: [&self.causes[..], &[instance.effect]].concat(),
                    apply: trigger.apply,
                    ability: instance.terms.ability,
                    parameters,
                    link,
                }));
            }
        }
        reactions
    }

    pub(super) fn run_reactions(&mut self, first: Vec<Pending>) {
        let mut waiting = VecDeque::from(first);
        let mut lengths = BTreeMap::<usize, u32>::new();
        while let Some(pending) = waiting.pop_front() {
            let Pending::Reaction(reaction) = pending else { unreachable!("it was resolved") };
            let Reaction { holder, apply, ability, ref parameters, .. } = reaction;
            self.link = reaction.link;
            self.causes.clone_from(&reaction.causes);
            *lengths.entry(reaction.link.chain).or_default() += u32::from(reaction.link.depth > 1);
            let outcome = self.commit(|model| {
                if lengths[&reaction.link.chain] > LONGEST_CHAIN {
                    return Err(Code::ChainLimit);
                }
                let recipient = reaction.recipient.ok_or(Code::InvalidEntity)?;
                model.apply(recipient, apply, Cause { source: holder, ability, parameters })
            });
            match outcome {
                Ok(further) => waiting.extend(further),
                Err(code) => {
                    self.note(holder, EventKind::ReactionRefused, Some(apply)).code = Some(code);
                }
            }
        }
        self.link = Link::default();
        self.causes.clear();
    }
}
