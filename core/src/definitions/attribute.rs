use super::Value;
use crate::Meta;
use crate::catalog::Domain;
use crate::keys::{keywords, tables};

tables! {
    /// A number that entities have.
    Attribute() {
        /// Another attribute, which gives whatever this one does not say.
        like: one String,
        /// The fragment that holds it: `vital` (the default), `combat` or `support`. The pack's `room` limits each.
        domain: one Domain,
        /// The base that an entity starts with. The default is 0.
        default: one Value,
        /// The lowest value: a number or another attribute's name.
        min: one Value,
        /// The highest value: a number or another attribute's name.
        max: one Value,
        /// Whether it keeps its `value` (the default) or its `share` of `max` when that changes.
        keeps: one Keeps,
        /// Makes it derived and read-only. A bare name is the entity's own attribute.
        formula: one Value,
/// Which clients are told its value. The default is its `owner`; for health and its bounds, `everyone`.
visible_to: one Visibility,
        /// The host's own data. It is never hashed or saved.
        meta: one Meta,
    }

    /// How many attributes each domain can have. Each is a constant, and no less than its default.
    AttributeRoom() {
        /// From 16, the default, to 256.
        vital: one Value,
        /// From 32, the default, to 256.
        combat: one Value,
        /// From 32, the default, to 256.
        support: one Value,
    }

    /// A function that is linear between its points and flat beyond its ends. An array of points
    /// converts into one.
    Curve() {
        /// Another curve, which gives whatever this one does not say.
        like: one String,
        /// Pairs of x and y, with x rising.
        points: list (f64, f64),
        /// Keeps each point's value until the next point, in place of a straight line to it.
        step: one bool,
        /// The host's own data. It is never hashed or saved.
        meta: one Meta,
    }

    /// What damage comes off, and when an entity dies.
    Death(
        /// A vital attribute with a `min`. An entity dies when it is at that minimum.
        health: String,
    ) {
        /// The tag that the dead hold.
        tag: one String,
    }

    /// A kind of damage.
    DamageType() {
        /// Another damage type, which gives whatever this one does not say.
        like: one String,
        /// The damage that gets through: a formula of `amount`, `source.X` and `target.X`.
        taken: one Value,
        /// Attributes that are drained, in order, before health.
        absorbed_by: list String,
        /// The host's own data. It is never hashed or saved.
        meta: one Meta,
    }
}

keywords! {
    /// Which clients of a server are told of something.
Visibility {
/// All who see the entity.
Everyone "everyone",
/// Its owner, and those who own an entity on its team.
Team "team",
/// The client that owns the entity.
Owner "owner",
/// None.
Nobody "nobody",
}

/// What an attribute keeps when its maximum changes.
    Keeps {
        /// Its value, as far as that fits.
        Value "value",
        /// Its share of the maximum.
        Share "share",
    }
}

impl<const N: usize> From<[(f64, f64); N]> for Curve {
    fn from(points: [(f64, f64); N]) -> Self {
        Self::new().points(points)
    }
}
