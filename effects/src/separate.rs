//! Stacks that each keep their own deadline and magnitudes: `expiry = "each"`.

use abilium_core::Time;
use abilium_core::catalog::Operation;
use abilium_storage::{Instance, RowMut, Scratch};

use crate::context::Context;
use crate::programs::{Amount, InstantProgram, PersistentProgram, Step};
use crate::transaction::Transaction;

/// A copy of an instance's [stacks](crate::context::Stack), to change and to store again.
pub(crate) struct Stacks {
    words: Scratch<u64, 64>,
    width: usize,
}

fn deadline(stack: &[u64]) -> Time {
    Time::from_ticks(stack[stack.len() - 1] as i64)
}

impl Stacks {
    pub fn none(program: &PersistentProgram) -> Self {
        Self { words: Scratch::new(), width: program.stack_words() }
    }

    pub fn of(context: Context<'_>) -> Self {
        let mut all = Self::none(context.program);
        let width = all.width;
        all.words
            .extend(context.separate_stacks().flat_map(|it| (0..width).map(move |at| it.word(at))));
        all
    }

    pub fn len(&self) -> usize {
        self.words.len() / self.width
    }

    fn deadlines(&self) -> impl Iterator<Item = Time> {
        self.words.chunks(self.width).map(deadline)
    }

    pub fn push(&mut self, values: impl Iterator<Item = u64>, ends: Time) {
        self.words.extend(values.chain([ends.ticks() as u64]));
    }

    /// Repeats the newest, or drops the first to end and then the oldest, until there are so many.
    pub fn resize(&mut self, count: usize) {
        while self.words.len() < count * self.width {
            self.words.push(self.words[self.words.len() - self.width]);
        }
        if count < self.len() {
            let mut order: Scratch<(Time, usize), 32> = self.deadlines().zip(0..).collect();
            let last = *order.select_nth_unstable(self.len() - count - 1).1;
            self.retain(|ends, position| (ends, position) > last);
        }
    }

    /// Keeps those whose deadline and position are wanted.
    pub fn retain(&mut self, is_wanted: impl Fn(Time, usize) -> bool) {
        let mut kept = 0;
        for position in 0..self.len() {
            let stack = position * self.width..(position + 1) * self.width;
            if is_wanted(deadline(&self.words[stack.clone()]), position) {
                self.words.copy_within(stack, kept);
                kept += self.width;
            }
        }
        self.words.truncate(kept);
    }

    pub fn move_deadlines(&mut self, moved: impl Fn(Time) -> Time) {
        for stack in self.words.chunks_mut(self.width) {
            stack[stack.len() - 1] = moved(deadline(stack)).ticks() as u64;
        }
    }

    /// Makes `instance` that of these stacks, and gives its whole context. It is due when the first ends.
    pub fn after(
        &self,
        own: impl Iterator<Item = u64>,
        instance: &mut Instance,
    ) -> Scratch<u64, 64> {
        (instance.stacks, instance.expires) =
            (self.len() as u16, self.deadlines().min().unwrap_or_default());
        own.chain(self.words.iter().copied()).collect()
    }
}

impl<'s> Transaction<'s> {
    /// Replaces the stacks of an instance. There is at least one.
    pub(crate) fn store_stacks(&mut self, row: RowMut<'s>, slot: usize, stacks: &Stacks) {
        let own = (0..Context::of(self.rules, *row, slot).own_words())
            .map(|at| row.context_word(slot, at));
        let mut instance = row.instance(slot);
        let words = stacks.after(own, &mut instance);
        self.write.replace_instance(row, slot, &instance, &words, self.rules.keys());
    }
}

/// Adds the magnitudes of the older stacks' pulse to those of a newer one's. Whatever counts only once
/// stays the newer's.
pub(crate) fn add_older(pulse: &InstantProgram, newer: &mut [f64], older: &[f64]) {
    let mut join = |amount: Amount, operation: fn(f64, f64) -> f64| {
        if let Amount::Register(register) = amount {
            newer[register] = operation(older[register], newer[register]);
        }
    };
    for step in &pulse.steps {
        match step {
            Step::Modify(_, Operation::Multiply, amount, _) => join(*amount, |a, b| a * b),
            Step::Modify(_, Operation::Add | Operation::Percent, amount, _)
            | Step::Heal(amount) => join(*amount, |a, b| a + b),
            Step::Damage(whole) => join(whole.amount, |a, b| a + b),
            Step::Parts(parts) => parts.iter().for_each(|part| join(part.amount, |a, b| a + b)),
            Step::Modify(_, Operation::Set, ..)
            | Step::Revive
            | Step::Cleanse(_)
            | Step::Instances(_)
            | Step::RemoveTag(_)
            | Step::AddTag(_)
            | Step::Summon(_)
            | Step::Tick(_)
            | Step::Timer(..) => {}
        }
    }
}
