//! The commands and the expectation for typed states.

use abilium::hecs::Entity;
use abilium::{Catalog, Code, Refusal, StateName, StateValue, TagId};

use super::change::Change;
use super::comparison::Value;
use super::{Fault, Session, Words};

fn current(session: &Session, entity: Entity, tag: TagId) -> Result<StateValue, Refusal> {
    let view = session.runtime.view(&session.world);
    let state = view.get(entity)?.state(tag).ok_or(Code::UnknownState)?;
    Ok(state.value())
}

pub(super) fn change(session: &mut Session, words: &mut Words<'_>) -> Result<Change, Fault> {
    let (entity, tag) = (session.roster.read(words)?, session.read(words)?);
    let adds = words.takes("add");
    if !adds {
        words.keyword("=")?;
    }
    let value = read_value(session, current(session, entity, tag).ok(), words)?;
    let source = words.clause("by", |words| session.roster.read(words))?;
    let change = if adds { Change::AddToState } else { Change::SetState };
    Ok(change(entity, tag, Box::new(value), source))
}

pub(super) fn reset(session: &mut Session, words: &mut Words<'_>) -> Result<Change, Fault> {
    let entity = session.roster.read(words)?;
    let tag = (!words.rest().is_empty()).then(|| session.read(words)).transpose()?;
    Ok(Change::ResetState(entity, tag))
}

/// A word that is not of the state's type is read as what it looks like, for the runtime to refuse.
fn read_value(
    session: &Session,
    held: Option<StateValue>,
    words: &mut Words<'_>,
) -> Result<StateValue, Fault> {
    match held {
        Some(StateValue::Tag(_)) if words.takes("none") => return Ok(StateValue::Tag(None)),
        Some(StateValue::Tag(_)) => return session.read::<TagId>(words).map(Into::into),
        _ => {}
    }
    let word = words.word("a value")?;
    let typed = (word.to_ascii_lowercase().parse().ok().map(StateValue::Bool))
        .or(word.parse().ok().map(StateValue::Integer))
        .or(super::words::number(word).map(StateValue::Float));
    match typed.filter(|_| !matches!(held, Some(StateValue::Name(_)))) {
        Some(value) => Ok(value),
        None => Ok(StateName::new(word)?.into()),
    }
}

pub(super) fn read(
    session: &Session,
    entity: Entity,
    words: &mut Words<'_>,
) -> Result<Value, Fault> {
    Ok(match current(session, entity, session.read(words)?)? {
        StateValue::Bool(flag) => Value::truth(flag),
        value => {
            value.as_f64().map_or_else(|| Value::Name(session.state_text(value)), Value::Number)
        }
    })
}

impl Session {
    /// A typed state's value as a script writes it.
    pub fn state_text(&self, value: StateValue) -> String {
        state_text(&self.catalog, value)
    }
}

/// A state's value as a script would write it.
pub fn state_text(catalog: &Catalog, value: StateValue) -> String {
    match value {
        StateValue::Bool(flag) => flag.to_string(),
        StateValue::Integer(number) => number.to_string(),
        StateValue::Float(number) => number.to_string(),
        StateValue::Name(name) => name.to_string(),
        StateValue::Tag(Some(tag)) => catalog.name(tag).unwrap_or_default().to_owned(),
        _ => "none".to_owned(),
    }
}
