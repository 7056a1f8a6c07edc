//! A unit's components, and what one unit does to another.

use abilium::hecs::Entity;

use super::grid::squared;
use crate::crowd::{Class, Transform, class};
use crate::random::Random;

#[derive(Clone, Copy)]
pub struct Unit {
    pub health: f64,
    pub mana: f64,
    pub power: f64,
    pub bonus: f64,
    pub armor: f64,
    pub pen: f64,
    pub crit: f64,
    pub resist: f64,
    pub ready: usize,
    pub is_stunned: bool,
    pub team: bool,
    pub class: Class,
}

#[derive(Clone, Copy, Default)]
pub struct Dot {
    pub source: Option<Entity>,
    pub damage: f64,
    pub next: usize,
    pub ends: usize,
    pub stacks: u32,
}

#[derive(Default)]
pub struct Timers {
    pub dots: [Dot; 2],
    pub inspired_until: usize,
    pub next_second: usize,
    pub cast: Option<(usize, Entity)>,
}

/// The next frame in which one of its timers runs out.
pub struct Due(pub usize);

#[expect(dead_code, reason = "the fields are written to cost what a real event would")]
pub enum Event {
    Damaged(Entity, Option<Entity>, f64, bool),
    Applied(Entity, Entity),
    Died(Entity),
}

impl Unit {
    pub fn new(slot: usize, health: f64) -> Self {
        let (team, class) = (slot % 2 == 1, class(slot));
        Self {
            health,
            mana: 100.0,
            power: 10.0,
            bonus: 0.0,
            armor: 30.0,
            pen: 5.0,
            crit: 0.2,
            resist: 0.25,
            ready: 0,
            is_stunned: false,
            team,
            class,
        }
    }

    pub fn may_attack(&self, from: &Transform, foe: &Unit, to: &Transform, frame: usize) -> bool {
        let is_able = self.health > 0.0 && self.ready <= frame && !self.is_stunned;
        is_able && foe.health > 0.0 && foe.team != self.team && squared(from.0, to.0) <= 25e6
    }

    /// Returns the health that the foe lost.
    pub fn swing(
        &mut self,
        foe: &mut Unit,
        (me, it): (Entity, Entity),
        frame: usize,
        random: &mut Random,
        events: &mut Vec<Event>,
    ) -> f64 {
        self.ready = frame + 54;
        let is_crit = random.unit() < self.crit;
        let roll = (self.power + self.bonus)
            * (0.8 + 0.4 * random.unit())
            * if is_crit { 2.0 } else { 1.0 };
        events.push(Event::Applied(it, me));
        foe.hurt(
            it,
            Some(me),
            roll * 100.0 / (100.0 + (foe.armor - self.pen).max(0.0)),
            is_crit,
            events,
        )
    }

    pub fn hurt(
        &mut self,
        me: Entity,
        by: Option<Entity>,
        amount: f64,
        is_crit: bool,
        events: &mut Vec<Event>,
    ) -> f64 {
        let lost = amount.min(self.health);
        self.health -= lost;
        events.push(Event::Damaged(me, by, amount, is_crit));
        if self.health <= 0.0 {
            events.push(Event::Died(me));
        }
        lost
    }
}

impl Dot {
    pub fn stack(
        &mut self,
        due: &mut Due,
        source: Entity,
        damage: f64,
        frame: usize,
        frames: usize,
        most: u32,
    ) {
        let next = if self.stacks == 0 { frame + 60 } else { self.next };
        *self = Dot {
            source: Some(source),
            damage,
            next,
            ends: frame + frames,
            stacks: most.min(self.stacks + 1),
        };
        due.0 = due.0.min(next);
    }
}
