//! Why a restore is refused, and what reconciling changed.

use std::fmt;

use abilium_core::{Code, Refusal};

macro_rules! worded {
    ($(#[$doc:meta])* $name:ident { $($(#[$about:meta])* $variant:ident $words:literal,)* }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum $name {
            $($(#[$about])* $variant,)*
        }

        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.pad(match self {
                    $(Self::$variant => $words,)*
                })
            }
        }
    };
}

worded! {
    /// A part of an entity snapshot. The host's own data in a world save is a `HostSection`.
    SnapshotPart {
        /// The destination as a whole, and whether it is dead.
        Entity "entity",
        /// The table of names that the other parts refer to.
        Names "name",
        /// Bases and current values, and their schema version.
        Attributes "attribute",
        /// Loose tags.
        Tags "tag",
        /// Granted abilities, with their cooldowns and charges.
        Grants "grant",
        /// Running cooldown groups.
        Groups "cooldown group",
        /// The time until each regeneration rule next pays.
        Regeneration "regeneration",
        /// Instances of persistent effects.
        Effects "effect",
        /// The running cast or channel.
        Cast "cast",
        /// Typed states.
        States "typed state",
    }
}

worded! {
    /// What is wrong with a part of a snapshot.
    Fault {
        /// The destination's handle is stale, or is not one of this runtime's.
        InvalidEntity "invalid entity",
        /// A name, count or time is one that no entity could have had.
        Invalid "invalid",
        /// Something is there twice.
        Duplicate "duplicate",
        /// A number is NaN or infinite.
        NotFinite "not finite",
        /// There is more than an entity can hold.
        OverCapacity "over capacity",
        /// Two parts of the snapshot contradict each other.
        Inconsistent "inconsistent",
        /// The content has no definition of this name, or of this former name.
        Unknown "unknown",
        /// The snapshot lacks something that is needed.
        Missing "missing",
        /// The definition has changed so that what was saved no longer fits it.
        Changed "changed",
        /// The destination's template leaves out a fragment that is needed.
        MissingFragment "missing fragment",
        /// The destination has effects or a cast, which this old format cannot replace.
        Occupied "occupied",
        /// No chain of migrations leads from the saved schema version to the content's.
        SchemaMismatch "schema mismatch",
        /// A migration cannot be applied to the saved attributes.
        MigrationFailed "migration failed",
        /// The cast's ability is not among the saved grants.
        NotGranted "not granted",
        /// No entity was bound to the key of one of the cast's targets.
        UnboundTarget "unbound target",
        /// The entity that was bound to a key is stale.
        StaleTarget "stale target",
        /// The entity that was bound to a key is the destination itself.
        SelfTarget "target is the destination",
        /// The destination is dead, so its attributes cannot be written alone.
        Dead "dead",
        /// The `hecs::World` is not the one that holds this runtime's entities.
        WrongWorld "wrong world",
    }
}

worded! {
    /// What reconciling did with something that no longer fits.
    Remedy {
        /// It was left out.
        Dropped "dropped",
        /// It was given a value that fits today's content.
        Reset "reset",
    }
}

/// Why a restore changed nothing.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct RestoreError {
    /// Where the fault is.
    pub section: SnapshotPart,
    /// What kind of fault it is.
    pub fault: Fault,
    /// The attribute, tag, effect, ability or key at fault.
    pub name: Option<String>,
    /// The cause in words, for logs. The wording may change.
    pub reason: &'static str,
}

/// One change that reconciling made.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Adjustment {
    /// What a strict restore would have been refused for.
    pub cause: RestoreError,
    /// What was done instead.
    pub remedy: Remedy,
}

impl RestoreError {
    #[doc(hidden)]
    #[cold]
    pub fn new(section: SnapshotPart, fault: Fault, name: &str, reason: &'static str) -> Self {
        Self { section, fault, name: (!name.is_empty()).then(|| name.to_owned()), reason }
    }

    /// As the completion of a queued restore reports it.
    #[doc(hidden)]
    pub fn to_refusal(&self) -> Refusal {
        let code = match self.fault {
            Fault::InvalidEntity => Code::InvalidEntity,
            Fault::MissingFragment => Code::MissingFragment,
            Fault::Dead => Code::Dead,
            Fault::WrongWorld => Code::WrongWorld,
            _ => Code::RestoreFailed,
        };
        Refusal::from(code).because(self.reason)
    }
}

impl From<Refusal> for RestoreError {
    fn from(refusal: Refusal) -> Self {
        let (section, fault, reason) = match refusal.code {
            Code::InvalidEntity => {
                (SnapshotPart::Entity, Fault::InvalidEntity, "the handle is stale")
            }
            Code::Dead => {
                (SnapshotPart::Entity, Fault::Dead, "the attributes of the dead are fixed")
            }
            Code::WrongWorld => {
                (SnapshotPart::Entity, Fault::WrongWorld, "the world is not this runtime's")
            }
            Code::NotFinite => (
                SnapshotPart::Attributes,
                Fault::NotFinite,
                "a formula or a contribution overflows",
            ),
            code => (SnapshotPart::Entity, Fault::Invalid, code.name()),
        };
        Self::new(section, fault, "", reason)
    }
}

impl fmt::Display for RestoreError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.section)?;
        if let Some(name) = &self.name {
            write!(f, " `{}`", name.escape_debug())?;
        }
        write!(f, ": {}: {}", self.fault, self.reason)
    }
}

impl std::error::Error for RestoreError {}

impl fmt::Display for Adjustment {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} ({})", self.cause, self.remedy)
    }
}
