//! `expect`, and the table of what it can read of an entity.

use abilium::hecs::Entity;
use abilium::{
    AbilityId, ActiveEffect, Activity, AttributeId, Charges, Code, EffectId, EntityView, EventKind,
    Grant, Refusal, Team,
};

use super::comparison::Value;
use super::record::Record;
use super::states::read as state;
use super::{Fault, Session, Words};

type Read = Result<Value, Fault>;

/// Something that `expect E` can read.
pub struct Reading {
    /// How it is written. The third word is its name.
    pub usage: &'static str,
    /// What it reads.
    pub about: &'static str,
    read: fn(&Session, Entity, &mut Words<'_>) -> Read,
}

macro_rules! readings {
    ($($usage:literal $read:ident $about:literal,)*) => {
        /// Everything that `expect E` can read.
        pub const READINGS: &[Reading] = &[$(Reading { usage: $usage, about: $about, read: $read }),*];
    };
}

readings! {
    "expect E base ATTRIBUTE = V" base "An attribute's base.",
    "expect E tag TAG = N" tag "A tag's exact count, without its children.",
    "expect E stacks EFFECT = N" stacks "Stacks, summed over the instances.",
    "expect E instances EFFECT = N" instances "How many instances there are.",
    "expect E paused EFFECT = N" paused "How many instances are paused.",
    "expect E remaining EFFECT = T" remaining "Time left on the longest instance.",
    "expect E shield [EFFECT] = V" shield "What is left of one effect's shields, or of all.",
    "expect E granted ABILITY = true|false" granted "Whether it has the ability.",
    "expect E cooldown ABILITY = T" cooldown "Time left on the ability's own cooldown.",
    "expect E group GROUP = T" group "Time left on a cooldown group.",
    "expect E charges ABILITY = N" charges "Charges in hand.",
    "expect E recharge ABILITY = T" recharge "Time until the next charge; 0 when full.",
    "expect E phase = idle|casting|channeling|dead" phase "What it is doing.",
    "expect E state STATE = V" state "A typed state.",
    "expect E team = TEAM" team "Its team, or `none`.",
    "expect E let NAME = V" last_let "A `let` of the last effect or pulse on it that has one by this name.",
    "expect E events KIND = N" events "How many such events it has had.",
}

impl Reading {
    /// The word after the entity.
    pub fn name(&self) -> &'static str {
        self.usage.split(' ').nth(2).unwrap_or_default()
    }
}

pub(super) fn expect(session: &mut Session, words: &mut Words<'_>) -> Result<(), Fault> {
    let is_entity = |name| session.roster.get(name).is_some();
    let first = words.word("an entity, `events` or `payloads`")?;
    let value = if let Some((name, attribute)) = first.split_once('.') {
        words.written_as("expect E.ATTRIBUTE = V");
        let (entity, attribute) = (session.roster.require(name)?, session.catalog.id(attribute)?);
        attribute_of(session, entity, attribute, |entity, attribute| entity.value(attribute))?
    } else if is_entity(first) && READINGS.iter().any(|it| words.sees(it.name())) {
        of_entity(session, first, words)?
    } else if first.eq_ignore_ascii_case("events") {
        words.written_as("expect events KIND = N");
        Value::Number(session.record.total(read_kind(words)?) as f64)
    } else if first.eq_ignore_ascii_case("payloads") {
        words.written_as("expect payloads = N");
        Value::Number(session.payloads.len() as f64)
    } else {
        of_entity(session, first, words)?
    };
    value.check(words)
}

/// The kinds of event that the expectations on a line need to have been counted.
pub(super) fn kinds_needed(words: &[&str]) -> impl Iterator<Item = EventKind> {
    words.windows(2).flat_map(|pair| {
        let counted =
            EventKind::from_name(pair[1]).filter(|_| pair[0].eq_ignore_ascii_case("events"));
        let for_lets =
            Record::WITH_LETS.into_iter().filter(|_| pair[0].eq_ignore_ascii_case("let"));
        counted.into_iter().chain(for_lets)
    })
}

fn of_entity(session: &Session, name: &str, words: &mut Words<'_>) -> Read {
    let entity = session.roster.require(name)?;
    let name = words.word("what to read")?;
    let reading = READINGS.iter().find(|reading| reading.name().eq_ignore_ascii_case(name));
    let reading = reading
        .ok_or_else(|| Fault::unknown("expectation", name, READINGS.iter().map(Reading::name)))?;
    words.written_as(reading.usage);
    (reading.read)(session, entity, words)
}

fn look<T>(
    session: &Session,
    entity: Entity,
    at: impl FnOnce(EntityView<'_>) -> T,
) -> Result<T, Fault> {
    Ok(at(session.runtime.view(&session.world).get(entity)?))
}

fn attribute_of(
    session: &Session,
    entity: Entity,
    attribute: AttributeId,
    read: fn(EntityView<'_>, AttributeId) -> Option<f64>,
) -> Read {
    let value = look(session, entity, |entity| read(entity, attribute))?;
    Ok(Value::Number(value.ok_or(Refusal::from(Code::MissingFragment))?))
}

fn base(session: &Session, entity: Entity, words: &mut Words<'_>) -> Read {
    attribute_of(session, entity, session.read(words)?, |entity, attribute| entity.base(attribute))
}

fn tag(session: &Session, entity: Entity, words: &mut Words<'_>) -> Read {
    let tag = session.read(words)?;
    look(session, entity, |entity| Value::Number(entity.tag_count(tag).into()))
}

/// Adds up `part` over the instances of one effect, or of all.
fn sum(
    session: &Session,
    entity: Entity,
    effect: Option<EffectId>,
    part: fn(ActiveEffect) -> f64,
) -> Read {
    let is_meant = |held: &ActiveEffect| effect.is_none_or(|effect| effect == held.effect);
    look(session, entity, |entity| Value::Number(entity.effects().filter(is_meant).map(part).sum()))
}

fn stacks(session: &Session, entity: Entity, words: &mut Words<'_>) -> Read {
    let effect = session.read(words)?;
    look(session, entity, |entity| Value::Number(entity.stacks(effect).into()))
}

fn instances(session: &Session, entity: Entity, words: &mut Words<'_>) -> Read {
    sum(session, entity, Some(session.read(words)?), |_| 1.0)
}

fn paused(session: &Session, entity: Entity, words: &mut Words<'_>) -> Read {
    sum(session, entity, Some(session.read(words)?), |held| held.is_paused.into())
}

fn shield(session: &Session, entity: Entity, words: &mut Words<'_>) -> Read {
    let is_sign = |word: &&str| word.starts_with(['=', '<', '>', '!']);
    let names_none = words.sees("between") || words.rest().first().is_none_or(is_sign);
    let effect = if names_none { None } else { Some(session.read(words)?) };
    sum(session, entity, effect, |held| held.shield.unwrap_or(0.0))
}

fn remaining(session: &Session, entity: Entity, words: &mut Words<'_>) -> Read {
    let effect = session.read(words)?;
    look(session, entity, |entity| Value::Number(entity.remaining(effect).seconds()))
}

fn granted(session: &Session, entity: Entity, words: &mut Words<'_>) -> Read {
    let ability = session.read(words)?;
    look(session, entity, |entity| Value::truth(entity.grant(ability).is_some()))
}

fn grant_of(session: &Session, entity: Entity, words: &mut Words<'_>) -> Result<Grant, Fault> {
    let ability: AbilityId = session.read(words)?;
    let grant = look(session, entity, |entity| entity.grant(ability))?;
    Ok(grant.ok_or(Refusal::from(Code::NotGranted))?)
}

fn charges_of(session: &Session, entity: Entity, words: &mut Words<'_>) -> Result<Charges, Fault> {
    let charges = grant_of(session, entity, words)?.charges;
    charges.ok_or_else(|| Fault::mistake("the ability has no `charges`"))
}

fn cooldown(session: &Session, entity: Entity, words: &mut Words<'_>) -> Read {
    Ok(Value::Number(grant_of(session, entity, words)?.cooldown.seconds()))
}

fn charges(session: &Session, entity: Entity, words: &mut Words<'_>) -> Read {
    Ok(Value::Number(charges_of(session, entity, words)?.held.into()))
}

fn recharge(session: &Session, entity: Entity, words: &mut Words<'_>) -> Read {
    Ok(Value::Number(charges_of(session, entity, words)?.recharge.seconds()))
}

fn group(session: &Session, entity: Entity, words: &mut Words<'_>) -> Read {
    let group = session.read(words)?;
    look(session, entity, |entity| Value::Number(entity.group_cooldown(group).seconds()))
}

/// An activity as a script spells it.
pub fn phase_name(activity: Activity) -> &'static str {
    match activity {
        Activity::Casting => "casting",
        Activity::Channeling => "channeling",
        Activity::Dead => "dead",
        _ => "idle",
    }
}

fn phase(session: &Session, entity: Entity, _: &mut Words<'_>) -> Read {
    let phases = &["idle", "casting", "channeling", "dead"];
    look(session, entity, |entity| Value::Choice(phase_name(entity.activity()), phases))
}

fn team(session: &Session, entity: Entity, _: &mut Words<'_>) -> Read {
    let team: Team = look(session, entity, |entity| entity.team())?;
    Ok(Value::Name(session.team_name(team).to_owned()))
}

fn last_let(session: &Session, entity: Entity, words: &mut Words<'_>) -> Read {
    let name = words.word("the name of a `let`")?;
    let unseen =
        || Fault::mistake(format!("no effect on this entity has had a `let` named `{name}`"));
    session.record.last_let(entity, name).map(Value::Number).ok_or_else(unseen)
}

fn events(session: &Session, entity: Entity, words: &mut Words<'_>) -> Read {
    Ok(Value::Number(session.record.of(entity, read_kind(words)?) as f64))
}

fn read_kind(words: &mut Words<'_>) -> Result<EventKind, Fault> {
    let (name, known) = (words.word("a kind of event")?, EventKind::ALL.iter().map(|it| it.name()));
    EventKind::from_name(name).ok_or_else(|| Fault::unknown("kind of event", name, known))
}
