use super::{Aura, OnMax, Pulse, Trigger, Value};
use crate::Meta;
use crate::keys::{keywords, tables};

tables! {
    /// A change to an entity: persistent if it has a `duration`, and otherwise instant.
    Effect() {
        /// What the effect is, for immunity, cleansing and triggers.
        tags: list String,
        /// The effect is refused if the recipient holds one of these tags.
        blocked_by: list String,
        /// Removes the recipient's instances whose `tags` match.
        cleanse: list String,
        /// Up to 8 named values, each worked out once and used by name in the effect's formulas.
        let_value "let": map Value,
        /// Up to 16 changes: to the base if the effect is instant, else to the current value.
        modifiers: list Modifier,
        /// Instant: adds one loose count of each tag.
        add_tags: list String,
        /// Instant: takes one loose count of each tag.
        remove_tags: list String,
        /// Instant: the damage dealt.
        damage: one Value,
        /// Instant: the type of the damage. Damage with no type is taken whole.
        damage_type: one String,
        /// Instant: resets and refunds of cooldowns and charges.
        cooldowns: list CooldownChange,
        /// Instant: reaches the dead and brings them back. It must raise their health.
        revives: one bool,
        /// Seconds, or `inf`. Makes the effect persistent.
        duration: one Value,
        /// Persistent: seconds between runs of the `pulse`, the `aura` and the `upkeep`.
        period: one Value,
        /// Persistent: an instant effect, or the name of one, that runs every `period`.
        pulse: one Pulse,
        /// Persistent: also pulses when a new instance is made.
        pulse_on_apply: one bool,
        /// Persistent: whether pulses read a `snapshot` taken on application (the default) or `live` values.
        pulse_inputs: one PulseInputs,
        /// Persistent: tags held while the instance is active.
        grant_tags: list String,
        /// Persistent: abilities granted while the instance is active.
        grant_abilities: list String,
        /// Persistent: the holder refuses effects whose `tags` match.
        immunity: list String,
        /// Persistent: the instance does nothing while its holder has one of these tags.
        paused_by: list String,
        /// Persistent: only the strongest instance of a group is active.
        exclusive: one Exclusive,
        /// Persistent: a new application joins an instance that is already there.
        stacking: one Stacking,
        /// Persistent: up to 4 reactions to what happens to the holder.
        triggers: list Trigger,
        /// Persistent: the instance stays when its holder dies.
        survives_death: one bool,
        /// Persistent: applies an effect to those nearby every `period`.
        aura: one Aura,
        /// Persistent: a pool that soaks up damage. The instance ends when it is empty.
        absorb: one Absorb,
        /// Persistent: amounts of attributes paid every `period`. The instance ends if they cannot be.
        upkeep: map Value,
        /// Persistent: a reaction to reaching the most stacks.
        on_max: one OnMax,
        /// Persistent: an effect applied to the holder when time runs out.
        on_expire: one String,
        /// Former names, which old saves may hold.
        renamed_from: list String,
        /// The host's own data. It is never hashed or saved.
        meta: one Meta,
    }

    /// A change to one attribute. It has exactly one of `add`, `percent`, `multiply` and `set`.
    Modifier(
        /// The attribute that is changed.
        attribute: String,
    ) {
        /// Adds this much.
        add: one Value,
        /// Adds this many hundredths. Persistent percentages are summed first.
        percent: one Value,
        /// Multiplies by this.
        multiply: one Value,
        /// Replaces the value with this.
        set: one Value,
        /// Persistent: the magnitude follows the holder's attributes, which it reads by bare name.
        live: one bool,
    }

    /// A reset or a refund. It has one of `ability` and `group`, and one of `add`, `set` and `charges`.
    CooldownChange() {
        /// The ability whose cooldown or charges change.
        ability: one String,
        /// The cooldown group that changes.
        group: one String,
        /// Seconds added to the time left, and to an ability's charge recovery. Negative refunds.
        add: one Value,
        /// The seconds left afterwards.
        set: one Value,
        /// Whole charges given to an ability, or taken if negative.
        charges: one Value,
    }

    /// Membership of a group in which only the strongest instance is active.
    Exclusive(
        /// The group's name. It needs no declaration.
        group: String,
    ) {
        /// The highest wins, and the newest on a tie. The default is 0.
        strength: one Value,
    }

    /// How a new application joins an instance.
    Stacking() {
        /// One instance for the `target` (the default), or one for each `source`.
        by: one StackBy,
        /// The most stacks, from 1 (the default) to 65,535.
        max: one Value,
        /// What a new stack does to the deadline. The default is `reset`.
        duration: one StackDuration,
        /// What a new stack does to the pending pulse. The default is `keep`.
        period: one StackPeriod,
        /// Whether `all` stacks end when time runs out (the default), or `one`.
        expiry: one StackExpiry,
        /// Whether a full instance will `refresh` (the default) or `refuse`.
        at_max: one AtMax,
    }

    /// A timed shield.
    Absorb(
        /// The size of the pool.
        amount: Value,
    ) {
        /// The damage types that it soaks up. The default is all damage.
        types: list String,
    }
}

keywords! {
    /// What a pulse's formulas read.
    PulseInputs {
        /// The values captured on application.
        Snapshot "snapshot",
        /// The values at the time of the pulse.
        Live "live",
    }

    /// Which applications share an instance.
    StackBy {
        /// All of them.
        Target "target",
        /// Those from the same source.
        Source "source",
    }

    /// What a new stack does to the deadline.
    StackDuration {
        /// Starts the new duration.
        Reset "reset",
        /// Leaves the deadline.
        Keep "keep",
        /// Adds the new duration.
        Extend "extend",
        /// Starts the new duration, plus what was left, up to 30% of it.
        Pandemic "pandemic",
    }

    /// What a new stack does to the pending pulse.
    StackPeriod {
        /// Leaves its time.
        Keep "keep",
        /// Starts a full period.
        Reset "reset",
    }

    /// What ends when time runs out.
    StackExpiry {
        /// Every stack.
        All "all",
        /// One stack, and the duration starts again.
        One "one",
    }

    /// What an application does to a full instance.
    AtMax {
        /// Renews it, with no new stack.
        Refresh "refresh",
        /// Is refused with `stack_limit`.
        Refuse "refuse",
    }
}
