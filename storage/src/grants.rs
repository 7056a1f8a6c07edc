//! Grant slots, cooldown groups and the cast.

use abilium_core::limits::{GRANTS, GROUPS};
use abilium_core::{AbilityId, CastId, GroupId, Id, Time};

use crate::field::{
    CAST, GRANT, GRANT_COUNT, GROUP, GROUP_READY, LAST_CAST, LOOSE_GRANTS, READY, RECHARGED,
};
use crate::population::RunningCast;
use crate::{Cast, Flags, Hint, Row, RowMut, SpillKey, Writer};

impl Cast {
    pub fn id(&self) -> CastId {
        CastId::from_bits(self.serial.into())
    }
}

impl Row<'_> {
    /// How many grant slots are in use.
    #[inline(always)]
    pub fn grant_count(self) -> usize {
        usize::from(self.get(GRANT_COUNT)).min(GRANTS)
    }

    #[inline(always)]
    pub fn grant_slot(self, ability: AbilityId) -> Option<usize> {
        let count = usize::from(self.get(GRANT_COUNT));
        let mut slot = 0;
        // A plain loop, because `find` is not inlined into the larger callers. The remainder spares
        // it a bounds check.
        while slot < count && usize::from(self.get(GRANT.at(slot % GRANTS))) != ability.index() {
            slot += 1;
        }
        (slot < count).then_some(slot)
    }

    /// Whether the slot's ability was granted directly, rather than by an instance.
    #[inline(always)]
    pub fn is_loose_grant(self, slot: usize) -> bool {
        self.get(LOOSE_GRANTS) & (1 << slot) != 0
    }

    /// The index of each group that is running at `now`, with the time at which it is ready.
    #[inline]
    pub fn running_groups(self, now: Time) -> impl Iterator<Item = (u16, Time)> {
        (0..GROUPS)
            .map(move |slot| (self.get(GROUP.at(slot)), self.get(GROUP_READY.at(slot))))
            .filter(move |(_, ready)| *ready > now)
    }

    /// The slot that holds a group, or else one that is free for it, with the time at which the
    /// group is ready.
    #[inline]
    pub fn group_slot(self, group: GroupId, now: Time) -> Option<(usize, Time)> {
        // A group's index is in one slot at most, apart from the zeroes of unused slots, which come later.
        let own = (0..GROUPS).find(|&slot| usize::from(self.get(GROUP.at(slot))) == group.index());
        let free = || (0..GROUPS).find(|&slot| self.get(GROUP_READY.at(slot)) <= now);
        own.or_else(free).map(|slot| (slot, self.get(GROUP_READY.at(slot))))
    }

    /// The running cast or channel.
    #[inline]
    pub fn cast(self) -> Option<Cast> {
        self.is(Flags::BUSY).then(|| self.get(CAST))
    }
}

impl<'s, const UNDOABLE: bool> Writer<'s, UNDOABLE> {
    /// Adds a slot with its timers ready, and returns it. The caller has checked for room.
    pub fn push_grant(&mut self, row: RowMut<'s>, ability: AbilityId) -> usize {
        let slot = row.grant_count();
        self.set(row, GRANT_COUNT, slot as u16 + 1);
        self.set(row, GRANT.at(slot), ability.index() as u16);
        self.set(row, READY.at(slot), Time::ZERO);
        self.set(row, RECHARGED.at(slot), Time::ZERO);
        self.set_loose_grant(row, slot, false);
        slot
    }

    pub fn set_loose_grant(&mut self, row: RowMut<'s>, slot: usize, loose: bool) {
        self.set(
            row,
            LOOSE_GRANTS,
            row.get(LOOSE_GRANTS) & !(1 << slot) | u16::from(loose) << slot,
        );
    }

    /// Frees a slot. The last one takes its place.
    pub fn remove_grant(&mut self, row: RowMut<'s>, slot: usize) {
        let last = row.grant_count() - 1;
        self.set(row, GRANT.at(slot), row.get(GRANT.at(last)));
        self.set(row, READY.at(slot), row.get(READY.at(last)));
        self.set(row, RECHARGED.at(slot), row.get(RECHARGED.at(last)));
        self.set_loose_grant(row, slot, row.is_loose_grant(last));
        self.set(row, GRANT_COUNT, last as u16);
    }

    /// Runs a group until `ready`, in the slot that [`Row::group_slot`] gave.
    #[inline]
    pub fn set_group(&mut self, row: RowMut<'s>, slot: usize, group: GroupId, ready: Time) {
        if usize::from(row.get(GROUP.at(slot))) != group.index() {
            self.set(row, GROUP.at(slot), group.index() as u16);
        }
        self.set(row, GROUP_READY.at(slot), ready);
    }

    /// Stops every group.
    pub fn clear_groups(&mut self, row: RowMut<'s>) {
        self.set(row, GROUP, [0; GROUPS]);
        self.set(row, GROUP_READY, [Time::ZERO; GROUPS]);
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
        self.tell_watch(row, RunningCast::of(&cast));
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
        self.tell_watch(row, RunningCast::NONE);
        Some(cast)
    }

    fn tell_watch(&mut self, row: RowMut<'s>, cast: RunningCast) {
        // SAFETY: it is one aligned word of a row that this thread has to itself.
        unsafe {
            let word = &raw mut (*row.watch()).cast.0;
            self.remember(word, 1);
            word.write(cast.0);
        }
    }
}
