//! Gathering a frame's decisions from all threads, in an order that does not depend on them.

use std::ops::Range;

use abilium::hecs::Entity;
use abilium::rayon::prelude::*;
use abilium::{Command, Commands};

use super::bot::Situation;

/// How many units decide in one task.
const BATCH: usize = 128;

/// Aligned so that two threads never write to one cache line.
#[derive(Default)]
#[repr(align(128))]
struct Batch {
    commands: Vec<Command>,
    found: Vec<Entity>,
}

/// Buffers that are empty between frames.
#[derive(Default)]
pub(super) struct Orders {
    batches: Vec<Batch>,
}

impl Orders {
    /// Lets `units` decide, and queues their commands in the order of their numbers.
    pub fn give(
        &mut self,
        situation: &Situation<'_>,
        units: Range<usize>,
        queue: &Commands,
        in_parallel: bool,
    ) {
        let count = units.len().div_ceil(BATCH);
        if self.batches.len() < count {
            self.batches.resize_with(count, Batch::default);
        }
        let batches = &mut self.batches[..count];
        let fill = |(position, batch): (usize, &mut Batch)| {
            let numbers = units.clone().skip(position * BATCH).take(BATCH);
            batch.commands.extend(numbers.filter_map(|it| situation.decide(it, &mut batch.found)));
        };
        if in_parallel && count > 1 {
            batches.par_iter_mut().enumerate().for_each(fill);
        } else {
            batches.iter_mut().enumerate().for_each(fill);
        }
        for batch in batches {
            queue.push_all(&mut batch.commands);
        }
    }
}
