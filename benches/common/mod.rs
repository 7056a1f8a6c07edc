//! The workloads, and the sides that need no peer crate.
//!
//! Each benchmark program includes this folder with `#[path]`.

#![allow(dead_code, reason = "each program uses a part")]

pub mod battle;
pub mod countdown;
pub mod ours;
pub mod side;
pub mod timing;
pub mod workloads;
