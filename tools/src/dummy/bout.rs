//! One fight. The clock goes from each moment at which something can be used to the next.

use abilium::hecs::Entity;
use abilium::{AbilityId, Code, Event, EventKind, Happening, Time};

use super::Error;
use super::ledger::{Ledger, Obstacle, Tally};
use super::rotation::{self, Entry, Habit};
use super::yard::{Stage, Yard};
use crate::report::Credit;

/// How often everyone looks again for what no timer announces, such as enough mana. It is also the
/// least time between two uses of an ability, which bounds the work of a fight.
const GLANCE: Time = Time::from_millis(50);
/// The pace of an ability that nothing else holds back, and how long an endless hold is held.
const BEAT: Time = Time::from_millis(1000);
pub(super) const MOST_SUMMONS: usize = 4000;

/// The caster or one of its summons.
struct Fighter {
    entity: Entity,
    habits: Vec<Habit>,
}

pub(super) struct Bout<'y> {
    yard: &'y Yard<'y>,
    stage: Stage,
    full_health: f64,
    ledger: Ledger,
    /// The caster, and then its living summons, oldest first.
    fighters: Vec<Fighter>,
    /// The next moment at which anyone may be able to act.
    wake: Time,
    events: Vec<Event>,
}

impl<'y> Bout<'y> {
    pub const KINDS: &'static [EventKind] = &[
        EventKind::Damaged,
        EventKind::Applied,
        EventKind::Summoned,
        EventKind::Activated,
        EventKind::AbilityStarted,
        EventKind::AbilityEnded,
        EventKind::Died,
    ];

    pub fn new(yard: &'y Yard<'y>, seed: u64) -> Result<Self, Error> {
        let stage = yard.stage(seed)?;
        let view = stage.runtime.view(&stage.world);
        let full_health = view.get(stage.dummy)?.base(yard.health).unwrap_or_default();
        let (caster, ledger) = (stage.caster, Ledger::new(stage.caster, stage.dummy));
        let (fighters, events) = Default::default();
        let mut bout =
            Self { yard, stage, full_health, ledger, fighters, wake: Time::ZERO, events };
        bout.enlist(caster, &yard.priority);
        Ok(bout)
    }

    fn enlist(&mut self, entity: Entity, priority: &[Entry]) {
        let (view, parties) =
            (self.stage.runtime.view(&self.stage.world), [entity, self.stage.dummy]);
        let habits = priority.iter().map(|it| Habit::new(&self.yard.catalog, &view, *it, parties));
        self.fighters.push(Fighter { entity, habits: habits.collect() });
    }

    /// What lands at the very end counts, but nothing begins then.
    pub fn fight(mut self, seconds: f64) -> Result<Tally, Error> {
        let end = Time::from_seconds(seconds);
        self.settle()?;
        while self.now() < end {
            let now = self.now();
            self.wake = end.min(GLANCE.times(now.ticks() / GLANCE.ticks() + 1));
            self.dismiss_the_dead();
            // A summon joins the list as it comes, and acts at once.
            let mut next = 0;
            while next < self.fighters.len() {
                while self.act(next)? {}
                next += 1;
            }
            self.stage.runtime.step(&mut self.stage.world, self.wake - now)?;
            self.settle()?;
        }
        Ok(self.ledger.tally)
    }

    fn now(&self) -> Time {
        self.stage.runtime.now()
    }

    fn wake_in(&mut self, wait: Time) {
        if wait > Time::ZERO && wait < self.wake - self.now() {
            self.wake = self.now() + wait;
        }
    }

    fn dismiss_the_dead(&mut self) {
        let (view, caster) = (self.stage.runtime.view(&self.stage.world), self.stage.caster);
        let lives = |entity| view.get(entity).is_ok_and(|unit| !unit.is_dead());
        self.fighters.retain(|it| it.entity == caster || lives(it.entity));
    }

    /// Has a fighter use the first ability that it can, and returns whether there was one.
    fn act(&mut self, fighter: usize) -> Result<bool, Error> {
        let user = self.fighters[fighter].entity;
        let casting = self.stage.runtime.view(&self.stage.world).get(user)?.casting();
        if let Some(cast) = casting {
            self.wake_in(cast.remaining);
            if cast.is_held && cast.remaining == Time::FOREVER {
                self.wake_in(BEAT - cast.elapsed);
                if cast.elapsed >= BEAT {
                    return self.let_go(user, cast.ability).map(|()| true);
                }
            }
        }
        for place in 0..self.fighters[fighter].habits.len() {
            let tactic = self.fighters[fighter].habits[place].tactic;
            if (casting.is_none() || tactic.is_usable_while_busy) && self.attempt(fighter, place)? {
                return self.settle().map(|()| true);
            }
        }
        Ok(false)
    }

    fn let_go(&mut self, user: Entity, ability: AbilityId) -> Result<(), Error> {
        let mut edit = self.stage.runtime.edit(&mut self.stage.world);
        let refusal = edit.release(user, ability).err();
        if refusal.is_some() {
            edit.cancel(user)?;
        }
        drop(edit);
        self.settle()?;
        refusal.into_iter().for_each(|it| self.note(user, ability, Obstacle::Refused(it)));
        Ok(())
    }

    fn note(&mut self, user: Entity, ability: AbilityId, obstacle: Obstacle) {
        if user == self.stage.caster {
            self.ledger.tally.obstacles.insert(ability, obstacle);
        }
    }

    /// Uses one ability if it is wanted and allowed, and returns whether it was.
    fn attempt(&mut self, fighter: usize, place: usize) -> Result<bool, Error> {
        let (now, user) = (self.now(), self.fighters[fighter].entity);
        let habit = &self.fighters[fighter].habits[place];
        let (ability, not_before) = (habit.tactic.ability, habit.not_before);
        if now < not_before {
            self.wake_in(not_before - now);
            return Ok(false);
        }
        let is_its =
            |it: &Fighter| self.ledger.summoner(it.entity) == Some(Credit::Ability(ability));
        if habit.keeps_summons && self.fighters.iter().any(is_its) {
            return Ok(false);
        }
        let mut edit = self.stage.runtime.edit(&mut self.stage.world);
        let (obstacle, wait) = match habit.waits_for(edit.get(user)?, edit.get(self.stage.dummy)?) {
            Some((effect, wait)) => (Obstacle::Running(effect), wait),
            None => match edit.activate(user, habit.activation.clone()) {
                Err(refusal) => (Obstacle::Refused(refusal), refusal.remaining.unwrap_or_default()),
                Ok(_) => {
                    let unit = edit.get(user)?;
                    let is_paced = unit.casting().is_some_and(|it| it.ability == ability)
                        || habit
                            .tactic
                            .group
                            .is_some_and(|it| unit.group_cooldown(it) > Time::ZERO)
                        || habit.tactic.has_cooldown
                        || unit.grant(ability).is_some_and(|it| it.charges.is_some());
                    let rest = if is_paced { GLANCE } else { BEAT };
                    self.fighters[fighter].habits[place].not_before = now + rest;
                    return Ok(true);
                }
            },
        };
        drop(edit);
        self.wake_in(wait);
        self.note(user, ability, obstacle);
        Ok(false)
    }

    /// Lands projectiles, enters the events, and makes the dummy whole.
    fn settle(&mut self) -> Result<(), Error> {
        let Stage { runtime, world, dummy, .. } = &mut self.stage;
        let payloads: Vec<_> = runtime.drain_payloads().collect();
        let mut edit = runtime.edit(world);
        for payload in payloads {
            let target = payload.target().and_then(|id| Some(edit.view().find(id)?.entity()));
            // One that is resisted has been paid for, and deals nothing.
            _ = edit.land(&payload, target.unwrap_or(*dummy));
        }
        if edit.get(*dummy)?.base(self.yard.health) != Some(self.full_health) {
            match edit.set_base(*dummy, self.yard.health, self.full_health) {
                Err(refusal) if refusal.code == Code::Dead => return Err(Error::Overflow),
                // It catches up in a later step.
                Err(refusal) if refusal.code == Code::Backlogged => {}
                other => other?,
            }
        }
        drop(edit);
        let mut events = std::mem::take(&mut self.events);
        events.extend(runtime.drain_events());
        for event in events.drain(..) {
            self.ledger.enter(&event);
            if let Happening::Summoned { .. } = event.what
                && self.ledger.summoner(event.entity).is_some()
            {
                let view = self.stage.runtime.view(&self.stage.world);
                let priority = rotation::of_unit(&self.yard.catalog, view.get(event.entity)?);
                self.enlist(event.entity, &priority);
            }
        }
        self.events = events;
        if self.ledger.summons() > MOST_SUMMONS { Err(Error::Crowd) } else { Ok(()) }
    }
}
