//! A server and its clients, over links that the tests control.

mod damage;
mod guards;
mod interest;
mod mishaps;
mod prediction;
mod replication;
mod rig;
mod secrets;
