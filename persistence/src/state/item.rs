//! The items that an entity's state is made of.

use abilium_core::{
    AbilityId, AttributeId, CastId, Catalog, EffectId, GroupId, InstanceId, ParameterId, Position,
    Region, SaveFlags, StableId, TagId, Team, TemplateId, Time,
};
use abilium_effects::states::StateValue;
use abilium_storage::Place;

use super::digest::{Digest, Term};
use super::value::{Aspect, Deadline, Derived, Nth, Shown, Value, items};

items! {
    Identity in Values {
        template: TemplateId = "template",
        is_dead: bool = "dead",
    }
    Side in Team {
        team: Team = "team",
    }
    Spot in Unreported {
        position: Position = "position",
    }
    Attribute in Values {
        attribute: AttributeId,
        value: f64 = "{attribute}",
        /// Only while effects modify it.
        base: Option<f64> = "base {attribute}",
    }
    Regeneration in Unreported {
        attribute: AttributeId,
        every: Time,
        next: Deadline = "next regen {attribute}",
    }
    LooseTag in Tags {
        tag: TagId,
        count: u16 = "tag {tag}",
    }
    TypedState in Values {
        tag: TagId,
        value: StateValue = "state {tag}",
    }
    /// Only for a summon. What it has seen of its owner follows it.
    Bond in Values {
        owner: StableId = "owner",
        founder: StableId = "founder",
        ends: Option<Deadline> = "summon remaining",
        is_over: bool = "summon is over",
    }
    OwnerValue in Unreported {
        attribute: AttributeId,
        value: f64 = "owner's {attribute}",
    }
    /// What it remembers follows it.
    Instance in Effects {
        slot: Nth,
        id: Derived<InstanceId>,
        effect: EffectId = "effect {slot}",
        source: StableId = "effect {slot} ({effect}) source",
        ability: Option<AbilityId> = "effect {slot} ({effect}) ability",
        stacks: u16 = "effect {slot} ({effect}) stacks",
        max_stacks: Derived<u16>,
        is_paused: Derived<bool>,
        expires: Option<Deadline> = "effect {slot} ({effect}) remaining",
        /// There only if its effect does not say.
        length: Option<Time> = "effect {slot} ({effect}) length",
        period: Option<Time> = "effect {slot} ({effect}) period",
        next_pulse: Option<Deadline> = "effect {slot} ({effect}) next pulse",
        periods: u32 = "effect {slot} ({effect}) periods",
        shield: Option<f64> = "effect {slot} ({effect}) shield",
        stack_duration: Option<Time> = "effect {slot} ({effect}) stack duration",
        origin: Option<Position> = "effect {slot} ({effect}) origin",
        /// There only if its ability has tags that are not its own.
        is_reaction: Option<bool> = "effect {slot} ({effect}) is a reaction",
    }
    Magnitude in Effects {
        slot: Nth,
        modifier: Nth,
        /// Of one stack; 0 for a live modifier.
        magnitude: f64 = "effect {slot} modifier {modifier}",
    }
    Capture in Effects {
        slot: Nth,
        capture: Nth,
        value: f64 = "effect {slot} capture {capture}",
    }
    Parameter in Effects {
        slot: Nth,
        parameter: ParameterId,
        value: f64 = "effect {slot} parameter {parameter}",
    }
    /// One for each stack, if they are separate. Its values follow it.
    SeparateStack in Effects {
        slot: Nth,
        stack: Nth,
        expires: Option<Deadline> = "effect {slot} stack {stack} remaining",
    }

    /// Its magnitudes, its captures, and then the parameters that its pulse reads.
    StackValue in Effects {
        slot: Nth,
        stack: Nth,
        position: Nth,
        value: f64 = "effect {slot} stack {stack} value {position}",
    }

    /// One for each trigger or intercept that reads `trigger.idle`.
    TriggerRoll in Effects {
        slot: Nth,
        trigger: Nth,
        rolled: Deadline = "effect {slot} trigger {trigger} last roll",
    }

    /// One for each trigger or intercept that has a cooldown.
    TriggerTimer in Effects {
        slot: Nth,
        trigger: Nth,
        ready: Option<Deadline> = "effect {slot} trigger {trigger} cooldown",
    }
    /// A slot, which may only keep the timers of an ability that an instance grants or once granted.
    Grant in Abilities {
        ability: AbilityId,
        is_direct: bool = "granted {ability}",
        is_granted: Derived<bool>,
        ready: Option<Deadline> = "cooldown {ability}",
        /// There while that runs.
        length: Option<Time> = "cooldown length {ability}",
        /// Both are there unless it has all its charges.
        charges: Option<u8> = "charges {ability}",
        next_charge: Option<Deadline> = "recharge {ability}",
        /// Both are there if it has charges.
        max_charges: Derived<Option<u8>>,
        recovery: Derived<Option<Time>>,
    }
    /// A group that is running.
    Group in Abilities {
        group: GroupId,
        ready: Deadline = "group {group}",
        length: Time = "group length {group}",
    }
    /// Its parameters and its listed targets follow it.
    Cast in Abilities {
        id: Derived<CastId>,
        ability: AbilityId = "cast",
        target: StableId = "cast target",
        point: Option<Position> = "cast point",
        has_list: bool = "cast has a list",
        started: Deadline = "cast start",
        ends: Option<Deadline> = "cast remaining",
        /// The least time of a hold that has yet to be released.
        unreleased: Option<Time> = "unreleased hold",
        /// Both are there once it is a channel.
        period: Option<Time> = "channel period",
        next_pulse: Option<Deadline> = "channel next pulse",
        pulses: u32 = "channel pulses",
        owes_pulses: Derived<bool>,
    }
    CastParameter in Abilities {
        parameter: ParameterId,
        value: f64 = "cast parameter {parameter}",
    }
    ListedTarget in Abilities {
        place: Nth,
        target: StableId = "cast target {place}",
    }
    Filing in Unreported {
        region: Region = "region",
        save_flags: SaveFlags = "save mode",
    }
    Stream in Unreported {
        random: u64 = "random stream",
    }
}

impl Item {
    /// Whether the entity would be the same without it.
    #[inline(always)]
    pub(super) fn is_blank(&self) -> bool {
        matches!(self, Self::Grant(Grant { is_direct: false, ready: None, charges: None, .. }))
    }

    /// Its term of a hash, from a digest of its entity.
    #[inline(always)]
    pub(super) fn term(&self, mut digest: Digest) -> Term {
        self.digest(&mut digest);
        digest.finish()
    }

    #[inline(always)]
    pub(super) fn of_place(Place { team, position }: Place) -> [Self; 2] {
        [Self::Side(Side { team }), Self::Spot(Spot { position })]
    }
}
