//! The opt-in mechanics of a pack.

use super::{Entry, Formula};

/// What a shield holds for each stack.
pub const SHIELD: f64 = 30.0;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Affects {
    #[default]
    Any,
    Allies,
    Foes,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Area {
    pub radius: Formula,
    pub max_targets: Formula,
}

impl Area {
    pub fn formulas(&self) -> [&Formula; 2] {
        [&self.radius, &self.max_targets]
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Aura {
    pub area: Area,
    pub affects: Affects,
    pub apply: Vec<Entry>,
}

/// One entry of an effect's `cooldowns`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct TimerChange {
    pub timers: Timers,
    pub adjustment: Adjustment,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Timers {
    Ability(usize),
    Group(usize),
    /// Of the abilities with this tag.
    Tagged(usize),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Adjustment {
    /// By so many seconds.
    Shift(f64),
    Clear,
    Recharge,
}
