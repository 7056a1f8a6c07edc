//! Runs the scenarios of content files, for `abilium test` and for a game's tests.

use std::path::{Path, PathBuf};
use std::{fs, io};

use abilium::{Catalog, Scenario};

use crate::output::Output;
use crate::pack;
use crate::script::{self, Options, Remark};

/// Which scenarios to run, and how.
#[derive(Default)]
pub struct Suite {
    /// Content files, and folders of them.
    pub paths: Vec<PathBuf>,
    /// What every script runs on. With none, each file is a pack of its own.
    pub catalog: Option<Catalog>,
    /// Text that a scenario's name must contain, in any case.
    pub filter: String,
    pub options: Options,
}

/// A path or a file that cannot be read counts as one failure.
#[derive(Default)]
pub struct Tally {
    pub passed: usize,
    pub failed: usize,
}

impl Suite {
    /// Runs every scenario, and ends with `N passed, M failed`.
    pub fn run(&self, output: &mut impl Output) -> Tally {
        let mut tally = Tally::default();
        for path in &self.paths {
            match files_at(path) {
                Ok(files) => files.iter().for_each(|file| self.run_file(file, &mut tally, output)),
                Err(error) => {
                    output.note(format_args!("error: {}: {error}", path.display()));
                    tally.failed += 1;
                }
            }
        }
        let Tally { passed, failed } = tally;
        if passed + failed == 0 {
            output.note("warning: found no scenarios to run");
        }
        output.result(format_args!("{passed} passed, {failed} failed"));
        tally
    }

    fn run_file(&self, path: &Path, tally: &mut Tally, output: &mut impl Output) {
        let loaded =
            self.catalog.clone().or_else(|| pack::load(path, output)).and_then(|catalog| {
                Some((catalog, Scenario::load(path).inspect_err(|error| output.note(error)).ok()?))
            });
        let file = path.display();
        let Some((catalog, mut scenarios)) = loaded else {
            output.result(format_args!("FAILED  {file}: it does not load"));
            tally.failed += 1;
            return;
        };
        let filter = self.filter.to_lowercase();
        scenarios.retain(|scenario| scenario.name().to_lowercase().contains(&filter));
        if !scenarios.is_empty() && self.options.extensions.is_none() {
            pack::warn_of_stand_ins(path, &catalog, output);
        }
        let options = Options { folder: path.parent().map(Path::to_owned), ..self.options.clone() };
        for scenario in scenarios {
            let (name, verdict) =
                (scenario.name(), script::run(&catalog, scenario.lines(), &options));
            for Remark { line, message, .. } in verdict.warnings {
                output.note(format_args!("warning: {file}:{line}: {message}"));
            }
            if let Some(Remark { line, text, message }) = verdict.failure {
                output.result(format_args!(
                    "FAILED  {name}\n        {file}:{line}: {text}\n        {message}"
                ));
                if !verdict.last_events.is_empty() {
                    output.result("        the last events:");
                    verdict
                        .last_events
                        .iter()
                        .for_each(|line| output.result(format_args!("          {line}")));
                }
                tally.failed += 1;
            } else {
                output.passed(name);
                tally.passed += 1;
            }
        }
    }
}

fn files_at(path: &Path) -> io::Result<Vec<PathBuf>> {
    if !path.is_dir() {
        return Ok(vec![path.to_owned()]);
    }
    let entries = fs::read_dir(path)?.map(|entry| entry.map(|entry| entry.path()));
    let mut files = entries.collect::<io::Result<Vec<_>>>()?;
    files.retain(|file| {
        let is_hidden = file.file_name().is_some_and(|it| it.as_encoded_bytes().starts_with(b"."));
        let is_toml = file.extension().is_some_and(|it| it.eq_ignore_ascii_case("toml"));
        is_toml && !is_hidden && !file.is_dir()
    });
    files.sort();
    if files.is_empty() { Err(io::Error::other("the folder has no .toml file")) } else { Ok(files) }
}
