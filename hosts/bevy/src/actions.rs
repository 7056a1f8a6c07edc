//! Changing units.

use std::fmt;
use std::ops::Deref;

use abilium::{
    AbilityId, AttributeId, Edit, EffectId, Forecast, ImportReport, InstanceId, LoadOptions,
    Payload, Progress, Refusal, SaveError, StateValue, TagId, Team, WorldSave,
};
use bevy_ecs::prelude::*;
use bevy_ecs::system::{Deferred, SystemBuffer, SystemMeta, SystemParam};
use bevy_ecs::world::DeferredWorld;

use crate::links::Links;
use crate::publish::publish;
use crate::simulation::{Simulation, UnitWorld};
use crate::{Activation, Application, Damage, Landing, Preview, Signal};

/// Changes units at once, and reads them with the methods of [`UnitWorld`].
///
/// A refusal is an everyday answer, and has changed nothing. Events and the entities of summons follow
/// when the system's commands are applied.
///
/// A system that takes it is skipped until the content has loaded, unless it takes an `Option` of it.
/// It cannot take [`Units`](crate::Units) as well.
#[derive(SystemParam)]
pub struct Actions<'w, 's> {
    simulation: If<ResMut<'w, Simulation>>,
    news: Deferred<'s, News>,
}

/// Whether there may be something to publish.
#[derive(Default)]
struct News(bool);

impl SystemBuffer for News {
    fn apply(&mut self, _: &SystemMeta, world: &mut World) {
        if std::mem::take(&mut self.0) {
            publish(world);
        }
    }

    fn queue(&mut self, _: &SystemMeta, mut world: DeferredWorld) {
        if std::mem::take(&mut self.0) {
            world.commands().queue(publish);
        }
    }
}

impl Deref for Actions<'_, '_> {
    type Target = UnitWorld;

    #[inline]
    fn deref(&self) -> &UnitWorld {
        &self.simulation.units
    }
}

impl fmt::Debug for Actions<'_, '_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Actions").field(&**self).finish()
    }
}

/// The methods of [`Edit`] that name one entity. `$links` is for the arguments that name more.
macro_rules! edits {
    ($links:ident; $(
        $(#[$doc:meta])*
        $name:ident($($argument:ident: $type:ty $(= $value:expr)?),*) -> $answer:ty;
    )*) => {$(
        $(#[$doc])*
        #[doc = concat!("\n\nSee [`Edit::", stringify!($name), "`].")]
        pub fn $name(&mut self, entity: Entity, $($argument: $type),*) -> Result<$answer, Refusal> {
            let (mut edit, $links) = self.edit();
            $($(let $argument = $value;)?)*
            edit.$name($links.handle(entity), $($argument),*)
        }
    )*};
}

impl Actions<'_, '_> {
    /// Activates an ability, whole or not at all. See [`Edit::activate`].
    #[inline]
    pub fn activate(
        &mut self,
        source: Entity,
        activation: impl Into<Activation>,
    ) -> Result<Progress, Refusal> {
        let (mut edit, links) = self.edit();
        edit.activate(links.handle(source), activation.into().resolve(links))
            .map(|it| it.progress())
    }

    /// Activates many in order, each as [`activate`](Self::activate) does, and gives the result of each.
    /// For a crowd this is faster, since it fetches the later units while it works on the earlier ones.
    pub fn activate_batch(
        &mut self,
        orders: impl IntoIterator<Item = (Entity, impl Into<Activation>)>,
    ) -> Vec<Result<Progress, Refusal>> {
        let (mut edit, links) = self.edit();
        let orders: Vec<(Entity, Activation)> =
            orders.into_iter().map(|(source, it)| (source, it.into())).collect();
        // In a loop of their own, the cache misses of the links overlap.
        let resolve =
            |(source, it): (Entity, Activation)| (links.handle(source), it.resolve(links));
        let mut orders = orders.into_iter().map(resolve).collect::<Vec<_>>().into_iter();
        let mut results = Vec::with_capacity(orders.len());
        while let Some((source, activation)) = orders.next() {
            edit.look_ahead(|distance| {
                let (source, it) = orders.as_slice().get(distance - 1)?;
                Some(Forecast::Activation(*source, it.ability(), it.target()))
            });
            results.push(edit.activate(source, activation).map(|it| it.progress()));
        }
        results
    }

    /// Lets go of a cast that is being held. See [`Edit::release`].
    pub fn release(
        &mut self,
        source: Entity,
        activation: impl Into<Activation>,
    ) -> Result<Progress, Refusal> {
        let (mut edit, links) = self.edit();
        edit.release(links.handle(source), activation.into().resolve(links)).map(|it| it.progress())
    }

    /// Lands the payload of a [`Launched`](crate::events::Launched) message. See [`Edit::land`].
    pub fn land(&mut self, payload: &Payload, landing: impl Into<Landing>) -> Result<(), Refusal> {
        let (mut edit, links) = self.edit();
        edit.land(payload, landing.into().resolve(links)).map(drop)
    }

    /// Tries an activation, and undoes it. See [`Edit::preview`].
    pub fn preview(
        &mut self,
        source: Entity,
        activation: impl Into<Activation>,
    ) -> Result<Preview<'_>, Refusal> {
        let (mut edit, links) = self.edit();
        let inner = edit.preview(links.handle(source), activation.into().resolve(links))?;
        Ok(Preview { inner, links })
    }

    edits! {
        links;
        /// Cancels a cast or channel.
        cancel() -> ();
        /// Interrupts a cast or channel.
        interrupt() -> ();
        /// Gives an ability.
        grant(ability: AbilityId) -> ();
        /// Takes an ability away.
        revoke(ability: AbilityId) -> ();
        /// Applies an effect.
        apply(application: impl Into<Application> = application.into().resolve(links)) -> Option<InstanceId>;
        /// Removes every instance of an effect, and returns how many there were.
        remove_effect(effect: EffectId) -> usize;
        /// Removes one instance.
        remove_instance(instance: InstanceId) -> ();
        /// Deals damage with no effect behind it.
        damage(damage: impl Into<Damage> = damage.into().resolve(links)) -> ();
        /// Sets off `signal` triggers.
        signal(signal: impl Into<Signal> = signal.into().resolve(links)) -> ();
        /// Kills a unit. Its entity stays.
        kill(killer: Option<Entity> = killer.map(|it| links.handle(it))) -> ();
        /// Brings a dead unit back.
        revive(health: f64) -> ();
        /// Returns a unit to what its template makes it.
        reset() -> ();
        /// Sets an attribute's base.
        set_base(attribute: AttributeId, value: f64) -> ();
        /// Adds to an attribute's base.
        add_to_base(attribute: AttributeId, amount: f64) -> ();
        /// Adds one count of a tag.
        add_tag(tag: TagId) -> ();
        /// Removes one count of a tag.
        remove_tag(tag: TagId) -> ();
        /// Puts a unit on a team.
        set_team(team: Team) -> ();
        /// Sets a typed state, and returns whether it changed.
        set_state(
            state: TagId,
            value: impl Into<StateValue>,
            source: Option<Entity> = source.map(|it| links.handle(it))
        ) -> bool;
        /// Adds to a numeric typed state, and returns whether it changed.
        add_to_state(
            state: TagId,
            amount: impl Into<StateValue>,
            source: Option<Entity> = source.map(|it| links.handle(it))
        ) -> bool;
    }

    /// Ends a unit for good, and despawns its entity. Unlike a despawn, this leaves a tombstone
    /// for a placed unit that is alive, such as a chest that has been taken.
    pub fn destroy(&mut self, entity: Entity) -> Result<(), Refusal> {
        let Simulation { units: UnitWorld { runtime, world, links }, doomed, .. } = self.open();
        runtime.destroy(world, links.handle(entity))?;
        doomed.push(entity);
        Ok(())
    }

    /// Captures every unit, at the position that it had in the last step.
    /// See [`Runtime::save`](abilium::Runtime::save).
    pub fn save(&mut self) -> Result<WorldSave, SaveError> {
        let UnitWorld { runtime, world, .. } = &mut self.open().units;
        runtime.save(world)
    }

    /// Makes the units what they were in a save. See [`Runtime::load`](abilium::Runtime::load).
    ///
    /// When the system's commands are applied, the entities follow. Those whose units remain are moved,
    /// those whose units have gone are despawned, and each new unit gets one with a
    /// [`Unit`](crate::Unit) and a `Transform`.
    pub fn load(&mut self, save: &WorldSave) -> Result<ImportReport, SaveError> {
        self.load_with(save, &LoadOptions::new())
    }

    /// As [`load`](Self::load), with options.
    pub fn load_with(
        &mut self,
        save: &WorldSave,
        options: &LoadOptions,
    ) -> Result<ImportReport, SaveError> {
        let Simulation { units: UnitWorld { runtime, world, .. }, has_loaded, .. } = self.open();
        runtime.load_with(world, save, options).inspect(|_| *has_loaded = true)
    }

    #[inline]
    fn open(&mut self) -> &mut Simulation {
        self.news.0 = true;
        &mut self.simulation
    }

    #[inline]
    fn edit(&mut self) -> (Edit<'_>, &Links) {
        let UnitWorld { runtime, world, links } = &mut self.open().units;
        (runtime.edit(world), links)
    }
}
