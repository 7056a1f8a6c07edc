//! The model's state as facts.

use super::Model;
use super::entity::Entity;
use super::evaluate::left;
use crate::facts::{Detail, Fact, Facts, optional};
use crate::operation::Name;

type Say<'s> = &'s mut dyn FnMut(Fact, f64);

impl Model<'_> {
    pub fn facts(&self) -> Facts {
        let mut facts = Vec::with_capacity(256);
        for (name, entity) in &self.world.entities {
            let say: Say<'_> = &mut |fact, value| facts.push((*name, fact, value));
            describe_values(entity, say);
            self.describe_bond(entity, say);
            self.describe_instances(entity, say);
            self.describe_abilities(entity, say);
        }
        facts
    }

    fn number_of(&self, name: Option<Name>) -> f64 {
        optional(name.filter(|name| self.find(*name).is_ok()))
    }

    fn describe_bond(&self, entity: &Entity<'_>, say: Say<'_>) {
        if let Some(bond) = entity.bond {
            say(Fact::Owner, self.number_of(Some(bond.owner)));
            say(
                Fact::Lifetime,
                entity.end_of_life().map_or(-1.0, |it| left(it, self.world.now) as f64),
            );
        }
    }

    fn describe_instances(&self, entity: &Entity<'_>, say: Say<'_>) {
        for (age, instance) in entity.instances.iter().enumerate() {
            let now = entity.time_of(instance, self.world.now);
            let alike = || entity.instances.iter().filter(|other| other.effect == instance.effect);
            let longest = alike().map(|other| left(other.expires, now)).max();
            say(Fact::Stacks(instance.effect), alike().map(|other| f64::from(other.stacks)).sum());
            say(Fact::Remaining(instance.effect), longest.unwrap_or(0) as f64);
            let details = [
                (Detail::Effect, instance.effect as f64),
                (Detail::Ability, optional(instance.terms.ability)),
                (Detail::Party, self.number_of(Some(instance.terms.source))),
                (Detail::Stacks, instance.stacks.into()),
                (Detail::Remaining, left(instance.expires, now) as f64),
                (Detail::NextPulse, left(instance.next_pulse, now) as f64),
                (Detail::Paused, (!entity.is_active(age)).into()),
            ];
            details.into_iter().for_each(|(detail, value)| say(Fact::Instance(age, detail), value));
        }
    }

    fn describe_abilities(&self, entity: &Entity<'_>, say: Say<'_>) {
        let now = self.world.now;
        for (ability, grant) in entity.grants.iter().filter(|it| entity.is_granted(*it.0)) {
            let now = entity.time(self.pack.abilities[*ability].clock, now);
            say(Fact::Granted(*ability), 1.0);
            say(Fact::Cooldown(*ability), left(grant.ready, now) as f64);
            if self.pack.abilities[*ability].charges.is_some() {
                let away = || grant.returns.iter().filter(|returns| now < **returns);
                say(Fact::Charges(*ability), f64::from(grant.max) - away().count() as f64);
                say(Fact::Recharge(*ability), away().next().map_or(0, |next| next - now) as f64);
            }
        }
        for (group, ready) in entity.groups.iter().filter(|(_, ready)| now < **ready) {
            say(Fact::Group(*group), (ready - now) as f64);
        }
        if let Some(cast) = &entity.cast {
            say(Fact::Cast(Detail::Ability), cast.usage.ability as f64);
            say(Fact::Cast(Detail::Party), self.number_of(cast.usage.target));
            say(Fact::Cast(Detail::Remaining), left(cast.ends, now) as f64);
            say(Fact::Cast(Detail::Pulses), cast.channel.map_or(0, |it| it.pulses).into());
            say(Fact::Cast(Detail::Held), cast.hold.is_some_and(|it| !it.is_released).into());
        }
    }
}

fn describe_values(entity: &Entity<'_>, say: Say<'_>) {
    let phase = match &entity.cast {
        _ if entity.is_dead => 3,
        Some(cast) if cast.channel.is_some() => 2,
        Some(_) => 1,
        None => 0,
    };
    say(Fact::Exists, 1.0);
    say(Fact::Phase, phase.into());
    (0..2).for_each(|axis| say(Fact::Position(axis), entity.at[axis].into()));
    say(Fact::Template, entity.template as f64);
    say(Fact::Backlogged, entity.is_backlogged().into());
    for attribute in (0..entity.bases.len()).filter(|attribute| entity.has_attribute(*attribute)) {
        say(Fact::Base(attribute), entity.bases[attribute]);
        say(Fact::Value(attribute), entity.values[attribute]);
    }
    let mut tags = entity.tags();
    tags.sort_unstable();
    tags.chunk_by(usize::eq).for_each(|counts| say(Fact::Tag(counts[0]), counts.len() as f64));
}
