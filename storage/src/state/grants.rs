//! Grant slots, cooldown groups and the cast.

use abilium_core::{AbilityId, GroupId, Id, Time};
use bytemuck::Zeroable;

use super::deadline::Hint;
use super::spill::SpillKey;
use crate::binding::row::{Row, RowMut};
use crate::journal::Writer;
use crate::layout::field::{
    CAST, CAST_ABILITY, CAST_SERIAL, GRANT, GRANT_COUNT, GRANTS, GROUP_COUNT, GROUPS, IS_DIRECT,
    LAST_CAST,
};
use crate::layout::fragments::{Cast, Flags, Grant, Group};

impl Row<'_> {
    /// How many grant slots are in use.
    #[inline(always)]
    pub fn grant_count(self) -> usize {
        self.get(GRANT_COUNT).into()
    }

    #[inline(always)]
    pub fn grant_slot(self, ability: AbilityId) -> Option<usize> {
        let (count, mut slot) = (self.grant_count(), 0);
        // A plain loop, because `find` is not inlined into the larger callers.
        while slot < count && usize::from(self.get(GRANT.at(slot))) != ability.index() {
            slot += 1;
        }
        (slot < count).then_some(slot)
    }

    #[inline(always)]
    pub fn grant(self, slot: usize) -> Grant {
        self.get(GRANTS.at(slot))
    }

    /// Whether the slot's ability was granted directly, rather than by an instance.
    #[inline(always)]
    pub fn is_direct_grant(self, slot: usize) -> bool {
        self.get(IS_DIRECT.at(slot)) != 0
    }

    /// Each group slot in use: the group's index, and the time at which it is ready.
    #[inline(always)]
    pub fn groups(self) -> impl ExactSizeIterator<Item = (u16, Time)> + Clone {
        let groups = (0..self.get(GROUP_COUNT).into()).map(move |slot| self.get(GROUPS.at(slot)));
        groups.map(|Group { group, ready, padding: _ }| (group, ready))
    }

    /// The running cast or channel.
    #[inline]
    pub fn cast(self) -> Option<Cast> {
        self.is(Flags::BUSY).then(|| self.get(CAST))
    }
}

impl<'s> Writer<'s> {
    /// Adds a slot with its timers ready, and returns it. The caller has checked for room.
    pub fn push_grant(&mut self, row: RowMut<'s>, ability: AbilityId) -> usize {
        let slot = row.grant_count();
        self.set(row, GRANT_COUNT, slot as u16 + 1);
        self.set(
            row,
            GRANTS.at(slot),
            Grant { ability: ability.index() as u16, ..Grant::zeroed() },
        );
        slot
    }

    pub fn set_direct_grant(&mut self, row: RowMut<'s>, slot: usize, is_direct: bool) {
        self.set(row, IS_DIRECT.at(slot), is_direct.into());
    }

    /// Frees a slot. The last one takes its place.
    pub fn remove_grant(&mut self, row: RowMut<'s>, slot: usize) {
        let last = row.grant_count() - 1;
        self.set(row, GRANTS.at(slot), row.get(GRANTS.at(last)));
        self.set(row, GRANT_COUNT, last as u16);
    }

    /// Runs a group until `ready`, in a slot that is in use or in the next one.
    #[inline]
    pub fn set_group(&mut self, row: RowMut<'s>, slot: usize, group: GroupId, ready: Time) {
        if slot == row.groups().len() {
            self.set(row, GROUP_COUNT, slot as u16 + 1);
        }
        self.set(
            row,
            GROUPS.at(slot),
            Group { ready, group: group.index() as u16, padding: [0; 3] },
        );
    }

    /// Takes away every grant and stops every group.
    pub fn clear_abilities(&mut self, row: RowMut<'s>) {
        if row.grant_count() + row.groups().len() > 0 {
            self.set(row, GRANT_COUNT, 0);
            self.set(row, GROUP_COUNT, 0);
            self.set_segment(row, SpillKey::Charges, &[]);
            self.flag(row, Flags::VARYING_CHARGES, false);
        }
    }

    /// Starts a cast or channel under a new serial, and returns it.
    pub fn begin_cast(&mut self, row: RowMut<'s>, cast: Cast, context: &[u64]) -> Cast {
        let serial = row.get(LAST_CAST).checked_add(1).unwrap_or(1);
        let cast = Cast { serial, context_words: context.len() as u16, ..cast };
        self.set(row, LAST_CAST, serial);
        self.flag(row, Flags::BUSY, true);
        self.update_cast(row, cast);
        if !context.is_empty() {
            self.set_segment(row, SpillKey::Cast, context);
        }
        self.set(row, CAST_SERIAL, serial);
        self.set(row, CAST_ABILITY, cast.ability);
        cast
    }

    /// Moves the running cast or channel on.
    pub fn update_cast(&mut self, row: RowMut<'s>, cast: Cast) {
        self.set(row, CAST, cast);
        self.wake_by(row, cast.due(), Hint::CAST);
    }

    /// Ends the running cast or channel, if there is one, and returns it.
    pub fn end_cast(&mut self, row: RowMut<'s>) -> Option<Cast> {
        let cast = row.cast()?;
        self.flag(row, Flags::BUSY | Flags::OWES_CHANNEL, false);
        if cast.context_words > 0 {
            self.set_segment(row, SpillKey::Cast, &[]);
        }
        self.set(row, CAST_SERIAL, 0);
        Some(cast)
    }
}
