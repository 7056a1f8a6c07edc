//! A change as a direct call, and as a command.

use abilium::{Activation, Application, Command, Damage, Refusal, Signal};

use super::Driver;
use crate::operation::{Change, Name, Parameters, Use};

impl Driver {
    pub(super) fn make(&mut self, name: Name, change: &Change) -> Result<(), Refusal> {
        let entity = self.entity(name);
        macro_rules! edit {
            ($method:ident($($argument:expr),*)) => {{
                edit!(@call $method [$($argument),*])
            }};
            (@call $method:ident []) => {
                self.runtime.edit(&mut self.world).$method(entity)
            };
            (@call $method:ident [$first:expr $(, $rest:expr)*]) => {{
                let first = $first;
                self.runtime.edit(&mut self.world).$method(entity, first $(, $rest)*)
            }};
        }
        match change {
            Change::Set(index, value) => edit!(set_base(self.ids.attributes[*index], *value)),
            Change::Add(index, value) => edit!(add_to_base(self.ids.attributes[*index], *value)),
            Change::Tag(tag) => edit!(add_tag(self.ids.tags[*tag])),
            Change::Untag(tag) => edit!(remove_tag(self.ids.tags[*tag])),
            Change::Apply { effect, source, parameters } => {
                let instance = edit!(apply(self.application(*effect, *source, parameters)));
                instance.map(|instance| self.write_value(instance))
            }
            Change::Remove(effect) => {
                edit!(remove_effect(self.ids.effects[*effect])).map(|count| self.write_value(count))
            }
            Change::Damage { amount, damage_type, source } => {
                edit!(damage(self.damage(*amount, *damage_type, *source)))
            }
            Change::Kill(killer) => edit!(kill(killer.map(|killer| self.entity(killer)))),
            Change::Revive(health) => edit!(revive(*health)),
            Change::Grant(ability) => edit!(grant(self.ids.abilities[*ability])),
            Change::Revoke(ability) => edit!(revoke(self.ids.abilities[*ability])),
            Change::Activate(usage) => {
                let result = edit!(activate(self.activation(usage)));
                self.write_outcome(result)
            }
            Change::Release(usage) => {
                let result = edit!(release(self.activation(usage)));
                self.write_outcome(result)
            }
            Change::Signal { tag, other, parameters } => {
                edit!(signal(self.signal(*tag, *other, parameters)))
            }
            Change::Cancel => edit!(cancel()),
            Change::Interrupt => edit!(interrupt()),
        }
    }

    pub(super) fn command(&self, name: Name, change: &Change) -> Command {
        let (entity, ids) = (self.entity(name), &self.ids);
        let cast = || Some(self.runtime.view(&self.world).get(entity).ok()?.casting()?.id);
        match change {
            Change::Set(index, value) => Command::set_base(entity, ids.attributes[*index], *value),
            Change::Add(index, value) => {
                Command::add_to_base(entity, ids.attributes[*index], *value)
            }
            Change::Tag(tag) => Command::add_tag(entity, ids.tags[*tag]),
            Change::Untag(tag) => Command::remove_tag(entity, ids.tags[*tag]),
            Change::Apply { effect, source, parameters } => {
                Command::apply(entity, self.application(*effect, *source, parameters))
            }
            Change::Remove(effect) => Command::remove_effect(entity, ids.effects[*effect]),
            Change::Damage { amount, damage_type, source } => {
                Command::damage(entity, self.damage(*amount, *damage_type, *source))
            }
            Change::Kill(killer) => Command::kill(entity, killer.map(|killer| self.entity(killer))),
            Change::Revive(health) => Command::revive(entity, *health),
            Change::Grant(ability) => Command::grant(entity, ids.abilities[*ability]),
            Change::Revoke(ability) => Command::revoke(entity, ids.abilities[*ability]),
            Change::Activate(usage) => Command::activate(entity, self.activation(usage)),
            Change::Release(usage) => Command::release(entity, self.activation(usage)),
            Change::Signal { tag, other, parameters } => {
                Command::signal(entity, self.signal(*tag, *other, parameters))
            }
            Change::Cancel => Command::cancel(entity, cast()),
            Change::Interrupt => Command::interrupt(entity, cast()),
        }
    }

    fn application(&self, effect: usize, source: Option<Name>, given: &Parameters) -> Application {
        let plain = Application::of(self.ids.effects[effect]);
        let sourced = source.into_iter().fold(plain, |it, source| it.by(self.entity(source)));
        given.iter().fold(sourced, |it, (name, value)| it.with(self.ids.parameters[*name], *value))
    }

    fn signal(&self, tag: usize, other: Option<Name>, given: &Parameters) -> Signal {
        let signal = other
            .into_iter()
            .fold(Signal::of(self.ids.tags[tag]), |it, other| it.by(self.entity(other)));
        given.iter().fold(signal, |it, (name, value)| it.with(self.ids.parameters[*name], *value))
    }

    fn damage(&self, amount: f64, damage_type: Option<usize>, source: Option<Name>) -> Damage {
        let damage_type = damage_type.map(|index| self.ids.damage_types[index]);
        let typed = damage_type.into_iter().fold(Damage::of(amount), Damage::typed);
        source.into_iter().fold(typed, |it, source| it.by(self.entity(source)))
    }

    pub(super) fn activation(&self, usage: &Use) -> Activation {
        let plain = Activation::of(self.ids.abilities[usage.ability]);
        let aimed = usage.target.into_iter().fold(plain, |it, target| it.on(self.entity(target)));
        let aimed = if usage.is_miss { aimed.on_nobody() } else { aimed };
        let given = usage.parameters.iter();
        given.fold(aimed, |it, (name, value)| it.with(self.ids.parameters[*name], *value))
    }
}
