//! The named numbers that go with an activation or an application.

use abilium_core::{Code, ParameterId, Refusal, limits};
use abilium_effects::{Fault, Parameters, Reasons};
use smallvec::SmallVec;

/// Parameters in the order of their ids, no name twice.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ParameterList(pub(crate) SmallVec<[(ParameterId, f64); 2]>);

/// Room for two lists put together.
pub(crate) type Merged = SmallVec<[(ParameterId, f64); 8]>;

impl ParameterList {
    /// With today's ids for any from before a patch.
    #[must_use]
    pub fn current(&self, rules: &abilium_effects::Rules) -> Self {
        self.0.iter().map(|(name, value)| (rules.current(*name), *value)).collect()
    }

    pub fn set(&mut self, name: ParameterId, value: f64) {
        match self.0.binary_search_by_key(&name, |(name, _)| *name) {
            Ok(position) => self.0[position].1 = value,
            Err(position) => self.0.insert(position, (name, value)),
        }
    }

    /// The parameters, if they are few enough, finite and of this catalog.
    #[inline(always)]
    pub fn checked(&self, reasons: Reasons<'_>) -> Result<&Parameters, Fault> {
        if self.0.is_empty() { Ok(&[]) } else { check(&self.0, reasons).map(|()| &self.0[..]) }
    }

    /// `defaults` with these on top. `merged` is used only if there are any of these.
    #[inline(always)]
    pub(crate) fn over<'a>(
        &self,
        defaults: &'a Parameters,
        merged: &'a mut Merged,
        reasons: Reasons<'_>,
    ) -> Result<&'a Parameters, Fault> {
        if self.0.is_empty() { Ok(defaults) } else { merge(defaults, &self.0, merged, reasons) }
    }
}

impl FromIterator<(ParameterId, f64)> for ParameterList {
    fn from_iter<I: IntoIterator<Item = (ParameterId, f64)>>(parameters: I) -> Self {
        let mut list = Self::default();
        parameters.into_iter().for_each(|(name, value)| list.set(name, value));
        list
    }
}

fn check(parameters: &Parameters, reasons: Reasons<'_>) -> Result<(), Fault> {
    check_count(parameters, reasons)?;
    parameters.iter().try_for_each(|&(name, value)| match reasons.catalog.owns(name) {
        true if value.is_finite() => Ok(()),
        true => Err(Fault::about(Code::NotFinite, name)),
        false => Err(Code::ForeignId.into()),
    })
}

fn check_count(parameters: &Parameters, reasons: Reasons<'_>) -> Result<(), Fault> {
    let (count, most) = (parameters.len(), limits::PARAMETERS);
    let too_many = || Refusal::from(Code::ParameterCapacity).comparing(count as f64, most as f64);
    if count > most { Err(reasons.keep(too_many())) } else { Ok(()) }
}

fn merge<'a>(
    defaults: &Parameters,
    overrides: &Parameters,
    merged: &'a mut Merged,
    reasons: Reasons<'_>,
) -> Result<&'a Parameters, Fault> {
    merged.extend_from_slice(overrides);
    merged.extend(
        defaults.iter().filter(|it| overrides.iter().all(|other| other.0 != it.0)).copied(),
    );
    merged.sort_unstable_by_key(|(name, _)| *name);
    check_count(merged, reasons).map(|()| &merged[..])
}
