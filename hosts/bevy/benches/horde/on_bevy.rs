//! The horde as a Bevy game. A frame is a whole `App::update`, with Bevy's movement, spawns and messages.

use std::hint::black_box;

use abilium::{AbilityId, Catalog, RuntimeBuilder, Team};
use bevy_abilium::events::{Applied, Damaged, Died};
use bevy_abilium::{AbiliumApp, AbiliumPlugin, AbiliumSystems, Actions, Activation, Unit};
use bevy_app::prelude::*;
use bevy_ecs::prelude::*;
use bevy_time::{Fixed, Time, TimePlugin, TimeUpdateStrategy};
use bevy_transform::components::Transform;

use crate::crowd::{Class, Crowd, class};
use crate::plain::TEMPLATES;
use crate::random::Random;

#[derive(Component)]
struct Velocity([f32; 2]);
#[derive(Component)]
struct Slot(usize);
/// Each set of these makes another archetype.
#[derive(Component)]
struct Extra<const N: usize>(#[expect(dead_code)] [f32; 4]);

#[derive(Resource)]
struct Horde {
    crowd: Crowd,
    random: Random,
    abilities: [AbilityId; 2],
    units: Vec<Entity>,
    turns: Vec<Vec<usize>>,
    frame: usize,
    is_moving: bool,
    is_batched: bool,
    blows: usize,
}

impl Horde {
    /// It draws what [`Crowd::spawn`] does, in the same order.
    fn spawn(&mut self, commands: &mut Commands, slot: usize) {
        let Self { crowd, random, .. } = self;
        let [x, y] = [(); 2].map(|()| random.unit() as f32 * crowd.side());
        let (sin, cos) = (random.unit() as f32 * std::f32::consts::TAU).sin_cos();
        let unit =
            Unit::new(TEMPLATES[class(slot) as usize]).team(Team::from_bits(1 + slot as u32 % 2));
        let it =
            (unit, Transform::from_xyz(x, y, 0.0), Velocity([4.0 * cos, 4.0 * sin]), Slot(slot));
        let (a, b, c) = (Extra::<0>([0.0; 4]), Extra::<1>([0.0; 4]), Extra::<2>([0.0; 4]));
        self.units[slot] = match random.below(crowd.archetypes) {
            0 => commands.spawn(it).id(),
            1 => commands.spawn((it, a)).id(),
            2 => commands.spawn((it, b)).id(),
            3 => commands.spawn((it, a, b)).id(),
            4 => commands.spawn((it, c)).id(),
            _ => commands.spawn((it, a, c)).id(),
        };
    }
}

/// As many threads as the plain side has.
fn threads(builder: RuntimeBuilder) -> RuntimeBuilder {
    #[cfg(feature = "parallel")]
    let builder =
        builder.thread_pool(abilium::rayon::ThreadPoolBuilder::new().build().unwrap().into());
    builder
}

pub fn muster(catalog: &Catalog, crowd: Crowd, is_batched: bool) -> App {
    let mut app = App::new();
    app.add_plugins((TimePlugin, AbiliumPlugin::new(catalog.clone()).configure(threads)))
        .insert_resource(Time::<Fixed>::from_hz(60.0))
        .insert_resource(TimeUpdateStrategy::FixedTimesteps(1))
        .add_unit_message::<Damaged>()
        .add_unit_message::<Applied>()
        .add_unit_message::<Died>();
    // The first update takes no time.
    app.update();
    let mut horde = Horde {
        crowd,
        random: Random(1),
        abilities: ["Attack", "Fireball"].map(|it| catalog.ability(it).unwrap()),
        units: vec![Entity::PLACEHOLDER; crowd.units],
        turns: Vec::new(),
        frame: 0,
        is_moving: false,
        is_batched,
        blows: 0,
    };
    for turn in crowd.turns(&mut horde.random, 1) {
        turn.into_iter().for_each(|slot| horde.spawn(&mut app.world_mut().commands(), slot));
        app.world_mut().flush();
        app.update();
    }
    horde.turns = crowd.turns(&mut horde.random, 1);
    app.insert_resource(horde)
        .add_systems(FixedUpdate, walk.before(AbiliumSystems::Sync))
        .add_systems(FixedUpdate, attack.in_set(AbiliumSystems::Act))
        .add_systems(FixedUpdate, (present, replace).chain().after(AbiliumSystems::Step));
    app
}

/// Plays one frame, and returns how many blows were dealt.
pub fn play(app: &mut App, frame: usize, is_moving: bool) -> usize {
    let mut horde = app.world_mut().resource_mut::<Horde>();
    (horde.frame, horde.is_moving, horde.blows) = (frame, is_moving, 0);
    app.update();
    app.world().resource::<Horde>().blows
}

fn walk(horde: Res<Horde>, mut walkers: Query<(&mut Transform, &mut Velocity)>) {
    if !horde.is_moving {
        return;
    }
    let side = horde.crowd.side();
    walkers.iter_mut().for_each(|(mut transform, mut velocity)| {
        let at = &mut transform.translation;
        for (axis, at) in [&mut at.x, &mut at.y].into_iter().enumerate() {
            *at += velocity.0[axis] / 60.0;
            if !(0.0..=side).contains(at) {
                velocity.0[axis] = -velocity.0[axis];
            }
        }
    });
}

fn attack(mut horde: ResMut<Horde>, mut actions: Actions) {
    let Horde { crowd, random, abilities, units, turns, frame, is_batched, .. } = &mut *horde;
    let attacks = turns[*frame % 60].iter().map(|&slot| {
        let ability = abilities[usize::from(class(slot) == Class::Mage)];
        (units[slot], Activation::of(ability).on(units[crowd.foe(random, slot)]))
    });
    if *is_batched {
        actions.activate_batch(attacks);
    } else {
        attacks.for_each(|(unit, attack)| _ = actions.activate(unit, attack));
    }
}

fn present(
    mut horde: ResMut<Horde>,
    mut blows: MessageReader<Damaged>,
    mut applied: MessageReader<Applied>,
) {
    for blow in blows.read() {
        black_box((blow.entity, blow.amount, blow.lets.values().first()));
        horde.blows += 1;
    }
    applied.read().for_each(|it| _ = black_box(it.entity));
}

fn replace(
    mut horde: ResMut<Horde>,
    mut deaths: MessageReader<Died>,
    slots: Query<&Slot>,
    mut commands: Commands,
) {
    for Died { entity, .. } in deaths.read() {
        commands.entity(*entity).despawn();
        horde.spawn(&mut commands, slots.get(*entity).unwrap().0);
    }
}
