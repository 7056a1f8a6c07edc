//! Abilium.

mod catalog;

pub use abilium_core::definitions;
#[cfg(feature = "content")]
pub use catalog::Scenario;
pub use catalog::{AbilityInfo, Catalog, ContentError, Diagnostic, Intent, Outline, TemplateInfo};
