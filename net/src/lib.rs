//! Internal to Abilium: replication and prediction. Depend on `abilium`, with its `net` feature.
//!
//! The server keeps an **image** of each entity that some client sees: a list of fields, as bytes. Each
//! call of `send` is a **round**, in which a client is sent the fields that have changed since it last
//! acknowledged one. Whatever has to arrive once and in order goes through a **stream** in the same packets.

pub mod client;
pub mod server;

mod content;
mod error;
mod events;
mod host;
mod orders;
mod shown;
mod state;
mod wire;

pub use error::NetError;
pub use host::{Action, Host};
pub use shown::{Notice, Place, Shown};
pub use wire::packet::{ClientId, seal};
