//! The commands that return to an earlier moment.

use std::mem::replace;

use abilium::Runtime;
use abilium::hecs::World;

use super::saved::Saved;
use super::{Fault, Session, Words};

impl Session {
    /// Carries on in a new runtime and world.
    pub(super) fn move_to(&mut self, home: (Runtime, World)) {
        self.homes.latest += 1;
        self.enter(self.homes.latest, home);
    }

    fn enter(&mut self, number: u64, (runtime, world): (Runtime, World)) {
        let old = (replace(&mut self.runtime, runtime), replace(&mut self.world, world));
        self.homes.retired.insert(replace(&mut self.homes.current, number), old);
        self.homes.retired.retain(|home, _| self.saved.values().any(|it| it.home == *home));
        self.runtime.subscribe(&self.subscribed);
        // One of the two may have been patched.
        self.catalog = self.runtime.catalog().clone();
    }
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
    let home = session.homes.current;
    session.saved.insert(name, Saved { checkpoint, roster, payloads, home });
    Ok(())
}

pub(super) fn rewind(session: &mut Session, words: &mut Words<'_>) -> Result<(), Fault> {
    let name = read_name(words)?;
    let number = session.saved.get(&name).map(|saved| saved.home);
    let number = number.ok_or_else(|| Fault::mistake("`rewind` needs a `checkpoint` before it"))?;
    if let Some(home) = session.homes.retired.remove(&number) {
        session.enter(number, home);
    }
    let saved = &session.saved[&name];
    session.runtime.rewind(&mut session.world, &saved.checkpoint)?;
    session.payloads.clone_from(&saved.payloads);
    session.record.rebind(&session.roster.return_to(&saved.roster));
    Ok(())
}
