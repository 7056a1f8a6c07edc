//! Instant effects, and what they share with persistent ones.

use super::formulas::{Context, Reach};
use super::lookup::{distinct, items};
use super::problem::At;
use super::{Compiler, lets};
use crate::catalog::{
    CooldownChange, Effect, EffectKind, Instant, Modifier, Operation, TimerChange,
};
use crate::definitions::{self, PulseInputs};
use crate::{AbilityId, EffectId, limits};

pub(super) fn is_on(flag: Option<bool>) -> bool {
    flag == Some(true)
}

/// Whether each key that only a persistent effect takes is in use.
fn persistent_keys(it: &definitions::Effect) -> [(&'static str, bool); 17] {
    [
        ("period", it.period.is_some()),
        ("pulse", it.pulse.is_some()),
        ("pulse_on_apply", is_on(it.pulse_on_apply)),
        ("pulse_inputs", it.pulse_inputs == Some(PulseInputs::Live)),
        ("grant_tags", !it.grant_tags.is_empty()),
        ("grant_abilities", !it.grant_abilities.is_empty()),
        ("immunity", !it.immunity.is_empty()),
        ("paused_by", !it.paused_by.is_empty()),
        ("exclusive", it.exclusive.is_some()),
        ("stacking", it.stacking.is_some()),
        ("triggers", !it.triggers.is_empty()),
        ("survives_death", is_on(it.survives_death)),
        ("aura", it.aura.is_some()),
        ("absorb", it.absorb.is_some()),
        ("upkeep", !it.upkeep.0.is_empty()),
        ("on_max", it.on_max.is_some()),
        ("on_expire", it.on_expire.is_some()),
    ]
}

impl<'d> Compiler<'d> {
    pub(super) fn compile_effects(&mut self) {
        let groups = self.exclusive_groups();
        let mut named_pulses = Vec::new();
        self.catalog.effects = self.each(&self.definitions.effect.0, |compiler, id, it, at| {
            let kind = if it.duration.is_some() {
                let (effect, named_pulse) = compiler.persistent(id, it, &groups, at);
                named_pulses.extend(named_pulse.map(|pulse| (id, pulse)));
                EffectKind::Persistent(Box::new(effect))
            } else {
                compiler.forbid(
                    persistent_keys(it),
                    "needs a `duration`: without one the effect is instant",
                    at,
                );
                EffectKind::Instant(Box::new(compiler.instant(id, it, &[], at)))
            };
            let blocked_by = compiler.queries(&it.blocked_by, at.key("blocked_by"));
            Effect { id, blocked_by, source_inputs: Vec::new(), kind }
        });
        self.copy_named_pulses(named_pulses);
    }

    pub(super) fn is_persistent(&self, id: EffectId) -> bool {
        self.authored(id, &self.definitions.effect.0).0.duration.is_some()
    }

    /// Reports each of the keys that is in use.
    pub(super) fn forbid(
        &mut self,
        keys: impl IntoIterator<Item = (&'static str, bool)>,
        why: &str,
        at: At<'d>,
    ) {
        for (key, _) in keys.into_iter().filter(|(_, is_used)| *is_used) {
            self.error(at.key(key).name(), format!("`{key}` {why}"));
        }
    }

    pub(super) fn inline_pulse(
        &mut self,
        id: EffectId,
        it: &'d definitions::Effect,
        outer: &[&str],
        at: At<'d>,
    ) -> Instant {
        let others = [
            ("duration", it.duration.is_some()),
            ("blocked_by", !it.blocked_by.is_empty()),
            ("revives", is_on(it.revives)),
            ("renamed_from", !it.renamed_from.is_empty()),
            ("meta", it.meta.is_some()),
        ];
        self.forbid(persistent_keys(it).into_iter().chain(others), "has no meaning in a pulse", at);
        self.instant(id, it, outer, at)
    }

    fn instant(
        &mut self,
        id: EffectId,
        it: &'d definitions::Effect,
        outer: &[&str],
        at: At<'d>,
    ) -> Instant {
        let lets = self.lets(&it.let_value.0, outer, at.key("let"));
        let context = Context { locals: &lets::names(&lets), outer, ..Context::ACTION };
        let lacks_death = it.damage.is_some() && self.definitions.death.is_none();
        self.forbid(
            [("damage", lacks_death)],
            "needs a `[death]` table to name the health attribute",
            at,
        );
        let lacks_damage = it.damage_type.is_some() && it.damage.is_none();
        self.forbid([("damage_type", lacks_damage)], "needs `damage`", at);
        let add_tags = self.counted_tags(&it.add_tags, at.key("add_tags"));
        let count = distinct(add_tags.clone()).len();
        self.fits_some_room(count, "tags", |it| it.tags, at.key("add_tags"));
        Instant {
            id,
            tags: distinct(self.find_all(&it.tags, at.key("tags"))),
            cleanse: self.queries(&it.cleanse, at.key("cleanse")),
            modifiers: self.modifiers(it, false, context, at),
            remove_tags: self.counted_tags(&it.remove_tags, at.key("remove_tags")),
            add_tags,
            damage: it.damage.as_ref().map(|it| self.formula(it, context, at.key("damage"))),
            damage_type: self.find_optional(&it.damage_type, at.key("damage_type")),
            cooldowns: items(&it.cooldowns, at.key("cooldowns"))
                .filter_map(|(change, at)| self.cooldown_change(change, context, at))
                .collect(),
            revives: is_on(it.revives),
            lets,
        }
    }

    pub(super) fn modifiers(
        &mut self,
        effect: &'d definitions::Effect,
        persists: bool,
        context: Context,
        at: At<'d>,
    ) -> Vec<Modifier> {
        let at = at.key("modifiers");
        self.at_most(effect.modifiers.len(), limits::MODIFIERS, "modifiers", at);
        items(&effect.modifiers, at)
            .filter_map(|(it, at)| self.modifier(it, persists, context, at))
            .collect()
    }

    fn modifier(
        &mut self,
        it: &'d definitions::Modifier,
        persists: bool,
        context: Context,
        at: At<'d>,
    ) -> Option<Modifier> {
        let live = is_on(it.live);
        self.forbid(
            [("live", live && !persists)],
            "is only for a persistent effect's own modifiers",
            at,
        );
        let context = match live {
            true => Context { outer: context.locals, ..Context::of(Reach::Live, false) },
            false => context,
        };
        let choices = [
            ("add", &it.add, Operation::Add),
            ("percent", &it.percent, Operation::Percent),
            ("multiply", &it.multiply, Operation::Multiply),
            ("set", &it.set, Operation::Set),
        ];
        let chosen = self
            .one_of(choices, at)
            .map(|(value, operation, at)| (self.formula(value, context, at), operation, at));
        let (name, name_at) = self.required(&it.attribute, at.key("attribute"))?;
        let attribute =
            if persists { self.find(name, name_at) } else { self.writable(name, name_at) }?;
        if persists && self.is_health(attribute) {
            let rule =
                "a persistent effect cannot modify health; modify its maximum, or use a shield";
            self.error(name_at, rule);
            return None;
        }
        let (magnitude, operation, magnitude_at) = chosen?;
        if live && persists {
            self.follows(attribute, &magnitude, magnitude_at);
        }
        Some(Modifier { attribute, operation, magnitude, live })
    }

    /// The one key of several that must be given.
    fn one_of<T, C: Copy, const N: usize>(
        &mut self,
        choices: [(&'static str, &'d Option<T>, C); N],
        at: At<'d>,
    ) -> Option<(&'d T, C, At<'d>)> {
        let mut given = choices
            .iter()
            .filter_map(|&(key, value, choice)| Some((value.as_ref()?, choice, at.key(key))));
        let (first, second) = (given.next(), given.next());
        if first.is_none() || second.is_some() {
            let keys = choices.map(|(key, ..)| format!("`{key}`")).join(", ");
            self.error(second.map_or(at, |it| it.2.name()), format!("give exactly one of {keys}"));
        }
        first
    }

    fn cooldown_change(
        &mut self,
        it: &'d definitions::CooldownChange,
        context: Context,
        at: At<'d>,
    ) -> Option<CooldownChange> {
        let verbs = [("add", &it.add), ("set", &it.set), ("charges", &it.charges)];
        let verb = self.one_of(verbs.map(|(key, value)| (key, value, key)), at);
        let amount = verb.map(|(value, _, at)| self.formula(value, context, at));
        let (name, is_group, name_at) =
            self.one_of([("ability", &it.ability, false), ("group", &it.group, true)], at)?;
        let ((_, verb, verb_at), amount) = verb.zip(amount)?;
        let change = match (is_group, verb) {
            (false, "add") => TimerChange::AddToAbility(self.find(name, name_at)?),
            (false, "set") => TimerChange::SetAbility(self.find(name, name_at)?),
            (false, _) => TimerChange::AddCharges(self.charged_ability(name, name_at)?),
            (true, "add") => TimerChange::AddToGroup(self.find(name, name_at)?),
            (true, "set") => TimerChange::SetGroup(self.find(name, name_at)?),
            (true, _) => {
                self.error(verb_at.name(), "a cooldown group has no `charges`");
                return None;
            }
        };
        if let (TimerChange::AddCharges(_), Some(count)) = (change, amount.constant()) {
            self.must_be(count.fract() == 0.0, "a whole number", count, verb_at);
        }
        Some(CooldownChange { change, amount })
    }

    fn charged_ability(&mut self, name: &str, at: At<'d>) -> Option<AbilityId> {
        let id = self.find(name, at)?;
        if self.authored(id, &self.definitions.ability.0).0.charges.is_none() {
            self.error(at, format!("the ability `{name}` has no `charges`"));
        }
        Some(id)
    }
}
