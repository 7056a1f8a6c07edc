//! An application that joins an instance, and what happens at the most stacks.

use abilium_core::catalog::{Persistent, Renewal, Stacking};
use abilium_core::{Code, Id, InstanceId, Refusal, Removal, StableId, Time};
use abilium_storage::field::{EFFECT, SOURCE, STACKS};
use abilium_storage::{Instance, Key, Row, RowMut};

use crate::fault::Fault;
use crate::transaction::Transaction;

/// The slot of the instance that an application by `source` would join.
#[inline(always)]
pub fn stack_for(row: Row<'_>, effect: &Persistent, source: StableId) -> Option<(usize, Stacking)> {
    let rule = effect.stacking?;
    let key = if rule.by_source { Key::source(source) } else { Key::effect(effect.id.index()) };
    let slot = row.slots_with(key).find(|&slot| {
        usize::from(row.get(EFFECT.at(slot))) == effect.id.index()
            && (!rule.by_source || row.get(SOURCE.at(slot)) == source)
    });
    Some((slot?, rule))
}

impl<'s> Transaction<'s> {
    /// What an instance becomes when a newcomer joins it.
    #[inline(always)]
    pub(crate) fn restacked(
        &self,
        old: &Instance,
        new: &Instance,
        rule: Stacking,
    ) -> Result<Instance, Fault> {
        if old.stacks >= rule.max && rule.refuses_at_max {
            let refusal =
                Refusal::from(Code::StackLimit).comparing(old.stacks.into(), rule.max.into());
            return Err(self.reasons().keep(refusal));
        }
        let (remaining, duration) = (old.expires - self.now, new.expires - self.now);
        let renewed = match rule.renewal {
            _ if duration == Time::FOREVER => duration,
            Renewal::Reset => duration,
            Renewal::Keep => remaining,
            Renewal::Extend => (remaining + duration).min(Time::LONGEST),
            Renewal::Pandemic => {
                let carried = Time::from_ticks((duration.ticks() * 3 + 5) / 10);
                (duration + remaining.min(carried)).min(Time::LONGEST)
            }
        };
        Ok(Instance {
            expires: self.now + renewed,
            next_pulse: if rule.resets_period { new.next_pulse } else { old.next_pulse },
            stacks: old.stacks.saturating_add(1).min(rule.max),
            periods: old.periods,
            ..*new
        })
    }

    /// Sets off `on_max`, if the instance has just reached its most stacks.
    pub(crate) fn react_at_max(&mut self, row: RowMut<'s>, id: InstanceId) {
        let Some(slot) = row.slot_of(id) else { return };
        let effect = self.rules.effect_at(*row, slot);
        let Some((on_max, rule)) = effect.on_max.zip(effect.stacking) else { return };
        if row.get(STACKS.at(slot)) == rule.max && !row.is_paused(slot) {
            self.follow_up(row, slot, on_max.apply);
            if on_max.consume {
                self.remove_slots(row, &[slot as u16], Removal::Consumed);
            }
        }
    }
}
