//! Where a tool's words go.

use std::fmt::Display;

/// A terminal, or the text of a test's failure.
pub trait Output {
    /// Takes a line of results.
    fn result(&mut self, text: impl Display);

    /// Takes a warning, an error or a remark.
    fn note(&mut self, text: impl Display);

    /// Takes the name of a scenario that passed.
    fn passed(&mut self, name: &str) {
        self.result(format_args!("ok      {name}"));
    }
}
