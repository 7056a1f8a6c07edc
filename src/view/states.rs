//! Reading typed states. None of it allocates.

use abilium_core::TagId;
use abilium_core::catalog::State;
use abilium_effects::states::{self, StateValue};

use super::EntityView;

/// One typed state of one entity. Made by [`EntityView::state`].
#[derive(Clone, Copy, Debug)]
pub struct StateView<'a> {
    state: &'a State,
    value: StateValue,
}

impl<'a> StateView<'a> {
    /// The tag that names it.
    pub fn tag(&self) -> TagId {
        self.state.tag
    }

    /// Its value now.
    pub fn value(&self) -> StateValue {
        self.value
    }

    /// The value that it starts with and is reset to.
    pub fn default(&self) -> StateValue {
        states::authored(&self.state.default)
    }

    /// Whether only initialisation and restores may write it.
    pub fn is_immutable(&self) -> bool {
        self.state.immutable
    }

    /// Its lowest value, if it has one.
    pub fn min(&self) -> Option<StateValue> {
        self.state.min.as_ref().map(states::authored)
    }

    /// Its highest value, if it has one.
    pub fn max(&self) -> Option<StateValue> {
        self.state.max.as_ref().map(states::authored)
    }

    /// Whether it has a minimum and is at it.
    pub fn is_at_min(&self) -> bool {
        self.min() == Some(self.value)
    }

    /// Whether it has a maximum and is at it.
    pub fn is_at_max(&self) -> bool {
        self.max() == Some(self.value)
    }

    /// Where it lies from its minimum (0) to its maximum (1), if it has both; 1 if they are equal.
    pub fn normalized(&self) -> Option<f64> {
        // Halves, because the width of a very wide range is not finite.
        let half = |value: StateValue| value.as_f64().map(|number| number / 2.0);
        let (min, max) = (half(self.min()?)?, half(self.max()?)?);
        Some(if min < max { (half(self.value)? - min) / (max - min) } else { 1.0 })
    }

    /// The values whose crossing is an event, in authored order.
    pub fn thresholds(&self) -> &'a [f64] {
        &self.state.thresholds
    }
}

impl<'a> EntityView<'a> {
    /// One typed state; `None` if the entity's profile does not have it.
    pub fn state(self, state: TagId) -> Option<StateView<'a>> {
        let state = self.rules.current(state);
        let declared = self.declared_states();
        declared.iter().position(|it| it.tag == state).map(|position| self.state_at(position))
    }

    /// Its typed states, in authored order.
    pub fn states(self) -> impl ExactSizeIterator<Item = StateView<'a>> + 'a {
        (0..self.declared_states().len()).map(move |at| self.state_at(at))
    }

    fn declared_states(self) -> &'a [State] {
        self.rules[self.template()].profile.map_or(&[], |profile| &self.rules[profile].states)
    }

    fn state_at(self, position: usize) -> StateView<'a> {
        let state = &self.declared_states()[position];
        StateView { state, value: self.read(|row| states::value(self.rules, row, position)) }
    }
}
