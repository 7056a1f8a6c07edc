//! An authoritative [`Server`], and [`Client`]s that predict. Both only read and write bytes.
//!
//! The manual's `multiplayer.md` leads from a single-player loop to these. The wire format is promised
//! only between equal releases, and the handshake refuses any other.

mod client;
mod host;
mod rollback;
mod secrecy;
mod server;

pub use abilium_net::client::Prediction;
#[doc(hidden)]
pub use abilium_net::seal;
pub use abilium_net::server::{Interest, ServerOptions};
pub use abilium_net::{ClientId, NetError, Notice};
pub use client::Client;
pub use rollback::ShownEvents;
#[doc(hidden)]
pub use secrecy::Secrecy;
pub use server::Server;
