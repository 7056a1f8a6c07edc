//! The subcommands. Each has its `Args` and a `run`.

pub mod battle;
pub mod check;
pub mod console;
pub mod dummy;
pub mod inspect;
pub mod schema;
pub mod studio;
pub mod test;
