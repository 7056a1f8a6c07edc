use super::Value;
use crate::Meta;
use crate::keys::{keywords, tables};

tables! {
    /// What an entity is spawned from.
    Template() {
        /// Another template, which gives whatever this one does not say.
        like: one String,
        /// Bases that replace the attributes' defaults.
        attribute "attributes": map Value,
        /// One loose count of each of these tags.
        tags: list String,
        /// Granted abilities: up to 16, unless `room` says more.
        abilities: list String,
        /// Effects applied at spawn, before bases are pulled into their bounds.
        effects: list String,
        /// Up to 8 regeneration rules, one to an attribute.
        regen: list Regen,
        /// The side that it is on. A team needs no declaration.
        team: one String,
        /// Its set of typed states.
        profile: one String,
        /// Who gets its kills if it is a summon: its `self` (the default) or its `owner`.
        credit: one Credit,
        /// If false, it cannot be a target, and areas, auras and searches pass it by.
        targetable: one bool,
        /// Fragments that are left out, to save memory.
        without: list Fragment,
        /// Larger capacities, for a boss or a hero.
        room: one Room,
        /// Former names, which old saves may hold.
        renamed_from: list String,
        /// The host's own data. It is never hashed or saved.
        meta: one Meta,
    }

    /// How much an entity can hold. Each is a constant, and no less than its default.
    Room() {
        /// Instances of persistent effects: from 16, the default, to 1,024.
        instances: one Value,
        /// Granted abilities: from 16, the default, to 256.
        abilities: one Value,
        /// Distinct tags: from 32, the default, to 256.
        tags: one Value,
        /// Attributes that instances modify: from 24, the default, to 256.
        modified: one Value,
        /// Running cooldown groups: from 8, the default, to 256.
        groups: one Value,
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
    /// Who is the killer when a summon kills.
    Credit {
        /// The summon; `self` in a file.
        Itself "self",
        /// Its owner.
        Owner "owner",
    }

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
