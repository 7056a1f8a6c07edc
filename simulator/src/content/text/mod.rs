//! A pack as TOML.

mod effects;

use std::fmt::{Debug, Display};

use effects::entry;

use super::*;

/// The entries of one table. Empty lists, false flags and absent values are left out.
#[derive(Default)]
struct Table(Vec<String>);

impl Table {
    fn set(mut self, key: &str, value: impl Display) -> Self {
        self.0.push(format!("{key} = {value}"));
        self
    }

    fn maybe(self, key: &str, value: Option<impl Display>) -> Self {
        value.into_iter().fold(self, |table, value| table.set(key, value))
    }

    fn flag(self, key: &str, is_set: bool) -> Self {
        self.maybe(key, is_set.then_some(true))
    }

    fn word(self, key: &str, is_set: bool, word: &str) -> Self {
        self.maybe(key, is_set.then(|| quoted(word)))
    }

    fn formula(self, key: &str, formula: &Option<Formula>) -> Self {
        self.maybe(key, formula.as_ref().map(Formula::to_toml))
    }

    fn list<T>(self, key: &str, items: &[T], text: impl Fn(&T) -> String) -> Self {
        let items: Vec<_> = items.iter().map(text).collect();
        self.maybe(key, (!items.is_empty()).then(|| format!("[{}]", items.join(", "))))
    }

    fn names(self, key: &str, indexes: &[usize], name: impl Fn(usize) -> String) -> Self {
        self.list(key, indexes, |index| quoted(name(*index)))
    }

    fn tags(self, key: &str, tags: &[usize], pack: &Pack) -> Self {
        self.names(key, tags, |tag| names::tag(pack, tag))
    }

    fn table(self, key: &str, table: Self) -> Self {
        self.maybe(key, (!table.0.is_empty()).then(|| table.inline()))
    }

    fn pairs<T>(self, key: &str, items: &[T], pair: impl Fn(&T) -> (String, String)) -> Self {
        let pairs = items.iter().map(pair);
        self.table(key, pairs.fold(table(), |table, (key, value)| table.set(&key, value)))
    }

    fn extend(mut self, more: Self) -> Self {
        self.0.extend(more.0);
        self
    }

    fn inline(self) -> String {
        format!("{{ {} }}", self.0.join(", "))
    }

    fn lines(self) -> String {
        self.0.into_iter().map(|entry| entry + "\n").collect()
    }
}

fn table() -> Table {
    Table::default()
}

fn quoted(text: impl Display) -> String {
    format!("\"{text}\"")
}

fn keyword(variant: impl Debug) -> String {
    format!("{variant:?}").replace("Dealt", "dealt_").to_lowercase()
}

/// One definition's text.
struct Section {
    name: String,
    text: String,
    /// Whether it can matter even if nothing names it.
    is_needed: bool,
}

impl Pack {
    pub fn to_toml(&self) -> String {
        self.sections().into_iter().fold(self.heading(), |text, section| text + &section.text)
    }

    /// The text without the definitions that have no bearing on `script`.
    pub fn to_toml_for(&self, script: &str) -> String {
        let (mut sections, mut text) = (self.sections(), self.heading());
        while let Some(next) = sections.iter().position(|section| {
            section.is_needed || script.contains(&section.name) || text.contains(&section.name)
        }) {
            text += &sections.remove(next).text;
        }
        text
    }

    fn heading(&self) -> String {
        let death = self.death.map(|death| {
            let health = table().set("health", quoted(names::attribute(death.health)));
            health.maybe("tag", death.tag.map(|tag| quoted(names::tag(self, tag)))).inline()
        });
        let curves: Vec<_> = self.curves.iter().enumerate().collect();
        table()
            .tags("tags", &(0..self.tags.len()).collect::<Vec<_>>(), self)
            .list("parameters", &names::PARAMETERS, |name| quoted(name))
            .maybe("death", death)
            .set("formulas", formula::NAMED)
            .pairs("curves", &curves, |(index, points)| {
                (names::curve(*index), format!("{points:?}").replace('(', "[").replace(')', "]"))
            })
            .lines()
    }

    fn sections(&self) -> Vec<Section> {
        let mut sections = Vec::new();
        let mut add = |kind: &str, name: String, table: Table, is_needed| {
            let text = format!("\n[{kind}.{name}]\n{}", table.lines());
            sections.push(Section { name, text, is_needed });
        };
        for (index, it) in self.attributes.iter().enumerate() {
            add("attributes", names::attribute(index), attribute(it), it.formula.is_some());
        }
        for (index, it) in self.damage_types.iter().enumerate() {
            let entries = table().formula("taken", &it.taken);
            let entries = entries.names("absorbed_by", &it.absorbed_by, names::attribute);
            add("damage_types", names::damage_type(index), entries, false);
        }
        for (index, it) in self.effects.iter().enumerate() {
            add("effects", names::effect(index), self.effect_definition(it), false);
        }
        for (index, it) in self.abilities.iter().enumerate() {
            add("abilities", names::ability(index), self.ability(it), false);
        }
        for (index, it) in self.templates.iter().enumerate() {
            add("templates", names::template(index), self.template(it), false);
        }
        sections
    }

    fn ability(&self, ability: &Ability) -> Table {
        let gate = |gate: &TagGate| {
            table().tags("required", &gate.required, self).tags("blocked", &gate.blocked, self)
        };
        let group = ability.group.as_ref().map(|(group, cooldown)| {
            let entries = table().set("name", quoted(names::group(*group)));
            let entries = entries.set("cooldown", cooldown.to_toml());
            entries.word("starts", ability.group_starts_with_cast, "cast").inline()
        });
        let charges = |(max, time): &(Formula, Formula)| {
            table().set("max", max.to_toml()).set("recovery", time.to_toml()).inline()
        };
        table()
            .tags("tags", &ability.tags, self)
            .pairs("parameters", &ability.parameters, |(parameter, value)| {
                (names::PARAMETERS[*parameter].to_owned(), value.to_string())
            })
            .pairs("costs", &ability.costs, |(from, cost)| {
                (names::attribute(*from), cost.to_toml())
            })
            .formula("cooldown", &ability.cooldown)
            .maybe("group", group)
            .maybe("charges", ability.charges.as_ref().map(charges))
            .formula("cast", &ability.cast)
            .maybe("channel", ability.channel.as_ref().map(channel))
            .list("self", &ability.on_self, entry)
            .list("target", &ability.on_target, entry)
            .list("requires", &ability.requires, |requirement| quoted(requirement))
            .table("source_tags", gate(&ability.source_tags))
            .table("target_tags", gate(&ability.target_tags))
            .tags("interrupted_by", &ability.interrupted_by, self)
            .formula("range", &ability.range)
            .flag("requires_target", ability.requires_target)
            .flag("allow_self", ability.allow_self)
            .flag("usable_while_busy", ability.usable_while_busy)
            .area(&ability.area, ability.affects)
            .word("deliver", ability.is_delivered_by_host, "host")
            .flag("toggle", ability.is_toggle)
            .maybe("hold", ability.hold.as_ref().map(hold))
            .maybe("clock", ability.clock.map(names::clock).map(quoted))
    }

    fn template(&self, template: &Template) -> Table {
        let room =
            [("instances", 16), ("abilities", 16), ("tags", 32), ("modified", 24), ("groups", 8)]
                .into_iter()
                .fold(table(), |room, (key, least)| room.set(key, least + self.extra_room));
        table()
            .pairs("attributes", &template.attributes, |(attribute, base)| {
                (names::attribute(*attribute), base.to_string())
            })
            .tags("tags", &template.tags, self)
            .names("abilities", &template.abilities, names::ability)
            .names("effects", &template.effects, names::effect)
            .list("regen", &template.regen, |rule| {
                let entries = table().set("attribute", quoted(names::attribute(rule.attribute)));
                entries.set("amount", rule.amount.to_toml()).set("every", rule.every).inline()
            })
            .list("without", &template.without, |fragment| quoted(keyword(fragment)))
            .maybe("team", template.team.map(quoted))
            .word("credit", template.credits_owner, "owner")
            .maybe("targetable", template.is_untargetable.then_some(false))
            .maybe("room", (self.extra_room > 0).then(|| room.inline()))
    }
}

fn attribute(attribute: &Attribute) -> Table {
    let bound = |bound| match bound {
        Bound::Number(number) => number.to_string(),
        Bound::Attribute(index) => quoted(names::attribute(index)),
    };
    table()
        .word("domain", attribute.domain != Fragment::Vital, &keyword(attribute.domain))
        .maybe("default", attribute.formula.is_none().then_some(attribute.default))
        .maybe("min", attribute.min.map(bound))
        .maybe("max", attribute.max.map(bound))
        .formula("formula", &attribute.formula)
        .word("keeps", attribute.keeps_share, "share")
}

fn hold(hold: &Hold) -> String {
    table().formula("min", &hold.min).formula("max", &hold.max).inline()
}

fn channel(channel: &Channel) -> String {
    table()
        .set("duration", channel.duration.to_toml())
        .set("period", channel.period.to_toml())
        .list("self", &channel.on_self, entry)
        .list("target", &channel.on_target, entry)
        .inline()
}
