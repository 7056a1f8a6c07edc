//! The vocabulary of Abilium: time, ids, formulas, definitions, the catalog, refusals and events.
//!
//! This crate is internal and changes without notice. Depend on `abilium` instead.

pub mod catalog;
pub mod compile;
pub mod definitions;
pub mod diagnostic;
pub mod formula;
#[doc(hidden)]
pub mod keys;
pub mod limits;
pub mod outline;
pub mod rounding;
pub mod source;

mod conversions;
mod event;
mod handles;
mod ids;
mod meta;
mod position;
mod refusal;
mod region;
mod save_flags;
mod tag_query;
mod team;
mod time;

pub use catalog::Catalog;
pub use event::{Ending, Event, EventKind, Happening, Lets, Removal};
pub use handles::{CastId, InstanceId, RequestId, StableId};
pub use ids::{
    AbilityId, AttributeId, CurveId, DamageTypeId, EffectId, ExtensionId, GroupId, Id, Kind,
    ParameterId, ProfileId, Short, TagId, TemplateId, name_key,
};
pub use meta::Meta;
pub use position::Position;
pub use refusal::{About, Code, Refusal, Subject};
pub use region::Region;
pub use save_flags::{SaveFlags, SaveMode};
pub use team::{Affects, Team};
pub use time::Time;
