//! The studio without a browser. `tools/browser` tests the page.

mod client;
mod edits;
mod game;
mod guards;
mod log;
mod map;
mod patching;
mod sockets;
mod timeline;
mod training;

const DUEL: &str = include_str!("duel.toml");
