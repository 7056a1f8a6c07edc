//! The hecs components that hold an entity's state.
//!
//! Each list has its first few items here, and the rest in the entity's block.
//! Unused slots are zero or stale; only the counts say what is there.

use std::cell::UnsafeCell;

use abilium_core::catalog::{Domain, Occasion, Slot};
use abilium_core::limits::REGEN_RULES;
use abilium_core::{CastId, Region, SaveFlags, StableId, Time};
use bytemuck::{Pod, Zeroable};
use hecs::Entity;

/// Bytes in a cache line, the unit in which changes are tracked.
pub(crate) const LINE: usize = 64;
/// Instances that fit in the fragment.
pub(crate) const INLINE_INSTANCES: usize = 4;
/// Words of an instance's context that fit in its line.
pub(crate) const INLINE_CONTEXT: usize = 3;

/// A fragment as hecs holds it. Rows write to it while hecs only lends it.
#[repr(transparent)]
pub(crate) struct Stored<T>(pub UnsafeCell<T>);

// SAFETY: its contents are reached only through rows, whose types keep readers and writers apart.
unsafe impl<T: Send> Sync for Stored<T> {}

impl<T> Stored<T> {
    pub fn new(fragment: T) -> Self {
        Self(UnsafeCell::new(fragment))
    }
}

bitflags::bitflags! {
    /// An entity's status, and a summary of its other fragments that saves opening them.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Pod, Zeroable)]
    #[repr(transparent)]
    pub struct Flags: u32 {
        const DEAD = 1;
        /// Timed work is owed.
        const OWES_INSTANTS = 1 << 1;
        /// Channel pulses are owed.
        const OWES_CHANNEL = 1 << 2;
        /// A cast or channel is running.
        const BUSY = 1 << 3;
        /// Some attribute carries contributions.
        const MODIFIED = 1 << 4;
        /// Some ability of its has charges that follow a formula.
        const VARYING_CHARGES = 1 << 5;
        /// It has a bond with an owner.
        const SUMMONED = 1 << 6;
        /// It stands for an entity whose rules run on a server. It has no timed work, reacts to nothing and does not die.
        const PROXY = 1 << 7;
        const GRANTS_TAGS = 1 << 8;
        const ABSORBS = 1 << 9;
        const IMMUNITY = 1 << 10;
        /// Some instance has `paused_by` or `exclusive`.
        const PAUSABLE = 1 << 11;
        /// Some instance's live pulse reads its source, or an intercept may read the source of a pulse.
        const READS_SOURCE = 1 << 12;
        /// Some trigger could react to the damage or healing of a pulse on another entity.
        const HEARS_PULSES = 1 << 13;
        /// Some instance has a modifier with `live = "all"`.
        const FOLLOWS_ALL = 1 << 14;
        /// Some instance has `max_holders`.
        const IS_LIMITED = 1 << 15;
        const INTERCEPTS_PULSES = Self::triggered_by(Occasion::IncomingDamage).bits() | Self::triggered_by(Occasion::IncomingHealing).bits();

        const BACKLOGGED = Self::OWES_INSTANTS.bits() | Self::OWES_CHANNEL.bits();
        /// The flags that summarise the instances, paused ones included.
        const OF_INSTANCES = !0xff;
    }
}

impl Flags {
    /// Some instance has a trigger or an intercept for this.
    #[inline(always)]
    pub const fn triggered_by(occasion: Occasion) -> Self {
        Self::from_bits_retain(1 << (16 + occasion as u32))
    }
}

bitflags::bitflags! {
    /// The parts of an entity that its template may leave out.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Pod, Zeroable)]
    #[repr(transparent)]
    pub struct FragmentSet: u16 {
        const COMBAT = 1;
        const SUPPORT = 1 << 1;
        const REGEN = 1 << 2;
        const TAGS = 1 << 3;
        const EFFECTS = 1 << 4;
        const ABILITIES = 1 << 5;
    }
}

impl FragmentSet {
    /// What an entity needs in order to have an attribute of this domain.
    pub fn of_domain(domain: Domain) -> Self {
        match domain {
            Domain::Vital => Self::empty(),
            Domain::Combat => Self::COMBAT,
            _ => Self::SUPPORT,
        }
    }
}

/// The bytes of an [`Entity`]. Every header holds a real one.
#[derive(Clone, Copy, PartialEq, Pod, Zeroable)]
#[repr(transparent)]
pub struct Handle(u64);

impl Handle {
    #[inline(always)]
    pub(crate) fn of(entity: Entity) -> Self {
        // SAFETY: it is two 32-bit numbers.
        Self(unsafe { std::mem::transmute::<Entity, u64>(entity) })
    }

    /// # Safety
    /// It must have been made by [`of`](Self::of).
    #[inline(always)]
    pub(crate) unsafe fn entity(self) -> Entity {
        // SAFETY: as the caller promised.
        unsafe { std::mem::transmute::<u64, Entity>(self.0) }
    }
}

/// What every change reads first. It starts `Values`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Header {
    pub entity: Handle,
    /// Which population it is of.
    pub owner: u32,
    pub template: u16,
    pub fragments: FragmentSet,
    pub flags: Flags,
    pub instance_count: u16,
    pub tag_count: u16,
    pub id: StableId,
    pub random: u64,
}

/// The header, and then each attribute's current value in its [`Slot`]. One that the entity lacks is
/// NaN, or lies beyond the end.
#[repr(C, align(64))]
pub(crate) struct Values<const LINES: usize>(pub [[u64; LINE / 8]; LINES]);

/// How many attributes fit in [`Values`] of this size.
#[inline(always)]
pub(crate) const fn slots_in(bytes: usize) -> usize {
    (bytes - size_of::<Header>()) / 8
}

/// No later than the entity's next timed work or cast. A dense column, scanned every step.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(transparent)]
pub(crate) struct Deadline {
    pub due: Time,
}

/// What every entity has, but few changes read.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Details {
    pub region: Region,
    /// The running cast's serial, or 0, and its ability. They are here so that a despawn can report them.
    pub cast_serial: u32,
    pub cast_ability: u16,
    pub save_flags: SaveFlags,
    pub padding: u8,
    /// Granted ones follow from the instances, so they are not stored.
    pub tags: [LooseTag; 4],
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(4))]
pub struct LooseTag {
    pub tag: u16,
    pub count: u16,
}

/// When each of the template's regeneration rules next falls due.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(64))]
pub struct Regen {
    pub due: [Time; REGEN_RULES],
}

/// The instances, oldest first, and the bases that they cover up.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(64))]
pub struct Effects {
    pub heads: [InstanceHead; INLINE_INSTANCES],
    pub last_serial: u32,
    pub modified_count: u16,
    pub padding: [u16; 5],
    /// Any other attribute's base is its current value.
    pub modified: [Modified; 3],
    pub bodies: [InstanceBody; INLINE_INSTANCES],
}

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Pod, Zeroable)]
    #[repr(transparent)]
    pub struct Marks: u8 {
        const PAUSED = 1;
        /// Its context holds an origin.
        const HAS_ORIGIN = 1 << 1;
        /// Its context goes on in the spill.
        const SPILLS = 1 << 2;
        /// A reaction made it, so the tags of its ability are not its own.
        const IS_REACTION = 1 << 3;
    }
}

/// What is searched across an entity's instances. Four share a line.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct InstanceHead {
    /// The sooner of its next pulse and its expiry.
    pub due: Time,
    pub effect: u16,
    pub stacks: u16,
    pub ability: u16,
    pub parameters: u8,
    pub marks: Marks,
}

/// The rest of one instance, in one line.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct InstanceBody {
    pub expires: Time,
    pub next_pulse: Time,
    pub period: Time,
    pub source: StableId,
    pub serial: u32,
    pub periods: u32,
    pub context: [u64; INLINE_CONTEXT],
}

/// The base of an attribute that carries contributions.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Modified {
    pub base: f64,
    pub slot: Slot,
    pub padding: [u16; 3],
}

/// Grants, cooldown groups and the cast.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(64))]
pub struct Abilities {
    pub grant_count: u16,
    pub group_count: u16,
    pub last_serial: u32,
    pub grants: [Grant; 4],
    pub groups: [Group; 2],
    pub cast: Cast,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Grant {
    pub ability: u16,
    /// Its lowest bit is 0 if the slot only keeps timers, for an ability that an instance grants or once
    /// granted. The others, with `length`, are a packed length: that of its cooldown, or 0 if that is
    /// the ability's constant.
    pub marks: u16,
    pub length: u32,
    pub ready: Time,
    /// When all charges are back. The count and the recovery both follow from it.
    pub recharged: Time,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Group {
    pub ready: Time,
    pub group: u16,
    /// How long it was started for, packed.
    pub length: [u16; 3],
}

/// A running cast or channel. It means something only under [`Flags::BUSY`].
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Cast {
    /// When this phase began.
    pub started: Time,
    /// When this phase ends.
    pub ends: Time,
    /// [`Time::FOREVER`] while casting.
    pub next_pulse: Time,
    /// Zero while casting.
    pub period: Time,
    /// [`StableId::NOBODY`] for none.
    pub target: StableId,
    pub serial: u32,
    pub pulses: u32,
    pub ability: u16,
    /// How many words it has in the spill.
    pub context_words: u16,
    pub padding: u32,
}

impl Cast {
    pub fn id(&self) -> CastId {
        CastId::from_bits(self.serial.into())
    }

    pub fn is_channel(&self) -> bool {
        self.period > Time::ZERO
    }

    /// When it next needs attention.
    pub fn due(&self) -> Time {
        self.next_pulse.min(self.ends)
    }
}

/// The columns that hold state. Every entity has those before `Regen`, and `Values`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Column {
    Place,
    Deadline,
    Details,
    Regen,
    Effects,
    Abilities,
    Values,
}

impl Column {
    pub const ALL: [Self; 7] = {
        use Column::*;
        [Place, Deadline, Details, Regen, Effects, Abilities, Values]
    };

    /// The bytes of state in one row; for `Values`, the most that there can be.
    #[inline(always)]
    pub const fn bytes(self) -> usize {
        match self {
            Self::Place => size_of::<crate::spatial::Place>(),
            Self::Deadline => size_of::<Deadline>(),
            Self::Details => size_of::<Details>(),
            Self::Regen => size_of::<Regen>(),
            Self::Effects => size_of::<Effects>(),
            Self::Abilities => size_of::<Abilities>(),
            Self::Values => MOST_VALUE_LINES * LINE,
        }
    }

    /// The bit of its first line in the entity's [changes](super::changes).
    #[inline(always)]
    pub const fn first_line(self) -> u32 {
        const FIRST: [u32; Column::ALL.len()] = {
            let (mut first, mut column) = ([0; _], 1);
            while column < Column::ALL.len() {
                let lines = Column::ALL[column - 1].bytes().div_ceil(LINE);
                first[column] = first[column - 1] + lines as u32;
                column += 1;
            }
            first
        };
        FIRST[self as usize]
    }

    #[inline(always)]
    pub const fn is_optional(self) -> bool {
        matches!(self, Self::Regen | Self::Effects | Self::Abilities)
    }
}

pub(crate) const MOST_VALUE_LINES: usize = 97;

const _: () = assert!(size_of::<Effects>() == 6 * LINE && size_of::<Abilities>() == 3 * LINE);
