//! Sharing independent pieces of work out among threads.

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
}

impl Threads {
    /// Calls `work` for each pair, in any order.
    pub fn for_each<A: Send, B: Send>(
        &self,
        a: &mut [A],
        b: &mut [B],
        work: impl Fn(&mut A, &mut B) + Sync,
    ) {
        let pairs = a.iter_mut().zip(b);
        #[cfg(feature = "parallel")]
        if pairs.len() > 1 && !matches!(self, Self::One) {
            let most = pairs.len();
            let pairs = std::sync::Mutex::new(pairs);
            let next = || pairs.lock().unwrap_or_else(std::sync::PoisonError::into_inner).next();
            return self.run_side_by_side(most, &|| {
                std::iter::from_fn(next).for_each(|(a, b)| work(a, b));
            });
        }
        pairs.for_each(|(a, b)| work(a, b));
    }

    /// Runs `job` on as many threads as the pool has, up to `most`. This thread is one of them,
    /// because waking a thread takes as long as a good share of the work.
    #[cfg(feature = "parallel")]
    fn run_side_by_side<'j>(&self, most: usize, job: &'j (dyn Fn() + Sync)) {
        let share = |scope: &rayon::Scope<'j>, threads: usize| {
            (1..threads.min(most)).for_each(|_| scope.spawn(move |_| job()));
            job();
        };
        match self {
            Self::Pool(pool) => pool.in_place_scope(|it| share(it, pool.current_num_threads())),
            _ => rayon::in_place_scope(|it| share(it, rayon::current_num_threads())),
        }
    }
}
