//! Calling the host's extensions.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use abilium_abilities::{Attempt, Hooks, Plan, Scene};
use abilium_core::{Code, ExtensionId, Id, Refusal};

use super::Extensions;
use crate::View;

/// Turns a panic into a refusal, so that a step still completes every command.
pub(crate) fn guarded<T>(call: impl FnOnce() -> T) -> Result<T, Refusal> {
    catch_unwind(AssertUnwindSafe(call)).map_err(|_| Code::ExtensionPanicked.into())
}

impl Extensions {
    fn ask<E: ?Sized + Sync, T>(
        &self,
        extension: &Option<Arc<E>>,
        scene: &Scene<'_>,
        code: Code,
        call: impl FnOnce(&E, &View<'_>) -> Result<T, &'static str> + Send,
    ) -> Result<T, Refusal> {
        let extension = extension.as_deref().expect("checked when the runtime was built");
        let Scene { rules, programs, rows, population, now } = *scene;
        let verdict = guarded(|| {
            rows.share(|rows| {
                call(extension, &View { rules, programs, population, extensions: self, now, rows })
            })
        })?;
        verdict.map_err(|reason| Refusal::from(code).because(reason))
    }
}

impl Hooks for Extensions {
    fn policy(
        &self,
        id: ExtensionId,
        scene: &Scene<'_>,
        attempt: &Attempt<'_>,
    ) -> Result<(), Refusal> {
        self.ask(&self.policies[id.index()], scene, Code::PolicyRefused, |policy, view| {
            policy.check(view, attempt)
        })
    }

    fn condition(
        &self,
        id: ExtensionId,
        scene: &Scene<'_>,
        attempt: &Attempt<'_>,
    ) -> Result<(), Refusal> {
        self.ask(&self.conditions[id.index()], scene, Code::ConditionRefused, |condition, view| {
            condition.check(view, attempt)
        })
    }

    fn plan(
        &self,
        id: ExtensionId,
        scene: &Scene<'_>,
        attempt: &Attempt<'_>,
    ) -> Result<Plan, Refusal> {
        self.ask(&self.planners[id.index()], scene, Code::PlanFailed, |planner, view| {
            planner.plan(view, attempt).map(|plan| plan.current(scene.rules))
        })
    }
}
