use bytemuck::{Pod, Zeroable};
use serde::{Deserialize, Serialize};

/// A point in the host's own units. It can also serve as the host's hecs component.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, Pod, Zeroable)]
#[repr(transparent)]
pub struct Position([f32; 3]);

impl Position {
    /// Where an entity stands until it is placed.
    pub const ORIGIN: Self = Self([0.0; 3]);

    /// The point with these coordinates. The runtime treats the three axes alike.
    pub const fn new(x: f32, y: f32, z: f32) -> Self {
        Self([x, y, z])
    }

    /// The first coordinate.
    pub const fn x(self) -> f32 {
        self.0[0]
    }

    /// The second coordinate.
    pub const fn y(self) -> f32 {
        self.0[1]
    }

    /// The third coordinate.
    pub const fn z(self) -> f32 {
        self.0[2]
    }

    /// The coordinates.
    pub const fn to_array(self) -> [f32; 3] {
        self.0
    }

    /// Whether no coordinate is NaN or infinite.
    #[inline]
    pub fn is_finite(self) -> bool {
        // Only a finite number times 0 is 0. A moving crowd pays less for this than for three tests.
        self.x() * 0.0 + self.y() * 0.0 + self.z() * 0.0 == 0.0
    }

    /// The straight-line distance, the same on every platform.
    #[inline]
    pub fn distance(self, other: Self) -> f64 {
        let [x, y, z] = [0, 1, 2].map(|axis| f64::from(self.0[axis]) - f64::from(other.0[axis]));
        (x * x + y * y + z * z).sqrt()
    }
}

impl From<[f32; 3]> for Position {
    fn from(coordinates: [f32; 3]) -> Self {
        Self(coordinates)
    }
}

impl From<Position> for [f32; 3] {
    fn from(position: Position) -> Self {
        position.0
    }
}

#[cfg(test)]
mod tests {
    use super::Position;

    #[test]
    fn one_bad_coordinate_makes_it_not_finite() {
        assert!(Position::new(f32::MAX, f32::MAX, f32::MIN).is_finite());
        for axis in 0..3 {
            for bad in [f32::NAN, f32::INFINITY, f32::NEG_INFINITY] {
                let mut coordinates = [0.0, -1.0, f32::MAX];
                coordinates[axis] = bad;
                assert!(!Position::from(coordinates).is_finite(), "{coordinates:?}");
            }
        }
    }
}
