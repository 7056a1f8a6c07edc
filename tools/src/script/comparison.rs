//! The right-hand side of an expectation.

use super::{Fault, Words, words};

/// What an expectation reads.
#[derive(Clone, Debug)]
pub(super) enum Value {
    Number(f64),
    /// One of a fixed set of words.
    Choice(&'static str, &'static [&'static str]),
    Name(String),
}

impl Value {
    pub fn truth(is_so: bool) -> Self {
        Self::Choice(if is_so { "true" } else { "false" }, &["true", "false"])
    }

    /// Reads the rest of the line, and checks this value against it.
    pub fn check(&self, words: &mut Words<'_>) -> Result<(), Fault> {
        let written = words.rest().strip_prefix(&["="]).unwrap_or(words.rest());
        let (holds, actual) = match self {
            Self::Number(actual) => (compare(*actual, words)?, (actual + 0.0).to_string()),
            Self::Choice(actual, choices) => {
                words.keyword("=")?;
                let is_choice =
                    |word: &&str| choices.iter().any(|it| it.eq_ignore_ascii_case(word));
                let wanted = format!("one of {}", choices.join(", "));
                let expected = words.read(&wanted, |word| Some(word).filter(is_choice))?;
                (expected.eq_ignore_ascii_case(actual), (*actual).to_owned())
            }
            Self::Name(actual) => {
                words.keyword("=")?;
                (words.word("a name")?.eq_ignore_ascii_case(actual), actual.clone())
            }
        };
        words.end()?;
        if holds { Ok(()) } else { Err(Fault::mismatch(written.join(" "), actual)) }
    }
}

fn compare(actual: f64, words: &mut Words<'_>) -> Result<bool, Fault> {
    const SIGNS: [&str; 7] = ["=", "!=", "<", "<=", ">", ">=", "between"];
    let find = |word: &str| SIGNS.into_iter().find(|sign| sign.eq_ignore_ascii_case(word));
    let sign = words.read("`=`, `!=`, `<`, `<=`, `>`, `>=` or `between`", find)?;
    let expected = bound(words)?;
    let is_equal = matches(actual, expected);
    Ok(match sign {
        "=" => {
            let margin = words.clause("within", bound)?;
            is_equal || margin.is_some_and(|margin| at_most((actual - expected).abs(), margin))
        }
        "!=" => !is_equal,
        "<" => actual < expected && !is_equal,
        "<=" => at_most(actual, expected),
        ">" => actual > expected && !is_equal,
        ">=" => actual > expected || is_equal,
        _ => {
            words.keyword("and")?;
            at_most(actual, bound(words)?) && (actual > expected || is_equal)
        }
    })
}

fn bound(words: &mut Words<'_>) -> Result<f64, Fault> {
    words.read("a number", |word| words::number(word).filter(|value| !value.is_nan()))
}

fn at_most(actual: f64, most: f64) -> bool {
    actual < most || matches(actual, most)
}

/// Within 1e-9, relative to the larger of 1 and `expected`. Infinity matches only itself.
fn matches(actual: f64, expected: f64) -> bool {
    actual == expected
        || expected.is_finite() && (actual - expected).abs() <= 1e-9 * expected.abs().max(1.0)
}
