//! Charts over time, as inline SVG. Colours come from the style sheet.

use super::html::{compact, escape};

const WIDTH: f64 = 520.0;
const HEIGHT: f64 = 230.0;
const LEFT: f64 = 46.0;
const RIGHT: f64 = WIDTH - 14.0;
const TOP: f64 = 10.0;
const BOTTOM: f64 = HEIGHT - 24.0;

pub(super) struct Series<'a> {
    pub name: &'a str,
    /// The class that gives its colour.
    pub colour: String,
    /// One for each of the chart's times.
    pub values: Vec<f64>,
}

pub(super) struct Chart<'a> {
    pub label: &'a str,
    pub seconds: Vec<f64>,
    pub series: Vec<Series<'a>>,
}

impl Chart<'_> {
    pub fn lines(&self) -> String {
        self.draw(|series, points| {
            format!("<polyline class=\"line {}\" points=\"{points}\"/>\n", series.colour)
        })
    }

    /// Each series on top of those before it.
    pub fn stacked(mut self) -> String {
        let mut sums = vec![0.0; self.seconds.len()];
        for series in &mut self.series {
            for (sum, value) in sums.iter_mut().zip(&mut series.values) {
                *sum += *value;
                *value = *sum;
            }
        }
        self.draw(|series, points| {
            let (colour, name) = (&series.colour, escape(series.name));
            format!(
                "<polygon class=\"area {colour}\" points=\"{LEFT},{BOTTOM} {points} \
                 {RIGHT},{BOTTOM}\"><title>{name}</title></polygon>\n"
            )
        })
    }

    fn draw(&self, shape: impl Fn(&Series<'_>, &str) -> String) -> String {
        let values = self.series.iter().flat_map(|series| series.values.iter().copied());
        let (x, y) = (Axis::over(self.seconds.iter().copied()), Axis::from_zero(values));
        let mut svg = format!(
            "<svg viewBox=\"0 0 {WIDTH} {HEIGHT}\" role=\"img\" aria-label=\"{}\">\n{}",
            self.label,
            grid(&x, &y)
        );
        // The first is drawn last, in front.
        for series in self.series.iter().rev() {
            let points = self.seconds.iter().zip(&series.values).map(|(time, value)| {
                format!("{:.1},{:.1}", x.place(*time, LEFT, RIGHT), y.place(*value, BOTTOM, TOP))
            });
            svg += &shape(series, &points.collect::<Vec<_>>().join(" "));
        }
        let keys = self.series.iter().map(|series| {
            format!("<li><i class=\"{}\"></i>{}</li>", series.colour, escape(series.name))
        });
        format!("{svg}</svg>\n<ul class=\"legend\">{}</ul>\n", keys.collect::<String>())
    }
}

fn grid(x: &Axis, y: &Axis) -> String {
    let rows = y.ticks().map(|tick| {
        let (at, text) = (y.place(tick, BOTTOM, TOP), compact(tick));
        format!(
            "<path class=\"rule\" d=\"M{LEFT} {at:.1}H{RIGHT}\"/>\
             <text class=\"y\" x=\"{}\" y=\"{at:.1}\">{text}</text>\n",
            LEFT - 6.0
        )
    });
    let columns = x.ticks().map(|tick| {
        let (at, text) = (x.place(tick, LEFT, RIGHT), compact(tick));
        format!("<text class=\"x\" x=\"{at:.1}\" y=\"{}\">{text} s</text>\n", BOTTOM + 17.0)
    });
    rows.chain(columns).collect()
}

struct Axis {
    low: f64,
    high: f64,
    /// 1, 2 or 5 times a power of ten.
    step: f64,
}

impl Axis {
    fn over(values: impl Iterator<Item = f64> + Clone) -> Self {
        let values = values.filter(|value| value.abs() < 1e300);
        let low = values.clone().reduce(f64::min).unwrap_or_default();
        let high = values.reduce(f64::max).filter(|high| *high > low + 1e-9).unwrap_or(low + 1.0);
        let rough = (high - low) / 7.0;
        let power = 10f64.powf(rough.log10().floor());
        let step = [1.0, 2.0, 5.0].into_iter().find(|it| it * power >= rough).unwrap_or(10.0);
        Self { low, high, step: step * power }
    }

    /// Takes in zero, and ends on a tick.
    fn from_zero(values: impl Iterator<Item = f64> + Clone) -> Self {
        let Self { low, high, step } = Self::over(values.chain([0.0]));
        Self { low: (low / step).floor() * step, high: (high / step).ceil() * step, step }
    }

    fn ticks(&self) -> impl Iterator<Item = f64> {
        let [low, high] = [self.low, self.high].map(|end| end / self.step);
        ((low - 1e-6).ceil() as i64..=(high + 1e-6).floor() as i64).map(|it| it as f64 * self.step)
    }

    fn place(&self, value: f64, start: f64, end: f64) -> f64 {
        let share = (value - self.low) / (self.high - self.low);
        start + (end - start) * if share.is_nan() { 0.0 } else { share.clamp(0.0, 1.0) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_axis_has_a_few_round_ticks_whatever_the_values() {
        let ticks = |values: &[f64]| -> Vec<f64> {
            Axis::from_zero(values.iter().copied()).ticks().collect()
        };
        assert_eq!(ticks(&[48.0, 3.0]), [0.0, 10.0, 20.0, 30.0, 40.0, 50.0]);
        for values in [&[][..], &[0.0], &[f64::INFINITY, f64::NAN], &[-5.0], &[9e299, -9e299]] {
            assert!((2..=10).contains(&ticks(values).len()), "{values:?}");
        }
    }
}
