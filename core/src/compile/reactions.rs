//! Triggers, intercepts, auras and other effects that a persistent effect applies.

use super::Compiler;
use super::effects::is_on;
use super::entries::Namer;
use super::formulas::Context;
use super::lookup::{distinct, items};
use super::problem::At;
use crate::catalog::{Aura, Occasion, OnMax, Party, Trigger, TriggerTime};
use crate::definitions::{self, Intercepted, ReactsAs, Value};
use crate::formula::{Fact, Formula, Input, TagContext};
use crate::{Affects, Time, limits};

const IDLE: (&str, Fact) = ("trigger.idle", Fact::Idle);
const INCOMING: (&str, Fact) = ("amount", Fact::Incoming);

/// The times that an instance must keep for these triggers.
pub(super) fn times_of(triggers: &[Trigger]) -> Vec<TriggerTime> {
    let of_one = |(position, it): (usize, &Trigger)| {
        let is_idle = |chance: &Formula| chance.reads(|input| input == Input::Fact(Fact::Idle));
        let rolled =
            it.chance.as_ref().is_some_and(is_idle).then_some(TriggerTime::Rolled(position));
        it.cooldown.as_ref().map(|_| TriggerTime::Ready(position)).into_iter().chain(rolled)
    };
    triggers.iter().enumerate().flat_map(of_one).collect()
}

fn party(to: Option<definitions::Party>) -> Party {
    match to {
        None | Some(definitions::Party::Holder) => Party::Holder,
        Some(definitions::Party::Other) => Party::Other,
        Some(definitions::Party::Source) => Party::Source,
    }
}

fn occasion(on: definitions::Occasion) -> Occasion {
    match on {
        definitions::Occasion::Damaged => Occasion::Damaged,
        definitions::Occasion::DealtDamage => Occasion::DealtDamage,
        definitions::Occasion::Killed => Occasion::Killed,
        definitions::Occasion::Died => Occasion::Died,
        definitions::Occasion::Activated => Occasion::Activated,
        definitions::Occasion::Healed => Occasion::Healed,
        definitions::Occasion::DealtHealing => Occasion::DealtHealing,
        definitions::Occasion::Received => Occasion::Received,
        definitions::Occasion::Dispelled => Occasion::Dispelled,
        definitions::Occasion::Changed => Occasion::Changed,
        definitions::Occasion::Signal => Occasion::Signal,
    }
}

impl<'d> Compiler<'d> {
    /// The triggers and then the intercepts.
    pub(super) fn triggers(
        &mut self,
        it: &'d definitions::Effect,
        namer: Namer,
        at: At<'d>,
    ) -> Vec<Trigger> {
        self.at_most(it.triggers.len(), limits::TRIGGERS, "triggers", at.key("triggers"));
        self.at_most(it.intercepts.len(), limits::TRIGGERS, "intercepts", at.key("intercepts"));
        let triggers = items(&it.triggers, at.key("triggers"));
        let mut all: Vec<_> = triggers.filter_map(|(it, at)| self.trigger(it, namer, at)).collect();
        let intercepts = items(&it.intercepts, at.key("intercepts"));
        all.extend(intercepts.filter_map(|(it, at)| self.intercept(it, namer.reads, at)));
        all
    }

    fn trigger(
        &mut self,
        it: &'d definitions::Trigger,
        namer: Namer,
        at: At<'d>,
    ) -> Option<Trigger> {
        let definitions::Trigger {
            on,
            apply,
            to,
            by,
            when,
            consume,
            attribute,
            area,
            affects,
            chance,
            cooldown,
            tags,
        } = it;
        let (on, consume) =
            (self.required(on, at.key("on")).map(|(on, _)| occasion(*on)), is_on(*consume));
        if !consume {
            self.required(apply, at.key("apply"));
        }
        if on == Some(Occasion::Changed) {
            self.required(attribute, at.key("attribute"));
            let keys = [("tags", !tags.is_empty()), ("to", party(*to) == Party::Other)];
            self.forbid(
                keys,
                "has nothing to go by: `changed` has no causing effect and no other party",
                at,
            );
        } else {
            self.forbid(
                [("attribute", attribute.is_some() && on.is_some())],
                "is only for `on = \"changed\"`",
                at,
            );
        }
        let is_gone = consume && on == Some(Occasion::Dispelled);
        self.forbid(
            [("consume", is_gone)],
            "has no stack to take: the instance has been dispelled",
            at,
        );
        let (area, affects) = self.spread((area, *affects), namer.reads, at);
        let reads = Context { has_cause: true, ..namer.reads };
        let apply = self.applied(apply, (Namer { reads, ..namer }, area.as_ref()), at.key("apply"));
        let [when, chance, cooldown] = self.conditions([when, chance, cooldown], reads, at);
        Some(Trigger {
            tags: self.queries(tags, at.key("tags")),
            attribute: self.find_optional(attribute, at.key("attribute")),
            on: on?,
            types: Vec::new(),
            when,
            chance,
            cooldown,
            amount: None,
            consume,
            apply,
            to: party(*to),
            by_source: *by == Some(ReactsAs::Source),
            area,
            affects,
        })
    }

    fn intercept(
        &mut self,
        it: &'d definitions::Intercept,
        reads: Context,
        at: At<'d>,
    ) -> Option<Trigger> {
        let definitions::Intercept {
            on,
            tags,
            types,
            when,
            amount,
            chance,
            cooldown,
            consume,
            apply,
            to,
            by,
        } = it;
        let on = match self.required(on, at.key("on"))?.0 {
            Intercepted::Damage => Occasion::IncomingDamage,
            Intercepted::Healing => Occasion::IncomingHealing,
            Intercepted::Effect => Occasion::IncomingEffect,
        };
        let has_amount = on != Occasion::IncomingEffect;
        self.forbid(
            [("types", on != Occasion::IncomingDamage && !types.is_empty())],
            "is only for `on = \"damage\"`",
            at,
        );
        self.forbid(
            [("amount", !has_amount && amount.is_some())],
            "is for damage and healing: an effect is negated whole",
            at,
        );
        self.forbid(
            [("on", !has_amount && tags.is_empty())],
            "is `effect`, which needs `tags` to say which effects",
            at,
        );
        let reads = Context {
            facts: if has_amount { &[INCOMING] } else { &[] },
            has_cause: has_amount,
            ..reads
        };
        let [when, chance, cooldown] = self.conditions([when, chance, cooldown], reads, at);
        Some(Trigger {
            on,
            tags: self.queries(tags, at.key("tags")),
            attribute: None,
            types: distinct(self.find_all(types, at.key("types"))),
            when,
            chance,
            cooldown,
            amount: amount.as_ref().map(|it| self.formula(it, reads, at.key("amount"))),
            consume: is_on(*consume),
            apply: self.applied(
                apply,
                (Namer { reads, context: TagContext::INCOMING }, None),
                at.key("apply"),
            ),
            to: party(*to),
            by_source: *by == Some(ReactsAs::Source),
            area: None,
            affects: Affects::Any,
        })
    }

    /// `when`, `chance` and `cooldown`. The last two are left out if they are constants that do nothing.
    fn conditions(
        &mut self,
        [when, chance, cooldown]: [&Option<Value>; 3],
        reads: Context,
        at: At<'d>,
    ) -> [Option<Formula>; 3] {
        let reads = Context { may_draw: false, ..reads };
        let when = when.as_ref().map(|it| self.condition(it, reads, at.key("when")));
        let with_idle = Context { facts: &[reads.facts, &[IDLE]].concat(), ..reads };
        let rule = ("from 0 to 1", |it| (0.0..=1.0).contains(&it));
        let chance = chance.as_ref().map(|it| self.checked(it, with_idle, rule, at.key("chance")));
        let cooldown = cooldown.as_ref().map(|it| self.not_negative(it, reads, at.key("cooldown")));
        let runs = |it: &Formula| {
            it.constant().is_none_or(|it| self.time(it, at.key("cooldown")) > Some(Time::ZERO))
        };
        [when, chance.filter(|it| it.constant() != Some(1.0)), cooldown.filter(runs)]
    }

    pub(super) fn aura(&mut self, it: &'d definitions::Aura, namer: Namer, at: At<'d>) -> Aura {
        let area = self.ball([&it.radius, &it.max_targets, &it.when, &it.order], namer.reads, at);
        self.required(&it.apply, at.key("apply"));
        let apply = self.applied(&it.apply, (namer, Some(&area)), at.key("apply"));
        Aura { area, affects: it.affects.unwrap_or_default(), apply }
    }

    pub(super) fn on_max(&mut self, it: &'d definitions::OnMax, namer: Namer, at: At<'d>) -> OnMax {
        self.required(&it.apply, at.key("apply"));
        OnMax {
            apply: self.applied(&it.apply, (namer, None), at.key("apply")),
            consume: is_on(it.consume),
        }
    }
}
