//! Effects, raw damage and signals, as the host asks for them.

use abilium_abilities::ParameterList;
use abilium_core::{DamageTypeId, EffectId, ParameterId, Position, TagId};
use hecs::Entity;

/// An effect to apply, with its source and parameters. An [`EffectId`] converts into one.
#[derive(Clone, Debug, PartialEq)]
#[must_use]
pub struct Application {
    pub(crate) effect: EffectId,
    pub(crate) source: Option<Entity>,
    pub(crate) origin: Option<Position>,
    pub(crate) parameters: ParameterList,
}

impl Application {
    /// The effect, with its recipient as its source.
    #[inline]
    pub fn of(effect: EffectId) -> Self {
        Self { effect, source: None, origin: None, parameters: ParameterList::default() }
    }

    /// Names the source.
    #[inline]
    pub fn by(mut self, source: Entity) -> Self {
        self.source = Some(source);
        self
    }

    /// Says where it came from. An instance keeps this for the host to read.
    pub fn at(mut self, origin: Position) -> Self {
        self.origin = Some(origin);
        self
    }

    /// Gives a parameter.
    pub fn with(mut self, parameter: ParameterId, value: f64) -> Self {
        self.parameters.set(parameter, value);
        self
    }
}

impl From<EffectId> for Application {
    #[inline]
    fn from(effect: EffectId) -> Self {
        Self::of(effect)
    }
}

/// Damage with no effect behind it, such as from a fall. An `f64` converts into one.
#[derive(Clone, Copy, Debug, PartialEq)]
#[must_use]
pub struct Damage {
    pub(crate) amount: f64,
    pub(crate) damage_type: Option<DamageTypeId>,
    pub(crate) source: Option<Entity>,
}

impl Damage {
    /// Untyped damage, with its recipient as its source.
    pub fn of(amount: f64) -> Self {
        Self { amount, damage_type: None, source: None }
    }

    /// Gives it a type.
    pub fn typed(self, damage_type: DamageTypeId) -> Self {
        Self { damage_type: Some(damage_type), ..self }
    }

    /// Names the source.
    pub fn by(self, source: Entity) -> Self {
        Self { source: Some(source), ..self }
    }
}

impl From<f64> for Damage {
    fn from(amount: f64) -> Self {
        Self::of(amount)
    }
}

/// Something that the game has decided, such as a dodge, for `signal` triggers. A [`TagId`] converts into one.
#[derive(Clone, Debug, PartialEq)]
#[must_use]
pub struct Signal {
    pub(crate) tag: TagId,
    pub(crate) other: Option<Entity>,
    pub(crate) parameters: ParameterList,
}

impl Signal {
    /// The signal with this tag, and no other party.
    pub fn of(tag: TagId) -> Self {
        Self { tag, other: None, parameters: ParameterList::default() }
    }

    /// Names the other party.
    pub fn by(self, other: Entity) -> Self {
        Self { other: Some(other), ..self }
    }

    /// Gives the triggers and their effects a parameter.
    pub fn with(mut self, parameter: ParameterId, value: f64) -> Self {
        self.parameters.set(parameter, value);
        self
    }
}

impl From<TagId> for Signal {
    fn from(tag: TagId) -> Self {
        Self::of(tag)
    }
}
