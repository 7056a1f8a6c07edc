//! What checkpoints hold follows what changed, and their buffers are used again.

use std::collections::VecDeque;

use abilium::hecs::{Entity, World};
use abilium::{Catalog, Checkpoint, Command, Queue, Runtime, Ticket, Time};
use allocation_counter::measure;

struct Crowd {
    runtime: Runtime,
    world: World,
    units: Vec<Entity>,
    held: VecDeque<Checkpoint>,
}

impl Crowd {
    fn new() -> Self {
        let catalog = Catalog::from_toml(include_str!("golden/skirmish.toml")).unwrap();
        let (rogue, mut world) = (catalog.template("Rogue").unwrap(), World::new());
        let mut runtime = Runtime::builder(catalog).single_threaded().build().unwrap();
        let units = (0..1000).map(|_| runtime.spawn(&mut world, rogue).unwrap()).collect();
        runtime.commands().request(Command::kill(Entity::DANGLING, None)).unwrap();
        Self { runtime, world, units, held: VecDeque::with_capacity(8) }
    }

    fn checkpoint(&mut self) -> Checkpoint {
        self.runtime.checkpoint(&mut self.world).unwrap()
    }

    /// Each frame hurts twenty units, and its checkpoint displaces the eighth before it.
    fn frames(&mut self, frames: usize) {
        for _ in 0..frames {
            let mut edit = self.runtime.edit(&mut self.world);
            self.units[..20].iter().for_each(|unit| edit.damage(*unit, 0.01).unwrap());
            drop(edit);
            self.held.truncate(7);
            let checkpoint = self.checkpoint();
            self.held.push_front(checkpoint);
        }
    }
}

#[test]
fn eight_checkpoints_hold_far_less_than_a_second_copy() {
    let mut crowd = Crowd::new();
    let copy = measure(|| drop(crowd.checkpoint())).bytes_current;
    let eight = measure(|| crowd.frames(8)).bytes_current;
    assert!(eight < copy / 20, "{eight} bytes, against {copy} for the first");
}

#[test]
fn dropped_checkpoints_leave_nothing_behind_even_while_an_older_is_held() {
    let mut crowd = Crowd::new();
    let (start, hash) = (crowd.checkpoint(), crowd.runtime.state_hash(&crowd.world));
    crowd.frames(60);
    let steady = measure(|| crowd.frames(200));
    assert_eq!(steady.bytes_current, 0);
    assert_eq!(steady.count_total, 0);
    crowd.runtime.rewind(&mut crowd.world, &start).unwrap();
    assert_eq!(crowd.runtime.state_hash(&crowd.world), hash);
}

#[test]
fn tickets_waiting_commands_and_free_handles_are_not_copied_again() {
    let catalog = Catalog::from_toml("").unwrap();
    let builder = Runtime::builder(catalog).queue_budget(Queue::Life, 2).single_threaded();
    let (mut runtime, mut world) = (builder.build().unwrap(), World::new());
    let (commands, kill) = (runtime.commands(), Command::kill(Entity::DANGLING, None));
    let requests: Vec<_> = (0..30_000).map(|_| commands.request(kill.clone()).unwrap()).collect();
    let props: Vec<_> = (0..200_000).map(|_| world.spawn(())).collect();
    // The last stays, so that the first checkpoint makes room for every id.
    props[..props.len() - 1].iter().copied().for_each(|prop| world.despawn(prop).unwrap());
    runtime.step(&mut world, Time::ZERO).unwrap();

    let mut held = Vec::new();
    let copy = measure(|| held.push(runtime.checkpoint(&mut world).unwrap())).bytes_total;
    let mut frame = |held: &mut Vec<Checkpoint>| {
        let (request, prop) = (commands.request(kill.clone()).unwrap(), world.spawn(()));
        runtime.step(&mut world, Time::ZERO).unwrap();
        let bytes = measure(|| held.push(runtime.checkpoint(&mut world).unwrap())).bytes_total;
        (bytes, request, prop)
    };
    let frames: Vec<_> = (0..8).map(|_| frame(&mut held)).collect();
    assert!(frames.iter().all(|it| it.0 < copy / 100), "{frames:?}, against {copy} for the first");

    runtime.rewind(&mut world, &held[3]).unwrap();
    assert!(commands.ticket(requests[7]).unwrap().is_finished());
    assert_eq!(commands.ticket(requests[8]), Some(Ticket::Pending));
    assert_eq!([2, 3].map(|at| commands.ticket(frames[at].1)), [Some(Ticket::Pending), None]);
    assert_eq!(world.spawn(()), frames[3].2);
    runtime.step(&mut world, Time::ZERO).unwrap();
    assert!(commands.ticket(requests[9]).unwrap().is_finished());
    assert_eq!(commands.ticket(requests[10]), Some(Ticket::Pending));
}
