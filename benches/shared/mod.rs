//! The workloads, and the sides that need no peer crate.
//!
//! Both the criterion benchmarks and `benches/peers` include this folder with `#[path]`.

pub mod countdown;
pub mod ours;
pub mod side;
pub mod workloads;
