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
struct OrderList {
    commands: Vec<Command>,
    found: Vec<Entity>,
}

/// Buffers that are empty between frames.
#[derive(Default)]
pub(super) struct Orders {
    lists: Vec<OrderList>,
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
        if self.lists.len() < count {
            self.lists.resize_with(count, OrderList::default);
        }
        let lists = &mut self.lists[..count];
        let fill = |(position, list): (usize, &mut OrderList)| {
            let numbers = units.clone().skip(position * BATCH).take(BATCH);
            list.commands.extend(numbers.filter_map(|it| situation.decide(it, &mut list.found)));
        };
        if in_parallel && count > 1 {
            lists.par_iter_mut().enumerate().for_each(fill);
        } else {
            lists.iter_mut().enumerate().for_each(fill);
        }
        for list in lists {
            queue.push_all(&mut list.commands);
        }
    }
}
