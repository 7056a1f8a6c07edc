//! What tools say about a catalog: summaries, guesses and lints. The runtime reads none of it.

mod defaults;
mod gates;
mod intent;
mod summary;
mod traps;

pub use defaults::by_default;
pub use gates::hopeless;
pub use intent::{Intent, intents};
pub use summary::Summaries;
pub use traps::traps;
