//! Why a line of a script did not go through.

use abilium::{Catalog, Refusal, UnknownName};

/// Why a line of a script did not go through.
#[derive(Clone, Debug, PartialEq)]
pub enum Fault {
    /// The line makes no sense, or goes past one of the runner's limits.
    Mistake(String),
    /// The runtime refused the command.
    Refused(Refusal),
    /// An expectation did not hold.
    Mismatch {
        /// What the line asked for.
        expected: String,
        /// What there was.
        actual: String,
    },
}

impl Fault {
    /// A line that makes no sense.
    pub fn mistake(message: impl Into<String>) -> Self {
        Self::Mistake(message.into())
    }

    /// An expectation that did not hold.
    pub fn mismatch(expected: impl ToString, actual: impl ToString) -> Self {
        Self::Mismatch { expected: expected.to_string(), actual: actual.to_string() }
    }

    /// A word that is none of `known`, with the nearest of them as a suggestion.
    pub fn unknown<'k>(noun: &str, word: &str, known: impl IntoIterator<Item = &'k str>) -> Self {
        let lower = word.to_ascii_lowercase();
        let distance = |name: &str| strsim::osa_distance(&lower, &name.to_ascii_lowercase());
        let alike = known.into_iter().filter(|name| name.len().abs_diff(word.len()) <= 3);
        let nearest = alike.map(|name| (distance(name), name)).min();
        Self::Mistake(match nearest.filter(|(distance, _)| distance * 3 <= word.len() + 1) {
            Some((_, meant)) => format!("unknown {noun} `{word}`; did you mean `{meant}`?"),
            None => format!("unknown {noun} `{word}`"),
        })
    }

    /// The fault in words.
    pub fn describe(&self, catalog: &Catalog) -> String {
        match self {
            Self::Mistake(message) => message.clone(),
            Self::Refused(refusal) => format!("refused with {}", catalog.describe(refusal)),
            Self::Mismatch { expected, actual } => format!("expected {expected}, actual {actual}"),
        }
    }
}

impl From<Refusal> for Fault {
    fn from(refusal: Refusal) -> Self {
        Self::Refused(refusal)
    }
}

impl From<UnknownName> for Fault {
    fn from(unknown: UnknownName) -> Self {
        Self::Mistake(unknown.to_string())
    }
}
