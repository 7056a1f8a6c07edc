//! Typed names for the values of an entity.

use std::marker::PhantomData;
use std::mem::offset_of;

use abilium_core::catalog::Slot;
use abilium_core::limits::REGEN_RULES;
use abilium_core::{Position, Region, SaveFlags, StableId, Time};

use super::block::Overflow;
use super::changes::{MOVED, Parts, readers_of};
use super::fragments::{
    Abilities, Cast, Column, Deadline, Details, Effects, Flags, FragmentSet, Grant, Group, Handle,
    Header, INLINE_CONTEXT, InstanceBody, InstanceHead, LooseTag, Marks, Modified, Regen,
};
use crate::spatial::Place;

#[derive(Clone, Copy)]
pub(crate) enum Home {
    Fragment(Column),
    Block(Overflow),
}

/// Where a `T` is. One in a fragment lies, aligned, within it: every way to make one keeps that true.
#[derive(Clone, Copy)]
pub struct Field<T> {
    pub(crate) home: Home,
    /// In bytes.
    pub(crate) offset: usize,
    /// Who hears of a write to it; see [`changes`](super::changes).
    pub(crate) readers: u32,
    of: PhantomData<T>,
}

impl<T> Field<T> {
    #[inline(always)]
    const fn new(home: Home, offset: usize, readers: u32) -> Self {
        Self { home, offset, readers, of: PhantomData }
    }

    /// A field of a fragment, in the part of the state that the fragment is for.
    const fn within(column: Column, offset: usize) -> Self {
        let parts = match column {
            Column::Deadline => return Self::new(Home::Fragment(column), offset, 0),
            Column::Place => Parts::PLACE,
            Column::Details | Column::Regen => Parts::DETAILS,
            Column::Effects => Parts::EFFECTS,
            Column::Abilities => Parts::ABILITIES,
            Column::Values => Parts::VALUES,
        };
        Self::new(Home::Fragment(column), offset, readers_of(parts))
    }

    /// For a field that decides other parts of the state than its fragment's.
    const fn deciding(self, parts: Parts) -> Self {
        self.read_by(readers_of(parts))
    }

    const fn read_by(self, readers: u32) -> Self {
        Self::new(self.home, self.offset, readers)
    }
}

impl<T, const N: usize> Field<[T; N]> {
    /// One element of this array.
    #[inline(always)]
    pub const fn at(self, index: usize) -> Field<T> {
        assert!(index < N);
        Field::new(self.home, self.offset + index * size_of::<T>(), self.readers)
    }
}

/// A `T` in each item of a list. The first items are in a fragment, and any more in the block.
#[derive(Clone, Copy)]
pub struct List<T> {
    column: Column,
    /// Where the fragment's items start, and how many it has.
    inline: (usize, usize),
    overflow: Overflow,
    stride: usize,
    /// Where the `T` is in its item.
    part: usize,
    readers: u32,
    of: PhantomData<T>,
}

impl<T> List<T> {
    const fn new<const N: usize>(inline: Field<[T; N]>, overflow: Overflow) -> Self {
        let Home::Fragment(column) = inline.home else { panic!("a list starts in a fragment") };
        let (readers, inline, stride) = (inline.readers, (inline.offset, N), size_of::<T>());
        Self { column, inline, overflow, stride, part: 0, readers, of: PhantomData }
    }

    #[inline(always)]
    pub const fn at(self, slot: usize) -> Field<T> {
        let (start, count) = self.inline;
        let (home, offset) = if slot < count {
            (Home::Fragment(self.column), start + slot * self.stride)
        } else {
            (Home::Block(self.overflow), (slot - count) * self.stride)
        };
        Field::new(home, offset + self.part, self.readers)
    }
}

/// A field of a fragment. It does not compile unless the field really has the type that is wanted.
macro_rules! field {
    ($column:ident, $owner:ident.$field:ident) => {{
        const fn typed<T>(_: fn(&$owner) -> &T) -> Field<T> {
            Field::within(Column::$column, offset_of!($owner, $field))
        }
        typed(|owner| &owner.$field)
    }};
}

/// The same field of each item of a list.
macro_rules! each {
    ($list:ident, $item:ident.$field:ident) => {{
        const fn typed<T>(list: List<$item>, _: fn(&$item) -> &T) -> List<T> {
            let List { column, inline, overflow, stride, readers, .. } = list;
            let part = offset_of!($item, $field);
            List { column, inline, overflow, stride, part, readers, of: PhantomData }
        }
        typed($list, |item| &item.$field)
    }};
}

const ALL_BUT_PLACE: Parts = Parts::all().difference(Parts::PLACE);

pub(crate) const HEADER: Field<Header> = Field::within(Column::Values, 0);
pub(crate) const DETAILS: Field<Details> = Field::within(Column::Details, 0);
pub(crate) const ENTITY: Field<Handle> = field!(Values, Header.entity);
pub(crate) const OWNER: Field<u32> = field!(Values, Header.owner);
pub(crate) const FRAGMENTS: Field<FragmentSet> = field!(Values, Header.fragments);
pub const TEMPLATE: Field<u16> = field!(Values, Header.template);
pub const FLAGS: Field<Flags> = field!(Values, Header.flags).deciding(ALL_BUT_PLACE);
pub const INSTANCE_COUNT: Field<u16> =
    field!(Values, Header.instance_count).deciding(Parts::EFFECTS);
pub const TAG_COUNT: Field<u16> = field!(Values, Header.tag_count).deciding(Parts::DETAILS);
pub const ID: Field<StableId> = field!(Values, Header.id);
pub const RANDOM: Field<u64> = field!(Values, Header.random);

pub const PLACE: Field<Place> = Field::within(Column::Place, 0);
pub(crate) const POSITION: Field<Position> = field!(Place, Place.position).read_by(MOVED);
pub const DEADLINE: Field<Time> = field!(Deadline, Deadline.due);
pub const REGEN_DUE: Field<[Time; REGEN_RULES]> = field!(Regen, Regen.due);
/// For moving one on by whole intervals. That is nothing to a save, which holds its phase.
pub const REGEN_BEAT: Field<[Time; REGEN_RULES]> = REGEN_DUE.read_by(Parts::DETAILS.bits());

pub const REGION: Field<Region> = field!(Details, Details.region);
pub const SAVE_FLAGS: Field<SaveFlags> = field!(Details, Details.save_flags);
pub(crate) const CAST_SERIAL: Field<u32> = field!(Details, Details.cast_serial);
pub(crate) const CAST_ABILITY: Field<u16> = field!(Details, Details.cast_ability);
pub(crate) const LOOSE_TAGS: List<LooseTag> =
    List::new(field!(Details, Details.tags), Overflow::Tags);
pub const LOOSE_TAG: List<u16> = each!(LOOSE_TAGS, LooseTag.tag);
pub const LOOSE_COUNT: List<u16> = each!(LOOSE_TAGS, LooseTag.count);

pub const LAST_INSTANCE: Field<u32> = field!(Effects, Effects.last_serial);
pub(crate) const HEADS: List<InstanceHead> =
    List::new(field!(Effects, Effects.heads), Overflow::Heads);
pub const INSTANCE_DUE: List<Time> = each!(HEADS, InstanceHead.due);
pub const EFFECT: List<u16> = each!(HEADS, InstanceHead.effect);
pub const STACKS: List<u16> = each!(HEADS, InstanceHead.stacks);
pub const INSTANCE_ABILITY: List<u16> = each!(HEADS, InstanceHead.ability);
pub const PARAMETER_COUNT: List<u8> = each!(HEADS, InstanceHead.parameters);
pub const MARKS: List<Marks> = each!(HEADS, InstanceHead.marks);
pub(crate) const BODIES: List<InstanceBody> =
    List::new(field!(Effects, Effects.bodies), Overflow::Bodies);
pub const EXPIRES: List<Time> = each!(BODIES, InstanceBody.expires);
pub const NEXT_PULSE: List<Time> = each!(BODIES, InstanceBody.next_pulse);
pub const PERIOD: List<Time> = each!(BODIES, InstanceBody.period);
pub const SOURCE: List<StableId> = each!(BODIES, InstanceBody.source);
pub const SERIAL: List<u32> = each!(BODIES, InstanceBody.serial);
pub(crate) const PERIODS: List<u32> = each!(BODIES, InstanceBody.periods);
pub(crate) const CONTEXT: List<[u64; INLINE_CONTEXT]> = each!(BODIES, InstanceBody.context);

pub const MODIFIED_COUNT: Field<u16> =
    field!(Effects, Effects.modified_count).deciding(Parts::VALUES);
pub(crate) const BASES: List<Modified> =
    List::new(field!(Effects, Effects.modified).deciding(Parts::VALUES), Overflow::Modified);
pub const MODIFIED: List<Slot> = each!(BASES, Modified.slot);
pub(crate) const BASE: List<f64> = each!(BASES, Modified.base);

pub const GRANT_COUNT: Field<u16> = field!(Abilities, Abilities.grant_count);
pub(crate) const GRANTS: List<Grant> =
    List::new(field!(Abilities, Abilities.grants), Overflow::Grants);
pub const GRANT: List<u16> = each!(GRANTS, Grant.ability);
pub(crate) const GRANT_MARKS: List<u16> = each!(GRANTS, Grant.marks);
pub(crate) const GRANT_LENGTH: List<u32> = each!(GRANTS, Grant.length);
pub const READY: List<Time> = each!(GRANTS, Grant.ready);
pub const RECHARGED: List<Time> = each!(GRANTS, Grant.recharged);
pub(crate) const GROUP_COUNT: Field<u16> = field!(Abilities, Abilities.group_count);
pub(crate) const GROUPS: List<Group> =
    List::new(field!(Abilities, Abilities.groups), Overflow::Groups);
pub const LAST_CAST: Field<u32> = field!(Abilities, Abilities.last_serial);
pub const CAST: Field<Cast> = field!(Abilities, Abilities.cast);

/// # Safety
/// It may be used only on a row whose values have the slot.
#[inline(always)]
pub(crate) unsafe fn value_in(slot: Slot) -> Field<f64> {
    Field::within(Column::Values, size_of::<Header>() + 8 * slot.index())
}

/// One word of a list that only the block has, and that serves the instances.
#[inline(always)]
pub(crate) const fn in_block(list: Overflow, index: usize) -> Field<u64> {
    Field::new(Home::Block(list), 8 * index, readers_of(Parts::EFFECTS))
}

/// One word of the spill.
pub(crate) const fn spilled(index: usize) -> Field<u64> {
    Field::new(Home::Block(Overflow::Spill), 8 * index, readers_of(ALL_BUT_PLACE))
}
