//! `abilium test`: runs the scenarios of content files.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;
use std::{fs, io};

use abilium::Scenario;
use abilium::rayon::ThreadPoolBuilder;

use crate::script::{self, Options, Remark};
use crate::{Status, Streams, pack};

/// The arguments of `abilium test`.
#[derive(Debug, clap::Args)]
pub struct Args {
    /// Content files, each a pack of its own. A folder means every .toml file in it
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Threads for timed work; results are the same on any number
    #[arg(long, value_name = "T", default_value_t = 1, value_parser = clap::value_parser!(u16).range(1..=1024))]
    threads: u16,
    /// Run only the scenarios whose names contain this text
    #[arg(long, value_name = "TEXT")]
    filter: Option<String>,
    /// Fail a scenario that takes more real time than this
    #[arg(long, value_name = "SECONDS", default_value_t = 60, value_parser = clap::value_parser!(u64).range(1..))]
    timeout: u64,
}

struct Run<'a> {
    options: Options,
    filter: String,
    streams: &'a mut Streams,
    passed: usize,
    failed: usize,
}

/// Runs every scenario, and ends with `N passed, M failed`.
pub fn run(args: &Args, streams: &mut Streams) -> Status {
    let pool = match ThreadPoolBuilder::new().num_threads(args.threads.into()).build() {
        Ok(pool) => Some(Arc::new(pool)),
        Err(error) => return streams.error(format_args!("cannot start the threads: {error}")),
    };
    let options =
        Options { pool, timeout: Duration::from_secs(args.timeout), ..Options::default() };
    let filter = args.filter.as_deref().unwrap_or_default().to_lowercase();
    let mut run = Run { options, filter, streams, passed: 0, failed: 0 };
    for path in &args.paths {
        match files_at(path) {
            Ok(files) => files.iter().for_each(|file| run.file(file)),
            Err(error) => {
                run.streams.error(format_args!("{}: {error}", path.display()));
                run.failed += 1;
            }
        }
    }
    let Run { passed, failed, .. } = run;
    if passed + failed == 0 {
        streams.note("warning: found no scenarios to run");
    }
    streams.result(format_args!("{passed} passed, {failed} failed"));
    if failed == 0 { Status::Success } else { Status::Failure }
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

impl Run<'_> {
    fn file(&mut self, path: &Path) {
        let loaded = pack::load(path, self.streams).and_then(|catalog| {
            let scenarios = Scenario::load(path).inspect_err(|error| self.streams.note(error));
            Some((catalog, scenarios.ok()?))
        });
        let Some((catalog, mut scenarios)) = loaded else {
            self.streams.result(format_args!("FAILED  {}: it does not load", path.display()));
            self.failed += 1;
            return;
        };
        scenarios.retain(|scenario| scenario.name().to_lowercase().contains(&self.filter));
        if !scenarios.is_empty() {
            pack::warn_of_stand_ins(path, &catalog, self.streams);
        }
        for scenario in scenarios {
            let verdict = script::run(&catalog, scenario.lines(), &self.options);
            self.report(path, scenario.name(), verdict);
        }
    }

    fn report(&mut self, path: &Path, name: &str, verdict: script::Verdict) {
        let path = path.display();
        for Remark { line, message, .. } in verdict.warnings {
            self.streams.note(format_args!("warning: {path}:{line}: {message}"));
        }
        if let Some(Remark { line, text, message }) = verdict.failure {
            self.streams.result(format_args!(
                "FAILED  {name}\n        {path}:{line}: {text}\n        {message}"
            ));
            self.failed += 1;
        } else {
            self.streams.result(format_args!("ok      {name}"));
            self.passed += 1;
        }
    }
}
