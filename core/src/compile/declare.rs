//! Numbers the names of every kind, before anything that mentions them is compiled.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;

use xxhash_rust::xxh3::Xxh3;

use super::problem::{At, brief};
use super::{Compiler, Redirect};
use crate::catalog::{Measured, Names};
use crate::{Kind, Meta, limits};

/// The top-level key under which definitions of a kind are written.
pub(super) fn section(kind: Kind) -> &'static str {
    match kind {
        Kind::Attribute => "attributes",
        Kind::Tag => "tags",
        Kind::Curve => "curves",
        Kind::DamageType => "damage_types",
        Kind::Effect => "effects",
        Kind::Ability | Kind::Group | Kind::Extension => "abilities",
        Kind::Template => "templates",
        Kind::Parameter => "parameters",
        Kind::Profile => "profiles",
    }
}

/// A definition's `meta` and `renamed_from`.
type Extras<'d> = (&'d Option<Meta>, &'d [String]);

impl<'d> Compiler<'d> {
    /// Gives `None` if there are too many names to number.
    pub(super) fn declare_names(
        &mut self,
        redirects: &'d [Redirect],
        mut parameters: Vec<String>,
    ) -> Option<()> {
        let all = self.definitions;
        parameters.sort_by_cached_key(|name| name.to_ascii_lowercase());
        self.catalog.names[Kind::Parameter as usize] = Names::new(parameters);
        let mut tags = None;
        let fitted = [
            self.declare(Kind::Attribute, &all.attribute.0, |it| (&it.meta, &[])),
            self.declare(Kind::Curve, &all.curve.0, |it| (&it.meta, &[])),
            self.declare(Kind::DamageType, &all.damage_type.0, |it| (&it.meta, &[])),
            self.declare(Kind::Effect, &all.effect.0, |it| (&it.meta, &it.renamed_from[..])),
            self.declare(Kind::Ability, &all.ability.0, |it| (&it.meta, &it.renamed_from[..])),
            self.declare(Kind::Template, &all.template.0, |it| (&it.meta, &it.renamed_from[..])),
            self.declare(Kind::Profile, &all.profile.0, |it| (&it.meta, &[])),
            self.declare_mentioned(),
            self.declare_tags().map(|ends| tags = Some(ends)),
        ];
        fitted.into_iter().collect::<Option<()>>()?;
        self.catalog.stamp = stamp(&self.catalog.names);
        self.finish_tags(tags?, redirects);
        for (index, name) in all.parameters.iter().enumerate() {
            self.parameter(name, At::ROOT.key("parameters").item(index));
        }
        let [amount, health_lost, overheal, prevented] =
            ["amount", "health_lost", "overheal", "prevented"].map(|name| self.catalog.find(name));
        self.catalog.measured = Measured { amount, health_lost, overheal, prevented };
        self.catalog.held = self.catalog.find("held");
        Some(())
    }

    fn declare<T>(
        &mut self,
        kind: Kind,
        entries: &'d [(String, T)],
        extras: impl Fn(&'d T) -> Extras<'d>,
    ) -> Option<()> {
        let place =
            |position: usize| At::ROOT.key(section(kind)).entry(position, &entries[position].0);
        let mut sorted = BTreeMap::new();
        for (position, (name, _)) in entries.iter().enumerate() {
            let at = place(position).name();
            let is_valid = self.check_name(kind, name, at).is_some();
            match sorted.entry(name.trim().to_ascii_lowercase()) {
                Entry::Vacant(free) => _ = free.insert(position),
                Entry::Occupied(_) if !is_valid => {}
                Entry::Occupied(first) => self
                    .error(at, format!("{kind} `{}` is defined twice", brief(name)))
                    .first_at(place(*first.get()).name()),
            }
            self.check_count(kind, sorted.len(), at)?;
        }
        let positions: Vec<usize> = sorted.into_values().collect();
        let names = positions.iter().map(|&position| entries[position].0.trim().to_owned());
        self.catalog.names[kind as usize] = Names::new(names.collect());
        for (&position, index) in positions.iter().zip(0..=u16::MAX) {
            let (meta, former) = extras(&entries[position].1);
            if let Some(meta) = meta {
                self.catalog.names[kind as usize].set_meta(index, meta.clone());
            }
            self.declare_former(kind, index, former, place(position));
            self.declared.push(((kind, index), place(position).name()));
        }
        self.positions[kind as usize] = positions;
        Some(())
    }

    pub(super) fn declare_former(&mut self, kind: Kind, index: u16, former: &[String], at: At<'d>) {
        for (item, name) in former.iter().enumerate() {
            let at = at.key("renamed_from").item(item);
            let Some(name) = self.check_name(kind, name, at) else { continue };
            let names = &mut self.catalog.names[kind as usize];
            if !names.redirect(name, index) {
                let owner = names.find(name).map_or("", |owner| names.name(owner.into()));
                let message = format!("the former name `{name}` already means {kind} `{owner}`");
                self.error(at, message);
            }
        }
    }

    /// Declares the cooldown groups and the extensions that abilities mention.
    fn declare_mentioned(&mut self) -> Option<()> {
        let (mut groups, mut extensions) = (Vec::new(), Vec::new());
        for (position, (name, ability)) in self.definitions.ability.0.iter().enumerate() {
            let at = At::ROOT.key("abilities").entry(position, name);
            let group = ability.group.as_ref().and_then(|group| group.name.as_ref());
            groups.extend(group.map(|name| (name, at.key("group").key("name"))));
            extensions.extend(ability.plan.as_ref().map(|name| (name, at.key("plan"))));
            for (key, names) in
                [("policies", &ability.policies), ("conditions", &ability.conditions)]
            {
                let placed = names.iter().enumerate();
                extensions.extend(placed.map(|(item, name)| (name, at.key(key).item(item))));
            }
        }
        let fitted = self.declare_distinct(Kind::Group, groups);
        self.declare_distinct(Kind::Extension, extensions).and(fitted)
    }

    fn declare_distinct(&mut self, kind: Kind, mentions: Vec<(&String, At<'d>)>) -> Option<()> {
        let mut sorted = BTreeMap::new();
        for (name, at) in mentions {
            self.check_name(kind, name, at);
            sorted
                .entry(name.trim().to_ascii_lowercase())
                .or_insert_with(|| name.trim().to_owned());
            self.check_count(kind, sorted.len(), at)?;
        }
        self.catalog.names[kind as usize] = Names::new(sorted.into_values().collect());
        Some(())
    }

    pub(super) fn check_count(&mut self, kind: Kind, count: usize, at: At<'d>) -> Option<()> {
        if count > limits::DEFINITIONS {
            self.error(at, format!("one {kind} too many: the limit is 65,535 of each kind"));
            return None;
        }
        Some(())
    }

    /// The name without the spaces around it, if it is a valid one.
    pub(super) fn check_name<'n>(
        &mut self,
        kind: impl std::fmt::Display,
        name: &'n str,
        at: At<'d>,
    ) -> Option<&'n str> {
        let name = name.trim();
        let fault = if name.is_empty() {
            "is empty".to_owned()
        } else if name.len() > limits::NAME_BYTES {
            format!("is {} bytes long, but the limit is {}", name.len(), limits::NAME_BYTES)
        } else if name.contains(char::is_control) {
            "holds a control character".to_owned()
        } else {
            return Some(name);
        };
        self.error(at, format!("the {kind} name `{}` {fault}", brief(name)));
        None
    }
}

fn stamp(names: &[Names]) -> u32 {
    let mut hash = Xxh3::new();
    for names in names {
        hash.update(&(names.len() as u64).to_le_bytes());
        (0..names.len()).for_each(|index| hash.update(&names.key(index).to_le_bytes()));
    }
    // Never 0, so that a zeroed id from the C interface belongs to no catalog.
    (hash.digest() as u32).max(1)
}
