//! Times that a patch has moved to another clock.

use abilium_core::Time;
use abilium_core::catalog::Clock;

use super::{Job, Outcome};
use crate::snapshot::{Fault, Name, Remedy, SnapshotPart};

impl Job<'_, '_> {
    /// If the clock has changed, the times of what is named keep their numbers.
    pub(super) fn compare_clocks(
        &mut self,
        (section, name): (SnapshotPart, Name),
        saved: Option<Name>,
        today: Clock,
    ) -> Outcome {
        let saved =
            saved.map_or(Some(Clock::Seconds), |it| self.rules.clock_named(self.names.text(it)));
        if saved == Some(today) {
            return Ok(());
        }
        self.misfit(
            (section, Fault::Changed),
            self.names.text(name),
            Remedy::Reset,
            "it has another `clock` now",
        )
    }

    /// When a saved timer is ready.
    pub(super) fn ready(&self, clock: Clock, left: Time) -> Time {
        clock.now(self.tx.now)
            + if clock == Clock::Seconds { left } else { clock.whole(left.max(Time::ZERO)) }
    }

    /// When a saved pulse or expiry is due. On a clock of the entity's own, that is never yet.
    pub(super) fn due(&self, clock: Clock, left: Option<Time>) -> Time {
        let left = left.unwrap_or(Time::FOREVER);
        self.ready(clock, if clock == Clock::Seconds { left } else { left.max(Clock::TICK) })
    }
}
