//! What replication and prediction may ask of the runtime.

use std::sync::Arc;

use abilium_core::{Event, Refusal, Time};
use abilium_effects::Subscriptions;
use abilium_net::{Action, Host};
use hecs::{Entity, World};

use crate::Runtime;
use crate::events::Tap;

#[doc(hidden)]
impl Host for Runtime {
    fn check_world(&mut self, world: &mut World) -> Result<(), Refusal> {
        self.expect_own(world)
    }

    fn pass_time(&mut self, world: &mut World, elapsed: Time) -> Result<(), Refusal> {
        self.step(world, elapsed)
    }

    fn act(&mut self, world: &mut World, entity: Entity, action: &Action) -> Result<(), Refusal> {
        let mut edit = self.edit(world);
        match action {
            Action::Activate(it) => edit.activate(entity, it.clone()).map(drop),
            Action::Release(it) => edit.run_release(entity, it).map(drop),
            Action::Cancel => edit.cancel(entity),
        }
    }

    fn tap(&mut self, server: &Arc<()>, kinds: Subscriptions, events: &mut Vec<Event>) {
        let before = self.log.tap.take().map(|mut it| {
            std::mem::swap(events, &mut it.events);
            it.events
        });
        let tap = Tap { kinds, events: before.unwrap_or_default(), server: Arc::downgrade(server) };
        self.log.tap = (kinds != Subscriptions::default()).then_some(tap);
        self.log.update();
    }

    fn predict<T>(
        &mut self,
        is_replay: bool,
        events: &mut Vec<Event>,
        play: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let (clock, payloads) = (self.clock, self.payloads.len());
        std::mem::swap(&mut self.workspace.events, &mut self.log.aside);
        self.is_predicting = true;
        let outcome = play(self);
        self.is_predicting = false;
        events.extend(self.drain_events());
        std::mem::swap(&mut self.workspace.events, &mut self.log.aside);
        if is_replay {
            self.payloads.truncate(payloads);
            self.clock.steps = clock.steps;
        }
        self.clock.sequence = if self.clock.steps == clock.steps { clock.sequence } else { 0 };
        outcome
    }

    fn wanted(&self, chosen: impl Fn(Entity) -> bool) -> [Subscriptions; 2] {
        let mut wanted = [self.log.of_everyone; 2];
        for (entity, kinds) in &self.log.audience.of_some {
            let all = &mut wanted[usize::from(!chosen(*entity))];
            *all = all.with(kinds.without(Subscriptions::EXPLANATIONS));
        }
        wanted
    }

    fn show(&mut self, event: &Event) {
        if self.log.audience.wants(event.what.kind(), || event.entity) {
            self.workspace.events.push_whole(event.time, event.entity, event.what);
            self.release();
        }
    }
}
