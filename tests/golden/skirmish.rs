//! A fixed fight in which units move, cast, die, leave and arrive.
//!
//! What happens in a frame follows from the state, the step's number and the input. Nothing is
//! remembered outside the runtime, so the fight can be rewound.

use abilium::hecs::{Entity, World};
use abilium::{
    AbilityId, Activation, Catalog, Command, Event, EventKind, Position, Runtime, RuntimeBuilder,
    Spawn, StableId, Team, Time,
};

pub const PACK: &str = include_str!("skirmish.toml");
const TEMPLATES: [&str; 5] = ["Knight", "Mage", "Cleric", "Rogue", "Barrel"];
const RANK: u64 = 16;
/// One unit in this many takes a turn in each frame.
const TURNS: u64 = 5;

pub struct Skirmish {
    pub runtime: Runtime,
    pub world: World,
    size: u64,
}

pub fn builder() -> RuntimeBuilder {
    let catalog = Catalog::from_toml(PACK);
    Runtime::builder(catalog.unwrap_or_else(|error| panic!("{error}"))).seed(7)
}

/// Spreads the bits of some numbers over a word.
pub fn mix(numbers: &[u64]) -> u64 {
    numbers.iter().fold(0, |mixed: u64, number| {
        let product = (mixed ^ number).wrapping_add(1).wrapping_mul(0x9E37_79B9_7F4A_7C15);
        product ^ product >> 29
    })
}

impl Skirmish {
    pub fn new(builder: RuntimeBuilder, size: u64) -> Self {
        Self::in_world(builder, size, World::new())
    }

    pub fn in_world(builder: RuntimeBuilder, size: u64, world: World) -> Self {
        let mut runtime = builder.build().unwrap();
        runtime.subscribe(&[EventKind::Died, EventKind::AbilityEnded, EventKind::Completed]);
        let mut skirmish = Self { runtime, world, size };
        (0..size).for_each(|post| skirmish.enlist(post, StableId::placed(post)));
        skirmish
    }

    /// Fights for a twentieth of a second, and returns the events.
    pub fn frame(&mut self, input: u64) -> Vec<Event> {
        let step = self.runtime.steps();
        for post in (step % TURNS..self.size).step_by(TURNS as usize) {
            self.take_turn(post, mix(&[post, step, input]));
        }
        self.runtime.step(&mut self.world, Time::frame(20)).unwrap();
        let (commands, payloads) = (self.runtime.commands(), self.runtime.drain_payloads());
        for payload in payloads.collect::<Vec<_>>() {
            if let Some(target) = payload.target().and_then(|id| self.runtime.find(&self.world, id))
            {
                commands.push(Command::land(payload, target)).unwrap();
            }
        }
        self.runtime.drain_events().collect()
    }

    pub fn hash(&self) -> u64 {
        self.runtime.state_hash(&self.world)
    }

    pub fn unit(&self, post: u64) -> Option<Entity> {
        self.runtime.find(&self.world, StableId::placed(post % self.size)?)
    }

    fn enlist(&mut self, post: u64, id: Option<StableId>) {
        let template = self.runtime.catalog().template(TEMPLATES[(mix(&[post]) % 5) as usize]);
        let team = Team::named(["Red", "Blue"][(post % 2) as usize]);
        let spawn = Spawn::of(template.unwrap()).at(place(post, 0)).team(team);
        self.runtime.spawn(&mut self.world, id.map_or(spawn, |id| spawn.id(id))).unwrap();
    }

    /// Refusals are part of the fight, so they are ignored.
    fn take_turn(&mut self, post: u64, luck: u64) {
        let Some(unit) = self.unit(post) else { return self.enlist(post, StableId::placed(post)) };
        let (commands, choice) = (self.runtime.commands(), luck >> 16);
        match luck % 64 {
            0 => self.world.despawn(unit).unwrap(),
            1 => self.enlist(post, None),
            2..6 => _ = commands.push(Command::set_position(unit, place(post, choice))),
            6..8 => {
                let tally = self.runtime.catalog().id("Tally").unwrap();
                _ = commands.push(Command::add_to_state(unit, tally, 1, None));
            }
            8..16 => _ = self.activation(unit, post, choice).map(|order| commands.request(order)),
            _ => _ = self.activation(unit, post, choice).map(|order| commands.push(order)),
        }
    }

    fn activation(&self, unit: Entity, post: u64, choice: u64) -> Option<Command> {
        let view = self.runtime.view(&self.world);
        let mut abilities: Vec<AbilityId> =
            view.get(unit).ok()?.grants().map(|it| it.ability).collect();
        abilities.sort_unstable();
        let ability = abilities.get((choice % 3) as usize)?;
        let target = self.unit(post + [1, 2, 3, RANK + 1][(choice / 3 % 4) as usize])?;
        Some(Command::activate(unit, Activation::of(*ability).on(target)))
    }
}

fn place(post: u64, stray: u64) -> Position {
    let [x, y] = [post % RANK * 2 + stray % 9, post / RANK * 2 + stray / 9 % 9];
    Position::from([x as f32, y as f32, 0.0])
}
