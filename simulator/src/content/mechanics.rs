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
    pub figure: Figure,
    pub when: Option<Formula>,
    pub order: Option<Formula>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Figure {
    Ball,
    /// With its full opening, in degrees.
    Cone(f64),
    /// With its width.
    Line(f64),
    Chain {
        revisits: bool,
    },
}

impl Area {
    pub fn ball(radius: Formula, max_targets: Formula) -> Self {
        Self { radius, max_targets, figure: Figure::Ball, when: None, order: None }
    }

    pub fn formulas(&self) -> [&Formula; 2] {
        [&self.radius, &self.max_targets]
    }

    /// The formulas that read each candidate.
    pub fn choices(&self) -> impl Iterator<Item = &Formula> {
        self.when.iter().chain(&self.order)
    }

    pub fn is_pointed(&self) -> bool {
        matches!(self.figure, Figure::Cone(_) | Figure::Line(_))
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Summon {
    pub template: usize,
    pub count: Option<Formula>,
    pub duration: Option<Formula>,
    pub max: Option<Formula>,
    pub is_at_aim: bool,
}

impl Summon {
    pub fn formulas(&self) -> impl Iterator<Item = &Formula> {
        self.count.iter().chain(&self.duration).chain(&self.max)
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Hold {
    pub min: Option<Formula>,
    pub max: Option<Formula>,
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
