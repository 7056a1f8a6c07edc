//! Activation, casts and channels.

use std::collections::BTreeMap;
use std::rc::Rc;

use abilium::{Code, EventKind};

use super::Model;

use super::entity::{Cast, Channeling};
use super::evaluate::{period, positive, ticks};
use crate::facts::{End, Verdict};
use crate::operation::{Name, Ticks, Use};

impl Cast {
    pub(super) fn due(&self) -> Ticks {
        self.channel.map_or(self.ends, |channel| channel.next_pulse.min(self.ends))
    }
}

impl Model<'_> {
    pub(super) fn activate(&mut self, source: Name, usage: &Use) -> Verdict {
        let (ability, usage) = (&self.pack.abilities[usage.ability], self.completed(usage));
        self.check_gates(source, &usage, false)?;
        if self.turn_off(source, usage.ability) {
            return Ok(());
        }
        let scene = self.scene_of_use(source, &usage);
        let seconds = ability.cast.as_ref().map_or(Ok(0.0), |it| scene.value(it))?;
        let hold = ability.hold.as_ref().map(|it| self.holding(source, &usage, it)).transpose()?;
        let (longest, hold) = hold.unzip();
        let (id, cast_time) = (self.new_id(), longest.unwrap_or(ticks(seconds)));
        if cast_time > 0 || ability.channel.is_some() {
            self.note(source, EventKind::AbilityStarted, Some(usage.ability));
        }
        if cast_time <= 0 {
            return self.commit_ability(source, &usage, id, false);
        }
        if let Some((group, time)) =
            ability.group.as_ref().filter(|_| ability.group_starts_with_cast)
        {
            let ready = self.moment + ticks(scene.value(time)?).max(0);
            self.adjust(source).groups.insert(*group, ready);
        }
        let ends = self.moment.saturating_add(cast_time);
        self.adjust(source).cast = Some(Cast { id, usage, ends, channel: None, hold });
        Ok(())
    }

    /// The channel that a commit begins, if the ability has one.
    pub(super) fn channel_of(
        &self,
        source: Name,
        usage: &Use,
        id: u64,
    ) -> Result<Option<Cast>, Code> {
        let Some(rule) = &self.pack.abilities[usage.ability].channel else { return Ok(None) };
        let scene = self.scene_of_use(source, usage);
        let ends = self.moment + positive(scene.value(&rule.duration)?)?;
        let period = period(scene.value(&rule.period)?)?;
        let channel = Some(Channeling { period, next_pulse: self.moment + period, pulses: 0 });
        Ok(Some(Cast { id, usage: usage.clone(), ends, channel, hold: None }))
    }

    pub(super) fn end_cast(&mut self, name: Name, end: End, code: Option<Code>) {
        if let Some(cast) = self.adjust(name).cast.take() {
            self.adjust(name).owes_channel_pulses = false;
            let note = self.note(name, EventKind::AbilityEnded, Some(cast.usage.ability));
            (note.numbers[0], note.code) = (f64::from(end as u8), code);
        }
    }

    /// The casts of those who are `behind` wait.
    pub(super) fn run_casts(&mut self, behind: &[Name]) {
        let mut pulses = BTreeMap::<Name, u32>::new();
        let mut over_budget = Vec::new();
        for (name, entity) in &mut self.world.entities {
            if entity.owes_channel_pulses && !behind.contains(name) {
                Rc::make_mut(entity).owes_channel_pulses = false;
            }
        }
        while let Some((name, cast)) = self.next_due_cast(&[behind, &over_budget].concat()) {
            let paid = pulses.entry(name).or_default();
            let outcome = match cast.channel {
                None => self.transact(|model| model.finish_cast(name, cast)),
                Some(channel) if channel.next_pulse > cast.ends => {
                    self.end_cast(name, End::Completed, None);
                    Ok(())
                }
                Some(_) if *paid == self.budget() => {
                    over_budget.push(name);
                    Ok(())
                }
                Some(channel) => {
                    *paid += 1;
                    self.transact(|model| model.pulse_channel(name, cast, channel))
                }
            };
            if let Err(code) = outcome {
                self.end_cast(name, End::Failed, Some(code));
            }
        }
        for name in over_budget {
            self.adjust(name).owes_channel_pulses = self.get(name).cast.is_some();
        }
    }

    fn next_due_cast(&self, waiting: &[Name]) -> Option<(Name, Cast)> {
        let awake = self.world.entities.iter().filter(|(name, _)| !waiting.contains(name));
        let casts = awake.filter_map(|(name, entity)| Some((*name, entity.cast.as_ref()?)));
        let (name, cast) = casts.min_by_key(|(name, cast)| (cast.due(), *name))?;
        (cast.due() <= self.moment).then(|| (name, cast.clone()))
    }

    pub(super) fn finish_cast(&mut self, name: Name, cast: Cast) -> Verdict {
        let usage = cast.final_usage();
        self.check_gates(name, &usage, true)?;
        self.commit_ability(name, &usage, cast.id, true)
    }

    fn pulse_channel(&mut self, name: Name, cast: Cast, channel: Channeling) -> Verdict {
        let usage = cast.usage.clone();
        let ability = &self.pack.abilities[usage.ability];
        let rule = ability.channel.as_ref().expect("it is channeling");
        self.check_target(name, &usage, &rule.on_target)?;
        let is_last = channel.next_pulse == cast.ends;
        let (next_pulse, pulses) = (channel.next_pulse + channel.period, channel.pulses + 1);
        let channel = Some(Channeling { next_pulse, pulses, ..channel });
        self.change(name).cast = Some(Cast { channel, ..cast });
        self.note(name, EventKind::ChannelPulsed, Some(usage.ability)).numbers[0] = pulses.into();

        let lists = self.lists(name, &usage, [&rule.on_self, &rule.on_target]);
        self.deliver(ability, lists, &self.cause_of(name, &usage), |_| Ok(()))?;
        if is_last {
            self.end_cast(name, End::Completed, None);
        }
        Ok(())
    }
}
