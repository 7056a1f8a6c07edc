//! The game through the public API, as the manual teaches it.

use std::hint::black_box;

use abilium::hecs::{Entity, World};
use abilium::{
    AbilityId, Activation, Catalog, Command, Event, EventKind, Happening, Outcome, Phase, Refusal,
    Runtime, RuntimeBuilder, Spawn, Team, TemplateId, Time,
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

/// A part of a frame.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Part {
    Walking,
    Positions,
    Attacks,
    Step(Phase),
    Events,
    Respawns,
}

/// Sees what the runtime answers. The benchmark's is `()`, which costs nothing.
pub trait Watcher {
    fn activated(&mut self, _result: &Result<Outcome, Refusal>) {}
    fn saw(&mut self, _event: &Event) {}
    fn ended(&mut self, _part: Part) {}
    fn replaced(&mut self, _slot: usize, _dead: Entity) {}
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
    pub fn new(setup: Setup<'_>) -> Self {
        Self::built(setup, |builder| builder)
    }

    pub fn built(
        Setup { catalog, crowd, has_listener }: Setup<'_>,
        options: impl FnOnce(RuntimeBuilder) -> RuntimeBuilder,
    ) -> Self {
        let mut runtime = options(Runtime::builder(catalog.clone())).build().unwrap();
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
    pub units: Vec<Entity>,
    turns: Vec<Vec<usize>>,
    dead: Vec<Entity>,
    /// Whether attacks go through the queue, and not by a call for each.
    pub is_queued: bool,
    orders: Vec<Command>,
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
        Self {
            templates,
            attack,
            fireball,
            units,
            turns,
            dead: Vec::new(),
            is_queued: false,
            orders: Vec::new(),
        }
    }

    /// Plays one frame, and returns how many blows were dealt.
    pub fn play(
        &mut self,
        game: &mut Game,
        frame: usize,
        is_moving: bool,
        watcher: &mut impl Watcher,
    ) -> usize {
        let Self { templates, attack, fireball, units, turns, dead, is_queued, orders } = self;
        let crowd = game.crowd;
        if is_moving {
            crowd.walk(&mut game.world);
            watcher.ended(Part::Walking);
            game.runtime.sync_positions(&mut game.world, |it: &Transform| it.0.into()).unwrap();
            watcher.ended(Part::Positions);
        }
        let attacks = turns[frame % 60].iter().map(|&slot| {
            let ability = if class(slot) == Class::Mage { *fireball } else { *attack };
            (units[slot], Activation::of(ability).on(units[crowd.foe(&mut game.random, slot)]))
        });
        if *is_queued {
            orders.extend(attacks.map(|(unit, attack)| Command::activate(unit, attack)));
            game.runtime.commands().push_all(orders);
            assert!(orders.is_empty(), "the queue is full");
        } else {
            let mut edit = game.runtime.edit(&mut game.world);
            for (unit, attack) in attacks {
                watcher.activated(&edit.activate(unit, attack));
            }
        }
        watcher.ended(Part::Attacks);
        game.runtime
            .step_in_phases(&mut game.world, Time::frame(60), |phase| {
                watcher.ended(Part::Step(phase))
            })
            .unwrap();
        let blows = game.present(dead, watcher);
        watcher.ended(Part::Events);
        for entity in dead.drain(..) {
            let slot = game.world.get::<&Slot>(entity).unwrap().0;
            game.world.despawn(entity).unwrap();
            units[slot] = game.spawn(templates[class(slot) as usize], slot);
            watcher.replaced(slot, entity);
        }
        watcher.ended(Part::Respawns);
        blows
    }
}
