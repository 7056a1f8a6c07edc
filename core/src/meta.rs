use std::collections::BTreeMap;

/// The host's own data on a definition, such as an icon or a sound. It is never hashed or saved.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Meta {
    /// `true` or `false`.
    Bool(bool),
    /// A whole number.
    Integer(i64),
    /// Any other number.
    Float(f64),
    /// A string, or a date as it was written.
    Text(String),
    /// An array.
    List(Vec<Meta>),
    /// A table.
    Table(BTreeMap<String, Meta>),
}

impl Meta {
    /// The value under `key`, if this is a table that has it.
    pub fn get(&self, key: &str) -> Option<&Meta> {
        match self {
            Self::Table(table) => table.get(key),
            _ => None,
        }
    }

    /// The text, if this is text.
    pub fn as_str(&self) -> Option<&str> {
        match self {
            Self::Text(text) => Some(text),
            _ => None,
        }
    }

    /// The number, if this is an integer or a float.
    pub fn as_f64(&self) -> Option<f64> {
        match *self {
            Self::Integer(number) => Some(number as f64),
            Self::Float(number) => Some(number),
            _ => None,
        }
    }
}

crate::conversions! {
    into Meta:
    bool => Bool,
    i32 => Integer,
    i64 => Integer,
    f64 => Float,
    &str => Text,
    String => Text,
}
