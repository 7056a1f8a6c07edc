use super::Effect;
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
