//! What checkpoints hold follows what changed, and their buffers are used again.

use std::collections::VecDeque;

use abilium::hecs::{Entity, World};
use abilium::{Catalog, Checkpoint, Command, Runtime};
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
