//! The typed states of persistent characters, by name, whether or not they have an entity.

use std::sync::Arc;

use abilium_core::catalog::{Profile, State};
use abilium_core::{ProfileId, StableId, TagId};
use abilium_effects::states::{self, StateName, StateValue};
use abilium_effects::{Rules, Transaction};
use abilium_storage::field::SAVE_FLAGS;
use abilium_storage::{Row, RowMut};
use serde::{Deserialize, Serialize};

use crate::envelope::{DecodeError, Envelope, expect};
use crate::snapshot::{Adjustment, Fault, Remedy, RestoreError, SnapshotPart};

const CHARACTERS: Envelope =
    Envelope { magic: *b"ABLC", oldest: 1, newest: 1, most_bytes: 1 << 40 };

/// Whether an entity's typed states outlive it.
pub fn is_persistent_character(row: Row<'_>) -> bool {
    row.id().is_placed() && row.get(SAVE_FLAGS).is_saved()
}

/// The variants are part of the byte layout.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
enum Value {
    Bool(bool),
    Integer(i64),
    Float(f64),
    Name(String),
    Tag(Option<String>),
}

/// One character's states. The fields are part of the byte layout.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Character {
    profile: String,
    version: u32,
    values: Vec<(String, Value)>,
}

/// Characters in id order.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct CharacterList(pub Vec<(StableId, Arc<Character>)>);

impl CharacterList {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn get(&self, id: StableId) -> Option<&Arc<Character>> {
        self.0.binary_search_by_key(&id, |(id, _)| *id).ok().map(|at| &self.0[at].1)
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        CHARACTERS.encode(CHARACTERS.newest, self, 0)
    }

    pub fn from_bytes(bytes: &[u8]) -> Result<Self, DecodeError> {
        let (character_list, _) = CHARACTERS.decode::<Self>(bytes)?;
        character_list.check().map(|()| character_list)
    }

    pub(super) fn check(&self) -> Result<(), DecodeError> {
        expect(self.0.is_sorted_by(|a, b| a.0 < b.0) && self.0.iter().all(|it| it.0.is_placed()))
    }
}

impl Value {
    fn of(rules: &Rules, row: Row<'_>, position: usize) -> Self {
        match states::value(rules, row, position) {
            StateValue::Bool(flag) => Self::Bool(flag),
            StateValue::Integer(number) => Self::Integer(number),
            StateValue::Float(number) => Self::Float(number),
            StateValue::Name(name) => Self::Name(name.to_string()),
            StateValue::Tag(tag) => Self::Tag(tag.map(|tag| rules.name(tag).to_owned())),
            _ => unreachable!("there are five types"),
        }
    }

    fn fit(&self, rules: &Rules, state: &State) -> Option<StateValue> {
        let value = match self {
            Self::Bool(flag) => (*flag).into(),
            Self::Integer(number) => (*number).into(),
            Self::Float(number) => (*number).into(),
            Self::Name(text) => StateName::new(text).ok()?.into(),
            Self::Tag(None) => StateValue::Tag(None),
            Self::Tag(Some(name)) => rules.find::<TagId>(name)?.into(),
        };
        states::admit(rules, state, value).ok()
    }
}

impl Character {
    /// `None` if the entity has no profile.
    pub fn of(rules: &Rules, row: Row<'_>) -> Option<Self> {
        let profile = &rules[rules.template_of(row).profile?];
        let value = |(position, state): (usize, &State)| {
            (rules.name(state.tag).to_owned(), Value::of(rules, row, position))
        };
        Some(Self {
            profile: rules.name(profile.id).to_owned(),
            version: profile.version,
            values: profile.states.iter().enumerate().map(value).collect(),
        })
    }

    /// Follows a change to one state of the entity that this was made [`of`](Self::of).
    pub fn follow(&mut self, rules: &Rules, row: Row<'_>, position: usize) {
        self.values[position].1 = Value::of(rules, row, position);
    }

    /// The states that it has a value of, and that the content still has.
    pub fn states(&self, rules: &Rules) -> Vec<TagId> {
        self.values.iter().filter_map(|(name, _)| rules.find(name)).collect()
    }

    /// Each state's name, and its value in words.
    pub fn describe(&self) -> impl Iterator<Item = (&str, String)> {
        self.values.iter().map(|(name, value)| {
            let words = match value {
                Value::Bool(flag) => flag.to_string(),
                Value::Integer(number) => number.to_string(),
                Value::Float(number) => number.to_string(),
                Value::Name(text) | Value::Tag(Some(text)) => text.clone(),
                Value::Tag(None) => String::new(),
            };
            (name.as_str(), words)
        })
    }

    /// The profile that it was saved with, if the content still has it.
    pub fn profile(&self, rules: &Rules) -> Option<ProfileId> {
        rules.find(&self.profile)
    }

    /// Hands each value that fits `profile` to `accept`, with its position. The first misfit is an
    /// error, unless it `reconciles`.
    pub fn fit(
        &self,
        rules: &Rules,
        profile: Option<ProfileId>,
        reconciles: bool,
        mut accept: impl FnMut(usize, StateValue),
    ) -> Result<Vec<Adjustment>, RestoreError> {
        let mut adjustments = Vec::new();
        let mut misfit = |fault, name: &str, remedy, reason| {
            let cause = RestoreError::new(SnapshotPart::States, fault, name, reason);
            if !reconciles {
                return Err(cause);
            }
            adjustments.push(Adjustment { cause, remedy });
            Ok(())
        };
        let Some(Profile { id, version, states }) = profile.map(|profile| &rules[profile]) else {
            misfit(Fault::Unknown, &self.profile, Remedy::Dropped, "it has no profile now")?;
            return Ok(adjustments);
        };
        if self.profile(rules) != Some(*id) || self.version != *version {
            let reason = "it has another profile now, or another version of it";
            misfit(Fault::Changed, &self.profile, Remedy::Reset, reason)?;
        }
        for (name, value) in &self.values {
            let tag = rules.find::<TagId>(name);
            let Some(position) = states.iter().position(|state| Some(state.tag) == tag) else {
                misfit(Fault::Unknown, name, Remedy::Dropped, "the profile has no such state")?;
                continue;
            };
            match value.fit(rules, &states[position]) {
                Some(value) => accept(position, value),
                None => misfit(Fault::Changed, name, Remedy::Reset, "the value no longer fits")?,
            }
        }
        Ok(adjustments)
    }

    /// Replaces an entity's states. On an error the caller rolls the transaction back.
    pub fn apply<'s>(
        &self,
        tx: &mut Transaction<'s>,
        row: RowMut<'s>,
        reconciles: bool,
    ) -> Result<Vec<Adjustment>, RestoreError> {
        let rules = tx.rules;
        tx.clear_states(row);
        self.fit(rules, rules.template_of(*row).profile, reconciles, |position, value| {
            tx.establish_state(row, position, value).expect("the value has been admitted");
        })
    }
}
