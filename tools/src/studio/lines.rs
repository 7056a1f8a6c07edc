//! The lines of a combat log. Each number comes from an explanation, and carries it along.

use abilium::explain::{Explained, Explanation};
use abilium::hecs::Entity;
use abilium::{Ending, Event, EventKind, Happening, Time};
use serde::Serialize;
use serde_json::{Value, json};

use super::names::Names;
use crate::explanation::{Account, Naming};
use crate::script::narration;

/// The events that make lines. Hits and heals are not among them.
pub(super) const KINDS: &[EventKind] = &[
    EventKind::AbilityStarted,
    EventKind::Activated,
    EventKind::AbilityEnded,
    EventKind::Applied,
    EventKind::Removed,
    EventKind::Resisted,
    EventKind::PulseRefused,
    EventKind::ReactionRefused,
    EventKind::Died,
    EventKind::Revived,
];

/// Events and explanations are numbered apart, so the lines of one moment go in this order.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Stage {
    Action,
    Number,
    Outcome,
}

#[derive(Serialize)]
#[serde(rename_all = "lowercase")]
enum Kind {
    Taken,
    Dealt,
    Healing,
    Silent,
    Event,
    Death,
    Patch,
}

pub(super) struct Line {
    moment: (Time, Stage),
    kind: Kind,
    text: String,
    account: Option<Account>,
}

impl Line {
    pub fn of_patch(time: Time) -> Self {
        let text = "The pack was patched".to_owned();
        Self { moment: (time, Stage::Outcome), kind: Kind::Patch, text, account: None }
    }

    pub fn of_event(names: Names<'_>, event: &Event) -> Option<Self> {
        let (stage, kind) = match event.what {
            // An instant effect shows as its numbers, and a cast that completes as its use.
            Happening::Applied { instance: None, .. }
            | Happening::AbilityEnded { ending: Ending::Completed, .. } => return None,
            Happening::AbilityStarted { .. } | Happening::Activated { .. } => {
                (Stage::Action, Kind::Event)
            }
            Happening::Died { .. } | Happening::Revived { .. } => (Stage::Outcome, Kind::Death),
            _ => (Stage::Outcome, Kind::Event),
        };
        let naming = Naming { catalog: names.catalog, entity: &|it| names.entity(it) };
        let text = narration::deed(naming, event.what);
        Some(Self { moment: (event.time, stage), kind, text, account: None })
    }

    /// `None` unless `unit` has a part in it: the game may be explaining others.
    pub fn of_explanation(names: Names<'_>, unit: Entity, it: &Explanation) -> Option<Self> {
        let naming = Naming { catalog: names.catalog, entity: &|it| names.entity(it) };
        let is_own = it.entity == unit;
        let phrase = |what: &str, source: Option<Entity>| match source {
            Some(source) if is_own => Some(format!("{what} from {}", names.entity(source))),
            None if is_own => Some(what.to_owned()),
            _ => (source == Some(unit)).then(|| format!("{what} on {}", names.entity(it.entity))),
        };
        let (kind, text) = match it.what {
            Explained::Hit { source, effect, .. } => (
                if is_own { Kind::Taken } else { Kind::Dealt },
                phrase(effect.map_or("Damage", |id| names.of(id)), source)?,
            ),
            Explained::Heal { source, effect, .. } => {
                (Kind::Healing, phrase(names.of(effect), source)?)
            }
            Explained::Silence { effect, list, position, .. } if is_own => {
                (Kind::Silent, format!("{}.{list}[{position}] is silent", names.of(effect)))
            }
            _ => return None,
        };
        let account = Some(naming.account(it));
        Some(Self { moment: (it.time, Stage::Number), kind, text, account })
    }

    pub fn sort(lines: &mut [Self]) {
        lines.sort_by_key(|line| line.moment);
    }

    pub fn to_json(&self, number: u64, start: Time) -> Value {
        let Self { moment: (time, _), kind, text, account } = self;
        let time = (*time - start).seconds();
        json!({ "number": number, "time": time, "kind": kind, "text": text, "account": account })
    }
}
