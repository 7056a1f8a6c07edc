//! Typed states. Each is a segment of the spill, absent while it holds its default, so that equal
//! values are always equal words.

use std::cmp::Ordering;
use std::fmt;
use std::ops::Deref;

use abilium_core::catalog::{self, State};
use abilium_core::limits::NAME_BYTES;
use abilium_core::{About, Code, EventKind, Happening, Id, Refusal, RequestId, TagId};
use abilium_storage::{Row, RowMut, SpillKey};
use arrayvec::{ArrayString, ArrayVec};
use hecs::Entity;

use crate::rules::Rules;
use crate::transaction::Transaction;

const NAME_WORDS: usize = NAME_BYTES.div_ceil(8);

/// The text of a `name` state. It dereferences to `str`, and reading it allocates nothing.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct StateName(ArrayString<NAME_BYTES>);

impl StateName {
    /// Copies the text.
    ///
    /// # Errors
    /// [`Code::OutOfBounds`] if it is longer than 255 bytes.
    pub fn new(text: &str) -> Result<Self, Refusal> {
        ArrayString::from(text).map(Self).map_err(|_| {
            let refusal = Refusal::from(Code::OutOfBounds).because("the name is too long");
            refusal.comparing(text.len() as f64, NAME_BYTES as f64)
        })
    }
}

impl Deref for StateName {
    type Target = str;

    fn deref(&self) -> &str {
        &self.0
    }
}

impl fmt::Display for StateName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self)
    }
}

impl fmt::Debug for StateName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(&self.0, f)
    }
}

/// The value of a typed state. `bool`, `i64`, `f64`, [`StateName`] and [`TagId`] convert into one.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
#[allow(clippy::large_enum_variant, reason = "a box would make reads allocate")]
pub enum StateValue {
    /// Yes or no.
    Bool(bool),
    /// A whole number.
    Integer(i64),
    /// A finite number.
    Float(f64),
    /// Any short text.
    Name(StateName),
    /// A tag, or none.
    Tag(Option<TagId>),
}

abilium_core::conversions! {
    into StateValue:
    bool => Bool,
    i32 => Integer,
    i64 => Integer,
    f64 => Float,
    StateName => Name,
    TagId => Tag,
    Option<TagId> => Tag,
}

impl StateValue {
    /// An integer or a float as a number; `None` for the other types.
    pub fn as_f64(&self) -> Option<f64> {
        match *self {
            Self::Integer(number) => Some(number as f64),
            Self::Float(number) => Some(number),
            _ => None,
        }
    }

    /// Orders two numbers of one type.
    fn compare(&self, other: &Self) -> Option<Ordering> {
        match (self, other) {
            (Self::Integer(a), Self::Integer(b)) => Some(a.cmp(b)),
            (Self::Float(a), Self::Float(b)) => a.partial_cmp(b),
            _ => None,
        }
    }

    fn to_words(self) -> ArrayVec<u64, { 1 + NAME_WORDS }> {
        let mut words = ArrayVec::new();
        words.push(match self {
            Self::Bool(flag) => flag.into(),
            Self::Integer(number) => number as u64,
            Self::Float(number) => number.to_bits(),
            Self::Name(name) => name.len() as u64,
            Self::Tag(tag) => tag.map_or(0, |tag| tag.index() as u64 + 1),
        });
        if let Self::Name(name) = self {
            let word =
                |bytes: &[u8]| bytes.iter().rfold(0, |word, byte| word << 8 | u64::from(*byte));
            words.extend(name.as_bytes().chunks(8).map(word));
        }
        words
    }
}

/// A default or a bound of the content's.
pub fn authored(value: &catalog::StateValue) -> StateValue {
    match value {
        catalog::StateValue::Bool(flag) => StateValue::Bool(*flag),
        catalog::StateValue::Integer(number) => StateValue::Integer(*number),
        catalog::StateValue::Float(number) => StateValue::Float(*number + 0.0),
        catalog::StateValue::Name(name) => {
            StateValue::Name(StateName::new(name).expect("the compiler checked the length"))
        }
        catalog::StateValue::Tag(tag) => StateValue::Tag(*tag),
        _ => unreachable!("there are five types"),
    }
}

/// The states of an entity's profile, in authored order; none without a profile.
pub fn declared<'r>(rules: &'r Rules, row: Row<'_>) -> &'r [State] {
    rules.template_of(row).profile.map_or(&[], |profile| &rules[profile].states)
}

/// The position of a state in the entity's profile.
pub fn position(rules: &Rules, row: Row<'_>, tag: TagId) -> Result<usize, Refusal> {
    let position = declared(rules, row).iter().position(|state| state.tag == tag);
    position.ok_or_else(|| Refusal::from(Code::UnknownState).about(About::Tag(tag)))
}

/// The value of the state at a position.
pub fn value(rules: &Rules, row: Row<'_>, position: usize) -> StateValue {
    stored(rules, row, position)
        .unwrap_or_else(|| authored(&declared(rules, row)[position].default))
}

/// The value of the state at a position, unless it is the default.
pub fn stored(rules: &Rules, row: Row<'_>, position: usize) -> Option<StateValue> {
    let mut words = row.segment(SpillKey::State(position as u16)).iter();
    let first = words.next()?;
    Some(match declared(rules, row)[position].default {
        catalog::StateValue::Bool(_) => StateValue::Bool(first != 0),
        catalog::StateValue::Integer(_) => StateValue::Integer(first as i64),
        catalog::StateValue::Float(_) => StateValue::Float(f64::from_bits(first)),
        catalog::StateValue::Name(_) => {
            let bytes: ArrayVec<u8, NAME_BYTES> =
                words.flat_map(u64::to_le_bytes).take(first as usize).collect();
            let text = str::from_utf8(&bytes).expect("it was written from text");
            StateValue::Name(StateName::new(text).expect("it is within the capacity"))
        }
        _ => StateValue::Tag(first.checked_sub(1).map(|index| rules.id(index as u16))),
    })
}

/// What a state holds when given `value`: of its own type and inside its bounds. A float state
/// takes an integer too.
pub fn admit(rules: &Rules, state: &State, value: StateValue) -> Result<StateValue, Refusal> {
    let value = if let StateValue::Tag(tag) = value {
        StateValue::Tag(tag.map(|it| rules.current(it)))
    } else {
        value
    };
    use {StateValue as Given, catalog::StateValue as Kind};
    let refusal = |code| Refusal::from(code).about(About::Tag(state.tag));
    let mut value = match (&state.default, value) {
        (Kind::Float(_), Given::Integer(number)) => Given::Float(number as f64),
        // Adding zero makes -0 the same as 0.
        (Kind::Float(_), Given::Float(number)) if number.is_finite() => Given::Float(number + 0.0),
        (Kind::Float(_), Given::Float(_)) => return Err(refusal(Code::NotFinite)),
        (Kind::Tag(_), Given::Tag(Some(tag))) if !rules.owns(tag) => {
            return Err(refusal(Code::ForeignId));
        }
        (Kind::Bool(_), Given::Bool(_))
        | (Kind::Integer(_), Given::Integer(_))
        | (Kind::Name(_), Given::Name(_))
        | (Kind::Tag(_), Given::Tag(_)) => value,
        _ => return Err(refusal(Code::WrongType)),
    };
    for (bound, beyond) in [(&state.min, Ordering::Less), (&state.max, Ordering::Greater)] {
        let Some(bound) = bound.as_ref().map(authored) else { continue };
        if value.compare(&bound) != Some(beyond) {
            continue;
        }
        if !state.clamps {
            let [observed, required] = [value, bound].map(|it| it.as_f64().unwrap_or_default());
            return Err(refusal(Code::OutOfBounds).comparing(observed, required));
        }
        value = bound;
    }
    Ok(value)
}

/// Who asked for a change, as its events report it.
#[derive(Clone, Copy, Debug, Default)]
pub struct Asker {
    pub request: Option<RequestId>,
    pub source: Option<Entity>,
}

impl<'s> Transaction<'s> {
    /// Writes a state silently, immutable or not, as initialisation and restores do. Returns
    /// whether the value changed.
    pub fn establish_state(
        &mut self,
        row: RowMut<'s>,
        position: usize,
        given: StateValue,
    ) -> Result<bool, Refusal> {
        let state = &declared(self.rules, *row)[position];
        let new = admit(self.rules, state, given)?;
        if new == value(self.rules, *row, position) {
            return Ok(false);
        }
        let words = if new == authored(&state.default) { ArrayVec::new() } else { new.to_words() };
        self.write.set_segment(row, SpillKey::State(position as u16), &words);
        Ok(true)
    }

    /// Returns every state to its default silently, immutable or not.
    pub fn clear_states(&mut self, row: RowMut<'s>) {
        for position in 0..declared(self.rules, *row).len() {
            self.write.set_segment(row, SpillKey::State(position as u16), &[]);
        }
    }

    /// Writes a state as gameplay does. Returns whether the value changed.
    pub fn set_state(
        &mut self,
        row: RowMut<'s>,
        position: usize,
        given: StateValue,
        Asker { request, source }: Asker,
    ) -> Result<bool, Refusal> {
        let state = &declared(self.rules, *row)[position];
        if state.immutable {
            return Err(Refusal::from(Code::ReadOnly).about(About::Tag(state.tag)));
        }
        let old = value(self.rules, *row, position).as_f64();
        if !self.establish_state(row, position, given)? {
            return Ok(false);
        }
        self.emit(EventKind::StateChanged, *row, |_| {
            Happening::state_changed(state.tag, request, source)
        });
        let Some((old, new)) = old.zip(value(self.rules, *row, position).as_f64()) else {
            return Ok(true);
        };
        // Arriving at a threshold crosses it, so that one at a bound can be heard.
        let is_crossed = |at: &&f64| (old < **at && **at <= new) || (new <= **at && **at < old);
        for threshold in state.thresholds.iter().filter(is_crossed) {
            self.emit(EventKind::ThresholdCrossed, *row, |_| {
                Happening::threshold_crossed(state.tag, *threshold, new > old, request, source)
            });
        }
        Ok(true)
    }

    /// Adds to a numeric state.
    pub fn add_to_state(
        &mut self,
        row: RowMut<'s>,
        position: usize,
        amount: StateValue,
        asker: Asker,
    ) -> Result<bool, Refusal> {
        use StateValue::{Float, Integer};
        let state = &declared(self.rules, *row)[position];
        let refusal = |code| Refusal::from(code).about(About::Tag(state.tag));
        let sum = match (value(self.rules, *row, position), amount) {
            (Integer(held), Integer(amount)) if state.clamps => {
                Integer(held.saturating_add(amount))
            }
            (Integer(held), Integer(amount)) => {
                Integer(held.checked_add(amount).ok_or_else(|| refusal(Code::OutOfBounds))?)
            }
            (Float(held), amount) if let Some(amount) = amount.as_f64() => Float(held + amount),
            _ => return Err(refusal(Code::WrongType)),
        };
        self.set_state(row, position, sum, asker)
    }
}

/// Whether any of the entity's states differs from its default.
pub fn are_any_stored(rules: &Rules, row: Row<'_>) -> bool {
    (0..declared(rules, row).len()).any(|at| !row.segment(SpillKey::State(at as u16)).is_empty())
}
