//! The contract between the timer and the code that it times.

/// One library's way of doing one workload, on a population that it has already spawned.
///
/// A sample is [`reset`](Self::reset), then [`run`](Self::run). Only `run` is timed.
pub trait Side {
    /// The label in the table.
    fn name(&self) -> &'static str;

    /// Lets the cooldowns and buffs of the previous sample run out. Health and mana carry over.
    fn reset(&mut self) {}

    /// Does the work of one sample, leaving none of it queued.
    fn run(&mut self);

    /// Reads what the samples so far have done to an entity, numbered in spawn order.
    fn tally(&self, entity: usize) -> Tally;
}

/// The work done on one entity. Whatever a workload does not touch stays zero.
///
/// Amounts are rounded to whole points and times to whole frames, so that sides with different
/// number types and clocks can be compared exactly.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Tally {
    /// Health now, less the starting health.
    pub health_change: i64,
    /// Mana now, less the starting mana.
    pub mana_change: i64,
    /// The speed that active buffs add.
    pub speed_bonus: i64,
    /// The time left, summed over the entity's cooldowns.
    pub cooldown_frames_left: u32,
    /// The time left, summed over the entity's buffs and damage effects.
    pub effect_frames_left: u32,
}
