//! Definitions, lowered to what the mechanics run. A feature that is absent emits nothing.
//!
//! Each lowering takes its definition apart with no `..`, so a new key does not compile until it has
//! been given its operation, or is named as one that a mechanic reads as it stands.

mod area;
mod assembler;
mod attribute;
mod code;
mod effect;
mod instant;
mod persistent;
mod reaction;

pub use area::{AreaProgram, Choice};
pub use assembler::Expression;
pub(crate) use assembler::{Amount, Guard};
pub(crate) use attribute::RegenProgram;
pub use attribute::{AttributeProgram, Bounds};
pub use code::{Code, Reads};
pub(crate) use code::{Machine, Supply};
pub(crate) use effect::Hearing;
pub use effect::{EffectProgram, ProgramKind};
pub use instant::InstantProgram;
pub(crate) use instant::{DamageProgram, DamageTypeProgram, InstancesProgram, Step, SummonProgram};
pub(crate) use persistent::{Kept, ModifierProgram, Span, UpkeepProgram};
pub use persistent::{PersistentProgram, ToSpan, duration_from, period_from};
pub use reaction::EntryProgram;
pub(crate) use reaction::{TriggerProgram, term};
