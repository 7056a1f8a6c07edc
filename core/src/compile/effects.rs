//! Instant effects, and what they share with persistent ones.

use super::entries::Namer;
use super::formulas::{Context, Reach};
use super::lookup::{distinct, items};
use super::problem::At;
use super::simplify::INVALID;
use super::summons::IN_A_PULSE;
use super::{Compiler, lets};
use crate::catalog::{
    CooldownChange, DamagePart, Effect, EffectKind, Instant, Modifier, Operation, TimerChange,
    Timers,
};
use crate::definitions::value::DamageForm;
use crate::definitions::{self, Liveness, PulseInputs, Value};
use crate::formula::Formula;
use crate::{AbilityId, AttributeId, EffectId, Id, TagId, limits};

pub(super) fn is_on(flag: Option<bool>) -> bool {
    flag == Some(true)
}

/// Whether each key that only a persistent effect takes is in use.
fn persistent_keys(it: &definitions::Effect) -> [(&'static str, bool); 22] {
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
        ("intercepts", !it.intercepts.is_empty()),
        ("survives_death", is_on(it.survives_death)),
        ("aura", it.aura.is_some()),
        ("absorb", it.absorb.is_some()),
        ("upkeep", !it.upkeep.0.is_empty()),
        ("on_max", it.on_max.is_some()),
        ("on_expire", it.on_expire.is_some()),
        ("on_end", it.on_end.is_some()),
        ("clock", it.clock.is_some()),
        ("period_inputs", it.period_inputs == Some(PulseInputs::Live)),
        ("partial_pulse", is_on(it.partial_pulse)),
    ]
}

/// The names of the `let` values, and the tags, of the effect whose pulse this is.
pub(super) type Outer<'a> = (&'a [&'a str], &'a [TagId]);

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
                EffectKind::Instant(Box::new(compiler.instant(id, it, (&[], &[]), at)))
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
        outer: Outer,
        at: At<'d>,
    ) -> Instant {
        let others = [
            ("duration", it.duration.is_some()),
            ("blocked_by", !it.blocked_by.is_empty()),
            ("revives", is_on(it.revives)),
            ("renamed_from", !it.renamed_from.is_empty()),
            ("meta", it.meta.is_some()),
            ("visible_to", it.visible_to.is_some()),
            ("like", it.like.is_some()),
        ];
        self.forbid(persistent_keys(it).into_iter().chain(others), "has no meaning in a pulse", at);
        self.forbid([("summon", it.summon.is_some())], IN_A_PULSE, at);
        self.instant(id, it, outer, at)
    }

    fn instant(
        &mut self,
        id: EffectId,
        it: &'d definitions::Effect,
        (outer, outer_tags): Outer,
        at: At<'d>,
    ) -> Instant {
        let lets = self.lets(&it.let_value.0, outer, at.key("let"));
        let context = Context { locals: &lets::names(&lets), outer, ..Context::ACTION };
        let needs_health = [("damage", it.damage.is_some()), ("heal", it.heal.is_some())];
        let lacks_death =
            needs_health.map(|(key, is_used)| (key, is_used && self.definitions.death.is_none()));
        self.forbid(lacks_death, "needs a `[death]` table to name the health attribute", at);
        let tags = distinct([outer_tags, &self.find_all(&it.tags, at.key("tags"))].concat());
        let namer = Namer { reads: context, context: self.tag_context(&tags) };
        let add_tags = self.counted_tags(&it.add_tags, at.key("add_tags"));
        let count = distinct(add_tags.clone()).len();
        self.fits_some_room(count, "tags", |it| it.tags, at.key("add_tags"));
        Instant {
            id,

            cleanse: self.queries(&it.cleanse, at.key("cleanse")),
            modifiers: self.modifiers(it, false, context, at),
            remove_tags: self.counted_tags(&it.remove_tags, at.key("remove_tags")),
            add_tags,
            damage: self.damage(it, (context, &tags), at),
            is_in_parts: it.damage.as_ref().is_some_and(|it| matches!(it.0, DamageForm::Parts(_))),
            heal: it.heal.as_ref().map(|it| self.formula(it, context, at.key("heal"))),
            instances: self.instance_changes(&it.instances, context, at.key("instances")),
            when: it.when.as_ref().map(|it| self.condition(it, context, at.key("when"))),
            then: self.then(&it.then, namer, at.key("then")),
            context: namer.context,
            tags,
            cooldowns: items(&it.cooldowns, at.key("cooldowns"))
                .filter_map(|(change, at)| self.cooldown_change(change, context, at))
                .collect(),
            revives: is_on(it.revives),
            summon: it.summon.as_ref().and_then(|it| self.summon(it, context, at.key("summon"))),
            ticks: self.ticks(&it.tick, at.key("tick")),
            lets,
        }
    }

    fn damage(
        &mut self,
        it: &'d definitions::Effect,
        (reads, tags): (Context, &[TagId]),
        at: At<'d>,
    ) -> Vec<DamagePart> {
        let damage_type = self.find_optional(&it.damage_type, at.key("damage_type"));
        let (parts, why) = match it.damage.as_ref().map(|it| &it.0) {
            Some(DamageForm::Whole(amount)) => {
                let (amount, context) =
                    (self.formula(amount, reads, at.key("damage")), self.tag_context(tags));
                return vec![DamagePart { amount, damage_type, tags: Vec::new(), context }];
            }
            Some(DamageForm::Parts(parts)) => {
                (&parts[..], "cannot go with damage in parts; give each part a `type`")
            }
            None => (&[][..], "needs `damage`"),
        };
        self.forbid([("damage_type", it.damage_type.is_some())], why, at);
        self.at_most(parts.len(), limits::ENTRIES, "parts", at.key("damage"));
        let part = |(part, at): (&'d definitions::DamagePart, At<'d>)| {
            let amount = self.required(&part.amount, at.key("amount"));
            let own = distinct(self.find_all(&part.tags, at.key("tags")));
            DamagePart {
                amount: amount.map_or(INVALID, |(it, at)| self.formula(it, reads, at)),
                damage_type: self.find_optional(&part.kind, at.key("type")),
                context: self.tag_context(&[tags, &own].concat()),
                tags: own,
            }
        };
        items(parts, at.key("damage")).take(limits::ENTRIES).map(part).collect()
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
        let Liveness { attributes: live, tags_and_stacks: follows_all } =
            it.live.unwrap_or_default();
        let for_tags = self.queries(&it.for_tags, at.key("for"));
        self.forbid(
            [("live", live && !persists), ("for", !it.for_tags.is_empty() && !persists)],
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
        let chosen = self.value_of_one(choices, context, at);
        let (name, name_at) = self.required(&it.attribute, at.key("attribute"))?;
        let attribute: AttributeId =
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
        self.catalog.attributes[attribute.index()].is_scoped |= !for_tags.is_empty();
        Some(Modifier { attribute, operation, magnitude, live, follows_all, for_tags })
    }

    /// The one key of several that must be given.
    pub(super) fn one_of<C: Copy, const N: usize>(
        &mut self,
        choices: [(&'static str, bool, C); N],
        at: At<'d>,
    ) -> Option<(C, At<'d>)> {
        let mut given =
            choices.iter().filter(|it| it.1).map(|&(key, _, choice)| (choice, at.key(key)));
        let (first, second) = (given.next(), given.next());
        if first.is_none() || second.is_some() {
            let keys = choices.map(|(key, ..)| format!("`{key}`")).join(", ");
            self.error(second.map_or(at, |it| it.1.name()), format!("give exactly one of {keys}"));
        }
        first
    }

    fn value_of_one<C: Copy, const N: usize>(
        &mut self,
        choices: [(&'static str, &Option<Value>, C); N],
        context: Context,
        at: At<'d>,
    ) -> Option<(Formula, C, At<'d>)> {
        let choices = choices.map(|(key, value, choice)| (key, value.is_some(), (value, choice)));
        let ((value, choice), at) = self.one_of(choices, at)?;
        Some((self.formula(value.as_ref()?, context, at), choice, at))
    }

    fn cooldown_change(
        &mut self,
        it: &'d definitions::CooldownChange,
        context: Context,
        at: At<'d>,
    ) -> Option<CooldownChange> {
        let changes = [
            ("add", &it.add, TimerChange::Add),
            ("set", &it.set, TimerChange::Set),
            ("charges", &it.charges, TimerChange::Charges),
        ];
        let chosen = self.value_of_one(changes, context, at);
        let owners = [
            ("ability", it.ability.is_some(), ()),
            ("group", it.group.is_some(), ()),
            ("tags", !it.tags.is_empty(), ()),
        ];
        let (((), name_at), (amount, change, change_at)) = self.one_of(owners, at).zip(chosen)?;
        let timers = match (&it.ability, &it.group, change) {
            (Some(name), _, TimerChange::Charges) => {
                Timers::Ability(self.charged_ability(name, name_at)?)
            }
            (Some(name), ..) => Timers::Ability(self.find(name, name_at)?),
            (_, Some(_), TimerChange::Charges) => {
                self.error(change_at.name(), "a cooldown group has no `charges`");
                return None;
            }
            (_, Some(name), _) => Timers::Group(self.find(name, name_at)?),
            (None, None, _) => Timers::Tagged(self.queries(&it.tags, name_at)),
        };
        if let (TimerChange::Charges, Some(count)) = (change, amount.constant()) {
            self.must_be(count.fract() == 0.0, "a whole number", count, change_at);
        }
        Some(CooldownChange { timers, change, amount })
    }

    fn charged_ability(&mut self, name: &str, at: At<'d>) -> Option<AbilityId> {
        let id = self.find(name, at)?;
        if self.authored(id, &self.definitions.ability.0).0.charges.is_none() {
            self.error(at, format!("the ability `{name}` has no `charges`"));
        }
        Some(id)
    }
}
