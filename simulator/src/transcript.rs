//! All that a host can see of a run, as text, and its digest.
//!
//! `Debug` shows every field, and floats so that they read back exactly. Nothing here depends on
//! how the runtime stores its state, so a digest outlives changes to the state hash.

use std::fmt::{Debug, Write};

use abilium::hecs::World;
use abilium::{EntityView, Event, Outcome, ParameterId, Refusal, Runtime};

/// What can follow a number in `Debug` text.
const ZERO_ENDINGS: [char; 4] = [',', ' ', ')', ']'];

/// One line for each result, event and entity, in the order that they were seen.
#[derive(Debug, Default)]
pub struct Transcript(String);

impl Transcript {
    pub fn line(&mut self, label: &str, value: impl Debug) {
        let text = format!("{value:?}");
        // No rule can tell -0 from 0, so the runtime may store either.
        let text = ZERO_ENDINGS
            .iter()
            .fold(text, |text, end| text.replace(&format!("-0.0{end}"), &format!("0.0{end}")));
        writeln!(self.0, "{label} {text}").expect("a string takes any text");
    }

    pub fn event(&mut self, event: &Event) {
        self.line("event", event);
    }

    pub fn outcome(&mut self, result: &Result<Outcome, Refusal>) {
        let parts = result.as_ref().map(|it| (it.progress(), it.instances(), it.cleansed()));
        self.line("outcome", parts);
    }

    /// The clock, and every entity in the order of their stable ids.
    pub fn state(&mut self, runtime: &Runtime, world: &World) {
        self.line("clock", (runtime.steps(), runtime.now().ticks()));
        let view = runtime.view(world);
        let mut entities: Vec<_> = view.iter().collect();
        entities.sort_unstable_by_key(|entity| entity.id());
        let parameters: Vec<_> = runtime.catalog().ids().collect();
        entities.into_iter().for_each(|entity| self.entity(entity, &parameters));
    }

    fn entity(&mut self, entity: EntityView<'_>, parameters: &[ParameterId]) {
        self.line("entity", (entity.entity(), entity.inspect()));
        if entity.is_backlogged() {
            self.line("backlogged", entity.id());
        }
        for held in entity.effects() {
            for &name in parameters {
                if let Some(value) = entity.parameter(held.instance, name) {
                    self.line("parameter", (held.instance, name, value));
                }
            }
        }
    }

    pub fn text(&self) -> &str {
        &self.0
    }

    /// Sixteen hexadecimal digits.
    pub fn digest(&self) -> String {
        format!("{:016x}", xxhash_rust::xxh3::xxh3_64(self.0.as_bytes()))
    }
}
