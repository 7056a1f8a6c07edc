//! An application that joins an instance, and what happens at the most stacks.

use abilium_core::catalog::{Clock, Persistent, Renewal, Stacking};
use abilium_core::{Code, Id, InstanceId, Refusal, Removal, StableId, Time};
use abilium_storage::field::{EFFECT, SOURCE};
use abilium_storage::{Instance, Key, Row, RowMut, Scratch};

use crate::context::Context;
use crate::fault::Fault;
use crate::transaction::Transaction;

/// The slot of the instance that an application by `source` would join.
#[inline(always)]
pub fn stack_for<'e>(
    row: Row<'_>,
    effect: &'e Persistent,
    source: StableId,
) -> Option<(usize, &'e Stacking)> {
    let rule = effect.stacking.as_ref()?;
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
        (rule, max): (&Stacking, u16),
        clock: Clock,
    ) -> Result<Instance, Fault> {
        if old.stacks >= max && rule.refuses_at_max {
            let refusal = Refusal::from(Code::StackLimit).comparing(old.stacks.into(), max.into());
            return Err(self.reasons().keep(refusal));
        }
        let now = clock.now(self.now);
        let (remaining, duration) = (old.expires - now, new.expires - now);
        let renewed = match rule.renewal {
            _ if duration == Time::FOREVER => duration,
            Renewal::Reset => duration,
            Renewal::Keep => remaining,
            Renewal::Extend => (remaining + duration).min(Time::LONGEST),
            Renewal::Pandemic => {
                let carried = Time::from_ticks((duration.ticks() * 3 + 5) / 10);
                clock.whole((duration + remaining.min(carried)).min(Time::LONGEST))
            }
        };
        Ok(Instance {
            expires: now + renewed,
            next_pulse: if rule.resets_period { new.next_pulse } else { old.next_pulse },
            stacks: old.stacks.saturating_add(new.stacks).min(max).max(old.stacks),
            periods: old.periods,
            ..*new
        })
    }

    /// Takes a source's instance from those who have held it longest, so that there is room for one more
    /// holder. Returns the newcomer's turn. `turn` is the position of that among the captures.
    #[inline(never)]
    pub(crate) fn displace_holders(
        &mut self,
        newcomer: RowMut<'s>,
        (effect, turn): (&Persistent, usize),
        source: StableId,
    ) -> f64 {
        let most = effect
            .stacking
            .as_ref()
            .and_then(|rule| rule.max_holders)
            .map_or(usize::MAX, usize::from);
        let candidates =
            self.population.holders.of(source).take_while(|_| source != StableId::NOBODY);
        let others = candidates.filter_map(|id| self.find(id)).filter(|row| *row != newcomer);
        let held = |row: RowMut<'s>| {
            let (slot, _) = stack_for(*row, effect, source)?;
            Some((Context::of(self.rules, *row, slot).capture(turn), row, slot as u16))
        };
        let mut holders: Scratch<_, 8> = others.filter_map(held).collect();
        holders.sort_unstable_by(|a, b| a.0.total_cmp(&b.0).then(a.1.id().cmp(&b.1.id())));
        let (displaced, left) = holders.split_at((holders.len() + 1).saturating_sub(most));
        displaced
            .iter()
            .for_each(|&(_, row, slot)| self.remove_slots(row, &[slot], Removal::Displaced));
        left.last().map_or(0.0, |last| last.0 + 1.0)
    }

    /// Sets off `on_max`, if the instance has just reached its most stacks.
    pub(crate) fn react_at_max(&mut self, row: RowMut<'s>, id: InstanceId) {
        let Some(slot) = row.slot_of(id) else { return };
        let Some(on_max) = self.rules.effect_at(*row, slot).on_max else { return };
        let context = Context::of(self.rules, *row, slot);
        if context.stacks() >= context.most_stacks() && !row.is_paused(slot) {
            self.follow_up(row, slot, on_max.apply);
            if on_max.consume {
                self.remove_slots(row, &[slot as u16], Removal::Consumed);
            }
        }
    }
}
