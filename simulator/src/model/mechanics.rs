//! The opt-in mechanics that need no place in a commit: draws, areas, shields, timers and equipment.

use abilium::{Code, StableId};

use super::Model;
use super::entity::{Entity, Grant};
use super::evaluate::{Reader, evaluate, take_from, ticks};
use crate::content::{Affects, Area, Effect, Formula, Leaf, TimerChange, names};
use crate::facts::Verdict;
use crate::operation::Name;

/// SplitMix64's step and its finaliser.
const GOLDEN_GAMMA: u64 = 0x9e37_79b9_7f4a_7c15;

fn scramble(word: u64) -> u64 {
    let rounds = [(30, 0xbf58_476d_1ce4_e5b9), (27, 0x94d0_49bb_1331_11eb), (31, 1)];
    rounds.iter().fold(word, |word, (shift, factor)| (word ^ word >> shift).wrapping_mul(*factor))
}

/// The stream of the entity that is spawned after so many others, under the seed 0.
pub fn first_stream(earlier: u64) -> u64 {
    scramble(scramble(GOLDEN_GAMMA) ^ StableId::drawn(earlier).to_bits())
}

/// Who chooses those in an area, and whom they want.
#[derive(Clone, Copy)]
pub struct Chooser {
    pub name: Name,
    pub team: Option<&'static str>,
    pub affects: Affects,
    pub includes_self: bool,
}

impl Chooser {
    pub fn is_on_side(self, name: Name, entity: &Entity<'_>) -> bool {
        let is_ally = name == self.name || (self.team.is_some() && self.team == entity.team());
        self.affects == Affects::Any || is_ally == (self.affects == Affects::Allies)
    }
}

impl<'a> Model<'a> {
    /// Runs `work` with an entity's stream as the one to draw from.
    pub(super) fn drawing<T>(&mut self, drawer: Name, work: impl FnOnce(&Self) -> T) -> T {
        self.stream.set(self.get(drawer).stream);
        let outcome = work(self);
        if self.stream.get() != self.get(drawer).stream {
            self.adjust(drawer).stream = self.stream.get();
        }
        outcome
    }

    pub(super) fn draw(&self) -> f64 {
        self.stream.set(self.stream.get().wrapping_add(GOLDEN_GAMMA));
        (scramble(self.stream.get()) >> 11) as f64 * 0.5f64.powi(53)
    }

    /// Does all of `work` or none of it, but leaves these entities' draws spent.
    pub(super) fn attempt_with_draws_spent(
        &mut self,
        drawers: [Name; 2],
        work: impl FnOnce(&mut Self) -> Verdict,
    ) -> Verdict {
        let mut streams = Vec::new();
        let outcome = self.attempt(|model| {
            work(model).inspect_err(|_| {
                streams.extend(
                    drawers.iter().filter_map(|it| Some((*it, model.find(*it).ok()?.stream))),
                );
            })
        });
        streams.into_iter().for_each(|(name, stream)| self.adjust(name).stream = stream);
        outcome
    }

    /// An effect's `let`, and then some of its formulas in order.
    pub(super) fn with_roll<'f>(
        &self,
        effect: &Effect,
        formulas: impl Iterator<Item = &'f Formula>,
        read: Reader<'_>,
    ) -> Result<Vec<f64>, Code> {
        let drawing = |leaf| match leaf {
            Leaf::Spread => Ok(0.5 + self.draw()),
            Leaf::Critical => Ok(if self.draw() < 0.3 { 2.0 } else { 1.0 }),
            _ => read(leaf),
        };
        let roll = effect.roll.as_ref().map(|it| evaluate(self.pack, it, &drawing)).transpose()?;
        let read = |leaf| {
            if leaf == Leaf::Roll { Ok(roll.expect("it has a `let`")) } else { drawing(leaf) }
        };
        formulas.map(|formula| evaluate(self.pack, formula, &read)).collect()
    }

    pub(super) fn chooser(&self, name: Name, affects: Affects, includes_self: bool) -> Chooser {
        Chooser { name, team: self.get(name).team(), affects, includes_self }
    }

    /// Those in an area around an entity, nearest first. `is_aimed` keeps that entity's place.
    pub(super) fn pick(
        &self,
        chooser: Chooser,
        (centre, is_aimed): (Name, bool),
        area: Area,
        is_eligible: impl Fn(Name) -> bool,
    ) -> Vec<Name> {
        let distance = |name: &Name| f64::from(self.get(*name).x - self.get(centre).x).abs();
        let mut picked: Vec<Name> = self.world.entities.keys().copied().collect();
        picked.retain(|&name| {
            (name != chooser.name || chooser.includes_self)
                && chooser.is_on_side(name, self.get(name))
                && distance(&name) <= area.radius
                && is_eligible(name)
        });
        picked.sort_by(|a, b| distance(a).total_cmp(&distance(b)));
        if is_aimed && picked.iter().skip(area.max_targets).any(|name| *name == centre) {
            picked[area.max_targets - 1] = centre;
        }
        picked.truncate(area.max_targets);
        picked
    }

    /// Returns what the shields let through.
    pub(super) fn drain_shields(
        &mut self,
        name: Name,
        damage_type: Option<usize>,
        mut rest: f64,
    ) -> f64 {
        let entity = self.adjust(name);
        let covers = |age: &usize| {
            let absorbs = entity.effect_of(&entity.instances[*age]).absorb;
            absorbs.is_some_and(|only| only.is_none() || only == damage_type)
                && entity.is_active(*age)
        };
        let mut shields: Vec<usize> = (0..entity.instances.len()).filter(covers).collect();
        shields.sort_by_key(|age| entity.instances[*age].expires);
        for age in shields {
            let left = take_from(entity.instances[age].pool, rest, 0.0);
            (entity.instances[age].pool, rest) = (left.max(0.0), (-left).max(0.0));
        }
        rest
    }

    pub(super) fn change_timer(&mut self, name: Name, change: TimerChange) {
        let (pack, now) = (self.pack, self.moment);
        let shift =
            |ready: &mut i64, seconds| *ready += if *ready > now { ticks(seconds) } else { 0 };
        let entity = self.adjust(name);
        let ability = match change {
            TimerChange::ClearGroup(group) => {
                entity.groups.remove(&group);
                return;
            }
            TimerChange::ShiftGroup(group, seconds) => {
                return entity.groups.get_mut(&group).into_iter().for_each(|it| shift(it, seconds));
            }
            TimerChange::Shift(ability, _)
            | TimerChange::Clear(ability)
            | TimerChange::Recharge(ability) => ability,
        };
        let Some(grant) = entity.grants.get_mut(&ability) else { return };
        grant.returns.retain(|returns| now < *returns);
        match change {
            TimerChange::Shift(_, seconds) => {
                shift(&mut grant.ready, seconds);
                if let Some(((_, recovery), next)) =
                    pack.abilities[ability].charges.zip(grant.returns.first())
                {
                    // The charge that is on its way never takes longer than a whole recovery.
                    let by = ticks(seconds).min(now + ticks(recovery) - next);
                    grant.returns.iter_mut().for_each(|returns| *returns += by);
                }
            }
            TimerChange::Clear(_) => grant.ready = now,
            _ => _ = grant.returns.pop(),
        }
    }

    /// Finds an ability a slot. One that only keeps timers gives way, the soonest first.
    pub(super) fn keep_slot(&mut self, name: Name, ability: usize) -> Result<&mut Grant, Code> {
        let now = self.moment;
        let entity = self.adjust(name);
        if entity.grants.len() == 16 + entity.pack.extra_room
            && !entity.grants.contains_key(&ability)
        {
            let spare =
                entity.grants.iter().filter(|(held, it)| !it.is_direct && !entity.reserves(**held));
            let soonest = spare.min_by_key(|(held, it)| {
                (
                    it.returns.iter().fold(it.ready.max(now), |last, it| last.max(*it)),
                    names::ability(**held),
                )
            });
            let soonest = *soonest.ok_or(Code::GrantCapacity)?.0;
            entity.grants.remove(&soonest);
        }
        Ok(entity.grants.entry(ability).or_default())
    }

    /// Turns a toggle off, and returns whether it was on.
    pub(super) fn turn_off(&mut self, name: Name, toggle: usize) -> bool {
        let pack = self.pack;
        self.get(name).is_in_stance(name, toggle)
            && self.remove_instances(name, |it, _| it.is_stance(pack, name, toggle)) > 0
    }

    /// Returns whether any toggle was on that has been lost.
    pub(super) fn end_lost_stances(&mut self) -> bool {
        let (mut any, mut position) = (false, 0);
        while let Some(&(name, ability)) = self.progress.regranted.get(position) {
            position += 1;
            any |= !self.get(name).is_granted(ability) && self.turn_off(name, ability);
        }
        any
    }
}
