//! What a snapshot holds, for tools that have no content.

use abilium_core::Time;

use super::record::{Cast, Grant, Group, Instance, Party, StateValue};
use super::{AttributeSnapshot, Snapshot};
use super::{Contents, NameTable, SnapshotPart};

/// One thing that a snapshot holds.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct SavedFact {
    /// The part of the snapshot that it is in.
    pub section: SnapshotPart,
    /// The attribute, tag, ability, group, effect or typed state, as it was named when it was saved.
    pub name: String,
    /// Its main figure, if it has one: a base, a count, a numeric state, or the seconds left.
    pub value: Option<f64>,
    /// All of it in words. The wording may change.
    pub text: String,
}

impl Snapshot {
    /// What it holds, section by section. This needs no content.
    pub fn facts(&self) -> Vec<SavedFact> {
        facts(&self.0)
    }
}

impl AttributeSnapshot {
    /// What it holds. This needs no content.
    pub fn facts(&self) -> Vec<SavedFact> {
        facts(&self.0)
    }
}

/// A fact's figure and its words.
type Told = (Option<f64>, String);

fn facts(Contents { names, record, .. }: &Contents) -> Vec<SavedFact> {
    let mut facts = Vec::new();
    let mut tell = |section, name: &str, (value, text): Told| {
        facts.push(SavedFact { section, name: name.to_owned(), value, text });
    };
    if record.dead {
        tell(SnapshotPart::Entity, "dead", (None, "true".to_owned()));
    }
    for (name, base) in &record.attributes {
        tell(SnapshotPart::Attributes, names.text(*name), number(*base));
    }
    for (name, count) in &record.tags {
        tell(SnapshotPart::Tags, names.text(*name), number((*count).into()));
    }
    for it in &record.grants {
        tell(SnapshotPart::Grants, names.text(it.ability), grant(names, it));
    }
    for Group { group, left, .. } in &record.groups {
        tell(SnapshotPart::Groups, names.text(*group), timed(*left, format!("{left} left")));
    }
    if let Some(it) = &record.bond {
        let owner = party(names, it.owner).unwrap_or("nobody".to_owned());
        let left = it.ends.map_or(String::new(), |left| format!(", {left} left"));
        tell(SnapshotPart::Entity, "owner", (it.ends.map(Time::seconds), owner + &left));
    }
    for it in &record.regeneration {
        let text = format!("every {}, next in {}", it.every, it.next);
        tell(SnapshotPart::Regeneration, names.text(it.attribute), timed(it.next, text));
    }
    for it in &record.instances {
        tell(SnapshotPart::Effects, names.text(it.effect), instance(names, it));
    }
    if let Some(it) = &record.cast {
        tell(SnapshotPart::Cast, names.text(it.ability), cast(names, it));
    }
    for (name, value) in &record.states {
        tell(SnapshotPart::States, names.text(*name), state(names, value));
    }
    facts
}

fn number(value: f64) -> Told {
    (Some(value), value.to_string())
}

fn timed(left: Time, text: String) -> Told {
    (Some(left.seconds()), text)
}

fn grant(names: &NameTable, it: &Grant) -> Told {
    let left = it.cooldown.max(Time::ZERO);
    let mut text = if left == Time::ZERO { "ready".to_owned() } else { format!("ready in {left}") };
    text.extend(it.charges.map(|(held, next)| format!(", {held} charges, next in {next}")));
    text.extend(it.clock.map(|clock| format!(", in ticks of {}", names.text(clock))));
    timed(left, text)
}

fn party(names: &NameTable, party: Party) -> Option<String> {
    match party {
        Party::Nobody => None,
        Party::Itself => Some("itself".to_owned()),
        Party::Gone => Some("an entity that is gone".to_owned()),
        Party::Key(key) => Some(format!("key {:?}", names.text(key))),
        Party::Id(id) => Some(id.to_string()),
    }
}

fn instance(names: &NameTable, it: &Instance) -> Told {
    let parts = [
        Some(it.expires.map_or("endless".to_owned(), |left| format!("{left} left"))),
        (it.stacks != 1).then(|| format!("{} stacks", it.stacks)),
        it.pulse.map(|pulse| format!("next pulse in {}", pulse.next)),
        it.shield.map(|pool| format!("shield {pool}")),
        it.clock.map(|clock| format!("in ticks of {}", names.text(clock))),
        it.paused.then(|| "paused".to_owned()),
        party(names, it.source).map(|source| format!("from {source}")),
    ];
    (it.expires.map(Time::seconds), parts.into_iter().flatten().collect::<Vec<_>>().join(", "))
}

fn cast(names: &NameTable, it: &Cast) -> Told {
    let phase = if it.channel.is_some() { "channeling" } else { "casting" };
    let target = party(names, it.target).map(|target| format!(" on {target}")).unwrap_or_default();
    timed(it.ends, format!("{phase}{target}, {} left", it.ends))
}

fn state(names: &NameTable, value: &StateValue) -> Told {
    match value {
        StateValue::Bool(flag) => (None, flag.to_string()),
        StateValue::Integer(whole) => (Some(*whole as f64), whole.to_string()),
        StateValue::Float(value) => number(*value),
        StateValue::Name(text) => (None, text.clone()),
        StateValue::Tag(tag) => (None, tag.map_or("", |tag| names.text(tag)).to_owned()),
    }
}
