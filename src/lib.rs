#![doc = include_str!("../README.md")]
#![warn(missing_docs)]

mod application;
mod builder;
mod casts;
mod catalog;
mod checkpoint;
mod edit;
mod events;
mod extension;
mod hash;
mod invariants;
mod queue;
mod runtime;
mod save;
mod snapshot;
mod spawn;
mod step;
mod view;

pub use abilium_abilities::{Activation, Attempt, Impact, Outcome, Payload, Plan, Progress};
pub use abilium_core::catalog::{Domain, UnknownName};
pub use abilium_core::definitions;
pub use abilium_core::{
    AbilityId, About, Affects, AttributeId, CastId, Code, CurveId, DamageTypeId, EffectId, Ending,
    Event, EventKind, ExtensionId, GroupId, Happening, Id, InstanceId, Kind, Lets, Meta,
    ParameterId, Position, ProfileId, Refusal, Removal, RequestId, StableId, Subject, TagId, Team,
    TemplateId, Time,
};
pub use abilium_core::{Region, SaveMode};
pub use abilium_effects::states::{StateName, StateValue};
pub use abilium_persistence::envelope::DecodeError;
pub use abilium_persistence::snapshot::{Adjustment, Fault, Remedy, RestoreError, Section};
pub use abilium_persistence::world::slot::FlushReport;
pub use application::{Application, Damage};
pub use builder::{BuildError, RuntimeBuilder};
#[cfg(feature = "content")]
pub use catalog::Scenario;
pub use catalog::{AbilityInfo, Catalog, ContentError, Diagnostic, Intent, Outline, TemplateInfo};
pub use checkpoint::{Checkpoint, Difference};
pub use edit::{Edit, Preview};
pub use extension::{Condition, Planner, StaticPlan, TargetProvider};
pub use hecs;
pub use invariants::Violation;
pub use queue::{Command, Commands, Queue, Ticket};
#[cfg(feature = "parallel")]
pub use rayon;
pub use runtime::Runtime;
pub use save::{
    Absence, Characters, ExportReport, HostSection, ImportReport, Links, LoadOptions,
    RecordOutcome, RecordReport, SaveError, SavedComponent, SavedEntity, SectionData, WorldSave,
};
pub use snapshot::{
    AttributeRestore, AttributeSnapshot, Restore, RestoreOutcome, RestoreReport, Snapshot,
};
pub use spawn::Spawn;
pub use step::Phase;
pub use view::{
    ActiveEffect, Activity, AttributeReport, Casting, Charges, Contribution, EntityView, Grant,
    Inspection, Operation, Search, StateView, View,
};
