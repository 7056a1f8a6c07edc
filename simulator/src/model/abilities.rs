//! Gates and the commit.

use abilium::{Code, EventKind};

use super::Model;
use super::areas::Reach;
use super::clocks::span;
use super::damage::Blow;
use super::delivery::{Lists, Payload};
use super::evaluate::{compare, distance};
use super::scene::{Cause, Scene};
use super::triggers::Happening;
use crate::content::captures::carried;
use crate::content::{Ability, Affects, Area, Entry, Figure, Fragment, Occasion, TagGate, names};
use crate::facts::{End, Verdict};
use crate::operation::{Name, Ticks, Use};

fn ensure(holds: bool, otherwise: Code) -> Verdict {
    if holds { Ok(()) } else { Err(otherwise) }
}

fn reads_target(ability: &Ability) -> bool {
    let channel = ability.channel.as_ref();
    let mut formulas = (ability.costs.iter().chain(&ability.group).map(|(_, formula)| formula))
        .chain(ability.cooldown.iter().chain(&ability.cast))
        .chain(ability.hold.iter().flat_map(|it| it.min.iter().chain(&it.max)))
        .chain(channel.into_iter().flat_map(|channel| [&channel.duration, &channel.period]))
        .chain(ability.area.iter().flat_map(Area::formulas))
        .chain(
            ability
                .on_self
                .iter()
                .chain(channel.into_iter().flat_map(|it| &it.on_self))
                .flat_map(Entry::formulas),
        )
        .chain(ability.requires.iter().flat_map(|test| [&test.left, &test.right]));
    formulas.any(|it| it.leaves().iter().any(|leaf| leaf.mentions_target()))
}

fn needs_target(ability: &Ability) -> bool {
    let channel = ability.channel.as_ref();
    let is_aimed = ability.range.is_some()
        || ability.affects != Affects::Any
        || !(ability.on_target.is_empty() || ability.is_delivered_by_host)
        || ability.target_tags != TagGate::default()
        || channel.is_some_and(|channel| !channel.on_target.is_empty());
    ability.requires_target || (is_aimed && ability.area.is_none()) || reads_target(ability)
}

impl<'a> Model<'a> {
    pub(super) fn cause_of(&self, source: Name, usage: &Use) -> Cause<'a> {
        let context = self.pack.abilities[usage.ability].tags.clone();
        Cause {
            ability: Some(usage.ability),

            context,
            ..Cause::of(source, usage.parameters.clone())
        }
    }

    /// What the ability's own formulas read.
    pub(super) fn scene_of_use(&self, source: Name, usage: &Use) -> Scene<'a> {
        self.scene_or_miss(&self.cause_of(source, usage), usage.target)
    }

    /// The lists of a commit or of a channel's pulse.
    pub(super) fn lists(
        &self,
        source: Name,
        usage: &Use,
        [on_self, on_target]: [&'a [Entry]; 2],
    ) -> Lists<'a> {
        let (ability, scene) =
            (&self.pack.abilities[usage.ability], self.scene_of_use(source, usage));

        let area = ability.area.as_ref().filter(|_| !on_target.is_empty());
        let reach = area.map(|area| Reach::of(area, &scene)).transpose();
        let chooser = self.chooser(source, ability.affects, ability.allow_self);
        let on_target = if usage.is_miss { &[] } else { on_target };
        Lists { on_self, on_target, chooser, target: usage.target, reach }
    }

    /// With the ability's default parameters, and without a target that it has no use for.
    pub(super) fn completed(&self, usage: &Use) -> Use {
        let ability = &self.pack.abilities[usage.ability];
        Use {
            ability: usage.ability,
            target: usage.target.filter(|_| {
                needs_target(ability)
                    || ability.area.is_some()
                    || ability.is_delivered_by_host
                    || self.aims_summons(ability)
            }),
            is_miss: usage.is_miss,
            parameters: [
                &ability.parameters[..],
                ability.hold.as_ref().map(|_| (names::HELD, 0.0)).as_slice(),
                &usage.parameters,
            ]
            .concat(),
        }
    }

    pub(super) fn check_gates(&self, source: Name, usage: &Use, is_cast_ending: bool) -> Verdict {
        let (entity, ability) = (self.living(source)?, &self.pack.abilities[usage.ability]);
        entity.need(Fragment::Abilities)?;
        ensure(entity.is_granted(usage.ability), Code::NotGranted)?;
        if !is_cast_ending && entity.is_in_stance(source, usage.ability) {
            return Ok(());
        }
        ensure(entity.cast.is_none() || is_cast_ending || ability.usable_while_busy, Code::Busy)?;
        self.check_target(source, usage, &ability.on_target)?;
        self.check_tags(source, &ability.source_tags)?;
        ensure(!entity.holds_any(&ability.interrupted_by), Code::BlockedByTag)?;
        usage.target.map_or(Ok(()), |target| self.check_tags(target, &ability.target_tags))?;
        self.check_timers(source, usage.ability, is_cast_ending)?;
        let scene = self.scene_of_use(source, usage);
        for test in &ability.requires {
            let left = scene.value(&test.left)?;
            let right = scene.value(&test.right)?;
            ensure(compare(left, test.comparison, right), Code::RequirementNotMet)?;
        }
        for (attribute, cost) in &ability.costs {
            entity.read(*attribute)?;
            let cost = scene.value(cost)?;
            let is_covered = entity.less(*attribute, cost) >= entity.floor(*attribute);
            ensure(is_covered || cost <= 0.0, Code::CannotAfford)?;
        }
        Ok(())
    }

    /// Gates 3 and 4, for a target that is to receive `effects`.
    pub(super) fn check_target(&self, source: Name, usage: &Use, effects: &[Entry]) -> Verdict {
        let ability = &self.pack.abilities[usage.ability];
        let Some(name) = usage.target else {
            let is_pointed = ability.area.as_ref().is_some_and(|it| {
                it.is_pointed() || (it.figure != Figure::Ball && !ability.is_delivered_by_host)
            });
            let needs_aim = needs_target(ability) || ability.range.is_some() || is_pointed;
            ensure(usage.is_miss || !needs_aim, Code::TargetRequired)?;
            return self.check_range(source, usage, 0.0);
        };
        let target = self.find(name).or(Err(Code::InvalidTarget))?;
        ensure(name != source || ability.allow_self, Code::InvalidTarget)?;
        ensure(!target.is_backlogged(), Code::Backlogged)?;
        let revives = effects.first().is_some_and(|first| self.pack.effects[first.effect].revives);
        ensure(!target.is_dead || revives, Code::Dead)?;
        ensure(target.is_targetable(), Code::InvalidTarget)?;
        self.check_range(source, usage, distance(self.get(source).at, target.at))?;
        ensure(
            self.chooser(source, ability.affects, true).is_on_side(name, target),
            Code::WrongTeam,
        )
    }

    fn check_range(&self, source: Name, usage: &Use, distance: f64) -> Verdict {
        let Some(range) = &self.pack.abilities[usage.ability].range else { return Ok(()) };
        ensure(distance <= self.scene_of_use(source, usage).value(range)?, Code::OutOfRange)
    }

    pub(super) fn check_tags(&self, name: Name, gate: &TagGate) -> Verdict {
        let entity = self.get(name);
        ensure(*gate == TagGate::default() || entity.has(Fragment::Tags), Code::MissingFragment)?;
        ensure(gate.required.iter().all(|tag| entity.holds_any(&[*tag])), Code::MissingTag)?;
        ensure(!entity.holds_any(&gate.blocked), Code::BlockedByTag)
    }

    fn check_timers(&self, source: Name, index: usize, is_cast_ending: bool) -> Verdict {
        let (entity, ability, now) = (self.get(source), &self.pack.abilities[index], self.moment);
        let grant = &entity.grants[&index];
        let on_clock = self.time(source, ability.clock);
        ensure(on_clock >= grant.ready, Code::OnCooldown)?;
        if let Some((group, _)) =
            ability.group.as_ref().filter(|_| !(is_cast_ending && ability.group_starts_with_cast))
        {
            let is_ready = entity.groups.get(group).is_none_or(|ready| now >= *ready);
            ensure(is_ready, Code::OnGroupCooldown)?;
            let running = entity.groups.values().filter(|ready| now < **ready).count();
            ensure(running < 8 + self.pack.extra_room, Code::GroupCapacity)?;
        }
        let spent = grant.returns.iter().filter(|returns| on_clock < **returns).count() as u32;
        ensure(ability.charges.is_none() || spent < grant.max, Code::NoCharges)
    }

    pub(super) fn commit_ability(
        &mut self,
        source: Name,
        usage: &Use,
        id: u64,
        was_cast: bool,
    ) -> Verdict {
        let ability = &self.pack.abilities[usage.ability];
        let (now, on_clock) = (self.moment, self.time(source, ability.clock));
        let scene = self.scene_of_use(source, usage);
        let deadline =
            |formula, now: Ticks, clock| Ok(now + span(clock, scene.value(formula)?).max(0));
        let ready = ability
            .cooldown
            .as_ref()
            .map_or(Ok(on_clock), |it| deadline(it, on_clock, ability.clock))?;
        let group =
            ability.group.as_ref().filter(|_| !(was_cast && ability.group_starts_with_cast));
        let group = group.map(|(group, time)| Ok((*group, deadline(time, now, None)?)));
        let group = group.transpose()?;
        let costs = ability.costs.iter().map(|(_, cost)| scene.value(cost));
        let costs = costs.collect::<Result<Vec<_>, _>>()?;
        let cast = self.channel_of(source, usage, id)?;
        let cause = self.cause_of(source, usage);
        let mut lists = self.lists(source, usage, [&ability.on_self, &ability.on_target]);
        if ability.is_delivered_by_host {
            let reach = lists.reach.clone()?;
            scene.check_readable(
                carried(self.pack, ability).into_iter().filter(|it| !it.is_of_pair()).collect(),
            )?;
            lists.on_target = &[];
            let cause = Cause {
                captured: Some(scene.source.kept()),
                origin: Some(self.get(source).at),
                ..cause.clone()
            };
            self.progress.launched.push(Payload { chooser: lists.chooser, cause, reach });
        }
        self.deliver(ability, lists, &cause, |model| {
            model.note(source, EventKind::Activated, Some(usage.ability));
            let blow = Blow { tags: ability.tags.clone(), ..Blow::raw(source) };
            model.happen(Happening::of(source, Occasion::Activated, usage.target, &blow));
            let entity = model.change(source);
            entity.groups.extend(group);
            let grant = entity.grants.get_mut(&usage.ability).expect("it passed gate 1");
            grant.ready = ready;
            if ability.charges.is_some() {
                grant.spend_charge(on_clock);
            }
            ability.costs.iter().zip(costs).try_for_each(|((attribute, _), cost)| {
                model.write(source, *attribute, model.get(source).less(*attribute, cost))
            })
        })?;
        if cast.is_some() {
            self.change(source).cast = cast;
        } else if was_cast {
            self.end_cast(source, End::Completed, None);
        }
        Ok(())
    }
}
