//! Checkpoints, rewinds and reloads.

use std::collections::VecDeque;

use abilium::{Checkpoint, Happening, Payload, Refusal};

use super::{Driver, Roster};

/// A checkpoint, with the host's own state at that moment.
pub struct Saved {
    checkpoint: Checkpoint,
    roster: Roster,
    payloads: VecDeque<Payload>,
}

impl Driver {
    pub(super) fn checkpoint(&mut self, slot: usize) -> Result<(), Refusal> {
        let checkpoint = self.runtime.checkpoint(&mut self.world)?;
        let (roster, payloads) = (self.roster.clone(), self.payloads.clone());
        self.saved.insert(slot, Saved { checkpoint, roster, payloads });
        Ok(())
    }

    pub(super) fn rewind(&mut self, slot: usize) -> Result<(), Refusal> {
        let saved = &self.saved[&slot];
        self.runtime.rewind(&mut self.world, &saved.checkpoint)?;
        (self.roster, self.payloads) = (saved.roster.clone(), saved.payloads.clone());
        for event in self.runtime.drain_events() {
            // The runtime may only now have noticed that a caster was despawned.
            assert!(
                matches!(event.what, Happening::AbilityEnded { .. }),
                "a rewind made {event:?}"
            );
        }
        Ok(())
    }

    pub(super) fn reload(&mut self) -> Result<(), Refusal> {
        unreachable!("it is never performed")
    }
}
