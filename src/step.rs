//! One step, phase by phase.

use abilium_abilities::ForEffects;
use abilium_core::{Code, Refusal, Time};
use abilium_effects::{Allowance, Stage};
use hecs::World;

use crate::{Edit, Queue, Runtime};

/// A part of a step, in the order in which they run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Phase {
    /// Regeneration, pulses and expiries, in parallel, and then the reactions that they set off.
    Timed,
    /// Every queue but [`Queue::Abilities`].
    Commands,
    /// Casts and channels that are due.
    Casts,
    /// Queued activations, grants, revocations, cancels and interrupts.
    Abilities,
}

impl Runtime {
    /// Lets `elapsed` pass: timed work, queued commands, casts and channels, then queued activations.
    ///
    /// The result is the same on any number of threads. A step in which nothing is due costs a scan
    /// of eight bytes for each entity.
    ///
    /// # Errors
    /// If `elapsed` is negative or would take the clock past [`Time::LONGEST`], or if `world` is not
    /// this runtime's. Then no time passes.
    pub fn step(&mut self, world: &mut World, elapsed: Time) -> Result<(), Refusal> {
        self.step_in_phases(world, elapsed, |_| {})
    }

    /// As [`step`](Self::step), and calls `ended` as each phase ends, for the host's profiler.
    ///
    /// # Errors
    /// As [`step`](Self::step).
    pub fn step_in_phases(
        &mut self,
        world: &mut World,
        elapsed: Time,
        mut ended: impl FnMut(Phase),
    ) -> Result<(), Refusal> {
        self.run_step(world, elapsed, &mut ended)
    }

    fn run_step(
        &mut self,
        world: &mut World,
        elapsed: Time,
        ended: &mut dyn FnMut(Phase),
    ) -> Result<(), Refusal> {
        let now = self.clock.now + elapsed;
        if elapsed < Time::ZERO || now > Time::LONGEST {
            return Err(Refusal::from(Code::InvalidDuration)
                .because("a step cannot be negative or end past 100 years"));
        }
        self.expect_own(world)?;
        abilium_persistence::live::finish_late_restores(self, world);
        (self.clock.now, self.clock.steps, self.clock.sequence) = (now, self.clock.steps + 1, 0);
        self.queues.admit();
        self.withdraw_misdirected(world);
        let mut edit = Edit::new(self, world);
        edit.run_timed_work(elapsed);
        ended(Phase::Timed);
        for queue in Queue::ALL.iter().filter(|queue| **queue != Queue::Abilities) {
            edit.run_queue(*queue);
        }
        ended(Phase::Commands);
        edit.resolve_casts();
        ended(Phase::Casts);
        edit.run_queue(Queue::Abilities);
        ended(Phase::Abilities);
        Ok(())
    }
}

impl Edit<'_> {
    pub(crate) fn run_timed_work(&mut self, elapsed: Time) {
        if self.runtime.rules.intercepts_may_read_owners {
            let _: Result<(), Refusal> = self.transact(|tx, _| {
                tx.see_owners_for_intercepts();
                Ok(())
            });
        }
        let runtime = &mut *self.runtime;
        let (rules, population) = (&*runtime.rules, &runtime.population);
        let (audience, now) = (&runtime.log.audience, runtime.clock.now);
        let stage = Stage {
            rules,
            is_prediction: runtime.is_predicting,
            abilities: &ForEffects,
            population,
            audience,
            now,
        };
        // Some are left only if the host's profiler panicked in the last step. They are found again.
        runtime.due_casts.entities.clear();
        let limits = (&runtime.threads, Allowance { instants: runtime.budget, elapsed });
        runtime.timed.run(
            stage,
            &mut self.store,
            &mut runtime.workspace,
            limits,
            &mut runtime.due_casts.entities,
        );
        runtime.release();
        self.spawn_summons();
    }
}
