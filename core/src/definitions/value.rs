use super::{DamagePart, Effect, Listed};
use crate::Time;

/// A number or a formula; for a typed state, also a boolean or text.
///
/// It converts from numbers, strings, booleans and [`Time`]. A key that needs a constant accepts a
/// formula that has one value, such as `"1/60"`.
#[derive(Clone, Debug, PartialEq)]
pub struct Value(pub(crate) Literal);

/// A [`Value`] as it was written.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Literal {
    Bool(bool),
    Integer(i64),
    Float(f64),
    Text(String),
}

/// What a persistent effect does every period. It converts from an instant effect or its name.
#[derive(Clone, Debug, PartialEq)]
pub struct Pulse(pub(crate) PulseForm);

/// A [`Pulse`] as it was written.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum PulseForm {
    Named(String),
    Inline(Box<Effect>),
}

/// What an effect deals. It converts from whatever a [`Value`] does, or is [in parts](Self::parts).
#[derive(Clone, Debug, PartialEq)]
pub struct DamageAmount(pub(crate) DamageForm);

/// A [`DamageAmount`] as it was written.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum DamageForm {
    Whole(Value),
    Parts(Vec<DamagePart>),
}

impl DamageAmount {
    /// One hit of up to 8 parts, each with a type and tags of its own.
    pub fn parts(parts: impl IntoIterator<Item = DamagePart>) -> Self {
        Self(DamageForm::Parts(parts.into_iter().collect()))
    }
}

impl<T: Into<Value>> From<T> for DamageAmount {
    fn from(amount: T) -> Self {
        Self(DamageForm::Whole(amount.into()))
    }
}

/// What a reaction applies. It converts from an effect's name or one [`Listed`], or is [a list](Self::of).
#[derive(Clone, Debug, PartialEq)]
pub struct EffectList {
    pub(crate) entries: Vec<Listed>,
    /// Whether it was written in brackets.
    pub(crate) is_list: bool,
}

impl EffectList {
    /// Up to 8 entries, which are applied in order.
    pub fn of(entries: impl IntoIterator<Item = impl Into<Listed>>) -> Self {
        Self { entries: entries.into_iter().map(Into::into).collect(), is_list: true }
    }
}

impl From<Listed> for EffectList {
    fn from(entry: Listed) -> Self {
        Self { entries: vec![entry], is_list: false }
    }
}

impl<T: Into<String>> From<T> for EffectList {
    fn from(effect: T) -> Self {
        Listed::new(effect).into()
    }
}

/// What a modifier's magnitude follows. `true` converts into one that follows attributes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Liveness {
    pub(crate) attributes: bool,
    pub(crate) tags_and_stacks: bool,
}

impl Liveness {
    /// The holder's attributes, tags and stacks.
    pub const ALL: Self = Self { attributes: true, tags_and_stacks: true };
}

impl<T: Into<bool>> From<T> for Liveness {
    fn from(is_live: T) -> Self {
        Self { attributes: is_live.into(), tags_and_stacks: false }
    }
}

macro_rules! conversions {
    ($($from:ty => $to:ident($variant:path),)*) => {$(
        impl From<$from> for $to {
            fn from(value: $from) -> Self {
                Self($variant(value.into()))
            }
        }
    )*};
}

conversions! {
    bool => Value(Literal::Bool),
    i32 => Value(Literal::Integer),
    u32 => Value(Literal::Integer),
    i64 => Value(Literal::Integer),
    f32 => Value(Literal::Float),
    f64 => Value(Literal::Float),
    &str => Value(Literal::Text),
    String => Value(Literal::Text),
    &str => Pulse(PulseForm::Named),
    String => Pulse(PulseForm::Named),
    Effect => Pulse(PulseForm::Inline),
}

impl From<Time> for Value {
    fn from(time: Time) -> Self {
        time.seconds().into()
    }
}

impl Value {
    /// Whether this is `inf`, with or without quotes.
    pub(crate) fn is_infinity(&self) -> bool {
        match &self.0 {
            Literal::Float(number) => *number == f64::INFINITY,
            Literal::Text(text) => {
                let word = text.trim().trim_start_matches('+');
                word.eq_ignore_ascii_case("inf") || word.eq_ignore_ascii_case("infinity")
            }
            Literal::Bool(_) | Literal::Integer(_) => false,
        }
    }
}
