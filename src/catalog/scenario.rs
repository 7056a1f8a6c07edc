use std::path::Path;

use abilium_content::{Disk, Script};
use abilium_core::diagnostic::Diagnostic;

use super::ContentError;

/// A test script from a content file's `[scenarios]` table, which loading a catalog ignores.
/// It is for the command line, and no part of the public interface.
#[doc(hidden)]
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Scenario(Script);

impl Scenario {
    /// The scenarios of one file, not those of its includes, in the order written.
    pub fn load(path: impl AsRef<Path>) -> Result<Vec<Self>, ContentError> {
        Self::wrap(abilium_content::scripts(path.as_ref(), &mut Disk))
    }

    /// The scenarios in TOML text, in the order written.
    pub fn from_toml(text: &str) -> Result<Vec<Self>, ContentError> {
        Self::wrap(abilium_content::scripts_in_text(text))
    }

    fn wrap(scripts: Result<Vec<Script>, Vec<Diagnostic>>) -> Result<Vec<Self>, ContentError> {
        Ok(scripts.map_err(ContentError::new)?.into_iter().map(Self).collect())
    }

    /// Its key in the table.
    pub fn name(&self) -> &str {
        &self.0.name
    }

    /// The line of the file on which it is named, from 1.
    pub fn line(&self) -> usize {
        self.0.line
    }

    /// Each line of the script, blank ones and comments too, with its line number in the file.
    pub fn lines(&self) -> impl ExactSizeIterator<Item = (usize, &str)> {
        self.0.lines.iter().map(|(number, text)| (*number, text.as_str()))
    }
}
