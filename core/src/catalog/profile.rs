use crate::{ProfileId, TagId};

/// The value of a typed state.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum StateValue {
    /// Yes or no.
    Bool(bool),
    /// A whole number.
    Integer(i64),
    /// A finite number.
    Float(f64),
    /// Any text of up to 255 bytes.
    Name(String),
    /// A tag, or none.
    Tag(Option<TagId>),
}

/// A versioned set of typed states, which a template may name.
#[derive(Debug)]
pub struct Profile {
    pub id: ProfileId,
    pub version: u32,
    /// In authored order, no tag twice.
    pub states: Vec<State>,
}

#[derive(Debug)]
pub struct State {
    pub tag: TagId,
    /// Also gives the state's type. It lies within the bounds.
    pub default: StateValue,
    pub immutable: bool,
    /// Only for numeric states, and of the state's own type.
    pub min: Option<StateValue>,
    /// Not below `min`.
    pub max: Option<StateValue>,
    /// `out_of_bounds = "clamp"` rather than `"reject"`.
    pub clamps: bool,
    /// Only for numeric states. Finite, distinct and in authored order.
    pub thresholds: Vec<f64>,
}
