//! The command that takes the world through a save.

use abilium::hecs::World;
use abilium::{SaveError, Time, WorldSave};

use super::{Fault, Session, Words};

/// How far the new runtime's clock is from the old one's. It is no multiple of any usual period.
const SKEW: Time = Time::from_millis(1_000_003);

pub(super) fn reload(session: &mut Session, words: &mut Words<'_>) -> Result<(), Fault> {
    words.end()?;
    session.allowance.book(1)?;
    let failed = |error: SaveError| Fault::mistake(format!("the reload failed: {error}"));
    let save = session.runtime.save(&mut session.world).map_err(failed)?;
    let left_out = save.report().commands_left_out;
    let save = WorldSave::from_bytes(&save.to_bytes()).map_err(failed)?;

    let now = session.runtime.now();
    let mut runtime = session.fresh_runtime(if now < SKEW { now + SKEW } else { now - SKEW })?;
    let mut world = World::new();
    let report = runtime.load(&mut world, &save).map_err(failed)?;
    if report.failures().next().is_some() {
        return Err(Fault::mistake(format!("the reload failed: {report}")));
    }
    if left_out > 0 {
        session.warnings.push(format!("a save holds no queued commands; {left_out} were dropped"));
    }
    session.collect();
    session.move_to((runtime, world));
    session.rebind();
    Ok(())
}
