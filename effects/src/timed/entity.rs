//! One entity's timed work, instant by instant.

use std::ops::Range;

use abilium_core::{StableId, Time};
use abilium_storage::field::{FLAGS, NEXT_PULSE, SERIAL, SOURCE};
use abilium_storage::{Flags, Hint, RowMut};
use hecs::Entity;

use super::gather::Gathered;
use crate::transaction::Transaction;

/// The events, or the reactions, that one instant of one entity gave.
pub(super) struct Yield {
    pub owner: StableId,
    pub time: Time,
    pub positions: Range<u32>,
}

/// What timed work leaves for the rest of the step.
#[derive(Default)]
pub(super) struct Leftovers {
    pub events: Vec<Yield>,
    pub reactions: Vec<Yield>,
    /// The entities whose cast is due.
    pub casts: Vec<Entity>,
}

/// Brings entities up to the present.
pub(super) struct Catchup<'s, 'o> {
    pub tx: Transaction<'s>,
    pub until: Time,
    /// The most instants that one entity works through.
    pub budget: u32,
    /// An entity that has set off so many reactions works through no more instants.
    pub most_reactions: usize,
    pub gathered: &'o Gathered,
    pub leftovers: &'o mut Leftovers,
}

/// When an entity next has work of its own, and when and in which slot its next instance is due.
type Next = (Time, (Time, usize));

impl<'s> Catchup<'s, '_> {
    #[inline(always)]
    pub fn entity(&mut self, row: RowMut<'s>, offset: u16) {
        if row.is(Flags::PROXY) {
            std::hint::cold_path();
            return row.sleep_until(Time::FOREVER, Hint::REGEN);
        }
        let (mut regen, mut instance) =
            (self.tx.rules.next_of_its_own(*row), row.soonest_instance());
        self.tx.own_row = Some(row);
        let (mut budget, reactions) = (self.budget, self.tx.reactions.pending.len());
        while regen.min(instance.0) <= self.until && budget > 0 {
            (regen, instance) = self.instant(row, offset, (regen, instance));
            budget -= 1;
            if regen.min(instance.0) <= self.until {
                self.tx.skip_idle_work(row, instance, self.until);
                (regen, instance) = (self.tx.rules.next_of_its_own(*row), row.soonest_instance());
                if self.tx.reactions.pending.len() - reactions >= self.most_reactions {
                    break;
                }
            }
        }
        let due = regen.min(instance.0);
        let owes = due <= self.until;
        if owes != row.is(Flags::OWES_INSTANTS) {
            row.set_unlogged(FLAGS, row.get(FLAGS) ^ Flags::OWES_INSTANTS);
        }
        let cast = row.cast().map_or(Time::FOREVER, |cast| cast.due());
        if cast <= self.until && !owes {
            self.leftovers.casts.push(row.entity());
        }
        let hint = match () {
            () if cast < due => Hint::CAST,
            () if instance.0 == Time::FOREVER => Hint::REGEN_ALONE,
            () if instance.0 <= regen => Hint::instance(instance.1),
            () => Hint::REGEN,
        };
        row.sleep_until(due.min(cast), hint);
    }

    /// Everything that is due at one moment: regeneration, pulses, expiries, a summon's end, then the death check.
    #[inline(always)]
    fn instant(&mut self, row: RowMut<'s>, offset: u16, (mut regen, mut instance): Next) -> Next {
        let (tx, time) = (&mut self.tx, regen.min(instance.0));
        let (events, reactions) = (tx.events.len() as u32, tx.reactions.pending.len() as u32);
        tx.now = time;
        if regen == time {
            regen = tx.regenerate(row);
        }
        let mut from = 0;
        while instance.0 <= time {
            match row
                .slots_due(instance.1.max(from), time)
                .find(|&it| row.get(NEXT_PULSE.at(it)) <= time)
            {
                Some(slot) => {
                    let serial = row.get(SERIAL.at(slot));
                    row.complete_period(slot);
                    if !row.is_paused(slot) && !row.is(Flags::DEAD) {
                        let gathered =
                            row.is(Flags::READS_SOURCE).then(|| self.gathered.of(offset, serial));
                        let source = (row.get(SOURCE.at(slot)) == row.id()).then_some(row);
                        tx.run_period((row, slot), source, gathered.flatten());
                    }
                    // A pulse can remove instances, and so move the others.
                    from = if slot < row.slot_count() && row.get(SERIAL.at(slot)) == serial {
                        slot + 1
                    } else {
                        0
                    };
                }
                None => tx.expire(row, &|serial| self.gathered.of(offset, serial)),
            }
            instance = row.soonest_instance();
        }
        if row.is(Flags::SUMMONED) {
            tx.end_summon_if_due(row);
            regen = tx.rules.next_of_its_own(*row);
        }
        let may_lose_instances = tx.is_unsettled;
        tx.settle().expect("timed work is never refused as a whole");
        tx.close();
        if may_lose_instances {
            instance = row.soonest_instance();
        }
        let Leftovers { events: event_yields, reactions: reaction_yields, .. } = self.leftovers;
        let keep = |yields: &mut Vec<Yield>, positions: Range<u32>| {
            if !positions.is_empty() {
                yields.push(Yield { owner: row.id(), time, positions });
            }
        };
        keep(event_yields, events..tx.events.len() as u32);
        keep(reaction_yields, reactions..tx.reactions.pending.len() as u32);
        (regen, instance)
    }
}
