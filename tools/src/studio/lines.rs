use super::names::Names;
use abilium::{Event, EventKind, Time};
use serde_json::{Value, json};
pub(super) const KINDS: &[EventKind] = &[EventKind::Activated];
pub(super) struct Line {
    time: Time,
    text: String,
}
impl Line {
    pub fn of_patch(time: Time) -> Self {
        Self { time, text: String::new() }
    }
    pub fn to_json(&self, number: u64, start: Time) -> Value {
        json!({"number": number, "time": (self.time - start).seconds(), "kind": "event", "text": self.text})
    }
}
pub(super) fn of_event(names: Names<'_>, event: &Event) -> Option<Line> {
    Some(Line { time: event.time, text: names.entity(event.entity) })
}
