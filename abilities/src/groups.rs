//! Cooldowns that several abilities share. A group that has run out frees its slot.

use abilium_core::{Code, GroupId, Id, Time};
use abilium_effects::{Fault, Rules, Transaction};
use abilium_storage::{Row, RowMut};

/// The index of each group that is running at `now`, with the time at which it is ready.
pub fn running(row: Row<'_>, now: Time) -> impl Iterator<Item = (u16, Time)> {
    row.groups().filter(move |(_, ready)| *ready > now)
}

/// The slot that holds a group, or else one that is free for it, with the time at which it is ready.
#[inline]
pub(crate) fn slot_for(
    rules: &Rules,
    row: Row<'_>,
    group: GroupId,
    now: Time,
) -> Option<(usize, Time)> {
    let (mut free, count) = (None, row.groups().len());
    for (slot, (held, ready)) in row.groups().enumerate() {
        if usize::from(held) == group.index() {
            return Some((slot, ready));
        }
        free = free.or((ready <= now).then_some(slot));
    }
    free.or_else(|| (count < rules.template_of(row).room.groups).then_some(count))
        .map(|slot| (slot, now))
}

/// The time left on a group.
pub fn left(row: Row<'_>, group: GroupId, now: Time) -> Time {
    let held = row.groups().find(|(held, _)| usize::from(*held) == group.index());
    held.map_or(Time::ZERO, |(_, ready)| now.until(ready))
}

/// Gives a group this much time from now.
#[inline]
pub(crate) fn start<'s>(
    tx: &mut Transaction<'s>,
    row: RowMut<'s>,
    group: GroupId,
    time: Time,
) -> Result<(), Fault> {
    run(tx, row, group, |_| (time, time))
}

/// Changes what is left of a group, and its whole length. `changed` is given those as they are.
#[inline(always)]
pub(crate) fn run<'s>(
    tx: &mut Transaction<'s>,
    row: RowMut<'s>,
    group: GroupId,
    changed: impl FnOnce((Time, Time)) -> (Time, Time),
) -> Result<(), Fault> {
    let slot = slot_for(tx.rules, *row, group, tx.now);
    let running = slot.filter(|(_, ready)| *ready > tx.now);
    let (time, length) =
        changed(running.map_or_else(Default::default, |(slot, ready)| {
            (ready - tx.now, row.group_length(slot))
        }));
    match slot {
        Some((slot, _)) => tx.write.set_group(row, slot, group, (tx.now + time, length)),
        None if time == Time::ZERO => {}
        None => return Err(Fault::about(Code::GroupCapacity, group)),
    }
    Ok(())
}
