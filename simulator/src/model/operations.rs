//! The host's operations, and the order of a step.

use std::mem;
use std::rc::Rc;

use abilium::{Code, EventKind};

use super::Model;
use super::damage::{Blow, Portion};
use super::draws::first_stream;
use super::entity::{Entity, Grant};
use super::evaluate::{finite, ticks};
use super::reactions::Pending;
use super::scene::Cause;
use super::triggers::Happening;
use crate::content::captures::piercing;
use crate::content::{Fragment, Occasion};
use crate::facts::{End, Note, Verdict};
use crate::operation::{Change, Name, Operation, Spot, Ticks};

/// The queues, in the order in which a step runs them.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Phase {
    Raw,
    Instant,
    Persistent,
    Damage,
    Life,
    Abilities,
}

impl<'a> Model<'a> {
    pub fn perform(&mut self, operation: &Operation) -> Verdict {
        match operation {
            Operation::Spawn { name, template, at } => {
                let reactions = self.spawn(*name, self.newborn(*template, *at))?;
                self.run_reactions(vec![reactions]);
                self.run_summonings();
            }
            Operation::Despawn(name) => {
                self.world.entities.remove(name).ok_or(Code::InvalidEntity)?;
            }
            Operation::Move(name, to) => {
                self.find(*name)?;
                self.adjust(*name).at = *to;
            }
            Operation::Direct(name, change) => return self.run(*name, change, self.cast_of(*name)),
            Operation::Queue(name, change) => return self.enqueue(*name, change),
            Operation::Ask(name, usage) => {
                return self.check_gates(*name, &self.completed(usage), false);
            }
            Operation::Land(name, landing) => return self.land(*name, landing),
            Operation::Advance(elapsed) => self.step(*elapsed),
            Operation::Checkpoint(slot) => _ = self.checkpoints.insert(*slot, self.world.clone()),
            Operation::Rewind(slot) => {
                self.world = self.checkpoints[slot].clone();
                self.moment = self.world.now;
            }
            Operation::Reload => self.world.queued.clear(),
            Operation::QuickSave => self.quick_save = self.world.clone(),
            Operation::QuickLoad => {
                let abandoned = mem::replace(&mut self.world, self.quick_save.clone()).queued;
                self.world.queued.clear();
                self.moment = self.world.now;
                abandoned.iter().for_each(|_| self.note_completion(Some(Code::Withdrawn)));
            }
            Operation::Stream(name, elapsed) => {
                return self.while_away(*name, |it| it.step(*elapsed));
            }
            Operation::Relocate(name) => _ = self.find(*name)?,
        }
        Ok(())
    }

    /// An entity as its template makes it, before its effects.
    pub(super) fn newborn(&self, index: usize, at: Spot) -> Entity<'a> {
        let (pack, template) = (self.pack, &self.pack.templates[index]);
        let mut bases: Vec<_> = pack.attributes.iter().map(|attribute| attribute.default).collect();
        template.attributes.iter().for_each(|(attribute, base)| bases[*attribute] = *base);
        Entity {
            pack,
            template: index,
            at,
            team: template.team,
            bond: None,
            turns: Default::default(),
            settled_maxima: Default::default(),
            values: bases.clone(),
            bases,
            loose: template.tags.clone(),
            instances: Vec::new(),
            grants: template
                .abilities
                .iter()
                .map(|index| (*index, Grant { is_direct: true, ..Grant::default() }))
                .collect(),
            groups: Default::default(),
            next_regeneration: template
                .regen
                .iter()
                .map(|it| self.moment + ticks(it.every))
                .collect(),
            cast: None,
            stream: first_stream(self.world.spawned),
            is_dead: false,
            owes_instants: false,
            owes_channel_pulses: false,
        }
    }

    /// One transaction. Returns the reactions that it set off.
    pub(super) fn spawn(
        &mut self,
        name: Name,
        entity: Entity<'a>,
    ) -> Result<Vec<Pending<'a>>, Code> {
        let reactions = self.commit(|model| model.enter(name, entity))?;
        (self.world.spawned, self.world.newest) = (self.world.spawned + 1, name);

        Ok(reactions)
    }

    fn enter(&mut self, name: Name, entity: Entity<'a>) -> Verdict {
        let (pack, template) = (self.pack, &self.pack.templates[entity.template]);
        if entity.bond.is_some() {
            self.note(name, EventKind::Summoned, Some(entity.template));
        }
        self.world.entities.insert(name, Rc::new(entity));
        self.recompute(name, (0..pack.attributes.len()).collect());
        let entity = self.adjust(name);
        let shared = (0..pack.attributes.len())
            .filter(|it| pack.attributes[*it].keeps_share && entity.has_attribute(*it));
        entity.settled_maxima = shared.map(|it| (it, entity.ceiling(it))).collect();
        self.progress.moved.clear();
        let cause = Cause::of(name, Vec::new());
        template.effects.iter().try_for_each(|effect| self.apply(name, *effect, &cause))
    }

    fn cast_of(&self, name: Name) -> Option<u64> {
        Some(self.find(name).ok()?.cast.as_ref()?.id)
    }

    fn phase(&self, change: &Change) -> Phase {
        match change {
            Change::Set(..) | Change::Add(..) | Change::Tag(_) | Change::Untag(_) => Phase::Raw,
            Change::Apply { effect, .. } if self.pack.effects[*effect].duration.is_none() => {
                Phase::Instant
            }
            Change::Signal { .. } => Phase::Instant,
            Change::Apply { .. } | Change::Remove(_) => Phase::Persistent,
            Change::Damage { .. } => Phase::Damage,
            Change::Kill(_) | Change::Revive(_) => Phase::Life,
            _ => Phase::Abilities,
        }
    }

    fn enqueue(&mut self, name: Name, change: &Change) -> Verdict {
        let ahead = self.world.queued.iter().filter(|it| self.phase(&it.1) == self.phase(change));
        if ahead.count() >= self.options.queue_capacity.unwrap_or(65_536) {
            return Err(Code::QueueFull);
        }
        self.world.queued.push((name, change.clone(), self.cast_of(name)));
        Ok(())
    }

    fn step(&mut self, elapsed: Ticks) {
        self.world.now += elapsed;
        let behind = self.run_timed_work(self.world.now - elapsed);
        let mut early = mem::take(&mut self.world.queued);
        early.sort_by_key(|(_, change, _)| self.phase(change));
        let late =
            early.split_off(early.partition_point(|it| self.phase(&it.1) < Phase::Abilities));
        early.iter().for_each(|command| self.complete(command));
        self.run_casts(&behind);
        late.iter().for_each(|command| self.complete(command));
    }

    fn complete(&mut self, (name, change, cast): &(Name, Change, Option<u64>)) {
        let code = self.run(*name, change, *cast).err();
        self.note_completion(code);
    }

    fn note_completion(&mut self, code: Option<Code>) {
        let note = |kind| Note { code, ..Note::new(None, kind, self.moment) };
        let notes = [Some(note(EventKind::Completed)), code.map(|_| note(EventKind::Refused))];
        self.notes.extend(notes.into_iter().flatten());
    }

    /// `cast` is the one that a cancel or an interrupt means.
    fn run(&mut self, name: Name, change: &Change, cast: Option<u64>) -> Verdict {
        self.find(name)?;
        if let Change::Apply { source: Some(source), .. }
        | Change::Damage { source: Some(source), .. }
        | Change::Signal { other: Some(source), .. }
        | Change::Kill(Some(source)) = change
        {
            self.find(*source)?;
        }
        self.up_to_date(name)?;
        self.transact(|model| match change {
            Change::Set(attribute, value) => model.set_base(name, *attribute, |_| *value),
            Change::Tag(tag) if model.pack.death.is_some_and(|it| it.tag == Some(*tag)) => {
                Err(Code::ReadOnly)
            }
            Change::Add(attribute, amount) => {
                model.set_base(name, *attribute, |entity| entity.less(*attribute, -amount))
            }
            Change::Tag(tag) => model.add_tag(name, *tag),
            Change::Untag(tag) => model.remove_tag(name, *tag),
            Change::Apply { effect, source, parameters } => {
                let source = source.unwrap_or(name);
                model.apply(name, *effect, &Cause::of(source, parameters.clone()))
            }
            Change::Remove(effect) => model.remove_effect(name, *effect),
            Change::Damage { amount, damage_type, source } => {
                model.living(name)?;
                let (amount, source) = (finite(*amount)?, source.unwrap_or(name));
                let scene = model.scene(&Cause::of(source, Vec::new()), name);
                scene.check_readable(piercing(model.pack, *damage_type))?;
                let whole = Portion { amount, damage_type: *damage_type, tags: Vec::new(), scene };
                model.damage(name, vec![whole], &Blow::raw(source)).map(drop)
            }
            Change::Kill(killer) => model.kill(name, *killer),
            Change::Revive(health) => model.raise(name, *health),
            Change::Grant(ability) => model.grant(name, *ability),
            Change::Revoke(ability) => model.revoke(name, *ability),
            Change::Activate(usage) => model.activate(name, usage),
            Change::Release(usage) => model.release(name, usage),
            Change::Signal { tag, other, parameters } => {
                model.living(name)?;
                let blow = Blow { tags: vec![*tag], ..Blow::raw(name) };
                let signal = Happening::of(name, Occasion::Signal, *other, &blow);
                model.happen(Happening { measures: parameters.clone(), ..signal });
                Ok(())
            }
            Change::Cancel => model.stop(name, cast, End::Cancelled),
            Change::Interrupt => model.stop(name, cast, End::Interrupted),
        })
    }

    fn set_base(
        &mut self,
        name: Name,
        attribute: usize,
        value: impl Fn(&Entity<'_>) -> f64,
    ) -> Verdict {
        let (entity, rule) = (self.living(name)?, &self.pack.attributes[attribute]);
        entity.need(rule.domain)?;
        if rule.formula.is_some() {
            return Err(Code::ReadOnly);
        }
        self.write(name, attribute, finite(value(entity))?)
    }

    fn remove_effect(&mut self, name: Name, effect: usize) -> Verdict {
        self.get(name).need(Fragment::Effects)?;
        let removed = self.remove_instances(name, |instance, _| instance.effect == effect);
        if removed == 0 { Err(Code::NotActive) } else { Ok(()) }
    }

    fn kill(&mut self, name: Name, killer: Option<Name>) -> Verdict {
        let health = self.pack.health().ok_or(Code::NoHealth)?;
        let floor = self.living(name)?.floor(health);
        self.progress.killers.extend(killer.map(|source| (name, Blow::raw(source))));
        self.write(name, health, floor)
    }

    fn raise(&mut self, name: Name, value: f64) -> Verdict {
        let health = self.pack.health().ok_or(Code::NoHealth)?;
        if !self.get(name).is_dead {
            return Err(Code::NotDead);
        }
        self.revive(name, |model| model.set_base(name, health, |_| value))
    }

    fn grant(&mut self, name: Name, ability: usize) -> Verdict {
        self.get(name).need(Fragment::Abilities)?;
        let was_direct = mem::replace(&mut self.keep_slot(name, ability)?.is_direct, true);
        if was_direct { Err(Code::AlreadyGranted) } else { Ok(()) }
    }

    fn revoke(&mut self, name: Name, ability: usize) -> Verdict {
        self.progress.regranted.push((name, ability));
        let entity = self.change(name);
        entity.need(Fragment::Abilities)?;
        let grant =
            entity.grants.remove(&ability).filter(|it| it.is_direct).ok_or(Code::NotGranted)?;
        if entity.reserves(ability) {
            entity.grants.insert(ability, Grant { is_direct: false, ..grant });
        }
        Ok(())
    }

    fn stop(&mut self, name: Name, meant: Option<u64>, end: End) -> Verdict {
        if meant.is_none() || meant != self.cast_of(name) {
            return Err(Code::NotBusy);
        }
        self.end_cast(name, end, None);
        Ok(())
    }
}
