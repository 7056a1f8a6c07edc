//! `why` and `explain`: what an activation would do, and how what has happened came about.

use abilium::explain::{Explained, Explanation};
use abilium::hecs::Entity;
use abilium::{About, Code, Refusal, Subject};
use abilium_tools::script::wording::{Names, figures, span};
use abilium_tools::script::{Fault, Session, Words, narration};

/// How many explanations `explain` shows.
const LATEST: usize = 5;

pub(super) fn explain_latest(
    session: &Session,
    words: &mut Words<'_>,
) -> Result<Vec<String>, Fault> {
    let entity = session.roster().read(words)?;
    words.end()?;
    let concerns = |it: &&Explanation| match it.what {
        Explained::Hit { source, .. } | Explained::Heal { source, .. }
            if source == Some(entity) =>
        {
            true
        }
        _ => it.entity == entity,
    };
    let latest: Vec<_> =
        session.runtime().explanations().rev().filter(concerns).take(LATEST).collect();
    if latest.is_empty() {
        return Ok(vec![format!(
            "{} has had no hit, heal or silent trigger lately",
            Names(session).entity(entity)
        )]);
    }
    Ok(narration::of_explanations(session, latest.into_iter().rev()))
}

pub(super) fn why(session: &mut Session, words: &mut Words<'_>) -> Result<Vec<String>, Fault> {
    let (source, activation) = session.read_activation(words)?;
    words.end()?;
    let (ability, target) = (activation.ability(), activation.target());
    let gates = session.runtime().view(session.world()).can_activate(source, activation.clone());
    let preview = gates.and_then(|()| session.preview(source, &activation));
    let names = Names(session);
    let (who, what) = (names.entity(source), names.of(ability));
    Ok(match preview {
        Ok(preview) => {
            let events = preview.events();
            let mut lines = vec![format!("{who} can use {what}")];
            lines.extend(narration::of_all(session, events, events.len() as u64));
            if !preview.explanations().is_empty() {
                lines.push("in detail:".to_owned());
                lines.extend(narration::of_explanations(session, preview.explanations().iter()));
            }
            lines
        }
        Err(refusal) => vec![
            format!("{who} cannot use {what}: {}", refusal.code),
            format!("  {}", explain(names, &refusal, source, target)),
        ],
    })
}

fn explain(names: Names<'_>, refusal: &Refusal, source: Entity, target: Option<Entity>) -> String {
    let party = if refusal.subject == Some(Subject::Target) { target } else { Some(source) };
    let who = party.map_or("the point", |entity| names.entity(entity));
    let about = match refusal.about {
        Some(About::Attribute(id)) => names.of(id),
        Some(About::Tag(id)) => names.of(id),
        Some(About::Group(id)) => names.of(id),
        Some(About::Parameter(id)) => names.of(id),
        Some(About::Ability(id)) => names.of(id),
        _ => "",
    };
    let [observed, required] =
        figures([refusal.observed, refusal.required].map(|it| it.unwrap_or(0.0)));
    let wait = span(refusal.remaining.unwrap_or_default());
    let team = |entity: Option<Entity>| {
        let view = names.0.runtime().view(names.0.world());
        let team = entity.and_then(|entity| Some(view.get(entity).ok()?.team()));
        names.0.team_name(team.unwrap_or_default())
    };
    match refusal.code {
        _ if refusal.effect.is_some() => {
            let details = names.0.runtime().catalog().describe(refusal);
            format!("the gates pass, but {who} refuses an effect: {details}")
        }
        Code::InvalidTarget if target == Some(source) => "it does not have `allow_self`".to_owned(),
        Code::InvalidEntity | Code::InvalidTarget => format!("{who} is gone"),
        Code::Dead => format!("{who} is dead"),
        Code::NotGranted => format!("{who} does not have {about}"),
        Code::Busy => format!("{who} is busy with {about} for another {wait}"),
        Code::TargetRequired => "it needs a target: add `on E`".to_owned(),
        Code::OutOfRange => format!("{who} is {observed} away, and the range is {required}"),
        Code::WrongTeam => format!("the teams are {} and {}", team(Some(source)), team(target)),
        Code::MissingTag => format!("{who} does not hold {about}"),
        Code::BlockedByTag => format!("{who} holds {about}"),
        Code::OnCooldown => format!("{about} is ready in {wait}"),
        Code::OnGroupCooldown => format!("group {about} is ready in {wait}"),
        Code::NoCharges => format!("the next charge comes in {wait}"),
        Code::RequirementNotMet => {
            let entry = refusal.index.unwrap_or(0);
            let subject =
                if about.is_empty() { String::new() } else { format!(", on {who}.{about},") };
            format!("requires[{entry}]{subject} compares {observed} with {required}")
        }
        Code::CannotAfford => {
            format!("it costs {required} {about}, and {who} can spend {observed}")
        }
        Code::MissingParameter => format!("it reads a parameter: add `with {about}=V`"),
        _ => names.0.runtime().catalog().describe(refusal),
    }
}
