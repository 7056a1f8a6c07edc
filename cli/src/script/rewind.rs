//! The commands that return to an earlier moment.

use std::collections::VecDeque;

use abilium::{Checkpoint, Payload};

use super::{Fault, Roster, Session, Words};

/// A checkpoint, with what the script knew at the time.
pub(super) struct Saved {
    checkpoint: Checkpoint,
    roster: Roster,
    payloads: VecDeque<Payload>,
}

const MOST_CHECKPOINTS: usize = 64;

fn read_name(words: &mut Words<'_>) -> Result<String, Fault> {
    let name = if words.rest().is_empty() { "" } else { words.word("a name")? };
    words.end()?;
    Ok(name.to_ascii_lowercase())
}

pub(super) fn checkpoint(session: &mut Session, words: &mut Words<'_>) -> Result<(), Fault> {
    let name = read_name(words)?;
    if session.saved.len() == MOST_CHECKPOINTS && !session.saved.contains_key(&name) {
        return Err(Fault::mistake(format!("the limit is {MOST_CHECKPOINTS} checkpoints")));
    }
    let checkpoint = session.runtime.checkpoint(&mut session.world)?;
    let (roster, payloads) = (session.roster.clone(), session.payloads.clone());
    session.saved.insert(name, Saved { checkpoint, roster, payloads });
    Ok(())
}

pub(super) fn rewind(session: &mut Session, words: &mut Words<'_>) -> Result<(), Fault> {
    let saved = session.saved.get(&read_name(words)?);
    let saved = saved.ok_or_else(|| Fault::mistake("`rewind` needs a `checkpoint` before it"))?;
    session.runtime.rewind(&mut session.world, &saved.checkpoint)?;
    session.payloads.clone_from(&saved.payloads);
    session.record.rebind(&session.roster.return_to(&saved.roster));
    Ok(())
}
