//! The named numbers that go with an activation or an application.

use abilium_core::{About, Catalog, Code, ParameterId, Refusal, limits};
use abilium_effects::Parameters;
use smallvec::SmallVec;

/// Parameters in the order of their ids, no name twice.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ParameterList(SmallVec<[(ParameterId, f64); 2]>);

impl ParameterList {
    pub fn set(&mut self, name: ParameterId, value: f64) {
        match self.0.binary_search_by_key(&name, |(name, _)| *name) {
            Ok(position) => self.0[position].1 = value,
            Err(position) => self.0.insert(position, (name, value)),
        }
    }

    /// The parameters, if they are few enough, finite and of this catalog.
    #[inline(always)]
    pub fn checked(&self, catalog: &Catalog) -> Result<&Parameters, Refusal> {
        if !self.0.is_empty() {
            check(&self.0, catalog)?;
        }
        Ok(&self.0)
    }
}

impl FromIterator<(ParameterId, f64)> for ParameterList {
    fn from_iter<I: IntoIterator<Item = (ParameterId, f64)>>(parameters: I) -> Self {
        let mut list = Self::default();
        parameters.into_iter().for_each(|(name, value)| list.set(name, value));
        list
    }
}

fn check(parameters: &Parameters, catalog: &Catalog) -> Result<(), Refusal> {
    if parameters.len() > limits::PARAMETERS {
        return Err(too_many(parameters.len()));
    }
    for &(name, value) in parameters {
        if !catalog.owns(name) {
            return Err(Code::ForeignId.into());
        }
        if !value.is_finite() {
            return Err(Refusal::from(Code::NotFinite).about(About::Parameter(name)));
        }
    }
    Ok(())
}

fn too_many(count: usize) -> Refusal {
    Refusal::from(Code::ParameterCapacity).comparing(count as f64, limits::PARAMETERS as f64)
}

/// Room for two lists put together.
pub(crate) type Merged = SmallVec<[(ParameterId, f64); 8]>;

/// `defaults` with `overrides` on top. `merged` is used only if both have entries.
#[inline(always)]
pub(crate) fn merge<'a>(
    defaults: &'a Parameters,
    overrides: &'a Parameters,
    merged: &'a mut Merged,
) -> Result<&'a Parameters, Refusal> {
    if overrides.is_empty() {
        return Ok(defaults);
    }
    merged.extend_from_slice(overrides);
    merged.extend(
        defaults
            .iter()
            .filter(|(name, _)| overrides.iter().all(|(other, _)| other != name))
            .copied(),
    );
    merged.sort_unstable_by_key(|(name, _)| *name);
    if merged.len() > limits::PARAMETERS { Err(too_many(merged.len())) } else { Ok(merged) }
}
