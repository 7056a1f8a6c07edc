//! Loose tags, grants, cooldown groups and regeneration.

use abilium_abilities::charges;
use abilium_core::{AbilityId, GroupId, TagId, Time, limits};
use abilium_storage::FragmentSet;
use abilium_storage::field::{READY, RECHARGED, REGEN_DUE};
use arrayvec::ArrayVec;

use super::{Job, MERGED, Outcome};
use crate::snapshot::record::Grant;
use crate::snapshot::{Fault, Remedy, SnapshotPart};

impl Job<'_, '_> {
    pub(super) fn tags(&mut self) -> Outcome {
        if !self.record.has_tags || !self.has_room_for(SnapshotPart::Tags, FragmentSet::TAGS)? {
            return Ok(());
        }
        for &(name, count) in &self.record.tags {
            let Some(tag) = self.find::<TagId>(SnapshotPart::Tags, name)? else { continue };
            // Two tags that have been renamed to one pool their counts.
            let count = self.row.loose_count(tag).saturating_add(count as u16);
            self.tx.write.set_loose_count(self.row, tag, count);
        }
        Ok(())
    }

    pub(super) fn grants(&mut self) -> Outcome {
        let record = self.record;
        if !record.has_abilities
            || !self.has_room_for(SnapshotPart::Grants, FragmentSet::ABILITIES)?
        {
            return Ok(());
        }
        for grant in &record.grants {
            let says_nothing =
                !grant.direct && grant.cooldown <= Time::ZERO && grant.charges.is_none();
            if says_nothing && self.names.find::<AbilityId>(grant.ability).is_none() {
                continue;
            }
            match self.find(SnapshotPart::Grants, grant.ability)? {
                Some(ability) if self.row.grant_slot(ability).is_some() => {
                    self.discard((SnapshotPart::Grants, Fault::Duplicate), grant.ability, MERGED)?;
                }
                Some(ability) => self.grant(ability, grant),
                None => {}
            }
        }
        Ok(())
    }

    /// Today's definition decides how many charges there can be, and how long one can take.
    fn grant(&mut self, ability: AbilityId, saved: &Grant) {
        let (row, now, reached) = (self.row, self.tx.now, self.reached);
        let recovering = self.rules[ability].charges.zip(saved.charges);
        let recharged = recovering.map_or(reached, |(rule, (held, next))| {
            let next = (now + next - reached).min(rule.recovery);
            charges::all_back_at(rule, held.try_into().unwrap_or(u8::MAX), next, reached)
        });
        let slot = self.tx.write.push_grant(row, ability);
        self.tx.write.set_direct_grant(row, slot, saved.direct);
        self.tx.write.set(row, READY.at(slot), now + saved.cooldown);
        self.tx.write.set(row, RECHARGED.at(slot), recharged);
    }

    pub(super) fn groups(&mut self) -> Outcome {
        let row = self.row;
        if !row.carries(FragmentSet::ABILITIES) {
            return Ok(());
        }
        let mut running: ArrayVec<GroupId, { limits::GROUPS }> = ArrayVec::new();
        for &(name, left) in &self.record.groups {
            match self.find(SnapshotPart::Groups, name)? {
                Some(group) if running.contains(&group) => {
                    self.discard((SnapshotPart::Groups, Fault::Duplicate), name, MERGED)?;
                }
                Some(group) => {
                    self.tx.write.set_group(row, running.len(), group, self.tx.now + left);
                    running.push(group);
                }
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
