//! Extensions by name, and their binding to a catalog's ids.

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

use abilium_core::{Catalog, ExtensionId, Id};

use super::{Condition, Planner, TargetProvider};
use crate::BuildError;

type ByName<T> = HashMap<String, Arc<T>>;

/// Extensions by their lower-cased names.
#[derive(Clone, Default)]
pub(crate) struct Registry {
    pub policies: ByName<dyn Condition>,
    pub conditions: ByName<dyn Condition>,
    pub planners: ByName<dyn Planner>,
    pub providers: ByName<dyn TargetProvider>,
}

/// Extensions by the catalog's ids.
pub(crate) struct Extensions {
    pub(super) policies: Vec<Option<Arc<dyn Condition>>>,
    pub(super) conditions: Vec<Option<Arc<dyn Condition>>>,
    pub(super) planners: Vec<Option<Arc<dyn Planner>>>,
    /// A patch binds them again.
    pub registry: Registry,
}

impl Registry {
    pub fn bind(self, catalog: &Catalog) -> Result<Extensions, BuildError> {
        fn by_id<T: ?Sized>(catalog: &Catalog, by_name: &ByName<T>) -> Vec<Option<Arc<T>>> {
            let find =
                |id: ExtensionId| by_name.get(&catalog.name(id).to_ascii_lowercase()).cloned();
            catalog.ids().map(find).collect()
        }

        let bound = Extensions {
            policies: by_id(catalog, &self.policies),
            conditions: by_id(catalog, &self.conditions),
            planners: by_id(catalog, &self.planners),
            registry: self,
        };
        let mut missing = BTreeSet::new();
        for ability in &catalog.abilities {
            let policies = ability
                .policies
                .iter()
                .map(|id| ("policy", id, bound.policies[id.index()].is_some()));
            let conditions = ability
                .conditions
                .iter()
                .map(|id| ("condition", id, bound.conditions[id.index()].is_some()));
            let plan =
                ability.plan.iter().map(|id| ("plan", id, bound.planners[id.index()].is_some()));
            let unbound =
                policies.chain(conditions).chain(plan).filter(|(_, _, is_bound)| !is_bound);
            missing.extend(unbound.map(|(kind, id, _)| format!("{kind} `{}`", catalog.name(*id))));
        }
        if missing.is_empty() {
            Ok(bound)
        } else {
            Err(BuildError::MissingExtensions(missing.into_iter().collect()))
        }
    }
}

impl Extensions {
    pub fn provider(&self, name: &str) -> Option<&dyn TargetProvider> {
        self.registry
            .providers
            .iter()
            .find(|(known, _)| known.eq_ignore_ascii_case(name))
            .map(|(_, provider)| &**provider)
    }
}
