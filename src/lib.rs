//! Attributes, tags, effects and abilities for games with very large crowds.
//!
//! | To | Use |
//! |---|---|
//! | Load content and look names up | [`Catalog`], or [`definitions`] for content in Rust |
//! | Make entities and let time pass | [`Runtime`], [`Spawn`], [`Time`] |
//! | Change entities now | [`Edit`], with [`Activation`] and [`Application`] |
//! | Change them from other threads | [`Commands`], [`Command`], [`Ticket`] |
//! | Read and search | [`View`], [`EntityView`], [`Search`] |
//! | Hear what happened, or why not | [`Event`], [`Refusal`] |
//! | Learn which entities have changed | [`Runtime::read_changes`], [`Change`] |
//! | Add rules of your own | [`Condition`], [`Planner`], [`TargetProvider`] |
//! | Save | [`WorldSave`], [`Snapshot`] |
//! | Change the content while it runs | [`Runtime::patch`] |
//! | Roll back | [`Checkpoint`] |
//! | Serve clients, and predict | `net`, with the feature of that name |
//!
//! ```
//! # #[cfg(feature = "content")] {
//! use abilium::{Catalog, Runtime, Time, hecs::World};
//!
//! let catalog = Catalog::from_toml(r#"
//!     attributes.Speed.default = 5
//!     effects.Haste = { duration = 2, modifiers = [{ attribute = "Speed", percent = 100 }] }
//!     templates.Runner = {}
//! "#)?;
//! let (haste, speed) = (catalog.effect("Haste")?, catalog.attribute("Speed")?);
//! let (mut runtime, mut world) = (Runtime::new(catalog.clone())?, World::new());
//! let runner = runtime.spawn(&mut world, catalog.template("Runner")?)?;
//!
//! runtime.edit(&mut world).apply(runner, haste)?;
//! assert_eq!(runtime.view(&world).get(runner)?.value(speed), Some(10.0));
//! runtime.step(&mut world, Time::from_seconds(2.0))?;
//! assert_eq!(runtime.view(&world).get(runner)?.value(speed), Some(5.0));
//! # }
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! The manual is in the repository's `docs` folder; start with `first-steps.md`.
//!
//! # What later releases keep
//!
//! All that is documented here. Variants, fields, options and trait methods with defaults may be
//! added, so match with `..` and a `_` arm. Hidden items, the `abilium-*` crates behind this one and
//! the wording of messages may change. Use the [`hecs`] and `rayon` that are re-exported here, or the
//! same versions.

#![warn(missing_docs, missing_debug_implementations, unnameable_types)]
#![warn(clippy::exhaustive_enums, clippy::exhaustive_structs)]

mod application;
mod builder;
mod casts;
mod catalog;
mod changes;
mod checkpoint;
mod edit;
mod events;
pub mod explain;
mod extension;

mod invariants;
#[cfg(all(any(test, doctest), feature = "content"))]
mod manual;
#[cfg(feature = "net")]
pub mod net;
mod patch;
mod queue;
mod runtime;
mod save;
mod snapshot;
mod spawn;
mod step;
mod summons;
mod view;

/// What to activate, and at whom or where.
///
/// ```
/// # use abilium::{Activation, Catalog, Position, hecs::World};
/// # let catalog = Catalog::from_toml("abilities.Fireball.parameters.Level = 1")?;
/// # let goblin = World::new().spawn(());
/// let (fireball, level) = (catalog.ability("Fireball")?, catalog.parameter("Level")?);
/// let aimed = Activation::of(fireball).on(goblin).with(level, 3.0);
/// let on_the_ground = Activation::of(fireball).at(Position::new(4.0, 0.0, 9.0));
/// assert_eq!((aimed.target(), on_the_ground.target()), (Some(goblin), None));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
pub use abilium_abilities::Activation;
pub use abilium_abilities::{
    AbilityTerms, Attempt, Impact, Landing, Outcome, Payload, Plan, Progress, Quantity, Tooltip,
    TooltipLine,
};
pub use abilium_core::catalog::{Domain, UnknownName};
pub use abilium_core::definitions;
pub use abilium_core::formula::Estimate;
pub use abilium_core::{
    AbilityId, About, Affects, AttributeId, CastId, Code, CurveId, DamageTypeId, EffectId, Ending,
    Event, EventKind, ExtensionId, GroupId, Happening, Id, InstanceId, Kind, Lets, Meta,
    ParameterId, Position, ProfileId, Refusal, Removal, RequestId, StableId, Subject, TagId, Team,
    TemplateId, Time,
};
pub use abilium_core::{Region, SaveMode};
pub use abilium_effects::states::{StateName, StateValue};
pub use abilium_persistence::checkpoint::Difference;
pub use abilium_persistence::envelope::DecodeError;
pub use abilium_persistence::live::{PatchError, PatchNote, PatchReport};
/// Saves one of the host's hecs components with serde.
///
/// ```
/// # use abilium::SavedComponent;
/// # use serde::{Deserialize, Serialize};
/// #[derive(Serialize, Deserialize)]
/// struct Door { open: bool, locked: bool }
///
/// let doors = SavedComponent::<Door>::new(2).upgrade(1, |open: bool| Door { open, locked: false });
/// ```
///
pub use abilium_persistence::save::SavedComponent;
/// A whole world at one moment. Made by [`Runtime::save`].
///
/// ```
/// # #[cfg(feature = "content")] {
/// use abilium::{Catalog, Runtime, WorldSave, hecs::World};
///
/// let catalog = Catalog::from_toml("[templates.Hero]")?;
/// let (mut runtime, mut world) = (Runtime::new(catalog.clone())?, World::new());
/// runtime.spawn(&mut world, catalog.template("Hero")?)?;
/// let bytes = runtime.save(&mut world)?.to_bytes();
///
/// let (mut later, mut new_world) = (Runtime::new(catalog)?, World::new());
/// later.load(&mut new_world, &WorldSave::from_bytes(&bytes)?)?;
/// assert_eq!(later.state_hash(&new_world), runtime.state_hash(&world));
/// # }
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
pub use abilium_persistence::save::WorldSave;
pub use abilium_persistence::save::{
    Absence, Characters, ExportReport, HostSection, ImportReport, Links, LoadOptions,
    RecordOutcome, RecordReport, SaveError, SaveSummary, SavedEntity, SectionData, Tombstone,
};
/// Everything about one entity but its stable id and position, as names and times remaining.
///
/// ```
/// # #[cfg(feature = "content")] {
/// use abilium::{Catalog, Runtime, Snapshot, hecs::World};
///
/// let catalog = Catalog::from_toml("attributes.Gold.default = 5\n[templates.Hero]")?;
/// let (gold, template) = (catalog.attribute("Gold")?, catalog.template("Hero")?);
/// let (mut runtime, mut world) = (Runtime::new(catalog)?, World::new());
/// let hero = runtime.spawn(&mut world, template)?;
/// let bytes = runtime.view(&world).snapshot(hero)?.to_bytes();
///
/// let mut edit = runtime.edit(&mut world);
/// edit.set_base(hero, gold, 0.0)?;
/// edit.restore(hero, Snapshot::from_bytes(&bytes)?)?;
/// assert_eq!(edit.get(hero)?.value(gold), Some(5.0));
/// # }
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
pub use abilium_persistence::snapshot::Snapshot;
pub use abilium_persistence::snapshot::{
    Adjustment, AttributeRestore, AttributeSnapshot, Fault, Remedy, Restore, RestoreError,
    RestoreOutcome, RestoreReport, SavedFact, SnapshotPart,
};
pub use abilium_persistence::state::{Change, ChangeReader};
pub use abilium_persistence::world::slot::FlushReport;
pub use application::{Application, Damage, Signal};
pub use builder::{BuildError, RuntimeBuilder};
#[cfg(feature = "content")]
#[doc(hidden)]
pub use catalog::Scenario;
pub use catalog::{
    AbilityInfo, Catalog, ContentError, Diagnostic, EffectInfo, Intent, Outline, TemplateInfo,
};
pub use checkpoint::Checkpoint;
#[doc(hidden)]
pub use edit::Forecast;
pub use edit::{Edit, Preview};
pub use extension::{Condition, Planner, StaticPlan, TargetProvider, TargetQuery};
pub use hecs;
pub use invariants::Violation;
pub use queue::{Command, Commands, Queue, Ticket};
#[cfg(feature = "parallel")]
pub use rayon;
pub use runtime::Runtime;
pub use spawn::Spawn;
pub use step::Phase;
pub use view::{
    ActiveEffect, Activity, AttributeReport, Casting, Charges, Contribution, EntityView, Grant,
    GroupCooldown, HeldTag, Inspection, Operation, Search, StateReport, StateView, View,
};
