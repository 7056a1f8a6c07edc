//! Summons: their coming, their owners and their going.

use std::collections::{BTreeMap, VecDeque};
use std::mem::take;

use abilium::{Code, EventKind};

use super::Model;
use super::entity::Entity;
use super::evaluate::{positive, whole};
use super::reactions::LONGEST_CHAIN;
use super::scene::{Cause, Scene};
use crate::content::{Ability, Entry, Summon};
use crate::facts::Verdict;
use crate::operation::{Name, Spot, Ticks};

/// How deep summons may summon as they come or go, and how far up credit passes.
const DEEPEST: u32 = 8;

/// What makes an entity a summon.
#[derive(Clone, Copy)]
pub struct Bond {
    pub owner: Name,
    ends: Option<Ticks>,
    /// Whether its duration or its owner's `max` has ended it.
    pub is_over: bool,
}

/// The formulas of a `summon`, worked out.
#[derive(Clone, Copy)]
pub struct Batch {
    count: u32,
    duration: Option<f64>,
    max: Option<u32>,
}

/// A batch that waits for its transaction and that one's reactions.
#[derive(Clone)]
pub struct Summoning {
    effect: usize,
    batch: Batch,
    owner: Name,
    team: Option<&'static str>,
    at: Spot,
    /// Who hears if it is refused.
    asker: Name,
}

impl Entity<'_> {
    pub fn end_of_life(&self) -> Option<Ticks> {
        self.bond.filter(|it| !it.is_over)?.ends
    }

    /// Whether it is a living summon of this owner's.
    pub fn serves(&self, owner: Name) -> bool {
        !self.is_dead && self.bond.is_some_and(|it| it.owner == owner)
    }
}

impl<'a> Model<'a> {
    pub(super) fn batch(
        &mut self,
        summon: &Summon,
        scene: &Scene<'a>,
        drawer: Name,
    ) -> Result<Batch, Code> {
        let count = self.work_out_if_any(summon.count.as_ref(), scene, drawer)?;
        let duration = self.work_out_if_any(summon.duration.as_ref(), scene, drawer)?;
        let max = self.work_out_if_any(summon.max.as_ref(), scene, drawer)?;
        Ok(Batch {
            count: count.map_or(1, |it| whole(it, 0, 64)),
            duration,
            max: max.map(|it| whole(it, 1, 65_535)),
        })
    }

    pub(super) fn summon(
        &mut self,
        recipient: Name,
        effect: usize,
        batch: Batch,
        cause: &Cause<'a>,
    ) -> Verdict {
        batch.duration.map(positive).transpose()?;
        let at = self
            .progress
            .aim
            .filter(|_| self.rule_of(effect).is_at_aim)
            .unwrap_or(self.get(recipient).at);
        let team = self.source_of(cause).entity.and_then(|it| it.team);
        let summoning = Summoning {
            effect,
            batch,
            owner: cause.source,
            team,
            at,
            asker: self.find(cause.source).map_or(recipient, |_| cause.source),
        };
        self.progress.summonings.push(summoning);
        Ok(())
    }

    fn rule_of(&self, effect: usize) -> &'a Summon {
        self.pack.effects[effect].summon.as_ref().expect("it has summoned")
    }

    /// Spawns those that wait, each with all that its coming and going summons in turn.
    pub(super) fn run_summonings(&mut self) {
        let mut reactions = BTreeMap::<Name, u32>::new();
        for first in take(&mut self.summonings) {
            let reactions = reactions.entry(first.asker).or_default();
            let mut waiting = VecDeque::from([(first, 0)]);
            while let Some((it, depth)) = waiting.pop_front() {
                let (before, allowed) =
                    (self.deep_reactions, i64::from(LONGEST_CHAIN) - i64::from(*reactions));
                let outcome = if depth > DEEPEST {
                    Err(Code::ChainLimit)
                } else {
                    (0..it.batch.count).try_for_each(|_| {
                        if i64::from(self.deep_reactions - before) > allowed {
                            Err(Code::ChainLimit)
                        } else {
                            self.bring(&it)
                        }
                    })
                };
                if let Err(code) = outcome {
                    self.note(it.asker, EventKind::ReactionRefused, Some(it.effect)).code =
                        Some(code);
                }
                self.end_surplus(&it);
                *reactions += self.deep_reactions - before;
                waiting
                    .extend(take(&mut self.summonings).into_iter().map(|next| (next, depth + 1)));
            }
        }
    }

    fn bring(&mut self, &Summoning { effect, batch, owner, team, at, .. }: &Summoning) -> Verdict {
        let (template, name) = (self.rule_of(effect).template, self.world.newest + 1);
        let ends = batch.duration.map(positive).transpose()?.map(|it| self.moment + it);
        let bond = Some(Bond { owner, ends, is_over: false });
        let reactions = self.spawn(name, Entity { team, bond, ..self.newborn(template, at) })?;
        self.run_reactions(vec![reactions]);
        Ok(())
    }

    fn end_surplus(&mut self, &Summoning { effect, batch, owner, .. }: &Summoning) {
        let (template, Some(max)) = (self.rule_of(effect).template, batch.max) else { return };
        let living = |model: &Self| -> Vec<Name> {
            let all = model.world.entities.iter();
            all.filter(|(_, it)| it.serves(owner) && it.template == template)
                .map(|it| *it.0)
                .collect()
        };
        for _ in max as usize..living(self).len() {
            let living = living(self);
            if living.len() > max as usize {
                let reactions = self.commit(|model| {
                    model.dismiss(living[0]);
                    Ok(())
                });
                self.run_reactions(reactions.into_iter().collect());
            }
        }
    }

    /// Ends a summon for good. One who is dying already keeps its killer.
    pub(super) fn dismiss(&mut self, name: Name) {
        let health = self.pack.health().expect("only a pack with death ends its summons");
        self.change(name).bond.iter_mut().for_each(|it| it.is_over = true);
        if !self.get(name).is_dead && !self.is_out_of_health(name) {
            self.progress.killers.remove(&name);
            self.write(name, health, self.get(name).floor(health)).expect("a bound is finite");
            self.die(name);
        }
    }

    /// An entity that has no owner is its own.
    pub(super) fn owner_of(&self, name: Name) -> Name {
        self.find(name).ok().and_then(|it| it.bond).map_or(name, |it| it.owner)
    }

    /// Who counts as the killer of what an entity kills.
    pub(super) fn credited(&self, name: Name) -> Name {
        let passes =
            |name| self.find(name).is_ok_and(|it| self.pack.templates[it.template].credits_owner);
        (0..DEEPEST).fold(name, |name, _| if passes(name) { self.owner_of(name) } else { name })
    }

    /// Whether it has a use for a target as the place of a summon.
    pub(super) fn aims_summons(&self, ability: &Ability) -> bool {
        let pulses = ability.channel.iter().flat_map(|it| it.on_self.iter().chain(&it.on_target));
        ability
            .on_self
            .iter()
            .chain(&ability.on_target)
            .chain(pulses)
            .any(|it| self.summons_at_aim(it))
    }

    fn summons_at_aim(&self, entry: &Entry) -> bool {
        let effect = &self.pack.effects[entry.effect];
        effect.summon.as_ref().is_some_and(|it| it.is_at_aim)
            || effect.then.iter().any(|it| self.summons_at_aim(it))
    }
}
