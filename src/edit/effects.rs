//! Direct changes to attributes, tags, effects and life.

use abilium_core::{AttributeId, Code, EffectId, InstanceId, Refusal, Removal, Subject, TagId};
use abilium_effects::Cause;
use abilium_effects::plain::{PlainBuff, PlainHit};
use abilium_storage::{Flags, FragmentSet, Row, RowMut, Store};
use hecs::Entity;

use super::{Edit, expect_owned, row_of};
use crate::{Application, Damage, Runtime};

/// The row of the source, which is the recipient if none is given.
#[inline(always)]
fn source_of<'s>(
    store: &'s Store<'s>,
    source: Option<Entity>,
    recipient: RowMut<'s>,
) -> Result<RowMut<'s>, Refusal> {
    source.map_or(Ok(recipient), |source| {
        row_of(store, source).map_err(|refusal| refusal.of(Subject::Source))
    })
}

/// The rows of a recipient and its source, unless a handle is stale.
#[inline(always)]
fn parties<'s>(
    store: &'s Store<'s>,
    recipient: Entity,
    source: Option<Entity>,
) -> Option<(RowMut<'s>, Row<'s>)> {
    let row = store.get_mut(recipient)?;
    match source {
        Some(source) => Some((row, store.get(source)?)),
        None => Some((row, *row)),
    }
}

impl Edit<'_> {
    /// Writes an attribute's base, clamped to its bounds.
    ///
    /// # Errors
    /// If the entity is dead, the attribute is derived, or the value is not finite.
    pub fn set_base(
        &mut self,
        entity: Entity,
        attribute: AttributeId,
        value: f64,
    ) -> Result<(), Refusal> {
        self.change_about((entity, attribute), |tx, row| {
            tx.expect_alive(row)?;
            tx.set_base(row, &tx.rules[attribute], value)
        })
    }

    /// Adds to an attribute's base, clamped to its bounds.
    ///
    /// # Errors
    /// As [`set_base`](Self::set_base).
    pub fn add_to_base(
        &mut self,
        entity: Entity,
        attribute: AttributeId,
        amount: f64,
    ) -> Result<(), Refusal> {
        self.change_about((entity, attribute), |tx, row| {
            tx.expect_alive(row)?;
            let attribute = &tx.rules[attribute];
            tx.set_base(row, attribute, tx.base(row, attribute)? + amount)
        })
    }

    /// Adds one loose count of a tag.
    ///
    /// # Errors
    /// If the entity would hold too many tags.
    pub fn add_tag(&mut self, entity: Entity, tag: TagId) -> Result<(), Refusal> {
        self.change_about((entity, tag), |tx, row| tx.add_tag(row, tag))
    }

    /// Takes one loose count of a tag.
    ///
    /// # Errors
    /// If it has none. Counts that instances grant cannot be taken.
    pub fn remove_tag(&mut self, entity: Entity, tag: TagId) -> Result<(), Refusal> {
        self.change_about((entity, tag), |tx, row| tx.remove_tag(row, tag))
    }

    /// Applies an effect. For a persistent one, returns the instance that it made or joined.
    ///
    /// # Errors
    /// If the recipient is dead, immune or full, or a formula has no finite value.
    #[inline(always)]
    pub fn apply(
        &mut self,
        recipient: Entity,
        application: impl Into<Application>,
    ) -> Result<Option<InstanceId>, Refusal> {
        let application = application.into();
        // Taken apart, so that a bare application is never built in memory.
        let Some((effect, source)) = application.bare() else {
            return self.apply_in_transaction(recipient, &application);
        };
        if self.hit_leanly(recipient, effect, source).is_some() {
            return Ok(None);
        }
        // Not rare, but it waits on memory anyway: the registers are for the lean path.
        std::hint::cold_path();
        self.apply_bare(recipient, effect, source)
    }

    pub(crate) fn run_application(
        &mut self,
        recipient: Entity,
        application: &Application,
    ) -> Result<Option<InstanceId>, Refusal> {
        match application.bare() {
            Some((effect, source)) => self.apply_bare(recipient, effect, source),
            None => self.apply_in_transaction(recipient, application),
        }
    }

    #[inline(never)]
    fn apply_bare(
        &mut self,
        recipient: Entity,
        effect: EffectId,
        source: Option<Entity>,
    ) -> Result<Option<InstanceId>, Refusal> {
        if let Some(instance) = self.buff_plainly(recipient, effect, source) {
            Ok(Some(instance))
        } else if self.hit_plainly(recipient, effect, source).is_some() {
            Ok(None)
        } else {
            self.apply_in_transaction(recipient, &Application { source, ..Application::of(effect) })
        }
    }

    /// Deals a lean hit, or changes nothing.
    #[inline(always)]
    fn hit_leanly(
        &mut self,
        recipient: Entity,
        effect: EffectId,
        source: Option<Entity>,
    ) -> Option<()> {
        let Runtime { rules, log, .. } = &*self.runtime;
        let hit = rules.lean_hit(effect).filter(|_| !log.recorded.wants_any(PlainHit::EVENTS))?;
        let rows = self.store.largest()?;
        match source {
            Some(source) if rows.get_mut(source)?.is(Flags::TRIGGERS) => None,
            _ => hit.deal(rows.get_mut(recipient)?),
        }
    }

    /// Deals a hit that needs no transaction, or changes nothing.
    #[inline(always)]
    fn hit_plainly(
        &mut self,
        recipient: Entity,
        effect: EffectId,
        source: Option<Entity>,
    ) -> Option<()> {
        let Runtime { rules, log, .. } = &*self.runtime;
        let hit = rules.plain_hit(effect).filter(|_| !log.recorded.wants_any(PlainHit::EVENTS))?;
        let (row, source) = parties(&self.store, recipient, source)?;
        hit.health_left(rules, source, *row, &[]).map(|health| hit.leave(row, health))
    }

    /// Adds a buff that needs no transaction, or changes nothing.
    #[inline(always)]
    fn buff_plainly(
        &mut self,
        recipient: Entity,
        effect: EffectId,
        source: Option<Entity>,
    ) -> Option<InstanceId> {
        let Runtime { rules, log, workspace, clock, .. } = &mut *self.runtime;
        let buff =
            rules.plain_buff(effect).filter(|_| !log.recorded.wants_any(PlainBuff::EVENTS))?;
        let (row, source) = parties(&self.store, recipient, source)?;
        buff.apply(rules, &mut workspace.journal, clock.now, row, source.id())
    }

    #[inline(never)]
    fn apply_in_transaction(
        &mut self,
        recipient: Entity,
        application: &Application,
    ) -> Result<Option<InstanceId>, Refusal> {
        self.transact(|tx, store| {
            let row = row_of(store, recipient)?;
            let source = source_of(store, application.source, row)?;
            expect_owned(tx, application.effect)?;
            if application.origin.is_some_and(|origin| !origin.is_finite()) {
                return Err(Code::NotFinite.into());
            }
            let cause = Cause {
                origin: application.origin,
                ..Cause::new(source, application.parameters.checked(tx.rules)?)
            };
            tx.apply(row, &tx.rules[application.effect], &cause)
        })
    }

    /// Removes every instance of an effect, and returns how many there were.
    ///
    /// # Errors
    /// If there is none.
    pub fn remove_effect(&mut self, entity: Entity, effect: EffectId) -> Result<usize, Refusal> {
        self.change_about((entity, effect), |tx, row| {
            match tx.remove_where(row, Removal::Removed, |_, held| held.id == effect) {
                0 => Err(nothing_to_remove(row).in_effect(effect)),
                count => Ok(count),
            }
        })
    }

    /// Removes one instance.
    ///
    /// # Errors
    /// If it has already ended.
    pub fn remove_instance(&mut self, entity: Entity, instance: InstanceId) -> Result<(), Refusal> {
        self.change(entity, |tx, row| {
            tx.expect_up_to_date(row)?;
            let removed = tx
                .remove_where(row, Removal::Removed, |slot, _| row.instance(slot).id() == instance);
            if removed == 0 { Err(nothing_to_remove(row)) } else { Ok(()) }
        })
    }

    /// Deals damage with no effect behind it. It passes through its type and shields, and sets off triggers.
    ///
    /// # Errors
    /// If the recipient is dead, or the content has no `[death]`.
    pub fn damage(&mut self, recipient: Entity, damage: impl Into<Damage>) -> Result<(), Refusal> {
        let damage = damage.into();
        self.transact(|tx, store| {
            let row = row_of(store, recipient)?;
            let source = source_of(store, damage.source, row)?;
            damage.damage_type.map_or(Ok(()), |id| expect_owned(tx, id))?;
            tx.damage(row, damage.amount, damage.damage_type, &Cause::new(source, &[]))
        })
    }

    /// Takes health to its minimum, past any shield. It is not damage, but `killer` gets the kill.
    ///
    /// # Errors
    /// If the entity is already dead, or the content has no `[death]`.
    pub fn kill(&mut self, entity: Entity, killer: Option<Entity>) -> Result<(), Refusal> {
        self.transact(|tx, store| {
            let row = row_of(store, entity)?;
            let source = source_of(store, killer, row)?;
            tx.kill(row, killer.map(|_| source.id()))
        })
    }

    /// Brings the dead back with this much health.
    ///
    /// # Errors
    /// If the entity is alive, or `health` would leave it dead.
    pub fn revive(&mut self, entity: Entity, health: f64) -> Result<(), Refusal> {
        self.change(entity, |tx, row| tx.revive(row, health))
    }
}

fn nothing_to_remove(row: RowMut<'_>) -> Refusal {
    if row.carries(FragmentSet::EFFECTS) { Code::NotActive } else { Code::MissingFragment }.into()
}
