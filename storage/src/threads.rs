//! Sharing independent pieces of work out among threads.

use crate::machine::DefaultFloats;

/// A number of rows that is worth handing to a thread. With `--cfg fine_grain` it is tiny, so that the simulator's
/// small worlds are shared out too.
pub const fn grain(rows: usize) -> usize {
    if cfg!(fine_grain) { 2 } else { rows }
}

/// Where parallel work runs.
#[derive(Clone, Default)]
pub enum Threads {
    /// On rayon's current pool, or on this thread without the `parallel` feature.
    #[default]
    Ambient,
    /// On this thread alone.
    One,
    #[cfg(feature = "parallel")]
    Pool(std::sync::Arc<rayon::ThreadPool>),
    /// On up to this many threads, this one included, of the host's own task system.
    #[cfg(feature = "parallel")]
    Host(usize, std::sync::Arc<HostTasks>),
}

/// Has up to this many other threads call the first function, calls the second itself, and then waits
/// for those others.
#[cfg(feature = "parallel")]
type HostTasks = dyn Fn(usize, &(dyn Fn() + Sync), &mut dyn FnMut()) + Send + Sync;

impl Threads {
    /// These, unless so few rows are done sooner than a thread wakes.
    pub fn for_rows(&self, rows: usize) -> &Self {
        if rows < grain(512) { &Self::One } else { self }
    }

    /// Calls `work` for each pair, in any order.
    pub fn for_each<A: Send, B: Send>(
        &self,
        a: &mut [A],
        b: &mut [B],
        work: impl Fn(&mut A, &mut B) + Sync,
    ) {
        self.for_each_after(|| {}, (a, b), work);
    }

    /// As [`for_each`](Self::for_each). This thread does `first` while the others begin.
    pub fn for_each_after<A: Send, B: Send>(
        &self,
        first: impl FnOnce(),
        (a, b): (&mut [A], &mut [B]),
        work: impl Fn(&mut A, &mut B) + Sync,
    ) {
        let (pairs, _floats) = (a.iter_mut().zip(b), DefaultFloats::set());
        #[cfg(feature = "parallel")]
        if pairs.len() > 1 && !matches!(self, Self::One) {
            let most = pairs.len();
            let pairs = std::sync::Mutex::new(pairs);
            let next = || pairs.lock().unwrap_or_else(std::sync::PoisonError::into_inner).next();
            return helpers::run(self, most, first, &|| {
                std::iter::from_fn(next).for_each(|(a, b)| work(a, b));
            });
        }
        first();
        pairs.for_each(|(a, b)| work(a, b));
    }
}

#[cfg(feature = "parallel")]
mod helpers {
    use std::any::Any;
    use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
    use std::sync::{Arc, Mutex, PoisonError, RwLock};

    use super::Threads;
    use crate::machine::DefaultFloats;

    type Job<'j> = &'j (dyn Fn() + Sync);

    /// A job that helpers may join until it is withdrawn.
    struct Offer {
        job: RwLock<Option<Job<'static>>>,
        panic: Mutex<Option<Box<dyn Any + Send>>>,
    }

    impl Offer {
        fn join(&self) {
            let (job, _floats) =
                (self.job.read().unwrap_or_else(PoisonError::into_inner), DefaultFloats::set());
            if let Some(Err(panic)) = job.map(|job| catch_unwind(AssertUnwindSafe(job))) {
                *self.panic.lock().unwrap_or_else(PoisonError::into_inner) = Some(panic);
            }
        }
    }

    /// Withdraws the offer, which waits for those who have joined.
    struct Withdrawal<'o>(&'o Offer);

    impl Drop for Withdrawal<'_> {
        fn drop(&mut self) {
            *self.0.job.write().unwrap_or_else(PoisonError::into_inner) = None;
        }
    }

    /// Runs `first` and `job` on this thread, and `job` on those of the pool that come in time, up to `most` in all.
    /// A rayon scope would wait for the latecomers too, however busy the pool is.
    pub fn run(threads: &Threads, most: usize, first: impl FnOnce(), job: Job<'_>) {
        // SAFETY: it is called only under the lock, and is withdrawn before this returns or unwinds.
        let lent = unsafe { std::mem::transmute::<Job<'_>, Job<'static>>(job) };
        let offer = Arc::new(Offer { job: RwLock::new(Some(lent)), panic: Mutex::new(None) });
        let withdrawal = Withdrawal(&offer);
        let mut first = Some(first);
        let mut own = || {
            first.take().into_iter().for_each(|first| first());
            job();
        };
        if let Threads::Host(count, tasks) = threads {
            tasks(most.min(*count) - 1, &|| offer.join(), &mut own);
        } else {
            let pool = if let Threads::Pool(pool) = threads { Some(&**pool) } else { None };
            let count = pool.map_or_else(rayon::current_num_threads, |it| it.current_num_threads());
            for offer in (1..count.min(most)).map(|_| offer.clone()) {
                match pool {
                    Some(pool) => pool.spawn(move || offer.join()),
                    None => rayon::spawn(move || offer.join()),
                }
            }
            own();
        }
        drop(withdrawal);
        if let Some(panic) = offer.panic.lock().unwrap_or_else(PoisonError::into_inner).take() {
            resume_unwind(panic);
        }
    }
}
