//! Direct changes. Each method is one transaction, followed by the reactions that it sets off.

mod abilities;
mod effects;
mod forecast;
mod placement;
mod preview;
mod states;

use std::fmt;

use abilium_abilities::Activator;
use abilium_core::{Code, Id, Refusal};
use abilium_effects::{Failure, Fault, Transaction};
use abilium_storage::{Access, RowMut, Store};
pub use forecast::Forecast;
use hecs::{Entity, World};
pub use preview::Preview;
pub(crate) use states::StateChange;

use crate::{Catalog, EntityView, Runtime, View};

/// A scope for direct changes. Made by [`Runtime::edit`].
///
/// Every method commits whole or is refused with a [`Refusal`] and changes nothing. Any of them
/// refuses a stale handle with [`Code::InvalidEntity`], and an id of another catalog with
/// [`Code::ForeignId`]. An entity that still owes timed work is refused with [`Code::Backlogged`],
/// except by [`set_position`](Self::set_position), [`set_team`](Self::set_team),
/// [`set_region`](Self::set_region), [`reset`](Self::reset), [`restore`](Self::restore) and
/// [`restore_attributes`](Self::restore_attributes).
///
/// It borrows the runtime and the world until it is dropped, so end it before the next step. The host
/// spawns and despawns outside it, by [`Runtime::spawn`] and [`Runtime::destroy`].
///
/// ```
/// use abilium::{Catalog, Code, Damage, Runtime, hecs::World};
///
/// let catalog = Catalog::from_toml(r#"
///     attributes.Health = { default = 100, min = 0 }
///     death.health = "Health"
///     templates.Knight = {}
/// "#)?;
/// let (mut runtime, mut world) = (Runtime::new(catalog.clone())?, World::new());
/// let (knight, health) = (catalog.template("Knight")?, catalog.attribute("Health")?);
/// let (hero, foe) = (runtime.spawn(&mut world, knight)?, runtime.spawn(&mut world, knight)?);
///
/// let mut edit = runtime.edit(&mut world);
/// edit.damage(foe, Damage::of(30.0).by(hero))?;
/// assert_eq!(edit.get(foe)?.value(health), Some(70.0));
/// edit.kill(foe, Some(hero))?;
/// assert_eq!(edit.damage(foe, 1.0).unwrap_err().code, Code::Dead);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Edit<'a> {
    pub(crate) store: Store<'a>,
    pub(crate) runtime: &'a mut Runtime,
}

impl<'a> Edit<'a> {
    #[inline]
    pub(crate) fn new(runtime: &'a mut Runtime, world: &'a mut World) -> Self {
        Self { store: runtime.population.store(world), runtime }
    }

    /// The content that the runtime runs, which cannot be asked of it while this scope is open.
    pub fn catalog(&self) -> &Catalog {
        self.runtime.catalog()
    }

    /// The world as it is now, for searches and [`View::can_activate`]. This costs nothing.
    pub fn view(&self) -> View<'_> {
        View::of(self.runtime, self.store.shared())
    }

    /// One entity as it is now.
    ///
    /// # Errors
    /// If the handle is stale.
    #[inline]
    pub fn get(&self, entity: Entity) -> Result<EntityView<'_>, Refusal> {
        EntityView::of(&self.runtime.rules, self.store.shared(), self.runtime.clock.now, entity)
    }

    /// Runs one transaction, then its reactions, and releases the events.
    #[inline(always)]
    pub(crate) fn transact<T, E: Failure>(
        &mut self,
        change: impl for<'s> FnOnce(&mut Transaction<'s>, &mut Activator<'s>) -> Result<T, E>,
    ) -> Result<T, E> {
        let outcome = self.runtime.transact(&mut self.store, change);
        self.spawn_summons();
        outcome
    }

    #[inline(always)]
    pub(crate) fn spawn_summons(&mut self) {
        if self.runtime.workspace.has_summonings() {
            self.store.lend_world(|world| self.runtime.spawn_summons(world));
        }
    }

    /// The refusal for the fault with which the last transaction failed.
    #[cold]
    pub(crate) fn refusal(&self, fault: Fault) -> Refusal {
        self.runtime.workspace.refusal(&self.runtime.rules, fault)
    }

    /// [`transact`](Self::transact) on one entity.
    #[inline(always)]
    pub(crate) fn change<T, E: From<Refusal>>(
        &mut self,
        entity: Entity,
        change: impl for<'s> FnOnce(&mut Transaction<'s>, RowMut<'s>) -> Result<T, E>,
    ) -> Result<T, E> {
        self.transact(|tx, it| change(tx, row_of(it.store, entity)?))
    }

    /// [`change`](Self::change) by one of the rules.
    #[inline(always)]
    pub(crate) fn run_rule<T>(
        &mut self,
        entity: Entity,
        rule: impl for<'s> FnOnce(&mut Transaction<'s>, RowMut<'s>) -> Result<T, Fault>,
    ) -> Result<T, Refusal> {
        self.change(entity, |tx, row| rule(tx, row).map_err(|fault| tx.refusal(fault)))
    }

    /// [`run_rule`](Self::run_rule) about one definition, on an entity that is not behind.
    #[inline(always)]
    pub(crate) fn run_rule_about<T, I: Id>(
        &mut self,
        (entity, id): (Entity, I),
        rule: impl for<'s> FnOnce(&mut Transaction<'s>, RowMut<'s>, I) -> Result<T, Fault>,
    ) -> Result<T, Refusal> {
        let id = self.runtime.rules.current(id);
        self.run_rule(entity, |tx, row| {
            expect_open_to(tx, row, id).and_then(|()| rule(tx, row, id))
        })
    }
}

impl Runtime {
    /// [`Edit::transact`], for a caller that holds the store apart.
    #[inline(always)]
    pub(crate) fn transact<T, E: Failure>(
        &mut self,
        store: &mut Store<'_>,
        change: impl for<'s> FnOnce(&mut Transaction<'s>, &mut Activator<'s>) -> Result<T, E>,
    ) -> Result<T, E> {
        let payloads = self.payloads.len();
        let outcome = {
            let (tx, activator) = &mut self.begin(store.access());
            let outcome = tx.run(
                #[inline(always)]
                |tx| change(tx, activator),
            );
            tx.run_reactions();
            outcome
        };
        if outcome.is_err() {
            self.payloads.truncate(payloads);
        }
        self.release();
        outcome
    }
}

#[inline(always)]
pub(crate) fn row_of(store: Access<'_>, entity: Entity) -> Result<RowMut<'_>, Refusal> {
    store.get(entity).ok_or_else(|| Code::InvalidEntity.into())
}

#[inline(always)]
pub(crate) fn expect_owned(tx: &Transaction<'_>, id: impl Id) -> Result<(), Fault> {
    if tx.rules.owns(id) { Ok(()) } else { Err(Code::ForeignId.into()) }
}

/// Refuses an id of another catalog, and an entity that is behind.
#[inline(always)]
pub(crate) fn expect_open_to<'s>(
    tx: &Transaction<'s>,
    row: RowMut<'s>,
    id: impl Id,
) -> Result<(), Fault> {
    expect_owned(tx, id).and_then(|()| tx.expect_up_to_date(row))
}

impl fmt::Debug for Edit<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Edit").field("runtime", &self.runtime).finish_non_exhaustive()
    }
}
