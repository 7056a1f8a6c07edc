//! Which points a ball, a cone or a line covers. Edges count.

use abilium_core::catalog::Figure;
use abilium_core::{Position, rounding};
use abilium_storage::Capsule;

type Vector = [f64; 3];

fn offset(from: Position, to: Position) -> Vector {
    [0, 1, 2].map(|axis| f64::from(to.to_array()[axis]) - f64::from(from.to_array()[axis]))
}

fn dot(a: Vector, b: Vector) -> f64 {
    a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
}

/// The ground that an area covers.
#[derive(Clone, Copy)]
pub(crate) struct Ground {
    /// What to search. It starts where the area does.
    pub bounds: Capsule,
    /// What of that is covered, if not all. The vector has length 1.
    part: Option<(Vector, Part)>,
}

#[derive(Clone, Copy)]
enum Part {
    /// With the cosine of half its opening.
    Cone(f64),
    Line {
        length: f64,
        half_width: f64,
    },
}

impl Ground {
    pub fn ball(centre: Position, radius: f64) -> Self {
        Self { bounds: Capsule::ball(centre, radius), part: None }
    }

    pub fn of(figure: Figure, (source, aim): (Position, Position), radius: f64) -> Self {
        let direction = || offset(source, aim).map(|it| it / source.distance(aim));
        match figure {
            Figure::Ball | Figure::Chain { .. } => Self::ball(aim, radius),
            _ if source.distance(aim) == 0.0 => Self::ball(source, 0.0),
            Figure::Cone(angle) => {
                let part = Part::Cone(libm::cos(angle.to_radians() / 2.0));
                Self { part: Some((direction(), part)), ..Self::ball(source, radius) }
            }
            Figure::Line(width) => {
                let (direction, half_width) = (direction(), width / 2.0);
                let exact =
                    [0, 1, 2].map(|i| f64::from(source.to_array()[i]) + direction[i] * radius);
                let end = Position::from(exact.map(|it| it as f32));
                // The end has been rounded to a position, and the search must not miss an edge by that.
                let slack = 1e-6 * (radius + half_width + Position::ORIGIN.distance(end));
                let bounds = match end.is_finite() {
                    true => Capsule { start: source, end, radius: half_width + slack },
                    false => Capsule::ball(source, f64::INFINITY),
                };
                Self { bounds, part: Some((direction, Part::Line { length: radius, half_width })) }
            }
        }
    }

    /// Whether it covers a point that is within its bounds.
    #[inline]
    pub fn holds(&self, point: impl FnOnce() -> Position) -> bool {
        let Some((direction, part)) = self.part else { return true };
        let offset = offset(self.bounds.start, point());
        let (along, distance) = (dot(offset, direction), dot(offset, offset).sqrt());
        let is_within = |value: f64, most: f64| rounding::is_error_in(value - most, distance);
        match part {
            Part::Cone(cosine) => is_within(cosine * distance, along),
            Part::Line { length, half_width } => {
                let across = [0, 1, 2].map(|axis| offset[axis] - along * direction[axis]);
                is_within(0.0, along)
                    && is_within(along, length)
                    && is_within(dot(across, across).sqrt(), half_width)
            }
        }
    }
}
