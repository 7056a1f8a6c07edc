//! Where each part of an entity's state lies.

pub mod anchor;
pub mod block;
pub mod changes;
pub mod field;
pub mod fragments;
pub mod shape;
