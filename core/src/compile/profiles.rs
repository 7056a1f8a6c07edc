//! Profiles of typed states.

use std::collections::HashSet;

use super::Compiler;
use super::effects::is_on;
use super::lookup::{entries, items};
use super::problem::At;
use crate::catalog::{Profile, State, StateValue};
use crate::definitions::value::Literal;
use crate::definitions::{self, OutOfBounds, StateType, Value};
use crate::{ProfileId, TagId, limits};

/// Whether one number is below another of its type.
fn is_below(a: &StateValue, b: &StateValue) -> bool {
    match (a, b) {
        (StateValue::Integer(a), StateValue::Integer(b)) => a < b,
        (StateValue::Float(a), StateValue::Float(b)) => a < b,
        _ => false,
    }
}

fn zero(kind: StateType) -> StateValue {
    match kind {
        StateType::Bool => StateValue::Bool(false),
        StateType::Integer => StateValue::Integer(0),
        StateType::Float => StateValue::Float(0.0),
        StateType::Name => StateValue::Name(String::new()),
        StateType::Tag => StateValue::Tag(None),
    }
}

impl<'d> Compiler<'d> {
    pub(super) fn compile_profiles(&mut self) {
        self.catalog.profiles = self.each(&self.definitions.profile.0, Self::profile);
    }

    fn profile(&mut self, id: ProfileId, it: &'d definitions::Profile, at: At<'d>) -> Profile {
        self.at_most(it.state.0.len(), limits::STATES, "states", at.key("states"));
        let mut seen = HashSet::new();
        let states = entries(&it.state.0, at.key("states")).filter_map(|(name, state, at)| {
            self.once(&mut seen, name, at.name())?;
            // A name that is not a valid tag was reported when tags were declared.
            self.catalog.find::<TagId>(name)?;
            let tag = self.find(name, at.name())?;
            self.state(tag, state, at)
        });
        Profile {
            id,
            states: states.collect(),
            version: self.version(&it.version, at.key("version")),
        }
    }

    fn state(&mut self, tag: TagId, it: &'d definitions::State, at: At<'d>) -> Option<State> {
        let kind = *self.required(&it.kind, at.key("type"))?.0;
        let clamps = it.out_of_bounds == Some(OutOfBounds::Clamp);
        let (mut min, mut max, mut thresholds) = (None, None, Vec::new());
        if matches!(kind, StateType::Integer | StateType::Float) {
            min = it.min.as_ref().and_then(|min| self.state_value(kind, min, at.key("min")));
            max = it.max.as_ref().and_then(|max| self.state_value(kind, max, at.key("max")));
            thresholds = self.thresholds(&it.thresholds, at.key("thresholds"));
        } else {
            let keys = [
                ("min", it.min.is_some()),
                ("max", it.max.is_some()),
                ("out_of_bounds", clamps),
                ("thresholds", !it.thresholds.is_empty()),
            ];
            self.forbid(keys, "is only for `integer` and `float` states", at);
        }
        let given =
            it.default.as_ref().and_then(|it| self.state_value(kind, it, at.key("default")));
        let value = given.clone().unwrap_or(zero(kind));
        let passed = (min.as_ref().filter(|min| is_below(&value, min)))
            .or(max.as_ref().filter(|max| is_below(max, &value)));
        if min.as_ref().zip(max.as_ref()).is_some_and(|(min, max)| is_below(max, min)) {
            self.error(at.key("max"), "`max` is below `min`");
        } else if given.is_some() && passed.is_some() {
            self.error(at.key("default"), "`default` is outside `min` and `max`");
        }
        let default = passed.cloned().unwrap_or(value);
        Some(State { tag, default, immutable: is_on(it.immutable), min, max, clamps, thresholds })
    }

    fn state_value(&mut self, kind: StateType, value: &Value, at: At<'d>) -> Option<StateValue> {
        let expected = match (kind, &value.0) {
            (StateType::Float, _) => return self.constant(value, at).map(StateValue::Float),
            (StateType::Integer, _) => return self.integer(value, at).map(StateValue::Integer),
            (StateType::Bool, Literal::Bool(flag)) => return Some(StateValue::Bool(*flag)),
            (StateType::Bool, Literal::Text(text))
                if let Ok(flag) = text.trim().to_ascii_lowercase().parse() =>
            {
                return Some(StateValue::Bool(flag));
            }
            (StateType::Name, Literal::Text(text)) if text.len() <= limits::NAME_BYTES => {
                return Some(StateValue::Name(text.clone()));
            }
            (StateType::Tag, Literal::Text(name)) if name.is_empty() => return Some(zero(kind)),
            (StateType::Tag, Literal::Text(name)) => {
                return self.find(name, at).map(|tag| StateValue::Tag(Some(tag)));
            }
            (StateType::Bool, _) => "`true` or `false`",
            (StateType::Name, _) => "text of at most 255 bytes",
            (StateType::Tag, _) => "the name of a tag",
        };
        self.error(at, format!("`{}` must be {expected}", at.last_key()));
        None
    }

    /// A whole number, which keeps all 64 bits if it is written as one.
    fn integer(&mut self, value: &Value, at: At<'d>) -> Option<i64> {
        match &value.0 {
            Literal::Integer(number) => Some(*number),
            Literal::Text(text) if let Ok(number) = text.trim().parse() => Some(number),
            _ => {
                let number = self.constant(value, at)?;
                let is_whole = number.fract() == 0.0 && number.abs() < i64::MAX as f64;
                self.must_be(is_whole, "a whole number of 64 bits", number, at).map(|it| it as i64)
            }
        }
    }

    fn thresholds(&mut self, authored: &'d [Value], at: At<'d>) -> Vec<f64> {
        let mut seen = HashSet::new();
        let threshold = |(value, at): (&Value, At<'d>)| {
            // Adding zero makes -0 the same as 0.
            let number = self.constant(value, at)? + 0.0;
            if !seen.insert(number.to_bits()) {
                self.error(at, format!("the threshold {number} is given twice"));
            }
            Some(number)
        };
        items(authored, at).filter_map(threshold).collect()
    }
}
