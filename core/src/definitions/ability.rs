use super::Value;
use crate::keys::{keywords, tables};
use crate::{Affects, Meta};

tables! {
    /// Something that an entity can do.
    Ability() {
        /// Another ability, which gives whatever this one does not say.
        like: one String,
        /// What the ability is, for `activated` triggers, `casting()`, `cooldowns` and modifiers with `for`.
        tags: list String,
        /// Defaults for `param.X`. An activation may override them or add others.
        parameter "parameters": map Value,
        /// Amounts taken from the bases of the source's attributes.
        cost "costs": map Value,
        /// Seconds before it can be used again.
        cooldown: one Value,
        /// A cooldown shared with other abilities.
        group: one Group,
        /// Uses that are stored up, and return one at a time.
        charges: one Charges,
        /// Seconds between starting and committing.
        cast: one Value,
        /// In place of `cast`: it commits when the host releases it.
        hold: one Hold,
        /// Its `cooldown` and `charges.recovery` count ticks of this clock of the holder's, and not seconds.
        clock: one String,
        /// Effects that repeat for a time after it commits.
        channel: one Channel,
        /// Up to 32 effects applied to the source.
        on_self "self": list Listed,
        /// Up to 32 effects applied to the target.
        on_target "target": list Listed,
        /// Comparisons that must hold, such as `target.Health < 30`. `==` and `!=` may end in `within 0.01`.
        requires: list String,
        /// Tags that the source must have or lack.
        source_tags: one TagGate,
        /// Tags that the target must have or lack.
        target_tags: one TagGate,
        /// Gaining one of these tags interrupts it, and holding one blocks its start.
        interrupted_by: list String,
        /// The greatest distance to the target.
        range: one Value,
        /// Whom it may reach. The default is `any`.
        affects: one Affects,
        /// Spreads the target effects around the target, a point or the source.
        area: one Area,
        /// Needs a target even if nothing else mentions one.
        requires_target: one bool,
        /// The source may be the target.
        allow_self: one bool,
        /// May be used during a cast or channel. It must have neither of its own.
        usable_while_busy: one bool,
        /// Activating it again removes its persistent self effects, free.
        toggle: one bool,
        /// With `host`, the commit hands the host a payload to land later, in place of the target effects.
        deliver: one Delivery,
        /// Raise it to stop saved casts of this ability from resuming. The default is 1.
        save_version: one Value,
        /// The host's targeting policies, by name.
        policies: list String,
        /// The host's conditions, by name.
        conditions: list String,
        /// The host's execution plan, by name.
        plan: one String,
        /// Former names, which old saves may hold.
        renamed_from: list String,
        /// The host's own data. It is never hashed or saved.
        meta: one Meta,
    }

    /// An entry: an effect in a list, with how it is applied. A plain name converts into one.
    Listed(
        /// The effect's name.
        effect: String,
    ) {
        /// If the recipient resists it, the rest still happens.
        optional: one bool,
        /// A formula. The entry is skipped if it is 0.
        when: one Value,
        /// Who receives it: the `target` (the default), who is whoever would have, the effect's `source`, or its `owner`.
        to: one EntryRecipient,
        /// Parameters to add or override, for this effect and its `then`.
        with: map Value,
        /// So many stacks in one application. The effect needs `stacking`.
        stacks: one Value,
        /// So many separate applications, from 0 to 255.
        times: one Value,
        /// Spreads it to all around the recipient, who is among them.
        area: one Area,
        /// Whom the `area` reaches, by the source's side. The default is `any`.
        affects: one Affects,
    }

    /// A cooldown shared between abilities.
    Group(
        /// The group's name. It needs no declaration.
        name: String,
        /// The seconds for which this ability holds up the group.
        cooldown: Value,
    ) {
        /// Whether the group starts at the `commit` (the default) or with the `cast`.
        starts: one GroupStart,
    }

    /// Uses that are stored up.
    Charges(
        /// How many, from 1 to 255.
        max: Value,
        /// Seconds for one to return.
        recovery: Value,
    ) {}

    /// A wait for the host, such as a drawn bow.
    Hold() {
        /// Seconds before it can commit, however early it is released. The default is 0.
        min: one Value,
        /// Seconds after which it commits unreleased. The default is `inf`.
        max: one Value,
    }

    /// Effects that repeat while the source stays busy.
    Channel(
        /// Seconds that it lasts.
        duration: Value,
        /// Seconds between pulses.
        period: Value,
    ) {
        /// Instant effects applied to the source at each pulse.
        on_self "self": list Listed,
        /// Instant effects applied to the target at each pulse.
        on_target "target": list Listed,
    }

    /// Tags that a party must have or lack.
    TagGate() {
        /// It must hold all of these.
        required: list String,
        /// It must hold none of these.
        blocked: list String,
    }

    /// Those within a distance, nearest first.
    Area(
        /// How far it reaches.
        radius: Value,
    ) {
        /// The most recipients, from 1 to 256 (the default).
        max_targets: one Value,
        /// Makes it a cone from the source, with this full opening in degrees.
        angle: one Value,
        /// Makes it a line from the source, this wide.
        width: one Value,
        /// Makes it leap from each recipient to the next, to each `once` or able to `revisit`.
        chain: one Chain,
        /// A formula of each candidate, as `target`. Those for whom it is 0 are left out.
        when: one Value,
        /// A formula of each candidate, as `target`. The lowest go first.
        order: one Value,
    }
}

keywords! {
    /// Who receives an entry's effect.
    EntryRecipient {
        /// Whoever would have received it.
        Target "target",
        /// The effect's source.
        Source "source",
        /// The owner of the effect's source, or that source if it has none.
        Owner "owner",
    }

    /// Whom a chain can leap to.
    Chain {
        /// One whom it has not hit.
        Once "once",
        /// Anyone but the last.
        Revisit "revisit",
    }

    /// When a cooldown group starts.
    GroupStart {
        /// When the ability commits.
        Commit "commit",
        /// When its cast starts.
        Cast "cast",
    }

    /// Who applies an ability's target effects.
    Delivery {
        /// The runtime, as the ability commits.
        Direct "direct",
        /// The host, when its projectile lands.
        Host "host",
    }
}

impl From<&str> for Listed {
    fn from(effect: &str) -> Self {
        Self::new(effect)
    }
}

impl From<String> for Listed {
    fn from(effect: String) -> Self {
        Self::new(effect)
    }
}
