//! The C API of Abilium. The interface is `include/abilium.h`, which is generated from this crate;
//! the Rust items are not for use from Rust.
//!
//! # Safety
//!
//! Every function has the same contract. A pointer is null, or points at as much as its type and the
//! size or count beside it say, for the length of the call. A string ends with a NUL. A callback
//! returns normally. Everything else is checked.
//!
//! # Growing a struct
//!
//! Add fields at the end, past any tail padding, and let zero mean what happened before. Then
//! add their rows to `tests/abi.txt`, whose test holds the struct to this.

#![allow(unsafe_code, reason = "this crate is the boundary with C")]
#![allow(unsafe_op_in_unsafe_fn, clippy::missing_safety_doc, reason = "one contract, above")]
#![allow(clippy::result_large_err, reason = "boxing would make every refusal allocate")]
#![warn(missing_docs)]

mod batch;
mod buffers;
mod content;
mod engine;
mod first_sizes;
mod flag;
mod handles;
mod pointers;
mod scope;
mod sizes;
mod strings;
mod threads;

// The header follows the order of these groups.
pub mod status;
pub mod types;

pub mod failure;
pub mod refusal;

pub mod catalog;
pub mod diagnostics;
pub mod facts;

pub mod memory;
pub mod tasks;

pub mod runtime;

pub mod entities;
pub mod holds;
pub mod users;

pub mod edit;

pub mod abilities;
pub mod payloads;
pub mod signals;

pub mod read;

pub mod inspect;
pub mod search;
pub mod terms;
pub mod tooltips;

pub mod columns;
pub mod command;
pub mod queue;

pub mod event;
pub mod event_kinds;
pub mod events;
pub mod extensions;
pub mod states;

pub mod report;
pub mod snapshots;

pub mod saves;

pub mod links;
pub mod loading;
pub mod migrating;
pub mod regions;
pub mod sections;

pub mod patch;

pub mod changes;
pub mod checkpoints;

pub mod net;

pub mod server;

pub mod notices;

pub mod client;
pub mod shown;
