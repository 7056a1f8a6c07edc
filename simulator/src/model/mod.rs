//! The rules, written as plainly as possible and with no logic in common with the runtime.
//! A transaction is a copy of the world, which a refusal puts back.

mod abilities;
mod alterations;
mod areas;
mod attributes;

mod casts;
mod charges;
mod clocks;
mod damage;
mod delivery;
mod draws;
mod effects;
mod entity;
mod entries;
mod equipment;
mod evaluate;
mod holds;
mod instances;
mod intercepts;
mod observe;
mod operations;
mod pulses;
mod reactions;
mod scene;
mod summons;
mod timed;
mod triggers;

use std::cell::Cell;
use std::collections::BTreeMap;
use std::mem;
use std::rc::Rc;

use abilium::{Code, EventKind};
use damage::Blow;
use delivery::Payload;
use entity::Entity;
use reactions::{Link, Pending};
use summons::Summoning;
use triggers::Happening;

use crate::content::captures::later_inputs;
use crate::content::{Leaf, Occasion, Pack};
use crate::facts::{End, Note, Verdict};
use crate::operation::{Change, Name, Options, Spot, Ticks};

/// The model copies and searches where the runtime does not, so a flood of reactions can take it minutes.
const MOST_WORK: u64 = 1_000_000;

/// What the model unwinds with once it has done [`MOST_WORK`], or an entity may have reached its limit on reactions.
pub struct Exhausted;

/// In the order of their ids.
type Entities<'a> = BTreeMap<Name, Rc<Entity<'a>>>;

#[derive(Clone, Default)]
struct World<'a> {
    now: Ticks,
    entities: Entities<'a>,
    /// Each with the cast that was running when it was queued.
    queued: Vec<(Name, Change, Option<u64>)>,
    payloads: Vec<Payload<'a>>,
    /// How many entities there have been.
    spawned: u64,
    newest: Name,
}

/// What the running transaction or instant has done so far.
#[derive(Clone, Default)]
struct Progress<'a> {
    touched: Vec<Name>,
    /// The attributes that were written, or had an input or a contribution change, in order.
    disturbed: Vec<(Name, usize)>,
    /// For each entity, the last blow that lowered its health.
    killers: BTreeMap<Name, Blow>,
    /// Of those who have died or been revived, whether they began dead.
    were_dead: BTreeMap<Name, bool>,
    /// The abilities that may have been gained or lost.
    regranted: Vec<(Name, usize)>,
    launched: Vec<Payload<'a>>,
    /// How far past its minimum each entity's health has been taken.
    overkill: BTreeMap<Name, f64>,
    /// The attributes that a `changed` trigger watches, with their values before they first changed.
    watched: Vec<(Name, usize, f64)>,
    set_off: Vec<Pending<'a>>,
    summonings: Vec<Summoning>,
    /// The entities whose maxima have changed since shares were last scaled, in order.
    moved: Vec<Name>,
    /// Where the ability's target stands.
    aim: Option<Spot>,
}

pub struct Model<'a> {
    pack: &'a Pack,
    options: &'a Options,
    /// What an instance of each effect keeps.
    later_inputs: Vec<Vec<Leaf>>,
    world: World<'a>,
    checkpoints: BTreeMap<usize, World<'a>>,
    quick_save: World<'a>,
    /// The clock, except in timed work, where it is the instant.
    moment: Ticks,
    /// The entity whose timed work is running.
    timed: Option<Name>,
    progress: Progress<'a>,
    link: Link,
    /// The entities as the step began.
    step_start: Entities<'a>,
    /// The innermost effect that the latest refusal came from.
    culprit: Option<usize>,
    /// Whether an intercept's own effects are being applied.
    is_intercepting: bool,
    notes: Vec<Note>,
    last_id: u64,
    /// Those of transactions that have committed.
    summonings: Vec<Summoning>,
    /// How many there have been beyond depth 1.
    deep_reactions: u32,
    /// How many triggers have been set off, whether or not they acted.
    triggers_weighed: usize,
    /// Whether a clock is ticking.
    is_ticking: bool,
    is_pulsing_partly: bool,
    /// Whether the instance that is pulsing in timed work was not due when the step began.
    is_pulse_unforeseen: bool,
    /// The entities, instances, heaps of tags and waiting work that there were at each attempt, summed.
    work: u64,
    /// The stream that is being drawn from.
    stream: Cell<u64>,
}

impl<'a> Model<'a> {
    pub fn new(pack: &'a Pack, options: &'a Options) -> Self {
        Self {
            pack,
            options,
            later_inputs: pack.effects.iter().map(|it| later_inputs(pack, it)).collect(),
            world: World::default(),
            checkpoints: BTreeMap::new(),
            quick_save: World::default(),
            moment: 0,
            timed: None,
            progress: Progress::default(),
            link: Link::default(),
            step_start: Entities::new(),
            culprit: None,
            is_intercepting: false,
            notes: Vec::new(),
            last_id: 0,
            summonings: Vec::new(),

            is_ticking: false,
            is_pulsing_partly: false,
            is_pulse_unforeseen: false,
            deep_reactions: 0,
            triggers_weighed: 0,
            work: 0,
            stream: Cell::new(0),
        }
    }

    pub fn take_notes(&mut self) -> Vec<Note> {
        let now = self.world.now;
        self.notes.drain(..).map(|note| Note { time: note.time - now, ..note }).collect()
    }

    fn find(&self, name: Name) -> Result<&Entity<'a>, Code> {
        self.world.entities.get(&name).map(|entity| &**entity).ok_or(Code::InvalidEntity)
    }

    /// An entity that may be changed. Timed work is what makes up its backlog.
    fn up_to_date(&self, name: Name) -> Result<&Entity<'a>, Code> {
        let entity = self.find(name)?;
        if entity.is_backlogged() && self.timed.is_none() {
            Err(Code::Backlogged)
        } else {
            Ok(entity)
        }
    }

    fn living(&self, name: Name) -> Result<&Entity<'a>, Code> {
        let entity = self.up_to_date(name)?;
        if entity.is_dead { Err(Code::Dead) } else { Ok(entity) }
    }

    fn get(&self, name: Name) -> &Entity<'a> {
        &self.world.entities[&name]
    }

    /// For bookkeeping that cannot move a bound, kill or interrupt.
    fn adjust(&mut self, name: Name) -> &mut Entity<'a> {
        Rc::make_mut(self.world.entities.get_mut(&name).expect("it was looked up before"))
    }

    fn change(&mut self, name: Name) -> &mut Entity<'a> {
        if !self.progress.touched.contains(&name) {
            self.progress.touched.push(name);
        }
        self.adjust(name)
    }

    fn new_id(&mut self) -> u64 {
        self.last_id += 1;
        self.last_id
    }

    fn note(&mut self, name: Name, kind: EventKind, about: Option<usize>) -> &mut Note {
        self.notes.push_mut(Note { about, ..Note::new(Some(name), kind, self.moment) })
    }

    /// Does all of `work` or none of it.
    fn attempt(&mut self, work: impl FnOnce(&mut Self) -> Verdict) -> Verdict {
        let size = |it: &Rc<Entity<'_>>| (1 + it.instances.len() + it.loose.len() / 64) as u64;
        self.work += self.world.entities.values().map(size).sum::<u64>();
        self.work += (self.progress.set_off.len() + self.progress.summonings.len()) as u64;
        if self.work > MOST_WORK {
            std::panic::resume_unwind(Box::new(Exhausted));
        }
        let before = (self.world.entities.clone(), self.progress.clone(), self.notes.len());
        work(self).inspect_err(|_| {
            (self.world.entities, self.progress) = (before.0, before.1);
            self.notes.truncate(before.2);
        })
    }

    /// One transaction. Returns the reactions that it set off.
    fn commit(
        &mut self,
        work: impl FnOnce(&mut Self) -> Verdict,
    ) -> Result<Vec<Pending<'a>>, Code> {
        self.attempt(|model| work(model).and_then(|()| model.settle()))?;
        self.world.payloads.append(&mut self.progress.launched);
        Ok(self.finish())
    }

    /// Ends a transaction or an instant that has settled, and returns the reactions that it set off.
    fn finish(&mut self) -> Vec<Pending<'a>> {
        let Progress { set_off, summonings, .. } = mem::take(&mut self.progress);
        self.summonings.extend(summonings);
        set_off
    }

    fn set_dead(&mut self, name: Name, is_dead: bool) {
        let was_dead = mem::replace(&mut self.change(name).is_dead, is_dead);
        self.progress.were_dead.entry(name).or_insert(was_dead);
    }

    /// One transaction and its chain of reactions.
    fn transact(&mut self, work: impl FnOnce(&mut Self) -> Verdict) -> Verdict {
        let first = self.commit(work)?;
        self.run_reactions(vec![first]);
        self.run_summonings();
        Ok(())
    }

    /// Returns whether anyone died.
    fn settle_bounds_and_deaths(&mut self) -> bool {
        let mut any = false;
        self.settle_bounds();
        for (name, attribute) in self.progress.disturbed.clone() {
            let is_health = Some(attribute) == self.pack.health();
            if is_health && !self.get(name).is_dead && self.is_out_of_health(name) {
                self.die(name);
                any = true;
            }
        }
        any
    }

    fn settle_state(&mut self) {
        while self.settle_bounds_and_deaths() || self.end_lost_stances() {}
    }

    /// A trigger that consumes a stack can unsettle things again.
    fn settle_and_decide(&mut self) {
        self.settle_state();
        let mut spent = Vec::new();
        for round in 0.. {
            let has_changes = round < 8 && !self.progress.watched.is_empty();
            if has_changes {
                self.report_changes();
            }
            if !self.decide_waiting(0, &mut spent) && !has_changes {
                break;
            }
            self.settle_state();
        }
    }

    /// Ends a transaction or an instant: bounds, death, lost toggles, waiting triggers, and then interruption.
    fn settle(&mut self) -> Verdict {
        self.settle_and_decide();
        if self.timed.is_none() {
            self.check_finite()?;
        }
        self.settle_casts_and_charges();
        Ok(())
    }

    fn settle_casts_and_charges(&mut self) {
        for name in self.progress.touched.clone() {
            self.follow_charges(name, |_, _| true);

            let entity = self.get(name);
            let ability = entity.cast.as_ref().map(|cast| &self.pack.abilities[cast.usage.ability]);
            if ability.is_some_and(|ability| entity.holds_any(&ability.interrupted_by)) {
                self.end_cast(name, End::Interrupted, None);
            } else if entity.cast.as_ref().is_some_and(|it| !entity.is_granted(it.usage.ability)) {
                self.end_cast(name, End::Cancelled, None);
            }
        }
    }

    fn is_out_of_health(&self, name: Name) -> bool {
        let entity = self.get(name);
        self.pack.health().is_some_and(|health| entity.values[health] <= entity.floor(health))
    }

    fn die(&mut self, name: Name) {
        let blow = self.progress.killers.get(&name).cloned();
        let killer = blow.as_ref().map(|it| self.credited(it.source));
        let (blow, victim) = (blow.unwrap_or(Blow::raw(name)), self.party(name));
        self.note(name, EventKind::Died, killer.filter(|killer| self.find(*killer).is_ok()));
        let first = self.progress.set_off.len();
        self.happen(Happening::of(name, Occasion::Died, killer, &blow));
        if let Some(killer) = killer.filter(|killer| *killer != name && self.find(*killer).is_ok())
        {
            let killed = Happening::of(killer, Occasion::Killed, Some(name), &blow);
            self.happen(Happening { other_then: self.timed.and(Some(victim)), ..killed });
        }
        self.decide_waiting(first, &mut Vec::new());
        self.end_cast(name, End::Interrupted, None);
        self.drop_instances(name, |_, effect| !effect.survives_death);
        self.set_dead(name, true);
        self.follow_instances(name, Vec::new());
    }
}
