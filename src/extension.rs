//! The host's own rules: policies, conditions, plans and target providers.

use std::collections::{BTreeSet, HashMap};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use abilium_abilities::{Attempt, Gates, Hooks, Plan};
use abilium_core::{Catalog, Code, ExtensionId, Id, Refusal};
use hecs::Entity;

use crate::{BuildError, View};

/// A yes or no from the host: a targeting policy, or a condition. Closures will do.
///
/// Like every extension it may be asked more than once, and must give the same answer for the same
/// state. If it panics, the activation is refused with [`Code::ExtensionPanicked`].
///
/// A closure needs the types of its arguments written out. The [`View`] does not show the host's own
/// components, so capture what is needed of them, such as a map behind an `Arc`.
///
/// ```
/// use abilium::{Attempt, Catalog, Runtime, View, hecs::World};
///
/// let catalog = Catalog::from_toml(r#"
///     abilities.Dive.conditions = ["InWater"]
///     templates.Otter.abilities = ["Dive"]
/// "#)?;
/// let in_water = |view: &View<'_>, attempt: &Attempt<'_>| match view.get(attempt.source) {
///     Ok(source) if source.position().z() < 0.0 => Ok(()),
///     _ => Err("on dry land"),
/// };
/// let mut runtime = Runtime::builder(catalog.clone()).condition("InWater", in_water).build()?;
///
/// let mut world = World::new();
/// let otter = runtime.spawn(&mut world, catalog.template("Otter")?)?;
/// let refusal = runtime.edit(&mut world).activate(otter, catalog.ability("Dive")?).unwrap_err();
/// assert_eq!(refusal.reason, Some("on dry land"));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub trait Condition: Send + Sync + 'static {
    /// Allows the attempt, or gives a stable reason for refusing it.
    fn check(&self, view: &View<'_>, attempt: &Attempt<'_>) -> Result<(), &'static str>;
}

impl<F> Condition for F
where
    F: Fn(&View<'_>, &Attempt<'_>) -> Result<(), &'static str> + Send + Sync + 'static,
{
    fn check(&self, view: &View<'_>, attempt: &Attempt<'_>) -> Result<(), &'static str> {
        self(view, attempt)
    }
}

/// Chooses the effects of an activation, and of each pulse of its channel. Closures will do.
///
/// What is said of a [`Condition`] holds for it too.
///
/// ```
/// use abilium::{Attempt, Catalog, Plan, Runtime, View, hecs::World};
///
/// let catalog = Catalog::from_toml(r#"
///     effects = { Calm = { duration = 5 }, Rage = { duration = 5 } }
///     abilities.Focus.plan = "Mood"
///     templates.Monk.abilities = ["Focus"]
/// "#)?;
/// let (calm, rage) = (catalog.effect("Calm")?, catalog.effect("Rage")?);
/// let mood = move |view: &View<'_>, attempt: &Attempt<'_>| {
///     let is_calm = view.get(attempt.source).is_ok_and(|source| source.stacks(calm) > 0);
///     Ok(Plan::append().on_self(if is_calm { rage } else { calm }))
/// };
/// let mut runtime = Runtime::builder(catalog.clone()).plan("Mood", mood).build()?;
///
/// let mut world = World::new();
/// let monk = runtime.spawn(&mut world, catalog.template("Monk")?)?;
/// runtime.edit(&mut world).activate(monk, catalog.ability("Focus")?)?;
/// assert_eq!(runtime.view(&world).get(monk)?.stacks(calm), 1);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub trait Planner: Send + Sync + 'static {
    /// The plan for this attempt, or a stable reason why there is none.
    fn plan(&self, view: &View<'_>, attempt: &Attempt<'_>) -> Result<Plan, &'static str>;
}

impl<F> Planner for F
where
    F: Fn(&View<'_>, &Attempt<'_>) -> Result<Plan, &'static str> + Send + Sync + 'static,
{
    fn plan(&self, view: &View<'_>, attempt: &Attempt<'_>) -> Result<Plan, &'static str> {
        self(view, attempt)
    }
}

/// A planner that is only data: one plan for the activation and one for every pulse.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct StaticPlan {
    activation: Plan,
    pulse: Plan,
}

impl StaticPlan {
    /// Uses `plan` for the activation, and leaves a channel's pulses as authored.
    pub fn new(plan: Plan) -> Self {
        Self { activation: plan, pulse: Plan::append() }
    }

    /// Uses `plan` for each pulse of a channel.
    pub fn each_pulse(self, plan: Plan) -> Self {
        Self { pulse: plan, ..self }
    }
}

impl Planner for StaticPlan {
    fn plan(&self, _: &View<'_>, attempt: &Attempt<'_>) -> Result<Plan, &'static str> {
        Ok(if attempt.pulse.is_some() { &self.pulse } else { &self.activation }.clone())
    }
}

/// Finds targets in the host's own way, such as by a physics query. Closures will do.
///
/// ```
/// use abilium::{Catalog, Runtime, View, hecs::Entity, hecs::World};
///
/// let catalog = Catalog::from_toml(r#"
///     templates.Sheep = {}
/// "#)?;
/// let others = |view: &View<'_>, source: Entity, targets: &mut Vec<Entity>| {
///     let mut all: Vec<_> = view.iter().filter(|other| other.entity() != source).collect();
///     all.sort_by_key(|other| other.id());
///     targets.extend(all.iter().map(|other| other.entity()));
/// };
/// let mut runtime = Runtime::builder(catalog.clone()).target_provider("Others", others).build()?;
///
/// let (mut world, sheep) = (World::new(), catalog.template("Sheep")?);
/// let (first, second) = (runtime.spawn(&mut world, sheep)?, runtime.spawn(&mut world, sheep)?);
/// let mut found = Vec::new();
/// runtime.view(&world).provide_targets("Others", first, 8, &mut found)?;
/// assert_eq!(found, [second]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub trait TargetProvider: Send + Sync + 'static {
    /// Appends candidates for `source` to `targets`, best first. They need not be valid or distinct.
    fn provide(&self, view: &View<'_>, source: Entity, targets: &mut Vec<Entity>);
}

impl<F> TargetProvider for F
where
    F: Fn(&View<'_>, Entity, &mut Vec<Entity>) + Send + Sync + 'static,
{
    fn provide(&self, view: &View<'_>, source: Entity, targets: &mut Vec<Entity>) {
        self(view, source, targets);
    }
}

type ByName<T> = HashMap<String, Arc<T>>;

/// Extensions by their lower-cased names.
#[derive(Default)]
pub(crate) struct Registry {
    pub policies: ByName<dyn Condition>,
    pub conditions: ByName<dyn Condition>,
    pub planners: ByName<dyn Planner>,
    pub providers: ByName<dyn TargetProvider>,
}

/// Extensions by the catalog's ids.
pub(crate) struct Extensions {
    policies: Vec<Option<Arc<dyn Condition>>>,
    conditions: Vec<Option<Arc<dyn Condition>>>,
    planners: Vec<Option<Arc<dyn Planner>>>,
    providers: ByName<dyn TargetProvider>,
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
            providers: self.providers,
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

/// Turns a panic into a refusal, so that a step still completes every command.
pub(crate) fn guarded<T>(call: impl FnOnce() -> T) -> Result<T, Refusal> {
    catch_unwind(AssertUnwindSafe(call)).map_err(|_| Code::ExtensionPanicked.into())
}

impl Extensions {
    pub fn provider(&self, name: &str) -> Option<&dyn TargetProvider> {
        self.providers
            .iter()
            .find(|(known, _)| known.eq_ignore_ascii_case(name))
            .map(|(_, provider)| &**provider)
    }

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
