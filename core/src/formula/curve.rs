use crate::rounding::are_alike;

/// A function that is linear or stepped between its points and flat beyond its ends.
#[derive(Clone, Debug, PartialEq)]
pub struct Curve {
    /// At least one, all finite, with `x` strictly rising.
    pub points: Box<[(f64, f64)]>,
    pub is_stepped: bool,
}

impl Curve {
    /// The value at `x`.
    pub fn at(&self, x: f64) -> f64 {
        if x.is_nan() {
            return x;
        }
        let next = self.points.partition_point(|point| point.0 <= x);
        let (x0, y0) = self.points[next.saturating_sub(1)];
        match self.points.get(next) {
            Some(&(x1, y1)) if self.is_stepped => {
                if are_alike(x, x1) {
                    y1
                } else {
                    y0
                }
            }
            Some(&(x1, y1)) if next > 0 => y0 + (y1 - y0) * (x - x0) / (x1 - x0),
            _ => y0,
        }
    }
}
