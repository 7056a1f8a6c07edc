//! Abilities.

use std::collections::HashSet;

use super::Compiler;
use super::effects::is_on;
use super::formulas::{Context, Reach};
use super::inputs::{Inputs, ability_formulas};
use super::lookup::{distinct, entries, items};
use super::problem::At;
use super::simplify::INVALID;
use crate::catalog::{
    Ability, Area, Channel, Charges, EffectLists, Figure, Group, Requirement, TagGate,
};
use crate::definitions::{self, Delivery, GroupStart, Value};
use crate::formula::{Fact, Formula, Input, TagContext};
use crate::{AbilityId, Affects, Catalog, Id, ParameterId, Time, limits};

impl<'d> Compiler<'d> {
    pub(super) fn compile_abilities(&mut self) {
        let aim_summons = self.effects_that_aim_summons();
        self.catalog.abilities = self.each(&self.definitions.ability.0, |compiler, id, it, at| {
            let mut ability = compiler.ability(id, it, at);
            if it.deliver == Some(Delivery::Host) {
                ability.payload = Some(compiler.payload(&ability, it, at));
            }
            let aims = ability.listed().any(|it| aim_summons[it.effect.index()]);
            ability.aims_summons = aims;
            ability.needs_target |= mentions_target(&compiler.catalog, &ability);
            compiler.check_ability(&ability, it, at);
            ability
        });
    }

    fn ability(&mut self, id: AbilityId, it: &'d definitions::Ability, at: At<'d>) -> Ability {
        let area = it.area.as_ref().map(|it| self.area(it, Context::GATE, at.key("area")));
        let cast = it.cast.as_ref().and_then(|it| self.delay(it, Context::GATE, at.key("cast")));
        let (hold, longest) = it.hold.as_ref().map(|it| self.hold(it, at.key("hold"))).unzip();
        Ability {
            id,
            tags: distinct(self.find_all(&it.tags, at.key("tags"))),
            parameters: self.defaults(&it.parameter.0, at.key("parameters")),
            costs: self.costs(&it.cost.0, Context::GATE, at.key("costs")),
            cooldown: it
                .cooldown
                .as_ref()
                .and_then(|it| self.delay(it, Context::ACTION, at.key("cooldown"))),
            group: it.group.as_ref().and_then(|it| self.group(it, at.key("group"))),
            charges: it.charges.as_ref().and_then(|it| self.charges(it, at.key("charges"))),
            cast: longest.or(cast),
            hold,
            clock: self.clock(it.clock.as_ref()),
            aims_summons: false,
            channel: it
                .channel
                .as_ref()
                .map(|it| self.channel(it, area.as_ref(), at.key("channel"))),
            effects: EffectLists {
                on_self: self.listed(&it.on_self, (false, None), at.key("self")),
                on_target: self.listed(&it.on_target, (false, area.as_ref()), at.key("target")),
            },
            requires: items(&it.requires, at.key("requires"))
                .filter_map(|(text, at)| self.requirement(text, at))
                .collect(),
            source_tags: self.tag_gate(&it.source_tags, at.key("source_tags")),
            target_tags: self.tag_gate(&it.target_tags, at.key("target_tags")),
            interrupted_by: self.queries(&it.interrupted_by, at.key("interrupted_by")),
            range: it.range.as_ref().map(|it| {
                self.not_negative(it, Context::of(Reach::Source, false), at.key("range"))
            }),
            affects: it.affects.unwrap_or_default(),
            area,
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
        self.forbid(
            [("hold", it.hold.is_some() && it.cast.is_some())],
            "replaces `cast`; keep one of them",
            at,
        );
        let why = "is only for abilities with no `cast`, `hold` or `channel`";
        self.forbid([("usable_while_busy", ability.usable_while_busy && takes_time)], why, at);
        let on_self = &ability.effects.on_self;
        let all_instant = on_self.len() == it.on_self.len()
            && !on_self.iter().any(|listed| self.is_persistent(listed.effect));
        let why = "needs a persistent effect in `self` to turn off";
        self.forbid([("toggle", ability.toggle && all_instant)], why, at);
    }

    /// Its `min` and its `max`.
    fn hold(&mut self, it: &definitions::Hold, at: At<'d>) -> (Formula, Formula) {
        let min = it.min.as_ref().and_then(|it| self.delay(it, Context::GATE, at.key("min")));
        let max = it
            .max
            .as_ref()
            .filter(|it| !it.is_infinity())
            .map(|it| self.span(it, Context::GATE, at.key("max")));
        let (min, max) = (
            min.unwrap_or(Formula::Constant(0.0)),
            max.unwrap_or(Formula::Constant(f64::INFINITY)),
        );
        if min.constant().zip(max.constant()).is_some_and(|(min, max)| max < min) {
            self.error(at.key("max"), "`max` is below `min`");
        }
        (min, max)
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
        let reads = Context::of(Reach::Settled, false);
        let max = self.required(&it.max, at.key("max"));
        let max = max.map(|(max, at)| self.count(max, reads, 1..=u8::MAX.into(), at));
        let (recovery, at) = self.required(&it.recovery, at.key("recovery"))?;
        let (recovery, max) = (self.span(recovery, reads, at), max?);
        if let Some((recovery, max)) = recovery.constant().zip(max.constant())
            && Time::from_seconds(recovery).times(max as i64) > Time::LONGEST
        {
            self.error(at, "all the charges together must recover within 100 years");
        }
        Some(Charges { max, recovery })
    }

    fn channel(
        &mut self,
        it: &'d definitions::Channel,
        area: Option<&Area>,
        at: At<'d>,
    ) -> Channel {
        let mut span = |value, key| match self.required(value, at.key(key)) {
            Some((value, at)) => self.span(value, Context::ACTION, at),
            None => INVALID,
        };
        let (duration, period) = (span(&it.duration, "duration"), span(&it.period, "period"));
        let effects = EffectLists {
            on_self: self.listed(&it.on_self, (true, None), at.key("self")),
            on_target: self.listed(&it.on_target, (true, area), at.key("target")),
        };
        Channel { duration, period, effects }
    }

    fn requirement(&mut self, text: &str, at: At<'d>) -> Option<Requirement> {
        let (observed, comparison, required, tolerance) = self.test(text, at)?;
        let inputs = Inputs::of([&observed, &required]).list;
        let subject = inputs.iter().find_map(|input| input.subject());
        let attribute = inputs.iter().find_map(|input| input.attribute());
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
            if let Some(entry) = listed.entry {
                inputs.add_all(self.read_of_source(std::slice::from_ref(&self.catalog[entry])));
            }
        }
        let choices =
            ability.area.iter().flat_map(Area::choices).map(|it| (it, Some(TagContext::ABILITY)));
        inputs.add_all(Inputs::placed(&self.catalog, choices).of_source_alone());
        let reach = ability
            .area
            .iter()
            .flat_map(|it| it.formulas().into_iter().zip([Fact::Radius, Fact::MostTargets]));
        inputs.add_all(reach.filter(|it| it.0.constant().is_none()).map(|it| Input::Fact(it.1)));
        let why = format!("may carry at most {} values of the source's", limits::CAPTURES);
        self.forbid([("deliver", inputs.list.len() > limits::CAPTURES)], &why, at);
        inputs.list
    }
}

fn mentions_target(catalog: &Catalog, ability: &Ability) -> bool {
    let is_read = ability_formulas(catalog, ability).any(|it| it.reads(Input::needs_target));
    let is_chain =
        ability.area.as_ref().is_some_and(|it| matches!(it.figure, Figure::Chain { .. }));
    let is_aimed = ability.range.is_some() && !ability.aims_summons
        || ability.affects != Affects::Any
        || !ability.target_tags.is_empty()
        || (ability.payload.is_none() && !ability.effects.on_target.is_empty())
        || ability.channel.as_ref().is_some_and(|it| !it.effects.on_target.is_empty());
    is_read
        || is_chain && ability.payload.is_none()
        || !ability.policies.is_empty()
        || (is_aimed && ability.area.is_none())
}
