//! Reading and writing each kind of state. These keep the lists in order, and know no rule.

mod beats;
pub mod bond;
pub mod census;
pub mod deadline;
pub mod index;
pub mod instances;
pub mod spill;

mod contexts;
mod grants;
mod tags;
mod values;
