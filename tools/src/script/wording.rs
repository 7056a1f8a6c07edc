//! Names and numbers as the console and failed scenarios print them.

use abilium::hecs::Entity;
use abilium::{Id, Position, StableId, Time};

use super::Session;

/// A number to at most four decimals, unless that would hide it.
pub fn figure(value: f64) -> String {
    if is_extreme(value) {
        return format!("{value:.3e}");
    }
    let text = format!("{:.4}", value + 0.0);
    text.trim_end_matches('0').trim_end_matches('.').to_owned()
}

/// Two numbers that are set against each other: in full, if rounding would make them look equal.
pub fn figures(values: [f64; 2]) -> [String; 2] {
    let rounded = values.map(figure);
    if rounded[0] != rounded[1] || values[0] == values[1] {
        return rounded;
    }
    values.map(|value| if is_extreme(value) { format!("{value:e}") } else { value.to_string() })
}

fn is_extreme(value: f64) -> bool {
    value != 0.0 && !(1e-4..1e15).contains(&value.abs())
}

pub fn span(time: Time) -> String {
    if time == Time::FOREVER { "forever".to_owned() } else { figure(time.seconds()) + " s" }
}

pub fn place(position: Position) -> String {
    position.to_array().map(|coordinate| coordinate.to_string()).join(" ")
}

/// Looks up the names of one session.
#[derive(Clone, Copy)]
pub struct Names<'s>(pub &'s Session);

impl<'s> Names<'s> {
    pub fn of(self, id: impl Id) -> &'s str {
        self.0.runtime().catalog().name(id).unwrap_or("?")
    }

    pub fn entity(self, entity: Entity) -> &'s str {
        self.0.roster().name_of(entity).unwrap_or("someone")
    }

    pub fn id(self, id: StableId) -> &'s str {
        self.0.roster().name_of_id(id).unwrap_or("someone")
    }
}
