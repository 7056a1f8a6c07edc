//! A runtime's own worker threads.

use std::num::NonZero;
use std::sync::Arc;
use std::thread::{self, JoinHandle};

use abilium::RuntimeBuilder;
use abilium::rayon::ThreadPoolBuilder;

use crate::failure::{Failure, Fallible};
use crate::status::ABILIUM_SYSTEM_ERROR;

const MOST: usize = 1024;

/// How many threads `AbiliumRuntimeDef::threads` asks for.
pub(crate) fn count(threads: u32) -> Fallible<usize> {
    match threads as usize {
        0 => Ok(thread::available_parallelism().map_or(1, NonZero::get)),
        count @ 1..=MOST => Ok(count),
        _ => Err(Failure::invalid(format!("`threads` must be at most {MOST}"))),
    }
}

/// Waits for the threads when dropped, so that none runs on in a library that has been unloaded.
/// They stop when their pool is dropped, which must come first.
#[derive(Default)]
pub(crate) struct Workers(Vec<JoinHandle<()>>);

impl Workers {
    /// Gives the builder `count` threads.
    pub fn start(&mut self, builder: RuntimeBuilder, count: usize) -> Fallible<RuntimeBuilder> {
        if count == 1 {
            return Ok(builder.single_threaded());
        }
        let pool = ThreadPoolBuilder::new().num_threads(count).spawn_handler(|worker| {
            let name = format!("abilium-{}", worker.index());
            self.0.push(thread::Builder::new().name(name).spawn(|| worker.run())?);
            Ok(())
        });
        let pool = pool.build().map_err(|error| Failure::new(ABILIUM_SYSTEM_ERROR, error))?;
        Ok(builder.thread_pool(Arc::new(pool)))
    }
}

impl Drop for Workers {
    fn drop(&mut self) {
        self.0.drain(..).for_each(|worker| _ = worker.join());
    }
}
