use super::Value;
use crate::Meta;
use crate::catalog::Domain;
use crate::keys::{keywords, tables};

tables! {
    /// A versioned set of typed states.
    Profile() {
        /// Another profile, which gives whatever this one does not say.
        like: one String,
        /// The version, which saves record. The default is 1.
        version: one Value,
        /// Up to 256 states. A state's name is a tag, and declares it.
        state "states": map State,
        /// The host's own data. It is never hashed or saved.
        meta: one Meta,
    }

    /// One typed value of a character.
    State(
        /// The type of the value.
        kind "type": StateType,
    ) {
        /// The value at the start. Without it: false, the allowed number nearest 0, no text or no tag.
        default: one Value,
        /// Only initialisation and a restore may set it.
        immutable: one bool,
        /// The lowest value of a numeric state.
        min: one Value,
        /// The highest value of a numeric state.
        max: one Value,
        /// Whether to `reject` (the default) or `clamp` a value outside the bounds.
        out_of_bounds: one OutOfBounds,
        /// Values of a numeric state whose crossing is an event.
        thresholds: list Value,
        /// The host's own data on the state's tag. It is never hashed or saved.
        meta: one Meta,
    }

    /// Takes saved attributes from one schema version to the next. Its keys apply in the order
    /// `rename`, `move`, `add`, `convert`, `retire`.
    Migration(
        /// The version that it starts from.
        from: Value,
    ) {
        /// The new name of each old one. They apply at once, so two attributes can swap names.
        rename: map String,
        /// The new domain of each attribute.
        move_to "move": map Domain,
        /// Attributes that old saves lack.
        add: map NewAttribute,
        /// The new base of each attribute: a formula in which a bare name is a saved base.
        convert: map Value,
        /// Attributes that are dropped.
        retire: list String,
    }

    /// An attribute that a migration adds. A number converts into one, as its `default`.
    NewAttribute() {
        /// Its domain. The default is the one that it has today, or else `vital`.
        domain: one Domain,
        /// The base that old saves get. The default is 0.
        default: one Value,
    }
}

keywords! {
    /// The type of a typed state.
    StateType {
        /// Yes or no.
        Bool "bool",
        /// A whole number.
        Integer "integer",
        /// A finite number.
        Float "float",
        /// Any text of up to 255 bytes.
        Name "name",
        /// A tag, or none.
        Tag "tag",
    }

    /// What becomes of a value outside a state's bounds.
    OutOfBounds {
        /// It is refused.
        Reject "reject",
        /// It becomes the nearest bound.
        Clamp "clamp",
    }
}

impl From<f64> for NewAttribute {
    fn from(default: f64) -> Self {
        Self::new().default(default)
    }
}
