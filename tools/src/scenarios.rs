//! The crate's stable interface.

use std::fmt::{self, Display};
use std::path::Path;
use std::sync::Arc;

use abilium::{Catalog, RuntimeBuilder};

use crate::output::Output;
use crate::suite::Suite;

/// The scenarios of content files, to run from a test as `abilium test` would.
///
/// ```
/// abilium_tools::Scenarios::at("tests/content/mage.toml").run().unwrap();
/// ```
#[must_use = "nothing runs until `run` is called"]
pub struct Scenarios(Suite);

impl Scenarios {
    /// The scenarios of a file, or of every `.toml` file directly in a folder, but not those of their
    /// includes. Each file is a pack of its own, unless a [`catalog`](Self::catalog) is given.
    pub fn at(path: impl AsRef<Path>) -> Self {
        Self(Suite { paths: vec![path.as_ref().to_owned()], ..Suite::default() })
    }

    /// Runs them on this catalog, and reads only the scripts from the files.
    pub fn catalog(mut self, catalog: Catalog) -> Self {
        self.0.catalog = Some(catalog);
        self
    }

    /// Runs them with the game's policies, conditions and plans, in place of stand-ins that allow
    /// everything. `register` must add all that the content names.
    ///
    /// It is called for each runtime that a script builds. The script then sets the seed, the start
    /// time and the threads.
    pub fn extensions(
        mut self,
        register: impl Fn(RuntimeBuilder) -> RuntimeBuilder + Send + Sync + 'static,
    ) -> Self {
        self.0.options.extensions = Some(Arc::new(register));
        self
    }

    /// Runs every scenario, even after one has failed. It prints nothing.
    ///
    /// # Errors
    /// If a scenario fails, a file does not load, or there is no scenario to run.
    pub fn run(self) -> Result<(), Failure> {
        let mut transcript = Transcript(Vec::new());
        let tally = self.0.run(&mut transcript);
        if tally.failed == 0 && tally.passed > 0 {
            Ok(())
        } else {
            Err(Failure(transcript.0.join("\n")))
        }
    }
}

impl fmt::Debug for Scenarios {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Scenarios").field("paths", &self.0.paths).finish_non_exhaustive()
    }
}

/// Each failed scenario with its file, its line and what was expected, and any warnings. The text is
/// for people, and its wording may change.
#[derive(thiserror::Error)]
#[error("{0}")]
pub struct Failure(String);

/// `unwrap` and `?` show this, after words of their own on the same line.
impl fmt::Debug for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "\n{self}")
    }
}

struct Transcript(Vec<String>);

impl Output for Transcript {
    fn result(&mut self, text: impl Display) {
        self.0.push(text.to_string());
    }

    fn note(&mut self, text: impl Display) {
        self.result(text);
    }

    fn passed(&mut self, _: &str) {}
}
