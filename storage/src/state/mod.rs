//! Reading and writing each kind of state. These keep the lists in order, and know no rule.

pub mod deadline;
pub mod instances;
pub mod spill;

mod grants;
mod tags;
mod values;
