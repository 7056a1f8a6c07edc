//! Direct changes to abilities.

use abilium_abilities::{Activation, Landing, Outcome, Payload, end_cast, grants};
use abilium_core::{AbilityId, CastId, Code, Ending, Refusal};
use abilium_effects::Fault;
use hecs::Entity;

use super::Edit;

impl Edit<'_> {
    /// Gives an entity an ability.
    ///
    /// # Errors
    /// If it already has it directly, or has no room.
    pub fn grant(&mut self, entity: Entity, ability: AbilityId) -> Result<(), Refusal> {
        self.run_rule_about((entity, ability), grants::grant)
    }

    /// Takes an ability away, with its cooldown and charges, and cancels its cast or channel.
    ///
    /// # Errors
    /// If the entity does not have it, or has it only through an effect.
    pub fn revoke(&mut self, entity: Entity, ability: AbilityId) -> Result<(), Refusal> {
        self.run_rule_about((entity, ability), grants::revoke)
    }

    /// Uses an ability: commits it at once, or begins its cast.
    ///
    /// ```
    /// use abilium::{Activation, Catalog, Progress, Runtime, hecs::World};
    ///
    /// let catalog = Catalog::from_toml(r#"
    ///     attributes.Health.default = 10
    ///     effects.Mend.modifiers = [{ attribute = "Health", add = "5 * param.Rank" }]
    ///     abilities.Heal = { parameters = { Rank = 1 }, target = ["Mend"] }
    ///     templates.Monk.abilities = ["Heal"]
    /// "#)?;
    /// let (mut runtime, mut world) = (Runtime::new(catalog.clone())?, World::new());
    /// let monk = catalog.template("Monk")?;
    /// let (healer, friend) = (runtime.spawn(&mut world, monk)?, runtime.spawn(&mut world, monk)?);
    ///
    /// let heal = Activation::of(catalog.ability("Heal")?).on(friend).with(catalog.parameter("Rank")?, 3.0);
    /// let mut edit = runtime.edit(&mut world);
    /// assert_eq!(edit.activate(healer, heal)?.progress(), Progress::Done);
    /// assert_eq!(edit.get(friend)?.value(catalog.attribute("Health")?), Some(25.0));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    /// The first gate that fails, or the effect that was refused. Either way nothing has been paid.
    #[inline(always)]
    pub fn activate(
        &mut self,
        source: Entity,
        activation: impl Into<Activation>,
    ) -> Result<Outcome, Refusal> {
        let mut outcome = Outcome::done();
        match self.run_activation(source, &activation.into(), &mut outcome) {
            Ok(()) => Ok(outcome),
            Err(fault) => Err(self.refusal(fault)),
        }
    }

    #[inline(never)]
    pub(crate) fn run_activation(
        &mut self,
        source: Entity,
        activation: &Activation,
        outcome: &mut Outcome,
    ) -> Result<(), Fault> {
        self.transact(
            #[inline(always)]
            |tx, it| it.activate(tx, (source, &activation.current(tx.rules)), false, outcome),
        )
    }

    /// Lets go of an ability with `hold`. It commits now, or as soon as its `min` is up.
    ///
    /// If `activation` has a target, a point or a list, that replaces the aim. Its parameters are added.
    ///
    /// # Errors
    /// [`Code::NotBusy`] if the source is not holding that ability, or has released it already.
    /// Otherwise as [`activate`](Self::activate), and then it goes on holding.
    pub fn release(
        &mut self,
        source: Entity,
        activation: impl Into<Activation>,
    ) -> Result<Outcome, Refusal> {
        self.run_release(source, &activation.into())
    }

    pub(crate) fn run_release(
        &mut self,
        source: Entity,
        activation: &Activation,
    ) -> Result<Outcome, Refusal> {
        let mut outcome = Outcome::done();
        let released = self.transact(|tx, it| {
            it.release(tx, (source, &activation.current(tx.rules)), &mut outcome)
        });
        released.map(|()| outcome).map_err(|fault| self.refusal(fault))
    }

    /// Stops the entity's cast or channel at its own wish.
    ///
    /// # Errors
    /// If nothing is running.
    pub fn cancel(&mut self, entity: Entity) -> Result<(), Refusal> {
        self.stop(entity, Ending::Cancelled, |_| true)
    }

    /// Stops the entity's cast or channel against its wish.
    ///
    /// # Errors
    /// If nothing is running.
    pub fn interrupt(&mut self, entity: Entity) -> Result<(), Refusal> {
        self.stop(entity, Ending::Interrupted, |_| true)
    }

    /// Gives up the timed work that a [backlogged](crate::EntityView::is_backlogged) entity owes, so
    /// that it can be changed again. Remove the cause before the next step.
    ///
    /// Its regeneration and pulses skip to the present. Instances whose time has run out end, without
    /// `on_expire`, and a cast or channel that is overdue is interrupted.
    ///
    /// # Errors
    /// If the handle is stale.
    pub fn drop_backlog(&mut self, entity: Entity) -> Result<(), Refusal> {
        self.run_rule(entity, |tx, row| {
            if row.cast().is_some_and(|cast| cast.due() <= tx.now) {
                end_cast(tx, row, Ending::Interrupted);
            }
            tx.drop_backlog(row);
            Ok(())
        })
    }

    pub(crate) fn stop(
        &mut self,
        entity: Entity,
        ending: Ending,
        is_meant: impl Fn(CastId) -> bool,
    ) -> Result<(), Refusal> {
        self.run_rule(entity, |tx, row| {
            tx.expect_up_to_date(row)?;
            row.cast().filter(|cast| is_meant(cast.id())).ok_or(Code::NotBusy)?;
            end_cast(tx, row, ending);
            Ok(())
        })
    }

    /// Lands a payload on an entity or, if its ability has an area, around an entity or a point.
    ///
    /// No gate is passed again, and the source need not exist any more. A [`Landing`] can add parameters.
    ///
    /// ```
    /// use abilium::{Activation, Catalog, Runtime, hecs::World};
    ///
    /// let catalog = Catalog::from_toml(r#"
    ///     attributes.Health = { default = 100, min = 0 }
    ///     death.health = "Health"
    ///     effects.Pierce.damage = 30
    ///     abilities.Arrow = { deliver = "host", target = ["Pierce"] }
    ///     templates.Archer.abilities = ["Arrow"]
    /// "#)?;
    /// let (mut runtime, mut world) = (Runtime::new(catalog.clone())?, World::new());
    /// let archer = catalog.template("Archer")?;
    /// let (hero, foe) = (runtime.spawn(&mut world, archer)?, runtime.spawn(&mut world, archer)?);
    /// runtime.edit(&mut world).activate(hero, Activation::of(catalog.ability("Arrow")?).on(foe))?;
    /// let arrow = runtime.drain_payloads().next().unwrap();
    ///
    /// // Frames later, when the host has flown it there. A payload names its target by stable id.
    /// let hit = arrow.target().and_then(|id| runtime.find(&world, id)).unwrap();
    /// runtime.edit(&mut world).land(&arrow, hit)?;
    /// assert_eq!(runtime.view(&world).get(foe)?.value(catalog.attribute("Health")?), Some(70.0));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    /// If the recipient is stale or refuses an effect, or the catalog has no such ability.
    pub fn land(
        &mut self,
        payload: &Payload,
        landing: impl Into<Landing>,
    ) -> Result<Outcome, Refusal> {
        self.run_landing(payload, &landing.into())
    }

    pub(crate) fn run_landing(
        &mut self,
        payload: &Payload,
        landing: &Landing,
    ) -> Result<Outcome, Refusal> {
        self.transact(|tx, it| it.land(tx, payload, landing)).map_err(|fault| self.refusal(fault))
    }
}
