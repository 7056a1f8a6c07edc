//! What a search asks for and gets, and the geometry of its shape.

use abilium_core::{Position, StableId, Team};
use hecs::Entity;

use super::tree::Node;

/// Widens a bound by a far greater part than its arithmetic can round off.
pub(super) const MARGIN: f64 = 1e-12;

/// One result of a search.
#[derive(Clone, Copy, Debug)]
pub struct Found {
    pub distance: f64,
    pub id: StableId,
    pub entity: Entity,
}

/// Everything within `radius` of a segment. With both ends alike it is a ball.
#[derive(Clone, Copy, Debug)]
pub struct Capsule {
    pub start: Position,
    pub end: Position,
    pub radius: f64,
}

impl Capsule {
    pub fn ball(centre: Position, radius: f64) -> Self {
        Self { start: centre, end: centre, radius }
    }

    pub(super) fn distance_from_axis(&self, point: Position) -> f64 {
        let (axis, offset) = (self.offset(self.end), self.offset(point));
        let length = dot(axis, axis);
        let along = if length > 0.0 { (dot(offset, axis) / length).clamp(0.0, 1.0) } else { 0.0 };
        let across = [0, 1, 2].map(|i| offset[i] - along * axis[i]);
        dot(across, across).sqrt()
    }

    #[inline]
    pub(super) fn offset(&self, point: Position) -> [f64; 3] {
        [0, 1, 2].map(|i| f64::from(point.to_array()[i]) - f64::from(self.start.to_array()[i]))
    }

    /// A box, relative to the start, around the part of the capsule that may be in `node`.
    pub(super) fn clip(&self, node: &Node) -> Option<[[f64; 2]; 3]> {
        let [low, high] = [node.low, node.high].map(|corner| self.offset(corner.into()));
        let (axis, mut enter, mut leave) = (self.offset(self.end), 0.0_f64, 1.0_f64);
        let pad = [0, 1, 2].map(|i| self.radius + MARGIN * (low[i].abs() + high[i].abs()));
        for i in 0..3 {
            let (low, high) = (low[i] - pad[i], high[i] + pad[i]);
            if axis[i] != 0.0 {
                let (a, b) = (low / axis[i], high / axis[i]);
                (enter, leave) = (enter.max(a.min(b)), leave.min(a.max(b)));
            } else if low > 0.0 || high < 0.0 {
                return None;
            }
        }
        let ends = axis.map(|axis| (enter * axis, leave * axis));
        let span =
            |i: usize| [ends[i].0.min(ends[i].1) - pad[i], ends[i].0.max(ends[i].1) + pad[i]];
        (enter <= leave).then(|| [0, 1, 2].map(span))
    }
}

#[inline]
pub(super) fn dot(a: [f64; 3], b: [f64; 3]) -> f64 {
    a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
}

#[derive(Clone, Copy, Debug)]
pub enum Teams {
    All,
    Only(Team),
    AllBut(Team),
}

impl Teams {
    /// Whether it admits any team in this range.
    #[inline]
    pub(super) fn admits(self, [least, greatest]: [Team; 2]) -> bool {
        match self {
            Self::All => true,
            Self::Only(team) => (least <= team) & (team <= greatest),
            Self::AllBut(team) => (least != team) | (greatest != team),
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Query {
    pub shape: Capsule,
    pub teams: Teams,
    pub limit: usize,
}

impl Query {
    /// For a search whose caller keeps the results itself, and accepts none.
    pub const UNLIMITED: usize = i32::MAX as usize;
}
