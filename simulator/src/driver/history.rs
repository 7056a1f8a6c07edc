//! Checkpoints, rewinds and reloads.

use abilium::Refusal;

use super::Driver;

pub type Saved = ();

impl Driver {
    pub(super) fn checkpoint(&mut self) -> Result<(), Refusal> {
        unreachable!("it is never performed")
    }

    pub(super) fn rewind(&mut self) -> Result<(), Refusal> {
        unreachable!("it is never performed")
    }

    pub(super) fn reload(&mut self) -> Result<(), Refusal> {
        unreachable!("it is never performed")
    }
}
