//! Grant slots, cooldown groups and the cast.

use abilium_core::{AbilityId, GroupId, Id, Time};
use bytemuck::Zeroable;

use super::deadline::Hint;
use super::spill::SpillKey;
use crate::binding::row::{Row, RowMut};
use crate::journal::Writer;
use crate::layout::field::{
    CAST, CAST_ABILITY, CAST_SERIAL, GRANT, GRANT_COUNT, GRANT_LENGTH, GRANT_MARKS, GRANTS,
    GROUP_COUNT, GROUPS, LAST_CAST,
};
use crate::layout::fragments::{Cast, Flags, Grant, Group};

/// From this bit up, a packed length is in whole seconds. That is about 27 hours.
const IN_SECONDS: u64 = 1 << 46;

/// A span that is not negative, in 47 bits.
#[inline(always)]
fn packed(length: Time) -> u64 {
    match length.ticks().unsigned_abs() {
        ticks @ ..IN_SECONDS => ticks,
        ticks => IN_SECONDS | ticks.div_ceil(Time::TICKS_PER_SECOND.unsigned_abs()),
    }
}

fn unpacked(bits: u64) -> Time {
    let unit = if bits < IN_SECONDS { 1 } else { Time::TICKS_PER_SECOND };
    Time::from_ticks(unit).times((bits % IN_SECONDS) as i64).min(Time::LONGEST)
}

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
        self.get(GRANT_MARKS.at(slot)) & 1 != 0
    }

    /// The whole length of the slot's last cooldown, unless that is the ability's constant.
    #[inline(always)]
    pub fn cooldown_length(self, slot: usize) -> Option<Time> {
        let Grant { marks, length, .. } = self.grant(slot);
        Some(u64::from(marks >> 1) << 32 | u64::from(length))
            .filter(|bits| *bits != 0)
            .map(unpacked)
    }

    /// How long the group in a slot was started for.
    pub fn group_length(self, slot: usize) -> Time {
        unpacked(
            self.get(GROUPS.at(slot))
                .length
                .iter()
                .rfold(0, |bits, part| bits << 16 | u64::from(*part)),
        )
    }

    /// Each group slot in use: the group's index, and the time at which it is ready.
    #[inline(always)]
    pub fn groups(self) -> impl ExactSizeIterator<Item = (u16, Time)> + Clone {
        let groups = (0..self.get(GROUP_COUNT).into()).map(move |slot| self.get(GROUPS.at(slot)));
        groups.map(|Group { group, ready, length: _ }| (group, ready))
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
        let marks = GRANT_MARKS.at(slot);
        self.set(row, marks, row.get(marks) & !1 | u16::from(is_direct));
    }

    /// `None` stands for the ability's constant.
    #[inline(always)]
    pub fn set_cooldown_length(&mut self, row: RowMut<'s>, slot: usize, length: Option<Time>) {
        let (bits, Grant { marks, length, .. }) = (length.map_or(0, packed), row.grant(slot));
        let new = (((bits >> 32) as u16) << 1 | marks & 1, bits as u32);
        if new != (marks, length) {
            self.set(row, GRANT_MARKS.at(slot), new.0);
            self.set(row, GRANT_LENGTH.at(slot), new.1);
        }
    }

    /// Frees a slot. The last one takes its place.
    pub fn remove_grant(&mut self, row: RowMut<'s>, slot: usize) {
        let last = row.grant_count() - 1;
        self.set(row, GRANTS.at(slot), row.get(GRANTS.at(last)));
        self.set(row, GRANT_COUNT, last as u16);
    }

    /// Runs a group until `ready`, in a slot that is in use or in the next one.
    #[inline]
    pub fn set_group(
        &mut self,
        row: RowMut<'s>,
        slot: usize,
        group: GroupId,
        (ready, length): (Time, Time),
    ) {
        if slot == row.groups().len() {
            self.set(row, GROUP_COUNT, slot as u16 + 1);
        }
        self.set(
            row,
            GROUPS.at(slot),
            Group {
                ready,
                group: group.index() as u16,
                length: [0, 16, 32].map(|shift| (packed(length) >> shift) as u16),
            },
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

    /// Replaces the running cast and its context.
    pub fn replace_cast(&mut self, row: RowMut<'s>, cast: Cast, context: &[u64]) {
        self.set_segment(row, SpillKey::Cast, context);
        self.update_cast(row, Cast { context_words: context.len() as u16, ..cast });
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
