//! Forgiving rounding error at a threshold, and nothing more.

/// The share of a number that its rounding error can come to.
const RELATIVE: f64 = 1e-12;
/// What many small changes can leave in a pool, for each of size 1 or more.
const ACCUMULATED: f64 = 1e-9;
/// A greater difference is always real. So whole numbers stay exact, however large.
const MOST: f64 = 1e-3;

/// Whether two numbers differ by no more than rounding error.
#[inline(always)]
pub fn are_alike(a: f64, b: f64) -> bool {
    a == b || is_error_in((a - b).abs(), a.abs().max(b.abs()))
}

/// Whether `gap` is no more than the rounding error of `x`.
#[inline(always)]
pub fn is_error_in(gap: f64, x: f64) -> bool {
    gap <= MOST && gap <= RELATIVE * x.abs()
}

/// The whole number that `x` is but for rounding error, or else `x`.
#[inline]
pub fn whole_if_alike(x: f64) -> f64 {
    let whole = x.round();
    if are_alike(x, whole) { whole } else { x }
}

/// What is left of a pool when `amount` is taken: `floor`, if only rounding error says otherwise.
#[inline(always)]
pub fn drained(pool: f64, amount: f64, floor: f64) -> f64 {
    let (left, slack) = (pool - amount, || RELATIVE * amount + ACCUMULATED * amount.min(1.0));
    let gap = (left - floor).abs();
    if gap <= MOST && gap <= slack() { floor } else { left }
}

/// A count that a formula gives: rounded down, and brought within the range.
#[inline]
pub fn count_within(x: f64, least: u16, most: u16) -> u16 {
    (whole_if_alike(x) as u16).clamp(least, most)
}
