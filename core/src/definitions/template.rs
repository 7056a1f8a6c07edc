use super::Value;
use crate::Meta;
use crate::keys::{keywords, tables};

tables! {
    /// What an entity is spawned from.
    Template() {
        /// Bases that replace the attributes' defaults.
        attribute "attributes": map Value,
        /// One loose count of each of these tags.
        tags: list String,
        /// Up to 16 granted abilities.
        abilities: list String,
        /// Effects applied at spawn, before bases are pulled into their bounds.
        effects: list String,
        /// Up to 8 regeneration rules, one to an attribute.
        regen: list Regen,
        /// The side that it is on. A team needs no declaration.
        team: one String,
        /// Its set of typed states.
        profile: one String,
        /// Fragments that are left out, to save memory.
        without: list Fragment,
        /// Former names, which old saves may hold.
        renamed_from: list String,
        /// The host's own data. It is never hashed or saved.
        meta: one Meta,
    }

    /// A steady change to an attribute's base.
    Regen(
        /// The attribute that changes.
        attribute: String,
        /// What is added each time. A bare name is the entity's own attribute.
        amount: Value,
        /// Seconds between additions.
        every: Value,
    ) {}
}

keywords! {
    /// A part of an entity that a template may leave out.
    Fragment {
        /// Its tags.
        Tags "tags",
        /// Its grants, cooldowns and cast.
        Abilities "abilities",
        /// Its persistent effects.
        Effects "effects",
        /// Its attributes of the combat domain.
        Combat "combat",
        /// Its attributes of the support domain.
        Support "support",
    }
}
