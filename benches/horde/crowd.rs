//! What both sides share: the host's components, its movement, and who acts when.

use abilium::RuntimeBuilder;
use abilium::hecs::{Entity, EntityBuilder, World};

use crate::random::Random;

#[derive(Clone, Copy)]
pub struct Crowd {
    pub units: usize,
    pub archetypes: usize,
}

/// A position, and a rotation that only takes up room.
#[derive(Clone, PartialEq)]
pub struct Transform(pub [f32; 3], [f32; 4]);
#[derive(Clone, PartialEq)]
struct Velocity([f32; 2]);
/// A unit's place in the roster. Its team is the slot's parity.
#[derive(Clone, PartialEq)]
pub struct Slot(pub usize);
/// Each set of these makes another archetype.
#[derive(Clone, PartialEq)]
struct Extra<const N: usize>([f32; 4]);

#[derive(Clone, Copy, PartialEq)]
pub enum Class {
    Grunt,
    Rogue,
    Vampire,
    Mage,
    Captain,
}

pub fn class(slot: usize) -> Class {
    match slot / 2 % 100 {
        0..60 => Class::Grunt,
        60..80 => Class::Rogue,
        80..94 => Class::Vampire,
        94..99 => Class::Mage,
        _ => Class::Captain,
    }
}

impl Crowd {
    /// The field holds one unit to ten square metres.
    pub fn side(self) -> f32 {
        (self.units as f32 * 10.0).sqrt()
    }

    pub fn spawn(self, world: &mut World, random: &mut Random, slot: usize) -> (Entity, [f32; 3]) {
        let at = [random.unit() as f32 * self.side(), random.unit() as f32 * self.side(), 0.0];
        let (sin, cos) = (random.unit() as f32 * std::f32::consts::TAU).sin_cos();
        let (mut builder, extras) = (EntityBuilder::new(), random.below(self.archetypes));
        builder.add_bundle((Transform(at, [0.0; 4]), Velocity([4.0 * cos, 4.0 * sin]), Slot(slot)));
        macro_rules! add {
            ($($bit:literal)*) => {$(
                if extras >> $bit & 1 == 1 {
                    builder.add(Extra::<$bit>([0.0; 4]));
                }
            )*};
        }
        add!(0 1 2 3 4 5 6 7);
        (world.spawn(builder.build()), at)
    }

    /// Has rewinds restore all that [`spawn`](Self::spawn) gives a unit.
    pub fn rewound(self, builder: RuntimeBuilder) -> RuntimeBuilder {
        let mut builder = builder
            .rewind_component::<Transform>()
            .rewind_component::<Velocity>()
            .rewind_component::<Slot>();
        macro_rules! add {
            ($($bit:literal)*) => {$(
                if self.archetypes > 1 << $bit {
                    builder = builder.rewind_component::<Extra<$bit>>();
                }
            )*};
        }
        add!(0 1 2 3 4 5 6 7);
        builder
    }

    pub fn walk(self, world: &mut World) {
        let side = self.side();
        for (transform, velocity) in world.query_mut::<(&mut Transform, &mut Velocity)>() {
            for (at, speed) in transform.0.iter_mut().zip(&mut velocity.0) {
                *at += *speed / 60.0;
                if !(0.0..=side).contains(at) {
                    *speed = -*speed;
                }
            }
        }
    }

    /// The slots of each of a second's 60 frames, `times` over.
    pub fn turns(self, random: &mut Random, times: usize) -> Vec<Vec<usize>> {
        let mut turns = vec![Vec::new(); 60];
        (0..times * self.units).for_each(|it| turns[random.below(60)].push(it % self.units));
        turns
    }

    pub fn foe(self, random: &mut Random, slot: usize) -> usize {
        random.below(self.units / 2) * 2 + (!slot & 1)
    }
}
