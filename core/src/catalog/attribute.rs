use serde::{Deserialize, Serialize};

use crate::formula::{Formula, Input};
use crate::{AttributeId, DamageTypeId};

/// The fragment that holds an attribute. Every entity has vitals; a template may leave out the others.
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

#[derive(Debug)]
pub struct Attribute {
    pub id: AttributeId,
    pub domain: Domain,
    /// The position within the domain. The first four vitals share a cache line with the entity's
    /// flags, so the order is: health, its bounds, regenerated or spent attributes and their bounds,
    /// `absorbed_by` attributes, the rest.
    pub slot: u8,
    /// As authored, and so possibly outside the bounds.
    pub default: f64,
    pub min: Bound,
    pub max: Bound,
    /// Reads only `Input::Attribute(Subject::Target, _)`, and draws nothing.
    pub formula: Option<Formula>,
    /// The position in an order where each attribute follows all that its formula, its bounds and
    /// any effect's live modifier on it read.
    pub rank: u8,
    /// Bit `r` is set if the attribute of rank `r` reads this one directly, in one of those ways.
    pub dependents: u128,
    /// Whether any persistent effect has a modifier on it.
    pub modifiable: bool,
}

#[derive(Debug)]
pub struct DamageType {
    pub id: DamageTypeId,
    /// `amount` is `Formula::Local(0)`. It may read both parties and draw, but has no parameters.
    pub taken: Option<Formula>,
    /// The distinct inputs of `taken` that read the source.
    pub source_inputs: Vec<Input>,
    /// Underived attributes other than health.
    pub absorbed_by: Vec<AttributeId>,
}
