//! The hecs components that hold an entity's state.
//!
//! All but the smallest are whole cache lines, ordered so that the common operations touch the
//! fewest. Unused slots are zero or stale; only the counts say what is there.

use abilium_core::catalog::Domain;
use abilium_core::limits::{
    COMBAT, GRANTS, GROUPS, INSTANCES, MODIFIED_ATTRIBUTES, REGEN_RULES, SUPPORT, TAGS, VITALS,
};
use abilium_core::{Position, Region, StableId, Standing, Team, Time};
use bytemuck::{Pod, Zeroable};

/// Bytes in a cache line, the unit in which changes are tracked.
pub(crate) const LINE: usize = 64;

/// What [`Instance::ability`] holds when no ability applied it.
pub const NO_ABILITY: u16 = u16::MAX;

bitflags::bitflags! {
    /// An entity's status, and a summary of its other fragments that saves opening them.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Pod, Zeroable)]
    #[repr(transparent)]
    pub struct Flags: u16 {
        const DEAD = 1;
        /// Timed work is owed.
        const OWES_INSTANTS = 1 << 1;
        /// Channel pulses are owed.
        const OWES_CHANNEL = 1 << 2;
        /// A cast or channel is running.
        const BUSY = 1 << 3;
        /// Some attribute carries contributions.
        const MODIFIED = 1 << 4;
        const GRANTS_TAGS = 1 << 5;
        const TRIGGERS = 1 << 6;
        const ABSORBS = 1 << 7;
        const IMMUNITY = 1 << 8;
        /// Some instance has `paused_by` or `exclusive`.
        const PAUSABLE = 1 << 9;
        /// Some instance's live pulse reads its source.
        const READS_SOURCE = 1 << 10;

        const BACKLOGGED = Self::OWES_INSTANTS.bits() | Self::OWES_CHANNEL.bits();
        /// The flags that summarise the instances, paused ones included.
        const INSTANCE_TRAITS = Self::GRANTS_TAGS.bits() | Self::TRIGGERS.bits()
            | Self::ABSORBS.bits() | Self::IMMUNITY.bits() | Self::PAUSABLE.bits()
            | Self::READS_SOURCE.bits();
    }
}

/// What every change reads first, and all that a hit needs. Four share a line, so that far more of a
/// crowd's stay in the cache.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(16))]
pub struct Status {
    pub(crate) flags: Flags,
    pub(crate) template: u16,
    pub(crate) instance_count: u8,
    pub(crate) tag_count: u8,
    /// One bit for each instance slot.
    pub(crate) paused: u16,
    /// The vital in slot 0: health, if that is one.
    pub(crate) first_vital: f64,
}

/// How many vitals follow the first, in the `Vitals` fragment.
pub const NEAR_VITALS: usize = 4;
/// How many are left for [`Details`].
pub(crate) const FAR_VITALS: usize = VITALS - 1 - NEAR_VITALS;

/// Who and where an entity is, and the vitals that are written most after the first.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(64))]
pub struct Vitals {
    pub(crate) id: StableId,
    pub(crate) team: Team,
    pub(crate) position: Position,
    pub(crate) random: u64,
    pub(crate) values: [f64; NEAR_VITALS],
}

/// The rest of what every entity has.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(64))]
pub struct Details {
    pub(crate) values: [f64; FAR_VITALS],
    pub(crate) region: Region,
    pub(crate) standing: Standing,
    padding: [u8; 31],
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(64))]
pub struct Combat {
    pub(crate) values: [f64; COMBAT],
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(64))]
pub struct Support {
    pub(crate) values: [f64; SUPPORT],
}

/// When each of the template's regeneration rules next falls due.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(64))]
pub struct Regen {
    pub(crate) due: [Time; REGEN_RULES],
}

/// Loose tags. Granted ones follow from the instances, so they are not stored.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(64))]
pub struct Tags {
    pub(crate) tag: [u16; TAGS],
    pub(crate) count: [u16; TAGS],
}

/// What is searched across the instances, oldest first, and the bases that they cover up.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(64))]
pub struct Effects {
    pub(crate) effect: [u16; INSTANCES],
    /// The sooner of each instance's next pulse and its expiry.
    pub(crate) due: [Time; INSTANCES],
    pub(crate) last_serial: u32,
    pub(crate) modified_count: u8,
    padding: [u8; 3],
    /// The attributes that carry contributions. Any other's base is its current value.
    pub(crate) modified: [u8; MODIFIED_ATTRIBUTES],
    pub(crate) base: [f64; MODIFIED_ATTRIBUTES],
}

/// The rest of one instance, in one line.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Instance {
    pub expires: Time,
    /// [`Time::FOREVER`] without a period.
    pub next_pulse: Time,
    pub period: Time,
    pub source: StableId,
    /// The first words of the instance's context; the others spill.
    pub inline: [u64; 2],
    pub serial: u32,
    /// Periods completed.
    pub periods: u32,
    pub stacks: u16,
    /// An index, or [`NO_ABILITY`].
    pub ability: u16,
    /// How many words the context has.
    pub words: u16,
    pub parameters: u8,
    /// 1 if the context holds an origin.
    pub has_origin: u8,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(64))]
pub struct Instances {
    pub(crate) slots: [Instance; INSTANCES],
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
    pub padding: [u16; 6],
}

impl Cast {
    pub fn is_channel(&self) -> bool {
        self.period > Time::ZERO
    }

    /// When it next needs attention.
    pub fn due(&self) -> Time {
        self.next_pulse.min(self.ends)
    }
}

/// Grants, cooldown groups and the cast.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(64))]
pub struct Abilities {
    pub(crate) ability: [u16; GRANTS],
    pub(crate) count: u16,
    /// One bit for each slot that was granted directly. The others only keep timers, for abilities
    /// that an instance grants or once granted.
    pub(crate) loose: u16,
    pub(crate) last_serial: u32,
    pub(crate) ready: [Time; GRANTS],
    pub(crate) group: [u16; GROUPS],
    pub(crate) group_ready: [Time; GROUPS],
    padding: u64,
    /// When all charges are back. The count and the recovery both follow from it.
    pub(crate) recharged: [Time; GRANTS],
    pub(crate) cast: Cast,
}

/// No later than the entity's next timed work or cast. A dense column, scanned every step.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(transparent)]
pub struct Deadline {
    pub(crate) due: Time,
}

/// One bit for each line written since the bits were last cleared; see [`Fragment::FIRST_LINE`].
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(transparent)]
pub(crate) struct Changes(pub u64);

/// Context too large for the fragments, as keyed segments of words.
#[derive(Clone, Default)]
pub(crate) struct Spill(pub Vec<u64>);

/// A plain-bytes component that rows can read and the journal can write.
pub trait Fragment: Pod + hecs::Component {
    /// Its position among a table's columns.
    const COLUMN: usize;
    /// The bit of its first line in the entity's record of changes. Those smaller than a line come
    /// last, and share one.
    const FIRST_LINE: u32;
}

macro_rules! fragments {
    ($($name:ident: $bytes:literal,)*) => {
        enum Column { $($name,)* }
        const SIZES: &[usize] = &[$($bytes,)*];
        $(
            const _: () = assert!(size_of::<$name>() == $bytes);
            impl Fragment for $name {
                const COLUMN: usize = Column::$name as usize;
                const FIRST_LINE: u32 = lines_before(Self::COLUMN);
            }
        )*

        /// Runs the block once for each fragment, with `$alias` as its type.
        macro_rules! for_each_fragment {
            ($alias:ident => $body:block) => {
                $({
                    type $alias = $crate::fragments::$name;
                    $body
                })*
            };
        }
        pub(crate) use for_each_fragment;
    };
}

fragments! {
    Vitals: 64,
    Details: 128,
    Combat: 256,
    Support: 256,
    Regen: 64,
    Tags: 128,
    Effects: 384,
    Instances: 1024,
    Abilities: 448,
    Status: 16,
    Deadline: 8,
}

bitflags::bitflags! {
    /// Some of the fragments that a template may leave out.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct FragmentSet: u16 {
        const COMBAT = 1 << Combat::COLUMN;
        const SUPPORT = 1 << Support::COLUMN;
        const REGEN = 1 << Regen::COLUMN;
        const TAGS = 1 << Tags::COLUMN;
        const EFFECTS = 1 << Effects::COLUMN;
        const ABILITIES = 1 << Abilities::COLUMN;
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

    pub(crate) fn of_columns(columns: &[*mut u8; COLUMNS]) -> Self {
        let bits = (0..COLUMNS).map(|column| u16::from(!columns[column].is_null()) << column);
        Self::from_bits_truncate(bits.sum())
    }
}

pub(crate) const COLUMNS: usize = SIZES.len();
/// The bit that stands for the whole spill in the record of changes.
pub(crate) const SPILL_LINE: u32 = lines_before(COLUMNS) + 1;
const _: () = assert!(SPILL_LINE < u64::BITS);

const fn lines_before(column: usize) -> u32 {
    if column == 0 { 0 } else { lines_before(column - 1) + (SIZES[column - 1] / LINE) as u32 }
}
