//! Grants, cooldowns, charges, gates, activation, casts and channels, targeting and plans.
//!
//! This crate is internal and changes without notice. Depend on `abilium` instead.

pub mod charges;
pub mod cooldowns;
pub mod grants;
pub mod groups;

mod activation;
mod aim;
mod appraisal;
mod audit;
mod casts;
mod commit;
mod delivery;
mod for_effects;
mod gates;
mod hooks;
mod landing;
mod parameters;
mod payload;
mod plan;
mod program;
mod stances;
mod stored_aim;
mod targets;
mod template;
mod terms;
mod tooltip;

pub use activation::{Activation, Outcome, Progress};
pub use audit::audit;
pub use casts::end_cast;
pub use commit::Activator;
pub use for_effects::ForEffects;
pub use gates::Gates;
pub use hooks::{Attempt, Hooks, Scene};
pub use landing::{Impact, Landing};
pub use parameters::ParameterList;
pub use payload::Payload;
pub use plan::Plan;
pub use program::AbilityPrograms;
pub use stored_aim::StoredAim;
pub use template::fill_from_template;
pub use terms::AbilityTerms;
pub use tooltip::{Quantity, Tooltip, TooltipLine};
