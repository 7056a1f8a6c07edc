//! Counted tags: the loose ones, those that active instances grant, and the death tag.

use abilium_core::catalog::TagQuery;
use abilium_core::{Code, EventKind, Id, TagId};
use abilium_storage::{Flags, FragmentSet, Key, Row, RowMut, Scratch};

use crate::fault::Fault;
use crate::rules::Rules;
use crate::transaction::{Note, Transaction};

#[inline]
fn death_tag(rules: &Rules, row: Row<'_>) -> Option<TagId> {
    if row.is(Flags::DEAD) { rules.death?.tag } else { None }
}

/// Whether the entity holds the tag, or one below it, other than through an instance.
#[inline]
pub(crate) fn holds_of_its_own(rules: &Rules, row: Row<'_>, query: TagQuery) -> bool {
    row.loose_tags().any(|tag| query.matches(tag.into()))
        || death_tag(rules, row).is_some_and(|tag| query.matches(tag.index()))
}

/// Whether the entity holds the tag or one below it.
#[inline(always)]
pub fn holds(rules: &Rules, row: Row<'_>, query: TagQuery) -> bool {
    let holds_any = row.is(Flags::DEAD | Flags::GRANTS_TAGS) || row.loose_tags().len() > 0;
    holds_any && search(rules, row, query)
}

fn search(rules: &Rules, row: Row<'_>, query: TagQuery) -> bool {
    holds_of_its_own(rules, row, query)
        || row.is(Flags::GRANTS_TAGS)
            && rules
                .active(row, Key::granting(query.indexes()))
                .any(|(_, effect)| query.matches_any(&effect.grant_tags))
}

/// The first of `queries` that the entity holds, with its position.
#[inline(always)]
pub fn first_held(rules: &Rules, row: Row<'_>, queries: &[TagQuery]) -> Option<(usize, TagId)> {
    let position = queries.iter().position(|query| holds(rules, row, *query))?;
    Some((position, queries[position].tag))
}

/// A tag's exact count, without the tags below it.
pub fn count(rules: &Rules, row: Row<'_>, tag: TagId) -> u32 {
    let granted = row.sum_tallies(|tally| {
        let effect = rules.effects[usize::from(tally.effect)].persistent();
        if effect.is_some_and(|it| it.grant_tags.contains(&tag)) { tally.active.into() } else { 0 }
    });
    u32::from(row.loose_count(tag)) + granted + u32::from(death_tag(rules, row) == Some(tag))
}

/// Every tag that the entity holds, in id order.
pub fn held(rules: &Rules, row: Row<'_>) -> Vec<TagId> {
    let granters = rules.active(row, Key::flags(Flags::GRANTS_TAGS));
    let granted = granters.flat_map(|(_, effect)| effect.grant_tags.iter().copied());
    let mut tags: Vec<TagId> = row
        .loose_tags()
        .map(|tag| rules.id(tag))
        .chain(granted)
        .chain(death_tag(rules, row))
        .collect();
    tags.sort_unstable();
    tags.dedup();
    tags
}

/// Refuses if the loose tags and those of all instances, paused ones included, are too many.
pub fn check_capacity(rules: &Rules, row: Row<'_>) -> Result<(), Fault> {
    let granters = || rules.instances(row, Key::flags(Flags::GRANTS_TAGS));
    let granted = || granters().flat_map(|(_, effect)| &effect.grant_tags);
    let room = rules.template_of(row).room.tags;
    if row.loose_tags().len() + granted().count() <= room {
        return Ok(());
    }
    let mut distinct: Scratch<u16, 32> = row.loose_tags().collect();
    distinct.sort_unstable();
    for tag in granted() {
        let index = tag.index() as u16;
        match distinct.binary_search(&index) {
            Ok(_) => {}
            Err(_) if distinct.len() >= room => return Err(Fault::about(Code::TagCapacity, *tag)),
            Err(position) => distinct.insert(position, index),
        }
    }
    Ok(())
}

impl<'s> Transaction<'s> {
    /// Adds one loose count.
    pub fn add_tag(&mut self, row: RowMut<'s>, tag: TagId) -> Result<(), Fault> {
        let count = loose_count(row, tag)?;
        let is_full = || row.loose_tags().len() >= self.rules.template_of(*row).room.tags;
        if count == u16::MAX || (count == 0 && is_full()) {
            return Err(Fault::about(Code::TagCapacity, tag));
        }
        self.note_tag_count(row, tag);
        self.write.set_loose_count(row, tag, count + 1);
        if count == 0 {
            check_capacity(self.rules, *row).map_err(|fault| Fault::about(fault.code, tag))?;
            self.follow_tags(row);
        }
        Ok(())
    }

    /// Takes one loose count.
    pub fn remove_tag(&mut self, row: RowMut<'s>, tag: TagId) -> Result<(), Fault> {
        let count = loose_count(row, tag)?
            .checked_sub(1)
            .ok_or_else(|| Fault::about(Code::TagNotHeld, tag))?;
        self.note_tag_count(row, tag);
        self.write.set_loose_count(row, tag, count);
        if count == 0 {
            self.follow_tags(row);
        }
        Ok(())
    }

    /// Notes a tag's count before it changes, if the host wants to hear of it.
    #[inline]
    pub(crate) fn note_tag_count(&mut self, row: RowMut<'s>, tag: TagId) {
        // Only the first note is reported, and many instances can go at once.
        let is_it = |it: &(_, Note)| matches!(it.1, Note::WasCount(noted, _) if noted == tag && it.0 == row);
        if self.wants(EventKind::TagChanged, *row) && !self.notes.iter().rev().any(is_it) {
            self.note(row, Note::WasCount(tag, count(self.rules, *row, tag)));
        }
    }
}

fn loose_count(row: RowMut<'_>, tag: TagId) -> Result<u16, Fault> {
    if row.carries(FragmentSet::TAGS) {
        Ok(row.loose_count(tag))
    } else {
        Err(Fault::about(Code::MissingFragment, tag))
    }
}
