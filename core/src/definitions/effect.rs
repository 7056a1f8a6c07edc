use super::Visibility;
use super::{
    Aura, DamageAmount, EffectList, Intercept, Listed, Liveness, OnMax, Pulse, Trigger, Value,
};
use crate::Meta;
use crate::keys::{keywords, tables};

tables! {
    /// A change to an entity: persistent if it has a `duration`, and otherwise instant.
    Effect() {
        /// Another effect, which gives whatever this one does not say.
        like: one String,
        /// What the effect is, for immunity, cleansing and triggers.
        tags: list String,
        /// The effect is refused if the recipient holds one of these tags.
        blocked_by: list String,
        /// Removes the recipient's instances whose `tags` match.
        cleanse: list String,
        /// Up to 8 named values, each worked out once and used by name in the effect's formulas.
        let_value "let": map Value,
        /// A formula. If it is 0 the effect is skipped, with no refusal and no event.
        when: one Value,
        /// Up to 8 entries that follow the effect at once, in order.
        then: list Listed,
        /// Up to 16 changes: to the base if the effect is instant, else to the current value.
        modifiers: list Modifier,
        /// Instant: adds one loose count of each tag.
        add_tags: list String,
        /// Instant: takes one loose count of each tag.
        remove_tags: list String,
        /// Instant: the damage dealt: a formula, or a list of up to 8 parts.
        damage: one DamageAmount,
        /// Instant: the type of the damage. Damage with no type is taken whole.
        damage_type: one String,
        /// Instant: the healing given.
        heal: one Value,
        /// Instant: up to 8 changes to the recipient's instances.
        instances: list InstanceChange,
        /// Instant: resets and refunds of cooldowns and charges.
        cooldowns: list CooldownChange,
        /// Instant: reaches the dead and brings them back. It must raise their health.
        revives: one bool,
        /// Instant: brings new entities into the world, owned by the source.
        summon: one Summon,
        /// Instant: moves each of up to 8 of the recipient's clocks on by one tick.
        tick: list String,
        /// Persistent: its times count ticks of this clock of the holder's, and not seconds.
        clock: one String,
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
        /// Persistent: whether the `period` is a `snapshot` (the default) or `live`, and so worked out after each pulse.
        period_inputs: one PulseInputs,
        /// Persistent: pulses once more on expiry, for the share of a period that has passed.
        partial_pulse: one bool,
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
        /// Persistent: up to 4 rules that change damage, healing or an effect before it lands on the holder.
        intercepts: list Intercept,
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
        /// Persistent: what is applied to the holder when time runs out.
        on_expire: one EffectList,
        /// Persistent: what is applied to the holder however the instance ends, except by the holder's death.
        on_end: one EffectList,
        /// Which clients are told of it on its recipient. The default is `everyone`.
visible_to: one Visibility,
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
        /// With `"all"` it follows the holder's `has` and `stacks` too.
        live: one Liveness,
        /// Persistent: it counts only where a formula reads the attribute for something with all these tags.
        for_tags "for": list String,
    }

    /// One part of a hit.
    DamagePart(
        /// The damage of this part.
        amount: Value,
    ) {
        /// Its damage type. A part with none is taken whole.
        kind "type": one String,
        /// What the part is, beyond the effect's own tags.
        tags: list String,
    }

    /// A change to instances. It has one of `effect` and `tags`, and one of `remove`, `stacks`, `add` and `set`.
    InstanceChange() {
        /// Chooses the instances of this effect.
        effect: one String,
        /// Chooses the instances whose `tags` match.
        tags: list String,
        /// With `source`, chooses only those that came from the source.
        from: one InstancesFrom,
        /// Chooses only so many, newest first.
        count: one Value,
        /// Dispels them.
        remove: one bool,
        /// Stacks given, or taken if negative.
        stacks: one Value,
        /// Seconds added to the time left.
        add: one Value,
        /// The seconds left afterwards.
        set: one Value,
    }

    /// A reset or a refund. It has one of `ability`, `tags` and `group`, and one of `add`, `set` and `charges`.
    CooldownChange() {
        /// The ability whose cooldown or charges change.
        ability: one String,
        /// Chooses each of the recipient's abilities whose `tags` match.
        tags: list String,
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
        /// Whether `all` stacks end when time runs out (the default) or `one`, or `each` has its own time.
        expiry: one StackExpiry,
        /// Whether a full instance will `refresh` (the default) or `refuse`.
        at_max: one AtMax,
        /// How many can hold one source's instance at once, from 1 to 256. It needs `by = "source"`.
        max_holders: one Value,
    }

    /// New entities that belong to an effect's source.
    Summon(
        /// What they are spawned from.
        template: String,
    ) {
        /// How many, up to 64. The default is 1.
        count: one Value,
        /// Seconds until each dies. The default is `inf`.
        duration: one Value,
        /// How many of this template the owner can have alive. The oldest give way.
        max: one Value,
        /// Whether they stand at the `recipient` (the default) or where the ability was given its `aim`.
        at: one SummonAt,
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
    /// Whose instances are chosen.
    InstancesFrom {
        /// Anyone's.
        Any "any",
        /// Those that came from the effect's source.
        Source "source",
    }

    /// Where a summon stands.
    SummonAt {
        /// At the effect's recipient.
        Recipient "recipient",
        /// At the ability's target or point, if there is one.
        Aim "aim",
    }

    /// What the formulas of a pulse or a period read.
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
        /// Each stack has its own deadline and magnitudes.
        Each "each",
    }

    /// What an application does to a full instance.
    AtMax {
        /// Renews it, with no new stack.
        Refresh "refresh",
        /// Is refused with `stack_limit`.
        Refuse "refuse",
    }
}
