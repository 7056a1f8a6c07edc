//! Loose tags, grants, cooldown groups and regeneration.

use abilium_abilities::charges::{self, Rule};
use abilium_abilities::cooldowns;
use abilium_core::catalog::Room;
use abilium_core::{AbilityId, GroupId, Id, TagId, Time};
use abilium_storage::FragmentSet;
use abilium_storage::field::{READY, RECHARGED, REGEN_DUE};

use super::{Job, MERGED, NO_ROOM, Outcome};
use crate::snapshot::record::{Grant, Group};
use crate::snapshot::{Fault, Remedy, SnapshotPart};

fn says_nothing(grant: &Grant) -> bool {
    !grant.direct && grant.cooldown <= Time::ZERO && grant.charges.is_none()
}

impl<'j> Job<'j, '_> {
    fn room(&self) -> Room {
        self.rules.template_of(*self.row).room
    }

    pub(super) fn tags(&mut self) -> Outcome {
        if !self.record.has_tags || !self.has_room_for(SnapshotPart::Tags, FragmentSet::TAGS)? {
            return Ok(());
        }
        for &(name, count) in &self.record.tags {
            let Some(tag) = self.find::<TagId>(SnapshotPart::Tags, name)? else { continue };
            // Two tags that have been renamed to one pool their counts.
            let held = self.row.loose_count(tag);
            if held == 0 && self.row.loose_tags().len() >= self.room().tags {
                self.discard((SnapshotPart::Tags, Fault::OverCapacity), name, NO_ROOM)?;
            } else {
                self.tx.write.set_loose_count(self.row, tag, held.saturating_add(count as u16));
            }
        }
        Ok(())
    }

    /// Where there are too many, those that only keep timers wait until the instances have the slots
    /// that they need. It returns those.
    pub(super) fn grants(&mut self) -> Outcome<Vec<(AbilityId, &'j Grant)>> {
        let (record, mut waiting) = (self.record, Vec::new());
        if !record.has_abilities
            || !self.has_room_for(SnapshotPart::Grants, FragmentSet::ABILITIES)?
        {
            return Ok(waiting);
        }
        let are_too_many = record.grants.len() > self.room().abilities;
        for grant in &record.grants {
            if says_nothing(grant) && self.names.find::<AbilityId>(grant.ability).is_none() {
                continue;
            }
            let Some(ability) = self.find(SnapshotPart::Grants, grant.ability)? else { continue };
            if self.row.grant_slot(ability).is_some() || waiting.iter().any(|it| it.0 == ability) {
                self.discard((SnapshotPart::Grants, Fault::Duplicate), grant.ability, MERGED)?;
            } else if are_too_many && !grant.direct {
                waiting.push((ability, grant));
            } else {
                self.grant((ability, grant))?;
            }
        }
        // Those that have nothing to lose go last.
        waiting.sort_by_key(|(_, grant)| says_nothing(grant));
        Ok(waiting)
    }

    /// Today's definition decides how many charges there can be, and how long one can take.
    pub(super) fn grant(&mut self, (ability, saved): (AbilityId, &Grant)) -> Outcome {
        let slot = match self.row.grant_slot(ability) {
            Some(slot) => slot,
            None if self.row.grant_count() < self.room().abilities => {
                self.tx.write.push_grant(self.row, ability)
            }
            None if says_nothing(saved) => return Ok(()),
            None => {
                return self.discard(
                    (SnapshotPart::Grants, Fault::OverCapacity),
                    saved.ability,
                    NO_ROOM,
                );
            }
        };
        let (row, clock) = (self.row, self.rules[ability].clock);
        let reached = clock.now(self.reached);
        if saved.cooldown > Time::ZERO || saved.charges.is_some() {
            self.compare_clocks((SnapshotPart::Grants, saved.ability), saved.clock, clock)?;
        }
        // Where the save does not say, the ability did, or else it starts from what is left.
        let assumed =
            cooldowns::fixed_length(&self.rules[ability]).unwrap_or_default().max(saved.cooldown);
        let length = if saved.length > Time::ZERO { saved.length } else { assumed };
        self.tx.write.set_cooldown_length(
            row,
            slot,
            Some(clock.whole(length)).filter(|_| saved.cooldown > self.reached - self.tx.now),
        );
        self.tx.write.set_direct_grant(row, slot, saved.direct);
        self.tx.write.set(row, READY.at(slot), self.ready(clock, saved.cooldown));
        self.tx.write.set(row, RECHARGED.at(slot), reached);
        if let Some((held, next)) = saved.charges.filter(|_| self.rules.charges(ability).is_some())
        {
            let (fixed, next) =
                (Rule::fixed(self.rules, ability), self.ready(clock, next) - reached);
            let (held, next) = (
                held.try_into().unwrap_or(u8::MAX),
                fixed.map_or(next, |it| next.min(it.recovery)),
            );
            // A recovery that has no time left has ended.
            let held = held.saturating_add((next <= Time::ZERO).into());
            charges::set(
                self.tx,
                (row, slot),
                fixed.unwrap_or(Rule::UNKNOWN),
                ((held, next), reached),
            );
        }
        Ok(())
    }

    pub(super) fn groups(&mut self) -> Outcome {
        let row = self.row;
        if !row.carries(FragmentSet::ABILITIES) {
            return Ok(());
        }
        for &Group { group: name, left, length } in &self.record.groups {
            let slot = row.groups().len();
            match self.find::<GroupId>(SnapshotPart::Groups, name)? {
                Some(group) if row.groups().any(|it| usize::from(it.0) == group.index()) => {
                    self.discard((SnapshotPart::Groups, Fault::Duplicate), name, MERGED)?;
                }
                Some(_) if slot >= self.room().groups => {
                    self.discard((SnapshotPart::Groups, Fault::OverCapacity), name, NO_ROOM)?;
                }
                Some(group) => self.tx.write.set_group(
                    row,
                    slot,
                    group,
                    (self.tx.now + left, length.max(left)),
                ),
                None => {}
            }
        }
        Ok(())
    }

    pub(super) fn regeneration(&mut self) -> Outcome {
        let (rules, names, saved) = (self.rules, self.names, &self.record.regeneration);
        let today = &rules.template_of(*self.row).regen;
        let mut used = 0u32;
        for (position, rule) in today.iter().enumerate() {
            let found =
                saved.iter().position(|it| names.find(it.attribute) == Some(rule.attribute));
            used |= found.map_or(0, |found| 1 << found);
            let next = match found.map(|found| saved[found]) {
                Some(saved) if saved.every == rule.every => saved.next,
                _ if self.options.format < 2 => rule.every,
                other => {
                    let (fault, reason) = match other {
                        Some(_) => (Fault::Changed, "its interval has changed"),
                        None => (Fault::Missing, "the destination has a rule that is not saved"),
                    };
                    let name = rules.name(rule.attribute);
                    self.misfit((SnapshotPart::Regeneration, fault), name, Remedy::Reset, reason)?;
                    rule.every
                }
            };
            self.tx.write.set(self.row, REGEN_DUE.at(position), self.tx.now + next);
        }
        let fault = if today.is_empty() { Fault::MissingFragment } else { Fault::Unknown };
        for (_, unused) in saved.iter().enumerate().filter(|(at, _)| used & 1 << at == 0) {
            let reason = "the destination's template has no such rule";
            self.discard((SnapshotPart::Regeneration, fault), unused.attribute, reason)?;
        }
        Ok(())
    }
}
