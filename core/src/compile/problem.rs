//! What is wrong with definitions, and where in them.

use std::fmt;
use std::ops::Range;

/// One step from a table or a list to something inside it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Step<'d> {
    Key(&'static str),
    Item(usize),
    /// The position and the name of an entry in a table of names.
    Entry(usize, &'d str),
}

/// A place within the definitions.
#[derive(Clone, Copy, Debug)]
pub struct At<'d> {
    steps: [Step<'d>; 8],
    depth: usize,
    /// The key or the entry's name is meant, not its value.
    pub on_name: bool,
}

impl<'d> At<'d> {
    pub const ROOT: Self = Self { steps: [Step::Item(0); 8], depth: 0, on_name: false };

    pub fn steps(&self) -> &[Step<'d>] {
        &self.steps[..self.depth]
    }

    pub fn key(self, key: &'static str) -> Self {
        self.then(Step::Key(key))
    }

    pub fn item(self, index: usize) -> Self {
        self.then(Step::Item(index))
    }

    pub fn entry(self, index: usize, name: &'d str) -> Self {
        self.then(Step::Entry(index, name))
    }

    pub fn name(self) -> Self {
        Self { on_name: true, ..self }
    }

    /// The innermost key, for messages.
    pub fn last_key(&self) -> &'static str {
        let key = |step: &Step| if let Step::Key(key) = *step { Some(key) } else { None };
        self.steps().iter().rev().find_map(key).unwrap_or("")
    }

    fn then(mut self, step: Step<'d>) -> Self {
        if let Some(free) = self.steps.get_mut(self.depth) {
            *free = step;
            self.depth += 1;
        }
        Self { on_name: false, ..self }
    }
}

impl fmt::Display for At<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (depth, step) in self.steps().iter().enumerate() {
            match step {
                Step::Key(key) if depth == 0 => f.write_str(key)?,
                Step::Key(key) => write!(f, ".{key}")?,
                Step::Item(index) => write!(f, "[{index}]")?,
                Step::Entry(_, name) => write!(f, ".{}", brief(name))?,
            }
        }
        Ok(())
    }
}

/// An error or a warning.
#[derive(Clone, Debug)]
pub struct Problem<'d> {
    pub is_error: bool,
    pub message: String,
    /// The name that was probably meant.
    pub suggestion: Option<String>,
    pub at: At<'d>,
    /// The bytes of the string at that place, such as one name in a formula.
    pub within: Option<Range<usize>>,
    /// Where a name that is defined twice was defined first.
    pub first: Option<Box<At<'d>>>,
}

impl<'d> Problem<'d> {
    pub(super) fn suggest(&mut self, suggestion: Option<String>) -> &mut Self {
        self.suggestion = suggestion;
        self
    }

    pub(super) fn within(&mut self, bytes: Option<Range<usize>>) -> &mut Self {
        self.within = bytes;
        self
    }

    pub(super) fn first_at(&mut self, first: At<'d>) {
        self.first = Some(Box::new(first));
    }
}

/// Authored text made fit for a message: short, and with no control characters.
pub fn brief(text: &str) -> String {
    const LONGEST: usize = 80;
    let mut shown = String::new();
    for (count, letter) in text.chars().enumerate() {
        match letter {
            _ if count == LONGEST => return shown + "…",
            _ if letter.is_control() => shown.extend(letter.escape_default()),
            _ => shown.push(letter),
        }
    }
    shown
}
