//! Numbers, times and counts that must lie in a range.

use std::ops::RangeInclusive;

use super::Compiler;
use super::formulas::Context;
use super::problem::At;
use super::simplify::INVALID;
use crate::Time;
use crate::definitions::Value;
use crate::formula::Formula;

impl<'d> Compiler<'d> {
    /// A key that must be given, with its place.
    pub(super) fn required<T>(
        &mut self,
        field: &'d Option<T>,
        at: At<'d>,
    ) -> Option<(&'d T, At<'d>)> {
        if field.is_none() {
            self.error(at, format!("missing key `{}`", at.last_key()));
        }
        field.as_ref().map(|value| (value, at))
    }

    /// Reports a list that is longer than `limit`.
    pub(super) fn at_most(&mut self, count: usize, limit: usize, what: &str, at: At<'d>) {
        if count > limit {
            self.error(at.name(), format!("{count} {what}, but the limit is {limit}"));
        }
    }

    /// A finite constant.
    pub(super) fn constant(&mut self, value: &Value, at: At<'d>) -> Option<f64> {
        self.formula(value, Context::CONSTANT, at).constant()
    }

    pub(super) fn constant_or(&mut self, value: &Option<Value>, default: f64, at: At<'d>) -> f64 {
        value.as_ref().and_then(|value| self.constant(value, at)).unwrap_or(default)
    }

    /// `number`, if it is as `rule` says that it must be.
    pub(super) fn must_be(&mut self, ok: bool, rule: &str, number: f64, at: At<'d>) -> Option<f64> {
        if !ok {
            let shown = format!("{number:?}");
            let shown = shown.trim_end_matches(".0");
            self.error(at, format!("`{}` must be {rule}, not {shown}", at.last_key()));
        }
        ok.then_some(number)
    }

    /// A formula, which must be as `rule` says if it is constant.
    pub(super) fn checked(
        &mut self,
        value: &Value,
        context: Context,
        (rule, holds): (&str, impl Fn(f64) -> bool),
        at: At<'d>,
    ) -> Formula {
        let formula = self.formula(value, context, at);
        match formula.constant() {
            Some(number) if self.must_be(holds(number), rule, number, at).is_none() => INVALID,
            _ => formula,
        }
    }

    pub(super) fn not_negative(&mut self, value: &Value, context: Context, at: At<'d>) -> Formula {
        self.checked(value, context, ("0 or more", |it| it >= 0.0), at)
    }

    /// A formula, which must be a whole number in `range` if it is constant.
    pub(super) fn count(
        &mut self,
        value: &Value,
        context: Context,
        range: RangeInclusive<u32>,
        at: At<'d>,
    ) -> Formula {
        let rule = format!("a whole number from {} to {}", range.start(), range.end());
        let holds = |it: f64| f64::from(it as u32) == it && range.contains(&(it as u32));
        self.checked(value, context, (&rule, holds), at)
    }

    /// A whole number in `range`.
    pub(super) fn whole(
        &mut self,
        value: &Value,
        range: RangeInclusive<u32>,
        at: At<'d>,
    ) -> Option<u32> {
        self.count(value, Context::CONSTANT, range, at).constant().map(|it| it as u32)
    }

    /// A version number, which is 1 if it is left out.
    pub(super) fn version(&mut self, value: &Option<Value>, at: At<'d>) -> u32 {
        value.as_ref().and_then(|value| self.whole(value, 1..=u32::MAX, at)).unwrap_or(1)
    }

    /// Seconds that fit on the clock.
    pub(super) fn time(&mut self, seconds: f64, at: At<'d>) -> Option<Time> {
        let time = Time::from_seconds(seconds);
        self.must_be(time <= Time::LONGEST, "at most 100 years", seconds, at).map(|_| time)
    }

    fn positive_time(&mut self, seconds: f64, at: At<'d>) -> Option<Time> {
        let rule = if seconds > 0.0 { "at least one tick (1/705,600,000 s)" } else { "positive" };
        self.must_be(Time::from_seconds(seconds) > Time::ZERO, rule, seconds, at)?;
        self.time(seconds, at)
    }

    /// A required constant number of seconds above zero.
    pub(super) fn interval(&mut self, value: &'d Option<Value>, at: At<'d>) -> Option<Time> {
        let (value, at) = self.required(value, at)?;
        let seconds = self.constant(value, at)?;
        self.positive_time(seconds, at)
    }

    /// A duration or a period, which must be positive if it is constant.
    pub(super) fn span(&mut self, value: &Value, context: Context, at: At<'d>) -> Formula {
        let formula = self.formula(value, context, at);
        match formula.constant() {
            Some(seconds) if self.positive_time(seconds, at).is_none() => INVALID,
            _ => formula,
        }
    }

    /// A cooldown or a cast time, for which zero or less means none.
    pub(super) fn delay(&mut self, value: &Value, context: Context, at: At<'d>) -> Option<Formula> {
        let formula = self.formula(value, context, at);
        match formula.constant() {
            Some(seconds) if self.time(seconds, at)? <= Time::ZERO => None,
            _ => Some(formula),
        }
    }
}
