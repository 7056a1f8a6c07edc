//! Gathering a frame's decisions from all threads, in an order that does not depend on them.

use abilium::hecs::Entity;
use abilium::rayon::prelude::*;
use abilium::{Command, Commands, Position};

use super::bot::{Decision, Situation};
use super::field;

/// How many units decide in one task.
const TASK: usize = 128;

/// Aligned so that two threads never write to one cache line.
#[derive(Default)]
#[repr(align(128))]
struct OrderList {
    commands: Vec<Command>,
    advances: Vec<(Entity, Position)>,
    found: Vec<Entity>,
}

/// Buffers that are empty between frames.
#[derive(Default)]
pub(super) struct Orders {
    lists: Vec<OrderList>,
}

impl Orders {
    /// Lets those whose turn it is decide, and queues their commands in the order of their numbers.
    pub fn give(&mut self, situation: &Situation<'_>, queue: &Commands, in_parallel: bool) {
        let rounds = field::rounds(situation.roster.len());
        let count = rounds.div_ceil(TASK);
        if self.lists.len() < count {
            self.lists.resize_with(count, OrderList::default);
        }
        let lists = &mut self.lists[..count];
        let fill = |(position, list): (usize, &mut OrderList)| {
            for round in (position * TASK..rounds).take(TASK) {
                match situation.decide(field::turn(situation.frame, round), &mut list.found) {
                    Some(Decision::Use(unit, activation)) => {
                        list.commands.push(Command::activate(unit, activation))
                    }
                    Some(Decision::Advance(unit, to)) => list.advances.push((unit, to)),
                    None => {}
                }
            }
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

    /// Those who have decided to go elsewhere, and where.
    pub fn drain_advances(&mut self) -> impl Iterator<Item = (Entity, Position)> {
        self.lists.iter_mut().flat_map(|list| list.advances.drain(..))
    }
}
