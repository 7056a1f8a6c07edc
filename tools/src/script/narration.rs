//! Events in words.

use abilium::explain::Explanation;
use abilium::{Ending, Event, Happening, Lets, Refusal};

use super::Session;

use super::wording::{Names, figure, figures, span};
use crate::explanation::Naming;

const MOST_LINES: usize = 40;

/// The first of `count` events, one to a line.
pub fn of_all(session: &Session, events: &[Event], count: u64) -> Vec<String> {
    let mut lines: Vec<String> =
        events.iter().take(MOST_LINES).map(|it| format!("  {}", line(session, it))).collect();
    let rest = count.saturating_sub(lines.len() as u64);
    lines.extend((rest > 0).then(|| format!("  and {rest} more")));
    lines
}

pub fn line(session: &Session, event: &Event) -> String {
    let names = Names(session);
    let entity = &|it| names.entity(it).to_owned();
    let deed = deed(Naming { catalog: session.runtime().catalog(), entity }, event.what);
    format!("[{}] {} {deed}", span(event.time), names.entity(event.entity))
}

/// Each explanation's headline with its details under it, for as many as fit on a screen.
pub fn of_explanations<'e>(
    session: &Session,
    explanations: impl Iterator<Item = &'e Explanation>,
) -> Vec<String> {
    let naming = Naming {
        catalog: session.runtime().catalog(),
        entity: &|it| Names(session).entity(it).to_owned(),
    };
    let (mut lines, mut explanations) = (Vec::new(), explanations);
    while lines.len() < MOST_LINES
        && let Some(explanation) = explanations.next()
    {
        let account = naming.account(explanation);
        lines.push(format!("  [{}] {}", span(explanation.time), account.headline));
        lines.extend(account.details().iter().map(|line| format!("      {line}")));
    }
    lines.extend(
        Some(explanations.count())
            .filter(|rest| *rest > 0)
            .map(|rest| format!("  and {rest} more")),
    );
    lines
}

/// What follows the name of an event's entity.
pub fn deed(names: Naming<'_>, what: Happening) -> String {
    let catalog = names.catalog;
    let party = |word, entity| names.party(word, entity);
    let why = |refusal: Refusal| catalog.describe(&refusal);
    match what {
        Happening::AttributeChanged { attribute, old, new, .. } => {
            let [old, new] = figures([old, new]);
            format!("{} {old} -> {new}", names.of(attribute))
        }
        Happening::TagChanged { tag, old, new, .. } => {
            format!("{} x{old} -> x{new}", names.of(tag))
        }
        Happening::Applied { effect, source, stacks, lets, .. } => {
            let stacks = if stacks > 1 { format!(" x{stacks}") } else { String::new() };
            let lets = values(catalog.let_names(effect), &lets);
            format!("receives {}{stacks}{}{lets}", names.of(effect), party("from", source))
        }
        Happening::Removed { effect, reason, .. } => {
            format!("loses {}: {}", names.of(effect), format!("{reason:?}").to_lowercase())
        }
        Happening::PauseChanged { effect, is_paused, .. } => {
            format!("has {} {}", names.of(effect), if is_paused { "paused" } else { "resumed" })
        }
        Happening::Pulsed { effect, lets, .. } => {
            format!(
                "gets a pulse of {}{}",
                names.of(effect),
                values(catalog.pulse_let_names(effect), &lets)
            )
        }
        Happening::PulseRefused { effect, refusal, .. } => {
            format!("refuses a pulse of {}: {}", names.of(effect), why(refusal))
        }
        Happening::Resisted { ability, refusal, .. } => {
            format!("resists {}: {}", catalog.name(ability).unwrap_or("an effect"), why(refusal))
        }
        Happening::ReactionRefused { effect, refusal, .. } => {
            format!("cannot react with {}: {}", names.of(effect), why(refusal))
        }
        Happening::Damaged { source, damage_type, amount, .. } => {
            let kind = damage_type.map(|id| format!(" {}", names.of(id))).unwrap_or_default();
            format!("takes {}{kind} damage{}", figure(amount), party("from", source))
        }
        Happening::Healed { source, amount, .. } => {
            format!("is healed for {}{}", figure(amount), party("by", source))
        }
        Happening::Died { killer, .. } => format!("dies{}", party("at the hands of", killer)),
        Happening::Revived { .. } => "is revived".to_owned(),
        Happening::Granted { ability, .. } => format!("gains {}", names.of(ability)),
        Happening::Revoked { ability, .. } => format!("loses {}", names.of(ability)),
        Happening::AbilityStarted { ability, target, .. } => {
            format!("begins {}{}", names.of(ability), party("on", target))
        }
        Happening::Activated { ability, target, .. } => {
            format!("uses {}{}", names.of(ability), party("on", target))
        }
        Happening::ChannelPulsed { ability, pulse, .. } => {
            format!("channels pulse {pulse} of {}", names.of(ability))
        }
        Happening::AbilityEnded { ability, ending: Ending::Failed(refusal), .. } => {
            format!("ends {}: refused with {}", names.of(ability), why(refusal))
        }
        Happening::AbilityEnded { ability, ending, .. } => {
            format!("ends {}: {}", names.of(ability), format!("{ending:?}").to_lowercase())
        }
        Happening::Completed { .. } => "completes a queued command".to_owned(),
        Happening::Refused { refusal, .. } => format!("refuses a queued command: {}", why(refusal)),
        Happening::StateChanged { state, source, .. } => {
            format!("has {} changed{}", names.of(state), party("by", source))
        }
        Happening::ThresholdCrossed { state, threshold, is_rising, .. } => {
            let way = if is_rising { "up" } else { "down" };
            format!("has {} cross {} on the way {way}", names.of(state), figure(threshold))
        }
        Happening::Summoned { template, owner, .. } => {
            format!("is summoned as {}{}", names.of(template), party("for", owner))
        }
        other => other.kind().name().to_owned(),
    }
}

fn values<'c>(names: impl Iterator<Item = &'c str>, lets: &Lets) -> String {
    names.zip(lets.values()).map(|(name, value)| format!(", {name} = {}", figure(*value))).collect()
}
