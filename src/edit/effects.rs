//! Direct changes to attributes, tags, effects and life.

use abilium_core::{AttributeId, Code, EffectId, Id, InstanceId, Refusal, Removal, Subject, TagId};
use abilium_effects::{Cause, Fault};
use abilium_storage::{Access, FragmentSet, Key, RowMut};
use hecs::Entity;

use super::{Edit, expect_owned};
use crate::{Application, Damage, Signal};

/// The rows of a recipient and of its source, which is the recipient if none is given.
#[inline(always)]
fn parties(
    store: Access<'_>,
    recipient: Entity,
    source: Option<Entity>,
) -> Result<(RowMut<'_>, RowMut<'_>), Fault> {
    let row = store.get(recipient).ok_or(Code::InvalidEntity)?;
    let Some(source) = source else { return Ok((row, row)) };
    Ok((
        row,
        store.get(source).ok_or_else(|| Fault::from(Code::InvalidEntity).of(Subject::Source))?,
    ))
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
        self.run_rule_about((entity, attribute), |tx, row, attribute| {
            tx.expect_alive(row)?;
            tx.set_base(row, tx.rules.attribute(attribute), value)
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
        self.run_rule_about((entity, attribute), |tx, row, attribute| {
            tx.expect_alive(row)?;
            let attribute = tx.rules.attribute(attribute);
            tx.set_base(row, attribute, attribute.less(*row, tx.base(row, attribute)?, -amount))
        })
    }

    /// Adds one loose count of a tag.
    ///
    /// # Errors
    /// If the entity would hold too many tags. [`Code::ReadOnly`] for the death tag, which only dying gives.
    pub fn add_tag(&mut self, entity: Entity, tag: TagId) -> Result<(), Refusal> {
        self.run_rule_about((entity, tag), |tx, row, tag| {
            if tx.rules.death.is_some_and(|death| death.tag == Some(tag)) {
                return Err(Fault::about(Code::ReadOnly, tag));
            }
            tx.add_tag(row, tag)
        })
    }

    /// Takes one loose count of a tag.
    ///
    /// # Errors
    /// If it has none. Counts that instances grant cannot be taken.
    pub fn remove_tag(&mut self, entity: Entity, tag: TagId) -> Result<(), Refusal> {
        self.run_rule_about((entity, tag), |tx, row, tag| tx.remove_tag(row, tag))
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
        self.run_application(recipient, &application.into()).map_err(|fault| self.refusal(fault))
    }

    #[inline(never)]
    pub(crate) fn run_application(
        &mut self,
        recipient: Entity,
        application: &Application,
    ) -> Result<Option<InstanceId>, Fault> {
        self.transact(
            #[inline(always)]
            |tx, it| {
                let (row, source) = parties(it.store, recipient, application.source)?;
                let effect = tx.rules.current(application.effect);
                expect_owned(tx, effect)?;
                let (effect, origin) = (tx.rules.effect(effect), application.origin.as_ref());
                effect.prefetch_recipient(*row);
                source.prefetch_values(effect.reads.source);
                if origin.is_some_and(|origin| !origin.is_finite()) {
                    return Err(Code::NotFinite.into());
                }
                let renewed = (!tx.rules.lineage.is_empty())
                    .then(|| application.parameters.current(tx.rules));
                let parameters =
                    renewed.as_ref().unwrap_or(&application.parameters).checked(tx.reasons())?;
                tx.apply(row, effect, &Cause { origin, ..Cause::new(source, parameters) })
            },
        )
    }

    /// Removes every instance of an effect, and returns how many there were.
    ///
    /// # Errors
    /// If there is none.
    pub fn remove_effect(&mut self, entity: Entity, effect: EffectId) -> Result<usize, Refusal> {
        self.run_rule_about((entity, effect), |tx, row, effect| {
            match tx.remove_where(row, Key::effect(effect.index()), Removal::Removed, |_, held| {
                held.id == effect
            }) {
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
        self.run_rule(entity, |tx, row| {
            tx.expect_up_to_date(row)?;
            let slot = row.slot_of(instance).ok_or_else(|| nothing_to_remove(row))?;
            tx.remove_slots(row, &[slot as u16], Removal::Removed);
            Ok(())
        })
    }

    /// Deals damage with no effect behind it. It passes through its type and shields, and sets off triggers.
    ///
    /// # Errors
    /// If the recipient is dead, or the content has no `[death]`.
    pub fn damage(&mut self, recipient: Entity, damage: impl Into<Damage>) -> Result<(), Refusal> {
        let damage = damage.into();
        let dealt = self.transact(|tx, it| {
            let (row, source) = parties(it.store, recipient, damage.source)?;
            let damage_type = damage.damage_type.map(|id| tx.rules.current(id));
            damage_type.map_or(Ok(()), |id| expect_owned(tx, id))?;
            tx.damage(row, damage.amount, damage_type, &Cause::new(source, &[]))
        });
        dealt.map_err(|fault| self.refusal(fault))
    }

    /// Sets off the entity's `signal` triggers. It is no error if it has none.
    ///
    /// # Errors
    /// If the entity is dead, the other party is stale, or a parameter is not finite.
    pub fn signal(&mut self, entity: Entity, signal: impl Into<Signal>) -> Result<(), Refusal> {
        self.run_signal(entity, &signal.into())
    }

    pub(crate) fn run_signal(&mut self, entity: Entity, signal: &Signal) -> Result<(), Refusal> {
        let raised = self.transact(|tx, it| {
            let (row, other) = parties(it.store, entity, signal.other)?;
            let (tag, parameters) =
                (tx.rules.current(signal.tag), signal.parameters.current(tx.rules));
            expect_owned(tx, tag).and_then(|()| tx.expect_alive(row))?;
            tx.signal(row, tag, signal.other.map(|_| other), parameters.checked(tx.reasons())?);
            Ok(())
        });
        raised.map_err(|fault| self.refusal(fault))
    }

    /// Takes health to its minimum, past any shield. It is not damage, but `killer` gets the kill.
    ///
    /// # Errors
    /// If the entity is already dead, or the content has no `[death]`.
    pub fn kill(&mut self, entity: Entity, killer: Option<Entity>) -> Result<(), Refusal> {
        let killed = self.transact(|tx, it| {
            let (row, source) = parties(it.store, entity, killer)?;
            tx.kill(row, killer.map(|_| source.id()))
        });
        killed.map_err(|fault| self.refusal(fault))
    }

    /// Brings the dead back with this much health.
    ///
    /// # Errors
    /// If the entity is alive, or `health` would leave it dead.
    pub fn revive(&mut self, entity: Entity, health: f64) -> Result<(), Refusal> {
        self.run_rule(entity, |tx, row| tx.revive(row, health))
    }
}

fn nothing_to_remove(row: RowMut<'_>) -> Fault {
    if row.carries(FragmentSet::EFFECTS) { Code::NotActive } else { Code::MissingFragment }.into()
}
