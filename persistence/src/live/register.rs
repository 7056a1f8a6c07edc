//! Placed entities that are spawned while something is held for their ids.

use abilium_core::{Refusal, StableId};
use hecs::{Entity, World};

use super::Owner;
use super::characters::wake_character;
use super::recipient::DueRecords;
use super::records::restore_records;
use crate::world::{Held, Kept};

/// Has `attach` give a placed entity its template, and then gives it what is held for its id.
#[cold]
pub fn register<R: Owner>(
    runtime: &mut R,
    world: &mut World,
    (entity, id): (Entity, StableId),
    attach: impl FnOnce(&mut R, &mut World) -> Result<(), Refusal>,
) -> Result<(), Refusal> {
    let held = runtime.parts().streaming.ledger.held.get(id);
    let record = |(region, held): (_, &Held)| Some((region, held.record()?.clone()));
    let Some((region, Kept { batch, index, timing })) = held.and_then(record) else {
        attach(runtime, world)?;
        let store = &mut runtime.parts().population.store(world);
        wake_character(runtime, store, entity, id);
        return Ok(());
    };
    // What the template starts with is about to be replaced, so it is no news.
    runtime.silently(|runtime| attach(runtime, world))?;
    restore_records(runtime, world, &[DueRecords { region, timing, batch, indexes: vec![index] }]);
    Ok(())
}
