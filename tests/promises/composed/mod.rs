//! Content that is composed of entries, triggers and intercepts keeps the promises of any other.

mod determinism;
mod refusals;

use abilium::hecs::Entity;
use abilium::{Application, Refusal, Runtime, RuntimeBuilder};

use crate::arena::catalog;
use crate::rig::Rig;

fn builder() -> RuntimeBuilder {
    Runtime::builder(catalog(include_str!("pack.toml")))
}

fn give(rig: &mut Rig, effect: &str, (from, to): (Entity, Entity)) -> Result<(), Refusal> {
    let application = Application::of(rig.id(effect)).by(from);
    rig.edit().apply(to, application).map(drop)
}
