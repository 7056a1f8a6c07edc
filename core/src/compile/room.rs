//! The capacities that a pack asks for, and what must fit in them.

use std::collections::HashSet;

use super::Compiler;
use super::lookup::entries;
use super::problem::At;
use crate::catalog::{Domain, Room, Template};
use crate::definitions::{self, Value};
use crate::keys::Keyword;
use crate::{TemplateId, limits};

/// How to get beyond a limit that `key` sets, unless that is already the most.
fn remedy(key: &str, limit: usize, most: usize) -> String {
    if limit < most { format!("; raise {key}, which goes up to {most}") } else { String::new() }
}

impl<'d> Compiler<'d> {
    /// One that is wrong counts as the most, so that it is the only error.
    fn capacity(&mut self, value: Option<&Value>, least: usize, most: usize, at: At<'d>) -> usize {
        value.map_or(least, |value| {
            self.whole(value, least as u32..=most as u32, at).map_or(most, |it| it as usize)
        })
    }

    pub(super) fn compile_rooms(&mut self) {
        self.rooms = self.each(&self.definitions.template.0, Self::room);
    }

    fn room(&mut self, _: TemplateId, it: &'d definitions::Template, at: At<'d>) -> Room {
        let Some(definitions::Room { instances, abilities, tags, modified, groups }) = &it.room
        else {
            return Room::LEAST;
        };
        let mut read = |value: &Option<Value>, key, of: fn(Room) -> usize| {
            self.capacity(value.as_ref(), of(Room::LEAST), of(Room::MOST), at.key("room").key(key))
        };
        Room {
            instances: read(instances, "instances", |it| it.instances),
            abilities: read(abilities, "abilities", |it| it.abilities),
            tags: read(tags, "tags", |it| it.tags),
            modified: read(modified, "modified", |it| it.modified),
            groups: read(groups, "groups", |it| it.groups),
        }
    }

    pub(super) fn check_domains(&mut self) {
        let (room, most) = (self.definitions.room.as_ref(), limits::MOST_IN_A_DOMAIN);
        let asked = room.map_or([&None; 3], |it| [&it.vital, &it.combat, &it.support]);
        let rooms = asked.into_iter().zip([limits::VITALS, limits::COMBAT, limits::SUPPORT]);
        for (&(word, domain), (asked, least)) in Domain::WORDS.iter().zip(rooms) {
            let limit = self.capacity(asked.as_ref(), least, most, At::ROOT.key("room").key(word));
            let extra = entries(&self.definitions.attribute.0, At::ROOT.key("attributes"))
                .filter(|(_, attribute, _)| attribute.domain.unwrap_or_default() == domain)
                .nth(limit);
            if let Some((_, _, at)) = extra {
                let remedy = remedy(&format!("the top-level `room.{word}`"), limit, most);
                let rule = format!("the limit is {limit} in that `domain`{remedy}");
                self.error(at.name(), format!("one {word} attribute too many: {rule}"));
            }
        }
    }

    /// Reports more of what an effect gives than any template has room for. `key` is of `room`.
    pub(super) fn fits_some_room(
        &mut self,
        count: usize,
        key: &str,
        of: fn(Room) -> usize,
        at: At<'d>,
    ) {
        if count > of(Room::LEAST) {
            let limit = self.rooms.iter().copied().map(of).fold(of(Room::LEAST), usize::max);
            self.fits(count, key, (key, limit, of(Room::MOST)), at);
        }
    }

    fn fits(&mut self, count: usize, what: &str, room: (&str, usize, usize), at: At<'d>) {
        let (key, limit, most) = room;
        if count > limit {
            let remedy = remedy(&format!("the template's `room.{key}`"), limit, most);
            self.error(at.name(), format!("{count} {what}, but the limit is {limit}{remedy}"));
        }
    }

    /// Checks that an entity spawned from the template has room for all that it is given.
    pub(super) fn check_capacities(&mut self, template: &Template, at: At<'d>) {
        let (room, most) = (template.room, Room::MOST);
        let mut tags: HashSet<_> = template.tags.iter().copied().collect();
        let mut abilities: HashSet<_> = template.abilities.iter().copied().collect();
        let (mut modified, mut applied, mut instances) = (HashSet::new(), HashSet::new(), 0);
        for &id in &template.effects {
            let is_first = applied.insert(id);
            // An effect that fits no template has been reported, and may be huge.
            if let Some(effect) = self.catalog[id].instant() {
                tags.extend(effect.add_tags.iter().take(most.tags));
            } else if let Some(effect) = self.catalog[id].persistent() {
                instances += usize::from(is_first || effect.stacking.is_none());
                tags.extend(effect.grant_tags.iter().take(most.tags));
                abilities.extend(effect.grant_abilities.iter().take(most.abilities));
                modified
                    .extend(effect.modifiers.iter().take(limits::MODIFIERS).map(|it| it.attribute));
            }
        }
        let mut check = |count, what, key, of: fn(Room) -> usize, list| {
            self.fits(count, &format!("{what} at spawn"), (key, of(room), of(most)), at.key(list));
        };
        check(tags.len(), "tags", "tags", |it| it.tags, "tags");
        check(abilities.len(), "abilities", "abilities", |it| it.abilities, "abilities");
        check(instances, "persistent effects", "instances", |it| it.instances, "effects");
        check(modified.len(), "attributes modified", "modified", |it| it.modified, "effects");
    }
}
