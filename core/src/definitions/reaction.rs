use super::{Area, Value};
use crate::Affects;
use crate::keys::{keywords, tables};

tables! {
    /// A reaction to what happens to an instance's holder.
    Trigger(
        /// What sets it off.
        on: Occasion,
        /// The effect that it applies, with the holder as source.
        apply: String,
    ) {
        /// Who receives it: `self` (the default) or the `other` party.
        to: one Party,
        /// Spreads it to those around `to`. The holder is never among them.
        area: one Area,
        /// Whom the `area` reaches. The default is `any`.
        affects: one Affects,
        /// From 0 to 1. The default is 1.
        chance: one Value,
        /// Seconds before it can be set off again.
        cooldown: one Value,
        /// Reacts only if one of these matches the causing effect's `tags`.
        tags: list String,
    }

    /// An effect applied to those near the holder every period.
    Aura(
        /// The effect that it applies.
        apply: String,
        /// How far it reaches.
        radius: Value,
    ) {
        /// The most recipients, nearest first: from 1 to 256 (the default).
        max_targets: one Value,
        /// Whom it reaches. The default is `any`.
        affects: one Affects,
    }

    /// A reaction to reaching the most stacks.
    OnMax(
        /// The effect that is applied to the holder, with the instance's source.
        apply: String,
    ) {
        /// Removes the full instance.
        consume: one bool,
    }
}

keywords! {
    /// What a trigger reacts to.
    Occasion {
        /// The holder took damage.
        Damaged "damaged",
        /// The holder dealt damage.
        DealtDamage "dealt_damage",
        /// The holder killed another.
        Killed "killed",
        /// The holder died.
        Died "died",
        /// The holder activated an ability.
        Activated "activated",
    }

    /// Who receives a reaction.
    Party {
        /// The holder; `self` in a file.
        Holder "self",
        /// The attacker, the victim or the ability's target.
        Other "other",
    }
}
