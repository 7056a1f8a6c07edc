//! Calling the host's extensions.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use abilium_abilities::{Attempt, Gates, Hooks, Plan};
use abilium_core::{Code, ExtensionId, Id, Refusal};

use super::Extensions;
use crate::View;

/// Turns a panic into a refusal, so that a step still completes every command.
pub(crate) fn guarded<T>(call: impl FnOnce() -> T) -> Result<T, Refusal> {
    catch_unwind(AssertUnwindSafe(call)).map_err(|_| Code::ExtensionPanicked.into())
}

impl Extensions {
    fn ask<E: ?Sized, T>(
        &self,
        extension: &Option<Arc<E>>,
        gates: &Gates<'_>,
        code: Code,
        call: impl FnOnce(&E, &View<'_>) -> Result<T, &'static str>,
    ) -> Result<T, Refusal> {
        let extension = extension.as_deref().expect("checked when the runtime was built");
        let view = View::lent(gates.rules, gates.population, self, gates.now, gates.rows);
        guarded(|| call(extension, &view))?.map_err(|reason| Refusal::from(code).because(reason))
    }
}

impl Hooks for Extensions {
    fn policy(
        &self,
        id: ExtensionId,
        gates: &Gates<'_>,
        attempt: &Attempt<'_>,
    ) -> Result<(), Refusal> {
        self.ask(&self.policies[id.index()], gates, Code::PolicyRefused, |policy, view| {
            policy.check(view, attempt)
        })
    }

    fn condition(
        &self,
        id: ExtensionId,
        gates: &Gates<'_>,
        attempt: &Attempt<'_>,
    ) -> Result<(), Refusal> {
        self.ask(&self.conditions[id.index()], gates, Code::ConditionRefused, |condition, view| {
            condition.check(view, attempt)
        })
    }

    fn plan(
        &self,
        id: ExtensionId,
        gates: &Gates<'_>,
        attempt: &Attempt<'_>,
    ) -> Result<Plan, Refusal> {
        self.ask(&self.planners[id.index()], gates, Code::PlanFailed, |planner, view| {
            planner.plan(view, attempt)
        })
    }
}
