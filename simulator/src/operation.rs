//! What a host can do, and a whole case to run.

use abilium::EventKind;

use crate::content::Pack;

/// An entity. Names rise as stable ids do: the host's are multiples of [`NAME_STRIDE`], and a summon
/// takes the number after the newest.
pub type Name = usize;
/// A place on the ground.
pub type Spot = [f32; 2];
pub type Parameters = Vec<(usize, f64)>;
pub type Ticks = i64;

pub const TICKS_PER_SECOND: Ticks = 705_600_000;
pub const NAME_STRIDE: Name = 100_000;
pub const FOREVER: Ticks = Ticks::MAX;

/// A change to one entity, which can be made directly or queued.
#[derive(Clone, Debug, PartialEq)]
pub enum Change {
    Set(usize, f64),
    Add(usize, f64),
    Tag(usize),
    Untag(usize),
    Apply { effect: usize, source: Option<Name>, parameters: Parameters },
    Remove(usize),
    Damage { amount: f64, damage_type: Option<usize>, source: Option<Name> },
    Kill(Option<Name>),
    Revive(f64),
    Grant(usize),
    Revoke(usize),
    Activate(Use),
    Release(Use),
    Signal { tag: usize, other: Option<Name>, parameters: Parameters },
    Cancel,
    Interrupt,
}

/// An ability with its target and parameters.
#[derive(Clone, Debug, PartialEq)]
pub struct Use {
    pub ability: usize,
    pub target: Option<Name>,
    pub parameters: Parameters,
    /// Whether it is used on nobody. It then has no target.
    pub is_miss: bool,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Landing {
    pub parameters: Parameters,
    pub respects_affects: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Operation {
    Spawn {
        name: Name,
        template: usize,
        at: Spot,
    },
    Despawn(Name),
    Move(Name, Spot),
    Direct(Name, Change),
    Queue(Name, Change),
    /// Asks whether the gates are open, and previews the activation.
    Ask(Name, Use),
    /// Lands the oldest payload in flight.
    Land(Name, Landing),
    Advance(Ticks),
    /// A host holds several checkpoints, by number.
    Checkpoint(usize),
    Rewind(usize),
    /// Saves, and loads that into a new runtime.
    Reload,
    QuickSave,
    /// Loads the last quick save into the running world.
    QuickLoad,
    /// The entity's region is unloaded for one step of this length, and is paid for it.
    Stream(Name, Ticks),
    /// The host takes the entity out of the world and puts it back.
    Relocate(Name),
}

impl Operation {
    /// The entities that must have been spawned for this to make sense.
    pub fn names(&self) -> [Option<Name>; 2] {
        match self {
            Self::Despawn(name)
            | Self::Move(name, _)
            | Self::Land(name, _)
            | Self::Stream(name, _)
            | Self::Relocate(name) => [Some(*name), None],
            Self::Ask(name, usage) => [Some(*name), usage.target],
            Self::Direct(name, change) | Self::Queue(name, change) => match change {
                Change::Apply { source, .. }
                | Change::Damage { source, .. }
                | Change::Signal { other: source, .. }
                | Change::Kill(source) => [Some(*name), *source],
                Change::Activate(usage) | Change::Release(usage) => [Some(*name), usage.target],
                _ => [Some(*name), None],
            },
            _ => [None, None],
        }
    }
}

/// How the runtime is built. `None` stands for its default.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Options {
    pub instant_budget: Option<u32>,
    pub queue_capacity: Option<usize>,
    pub subscriptions: Vec<EventKind>,
    /// The kinds that are also wanted of every third entity.
    pub subscriptions_of_some: Vec<EventKind>,
    /// The entities whose names are multiples of this are explained.
    pub explains_every: Option<usize>,
    pub is_parallel: bool,
}

/// What the runtime is checked against.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Mode {
    /// The model, on content that keeps to the core rules.
    Model,
    /// The model, on content with every mechanic.
    Mechanics,
    /// The same, with the keys that join effects.
    Composing,
    /// The same, with areas that choose, clocks, summons and the host's part.
    Everything,
    /// A second runtime that is spared refusals, previews, reloads, rewinds and subscriptions, on
    /// content with every key.
    Twin,
}

impl Mode {
    pub fn has_every_key(self) -> bool {
        matches!(self, Self::Everything | Self::Twin)
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Case {
    pub mode: Mode,
    pub pack: Pack,
    pub options: Options,
    pub operations: Vec<Operation>,
}
