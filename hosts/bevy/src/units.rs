//! Reading units.

use std::fmt;
use std::ops::Deref;

use abilium::{
    AbilityTerms, AttributeId, Catalog, EntityView, Refusal, StableId, Time, Tooltip, View,
};
use bevy_ecs::prelude::*;
use bevy_ecs::system::SystemParam;

use crate::links::Links;
use crate::simulation::{Simulation, UnitWorld};
use crate::{Activation, Search};

/// Reads units, with the methods of [`UnitWorld`]. Systems that take it run in parallel.
///
/// A system that takes it is skipped until the content has loaded, unless it takes an `Option` of it.
#[derive(SystemParam)]
pub struct Units<'w> {
    simulation: If<Res<'w, Simulation>>,
}

impl Deref for Units<'_> {
    type Target = UnitWorld;

    #[inline]
    fn deref(&self) -> &UnitWorld {
        &self.simulation.units
    }
}

impl fmt::Debug for Units<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Units").field(&**self).finish()
    }
}

macro_rules! questions {
    ($($(#[$doc:meta])* $name:ident -> $answer:ty;)*) => {$(
        $(#[$doc])*
        #[doc = concat!("\n\nSee [`View::", stringify!($name), "`].")]
        #[inline]
        pub fn $name(
            &self,
            source: Entity,
            activation: impl Into<Activation>,
        ) -> Result<$answer, Refusal> {
            self.view().$name(self.links.handle(source), activation.into().resolve(&self.links))
        }
    )*};
}

impl UnitWorld {
    /// The entry for code that has a `World`, such as a test. It is `None` until the content has loaded.
    pub fn of(world: &World) -> Option<&Self> {
        world.get_resource::<Simulation>().map(|it| &it.units)
    }

    /// The content that is running. An id from it goes on working after a reload.
    pub fn catalog(&self) -> &Catalog {
        self.runtime.catalog()
    }

    /// What the runtime's clock reads.
    pub fn now(&self) -> Time {
        self.runtime.now()
    }

    /// One unit: its values, tags, effects, cooldowns and cast.
    ///
    /// # Errors
    /// `invalid_entity`, if the entity is not a unit.
    #[inline]
    pub fn get(&self, entity: Entity) -> Result<UnitView<'_>, Refusal> {
        Ok(UnitView { inner: self.view().get(self.links.handle(entity))?, entity })
    }

    /// Whether the entity is a unit, living or dead.
    pub fn contains(&self, entity: Entity) -> bool {
        self.world.contains(self.links.handle(entity))
    }

    /// The entity of the unit with this stable id. Saves, effect sources and owners name units so.
    pub fn find(&self, id: StableId) -> Option<Entity> {
        self.links.entity(self.runtime.find(&self.world, id)?)
    }

    /// The units that a search finds, in its order. A summon is left out until it has an entity.
    ///
    /// # Errors
    /// As [`View::search`].
    pub fn search(&self, search: Search) -> Result<Vec<Entity>, Refusal> {
        let mut found = Vec::new();
        self.view().search(&search.resolve(&self.links), &mut found)?;
        Ok(found.into_iter().filter_map(|it| self.links.entity(it)).collect())
    }

    questions! {
        /// Whether an activation would pass its gates now.
        can_activate -> ();
        /// Whether an ability's button is usable, before a target is chosen.
        can_use -> ();
        /// What an ability's costs, cast time, cooldown, range and area come to now.
        terms -> AbilityTerms;
        /// The least, usual and greatest numbers of an ability's effects.
        tooltip -> Tooltip;
    }

    /// A hash of all gameplay state, for desync checks and tests. It does not depend on the entities' numbers.
    pub fn state_hash(&self) -> u64 {
        self.runtime.state_hash(&self.world)
    }

    #[inline]
    fn view(&self) -> View<'_> {
        self.runtime.view(&self.world)
    }
}

/// One unit. Its methods are those of [`EntityView`], to which it dereferences.
#[derive(Clone, Copy, Debug)]
pub struct UnitView<'a> {
    inner: EntityView<'a>,
    entity: Entity,
}

impl UnitView<'_> {
    /// Its Bevy entity.
    pub fn entity(self) -> Entity {
        self.entity
    }
}

impl<'a> Deref for UnitView<'a> {
    type Target = EntityView<'a>;

    #[inline]
    fn deref(&self) -> &EntityView<'a> {
        &self.inner
    }
}

/// What an activation would do. Made by [`Actions::preview`](crate::Actions::preview).
pub struct Preview<'a> {
    pub(crate) inner: abilium::Preview,
    pub(crate) links: &'a Links,
}

impl Preview<'_> {
    /// By how much one of a unit's attributes would change.
    pub fn change(&self, entity: Entity, attribute: AttributeId) -> f64 {
        self.inner.change(self.links.handle(entity), attribute)
    }
}

impl fmt::Debug for Preview<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.inner.fmt(f)
    }
}
