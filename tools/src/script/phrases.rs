//! Reads each kind of change from the words after its command.

use abilium::hecs::Entity;
use abilium::{
    Activation, Application, Code, Damage, Impact, Landing, ParameterId, Refusal, Signal, Team,
};

use super::change::Change;
use super::{Fault, Session, Words};

type Read = Result<Change, Fault>;

pub(super) fn relocate(session: &mut Session, words: &mut Words<'_>) -> Read {
    Ok(Change::Move(session.roster.read(words)?, words.position()?))
}

pub(super) fn team(session: &mut Session, words: &mut Words<'_>) -> Read {
    Ok(Change::Team(session.roster.read(words)?, read_team(session, words)?))
}

pub(super) fn set(session: &mut Session, words: &mut Words<'_>) -> Read {
    Ok(Change::Set(session.roster.read(words)?, session.read(words)?, words.number()?))
}

pub(super) fn add(session: &mut Session, words: &mut Words<'_>) -> Read {
    Ok(Change::Add(session.roster.read(words)?, session.read(words)?, words.number()?))
}

pub(super) fn tag(session: &mut Session, words: &mut Words<'_>) -> Read {
    Ok(Change::Tag(session.roster.read(words)?, session.read(words)?))
}

pub(super) fn untag(session: &mut Session, words: &mut Words<'_>) -> Read {
    Ok(Change::Untag(session.roster.read(words)?, session.read(words)?))
}

pub(super) fn grant(session: &mut Session, words: &mut Words<'_>) -> Read {
    Ok(Change::Grant(session.roster.read(words)?, session.read(words)?))
}

pub(super) fn revoke(session: &mut Session, words: &mut Words<'_>) -> Read {
    Ok(Change::Revoke(session.roster.read(words)?, session.read(words)?))
}

pub(super) fn apply(session: &mut Session, words: &mut Words<'_>) -> Read {
    let mut application = Application::of(session.read(words)?);
    words.keyword("to")?;
    let recipient = session.roster.read(words)?;
    if words.takes("from") {
        application = application.by(session.roster.read(words)?);
    }
    for (parameter, value) in parameters(session, words)? {
        application = application.with(parameter, value);
    }
    Ok(Change::Apply(recipient, application))
}

pub(super) fn remove(session: &mut Session, words: &mut Words<'_>) -> Read {
    let effect = session.read(words)?;
    words.keyword("from")?;
    let holder = session.roster.read(words)?;
    let view = session.runtime.view(&session.world);
    let held = view.get(holder).into_iter().flat_map(|holder| holder.effects());
    let mut held = held.filter(|held| held.effect == effect);
    let one = if words.takes("oldest") {
        held.next()
    } else if words.takes("newest") {
        held.last()
    } else {
        None
    };
    Ok(one.map_or(Change::Remove(holder, effect), |one| Change::RemoveOne(holder, one.instance)))
}

pub(super) fn damage(session: &mut Session, words: &mut Words<'_>) -> Read {
    let (recipient, mut damage) = (session.roster.read(words)?, Damage::of(words.number()?));
    if words.takes("as") {
        damage = damage.typed(session.read(words)?);
    }
    if words.takes("from") {
        damage = damage.by(session.roster.read(words)?);
    }
    Ok(Change::Damage(recipient, damage))
}

pub(super) fn kill(session: &mut Session, words: &mut Words<'_>) -> Read {
    let victim = session.roster.read(words)?;
    Ok(Change::Kill(victim, words.clause("by", |words| session.roster.read(words))?))
}

pub(super) fn revive(session: &mut Session, words: &mut Words<'_>) -> Read {
    Ok(Change::Revive(session.roster.read(words)?, words.number()?))
}

pub(super) fn activate(session: &mut Session, words: &mut Words<'_>) -> Read {
    let (source, activation) = session.read_activation(words)?;
    Ok(Change::Activate(source, activation))
}

pub(super) fn release(session: &mut Session, words: &mut Words<'_>) -> Read {
    let source = session.roster.read(words)?;
    let casting = session.runtime.view(&session.world).get(source)?.casting();
    let ability = casting.map(|it| it.ability).or(session.last_queued.get(&source).copied());
    let ability = ability.ok_or(Refusal::from(Code::NotBusy))?;
    Ok(Change::Release(source, session.read_aim(Activation::of(ability), words)?))
}

pub(super) fn signal(session: &mut Session, words: &mut Words<'_>) -> Read {
    let (entity, mut signal) = (session.roster.read(words)?, Signal::of(session.read(words)?));
    if words.takes("by") {
        signal = signal.by(session.roster.read(words)?);
    }
    for (parameter, value) in parameters(session, words)? {
        signal = signal.with(parameter, value);
    }
    Ok(Change::Signal(entity, signal))
}

pub(super) fn cancel(session: &mut Session, words: &mut Words<'_>) -> Read {
    Ok(Change::Cancel(session.roster.read(words)?))
}

pub(super) fn interrupt(session: &mut Session, words: &mut Words<'_>) -> Read {
    Ok(Change::Interrupt(session.roster.read(words)?))
}

pub(super) fn land(session: &mut Session, words: &mut Words<'_>) -> Read {
    let payload = session.payloads.front().ok_or_else(nothing_in_flight)?.clone();
    let impact = if words.takes("on") {
        Impact::from(session.roster.read(words)?)
    } else if words.takes("at") {
        words.position()?.into()
    } else if let Some(target) = payload.target() {
        session.runtime.find(&session.world, target).unwrap_or(Entity::DANGLING).into()
    } else {
        payload.point().ok_or_else(|| words.wanted("`on` or `at`"))?.into()
    };
    let mut landing = Landing::on(impact);
    if words.takes("if") {
        words.keyword("affected")?;
        landing = landing.respecting_affects();
    }
    for (parameter, value) in parameters(session, words)? {
        landing = landing.with(parameter, value);
    }
    Ok(Change::Land(payload, landing))
}

pub(super) fn nothing_in_flight() -> Fault {
    Fault::mistake("no payload is in flight; an ability with `deliver = \"host\"` launches one")
}

pub(super) fn read_team(session: &mut Session, words: &mut Words<'_>) -> Result<Team, Fault> {
    if words.takes("none") {
        return Ok(Team::NONE);
    }
    let name = words.word("a team")?;
    session.teams.entry(Team::named(name)).or_insert_with(|| name.to_owned());
    Ok(Team::named(name))
}

impl Session {
    /// A team as the content or the script spells it.
    pub fn team_name(&self, team: Team) -> &str {
        let from_script = || self.teams.get(&team).map(String::as_str);
        self.catalog.team_name(team).or_else(from_script).unwrap_or("none")
    }

    /// Reads what follows `activate`: the source, and the ability with its aim and parameters.
    ///
    /// # Errors
    /// If a name is unknown or a word is missing.
    pub fn read_activation(
        &mut self,
        words: &mut Words<'_>,
    ) -> Result<(Entity, Activation), Fault> {
        let (source, activation) = (self.roster.read(words)?, Activation::of(self.read(words)?));
        Ok((source, self.read_aim(activation, words)?))
    }

    fn read_aim(
        &mut self,
        mut activation: Activation,
        words: &mut Words<'_>,
    ) -> Result<Activation, Fault> {
        if words.takes("on") {
            let is_miss = self.roster.get("nobody").is_none() && words.takes("nobody");
            activation = if is_miss {
                activation.on_nobody()
            } else {
                activation.on(self.roster.read(words)?)
            };
        }
        if words.takes("at") {
            activation = activation.at(words.position()?);
        }
        if words.takes("among") {
            let mut listed = Vec::new();
            while !words.rest().is_empty() && !words.sees("with") {
                listed.push(self.roster.read(words)?);
            }
            activation = activation.on_each(listed);
        }
        for (parameter, value) in parameters(self, words)? {
            activation = activation.with(parameter, value);
        }
        Ok(activation)
    }
}

/// Reads `with P=V ...`, if it is there.
fn parameters(
    session: &mut Session,
    words: &mut Words<'_>,
) -> Result<Vec<(ParameterId, f64)>, Fault> {
    let (mut given, mut has_more) = (Vec::new(), words.takes("with"));
    while has_more {
        let name = words.word("a parameter")?;
        words.keyword("=")?;
        let value = words.number()?;
        match session.catalog.parameter(name) {
            Ok(parameter) => given.push((parameter, value)),
            Err(unknown) => {
                let hint = unknown.suggestion.map(|meant| format!("; did you mean `{meant}`?"));
                let hint = hint.unwrap_or_default();
                let warning = format!(
                    "the content never mentions parameter `{name}`, so it is ignored{hint}"
                );
                if !session.warnings.contains(&warning) {
                    session.warnings.push(warning);
                }
            }
        }
        has_more = !words.rest().is_empty();
    }
    Ok(given)
}
