//! Timing by hand, for figures that have to be taken in turns.

use std::time::Instant;

/// How long `work` takes, in nanoseconds, and what it gives.
pub fn time_ns<T>(work: impl FnOnce() -> T) -> (f64, T) {
    let start = Instant::now();
    let result = std::hint::black_box(work());
    (start.elapsed().as_nanos() as f64, result)
}

/// The middle of one or more values.
pub fn median(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    f64::midpoint(values[(values.len() - 1) / 2], values[values.len() / 2])
}
