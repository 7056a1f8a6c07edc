//! The runtime's state as facts, and its events as notes.

use abilium::hecs::Entity;
use abilium::{Activity, Ending, EntityView, Event, Happening, StableId, Time};

use super::Driver;
use super::ids::index_of;
use crate::facts::{Detail, End, Fact, Facts, Note, optional};
use crate::operation::Name;

type Say<'s> = &'s mut dyn FnMut(Fact, f64);

fn ticks(time: Time) -> f64 {
    time.ticks() as f64
}

impl Driver {
    pub fn facts(&self) -> Facts {
        let (view, mut facts) = (self.runtime.view(&self.world), Vec::with_capacity(256));
        for (name, (entity, _)) in &self.roster {
            let Ok(entity) = view.get(*entity) else { continue };
            let say: Say<'_> = &mut |fact, value| facts.push((*name, fact, value));
            self.describe_values(entity, say);
            self.describe_bond(entity, say);
            self.describe_instances(entity, say);
            self.describe_abilities(entity, say);
        }
        facts
    }

    fn name_of(&self, wanted: impl Fn(Entity, StableId) -> bool) -> Option<Name> {
        let mut roster = self.roster.iter();
        let found = roster.find(|(_, (it, id))| wanted(*it, *id) && self.world.contains(*it));
        found.map(|(name, _)| *name)
    }

    fn party(&self, party: Option<StableId>) -> f64 {
        optional(self.name_of(|_, id| Some(id) == party))
    }

    fn describe_values(&self, entity: EntityView<'_>, say: Say<'_>) {
        let phases = [Activity::Idle, Activity::Casting, Activity::Channeling, Activity::Dead];
        say(Fact::Exists, 1.0);
        say(Fact::Phase, index_of(&phases, entity.activity()) as f64);
        (0..2)
            .for_each(|axis| say(Fact::Position(axis), entity.position().to_array()[axis].into()));
        say(Fact::Template, index_of(&self.ids.templates, entity.template()) as f64);
        say(Fact::Backlogged, entity.is_backlogged().into());
        for (index, id) in self.ids.attributes.iter().enumerate() {
            entity.base(*id).into_iter().for_each(|base| say(Fact::Base(index), base));
            entity.value(*id).into_iter().for_each(|value| say(Fact::Value(index), value));
        }
        let counts = self.ids.tags.iter().map(|tag| entity.tag_count(*tag)).enumerate();
        counts.filter(|it| it.1 > 0).for_each(|(tag, count)| say(Fact::Tag(tag), count.into()));
    }

    fn describe_bond(&self, entity: EntityView<'_>, say: Say<'_>) {
        if let Some(owner) = entity.owner() {
            say(Fact::Owner, self.party(Some(owner)));
            say(Fact::Lifetime, entity.lifetime().map_or(-1.0, ticks));
        }
    }

    fn describe_instances(&self, entity: EntityView<'_>, say: Say<'_>) {
        for (age, instance) in entity.effects().enumerate() {
            let effect = index_of(&self.ids.effects, instance.effect);
            let ability = instance.ability.map(|id| index_of(&self.ids.abilities, id));
            say(Fact::Stacks(effect), entity.stacks(instance.effect).into());
            say(Fact::Remaining(effect), ticks(entity.remaining(instance.effect)));
            let details = [
                (Detail::Effect, effect as f64),
                (Detail::Ability, optional(ability)),
                (Detail::Party, self.party(Some(instance.source))),
                (Detail::Stacks, instance.stacks.into()),
                (Detail::Remaining, ticks(instance.remaining)),
                (Detail::NextPulse, ticks(instance.next_pulse.unwrap_or(Time::FOREVER))),
                (Detail::Paused, instance.is_paused.into()),
            ];
            details.into_iter().for_each(|(detail, value)| say(Fact::Instance(age, detail), value));
        }
    }

    fn describe_abilities(&self, entity: EntityView<'_>, say: Say<'_>) {
        for (ability, id) in self.ids.abilities.iter().enumerate() {
            let Some(grant) = entity.grant(*id) else { continue };
            say(Fact::Granted(ability), 1.0);
            say(Fact::Cooldown(ability), ticks(grant.cooldown));
            if let Some(charges) = grant.charges {
                say(Fact::Charges(ability), charges.held.into());
                say(Fact::Recharge(ability), ticks(charges.recharge));
            }
        }
        let groups = self.ids.groups.iter().map(|(group, id)| (*group, entity.group_cooldown(*id)));
        for (group, left) in groups.filter(|(_, left)| *left != Time::ZERO) {
            say(Fact::Group(group), ticks(left));
        }
        if let Some(cast) = entity.casting() {
            say(Fact::Cast(Detail::Ability), index_of(&self.ids.abilities, cast.ability) as f64);
            say(Fact::Cast(Detail::Party), self.party(cast.target));
            say(Fact::Cast(Detail::Remaining), ticks(cast.remaining));
            say(Fact::Cast(Detail::Pulses), cast.pulses.into());
            say(Fact::Cast(Detail::Held), cast.is_held.into());
        }
    }

    /// The events since the last call: all of them, and as notes those that the model also makes.
    pub fn take_events(&mut self) -> (Vec<Event>, Vec<Note>) {
        let mut events: Vec<_> = self.runtime.drain_events().collect();
        // The cast of a despawned entity ends whenever the runtime next notices.
        events.retain(|event| {
            !matches!(event.what, Happening::AbilityEnded { .. })
                || self.world.contains(event.entity)
        });
        let notes = events.iter().filter_map(|event| self.note(event)).collect();
        (events, notes)
    }

    fn note(&self, event: &Event) -> Option<Note> {
        use Happening::*;
        let effect = |id| Some(index_of(&self.ids.effects, id));
        let ability = |id| Some(index_of(&self.ids.abilities, id));
        let (about, refusal, numbers) = match event.what {
            Applied { effect: id, stacks, .. } => (effect(id), None, [stacks.into(), 0.0]),
            Removed { effect: id, .. } | Pulsed { effect: id, .. } => (effect(id), None, [0.0; 2]),
            PulseRefused { effect: id, refusal, .. }
            | ReactionRefused { effect: id, refusal, .. } => (effect(id), Some(refusal), [0.0; 2]),
            Damaged { amount, health_lost, .. } => (None, None, [amount, health_lost]),
            Died { killer, .. } => (self.name_of(|it, _| Some(it) == killer), None, [0.0; 2]),
            Summoned { template, .. } => {
                (Some(index_of(&self.ids.templates, template)), None, [0.0; 2])
            }
            Revived { .. } => (None, None, [0.0; 2]),
            AbilityStarted { ability: id, .. } | Activated { ability: id, .. } => {
                (ability(id), None, [0.0; 2])
            }
            ChannelPulsed { ability: id, pulse, .. } => (ability(id), None, [pulse.into(), 0.0]),
            AbilityEnded { ability: id, ending, .. } => {
                let (end, refusal) = match ending {
                    Ending::Completed => (End::Completed, None),
                    Ending::Cancelled => (End::Cancelled, None),
                    Ending::Failed(refusal) => (End::Failed, Some(refusal)),
                    _ => (End::Interrupted, None),
                };
                (ability(id), refusal, [f64::from(end as u8), 0.0])
            }
            Completed { refusal, .. } => (None, refusal, [0.0; 2]),
            Refused { refusal, .. } => (None, Some(refusal), [0.0; 2]),
            _ => return None,
        };
        let is_command = matches!(event.what, Completed { .. } | Refused { .. });
        Some(Note {
            entity: self.name_of(|entity, _| entity == event.entity && !is_command),
            kind: event.what.kind(),
            time: (event.time - self.runtime.now()).ticks(),
            about,
            code: refusal.map(|refusal| refusal.code),
            numbers,
        })
    }
}
