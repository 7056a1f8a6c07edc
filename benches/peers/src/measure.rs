//! Times the sides of one workload in turn and checks their work.

use crate::common::side::{Side, Tally};
use crate::common::timing::{median, time_ns};
use crate::common::workloads::{FRAMES_PER_SAMPLE, Scene, Workload};

/// One side's result.
#[derive(Debug)]
pub struct Timing {
    /// The side's name.
    pub side: &'static str,
    /// The median time of one frame or one call.
    pub median_ns: f64,
}

/// The first entity on which a side did not do the workload's work.
#[derive(Debug, thiserror::Error)]
#[error("{side} left entity {entity} with {found:?}, but the workload gives {expected:?}")]
pub struct WrongWork {
    side: &'static str,
    entity: usize,
    found: Tally,
    expected: Tally,
}

/// Runs one warm-up and `samples` timed samples on each side, and returns timings in side order.
pub fn measure(
    workload: Workload,
    scene: &Scene,
    sides: &mut [Box<dyn Side>],
    samples: u32,
) -> Result<Vec<Timing>, WrongWork> {
    for side in sides.iter_mut() {
        sample_ns(side.as_mut());
    }
    check(sides, &scene.expected(workload, 1))?;

    // Taking turns spreads any slow spell of the machine over all sides.
    let mut times_ns = vec![Vec::new(); sides.len()];
    for _ in 0..samples {
        for (side, times_ns) in sides.iter_mut().zip(&mut times_ns) {
            times_ns.push(sample_ns(side.as_mut()));
        }
    }
    check(sides, &scene.expected(workload, 1 + samples))?;

    let units_per_sample =
        if workload.is_per_frame() { f64::from(FRAMES_PER_SAMPLE) } else { scene.entities as f64 };
    let timings = sides.iter().zip(times_ns).map(|(side, times_ns)| Timing {
        side: side.name(),
        median_ns: median(times_ns) / units_per_sample,
    });
    Ok(timings.collect())
}

fn sample_ns(side: &mut dyn Side) -> f64 {
    side.reset();
    time_ns(|| side.run()).0
}

fn check(sides: &[Box<dyn Side>], expected: &[Tally]) -> Result<(), WrongWork> {
    for side in sides {
        for (entity, &expected) in expected.iter().enumerate() {
            let found = side.tally(entity);
            if found != expected {
                return Err(WrongWork { side: side.name(), entity, found, expected });
            }
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::common::workloads::MAX_SAMPLES;
    use crate::lineup;

    /// Does the warm-up and nothing after it.
    struct Quitter {
        honest: Box<dyn Side>,
        has_run: bool,
    }

    impl Side for Quitter {
        fn name(&self) -> &'static str {
            "quitter"
        }

        fn reset(&mut self) {
            self.honest.reset();
        }

        fn run(&mut self) {
            if !std::mem::replace(&mut self.has_run, true) {
                self.honest.run();
            }
        }

        fn tally(&self, entity: usize) -> Tally {
            self.honest.tally(entity)
        }
    }

    #[test]
    fn every_side_passes_the_check_on_the_longest_run() {
        let scene = Scene::new(50);
        for workload in Workload::ALL {
            let mut sides = lineup::sides(workload, &scene);
            measure(workload, &scene, &mut sides, MAX_SAMPLES).unwrap();
        }
    }

    #[test]
    fn a_side_that_skips_work_is_caught() {
        let scene = Scene::new(50);
        for workload in Workload::ALL {
            let quitter = Box::new(Quitter {
                honest: lineup::sides(workload, &scene).remove(0),
                has_run: false,
            });
            let error = measure(workload, &scene, &mut [quitter], 1).unwrap_err();
            assert_eq!(error.side, "quitter");
        }
    }
}
