//! The horde as Bevy components, which replicon sends to a client.
//!
//! They hold what Abilium sends, in the types that a Bevy game would choose. Copying the horde into them is
//! not timed, and only one that differs counts as changed.

use std::collections::HashMap;

use abilium::{ChangeReader, EntityView, Id, Runtime, StableId, Time};
use bevy::prelude::*;
use bevy::state::app::StatesPlugin;
use bevy_replicon::prelude::*;
use bevy_replicon::test_app::ServerTestAppExt;
use serde::{Deserialize, Serialize};

use crate::timing::time_ns;

#[derive(Component, PartialEq, Serialize, Deserialize)]
struct Health(f32);

#[derive(Component, PartialEq, Serialize, Deserialize)]
struct Status {
    max_health: f32,
    template: u16,
    team: u32,
    is_dead: bool,
}

/// Each with its count. Those that effects grant are left for the client to work out, as Abilium's are.
#[derive(Component, PartialEq, Serialize, Deserialize)]
struct Tags(Vec<(u16, u16)>);

#[derive(PartialEq, Serialize, Deserialize)]
struct Instance {
    effect: u16,
    ability: Option<u16>,
    source: u32,
    stacks: u16,
    ends_ms: Option<u32>,
}

#[derive(Component, PartialEq, Serialize, Deserialize)]
struct Effects(Vec<Instance>);

/// Its ability and target, and when it starts and ends.
#[derive(Component, PartialEq, Serialize, Deserialize)]
struct Cast(Option<(u16, u32, u32, u32)>);

pub struct Mirror {
    server: App,
    client: App,
    reader: ChangeReader,
    entities: HashMap<StableId, Entity>,
}

fn app() -> App {
    let mut app = App::new();
    app.add_plugins((
        MinimalPlugins,
        StatesPlugin,
        RepliconPlugins.set(ServerPlugin::new(PostUpdate)),
    ));
    app.replicate::<Health>()
        .replicate::<Status>()
        .replicate::<Tags>()
        .replicate::<Effects>()
        .replicate::<Cast>()
        .finish();
    app
}

fn components(runtime: &Runtime, it: EntityView<'_>) -> (Health, Status, Tags, Effects, Cast) {
    let (health, now) = (runtime.catalog().health().unwrap(), runtime.now());
    let (ms, short) =
        (|time: Time| (time.seconds() * 1e3) as u32, |id: StableId| id.to_bits() as u32);
    let effects = it.effects().map(|it| Instance {
        effect: it.effect.index() as u16,
        ability: it.ability.map(|id| id.index() as u16),
        source: short(it.source),
        stacks: it.stacks as u16,
        ends_ms: (it.remaining != Time::FOREVER).then(|| ms(now + it.remaining)),
    });
    let cast = it.casting().map(|it| {
        (
            it.ability.index() as u16,
            it.target.map_or(0, short),
            ms(now - it.elapsed),
            ms(now + it.remaining),
        )
    });
    let status = Status {
        max_health: it.max(health).unwrap() as f32,
        template: it.template().index() as u16,
        team: it.team().to_bits(),
        is_dead: it.is_dead(),
    };
    // Nobody in the horde has a loose tag.
    (
        Health(it.value(health).unwrap() as f32),
        status,
        Tags(Vec::new()),
        Effects(effects.collect()),
        Cast(cast),
    )
}

impl Mirror {
    pub fn new(runtime: &Runtime) -> Self {
        let (mut server, mut client) = (app(), app());
        server.connect_client(&mut client);
        Self { server, client, reader: runtime.change_reader().unwrap(), entities: HashMap::new() }
    }

    /// Returns the server's time in nanoseconds, and the bytes that it sent.
    pub fn send(
        &mut self,
        runtime: &mut Runtime,
        world: &mut abilium::hecs::World,
    ) -> (f64, usize) {
        let (changes, bevy) =
            (runtime.read_changes(world, &mut self.reader).unwrap(), self.server.world_mut());
        for change in changes {
            if change.went() {
                bevy.despawn(self.entities.remove(&change.id()).unwrap());
                continue;
            }
            let all = components(runtime, runtime.view(world).get(change.entity()).unwrap());
            if change.appeared() {
                self.entities.insert(change.id(), bevy.spawn((Replicated, all)).id());
                continue;
            }
            let mut entity = bevy.entity_mut(self.entities[&change.id()]);
            entity.get_mut::<Health>().unwrap().set_if_neq(all.0);
            entity.get_mut::<Status>().unwrap().set_if_neq(all.1);
            entity.get_mut::<Tags>().unwrap().set_if_neq(all.2);
            entity.get_mut::<Effects>().unwrap().set_if_neq(all.3);
            entity.get_mut::<Cast>().unwrap().set_if_neq(all.4);
        }
        let (time, ()) = time_ns(|| self.server.update());
        let bytes =
            self.server.world().resource::<ServerMessages>().iter_sent().map(|it| it.2.len()).sum();
        self.server.exchange_with_client(&mut self.client);
        self.client.update();
        self.server.exchange_with_client(&mut self.client);
        (time, bytes)
    }

    /// All the health that the client has been told of, and how many instances.
    pub fn totals(&mut self) -> (f64, usize) {
        let mut units = self.client.world_mut().query::<(&Health, &Effects)>();
        units
            .iter(self.client.world())
            .fold((0.0, 0), |sum, it| (sum.0 + f64::from(it.0.0), sum.1 + it.1.0.len()))
    }
}
