//! Abilities.

use std::collections::HashSet;

use super::Compiler;
use super::effects::is_on;
use super::formulas::Context;
use super::inputs::{Inputs, ability_formulas};
use super::lookup::{entries, items};
use super::parser::INVALID;
use super::problem::At;
use crate::catalog::{Ability, Channel, Charges, EffectLists, Group, Listed, Requirement, TagGate};
use crate::definitions::{self, Delivery, GroupStart, Value};
use crate::formula::{Formula, Input};
use crate::{AbilityId, Affects, ParameterId, Subject, Time, limits};

impl<'d> Compiler<'d> {
    pub(super) fn compile_abilities(&mut self) {
        self.catalog.abilities = self.each(&self.definitions.ability.0, |compiler, id, it, at| {
            let mut ability = compiler.ability(id, it, at);
            if it.deliver == Some(Delivery::Host) {
                ability.payload = Some(compiler.payload(&ability, it, at));
            }
            ability.needs_target |= mentions_target(&ability);
            compiler.check_ability(&ability, it, at);
            ability
        });
    }

    fn ability(&mut self, id: AbilityId, it: &'d definitions::Ability, at: At<'d>) -> Ability {
        Ability {
            id,
            parameters: self.defaults(&it.parameter.0, at.key("parameters")),
            costs: self.costs(&it.cost.0, Context::GATE, at.key("costs")),
            cooldown: it
                .cooldown
                .as_ref()
                .and_then(|it| self.delay(it, Context::ACTION, at.key("cooldown"))),
            group: it.group.as_ref().and_then(|it| self.group(it, at.key("group"))),
            charges: it.charges.as_ref().and_then(|it| self.charges(it, at.key("charges"))),
            cast: it.cast.as_ref().and_then(|it| self.delay(it, Context::GATE, at.key("cast"))),
            channel: it.channel.as_ref().map(|it| self.channel(it, at.key("channel"))),
            effects: EffectLists {
                on_self: self.listed(&it.on_self, false, at.key("self")),
                on_target: self.listed(&it.on_target, false, at.key("target")),
            },
            requires: items(&it.requires, at.key("requires"))
                .filter_map(|(text, at)| self.requirement(text, at))
                .collect(),
            source_tags: self.tag_gate(&it.source_tags, at.key("source_tags")),
            target_tags: self.tag_gate(&it.target_tags, at.key("target_tags")),
            interrupted_by: self.queries(&it.interrupted_by, at.key("interrupted_by")),
            range: it.range.as_ref().and_then(|it| self.not_negative(it, at.key("range"))),
            affects: it.affects.unwrap_or_default(),
            area: it.area.as_ref().map(|it| self.area(&it.radius, &it.max_targets, at.key("area"))),
            needs_target: is_on(it.requires_target),
            allow_self: is_on(it.allow_self),
            usable_while_busy: is_on(it.usable_while_busy),
            toggle: is_on(it.toggle),
            payload: None,
            save_version: self.version(&it.save_version, at.key("save_version")),
            policies: self.find_all(&it.policies, at.key("policies")),
            conditions: self.find_all(&it.conditions, at.key("conditions")),
            plan: self.find_optional(&it.plan, at.key("plan")),
        }
    }

    fn check_ability(&mut self, ability: &Ability, it: &definitions::Ability, at: At<'d>) {
        let takes_time = ability.cast.is_some() || ability.channel.is_some();
        let why = "is only for abilities with no `cast` and no `channel`";
        self.forbid([("usable_while_busy", ability.usable_while_busy && takes_time)], why, at);
        let on_self = &ability.effects.on_self;
        let all_instant = on_self.len() == it.on_self.len()
            && !on_self.iter().any(|listed| self.is_persistent(listed.effect));
        let why = "needs a persistent effect in `self` to turn off";
        self.forbid([("toggle", ability.toggle && all_instant)], why, at);
    }

    fn defaults(&mut self, authored: &'d [(String, Value)], at: At<'d>) -> Vec<(ParameterId, f64)> {
        self.at_most(authored.len(), limits::PARAMETERS, "parameters", at);
        let mut seen = HashSet::new();
        let default = |(name, value, at): (&str, &Value, At<'d>)| {
            let value = self.constant(value, at);
            self.once(&mut seen, name, at.name())?;
            self.parameter(name, at.name()).zip(value)
        };
        let mut defaults: Vec<_> = entries(authored, at).filter_map(default).collect();
        defaults.sort_by_key(|(id, _)| *id);
        defaults
    }

    fn group(&mut self, it: &'d definitions::Group, at: At<'d>) -> Option<Group> {
        let id = self.find_required(&it.name, at.key("name"));
        let (cooldown, at) = self.required(&it.cooldown, at.key("cooldown"))?;
        let cooldown = self.delay(cooldown, Context::ACTION, at).unwrap_or(Formula::Constant(0.0));
        Some(Group { id: id?, cooldown, starts_with_cast: it.starts == Some(GroupStart::Cast) })
    }

    fn charges(&mut self, it: &'d definitions::Charges, at: At<'d>) -> Option<Charges> {
        let max = self.required(&it.max, at.key("max"));
        let max = max.and_then(|(max, at)| self.whole(max, 1..=u8::MAX.into(), at));
        let (max, recovery) = max.zip(self.interval(&it.recovery, at.key("recovery")))?;
        if recovery.times(max.into()) > Time::LONGEST {
            self.error(
                at.key("recovery"),
                "all the charges together must recover within 100 years",
            );
        }
        Some(Charges { max: max as u8, recovery })
    }

    fn channel(&mut self, it: &'d definitions::Channel, at: At<'d>) -> Channel {
        let mut span = |value, key| match self.required(value, at.key(key)) {
            Some((value, at)) => self.span(value, Context::ACTION, at),
            None => INVALID,
        };
        let (duration, period) = (span(&it.duration, "duration"), span(&it.period, "period"));
        let effects = EffectLists {
            on_self: self.listed(&it.on_self, true, at.key("self")),
            on_target: self.listed(&it.on_target, true, at.key("target")),
        };
        Channel { duration, period, effects }
    }

    fn listed(
        &mut self,
        list: &'d [definitions::Listed],
        in_channel: bool,
        at: At<'d>,
    ) -> Vec<Listed> {
        self.at_most(list.len(), limits::LISTED_EFFECTS, "effects", at);
        let listed = |(it, at): (&'d definitions::Listed, At<'d>)| {
            let (name, at) = self.required(&it.effect, at.key("effect"))?;
            let effect = match in_channel {
                true => self.find_instant(name, "a channel", at),
                false => self.find(name, at),
            };
            Some(Listed { effect: effect?, optional: is_on(it.optional) })
        };
        items(list, at).filter_map(listed).collect()
    }

    fn requirement(&mut self, text: &str, at: At<'d>) -> Option<Requirement> {
        let (observed, comparison, required, tolerance) = self.test(text, at)?;
        let inputs = Inputs::of([&observed, &required]).list;
        let subject = inputs.iter().find_map(|input| input.subject());
        let attribute = inputs.iter().find_map(|input| match input {
            Input::Attribute(_, attribute) => Some(*attribute),
            _ => None,
        });
        Some(Requirement { observed, comparison, required, tolerance, subject, attribute })
    }

    fn tag_gate(&mut self, gate: &'d Option<definitions::TagGate>, at: At<'d>) -> TagGate {
        gate.as_ref().map_or_else(TagGate::default, |gate| TagGate {
            required: self.queries(&gate.required, at.key("required")),
            blocked: self.queries(&gate.blocked, at.key("blocked")),
        })
    }

    fn payload(&mut self, ability: &Ability, it: &definitions::Ability, at: At<'d>) -> Vec<Input> {
        self.forbid(
            [("deliver", it.on_target.is_empty())],
            "needs effects in `target` to deliver",
            at,
        );
        let mut inputs = Inputs::default();
        for listed in &ability.effects.on_target {
            let read = &self.catalog[listed.effect].source_inputs;
            inputs.add_all(read.iter().copied().take(limits::CAPTURES + 1));
        }
        let why = format!("may carry at most {} values of the source's", limits::CAPTURES);
        self.forbid([("deliver", inputs.list.len() > limits::CAPTURES)], &why, at);
        inputs.list
    }
}

fn mentions_target(ability: &Ability) -> bool {
    let is_read = Inputs::of(ability_formulas(ability)).reading(Subject::Target).next().is_some();
    let is_aimed = ability.range.is_some()
        || ability.affects != Affects::Any
        || !ability.target_tags.is_empty()
        || (ability.payload.is_none() && !ability.effects.on_target.is_empty())
        || ability.channel.as_ref().is_some_and(|it| !it.effects.on_target.is_empty());
    is_read || !ability.policies.is_empty() || (is_aimed && ability.area.is_none())
}
