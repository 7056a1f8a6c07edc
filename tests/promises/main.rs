//! One module for each promise that the `abilium` crate makes. They share a binary to link once.

mod arena;
mod first_fight;
mod typed_states;
