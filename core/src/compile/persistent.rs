//! Persistent effects.

use std::collections::HashSet;

use super::effects::{Outer, is_on};
use super::entries::Namer;
use super::formulas::Context;
use super::inputs::instant_formulas;
use super::lookup::{distinct, entries};
use super::problem::At;
use super::summons::IN_A_PULSE;
use super::{Compiler, lets};
use crate::catalog::{
    Absorb, Cost, EffectKind, Entry, Exclusive, Expiry, Instant, Persistent, Renewal, Stacking,
};
use crate::definitions::value::PulseForm;
use crate::definitions::{
    self, AtMax, PulseInputs, StackBy, StackDuration, StackExpiry, StackPeriod, Value,
};
use crate::formula::Formula;
use crate::{EffectId, Id, limits};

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
        let (pulse, named_pulse) = self.pulse(id, it, (names, &tags), at.key("pulse"));
        let namer = Namer { reads: context, context: self.tag_context(&tags) };
        let later = Namer { reads: Context { outer: names, ..Context::ACTION }, ..namer };
        let triggers = self.triggers(it, later, at);
        let duration = it.duration.as_ref().filter(|duration| !duration.is_infinity());
        let period = it.period.as_ref().map(|it| self.span(it, context, at.key("period")));
        let effect = Persistent {
            id,
            tags,
            cleanse: self.queries(&it.cleanse, at.key("cleanse")),
            duration: duration.map(|it| self.span(it, context, at.key("duration"))),
            live_period: period.as_ref().and_then(|_| self.live_period(it, later.reads, at)),
            period,
            partial_pulse: is_on(it.partial_pulse),
            clock: self.clock(it.clock.as_ref()),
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
                .and_then(|it| self.exclusive(it, (groups, context), at.key("exclusive"))),
            pause_depth: 0,
            stacking: it.stacking.as_ref().map(|it| self.stacking(it, context, at.key("stacking"))),
            trigger_times: super::reactions::times_of(&triggers),
            triggers,
            survives_death: is_on(it.survives_death),
            aura: it.aura.as_ref().map(|it| self.aura(it, later, at.key("aura"))),
            absorb: it.absorb.as_ref().and_then(|it| self.absorb(it, context, at.key("absorb"))),
            upkeep: self.costs(
                &it.upkeep.0,
                Context { outer: names, ..Context::GATE },
                at.key("upkeep"),
            ),
            on_max: it.on_max.as_ref().map(|it| self.on_max(it, later, at.key("on_max"))),
            on_expire: self.applied(&it.on_expire, (later, None), at.key("on_expire")),
            on_end: self.applied(&it.on_end, (later, None), at.key("on_end")),
            when: it.when.as_ref().map(|it| self.condition(it, context, at.key("when"))),
            then: self.then(&it.then, namer, at.key("then")),
            context: namer.context,
            can_be_timed: false,
            can_be_moved: false,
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
            ("heal", it.heal.is_some()),
            ("instances", !it.instances.is_empty()),
            ("tick", !it.tick.is_empty()),
        ];
        let why = "is for instant effects, but this one has a `duration`";
        self.forbid(
            instant_keys,
            &format!("{why}; put it in the `pulse` or in an effect of its own"),
            at,
        );
        self.forbid([("revives", is_on(it.revives))], why, at);
        self.forbid(
            [("summon", it.summon.is_some())],
            &format!("{why}; name an effect that summons in its `then`"),
            at,
        );
        let has_live_period = it.period_inputs == Some(PulseInputs::Live);
        let (has_pulse, has_upkeep) = (it.pulse.is_some(), !it.upkeep.0.is_empty());
        let periodic = [("pulse", has_pulse), ("aura", it.aura.is_some()), ("upkeep", has_upkeep)];
        if it.period.is_none() {
            self.forbid(periodic, "needs a `period`", at);
            self.forbid([("period_inputs", has_live_period)], "needs a `period`", at);
        } else if periodic.iter().all(|(_, is_used)| !is_used) {
            self.forbid([("period", true)], "needs a `pulse`, an `aura` or an `upkeep` to run", at);
        }
        let is_live = it.pulse_inputs == Some(PulseInputs::Live);
        if !has_pulse {
            let keys = [
                ("pulse_on_apply", is_on(it.pulse_on_apply)),
                ("partial_pulse", is_on(it.partial_pulse)),
                ("pulse_inputs", is_live && !has_upkeep),
            ];
            self.forbid(keys, "needs a `pulse`", at);
        }
        self.forbid(
            [("on_max", it.on_max.is_some() && it.stacking.is_none())],
            "needs `stacking`",
            at,
        );
        if let Some(stacking) =
            it.stacking.as_ref().filter(|it| it.expiry == Some(StackExpiry::Each))
        {
            let why = "cannot go with `expiry = \"each\"`, under which each stack keeps what it was applied with";
            self.forbid(
                [
                    ("absorb", it.absorb.is_some()),
                    ("pulse_inputs", is_live),
                    ("period_inputs", has_live_period),
                ],
                why,
                at,
            );
            self.forbid([("duration", stacking.duration.is_some())], why, at.key("stacking"));
        }
    }

    /// The period once more, as an instance reads it. Whatever is wrong with it has been reported.
    fn live_period(
        &mut self,
        it: &definitions::Effect,
        reads: Context,
        at: At<'d>,
    ) -> Option<Formula> {
        let (period, problems) = (
            it.period.as_ref().filter(|_| it.period_inputs == Some(PulseInputs::Live))?,
            self.problems.len(),
        );
        let period = self.formula(period, reads, at.key("period"));
        self.problems.truncate(problems);
        period.constant().is_none().then_some(period)
    }

    fn pulse(
        &mut self,
        id: EffectId,
        it: &'d definitions::Effect,
        outer: Outer,
        at: At<'d>,
    ) -> (Option<Instant>, Option<EffectId>) {
        match it.pulse.as_ref().map(|pulse| &pulse.0) {
            None => (None, None),
            Some(PulseForm::Inline(pulse)) => (Some(self.inline_pulse(id, pulse, outer, at)), None),
            Some(PulseForm::Named(name)) => {
                let named =
                    self.find(name, at).filter(|id| self.expect_instant(*id, "a pulse", at));
                if named.is_some_and(|id| {
                    self.authored(id, &self.definitions.effect.0).0.summon.is_some()
                }) {
                    self.error(at, format!("`{}` summons, so it {IN_A_PULSE}", name.trim()));
                }
                (None, named)
            }
        }
    }

    pub(super) fn expect_instant(&mut self, id: EffectId, user: &str, at: At<'d>) -> bool {
        if self.is_persistent(id) {
            let name = self.catalog.name(id);
            self.error(
                at,
                format!("{user} needs an instant effect, but `{name}` has a `duration`"),
            );
        }
        !self.is_persistent(id)
    }

    pub(super) fn copy_named_pulses(&mut self, pulses: Vec<(EffectId, EffectId)>) {
        let mut copied = 0;
        for (id, named) in pulses {
            let Some(mut pulse) = self.catalog[named].instant().cloned() else { continue };
            instant_formulas(&pulse).for_each(|(formula, _)| formula.walk(&mut |_| copied += 1));
            let then = &self.catalog[pulse.then];
            then.iter()
                .flat_map(Entry::formulas)
                .for_each(|formula| formula.walk(&mut |_| copied += 1));
            copied += then.len();
            copied += pulse.damage.iter().map(|it| it.tags.len()).sum::<usize>();
            copied += pulse.instances.iter().map(|it| it.choice.tags.len()).sum::<usize>();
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
            pulse.tags = distinct([self.catalog[id].tags(), &pulse.tags].concat());
            pulse.context = self.tag_context(&pulse.tags);
            let in_context = |it: &Entry| Entry { context: pulse.context, ..it.clone() };
            pulse.then = self.store(self.catalog[pulse.then].iter().map(in_context).collect());
            for part in &mut pulse.damage {
                part.context = self.tag_context(&[&pulse.tags[..], &part.tags].concat());
            }
            if let EffectKind::Persistent(effect) = &mut self.catalog.effects[id.index()].kind {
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
        (groups, context): (&[String], Context),
        at: At<'d>,
    ) -> Option<Exclusive> {
        let strength = it
            .strength
            .as_ref()
            .map_or(Formula::Constant(0.0), |it| self.formula(it, context, at.key("strength")));
        let (name, at) = self.required(&it.group, at.key("group"))?;
        let name = self.check_name("exclusive group", name, at)?;
        let group = groups.binary_search(&name.to_ascii_lowercase()).ok()?;
        Some(Exclusive { group: group as u16, strength })
    }

    fn stacking(&mut self, it: &definitions::Stacking, context: Context, at: At<'d>) -> Stacking {
        let expiry = match it.expiry {
            None | Some(StackExpiry::All) => Expiry::All,
            Some(StackExpiry::One) => Expiry::One,
            Some(StackExpiry::Each) => Expiry::Each,
        };
        let by_source = it.by == Some(StackBy::Source);
        self.forbid(
            [("max_holders", it.max_holders.is_some() && !by_source)],
            "needs `by = \"source\"`",
            at,
        );
        let holders = it
            .max_holders
            .as_ref()
            .and_then(|it| self.whole(it, 1..=limits::RECIPIENTS as u32, at.key("max_holders")));
        Stacking {
            by_source,
            max: it.max.as_ref().map_or(Formula::Constant(1.0), |max| {
                self.count(max, context, 1..=expiry.most_stacks().into(), at.key("max"))
            }),
            max_holders: holders.map(|it| it as u16),
            renewal: match it.duration {
                None | Some(StackDuration::Reset) => Renewal::Reset,
                Some(StackDuration::Keep) => Renewal::Keep,
                Some(StackDuration::Extend) => Renewal::Extend,
                Some(StackDuration::Pandemic) => Renewal::Pandemic,
            },
            resets_period: it.period == Some(StackPeriod::Reset),
            expiry,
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
