//! Checkpoints, rewinds and reloads.

use std::collections::VecDeque;

use abilium::hecs::Entity;
use abilium::{Checkpoint, Happening, Payload, Refusal, Time, WorldSave};

use super::{Driver, Roster, build};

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
            self.transcript.iter_mut().for_each(|transcript| transcript.event(&event));
            // The runtime may only now have noticed that a caster was despawned.
            assert!(
                matches!(event.what, Happening::AbilityEnded { .. }),
                "a rewind made {event:?}"
            );
        }
        Ok(())
    }

    pub(super) fn reload(&mut self) -> Result<(), Refusal> {
        let bytes = self.save_bytes();
        let save = WorldSave::from_bytes(&bytes).expect("the save cannot be read");
        self.transcribe_events();
        // A clock that differs, earlier as often as later.
        let start = Time::from_ticks((self.runtime.now().ticks() * 7 + 13) % 20_000_000_000);
        self.runtime = build(self.runtime.catalog(), &self.options, start);
        (self.world, self.saved) = Default::default();
        self.load(&save);
        Ok(())
    }

    pub(super) fn load(&mut self, save: &WorldSave) {
        let report = self.runtime.load(&mut self.world, save).expect("the load failed");
        assert_eq!(report.failures().next().map(|record| record.messages()), None);
        for (entity, id) in self.roster.values_mut() {
            *entity = self.runtime.find(&self.world, *id).unwrap_or(Entity::DANGLING);
        }
        let names: Vec<_> = self.roster.keys().copied().collect();
        names.into_iter().for_each(|name| self.listen_to(name));
    }
}
