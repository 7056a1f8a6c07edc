//! `abilium battle --report`: one HTML page for balancing, with no scripts and nothing to fetch.

mod chart;
mod html;
mod ledger;
mod page;
mod recorder;
mod table;
mod tables;
mod timeline;

pub use recorder::Recorder;
