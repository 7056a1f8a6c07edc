//! Writing down what the runtime answers, for a driver that keeps a transcript.

use std::fmt::Debug;

use abilium::{Outcome, Refusal};

use super::Driver;
use crate::Transcript;
use crate::operation::Operation;

impl Driver {
    pub fn start_transcript(&mut self) {
        self.transcript = Some(Transcript::default());
    }

    pub fn save_bytes(&mut self) -> Vec<u8> {
        self.runtime.save(&mut self.world).expect("the save failed").to_bytes()
    }

    pub fn into_transcript(self) -> Transcript {
        self.transcript.unwrap_or_default()
    }

    /// Performs the operation, and takes its events.
    pub fn transcribe(&mut self, operation: &Operation) {
        self.write("do", operation);
        _ = self.perform(operation);
        self.transcribe_events();
    }

    pub fn transcribe_state(&mut self) {
        if let Some(transcript) = &mut self.transcript {
            transcript.state(&self.runtime, &self.world);
        }
    }

    pub(super) fn transcribe_events(&mut self) {
        if let Some(transcript) = &mut self.transcript {
            self.runtime.drain_events().for_each(|event| transcript.event(&event));
        }
    }

    pub(super) fn write(&mut self, label: &str, value: impl Debug) {
        self.transcript.iter_mut().for_each(|transcript| transcript.line(label, &value));
    }

    /// Writes what a call returned. A refusal is written once the operation is over.
    pub(super) fn write_value(&mut self, value: impl Debug) {
        self.write("returned", value);
    }

    pub(super) fn write_outcome(
        &mut self,
        result: Result<Outcome, Refusal>,
    ) -> Result<(), Refusal> {
        self.transcript.iter_mut().for_each(|transcript| transcript.outcome(&result));
        result.map(drop)
    }
}
