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

pub(super) fn checkpoint(session: &mut Session, words: &mut Words<'_>) -> Result<(), Fault> {
    words.end()?;
    let checkpoint = session.runtime.checkpoint(&mut session.world)?;
    let (roster, payloads) = (session.roster.clone(), session.payloads.clone());
    session.saved = Some(Saved { checkpoint, roster, payloads });
    Ok(())
}

pub(super) fn rewind(session: &mut Session, words: &mut Words<'_>) -> Result<(), Fault> {
    words.end()?;
    let saved = session.saved.as_ref();
    let saved = saved.ok_or_else(|| Fault::mistake("`rewind` needs a `checkpoint` before it"))?;
    session.runtime.rewind(&mut session.world, &saved.checkpoint)?;
    session.payloads.clone_from(&saved.payloads);
    session.record.rebind(&session.roster.return_to(&saved.roster));
    Ok(())
}
