//! The game through the public API, as the manual teaches it.

use std::hint::black_box;

use abilium::hecs::{Entity, World};
use abilium::{
    AbilityId, Activation, Catalog, Event, EventKind, Happening, Outcome, Refusal, Runtime, Spawn,
    Team, TemplateId, Time,
};

use crate::crowd::{Class, Crowd, Slot, Transform, class};
use crate::random::Random;

/// In the order of [`Class`].
pub const TEMPLATES: [&str; 5] = ["Grunt", "Rogue", "Vampire", "Mage", "Captain"];

#[derive(Clone, Copy)]
pub struct Setup<'a> {
    pub catalog: &'a Catalog,
    pub crowd: Crowd,
    /// Whether every kind of event is wanted of the unit in the first slot, as of a player.
    pub has_listener: bool,
}

/// Sees what the runtime answers. The benchmark's is `()`, which costs nothing.
pub trait Watcher {
    fn activated(&mut self, _result: &Result<Outcome, Refusal>) {}
    fn saw(&mut self, _event: &Event) {}
}

impl Watcher for () {}

pub struct Game {
    pub runtime: Runtime,
    pub world: World,
    pub random: Random,
    crowd: Crowd,
    has_listener: bool,
}

impl Game {
    pub fn new(Setup { catalog, crowd, has_listener }: Setup<'_>) -> Self {
        let mut runtime = Runtime::new(catalog.clone()).unwrap();
        runtime.subscribe(&[EventKind::Damaged, EventKind::Applied, EventKind::Died]);
        Self { runtime, world: World::new(), random: Random(1), crowd, has_listener }
    }

    pub fn spawn(&mut self, template: TemplateId, slot: usize) -> Entity {
        let (entity, at) = self.crowd.spawn(&mut self.world, &mut self.random, slot);
        let team = Team::from_bits(1 + slot as u32 % 2);
        self.runtime
            .attach(&mut self.world, entity, Spawn::of(template).at(at.into()).team(team))
            .unwrap();
        if self.has_listener && slot == 0 {
            self.runtime.subscribe_to(entity, EventKind::ALL);
        }
        entity
    }

    pub fn step(&mut self, time: Time) {
        self.runtime.step(&mut self.world, time).unwrap();
    }

    /// Returns how many blows were dealt, and lists the dead.
    pub fn present(&mut self, dead: &mut Vec<Entity>, watcher: &mut impl Watcher) -> usize {
        let mut blows = 0;
        for event in self.runtime.drain_events() {
            watcher.saw(&event);
            match event.what {
                Happening::Damaged { amount, lets, .. } => {
                    black_box((event.entity, amount, lets.values().first()));
                    blows += 1;
                }
                Happening::Died { .. } => dead.push(event.entity),
                _ => _ = black_box(event.entity),
            }
        }
        blows
    }
}

/// Units that act once a second, and are replaced when they die.
pub struct Armies {
    templates: [TemplateId; 5],
    attack: AbilityId,
    fireball: AbilityId,
    units: Vec<Entity>,
    turns: Vec<Vec<usize>>,
    dead: Vec<Entity>,
}

impl Armies {
    /// Spawns over one second, so that the units' timers are out of phase.
    pub fn muster(game: &mut Game) -> Self {
        let (catalog, crowd) = (game.runtime.catalog(), game.crowd);
        let templates = TEMPLATES.map(|it| catalog.template(it).unwrap());
        let [attack, fireball] = ["Attack", "Fireball"].map(|it| catalog.ability(it).unwrap());
        let mut units = vec![Entity::DANGLING; crowd.units];
        for turn in crowd.turns(&mut game.random, 1) {
            turn.into_iter()
                .for_each(|slot| units[slot] = game.spawn(templates[class(slot) as usize], slot));
            game.step(Time::frame(60));
        }
        let turns = crowd.turns(&mut game.random, 1);
        Self { templates, attack, fireball, units, turns, dead: Vec::new() }
    }

    /// Plays one frame, and returns how many blows were dealt.
    pub fn play(
        &mut self,
        game: &mut Game,
        frame: usize,
        is_moving: bool,
        watcher: &mut impl Watcher,
    ) -> usize {
        let Self { templates, attack, fireball, units, turns, dead } = self;
        let crowd = game.crowd;
        if is_moving {
            crowd.walk(&mut game.world);
            game.runtime.sync_positions(&mut game.world, |it: &Transform| it.0.into()).unwrap();
        }
        let mut edit = game.runtime.edit(&mut game.world);
        for &slot in &turns[frame % 60] {
            let ability = if class(slot) == Class::Mage { *fireball } else { *attack };
            let foe = units[crowd.foe(&mut game.random, slot)];
            watcher.activated(&edit.activate(units[slot], Activation::of(ability).on(foe)));
        }
        drop(edit);
        game.step(Time::frame(60));
        let blows = game.present(dead, watcher);
        for entity in dead.drain(..) {
            let slot = game.world.get::<&Slot>(entity).unwrap().0;
            game.world.despawn(entity).unwrap();
            units[slot] = game.spawn(templates[class(slot) as usize], slot);
        }
        blows
    }
}
