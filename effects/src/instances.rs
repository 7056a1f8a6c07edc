//! What `instances` and `consume` do to the instances that an entity holds.

use abilium_core::catalog::InstanceAction;
use abilium_core::{Id, InstanceId, Removal, Time, rounding};
use abilium_storage::field::{EXPIRES, SOURCE};
use abilium_storage::{Key, RowMut, Scratch};

use crate::context::Context;
use crate::damage::Blow;
use crate::programs::InstancesProgram;
use crate::removal::Slots;
use crate::separate::Stacks;
use crate::transaction::Transaction;

impl<'s> Transaction<'s> {
    /// One entry of an effect's `instances`.
    #[inline(never)]
    pub(crate) fn change_instances(
        &mut self,
        blow: &Blow<'_, 's>,
        InstancesProgram { choice, count, action, amount }: &InstancesProgram,
    ) {
        let (row, source) = (blow.row, blow.cause.source_id);
        let tagged = || Key::tagged(choice.tags.iter().map(|query| query.indexes()));
        let chosen = self
            .rules
            .instances(*row, choice.effect.map_or_else(tagged, |it| Key::effect(it.index())))
            .filter(|(slot, effect)| {
                choice.covers(effect)
                    && (!choice.only_from_source || row.get(SOURCE.at(*slot)) == source)
            });
        let slots: Slots = chosen.map(|(slot, _)| slot as u16).collect();
        let [count, amount] = [count, amount].map(|it| self.registers.get(blow.frame, *it));
        let newest = &slots
            [slots.len() - usize::from(rounding::count_within(count, 0, slots.len() as u16))..];
        let shift = Time::from_seconds(amount).clamp(Time::ZERO - Time::LONGEST, Time::LONGEST);
        let notes = self.notes.len();
        match action {
            InstanceAction::Remove => self.dispel(row, newest, (blow.deed(0), source)),
            InstanceAction::Stacks => self.add_stacks(blow, newest, amount.round() as i32),
            InstanceAction::Set => self.set_times_left(row, newest, |_| shift),
            InstanceAction::Add => self.set_times_left(row, newest, |left| left + shift),
        }
        // Those that have ended may have had a partial pulse.
        self.resume_landing(row, notes);
    }

    fn add_stacks(&mut self, blow: &Blow<'_, 's>, slots: &[u16], change: i32) {
        let (row, mut emptied, mut raised) =
            (blow.row, Slots::new(), Scratch::<InstanceId, 8>::new());
        for slot in slots.iter().map(|slot| usize::from(*slot)) {
            let context = Context::of(self.rules, *row, slot);
            let old = context.stacks();
            match i32::from(old)
                .saturating_add(change)
                .clamp(0, old.max(context.most_stacks()).into()) as u16
            {
                0 => emptied.push(slot as u16),
                new if new == old => {}
                new => {
                    self.set_stacks(row, slot, new);
                    raised.extend((new > old).then(|| row.instance_id(slot)));
                }
            }
        }
        self.dispel(row, &emptied, (blow.deed(0), blow.cause.source_id));
        raised.iter().for_each(|instance| self.react_at_max(row, *instance));
    }

    fn set_times_left(&mut self, row: RowMut<'s>, slots: &[u16], changed: impl Fn(Time) -> Time) {
        let mut over = Slots::new();
        for slot in slots.iter().map(|slot| usize::from(*slot)) {
            let context = Context::of(self.rules, *row, slot);
            let (clock, length) = (context.program.clock, context.length());
            let now = clock.now(self.now);
            self.move_deadline(row, slot, |ends| match changed(ends - now) {
                Time::FOREVER => Time::FOREVER,
                left => now + clock.whole(left.clamp(Time::ZERO, Time::LONGEST)),
            });
            let left = context.ends() - now;
            self.set_length(
                row,
                context,
                if length == Time::FOREVER { left } else { length.max(left) },
            );
            over.extend((row.get(EXPIRES.at(slot)) <= now).then_some(slot as u16));
        }
        self.expire_slots(row, &over, &|_| None);
    }

    /// Moves an instance's deadline, or that of each of its stacks.
    pub(crate) fn move_deadline(
        &mut self,
        row: RowMut<'s>,
        slot: usize,
        moved: impl Fn(Time) -> Time,
    ) {
        let context = Context::of(self.rules, *row, slot);
        if context.program.has_separate_stacks {
            let mut stacks = Stacks::of(context);
            stacks.move_deadlines(&moved);
            self.store_stacks(row, slot, &stacks);
        } else {
            self.write.set_expiry(row, slot, moved(context.ends()));
        }
    }

    pub(crate) fn set_length(&mut self, row: RowMut<'s>, context: Context<'_>, length: Time) {
        if context.kept_length().is_some_and(|kept| kept != length) {
            self.write.set_context_word(
                row,
                context.slot,
                context.program.layout.length.into(),
                length.ticks() as u64,
            );
        }
    }

    /// Takes one stack of an instance. Returns whether the instance is still there.
    #[inline(never)]
    pub(crate) fn consume(&mut self, row: RowMut<'s>, instance: InstanceId) -> bool {
        let Some(slot) = row.slot_of(instance) else { return false };
        let left = Context::of(self.rules, *row, slot).stacks() - 1;
        if left == 0 {
            self.remove_slots(row, &[slot as u16], Removal::Consumed)
        } else {
            self.set_stacks(row, slot, left)
        }
        left > 0
    }

    /// `stacks` is not zero. The timers stay.
    fn set_stacks(&mut self, row: RowMut<'s>, slot: usize, stacks: u16) {
        let context = Context::of(self.rules, *row, slot);
        if context.program.has_separate_stacks {
            let mut separate = Stacks::of(context);
            separate.resize(stacks.into());
            self.store_stacks(row, slot, &separate);
        } else {
            self.write.set_stacks(row, slot, stacks);
        }
        self.follow_instances(row, || 0..0, &mut context.program.modifies().collect());
    }
}
