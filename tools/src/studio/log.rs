//! The selected unit's combat log.

use std::collections::VecDeque;
use std::time::{SystemTime, UNIX_EPOCH};

use abilium::hecs::{Entity, World};
use abilium::{Event, Runtime, StableId, Time};
use serde_json::{Value, json};

use super::lines::{self, Line};
use super::names::Names;
use super::protocol::Cursor;
use crate::battle::{Battle, Observer};

const MOST_LINES: usize = 400;

struct Entry {
    number: u64,
    /// The frame or step that wrote it, if a rewind can undo that.
    beat: Option<u64>,
    line: Line,
}

pub(super) struct Log {
    unit: Option<StableId>,
    /// The unit's handle, while the runtime is explaining it.
    followed: Option<Entity>,
    /// Whether it was the studio that asked for that, and not the game.
    has_asked: bool,
    /// The number of the first explanation that it has yet to look at.
    unread: u64,
    /// Whose events the studio has subscribed to, which it does only in a battle of its own.
    subscribed: Option<Entity>,
    /// Those that have yet to be put into words.
    events: VecDeque<Event>,
    entries: VecDeque<Entry>,
    /// Changes whenever lines are taken back, so that the page asks for them all.
    edition: u64,
    last_number: u64,
}

impl Default for Log {
    fn default() -> Self {
        // A page can outlive one studio and meet the next.
        let edition = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().as_millis();
        Self {
            unit: None,
            followed: None,
            has_asked: false,
            unread: 0,
            subscribed: None,
            events: VecDeque::new(),
            entries: VecDeque::new(),
            edition: edition as u64,
            last_number: 0,
        }
    }
}

impl Observer for Log {
    fn saw(&mut self, event: &Event) {
        self.hear(event);
    }
}

impl Log {
    /// The selected unit, which may have left the world.
    pub fn unit(&self) -> Option<StableId> {
        self.unit
    }

    pub fn follow(&mut self, unit: Option<StableId>) {
        self.unit = unit;
        self.clear();
    }

    pub fn clear(&mut self) {
        self.entries.clear();
        self.events.clear();
        self.edition += 1;
    }

    /// The selection stays, since a battle that starts again gives the same ids.
    pub fn move_to_new_runtime(&mut self) {
        *self = Self { unit: self.unit, edition: self.edition + 1, ..Self::default() };
    }

    #[inline]
    pub fn hear(&mut self, event: &Event) {
        if Some(event.entity) == self.followed && lines::KINDS.contains(&event.what.kind()) {
            if self.events.len() == MOST_LINES {
                self.events.pop_front();
            }
            self.events.push_back(*event);
        }
    }

    /// As [`catch_up`](Self::catch_up), where the events are the studio's own to ask for.
    pub fn catch_up_with(&mut self, battle: &mut Battle, frame: u64) {
        let (runtime, world) = battle.parts_mut();
        self.catch_up(runtime, world, frame);
        if self.subscribed != self.followed {
            self.subscribed.inspect(|old| runtime.unsubscribe_from(*old, lines::KINDS));
            self.followed.inspect(|new| runtime.subscribe_to(*new, lines::KINDS));
            self.subscribed = self.followed;
        }
    }

    /// Writes down what has happened since the last time, and follows the unit to its handle now.
    pub fn catch_up(&mut self, runtime: &mut Runtime, world: &World, beat: u64) {
        self.fresh_lines(runtime, world).into_iter().for_each(|line| self.write(Some(beat), line));
        self.unread = runtime.explanations().next_back().map_or(self.unread, |it| it.number + 1);
        let handle = self.unit.and_then(|id| runtime.find(world, id));
        if handle != self.followed {
            if let Some(old) = self.followed.filter(|_| self.has_asked) {
                runtime.stop_explaining(old);
            }
            (self.followed, self.has_asked) = (handle, false);
        }
        if let Some(unit) = handle.filter(|unit| !runtime.is_explaining(*unit)) {
            runtime.explain(unit);
            self.has_asked = true;
        }
    }

    fn fresh_lines(&mut self, runtime: &Runtime, world: &World) -> Vec<Line> {
        let Some(unit) = self.followed else { return Vec::new() };
        let names = Names { catalog: runtime.catalog(), view: &runtime.view(world) };
        let unread = runtime.explanations().rev().take_while(|it| it.number >= self.unread);
        let mut lines: Vec<_> = unread
            .filter_map(|it| Line::of_explanation(names, unit, it))
            .take(MOST_LINES)
            .collect();
        lines.reverse();
        lines.extend(self.events.drain(..).filter_map(|event| Line::of_event(names, &event)));
        Line::sort(&mut lines);
        lines
    }

    fn write(&mut self, beat: Option<u64>, line: Line) {
        if self.entries.len() == MOST_LINES {
            self.entries.pop_front();
        }
        self.last_number += 1;
        self.entries.push_back(Entry { number: self.last_number, beat, line });
    }

    /// Takes back the lines of this beat and the later ones.
    pub fn forget_from(&mut self, beat: u64) {
        while self.entries.pop_back_if(|it| it.beat >= Some(beat)).is_some() {
            self.edition += 1;
        }
    }

    /// No rewind can reach what has been written so far.
    pub fn seal(&mut self) {
        self.entries.iter_mut().for_each(|it| it.beat = None);
    }

    pub fn note_patch(&mut self, now: Time) {
        self.write(None, Line::of_patch(now));
        self.seal();
    }

    /// The lines that the page lacks, and the number of the oldest that it should keep.
    pub fn since(&self, cursor: Cursor, start: Time) -> Value {
        let known = if cursor.edition == self.edition { cursor.number } else { 0 };
        let fresh = self.entries.iter().filter(|it| it.number > known);
        json!({
            "edition": self.edition,
            "oldest": self.entries.front().map_or(0, |it| it.number),
            "lines": fresh.map(|it| it.line.to_json(it.number, start)).collect::<Value>(),
        })
    }
}
