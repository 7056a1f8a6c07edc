//! What an instance does each period: upkeep, pulse and aura.

use abilium_core::catalog::Persistent;
use abilium_core::{Code, EventKind, Happening, Refusal, Removal};
use abilium_storage::RowMut;
use smallvec::SmallVec;

use crate::attributes::floor;
use crate::context::Context;
use crate::{Cause, Frozen, Memory, Transaction};

impl<'s> Transaction<'s> {
    /// One period of an active instance, in timed work. `gathered` is its source as the step began.
    pub(crate) fn run_period(&mut self, row: RowMut<'s>, slot: usize, gathered: &[f64]) {
        let effect = self.rules.effect_at(*row, slot);
        let source = (row.instance(slot).source == row.id()).then_some(row);
        let id = row.instance(slot).id();
        if !effect.upkeep.is_empty()
            && self.attempt(|tx| tx.pay_upkeep(row, slot, source, gathered)).is_err()
        {
            self.remove_where(row, Removal::Unpaid, |other, _| row.instance(other).id() == id);
            return;
        }
        if let Some(aura) = effect.aura {
            self.radiate(row, slot, aura);
        }
        if let Err(refusal) = self.attempt(|tx| tx.pulse(row, slot, source, gathered)) {
            self.emit(EventKind::PulseRefused, *row, |_| {
                Happening::pulse_refused(effect.id, refusal)
            });
        }
    }

    /// Runs an instance's pulse, if it has one. `source` is the source's row, if it is within reach.
    pub(crate) fn pulse(
        &mut self,
        row: RowMut<'s>,
        slot: usize,
        source: Option<RowMut<'s>>,
        gathered: &[f64],
    ) -> Result<(), Refusal> {
        let effect: &'s Persistent = self.rules.effect_at(*row, slot);
        let Some(pulse) = &effect.pulse else { return Ok(()) };
        if !row.carries(self.rules.traits(effect.id).pulse_needs) {
            return Err(Code::MissingFragment.into());
        }
        let (instance, cause) =
            (row.instance(slot), self.periodic_cause(row, slot, source, gathered));
        let sampled = self.sample(row, pulse, &cause)?;
        self.emit(EventKind::Pulsed, *row, |tx| {
            Happening::pulsed(effect.id, instance.id(), tx.lets_of(pulse, sampled))
        });
        self.execute(row, pulse, &cause, sampled, instance.stacks)
    }

    #[inline(always)]
    fn periodic_cause<'a>(
        &self,
        row: RowMut<'s>,
        slot: usize,
        source: Option<RowMut<'s>>,
        gathered: &'a [f64],
    ) -> Cause<'a, 's>
    where
        's: 'a,
    {
        let (instance, context) = (row.instance(slot), Context::of(self.rules, *row, slot));
        Cause {
            source,
            source_id: instance.source,
            ability: instance.ability(self.rules),
            origin: None,
            memory: Memory::Instance { context, gathered },
            frozen: match source {
                _ if !context.effect.live_pulse => Frozen::Everything,
                Some(_) => Frozen::Nothing,
                None => Frozen::Source,
            },
        }
    }

    fn pay_upkeep(
        &mut self,
        row: RowMut<'s>,
        slot: usize,
        source: Option<RowMut<'s>>,
        gathered: &[f64],
    ) -> Result<(), Refusal> {
        let rules = self.rules;
        let (costs, cause) =
            (&rules.effect_at(*row, slot).upkeep, self.periodic_cause(row, slot, source, gathered));
        let amounts = costs.iter().map(|cost| self.evaluate(&cost.amount, &cause, Some(row), &[]));
        for (cost, amount) in costs.iter().zip(amounts.collect::<Result<SmallVec<[f64; 8]>, _>>()?)
        {
            let attribute = &rules[cost.attribute];
            let left = self.base(row, attribute)? - amount;
            if amount > 0.0 && left < floor(rules, *row, attribute) {
                return Err(Code::CannotAfford.into());
            }
            self.write_base(row, attribute, left)?;
        }
        Ok(())
    }
}
