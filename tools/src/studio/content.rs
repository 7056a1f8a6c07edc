//! Patches the world when its pack is saved, and keeps what there is to say about that.

use std::path::PathBuf;
use std::time::Instant;

use abilium::{Catalog, ContentError, Diagnostic};
use serde::Serialize;
use serde_json::{Value, json};

use super::host::Host;
use super::log::Log;
use super::watch::Watcher;

/// Of errors, of warnings and of a patch's notes, each.
const MOST_SHOWN: usize = 50;

#[derive(Serialize)]
struct Problem {
    file: Option<String>,
    line: Option<usize>,
    message: String,
    /// As a compiler would print it, with the fault underlined.
    text: String,
}

fn problems<'d>(diagnostics: impl Iterator<Item = &'d Diagnostic>) -> Vec<Problem> {
    let problem = |it: &Diagnostic| Problem {
        file: it.file().map(str::to_owned),
        line: it.line(),
        message: it.message().to_owned(),
        text: it.to_string(),
    };
    diagnostics.take(MOST_SHOWN).map(problem).collect()
}

/// How the last save went.
#[derive(Default, Serialize)]
struct Verdict {
    errors: Vec<Problem>,
    warnings: Vec<Problem>,
    /// Why content that loads did not fit the running world.
    refusal: Option<String>,
    /// What the patch did to entities.
    notes: Vec<String>,
}

impl Verdict {
    fn of(loaded: &Result<Catalog, ContentError>) -> Self {
        let all = loaded.as_ref().map_or_else(ContentError::diagnostics, Catalog::warnings);
        Self {
            errors: problems(all.iter().filter(|it| it.is_error())),
            warnings: problems(all.iter().filter(|it| !it.is_error())),
            ..Self::default()
        }
    }
}

#[derive(Default)]
pub(super) struct Content {
    watcher: Option<Watcher>,
    verdict: Verdict,
    /// How many saves have reached the world.
    patches: u64,
}

impl Content {
    pub fn watch(pack: PathBuf) -> (Self, Result<Catalog, ContentError>) {
        let (watcher, loaded) = Watcher::load(pack);
        (Self { watcher: Some(watcher), verdict: Verdict::of(&loaded), patches: 0 }, loaded)
    }

    pub fn poll(&mut self, now: Instant, host: &mut Host<'_>, log: &mut Log) {
        let Some(loaded) = self.watcher.as_mut().and_then(|it| it.poll(now)) else { return };
        self.verdict = Verdict::of(&loaded);
        let Ok(catalog) = loaded else { return };
        match host.patch(catalog, log) {
            Ok(report) => {
                let notes = report.adjustments().iter().chain(report.notices());
                self.verdict.notes = notes.take(MOST_SHOWN).map(ToString::to_string).collect();
                self.patches += 1;
            }
            Err(refusal) => self.verdict.refusal = Some(refusal),
        }
    }

    /// A new battle has begun with the last content that loaded.
    pub fn restarted(&mut self) {
        self.patches += u64::from(self.verdict.refusal.take().is_some());
        self.verdict.notes.clear();
    }

    pub fn report(&self) -> Value {
        let pack = self.watcher.as_ref().map(|it| it.pack().to_string_lossy());
        json!({ "pack": pack, "patches": self.patches, "verdict": self.verdict })
    }
}
