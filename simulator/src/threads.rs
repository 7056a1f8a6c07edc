//! Having other threads really take part, however little work there is.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use abilium::{RuntimeBuilder, rayon};

static COUNT: OnceLock<usize> = OnceLock::new();

/// Runs every runtime but the twins on so many threads. Only the first call counts.
///
/// # Errors
/// If the build would keep small worlds on one thread, or the threads cannot be started.
pub fn use_threads(count: usize) -> Result<(), String> {
    if count > 1 && !cfg!(fine_grain) {
        return Err(
            "worlds this small stay on one thread, unless RUSTFLAGS has `--cfg fine_grain`".into(),
        );
    }
    COUNT.get_or_init(|| count);
    let helpers = rayon::ThreadPoolBuilder::new().num_threads((count - 1).max(1));
    helpers.build_global().map_err(|error| error.to_string())
}

pub fn are_chosen() -> bool {
    COUNT.get().is_some()
}

pub fn configure(builder: RuntimeBuilder) -> RuntimeBuilder {
    let Some(&count) = COUNT.get() else { return builder };
    builder.host_threads(count, |helpers, help, own| {
        let has_begun = AtomicBool::new(helpers == 0);
        rayon::in_place_scope(|scope| {
            for _ in 0..helpers {
                scope.spawn(|_| {
                    has_begun.store(true, Relaxed);
                    help();
                });
            }
            // Otherwise this thread would be done before another woke.
            while !has_begun.load(Relaxed) {
                std::thread::yield_now();
            }
            own();
        });
    })
}
