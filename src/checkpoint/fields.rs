//! An entity's state as named fields, for people to compare. It covers what the state hash does.

use std::fmt::{Debug, Display};

use abilium_abilities::{StoredAim, groups};
use abilium_core::{AbilityId, GroupId, TagId, Time};
use abilium_effects::context::Context;
use abilium_effects::{Rules, states};
use abilium_storage::field::{GRANT, RANDOM, READY, RECHARGED, REGEN_DUE, REGION, SAVE_FLAGS};
use abilium_storage::{Flags, Row};

/// A name and a value. No name comes twice in one entity.
pub(super) type Field = (String, String);

pub(super) fn fields_of(rules: &Rules, now: Time, row: Row<'_>) -> Vec<Field> {
    let mut sheet = Sheet { rules, now, row, fields: Vec::new() };
    sheet.identity();
    sheet.attributes();
    sheet.tags_and_states();
    (0..row.instance_count()).for_each(|slot| sheet.instance(slot));
    sheet.abilities();
    sheet.cast();
    sheet.put("region", format_args!("{}", row.get(REGION)));
    sheet.put("save mode", format_args!("{:?}", row.get(SAVE_FLAGS)));
    sheet.put("random stream", format_args!("{:016x}", row.get(RANDOM)));
    // So that nothing that the hash tells apart can go unreported.
    sheet.put("hash", format_args!("{:016x}", crate::hash::of_entity(rules, now, row)));
    sheet.fields
}

struct Sheet<'a> {
    rules: &'a Rules,
    now: Time,
    row: Row<'a>,
    fields: Vec<Field>,
}

impl Sheet<'_> {
    fn put(&mut self, name: impl Display, value: impl Display) {
        self.fields.push((name.to_string(), value.to_string()));
    }

    fn show(&mut self, name: impl Display, value: impl Debug) {
        self.put(name, format_args!("{value:?}"));
    }

    /// Adding zero makes -0 and 0 alike.
    fn number(&mut self, name: impl Display, value: f64) {
        self.put(name, value + 0.0);
    }

    fn deadline(&mut self, name: impl Display, deadline: Time) {
        self.put(name, deadline - self.now);
    }

    fn timer(&mut self, name: impl Display, ready: Time) {
        if ready > self.now {
            self.put(name, self.now.until(ready));
        }
    }

    fn identity(&mut self) {
        let (rules, row) = (self.rules, self.row);
        self.put("template", rules.name(rules.template_of(row).id));
        self.put("team", row.team().to_bits());
        self.show("position", row.position().to_array().map(|coordinate| coordinate + 0.0));
        self.put("dead", row.is(Flags::DEAD));
    }

    fn attributes(&mut self) {
        let (rules, row) = (self.rules, self.row);
        // By rank, so that a cause comes before what is derived from it.
        for attribute in rules.attributes_by_rank.iter().map(|id| &rules[*id]) {
            let name = rules.name(attribute.id);
            row.value(attribute.slot).into_iter().for_each(|value| self.number(name, value));
            if let Some(base) = row.modified_base(attribute.slot) {
                self.number(format_args!("base {name}"), base);
            }
        }
        for (position, rule) in rules.template_of(row).regen.iter().enumerate() {
            let name = rules.name(rule.attribute);
            self.deadline(format_args!("next regen {name}"), row.get(REGEN_DUE.at(position)));
        }
    }

    fn tags_and_states(&mut self) {
        let (rules, row) = (self.rules, self.row);
        let mut tags: Vec<TagId> = row.loose_tags().map(|tag| rules.id(tag)).collect();
        tags.sort_unstable();
        for tag in tags {
            self.put(format_args!("tag {}", rules.name(tag)), row.loose_count(tag));
        }
        for (position, state) in states::declared(rules, row).iter().enumerate() {
            let name = format_args!("state {}", rules.name(state.tag));
            match states::value(rules, row, position) {
                states::StateValue::Tag(tag) => self.show(name, tag.map(|tag| rules.name(tag))),
                states::StateValue::Float(value) => self.number(name, value),
                value => self.show(name, value),
            }
        }
    }

    fn instance(&mut self, slot: usize) {
        let (rules, row) = (self.rules, self.row);
        let (instance, context) = (row.instance(slot), Context::of(rules, row, slot));
        let (effect, number) = (rules.effect_at(row, slot), slot + 1);
        self.put(format_args!("effect {number}"), rules.name(effect.id));
        let of = |part: &dyn Display| format!("effect {number} ({}) {part}", rules.name(effect.id));
        self.put(of(&"source"), instance.source);
        if let Some(ability) = instance.ability.get(rules.stamp) {
            self.put(of(&"ability"), rules.name(ability));
        }
        self.put(of(&"stacks"), instance.stacks);
        self.deadline(of(&"remaining"), instance.expires);
        if effect.period.is_some() {
            self.put(of(&"period"), instance.period);
            self.deadline(of(&"next pulse"), instance.next_pulse);
            self.put(of(&"periods"), instance.periods);
        }
        for (name, value) in context.parameters() {
            self.number(of(&format_args!("parameter {}", rules.name(name))), value);
        }
        for position in 0..effect.modifiers.len() {
            self.number(
                of(&format_args!("modifier {}", position + 1)),
                context.magnitude(position),
            );
        }
        for position in 0..effect.captures.len() {
            self.number(of(&format_args!("capture {}", position + 1)), context.capture(position));
        }
        for (ready, number) in context.triggers_ready().into_iter().zip(1..) {
            self.timer(of(&format_args!("trigger {number} cooldown")), ready);
        }
        context.pool().into_iter().for_each(|pool| self.number(of(&"shield"), pool));
        context.duration().into_iter().for_each(|span| self.put(of(&"stack duration"), span));
        if let Some(origin) = context.origin() {
            self.show(of(&"origin"), origin.to_array().map(|coordinate| coordinate + 0.0));
        }
    }

    fn abilities(&mut self) {
        let (rules, row) = (self.rules, self.row);
        let mut slots: Vec<usize> = (0..row.grant_count()).collect();
        slots.sort_unstable_by_key(|slot| row.get(GRANT.at(*slot)));
        for slot in slots {
            let name = rules.name(rules.id::<AbilityId>(row.get(GRANT.at(slot))));
            if row.is_direct_grant(slot) {
                self.put(format_args!("granted {name}"), true);
            }
            self.timer(format_args!("cooldown {name}"), row.get(READY.at(slot)));
            self.timer(format_args!("recharge {name}"), row.get(RECHARGED.at(slot)));
        }
        let mut groups: Vec<_> = groups::running(row, self.now).collect();
        groups.sort_unstable();
        for (group, ready) in groups {
            self.timer(format_args!("group {}", rules.name(rules.id::<GroupId>(group))), ready);
        }
    }

    fn cast(&mut self) {
        let (rules, row) = (self.rules, self.row);
        let Some(cast) = row.cast() else { return };
        self.put("cast", rules.name(rules.id::<AbilityId>(cast.ability)));
        self.put("cast target", cast.target);
        self.put("cast elapsed", self.now - cast.started);
        self.deadline("cast remaining", cast.ends);
        if cast.is_channel() {
            self.put("channel period", cast.period);
            self.deadline("channel next pulse", cast.next_pulse);
            self.put("channel pulses", cast.pulses);
        }
        self.show("cast aim", StoredAim::of(rules, row).to_words());
    }
}
