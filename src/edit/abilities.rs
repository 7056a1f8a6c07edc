//! Direct changes to abilities.

use abilium_abilities::{Activation, Activator, Aim, Gates, Impact, Outcome, Payload};
use abilium_core::{AbilityId, CastId, Code, Ending, EventKind, Happening, Refusal};
use abilium_effects::plain::PlainHit;
use abilium_effects::{Stage, Transaction};
use abilium_storage::Store;
use hecs::Entity;

use super::Edit;
use crate::Runtime;
use crate::extension::Extensions;

#[inline(always)]
pub(super) fn activator<'a, 's>(
    stage: Stage<'s>,
    store: &'s Store<'s>,
    hooks: &'s Extensions,
    payload: &'a mut Option<Payload>,
) -> Activator<'a, 's> {
    let gates = Gates {
        rules: stage.rules,
        rows: store,
        population: stage.population,
        now: stage.now,
        hooks,
    };
    Activator { gates, store, payload }
}

impl Edit<'_> {
    /// Gives an entity an ability.
    ///
    /// # Errors
    /// If it already has it directly, or has no room.
    pub fn grant(&mut self, entity: Entity, ability: AbilityId) -> Result<(), Refusal> {
        self.change_about((entity, ability), |tx, row| tx.grant(row, ability))
    }

    /// Takes an ability away, with its cooldown and charges, and cancels its cast or channel.
    ///
    /// # Errors
    /// If the entity does not have it, or has it only through an effect.
    pub fn revoke(&mut self, entity: Entity, ability: AbilityId) -> Result<(), Refusal> {
        self.change_about((entity, ability), |tx, row| tx.revoke(row, ability))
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
        let activation = activation.into();
        // Taken apart, so that a bare activation is never built in memory.
        let Some(target) = activation.bare_target() else {
            return self.activate_in_transaction(source, &activation);
        };
        let (Runtime { log, clock, plain_abilities, .. }, ability) =
            (&*self.runtime, activation.ability());
        drop(activation);
        if !log.recorded.wants_any(PlainHit::EVENTS)
            && !log.recorded.wants(EventKind::Activated)
            && plain_abilities
                .activate_leanly(clock.now, &self.store, (source, ability, target))
                .is_some()
        {
            return Ok(Outcome::done());
        }
        // Not rare, but it waits on memory anyway: the registers are for the lean path.
        std::hint::cold_path();
        self.activate_bare(source, ability, target)
    }

    pub(crate) fn run_activation(
        &mut self,
        source: Entity,
        activation: &Activation,
    ) -> Result<Outcome, Refusal> {
        match activation.bare_target() {
            Some(target) => self.activate_bare(source, activation.ability(), target),
            None => self.activate_in_transaction(source, activation),
        }
    }

    #[inline(never)]
    fn activate_bare(
        &mut self,
        source: Entity,
        ability: AbilityId,
        target: Entity,
    ) -> Result<Outcome, Refusal> {
        if self.activate_plainly(source, ability, target) {
            return Ok(Outcome::done());
        }
        self.activate_in_transaction(source, &Activation::of(ability).on(target))
    }

    /// Commits an activation that needs no transaction, or changes nothing.
    #[inline(always)]
    fn activate_plainly(&mut self, source: Entity, ability: AbilityId, target: Entity) -> bool {
        let Runtime { rules, log, workspace, clock, plain_abilities, .. } = &mut *self.runtime;
        let is_done = !log.recorded.wants_any(PlainHit::EVENTS)
            && plain_abilities
                .activate(
                    (rules, clock.now),
                    &self.store,
                    &mut workspace.journal,
                    (source, ability, target),
                )
                .is_some();
        if is_done && log.recorded.wants(EventKind::Activated) {
            self.report_activated(source, ability, Some(target));
        }
        is_done
    }

    #[inline(never)]
    fn report_activated(&mut self, source: Entity, ability: AbilityId, target: Option<Entity>) {
        self.runtime
            .announce(EventKind::Activated, source, || Happening::activated(ability, target));
        self.runtime.release();
    }

    #[inline(never)]
    fn activate_in_transaction(
        &mut self,
        source: Entity,
        activation: &Activation,
    ) -> Result<Outcome, Refusal> {
        self.with_activator(|tx, activator| {
            let aim = Aim::new(activator.gates.rules, activator.store, source, activation)?;
            activator.activate(tx, &aim, false)
        })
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

    pub(crate) fn stop(
        &mut self,
        entity: Entity,
        ending: Ending,
        is_meant: impl Fn(CastId) -> bool,
    ) -> Result<(), Refusal> {
        self.change(entity, |tx, row| {
            tx.expect_up_to_date(row)?;
            row.cast().filter(|cast| is_meant(cast.id())).ok_or(Code::NotBusy)?;
            tx.end_cast(row, ending);
            Ok(())
        })
    }

    /// Lands a payload on an entity or, if its ability has an area, around an entity or a point.
    ///
    /// No gate is passed again, and the source need not exist any more.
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
        impact: impl Into<Impact>,
    ) -> Result<Outcome, Refusal> {
        let impact = impact.into();
        self.transact(|tx, store| abilium_abilities::land(tx, store, payload, impact))
    }

    /// Runs one transaction that may commit an ability, then its reactions, and releases what it made.
    #[inline(always)]
    pub(crate) fn with_activator<T>(
        &mut self,
        change: impl for<'s> FnOnce(&mut Transaction<'s>, &mut Activator<'_, 's>) -> Result<T, Refusal>,
    ) -> Result<T, Refusal> {
        let (store, mut payload) = (&self.store, None);
        let (stage, extensions, workspace) = self.runtime.split();
        let mut tx = Transaction::new(stage, Some(store), workspace);
        let outcome =
            tx.run(|tx| change(tx, &mut activator(stage, store, extensions, &mut payload)));
        if tx.has_reactions() {
            tx.run_reactions();
        }
        drop(tx);
        if payload.is_some() && outcome.is_ok() {
            self.runtime.payloads.extend(payload);
        }
        self.runtime.release();
        outcome
    }
}
