//! The commands that choose how the runtime is built.

use super::builder::Setup;
use super::{Fault, Session, Words};

/// The runtime's defaults. A script may only lower them, so that its cost stays bounded.
const INSTANTS: u32 = 4096;
const COMMANDS: u32 = 65_536;

pub(super) fn seed(session: &mut Session, words: &mut Words<'_>) -> Result<(), Fault> {
    let setup = Setup { seed: words.count()?, ..session.setup };
    words.end()?;
    rebuild(session, "seed", setup)
}

pub(super) fn limit(session: &mut Session, words: &mut Words<'_>) -> Result<(), Fault> {
    let mut setup = session.setup;
    let (limit, most) = if words.takes("instants") {
        (&mut setup.instants, INSTANTS)
    } else if words.takes("queues") {
        (&mut setup.commands, COMMANDS)
    } else {
        return Err(words.wanted("`instants` or `queues`"));
    };
    let in_range = |word: &str| word.parse().ok().filter(|count| (1..=most).contains(count));
    *limit = Some(words.read(&format!("a count from 1 to {most}"), in_range)?);
    words.end()?;
    rebuild(session, "limit", setup)
}

fn rebuild(session: &mut Session, verb: &str, setup: Setup) -> Result<(), Fault> {
    if session.roster.names().len() > 0 {
        return Err(Fault::mistake(format!("`{verb}` must come before the first `spawn`")));
    }
    session.setup = setup;
    session.runtime = session.fresh_runtime(session.runtime.now())?;
    session.rebind();
    Ok(())
}
