//! Whom an ability, an entry, a trigger or an aura reaches at once.

use crate::formula::Formula;

#[derive(Clone, Debug)]
pub struct Area {
    /// This and `max_targets` draw nothing. A constant is not negative.
    pub radius: Formula,
    /// A constant is whole, and from 1 to [`RECIPIENTS`](crate::limits::RECIPIENTS).
    pub max_targets: Formula,
    pub figure: Figure,
    /// This and `order` read each candidate as the target, and may draw.
    pub when: Option<Formula>,
    pub order: Option<Formula>,
}

/// The form of an area.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Figure {
    Ball,
    /// The full opening in degrees: above 0, and at most 360.
    Cone(f64),
    /// The width, which is not negative.
    Line(f64),
    Chain {
        revisits: bool,
    },
}

impl Area {
    /// Those that say how far it reaches.
    pub fn formulas(&self) -> [&Formula; 2] {
        [&self.radius, &self.max_targets]
    }

    /// Those that choose among the candidates.
    pub fn choices(&self) -> impl Iterator<Item = &Formula> + Clone {
        self.when.iter().chain(&self.order)
    }
}

impl Figure {
    /// Whether it starts at the source and needs a direction.
    pub fn is_pointed(self) -> bool {
        matches!(self, Self::Cone(_) | Self::Line(_))
    }
}
