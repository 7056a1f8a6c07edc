//! Effects and entries as TOML.

use super::{Table, keyword, quoted, table};
use crate::content::*;

impl Pack {
    /// A definition that is `like` another says only its tags.
    pub(super) fn effect_definition(&self, effect: &Effect) -> Table {
        let is_alike = |model: &usize| {
            let own =
                Effect { like: None, tags: self.effects[*model].tags.clone(), ..effect.clone() };
            own == self.effects[*model] && !effect.tags.is_empty()
        };
        match effect.like.filter(is_alike) {
            Some(model) => {
                table().set("like", quoted(names::effect(model))).tags("tags", &effect.tags, self)
            }
            None => self.effect(effect),
        }
    }

    fn effect(&self, effect: &Effect) -> Table {
        let exclusive = effect.exclusive.as_ref().map(|(group, strength)| {
            let group = table().set("group", format!("\"Rivals{group}\""));
            group.set("strength", strength.to_toml()).inline()
        });
        table()
            .tags("tags", &effect.tags, self)
            .tags("blocked_by", &effect.blocked_by, self)
            .tags("cleanse", &effect.cleanse, self)
            .table("let", table().formula("Roll", &effect.roll))
            .formula("when", &effect.when)
            .list("modifiers", &effect.modifiers, |it| self.modifier(it))
            .tags("add_tags", &effect.add_tags, self)
            .tags("remove_tags", &effect.remove_tags, self)
            .list("cooldowns", effect.timer_change.as_slice(), |it| self.timer_change(*it))
            .list("instances", &effect.instance_changes, |it| self.instance_change(it))
            .extend(self.damage(&effect.damage))
            .formula("heal", &effect.heal)
            .flag("revives", effect.revives)
            .maybe("summon", effect.summon.as_ref().map(summon))
            .names("tick", &effect.ticks, names::clock)
            .maybe("clock", effect.clock.map(names::clock).map(quoted))
            .formula("duration", &effect.duration)
            .extend(effect.pulse.as_ref().map_or_else(table, |pulse| self.pulse(pulse)))
            .tags("grant_tags", &effect.grant_tags, self)
            .tags("immunity", &effect.immunity, self)
            .tags("paused_by", &effect.paused_by, self)
            .maybe("exclusive", exclusive)
            .maybe("stacking", effect.stacking.as_ref().map(stacking))
            .list("triggers", &effect.triggers, |it| self.trigger(it))
            .list("intercepts", &effect.intercepts, |it| self.intercept(it))
            .flag("survives_death", effect.survives_death)
            .extend(lasting_mechanics(effect))
            .list("then", &effect.then, entry)
    }

    fn damage(&self, parts: &[Part]) -> Table {
        let kind = |part: &Part| part.damage_type.map(names::damage_type).map(quoted);
        match parts {
            [whole] if whole.tags.is_empty() => {
                table().set("damage", whole.amount.to_toml()).maybe("damage_type", kind(whole))
            }
            _ => table().list("damage", parts, |part| {
                let amount = table().set("amount", part.amount.to_toml());
                amount.maybe("type", kind(part)).tags("tags", &part.tags, self).inline()
            }),
        }
    }

    fn pulse(&self, pulse: &Pulse) -> Table {
        let effect = &self.effects[pulse.effect];
        let text = if pulse.inline && !effect.revives {
            self.effect(&Effect { blocked_by: Vec::new(), ..effect.clone() }).inline()
        } else {
            quoted(names::effect(pulse.effect))
        };
        table()
            .set("period", pulse.period.to_toml())
            .set("pulse", text)
            .flag("pulse_on_apply", pulse.on_apply)
            .word("pulse_inputs", pulse.live, "live")
            .word("period_inputs", pulse.has_live_period, "live")
            .flag("partial_pulse", pulse.is_partial)
    }

    fn modifier(&self, modifier: &Modifier) -> String {
        table()
            .set("attribute", quoted(names::attribute(modifier.attribute)))
            .set(&keyword(modifier.arithmetic), modifier.magnitude.to_toml())
            .flag("live", modifier.follows == Follows::Attributes)
            .word("live", modifier.follows == Follows::All, "all")
            .tags("for", &modifier.only_for, self)
            .inline()
    }

    fn timer_change(&self, TimerChange { timers, adjustment }: TimerChange) -> String {
        let chosen = match timers {
            Timers::Ability(index) => table().set("ability", quoted(names::ability(index))),
            Timers::Group(index) => table().set("group", quoted(names::group(index))),
            Timers::Tagged(tag) => table().tags("tags", &[tag], self),
        };
        match adjustment {
            Adjustment::Shift(seconds) => chosen.set("add", seconds),
            Adjustment::Clear => chosen.set("set", 0),
            Adjustment::Recharge => chosen.set("charges", 1),
        }
        .inline()
    }

    fn instance_change(&self, change: &InstanceChange) -> String {
        let chosen = match change.selection {
            Selection::Effect(index) => table().set("effect", quoted(names::effect(index))),
            Selection::Tag(tag) => table().tags("tags", &[tag], self),
        };
        let chosen =
            chosen.word("from", change.is_from_source, "source").formula("count", &change.count);
        match &change.alteration {
            Some((key, by)) => chosen.set(&keyword(key), by.to_toml()),
            None => chosen.flag("remove", true),
        }
        .inline()
    }

    fn trigger(&self, trigger: &Trigger) -> String {
        let on = match trigger.on {
            Occasion::Changed(attribute) => table()
                .word("on", true, "changed")
                .set("attribute", quoted(names::attribute(attribute))),
            on => table().set("on", quoted(keyword(on))),
        };
        on.extend(self.response(&trigger.response)).inline()
    }

    fn intercept(&self, intercept: &Intercept) -> String {
        table()
            .set("on", quoted(keyword(intercept.on)))
            .formula("amount", &intercept.amount)
            .names("types", intercept.damage_type.as_slice(), names::damage_type)
            .extend(self.response(&intercept.response))
            .inline()
    }

    fn response(&self, response: &Response) -> Table {
        table()
            .tags("tags", response.tag.as_slice(), self)
            .formula("when", &response.when)
            .formula("chance", &response.chance)
            .formula("cooldown", &response.cooldown)
            .flag("consume", response.consumes)
            .entries("apply", &response.apply)
            .word("to", response.to != Recipient::Holder, &keyword(response.to))
            .word("by", response.by_source, "source")
            .area(&response.area, Affects::Any)
    }
}

impl Table {
    /// One entry stands without a list.
    fn entries(self, key: &str, entries: &[Entry]) -> Self {
        match entries {
            [only] => self.set(key, entry(only)),
            _ => self.list(key, entries, entry),
        }
    }

    pub(super) fn area(self, area: &Option<Area>, affects: Affects) -> Self {
        self.table("area", area.as_ref().map_or_else(table, reach)).word(
            "affects",
            affects != Affects::Any,
            &keyword(affects),
        )
    }
}

fn reach(area: &Area) -> Table {
    let figure = match area.figure {
        Figure::Ball => table(),
        Figure::Cone(angle) => table().set("angle", angle),
        Figure::Line(width) => table().set("width", width),
        Figure::Chain { revisits } => {
            table().set("chain", quoted(if revisits { "revisit" } else { "once" }))
        }
    };
    table()
        .set("radius", area.radius.to_toml())
        .set("max_targets", area.max_targets.to_toml())
        .extend(figure)
        .formula("when", &area.when)
        .formula("order", &area.order)
}

fn summon(summon: &Summon) -> String {
    table()
        .set("template", quoted(names::template(summon.template)))
        .formula("count", &summon.count)
        .formula("duration", &summon.duration)
        .formula("max", &summon.max)
        .word("at", summon.is_at_aim, "aim")
        .inline()
}

pub(super) fn entry(entry: &Entry) -> String {
    let name = quoted(names::effect(entry.effect));
    if entry.is_plain() && !entry.optional {
        return name;
    }
    table()
        .set("effect", name)
        .flag("optional", entry.optional)
        .formula("when", &entry.when)
        .word("to", entry.to != Destination::Target, &keyword(entry.to))
        .pairs("with", entry.with.as_slice(), |(parameter, value)| {
            (names::PARAMETERS[*parameter].to_owned(), value.to_toml())
        })
        .formula("stacks", &entry.stacks)
        .formula("times", &entry.times)
        .area(&entry.area, entry.affects)
        .inline()
}

fn lasting_mechanics(effect: &Effect) -> Table {
    let aura = effect.aura.as_ref().map_or_else(table, |aura| {
        reach(&aura.area).area(&None, aura.affects).entries("apply", &aura.apply)
    });
    let absorb = effect.absorb.map_or_else(table, |only| {
        table().set("amount", SHIELD).names("types", only.as_slice(), names::damage_type)
    });
    let on_max = effect.on_max.as_ref().map_or_else(table, |(entries, consumes)| {
        table().entries("apply", entries).flag("consume", *consumes)
    });
    table()
        .table("aura", aura)
        .pairs("upkeep", effect.upkeep.as_slice(), |(payer, cost)| {
            (names::attribute(*payer), cost.to_string())
        })
        .table("absorb", absorb)
        .names("grant_abilities", effect.lends.as_slice(), names::ability)
        .table("on_max", on_max)
        .entries("on_expire", &effect.on_expire)
        .entries("on_end", &effect.on_end)
}

fn stacking(stacking: &Stacking) -> String {
    table()
        .word("by", stacking.by_source, "source")
        .maybe("max", (stacking.max != Formula::Number(1.0)).then(|| stacking.max.to_toml()))
        .word("duration", stacking.duration != Refresh::Reset, &keyword(stacking.duration))
        .word("period", stacking.resets_period, "reset")
        .word("expiry", stacking.expiry != Expiry::All, &keyword(stacking.expiry))
        .word("at_max", stacking.refuses_at_max, "refuse")
        .maybe("max_holders", stacking.max_holders)
        .inline()
}
