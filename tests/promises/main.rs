//! One module for each promise that the `abilium` crate makes. They share a binary to link once.

mod arena;
mod atomic_activation;
mod backlog;
mod capacities;
mod casts;
mod commit_order;
mod cooldowns;
mod corners;
mod desync;
mod events;
mod extensions;
mod first_fight;
mod gates;
mod ggrs_session;
mod host_world;
mod inspection;
mod manual;
mod mistakes;
mod plans;
mod queue_flood;
mod queues;
mod rewind;
mod rewind_edges;
mod rig;
mod row_order;
mod rust_definitions;
mod searches;
#[path = "../golden/skirmish.rs"]
mod skirmish;
mod snapshots;
mod step_size;
mod surface;
mod tickets;
mod typed_states;
mod unheard;
mod world;
