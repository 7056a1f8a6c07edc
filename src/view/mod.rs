//! Reading the world.

mod entity;
mod inspection;
mod search;
mod states;

use std::cell::Cell;
use std::fmt;

use abilium_abilities::{AbilityPrograms, AbilityTerms, Activation, Gates, Scene, Tooltip};
use abilium_core::{Refusal, StableId, Time};
use abilium_effects::{Fault, Reasons, Rules};
use abilium_storage::{Population, SharedRows};
pub use entity::{Activity, Casting, Charges, EntityView, Grant};
use hecs::Entity;
pub use inspection::{
    ActiveEffect, AttributeReport, Contribution, GroupCooldown, HeldTag, Inspection, Operation,
    StateReport,
};
pub use search::Search;
pub use states::StateView;

use crate::Runtime;
use crate::extension::Extensions;

/// The world, for reading. Made by [`Runtime::view`]; extensions are handed one.
///
/// It is `Sync`, so the host's parallel systems can share one, and it borrows none of the host's
/// components, so it can be used inside the host's own queries.
///
/// ```
/// use abilium::{Catalog, Code, Runtime, Time, hecs::World};
///
/// let catalog = Catalog::from_toml(r#"
///     attributes.Mana = { default = 50, min = 0, max = 50 }
///     abilities.Blink = { costs = { Mana = 20 }, cooldown = 6 }
///     templates.Mage.abilities = ["Blink"]
/// "#)?;
/// let (mut runtime, mut world) = (Runtime::new(catalog.clone())?, World::new());
/// let (mana, blink) = (catalog.attribute("Mana")?, catalog.ability("Blink")?);
/// let mage = runtime.spawn(&mut world, catalog.template("Mage")?)?;
/// runtime.edit(&mut world).activate(mage, blink)?;
///
/// // A mana bar and a button.
/// let view = runtime.view(&world);
/// let unit = view.get(mage)?;
/// assert_eq!((unit.value(mana), unit.max(mana)), (Some(30.0), Some(50.0)));
/// let refusal = view.can_activate(mage, blink).unwrap_err();
/// assert_eq!((refusal.code, refusal.remaining), (Code::OnCooldown, Some(Time::from_seconds(6.0))));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct View<'a> {
    pub(crate) rules: &'a Rules,
    pub(crate) population: &'a Population,
    pub(crate) programs: &'a AbilityPrograms,
    pub(crate) extensions: &'a Extensions,
    pub(crate) now: Time,
    pub(crate) rows: SharedRows<'a>,
}

impl<'a> View<'a> {
    #[inline(always)]
    pub(crate) fn of(runtime: &'a Runtime, rows: SharedRows<'a>) -> Self {
        let Runtime { rules, programs, population, extensions, clock, .. } = runtime;
        Self { rules, programs, population, extensions, now: clock.now, rows }
    }

    /// What the clock reads.
    pub fn now(&self) -> Time {
        self.now
    }

    /// One entity.
    ///
    /// # Errors
    /// If the handle is stale, or the runtime is not attached to it.
    #[inline]
    pub fn get(&self, entity: Entity) -> Result<EntityView<'a>, Refusal> {
        EntityView::of(self.rules, self.rows, self.now, entity)
    }

    /// The entity with this stable id, if it is in the world.
    pub fn find(&self, id: StableId) -> Option<EntityView<'_>> {
        self.get(self.population.entity(id)?).ok()
    }

    /// Every entity of the runtime, in an order that is not reproducible. A rewind changes it too.
    /// Where order matters, use [`iter_in_order`](Self::iter_in_order).
    pub fn iter(&self) -> impl Iterator<Item = EntityView<'_>> {
        self.rows.glances().map(|glance| EntityView { rules: self.rules, glance, now: self.now })
    }

    /// Every entity of the runtime, in the order of their stable ids. That is the same on every peer
    /// and after every rewind, so use it wherever the order reaches the game. It sorts a list of them.
    pub fn iter_in_order(&self) -> impl ExactSizeIterator<Item = EntityView<'_>> {
        let mut entities: Vec<_> = self.iter().collect();
        entities.sort_by_cached_key(|entity| entity.id());
        entities.into_iter()
    }

    /// Whether an activation would pass its gates now. It changes nothing and draws nothing.
    ///
    /// An effect can still refuse it; [`Edit::preview`](crate::Edit::preview) finds that too.
    ///
    /// # Errors
    /// The first gate that fails.
    #[inline]
    pub fn can_activate(
        &self,
        source: Entity,
        activation: impl Into<Activation>,
    ) -> Result<(), Refusal> {
        self.check_gates(source, &activation.into().current(self.rules))
    }

    /// Whether an ability's button is usable: whether it would pass the gates that need no target.
    ///
    /// It passes over `range`, `affects`, `target_tags`, policies, the plan, and the costs and `requires`
    /// that read a target if none is given. The host's conditions are asked all the same.
    ///
    /// # Errors
    /// The first of the other gates that fails.
    pub fn can_use(
        &self,
        source: Entity,
        activation: impl Into<Activation>,
    ) -> Result<(), Refusal> {
        self.ask(|gates| gates.check_usable(source, &activation.into().current(self.rules)))
    }

    /// What an ability's costs, cast time, cooldown, range and area come to now. No gate is asked.
    ///
    /// Each `random` gives the middle of its range. With no target, that has default attributes.
    ///
    /// # Errors
    /// If the source is stale, or a formula has no value.
    pub fn terms(
        &self,
        source: Entity,
        activation: impl Into<Activation>,
    ) -> Result<AbilityTerms, Refusal> {
        self.ask(|gates| gates.terms(source, &activation.into().current(self.rules)))
    }

    /// The least, usual and greatest numbers of an ability's effects. No gate is asked, and nothing is drawn.
    ///
    /// It covers pulses, channels, payloads, `then`, `on_expire` and `on_end`, but no trigger, aura, intercept
    /// or shield. With a target, damage is after `taken`. Without one it is before, and the target has
    /// default attributes. This allocates.
    ///
    /// ```
    /// use abilium::{Catalog, Runtime, hecs::World};
    ///
    /// let catalog = Catalog::from_toml(r#"
    ///     attributes.Health = { default = 100, min = 0 }
    ///     death.health = "Health"
    ///     effects.Hit.damage = "random(10, 20)"
    ///     effects.Burn = { duration = 6, period = 2, pulse = { damage = 5 } }
    ///     abilities.Bolt = { cooldown = 8, deliver = "host", target = ["Hit", "Burn"] }
    ///     templates.Mage.abilities = ["Bolt"]
    /// "#)?;
    /// let (mut runtime, mut world) = (Runtime::new(catalog.clone())?, World::new());
    /// let mage = runtime.spawn(&mut world, catalog.template("Mage")?)?;
    /// let damage = runtime.view(&world).tooltip(mage, catalog.ability("Bolt")?)?.damage();
    /// assert_eq!((damage.least, damage.usual, damage.greatest), (25.0, 30.0, 35.0));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    /// If the source is stale, or a formula has no value.
    pub fn tooltip(
        &self,
        source: Entity,
        activation: impl Into<Activation>,
    ) -> Result<Tooltip, Refusal> {
        self.ask(|gates| gates.tooltip(source, &activation.into().current(self.rules)))
    }

    fn check_gates(&self, source: Entity, activation: &Activation) -> Result<(), Refusal> {
        self.ask(|gates| gates.check(source, activation))
    }

    fn ask<T>(&self, question: impl FnOnce(Gates<'_>) -> Result<T, Fault>) -> Result<T, Refusal> {
        let Self { rules, programs, population, extensions, now, rows } = *self;
        let scene = Scene { rules, programs, rows: *rows, population, now };
        let reasons = Reasons { catalog: rules, kept: &Cell::new(None) };
        question(Gates { scene, hooks: extensions, reasons }).map_err(|it| reasons.refusal(it))
    }
}

impl fmt::Debug for View<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("View").field("now", &self.now).finish_non_exhaustive()
    }
}
