use super::Domain;
use crate::formula::Formula;

/// Takes saved attributes from schema version `from` to the next.
///
/// Its names are those of the saves, so the catalog need not declare them. The lists apply in the
/// order of the fields.
#[derive(Clone, Debug)]
pub struct Migration {
    pub from: u32,
    /// Old name, new name. They apply at once, so two attributes can swap names.
    pub rename: Vec<(String, String)>,
    pub move_to: Vec<(String, Domain)>,
    pub add: Vec<(String, Domain, f64)>,
    /// All read the values as they were before any conversion.
    pub convert: Vec<Conversion>,
    pub retire: Vec<String>,
}

/// Gives a saved attribute a new base.
#[derive(Clone, Debug)]
pub struct Conversion {
    pub attribute: String,
    /// `Formula::Local(i)` is the saved base of `reads[i]`. It has no inputs and draws nothing.
    pub formula: Formula,
    pub reads: Vec<String>,
}
