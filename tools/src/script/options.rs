//! How scripts are run, and how far they may go.

use std::sync::Arc;
use std::time::{Duration, Instant};

use abilium::RuntimeBuilder;
use abilium::rayon::ThreadPool;

use super::Fault;

/// How scripts are run. A script is untrusted, so each of its costs has a limit.
#[derive(Clone)]
pub struct Options {
    /// Registers the game's extensions. With none, each gets a stand-in that allows everything.
    pub extensions: Option<Arc<dyn Fn(RuntimeBuilder) -> RuntimeBuilder + Send + Sync>>,
    /// The pool for timed work. With none, everything runs on the calling thread.
    pub pool: Option<Arc<ThreadPool>>,
    /// The most steps and repeated commands in one script.
    pub max_steps: u64,
    /// The most entity names in one script.
    pub max_entities: usize,
    /// The most real time that one script may take.
    pub timeout: Duration,
    /// Where the files that `patch` names are looked for. Without one, a script reads no file.
    pub folder: Option<std::path::PathBuf>,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            extensions: None,
            pool: None,
            max_steps: 1_000_000,
            max_entities: 10_000,
            timeout: Duration::from_secs(60),
            folder: None,
        }
    }
}

/// What a script has used of its limits.
#[derive(Debug)]
pub(super) struct Allowance {
    max_steps: u64,
    steps: u64,
    timeout: Duration,
    began: Instant,
}

impl Allowance {
    pub fn new(options: &Options) -> Self {
        let Options { max_steps, timeout, .. } = *options;
        Self { max_steps, steps: 0, timeout, began: Instant::now() }
    }

    /// Books steps before any of them runs.
    pub fn book(&mut self, steps: u64) -> Result<(), Fault> {
        if steps > self.max_steps - self.steps {
            return Err(Fault::mistake(format!(
                "{steps} more would pass the limit of {} steps and repeats in one script",
                self.max_steps
            )));
        }
        self.steps += steps;
        Ok(())
    }

    pub fn check_clock(&self) -> Result<(), Fault> {
        if self.began.elapsed() <= self.timeout {
            return Ok(());
        }
        let seconds = self.timeout.as_secs_f64();
        Err(Fault::mistake(format!("the script ran past its limit of {seconds} s of real time")))
    }
}
