//! The parts of a frame.

use std::hint::black_box;

use abilium::hecs::{Entity, World};

use super::grid::Grid;
use super::unit::{Due, Event, Timers, Unit};
use crate::crowd::{Class, Crowd, Slot, Transform, class};
use crate::random::Random;

pub struct Game {
    pub world: World,
    pub random: Random,
    crowd: Crowd,
    pub units: Vec<Entity>,
    pub grid: Grid,
    pub events: Vec<Event>,
    /// Auras and fireballs that go off this frame: who, around whom, and the caster's state.
    areas: Vec<(Entity, Entity, Unit)>,
}

impl Game {
    pub fn new(crowd: Crowd, health: f64) -> Self {
        let mut game = Self {
            world: World::new(),
            random: Random(1),
            crowd,
            units: Vec::new(),
            grid: Grid::new(crowd.side()),
            events: Vec::new(),
            areas: Vec::new(),
        };
        game.units = (0..crowd.units).map(|slot| game.spawn(slot, health, 0)).collect();
        game
    }

    fn spawn(&mut self, slot: usize, health: f64, frame: usize) -> Entity {
        let (entity, _) = self.crowd.spawn(&mut self.world, &mut self.random, slot);
        let has_clock = matches!(class(slot), Class::Mage | Class::Captain);
        let next_second = if has_clock { frame + 1 + self.random.below(60) } else { usize::MAX };
        self.world
            .insert(
                entity,
                (
                    Unit::new(slot, health),
                    Timers { next_second, ..Timers::default() },
                    Due(next_second),
                ),
            )
            .unwrap();
        entity
    }

    pub fn act(&mut self, turn: &[usize], frame: usize) {
        let mut view = self.world.view_mut::<(&mut Unit, &mut Timers, &mut Due, &Transform)>();
        for &slot in turn {
            let (me, it) = (self.units[slot], self.units[self.crowd.foe(&mut self.random, slot)]);
            let [Some((unit, timers, due, from)), Some((foe, foe_timers, foe_due, to))] =
                view.get_disjoint_mut([me, it])
            else {
                continue;
            };
            if !unit.may_attack(from, foe, to, frame) {
                continue;
            }
            if unit.class == Class::Mage {
                if unit.mana >= 5.0 {
                    timers.cast = Some((frame + 30, it));
                    due.0 = due.0.min(frame + 30);
                }
                continue;
            }
            let lost = unit.swing(foe, (me, it), frame, &mut self.random, &mut self.events);
            if unit.class == Class::Vampire {
                unit.health = (unit.health + 0.1 * lost).min(150.0);
                self.events.push(Event::Applied(me, me));
            } else if unit.class == Class::Rogue && foe.health > 0.0 && self.random.unit() < 0.5 {
                foe_timers.dots[0].stack(
                    foe_due,
                    me,
                    0.2 * (unit.power + unit.bonus),
                    frame,
                    360,
                    5,
                );
                self.events.push(Event::Applied(it, me));
            }
        }
    }

    pub fn run_timers(&mut self, frame: usize) {
        for (me, due, timers, unit) in
            self.world.query_mut::<(Entity, &mut Due, &mut Timers, &mut Unit)>()
        {
            if due.0 > frame || unit.health <= 0.0 {
                continue;
            }
            let mut next = usize::MAX;
            for dot in timers.dots.iter_mut().filter(|it| it.stacks > 0) {
                if dot.next <= frame && unit.health > 0.0 {
                    dot.next += 60;
                    unit.hurt(
                        me,
                        dot.source,
                        dot.damage * f64::from(dot.stacks) * (1.0 - unit.resist),
                        false,
                        &mut self.events,
                    );
                }
                if dot.next > dot.ends { dot.stacks = 0 } else { next = next.min(dot.next) }
            }
            if timers.inspired_until > frame {
                next = next.min(timers.inspired_until)
            } else {
                unit.bonus = 0.0
            }
            if timers.next_second <= frame {
                timers.next_second += 60;
                if unit.class == Class::Mage {
                    unit.mana = (unit.mana + 5.0).min(100.0)
                } else {
                    self.areas.push((me, me, *unit))
                }
            }
            match timers.cast {
                Some((ends, foe)) if ends <= frame => {
                    (timers.cast, unit.mana, unit.ready) = (None, unit.mana - 5.0, frame + 24);
                    self.areas.push((me, foe, *unit));
                }
                Some((ends, _)) => next = next.min(ends),
                None => {}
            }
            due.0 = next.min(timers.next_second);
        }
    }

    pub fn land_areas(&mut self, frame: usize) {
        let (mut view, mut near) =
            (self.world.view_mut::<(&mut Unit, &mut Timers, &mut Due, &Transform)>(), Vec::new());
        for (me, around, caster) in self.areas.drain(..) {
            let Some(centre) = view.get_mut(around).map(|it| it.3.0) else { continue };
            let (is_aura, power) = (caster.class == Class::Captain, caster.power + caster.bonus);
            let (radius, most) = if is_aura { (8.0, 16) } else { (4.0, 8) };
            near.clear();
            self.grid.near(centre, radius, |distance, it| {
                if view.get_mut(it).is_some_and(|(unit, ..)| {
                    unit.health > 0.0 && (unit.team == caster.team) == is_aura
                }) {
                    near.push((distance.to_bits(), it));
                }
            });
            near.sort_unstable();
            for &(_, it) in near.iter().take(most) {
                let (unit, timers, due, _) = view.get_mut(it).unwrap();
                self.events.push(Event::Applied(it, me));
                if is_aura {
                    (unit.bonus, timers.inspired_until, due.0) =
                        (0.2 * power, frame + 90, due.0.min(frame + 90));
                } else {
                    unit.hurt(
                        it,
                        Some(me),
                        2.0 * power * (1.0 - unit.resist),
                        false,
                        &mut self.events,
                    );
                    timers.dots[1].stack(due, me, 0.3 * power, frame, 240, 1);
                    self.events.push(Event::Applied(it, me));
                }
            }
        }
    }

    pub fn present(&mut self, frame: usize) -> usize {
        let (mut events, mut blows) = (std::mem::take(&mut self.events), 0);
        for event in events.drain(..) {
            match black_box(event) {
                Event::Damaged(..) => blows += 1,
                Event::Applied(..) => {}
                Event::Died(entity) => {
                    let slot = self.world.get::<&Slot>(entity).unwrap().0;
                    self.world.despawn(entity).unwrap();
                    self.units[slot] = self.spawn(slot, 150.0, frame);
                }
            }
        }
        self.events = events;
        blows
    }
}
