//! Content as it is authored, for building a catalog in Rust with no file.
//!
//! Each type is a table of a content file and each method is one of its keys. Definitions refer to
//! each other by name, in any order and regardless of ASCII case. Nothing is checked until they
//! are made into a catalog, which reports every error at once.

mod ability;
mod attribute;
mod effect;
pub(crate) mod like;
mod reaction;
mod saving;
mod template;
pub(crate) mod value;

pub use ability::*;
pub use attribute::*;
pub use effect::*;
pub use reaction::*;
pub use saving::*;
pub use template::*;
pub use value::{DamageAmount, EffectList, Liveness, Pulse, Value};

use crate::Meta;
use crate::keys::tables;

tables! {
    /// A whole content pack.
    Definitions() {
        /// Dotted tags. Their parents are implied.
        tags: list Tag,
        /// Parameters that only the host's extensions read. Others are declared by being mentioned.
        parameters: list String,
        /// The version of the attributes, for save migrations. The default is 1.
        schema_version: one Value,
        /// Room for more attributes.
        room: one AttributeRoom,
        /// The numbers that entities have.
        attribute "attributes": map Attribute,
        /// Functions for `curve(Name, x)`.
        curve "curves": map Curve,
        /// Formulas that others call by name.
        formula "formulas": map NamedFormula,
        /// What damage comes off, and when an entity dies.
        death: one Death,
        /// Kinds of damage, and what lessens them.
        damage_type "damage_types": map DamageType,
        /// Changes to an entity, instant or persistent.
        effect "effects": map Effect,
        /// What entities can do.
        ability "abilities": map Ability,
        /// What entities are spawned from.
        template "templates": map Template,
        /// Versioned sets of typed states.
        profile "profiles": map Profile,
        /// The steps that bring saved attributes up to `schema_version`.
        migrations: list Migration,
    }

    /// A formula that others call by name. It may read whatever its caller may.
    NamedFormula(
        /// The formula.
        value: Value,
    ) {
        /// Up to 8 names for the values that a call gives. Each is worked out once.
        args: list String,
    }

    /// A tag. A plain name converts into one.
    Tag(
        /// The dotted name.
        name: String,
    ) {
        /// Which clients are told that an entity holds it or a tag below it. The default is `everyone`.
visible_to: one Visibility,
/// Former names, which old saves may hold. The tag's children are renamed with it.
        renamed_from: list String,
        /// The host's own data. It is never hashed or saved.
        meta: one Meta,
    }
}

impl From<&str> for Tag {
    fn from(name: &str) -> Self {
        Self::new(name)
    }
}

impl From<String> for Tag {
    fn from(name: String) -> Self {
        Self::new(name)
    }
}

impl<T: Into<Value>> From<T> for NamedFormula {
    fn from(value: T) -> Self {
        Self::new(value)
    }
}
