//! The commands that cannot be queued: making entities and passing time.

use abilium::{Code, Refusal, Spawn, Time};

use super::phrases::{nothing_in_flight, read_team};
use super::{Fault, Session, Words};

pub(super) fn spawn(session: &mut Session, words: &mut Words<'_>) -> Result<(), Fault> {
    let name = words.word("a name")?;
    check_name(session, name)?;
    let mut spawn = Spawn::of(session.read(words)?);
    if words.takes("at") {
        spawn = spawn.at(words.position()?);
    }
    if words.takes("team") {
        spawn = spawn.team(read_team(session, words)?);
    }
    words.end()?;
    let entity = session.runtime.spawn(&mut session.world, spawn)?;
    let id = session.runtime.view(&session.world).get(entity)?.id();
    session.roster.enrol(name, entity, id);
    Ok(())
}

fn check_name(session: &Session, name: &str) -> Result<(), Fault> {
    let most = session.options.max_entities;
    let objection = match session.roster.get(name) {
        Some(entity) if session.world.contains(entity) => "it is taken".to_owned(),
        None if session.roster.names().len() >= most => format!("the limit is {most} names"),
        _ if name.is_empty() || name.contains('.') => "a name is a word with no dot".to_owned(),
        _ => return Ok(()),
    };
    Err(Fault::mistake(format!("cannot name an entity `{name}`: {objection}")))
}

pub(super) fn despawn(session: &mut Session, words: &mut Words<'_>) -> Result<(), Fault> {
    let entity = session.roster.read(words)?;
    words.end()?;
    session.world.despawn(entity).map_err(|_| Refusal::from(Code::InvalidEntity))?;
    // The runtime notices a despawn when it is next opened. Its events belong to this line.
    session.runtime.edit(&mut session.world);
    Ok(())
}

pub(super) fn miss(session: &mut Session, words: &mut Words<'_>) -> Result<(), Fault> {
    words.end()?;
    session.payloads.pop_front().map(drop).ok_or_else(nothing_in_flight)
}

pub(super) fn advance(session: &mut Session, words: &mut Words<'_>) -> Result<(), Fault> {
    let (total, stride) = (words.time()?, words.clause("by", Words::time)?);
    words.end()?;
    if stride.is_some_and(|stride| stride <= Time::ZERO) {
        return Err(Fault::mistake("a step must be longer than 0"));
    }
    // A span that the runtime would refuse goes to it whole, so that no time passes.
    let can_pass = total > Time::ZERO && session.runtime.now() + total <= Time::LONGEST;
    let Some(stride) = stride.filter(|_| can_pass) else {
        session.allowance.book(1)?;
        return Ok(session.runtime.step(&mut session.world, total)?);
    };
    session.allowance.book(total.ticks().unsigned_abs().div_ceil(stride.ticks().unsigned_abs()))?;
    let mut left = total;
    while left > Time::ZERO {
        session.allowance.check_clock()?;
        session.runtime.step(&mut session.world, stride.min(left))?;
        session.collect();
        left -= stride;
    }
    Ok(())
}
