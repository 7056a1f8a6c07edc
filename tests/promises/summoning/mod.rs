//! Content with summons, shaped areas, clocks and holds keeps the promises of any other.

mod bounds;
mod crowd;
mod surplus;
