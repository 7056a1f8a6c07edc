//! Gathering a frame's decisions from all threads, in an order that does not depend on them.

use abilium::hecs::Entity;
use abilium::rayon::prelude::*;
use abilium::{Command, Commands, Position};

use super::bot::{Decision, Situation};
use super::field;

/// How many units decide in one task.
const TASK: usize = 128;
const SUMMONS_IN_A_TASK: usize = TASK * field::HERTZ as usize;

/// Aligned so that two threads never write to one cache line.
#[derive(Default)]
#[repr(align(128))]
struct OrderList {
    commands: Vec<Command>,
    advances: Vec<(Entity, Position)>,
    found: Vec<Entity>,
}

impl OrderList {
    #[inline]
    fn enter(&mut self, decision: Option<Decision>) {
        match decision {
            Some(Decision::Use(unit, how)) => self.commands.push(Command::activate(unit, how)),
            Some(Decision::Release(unit, how)) => self.commands.push(Command::release(unit, how)),
            Some(Decision::Cancel(unit, cast)) => {
                self.commands.push(Command::cancel(unit, Some(cast)))
            }
            Some(Decision::Advance(unit, to)) => self.advances.push((unit, to)),
            Some(Decision::Stranded) | None => {}
        }
    }
}

/// Buffers that are empty between frames.
#[derive(Default)]
pub(super) struct Orders {
    lists: Vec<OrderList>,
}

impl Orders {
    /// Lets those whose turn it is decide, and queues their commands in the order of their numbers,
    /// and then the summons'.
    pub fn give(&mut self, situation: &Situation<'_>, queue: &Commands, in_parallel: bool) {
        let rounds = field::rounds(situation.roster.len());
        let of_units = rounds.div_ceil(TASK);
        let count = of_units + situation.summons.len().div_ceil(SUMMONS_IN_A_TASK);
        if self.lists.len() < count {
            self.lists.resize_with(count, OrderList::default);
        }
        let lists = &mut self.lists[..count];
        let fill = |(position, list): (usize, &mut OrderList)| {
            if let Some(task) = position.checked_sub(of_units) {
                let summons = situation.summons[task * SUMMONS_IN_A_TASK..].iter();
                for summon in
                    summons.take(SUMMONS_IN_A_TASK).filter(|it| it.acts_in(situation.frame))
                {
                    let decision = situation.decide_for(summon.entity, None, &mut list.found);
                    list.enter(decision);
                }
                return;
            }
            for round in (position * TASK..rounds).take(TASK) {
                let decision =
                    situation.decide(field::turn(situation.frame, round), &mut list.found);
                list.enter(decision);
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

    /// Grants the requests of the clients' units with these numbers to be moved. Call it after `give`.
    pub fn move_remote(&mut self, situation: &Situation<'_>, numbers: &[usize]) {
        let Some(list) = self.lists.first_mut() else { return };
        for number in numbers {
            let decision = situation.advance(*number, &mut list.found);
            list.enter(decision);
        }
    }

    /// Those who have decided to go elsewhere, and where.
    pub fn drain_advances(&mut self) -> impl Iterator<Item = (Entity, Position)> {
        self.lists.iter_mut().flat_map(|list| list.advances.drain(..))
    }
}
