//! Setting off triggers, and running their chains.

use std::collections::{BTreeMap, VecDeque};

use abilium::{Code, EventKind};

use super::Model;
use super::effects::Cause;
use super::entity::Instance;
use super::evaluate::ticks;
use super::mechanics::Chooser;
use crate::content::{Affects, Area, Aura, CHANCE, Leaf, Occasion, names};
use crate::facts::Verdict;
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
    /// Those whose tags count.
    effects: [Option<usize>; 2],
}

#[derive(Clone)]
pub struct Reaction {
    holder: Name,
    source: Name,
    /// Or the centre of the area.
    recipient: Option<Name>,
    area: Option<(Area, Chooser)>,
    /// What stands in for a source that is gone.
    captures: Vec<(Leaf, f64)>,
    /// The effects whose triggers led to it, its own included.
    causes: Vec<usize>,
    apply: usize,
    ability: Option<usize>,
    parameters: Parameters,
    link: Link,
}

#[derive(Clone)]
pub enum Pending {
    Reaction(Box<Reaction>),
    /// From another entity's timed work, so the holder is looked at when all of that is over.
    Unresolved(Happening),
}

impl Model<'_> {
    pub(super) fn happen(
        &mut self,
        holder: Name,
        occasion: Occasion,
        other: Option<Name>,
        (damage, effects): ([f64; 2], [Option<usize>; 2]),
    ) {
        let happening = Happening { holder, occasion, other, damage, effects };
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
                vec![Pending::Reaction(Box::new(Reaction { link, ..*reaction }))]
            }
        });
        resolved.collect()
    }

    fn set_off(
        &mut self,
        Happening { holder, occasion, other, damage, effects }: Happening,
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
                let has_tag = |tag| {
                    effects
                        .iter()
                        .flatten()
                        .any(|it| pack.any_matches(&pack.effects[*it].tags, &[tag]))
                };
                if trigger.on != occasion
                    || !trigger.tag.is_none_or(has_tag)
                    || now < instance.triggers_ready[position]
                    || (trigger.has_chance && self.drawing(holder, Self::draw) >= CHANCE)
                {
                    continue;
                }
                if trigger.cooldown > 0.0 {
                    let ready = now + ticks(trigger.cooldown);
                    self.adjust(holder).instances[age].triggers_ready[position] = ready;
                }
                let mut reaction = self.reaction(holder, &instance, trigger.apply);
                reaction
                    .parameters
                    .extend([(names::AMOUNT, damage[0]), (names::HEALTH_LOST, damage[1])]);
                reaction.recipient = if trigger.to_other { other } else { Some(holder) };
                reaction.area =
                    trigger.area.map(|it| (it, self.chooser(holder, Affects::Any, false)));
                reaction.causes.push(instance.effect);
                reactions.push(Pending::Reaction(reaction));
            }
        }
        reactions
    }

    /// One from a holder to itself.
    fn reaction(&self, holder: Name, instance: &Instance, apply: usize) -> Box<Reaction> {
        let unmeasured = [(names::AMOUNT, 0.0), (names::HEALTH_LOST, 0.0)];
        Box::new(Reaction {
            holder,
            source: holder,
            recipient: Some(holder),
            area: None,
            captures: instance.terms.captures.clone(),
            causes: self.causes.clone(),
            apply,
            ability: instance.terms.ability,
            parameters: [&unmeasured[..], &instance.terms.parameters].concat(),
            link: Link { depth: self.link.depth + 1, ..self.link },
        })
    }

    /// `on_max` or `on_expire`.
    pub(super) fn follow_up(&mut self, holder: Name, instance: &Instance, apply: usize) {
        let mut reaction = self.reaction(holder, instance, apply);
        reaction.source = instance.terms.source;
        self.progress
            .set_off
            .extend((reaction.link.depth <= 8).then_some(Pending::Reaction(reaction)));
    }

    pub(super) fn radiate(&mut self, holder: Name, instance: &Instance, aura: Aura) {
        let mut reaction = self.reaction(holder, instance, aura.apply);
        reaction.area =
            Some((aura.area, self.chooser(holder, aura.affects, aura.affects == Affects::Allies)));
        self.progress.set_off.push(Pending::Reaction(reaction));
    }

    fn react(&mut self, reaction: &Reaction) -> Verdict {
        let Reaction { holder, source, apply, ability, ref parameters, ref captures, .. } =
            *reaction;
        let captured = self.find(source).is_err().then_some(&captures[..]);
        let cause = Cause { source, ability, parameters, captured };
        let centre = reaction.recipient.ok_or(Code::InvalidEntity)?;
        self.find(centre)?;
        let Some((area, chooser)) = reaction.area else { return self.apply(centre, apply, cause) };
        let revives = self.pack.effects[apply].revives;
        for name in self.pick(chooser, (centre, true), area, |it| revives || !self.get(it).is_dead)
        {
            if let Err(code) =
                self.attempt_with_draws_spent([source, name], |it| it.apply(name, apply, cause))
            {
                self.note(holder, EventKind::ReactionRefused, Some(apply)).code = Some(code);
            }
        }
        Ok(())
    }

    pub(super) fn run_reactions(&mut self, first: Vec<Pending>) {
        let mut waiting = VecDeque::from(first);
        let mut lengths = BTreeMap::<usize, u32>::new();
        while let Some(pending) = waiting.pop_front() {
            let Pending::Reaction(reaction) = pending else { unreachable!("it was resolved") };
            let Reaction { holder, source, apply, .. } = *reaction;
            self.link = reaction.link;
            self.causes.clone_from(&reaction.causes);
            *lengths.entry(reaction.link.chain).or_default() += u32::from(reaction.link.depth > 1);
            let outcome = self.attempt_with_draws_spent([source, holder], |model| {
                if lengths[&reaction.link.chain] > LONGEST_CHAIN {
                    return Err(Code::ChainLimit);
                }
                model.react(&reaction).and_then(|()| model.settle())
            });
            match outcome {
                Ok(()) => waiting.extend(std::mem::take(&mut self.progress).set_off),
                Err(code) => {
                    self.note(holder, EventKind::ReactionRefused, Some(apply)).code = Some(code);
                }
            }
        }
        self.link = Link::default();
        self.causes.clear();
    }
}
