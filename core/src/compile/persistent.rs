//! Persistent effects.

use std::collections::HashSet;

use super::effects::is_on;
use super::formulas::Context;
use super::inputs::instant_formulas;
use super::lookup::{distinct, entries};
use super::problem::At;
use super::{Compiler, lets};
use crate::catalog::{Absorb, Cost, EffectKind, Exclusive, Instant, Persistent, Renewal, Stacking};
use crate::definitions::value::PulseForm;
use crate::definitions::{
    self, AtMax, PulseInputs, StackBy, StackDuration, StackExpiry, StackPeriod, Value,
};
use crate::{EffectId, Id};

/// How many terms and entries named pulses may copy in all, so that a small pack stays small.
const COPIED_PARTS: usize = 1 << 22;

impl<'d> Compiler<'d> {
    /// Also gives the effect that `pulse` names, which may not be compiled yet.
    pub(super) fn persistent(
        &mut self,
        id: EffectId,
        it: &'d definitions::Effect,
        groups: &[String],
        at: At<'d>,
    ) -> (Persistent, Option<EffectId>) {
        self.check_persistent_keys(it, at);
        let lets = self.lets(&it.let_value.0, &[], at.key("let"));
        let names = &lets::names(&lets)[..];
        let context = Context { locals: names, ..Context::ACTION };
        let tags = distinct(self.find_all(&it.tags, at.key("tags")));
        let (mut pulse, named_pulse) = self.pulse(id, it, names, at.key("pulse"));
        if let Some(pulse) = &mut pulse {
            pulse.tags = distinct([&tags[..], &pulse.tags].concat());
        }
        let duration = it.duration.as_ref().filter(|duration| !duration.is_infinity());
        let effect = Persistent {
            id,
            tags,
            cleanse: self.queries(&it.cleanse, at.key("cleanse")),
            duration: duration.map(|it| self.span(it, context, at.key("duration"))),
            period: it.period.as_ref().map(|it| self.span(it, context, at.key("period"))),
            pulse,
            pulse_on_apply: is_on(it.pulse_on_apply),
            live_pulse: it.pulse_inputs == Some(PulseInputs::Live),
            modifiers: self.modifiers(it, true, context, at),
            grant_tags: distinct(self.counted_tags(&it.grant_tags, at.key("grant_tags"))),
            grant_abilities: distinct(
                self.find_all(&it.grant_abilities, at.key("grant_abilities")),
            ),
            immunity: self.queries(&it.immunity, at.key("immunity")),
            paused_by: self.queries(&it.paused_by, at.key("paused_by")),
            exclusive: it
                .exclusive
                .as_ref()
                .and_then(|it| self.exclusive(it, groups, at.key("exclusive"))),
            pause_depth: 0,
            stacking: it.stacking.as_ref().map(|it| self.stacking(it, at.key("stacking"))),
            triggers: self.triggers(&it.triggers, at.key("triggers")),
            survives_death: is_on(it.survives_death),
            aura: it.aura.as_ref().and_then(|it| self.aura(it, at.key("aura"))),
            absorb: it.absorb.as_ref().and_then(|it| self.absorb(it, context, at.key("absorb"))),
            upkeep: self.costs(
                &it.upkeep.0,
                Context { outer: names, ..Context::GATE },
                at.key("upkeep"),
            ),
            on_max: it.on_max.as_ref().and_then(|it| self.on_max(it, at.key("on_max"))),
            on_expire: self.find_optional(&it.on_expire, at.key("on_expire")),
            captures: Vec::new(),
            later_parameters: Vec::new(),
            lets,
        };
        let (tags, abilities) = (effect.grant_tags.len(), effect.grant_abilities.len());
        self.fits_some_room(tags, "tags", |it| it.tags, at.key("grant_tags"));
        self.fits_some_room(abilities, "abilities", |it| it.abilities, at.key("grant_abilities"));
        (effect, named_pulse)
    }

    fn check_persistent_keys(&mut self, it: &definitions::Effect, at: At<'d>) {
        let instant_keys = [
            ("add_tags", !it.add_tags.is_empty()),
            ("remove_tags", !it.remove_tags.is_empty()),
            ("damage", it.damage.is_some()),
            ("damage_type", it.damage_type.is_some()),
            ("cooldowns", !it.cooldowns.is_empty()),
        ];
        let why = "is for instant effects, but this one has a `duration`";
        self.forbid(
            instant_keys,
            &format!("{why}; put it in the `pulse` or in an effect of its own"),
            at,
        );
        self.forbid([("revives", is_on(it.revives))], why, at);
        let (has_pulse, has_upkeep) = (it.pulse.is_some(), !it.upkeep.0.is_empty());
        let periodic = [("pulse", has_pulse), ("aura", it.aura.is_some()), ("upkeep", has_upkeep)];
        if it.period.is_none() {
            self.forbid(periodic, "needs a `period`", at);
        } else if periodic.iter().all(|(_, is_used)| !is_used) {
            self.forbid([("period", true)], "needs a `pulse`, an `aura` or an `upkeep` to run", at);
        }
        let is_live = it.pulse_inputs == Some(PulseInputs::Live);
        if !has_pulse {
            let keys = [
                ("pulse_on_apply", is_on(it.pulse_on_apply)),
                ("pulse_inputs", is_live && !has_upkeep),
            ];
            self.forbid(keys, "needs a `pulse`", at);
        }
        self.forbid(
            [("on_max", it.on_max.is_some() && it.stacking.is_none())],
            "needs `stacking`",
            at,
        );
        if it.on_expire.is_some() && it.duration.as_ref().is_some_and(Value::is_infinity) {
            self.warn(
                at.key("on_expire").name(),
                "`on_expire` never runs, because `duration` is `inf`",
            );
        }
    }

    fn pulse(
        &mut self,
        id: EffectId,
        it: &'d definitions::Effect,
        outer: &[&str],
        at: At<'d>,
    ) -> (Option<Instant>, Option<EffectId>) {
        match it.pulse.as_ref().map(|pulse| &pulse.0) {
            None => (None, None),
            Some(PulseForm::Inline(pulse)) => (Some(self.inline_pulse(id, pulse, outer, at)), None),
            Some(PulseForm::Named(name)) => (None, self.find_instant(name, "a pulse", at)),
        }
    }

    pub(super) fn find_instant(&mut self, name: &str, user: &str, at: At<'d>) -> Option<EffectId> {
        let id = self.find(name, at)?;
        if self.is_persistent(id) {
            self.error(
                at,
                format!("{user} needs an instant effect, but `{name}` has a `duration`"),
            );
            return None;
        }
        Some(id)
    }

    pub(super) fn copy_named_pulses(&mut self, pulses: Vec<(EffectId, EffectId)>) {
        let mut copied = 0;
        for (id, named) in pulses {
            let Some(mut pulse) = self.catalog[named].instant().cloned() else { continue };
            instant_formulas(&pulse).for_each(|formula| formula.walk(&mut |_| copied += 1));
            copied += pulse.tags.len()
                + pulse.cleanse.len()
                + pulse.add_tags.len()
                + pulse.remove_tags.len();
            if copied > COPIED_PARTS {
                let at = self.authored(id, &self.definitions.effect.0).1.key("pulse");
                self.error(
                    at,
                    "pulses that name an effect may hold at most 4,194,304 terms in all",
                );
                return;
            }
            if let EffectKind::Persistent(effect) = &mut self.catalog.effects[id.index()].kind {
                pulse.tags = distinct([&effect.tags[..], &pulse.tags].concat());
                // Pulses do nothing to the dead, so there is never anyone to revive.
                effect.pulse = Some(Instant { id, revives: false, ..pulse });
            }
        }
    }

    /// The sorted, lower-cased names of the exclusive groups.
    pub(super) fn exclusive_groups(&self) -> Vec<String> {
        let effects = self.definitions.effect.0.iter();
        let names = effects.filter_map(|(_, effect)| effect.exclusive.as_ref()?.group.as_ref());
        let mut names: Vec<String> = names.map(|name| name.trim().to_ascii_lowercase()).collect();
        names.sort_unstable();
        names.dedup();
        names
    }

    fn exclusive(
        &mut self,
        it: &'d definitions::Exclusive,
        groups: &[String],
        at: At<'d>,
    ) -> Option<Exclusive> {
        let strength = self.constant_or(&it.strength, 0.0, at.key("strength"));
        let (name, at) = self.required(&it.group, at.key("group"))?;
        let name = self.check_name("exclusive group", name, at)?;
        let group = groups.binary_search(&name.to_ascii_lowercase()).ok()?;
        Some(Exclusive { group: group as u16, strength })
    }

    fn stacking(&mut self, it: &definitions::Stacking, at: At<'d>) -> Stacking {
        let max =
            it.max.as_ref().and_then(|max| self.whole(max, 1..=u16::MAX.into(), at.key("max")));
        Stacking {
            by_source: it.by == Some(StackBy::Source),
            max: max.unwrap_or(1) as u16,
            renewal: match it.duration {
                None | Some(StackDuration::Reset) => Renewal::Reset,
                Some(StackDuration::Keep) => Renewal::Keep,
                Some(StackDuration::Extend) => Renewal::Extend,
                Some(StackDuration::Pandemic) => Renewal::Pandemic,
            },
            resets_period: it.period == Some(StackPeriod::Reset),
            expires_one_by_one: it.expiry == Some(StackExpiry::One),
            refuses_at_max: it.at_max == Some(AtMax::Refuse),
        }
    }

    fn absorb(
        &mut self,
        it: &'d definitions::Absorb,
        context: Context,
        at: At<'d>,
    ) -> Option<Absorb> {
        let types = distinct(self.find_all(&it.types, at.key("types")));
        let (amount, at) = self.required(&it.amount, at.key("amount"))?;
        let amount = self.formula(amount, context, at);
        if let Some(size) = amount.constant() {
            self.must_be(size > 0.0, "positive", size, at);
        }
        Some(Absorb { amount, types })
    }

    pub(super) fn costs(
        &mut self,
        costs: &'d [(String, Value)],
        context: Context,
        at: At<'d>,
    ) -> Vec<Cost> {
        let mut seen = HashSet::new();
        let cost = |(name, amount, at): (&str, &Value, At<'d>)| {
            let amount = self.formula(amount, context, at);
            self.once(&mut seen, name, at.name())?;
            Some(Cost { attribute: self.writable(name, at.name())?, amount })
        };
        entries(costs, at).filter_map(cost).collect()
    }
}
