use super::{Area, EffectList, Value};
use crate::Affects;
use crate::keys::{keywords, tables};

tables! {
    /// A reaction to what happens to an instance's holder.
    Trigger(
        /// What sets it off.
        on: Occasion,
        /// What it applies. Only a trigger with `consume` may leave it out.
        apply: EffectList,
    ) {
        /// Who receives it: `self` (the default), the `other` party or the instance's `source`.
        to: one Party,
        /// Whose effect it is: the holder's `self` (the default) or the instance's `source`.
        by: one ReactsAs,
        /// A formula. It is not set off if this is 0.
        when: one Value,
        /// Takes one stack of the instance as it is set off.
        consume: one bool,
        /// The attribute that `changed` watches.
        attribute: one String,
        /// Spreads it to those around `to`. The holder is never among them.
        area: one Area,
        /// Whom the `area` reaches. The default is `any`.
        affects: one Affects,
        /// From 0 to 1. The default is 1.
        chance: one Value,
        /// Seconds before it can be set off again.
        cooldown: one Value,
        /// Reacts only if one of these matches the causing effect's `tags`, the activated ability's, or the signal.
        tags: list String,
    }

    /// A rule that changes something before it lands on an instance's holder.
    Intercept(
        /// What it changes.
        on: Intercepted,
    ) {
        /// Acts only if one of these matches the incoming effect's `tags`.
        tags: list String,
        /// Acts only on damage of these types.
        types: list String,
        /// A formula. It does not act if this is 0.
        when: one Value,
        /// The damage or healing that goes on, as a formula of the incoming `amount`.
        amount: one Value,
        /// From 0 to 1. The default is 1.
        chance: one Value,
        /// Seconds before it can act again.
        cooldown: one Value,
        /// Takes one stack of the instance as it acts.
        consume: one bool,
        /// What it applies: at once to the holder, and as a reaction to anyone else.
        apply: one EffectList,
        /// Who receives that: `self` (the default), the `other` party or the instance's `source`.
        to: one Party,
        /// Whose effect that is: the holder's `self` (the default) or the instance's `source`.
        by: one ReactsAs,
    }

    /// An effect applied to those near the holder every period.
    Aura(
        /// What it applies.
        apply: EffectList,
        /// How far it reaches.
        radius: Value,
    ) {
        /// The most recipients, nearest first: from 1 to 256 (the default).
        max_targets: one Value,
        /// Whom it reaches. The default is `any`.
        affects: one Affects,
        /// A formula of each candidate, as `target`. Those for whom it is 0 are left out.
        when: one Value,
        /// A formula of each candidate, as `target`. The lowest go first.
        order: one Value,
    }

    /// A reaction to reaching the most stacks.
    OnMax(
        /// What is applied to the holder, with the instance's source.
        apply: EffectList,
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
        /// The holder was given a `heal`.
        Healed "healed",
        /// The holder gave a `heal`.
        DealtHealing "dealt_healing",
        /// An effect landed on the holder, or joined an instance there.
        Received "received",
        /// This instance was removed by `cleanse` or `instances`.
        Dispelled "dispelled",
        /// An attribute of the holder's has a new current value.
        Changed "changed",
        /// The host raised a signal on the holder.
        Signal "signal",
    }

    /// What an intercept changes.
    Intercepted {
        /// Damage, after `taken` and before shields.
        Damage "damage",
        /// A `heal`.
        Healing "healing",
        /// An effect, which it negates.
        Effect "effect",
    }

    /// Who is the source of a reaction.
    ReactsAs {
        /// The holder; `self` in a file.
        Holder "self",
        /// The instance's source.
        Source "source",
    }

    /// Who receives a reaction.
    Party {
        /// The holder; `self` in a file.
        Holder "self",
        /// The attacker, the victim or the ability's target.
        Other "other",
        /// The instance's source.
        Source "source",
    }
}
