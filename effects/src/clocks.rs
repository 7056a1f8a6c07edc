//! `tick`: one instant of one of an entity's own clocks.

use abilium_core::catalog::{Clock, EntryList, TriggerTime};
use abilium_core::{Code, EffectId, InstanceId, Short, StableId, Time, limits};
use abilium_storage::field::{EXPIRES, NEXT_PULSE, PERIOD, SOURCE};
use abilium_storage::{Flags, RowMut, Scratch};

use crate::chains::{Pending, Reaction, Reason, Span};
use crate::context::Context;
use crate::fault::Fault;
use crate::removal::Slots;
use crate::transaction::Transaction;

impl<'s> Transaction<'s> {
    /// Moves the clock on. Within timed work, a pulse or an intercept, that is left to a reaction, so
    /// that a clock cannot tick itself for ever.
    #[inline(never)]
    pub(crate) fn tick(
        &mut self,
        row: RowMut<'s>,
        clock: Clock,
        by: EffectId,
    ) -> Result<(), Fault> {
        if self.store().is_some()
            && !(self.is_ticking || self.is_in_partial_pulse || self.is_intercepting)
        {
            self.is_ticking = true;
            let outcome = self.run_tick(row, clock);
            self.is_ticking = false;
            return outcome;
        }
        let reaction = Reaction {
            holder: row.entity(),
            source: row.id(),
            to: row.id(),
            other: StableId::NOBODY,
            owner: by,
            apply: EntryList::default(),
            reason: Reason::Tick(clock),
            ability: Short::NONE,
            origin: None,
            parameters: Span::default(),
            known: Span::default(),
            values: Span::default(),
            are_worked_out: false,
            link: self.link.next(),
        };
        self.reactions
            .pending
            .extend(self.link.can_go_deeper().then_some(Pending::Reaction(reaction)));
        Ok(())
    }

    fn run_tick(&mut self, row: RowMut<'s>, clock: Clock) -> Result<(), Fault> {
        let (rules, frame) = (self.rules, self.next_frame());
        let on_the_clock =
            move || row.slots().filter(move |slot| rules.program_at(*row, *slot).clock == clock);
        self.abilities.tick(self, row, clock);
        self.applications = self.applications.saturating_add(row.slot_count() as u32);
        if self.applications > limits::APPLICATIONS {
            return Err(Code::ChainLimit.into());
        }
        on_the_clock().for_each(|slot| self.tick_instance(row, slot));

        let is_due = |slot: &usize| row.get(NEXT_PULSE.at(*slot)) <= Clock::NOW;
        let due: Scratch<InstanceId, 8> =
            on_the_clock().filter(is_due).map(|slot| row.instance_id(slot)).collect();
        for &instance in due.iter() {
            // A pulse can remove instances, and so move the others.
            let Some(slot) = row.slot_of(instance).filter(is_due) else { continue };
            self.write.skip_periods(row, slot, 1);
            if !row.is_paused(slot) && !row.is(Flags::DEAD) {
                self.run_period((row, slot), self.find(row.get(SOURCE.at(slot))), None);
                self.registers.pop_to(frame);
            }
        }
        let over = on_the_clock().filter(|slot| row.get(EXPIRES.at(*slot)) <= Clock::NOW);
        self.expire_slots(row, &over.map(|slot| slot as u16).collect::<Slots>(), &|_| None);
        Ok(())
    }

    fn tick_instance(&mut self, row: RowMut<'s>, slot: usize) {
        let (effect, context) =
            (self.rules.effect_at(*row, slot), Context::of(self.rules, *row, slot));
        let period = row.get(PERIOD.at(slot));
        if period != Time::FOREVER {
            self.write.set_rhythm(row, slot, period, Clock::ticked(row.get(NEXT_PULSE.at(slot))));
        }
        for (position, time) in effect.trigger_times.iter().enumerate() {
            if matches!(time, TriggerTime::Ready(_)) && context.trigger_time(position) > Clock::NOW
            {
                self.set_trigger_time(
                    row,
                    context,
                    position,
                    Clock::ticked(context.trigger_time(position)),
                );
            }
        }
        self.move_deadline(row, slot, Clock::ticked);
    }
}
