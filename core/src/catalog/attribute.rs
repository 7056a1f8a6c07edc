use bytemuck::{Pod, Zeroable};
use serde::{Deserialize, Serialize};

use crate::formula::{Formula, Input};
use crate::{AttributeId, DamageTypeId};

/// A class of attributes. Every entity has vitals; a template may leave out the others.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
#[non_exhaustive]
pub enum Domain {
    /// Pools such as health and mana.
    #[default]
    Vital,
    /// Fighting statistics.
    Combat,
    /// Everything else.
    Support,
}

/// One end of an attribute's range.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Bound {
    /// A number; infinite where the content gives no bound.
    Fixed(f64),
    /// Another attribute's current value.
    Attribute(AttributeId),
}

/// Where an attribute is among an entity's values. Those that are read together are neighbours.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable)]
#[repr(transparent)]
pub struct Slot(pub u16);

impl Slot {
    /// Beyond the values of any entity.
    pub const NOWHERE: Self = Self(u16::MAX);

    #[inline(always)]
    pub fn index(self) -> usize {
        self.0.into()
    }
}

#[derive(Debug)]
pub struct Attribute {
    pub id: AttributeId,
    pub domain: Domain,
    pub slot: Slot,
    /// As authored, and so possibly outside the bounds.
    pub default: f64,
    pub min: Bound,
    pub max: Bound,
    /// `keeps = "share"`. Then `max` is an attribute, and it has no formula.
    pub keeps_share: bool,
    /// Reads only `Input::Attribute(Subject::Target, _)`, and draws nothing.
    pub formula: Option<Formula>,
    /// The position in an order where each attribute follows all that its formula, its bounds and
    /// any effect's live modifier on it read.
    pub rank: u16,
    /// The ranks of those that read this one directly, in one of those ways. They rise.
    pub dependents: Vec<u16>,
    /// Whether one of those reads its base, which can change while its current value does not.
    pub is_base_followed: bool,
    /// Whether some modifier on it has `for`.
    pub is_scoped: bool,
}

#[derive(Debug)]
pub struct DamageType {
    pub id: DamageTypeId,
    /// `amount` is `Formula::Local(0)`. It may read both parties and draw, but has no parameters.
    pub taken: Option<Formula>,
    /// The distinct inputs of `taken` other than the target's, which are fixed with an effect's magnitudes.
    pub source_inputs: Vec<Input>,
    /// Underived attributes other than health.
    pub absorbed_by: Vec<AttributeId>,
}
