//! Typed names for the values inside fragments.

use std::marker::PhantomData;
use std::mem::offset_of;

use abilium_core::limits::{
    COMBAT, GRANTS, GROUPS, INSTANCES, MODIFIED_ATTRIBUTES, REGEN_RULES, SUPPORT, TAGS,
};
use abilium_core::{Position, Region, StableId, Standing, Team, Time};

use crate::fragments::{
    Abilities, Cast, Combat, Deadline, Details, Effects, FAR_VITALS, Flags, Instance, Instances,
    NEAR_VITALS, Regen, Status, Support, Tags, Vitals,
};

/// A `T` that lies, aligned, within an `F`. Every way to make one keeps that true.
pub struct Field<F, T> {
    pub(crate) offset: usize,
    types: PhantomData<fn(F) -> T>,
}

impl<F, T> Clone for Field<F, T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<F, T> Copy for Field<F, T> {}

impl<F> Field<F, F> {
    /// The fragment itself.
    pub(crate) const WHOLE: Self = Self { offset: 0, types: PhantomData };
}

impl<F, T> Field<F, T> {
    /// A field of this field.
    #[inline(always)]
    pub const fn then<U>(self, inner: Field<T, U>) -> Field<F, U> {
        Field { offset: self.offset + inner.offset, types: PhantomData }
    }
}

impl<F, T, const N: usize> Field<F, [T; N]> {
    /// One element of this array.
    #[inline(always)]
    pub const fn at(self, index: usize) -> Field<F, T> {
        assert!(index < N);
        Field { offset: self.offset + index * size_of::<T>(), types: PhantomData }
    }
}

macro_rules! fields {
    ($($visibility:vis $name:ident: $type:ty = $owner:ident.$field:ident;)*) => {$(
        $visibility const $name: Field<$owner, $type> = {
            // Does not compile unless the field really has this type.
            let _: fn(&$owner) -> &$type = |owner| &owner.$field;
            Field { offset: offset_of!($owner, $field), types: PhantomData }
        };
    )*};
}

fields! {
    pub FLAGS: Flags = Status.flags;
    pub TEMPLATE: u16 = Status.template;
    pub INSTANCE_COUNT: u8 = Status.instance_count;
    pub TAG_COUNT: u8 = Status.tag_count;
    pub PAUSED: u16 = Status.paused;
    pub FIRST_VITAL: f64 = Status.first_vital;

    pub ID: StableId = Vitals.id;
    pub TEAM: Team = Vitals.team;
    pub POSITION: Position = Vitals.position;
    pub RANDOM: u64 = Vitals.random;
    pub NEAR_VITAL: [f64; NEAR_VITALS] = Vitals.values;

    pub(crate) FAR_VITAL: [f64; FAR_VITALS] = Details.values;
    pub REGION: Region = Details.region;
    pub STANDING: Standing = Details.standing;

    pub(crate) COMBAT_VALUES: [f64; COMBAT] = Combat.values;
    pub(crate) SUPPORT_VALUES: [f64; SUPPORT] = Support.values;
    pub REGEN_DUE: [Time; REGEN_RULES] = Regen.due;
    pub DEADLINE: Time = Deadline.due;

    pub LOOSE_TAG: [u16; TAGS] = Tags.tag;
    pub LOOSE_COUNT: [u16; TAGS] = Tags.count;

    pub EFFECT: [u16; INSTANCES] = Effects.effect;
    pub INSTANCE_DUE: [Time; INSTANCES] = Effects.due;
    pub(crate) LAST_INSTANCE: u32 = Effects.last_serial;
    pub MODIFIED_COUNT: u8 = Effects.modified_count;
    pub MODIFIED: [u8; MODIFIED_ATTRIBUTES] = Effects.modified;
    pub(crate) BASE: [f64; MODIFIED_ATTRIBUTES] = Effects.base;

    pub INSTANCE: [Instance; INSTANCES] = Instances.slots;
    pub STACKS: u16 = Instance.stacks;
    pub PERIODS: u32 = Instance.periods;
    pub(crate) EXPIRES: Time = Instance.expires;
    pub(crate) NEXT_PULSE: Time = Instance.next_pulse;
    pub(crate) INLINE: [u64; 2] = Instance.inline;

    pub GRANT: [u16; GRANTS] = Abilities.ability;
    pub READY: [Time; GRANTS] = Abilities.ready;
    pub RECHARGED: [Time; GRANTS] = Abilities.recharged;
    pub GRANT_COUNT: u16 = Abilities.count;
    pub(crate) LOOSE_GRANTS: u16 = Abilities.loose;
    pub(crate) GROUP: [u16; GROUPS] = Abilities.group;
    pub(crate) GROUP_READY: [Time; GROUPS] = Abilities.group_ready;
    pub(crate) LAST_CAST: u32 = Abilities.last_serial;
    pub CAST: Cast = Abilities.cast;
}
