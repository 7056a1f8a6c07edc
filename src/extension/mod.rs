//! The host's own rules: policies, conditions, plans and target providers.

mod hooks;
mod registry;

use abilium_abilities::{Attempt, Plan};
use hecs::Entity;
pub(crate) use hooks::guarded;
pub(crate) use registry::{Extensions, Registry};

use crate::View;

/// A yes or no from the host: a targeting policy, or a condition. Closures will do.
///
/// Like every extension it may be asked more than once, and must give the same answer for the same
/// state. If it panics, the activation is refused with
/// [`Code::ExtensionPanicked`](crate::Code::ExtensionPanicked).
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

/// What a [`TargetProvider`] is asked for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct TargetQuery {
    /// Who wants targets. It exists.
    pub source: Entity,
    /// How many are kept, once stale and repeated handles have been dropped.
    pub limit: usize,
}

/// Finds targets in the host's own way, such as by a physics query. Closures will do.
///
/// ```
/// use abilium::{Catalog, Runtime, TargetQuery, View, hecs::Entity, hecs::World};
///
/// let catalog = Catalog::from_toml(r#"
///     templates.Sheep = {}
/// "#)?;
/// let others = |view: &View<'_>, query: &TargetQuery, targets: &mut Vec<Entity>| {
///     let mut all: Vec<_> = view.iter().filter(|other| other.entity() != query.source).collect();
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
    /// Appends candidates to `targets`, best first. They need not be valid or distinct.
    fn provide(&self, view: &View<'_>, query: &TargetQuery, targets: &mut Vec<Entity>);
}

impl<F> TargetProvider for F
where
    F: Fn(&View<'_>, &TargetQuery, &mut Vec<Entity>) + Send + Sync + 'static,
{
    fn provide(&self, view: &View<'_>, query: &TargetQuery, targets: &mut Vec<Entity>) {
        self(view, query, targets);
    }
}
