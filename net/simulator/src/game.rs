//! The server's game, and the host's own changes to it.

use std::collections::HashMap;

use abilium::hecs::{Entity, World};
use abilium::{
    Activation, Application, Catalog, Checkpoint, Damage, EventKind, Position, Runtime, Spawn,
    StableId, StateName, StateValue, Team, WorldSave,
};
use fastrand::Rng;

use crate::content::Content;
use crate::ledger::Fact;

/// The side of the square in which everything stands.
pub const FIELD: f32 = 12.0;
/// With more entities than this, the host culls the summons.
const CROWD: usize = 40;

pub fn runtime(catalog: &Catalog, seed: u64) -> Runtime {
    let builder = Runtime::builder(catalog.clone()).seed(seed).single_threaded();
    builder.build().expect("the options are in range")
}

pub fn point(dice: &mut Rng) -> Position {
    Position::new(dice.f32() * FIELD, dice.f32() * FIELD, 0.0)
}

fn team(dice: &mut Rng) -> Team {
    [Team::NONE, Team::named("Red"), Team::named("Blue")][dice.usize(..3)]
}

pub struct Game {
    pub runtime: Runtime,
    pub world: World,
    /// The events since the last send, each with whether its timeline still stands.
    pub unsent: Vec<(Fact, bool)>,
    /// How many there have been in all.
    pub events: usize,
    /// Whether the server has yet to meet this runtime, which keeps no events for it until then.
    pub is_new: bool,
    pub ids: Vec<StableId>,
    by_handle: HashMap<Entity, StableId>,
    save: Option<WorldSave>,
    checkpoint: Option<Checkpoint>,
}

impl Game {
    pub fn new(content: &Content, seed: u64) -> Self {
        let mut runtime = runtime(&content.catalog, seed);
        runtime.subscribe(EventKind::ALL);
        Self {
            runtime,
            world: World::new(),
            unsent: Vec::new(),
            events: 0,
            is_new: false,
            ids: Vec::new(),
            by_handle: HashMap::new(),
            save: None,
            checkpoint: None,
        }
    }

    /// Follows anything that may have made events or entities.
    pub fn take_stock(&mut self) {
        let view = self.runtime.view(&self.world);
        self.by_handle.extend(view.iter().map(|it| (it.entity(), it.id())));
        self.ids = view.iter_in_order().map(|it| it.id()).collect();
        let facts = self
            .runtime
            .drain_events()
            .inspect(|_| self.events += 1)
            .filter_map(|it| Fact::of(it, |it| self.by_handle.get(&it).copied()));
        self.unsent.extend(facts.map(|it| (it, !self.is_new)));
    }

    pub fn any(&self, dice: &mut Rng) -> Option<Entity> {
        self.runtime.find(&self.world, *dice.choice(&self.ids)?)
    }

    pub fn spawn(&mut self, content: &Content, dice: &mut Rng) -> Option<()> {
        let hero = content.catalog.template("Hero").ok().filter(|_| dice.f64() < 0.7);
        let mut spawn = Spawn::of(hero.or(content.any(dice))?).at(point(dice)).team(team(dice));
        if dice.bool() {
            spawn = spawn.id(StableId::from_bits(dice.u64(..12))).respawns();
        }
        let entity = self.runtime.spawn(&mut self.world, spawn).ok()?;
        // Few templates of a random pack could do much otherwise.
        for ability in std::iter::from_fn(|| content.any(dice)).take(2) {
            _ = self.runtime.edit(&mut self.world).grant(entity, ability);
        }
        self.take_stock();
        Some(())
    }

    /// Lands the payloads, and keeps the crowd small.
    pub fn tend(&mut self) {
        for payload in self.runtime.drain_payloads().collect::<Vec<_>>() {
            if let Some(target) = payload.target().and_then(|id| self.runtime.find(&self.world, id))
            {
                _ = self.runtime.edit(&mut self.world).land(&payload, target);
            }
        }
        self.take_stock();
        for id in self.ids.split_off(CROWD.min(self.ids.len())) {
            let entity = self.runtime.find(&self.world, id);
            entity.into_iter().for_each(|it| _ = self.runtime.destroy(&mut self.world, it));
        }
    }

    /// One change, which may well be refused.
    pub fn meddle(&mut self, content: &Content, dice: &mut Rng) -> Option<()> {
        let (it, other, number) =
            (self.any(dice)?, self.any(dice)?, f64::from(dice.u8(..120)) / 1.7);
        match dice.u8(..80) {
            0 => return self.world.despawn(it).ok(),
            1 | 2 => return self.runtime.destroy(&mut self.world, it).ok(),
            3..7 => return self.spawn(content, dice),
            _ => {}
        }
        let view = self.runtime.view(&self.world);
        let (place, state) = view
            .get(it)
            .map(|it| (it.position(), dice.choice(it.states()).map(|it| (it.tag(), it.value()))))
            .ok()?;
        let mut edit = self.runtime.edit(&mut self.world);
        let outcome = match dice.u8(..37) {
            0..8 => {
                let application = Application::of(content.any(dice)?).by(other);
                let power = content.catalog.id("Power").ok()?;
                edit.apply(it, application.with(power, dice.u8(1..4).into())).map(drop)
            }
            8..13 => edit.activate(it, Activation::of(content.any(dice)?).on(other)).map(drop),
            13..17 => edit.set_position(it, point(dice)),
            17..21 => {
                edit.set_position(it, Position::new(place.x() + dice.f32() - 0.5, place.y(), 0.0))
            }
            21 => edit.set_team(it, team(dice)),
            22 | 23 => edit.set_base(it, content.any(dice)?, number),
            24 => edit.add_tag(it, content.any(dice)?),
            25 => edit.remove_tag(it, content.any(dice)?),
            26 => edit.remove_effect(it, content.any(dice)?).map(drop),
            27 => edit.damage(it, Damage::of(number).by(other)),
            28 if dice.u8(..3) == 0 => edit.kill(it, Some(other)),
            28 | 29 => edit.revive(it, number),
            30 => edit.grant(it, content.any(dice)?),
            31 => edit.revoke(it, content.any(dice)?),
            32 => edit.interrupt(it),
            33 => edit.signal(it, content.any::<abilium::TagId>(dice)?),
            34 | 35 => {
                let value = match state?.1 {
                    StateValue::Bool(it) => StateValue::Bool(!it),
                    StateValue::Integer(_) => StateValue::Integer(dice.i64(1..6)),
                    StateValue::Float(_) => StateValue::Float(number),
                    StateValue::Tag(_) => StateValue::Tag(content.any(dice)),
                    _ => StateValue::Name(StateName::new(&number.to_string()).ok()?),
                };
                edit.set_state(it, state?.0, value, Some(other)).map(drop)
            }
            _ => edit.reset(it),
        };
        outcome.ok()
    }

    /// Remembers this moment or goes back to one, and returns whether it went back.
    pub fn travel(&mut self, content: &Content, dice: &mut Rng) -> Result<bool, String> {
        self.take_stock();
        match (dice.u8(..6), &self.save, &self.checkpoint) {
            (0, Some(save), _) => {
                self.runtime.load(&mut self.world, save).map_err(|it| it.to_string())?;
            }
            (1, Some(save), _) => {
                (self.runtime, self.world) = (runtime(&content.catalog, 1), World::new());
                self.runtime.subscribe(EventKind::ALL);
                self.runtime.load(&mut self.world, save).map_err(|it| it.to_string())?;
                (self.checkpoint, self.is_new) = (None, true);
                self.by_handle.clear();
            }
            (2 | 3, _, Some(checkpoint)) => {
                self.runtime.rewind(&mut self.world, checkpoint).map_err(|it| it.to_string())?;
            }
            _ => {
                self.save = Some(self.runtime.save(&mut self.world).map_err(|it| it.to_string())?);
                self.checkpoint =
                    Some(self.runtime.checkpoint(&mut self.world).map_err(|it| it.to_string())?);
                return Ok(false);
            }
        }
        self.take_stock();
        self.unsent.iter_mut().for_each(|it| it.1 = false);
        Ok(true)
    }
}
