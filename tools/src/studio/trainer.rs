//! Runs the training dummy on a thread of its own, so that the map goes on meanwhile.

use std::thread::{self, JoinHandle};

use abilium::Catalog;
use serde_json::{Value, json};

use crate::dummy::{self, Outcome, Setup};

/// One run at a time, and the dummy's own limits bound each.
#[derive(Default)]
pub(super) struct Trainer {
    running: Option<JoinHandle<Result<Outcome, String>>>,
    /// The latest request that came during a run. It replaces any before it.
    waiting: Option<(Catalog, Setup)>,
    result: Option<Result<Outcome, String>>,
    runs: u64,
}

impl Trainer {
    pub fn ask(&mut self, catalog: Catalog, setup: Setup) {
        self.waiting = Some((catalog, setup));
        self.poll();
    }

    fn poll(&mut self) {
        if let Some(ended) = self.running.take_if(|it| it.is_finished()) {
            self.end(ended.join().unwrap_or_else(|_| Err("the run has crashed".to_owned())));
        }
        if let Some((catalog, setup)) = self.waiting.take_if(|_| self.running.is_none()) {
            let run = move || dummy::run(&catalog, &setup).map_err(|error| error.to_string());
            match thread::Builder::new().name("abilium dummy".to_owned()).spawn(run) {
                Ok(running) => self.running = Some(running),
                Err(error) => self.end(Err(format!("cannot start a thread: {error}"))),
            }
        }
    }

    fn end(&mut self, result: Result<Outcome, String>) {
        self.result = Some(result);
        self.runs += 1;
    }

    pub fn report(&mut self) -> Value {
        self.poll();
        json!({ "is_running": self.running.is_some(), "runs": self.runs, "result": self.result })
    }
}
