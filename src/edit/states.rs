//! Changing typed states.

use abilium_core::{Code, Refusal, RequestId, Subject, TagId};
use abilium_effects::states::{self, Asker, StateValue};
use hecs::Entity;

use super::{Edit, expect_open_to};

/// A change to an entity's typed states.
#[derive(Clone, Copy, Debug)]
pub(crate) enum StateChange {
    Set(TagId, StateValue),
    Add(TagId, StateValue),
    Reset(TagId),
    ResetAll,
}

impl Edit<'_> {
    /// Writes a typed state, and returns whether that changed it. Its events name `source`.
    ///
    /// ```
    /// # use abilium::{Catalog, Runtime, StateValue, hecs::World};
    /// let catalog = Catalog::from_toml(r#"
    ///     profiles.Person.states.Hunger = { type = "integer", max = 10, out_of_bounds = "clamp" }
    ///     templates.Farmer.profile = "Person"
    /// "#)?;
    /// let (mut runtime, mut world) = (Runtime::new(catalog.clone())?, World::new());
    /// let farmer = runtime.spawn(&mut world, catalog.template("Farmer")?)?;
    /// let hunger = catalog.tag("Hunger")?;
    ///
    /// let mut edit = runtime.edit(&mut world);
    /// edit.set_state(farmer, hunger, 99, None)?;
    /// assert_eq!(edit.get(farmer)?.state(hunger).unwrap().value(), StateValue::Integer(10));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    /// If the profile lacks the state, the state is immutable or of another type, or it rejects a
    /// value outside its bounds.
    pub fn set_state(
        &mut self,
        entity: Entity,
        state: TagId,
        value: impl Into<StateValue>,
        source: Option<Entity>,
    ) -> Result<bool, Refusal> {
        self.change_state(entity, &StateChange::Set(state, value.into()), source, None)
    }

    /// Adds to an integer or float state, and returns whether that changed it.
    ///
    /// # Errors
    /// As [`set_state`](Self::set_state).
    pub fn add_to_state(
        &mut self,
        entity: Entity,
        state: TagId,
        amount: impl Into<StateValue>,
        source: Option<Entity>,
    ) -> Result<bool, Refusal> {
        self.change_state(entity, &StateChange::Add(state, amount.into()), source, None)
    }

    /// Returns a typed state to its default, and says whether that changed it.
    ///
    /// # Errors
    /// If the profile lacks the state, or it is immutable.
    pub fn reset_state(
        &mut self,
        entity: Entity,
        state: TagId,
        source: Option<Entity>,
    ) -> Result<bool, Refusal> {
        self.change_state(entity, &StateChange::Reset(state), source, None)
    }

    /// Returns every state that is not immutable to its default, and says whether any changed.
    ///
    /// # Errors
    /// If the handle is stale.
    pub fn reset_states(
        &mut self,
        entity: Entity,
        source: Option<Entity>,
    ) -> Result<bool, Refusal> {
        self.change_state(entity, &StateChange::ResetAll, source, None)
    }

    /// Gives a typed state its starting value, such as a name that the player chose. This sends no
    /// event, and may write an immutable state. It does nothing to a state whose value has come from a
    /// save or a snapshot, so a level may be built before or after the load.
    ///
    /// # Errors
    /// If the profile lacks the state, or the value does not fit it.
    pub fn initialize_state(
        &mut self,
        entity: Entity,
        state: TagId,
        value: impl Into<StateValue>,
    ) -> Result<(), Refusal> {
        let state = self.runtime.rules.current(state);
        let restored = &self.runtime.streaming.ledger.restored_states;
        let restored = self.store.get(entity).and_then(|row| restored.get(&row.id()));
        let is_restored = restored.is_some_and(|states| states.contains(&state));
        self.change(entity, |tx, row| {
            expect_open_to(tx, row, state).map_err(|fault| tx.refusal(fault))?;
            let position = states::position(tx.rules, *row, state)?;
            let value =
                states::admit(tx.rules, &states::declared(tx.rules, *row)[position], value.into())?;
            if is_restored { Ok(false) } else { tx.establish_state(row, position, value) }
        })?;
        self.note_state(entity, state);
        Ok(())
    }

    pub(crate) fn change_state(
        &mut self,
        entity: Entity,
        change: &StateChange,
        source: Option<Entity>,
        request: Option<RequestId>,
    ) -> Result<bool, Refusal> {
        if source.is_some_and(|source| self.store.get(source).is_none()) {
            return Err(Refusal::from(Code::InvalidEntity).of(Subject::Source));
        }
        let asker = Asker { request, source };
        let (StateChange::Set(tag, _) | StateChange::Add(tag, _) | StateChange::Reset(tag)) =
            *change
        else {
            let changed = self.reset_mutable_states(entity, asker)?;
            if changed && let Some(row) = self.store.get(entity) {
                self.runtime.streaming.ledger.note_states(&self.runtime.rules, row);
            }
            return Ok(changed);
        };
        let tag = self.runtime.rules.current(tag);
        let changed = self.change(entity, |tx, row| {
            expect_open_to(tx, row, tag).map_err(|fault| tx.refusal(fault))?;
            let position = states::position(tx.rules, *row, tag)?;
            let default = &states::declared(tx.rules, *row)[position].default;
            match *change {
                StateChange::Set(_, value) => tx.set_state(row, position, value, asker),
                StateChange::Add(_, amount) => tx.add_to_state(row, position, amount, asker),
                _ => tx.set_state(row, position, states::authored(default), asker),
            }
        })?;
        if changed {
            self.note_state(entity, tag);
        }
        Ok(changed)
    }

    /// Keeps the dormant copy of a persistent character's states in step.
    fn note_state(&mut self, entity: Entity, tag: TagId) {
        let (rules, Some(row)) = (&self.runtime.rules, self.store.get(entity)) else { return };
        if let Ok(position) = states::position(rules, row, tag) {
            self.runtime.streaming.ledger.note_state(rules, row, position);
        }
    }

    fn reset_mutable_states(&mut self, entity: Entity, asker: Asker) -> Result<bool, Refusal> {
        self.change(entity, |tx, row| {
            tx.expect_up_to_date(row).map_err(|fault| tx.refusal(fault))?;
            let mut changed = false;
            for (position, state) in states::declared(tx.rules, *row).iter().enumerate() {
                if !state.immutable {
                    changed |=
                        tx.set_state(row, position, states::authored(&state.default), asker)?;
                }
            }
            Ok(changed)
        })
    }
}
