//! Drives a Bevy app as a [`Side`], with as little of Bevy's own overhead as possible.

use std::time::Duration;

use bevy::ecs::system::SystemId;
use bevy::prelude::*;

use crate::common::side::{Side, Tally};
use crate::common::workloads::{FRAME, FRAMES_PER_SAMPLE, Scene};

/// Reads one entity's tally from a crate's components.
pub type ReadTally = fn(&World, Entity) -> Tally;

/// The scene in Bevy's handles, so that timed systems need not translate indexes.
#[derive(Resource)]
pub struct Population {
    /// Every entity, in spawn order.
    pub entities: Vec<Entity>,
    /// The target of each entity.
    pub targets: Vec<Entity>,
}

/// A Bevy app and what one sample of it is.
pub struct BevySide {
    name: &'static str,
    app: App,
    sample: Sample,
    read_tally: ReadTally,
}

enum Sample {
    Frames,
    Calls { system: SystemId, rest: Duration },
}

/// Spawns the scene's entities, each with a bundle, and returns them in order.
pub fn populate<B: Bundle>(app: &mut App, scene: &Scene, bundle: impl Fn() -> B) -> Vec<Entity> {
    let world = app.world_mut();
    let entities: Vec<_> = (0..scene.entities).map(|_| world.spawn(bundle()).id()).collect();
    world.insert_resource(Population {
        entities: entities.clone(),
        targets: scene.targets.iter().map(|&index| entities[index]).collect(),
    });
    entities
}

impl BevySide {
    /// A side whose sample is a run of frames.
    pub fn per_frame(name: &'static str, mut app: App, read_tally: ReadTally) -> Self {
        app.init_resource::<Time>().init_schedule(PreUpdate);
        app.init_schedule(Update);
        Self { name, app, sample: Sample::Frames, read_tally }
    }

    /// A side whose sample is one run of `system` and of the commands that it queues. Between
    /// samples, one untimed frame of length `rest` passes, unless that is zero.
    pub fn per_call<Marker>(
        name: &'static str,
        mut app: App,
        system: impl IntoSystem<(), (), Marker> + 'static,
        rest: Duration,
        read_tally: ReadTally,
    ) -> Self {
        let system = app.register_system(system);
        Self { sample: Sample::Calls { system, rest }, ..Self::per_frame(name, app, read_tally) }
    }

    /// Runs only the two schedules that hold work. The clock is ours, as `TimePlugin` would follow
    /// the wall clock and cap long frames.
    fn step(&mut self, elapsed: Duration) {
        let world = self.app.world_mut();
        world.resource_mut::<Time>().advance_by(elapsed);
        world.run_schedule(PreUpdate);
        world.run_schedule(Update);
        world.clear_trackers();
    }
}

impl Side for BevySide {
    fn name(&self) -> &'static str {
        self.name
    }

    fn reset(&mut self) {
        if let Sample::Calls { rest, .. } = self.sample
            && !rest.is_zero()
        {
            self.step(rest);
        }
    }

    fn run(&mut self) {
        match self.sample {
            Sample::Frames => (0..FRAMES_PER_SAMPLE).for_each(|_| self.step(FRAME)),
            Sample::Calls { system, .. } => {
                let outcome = self.app.world_mut().run_system(system);
                outcome.expect("the system was registered with this app");
            }
        }
    }

    fn tally(&self, entity: usize) -> Tally {
        let world = self.app.world();
        (self.read_tally)(world, world.resource::<Population>().entities[entity])
    }
}
