//! Typed states.

use abilium_core::TagId;
use abilium_effects::states::{self, StateName, StateValue};

use super::{Job, Outcome, UNKNOWN};
use crate::snapshot::{Fault, Name, Remedy, SnapshotPart, record};

impl Job<'_, '_> {
    /// A state that is not saved takes its default.
    pub(super) fn states(&mut self) -> Outcome {
        let (rules, record) = (self.rules, self.record);
        self.tx.clear_states(self.row);
        let Some((name, version)) = record.profile else { return Ok(()) };
        let Some(profile) = rules.template_of(*self.row).profile else {
            let reason = "the destination's template has no state profile";
            return self.discard((SnapshotPart::States, Fault::MissingFragment), name, reason);
        };
        if self.names.find(name) != Some(profile) || rules[profile].version != version {
            let reason = "the destination has another profile, or another version of it";
            let cause = (SnapshotPart::States, Fault::Changed);
            self.misfit(cause, self.names.text(name), Remedy::Reset, reason)?;
        }
        record.states.iter().try_for_each(|(name, value)| self.state(*name, value))
    }

    fn state(&mut self, name: Name, saved: &record::StateValue) -> Outcome {
        let tag = self.names.find::<TagId>(name);
        let Some(position) = tag.and_then(|tag| states::position(self.rules, *self.row, tag).ok())
        else {
            return self.discard((SnapshotPart::States, Fault::Unknown), name, UNKNOWN);
        };
        let (fault, reason) = match self.state_value(saved) {
            None => (Fault::Unknown, "its value is a tag that the content does not have"),
            Some(value) if self.tx.establish_state(self.row, position, value).is_ok() => {
                return Ok(());
            }
            Some(_) => (Fault::Changed, "its value is of another type, or outside its bounds"),
        };
        self.misfit((SnapshotPart::States, fault), self.names.text(name), Remedy::Reset, reason)
    }

    fn state_value(&self, saved: &record::StateValue) -> Option<StateValue> {
        Some(match *saved {
            record::StateValue::Bool(flag) => flag.into(),
            record::StateValue::Integer(number) => number.into(),
            record::StateValue::Float(number) => number.into(),
            record::StateValue::Name(ref text) => StateName::new(text).ok()?.into(),
            record::StateValue::Tag(None) => StateValue::Tag(None),
            record::StateValue::Tag(Some(tag)) => self.names.find::<TagId>(tag)?.into(),
        })
    }
}
