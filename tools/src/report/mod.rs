//! A battle's report: one HTML page for balancing, with no scripts and nothing to fetch.

mod chart;
mod html;
mod page;
mod recorder;
mod table;
mod tables;
mod timeline;
mod totals;

pub use recorder::Recorder;
pub(crate) use totals::Credit;
