//! Giving an entity its fragments, and taking them away.

use abilium_core::catalog::{Domain, Template};
use abilium_core::{Catalog, Id, Position, StableId, Team, TemplateId, Time};
use bytemuck::Zeroable;
use hecs::{Entity, EntityBuilder, World};

use crate::Resident;
use crate::fragments::{
    Abilities, Changes, Combat, Deadline, Details, Effects, Instances, Regen, Spill, Status,
    Support, Tags, Vitals, for_each_fragment,
};
use crate::machine;
use crate::population::{Population, Watch};

/// The optional fragments that a template's entities carry.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shape {
    combat: bool,
    support: bool,
    regen: bool,
    tags: bool,
    effects: bool,
    abilities: bool,
    spill: bool,
}

impl Shape {
    pub fn of(catalog: &Catalog, template: &Template) -> Self {
        let declared =
            |domain| catalog.attributes.iter().any(|attribute| attribute.domain == domain);
        let fragments = template.fragments;
        Self {
            combat: fragments.combat && declared(Domain::Combat),
            support: fragments.support && declared(Domain::Support),
            regen: !template.regen.is_empty(),
            tags: fragments.tags,
            effects: fragments.effects,
            abilities: fragments.abilities,
            spill: fragments.effects || fragments.abilities || template.profile.is_some(),
        }
    }
}

/// What an entity is before its template or a save fills it in.
#[derive(Clone, Copy, Debug)]
pub struct Newcomer {
    pub id: StableId,
    pub template: TemplateId,
    pub shape: Shape,
    pub team: Team,
    pub position: Position,
}

/// Attaches and detaches fragments, reusing one buffer.
#[derive(Default)]
pub struct Spawner {
    builder: EntityBuilder,
}

impl Spawner {
    /// Gives an entity blank fragments, all marked as changed, and adds it to the indexes.
    /// It must exist and have none yet.
    pub fn attach(
        &mut self,
        world: &mut World,
        population: &mut Population,
        entity: Entity,
        newcomer: &Newcomer,
    ) {
        let Newcomer { id, template, shape, team, position } = *newcomer;
        let status = Status { template: template.index() as u16, ..Status::zeroed() };
        let vitals = Vitals { id, team, position, ..Vitals::zeroed() };
        let builder = &mut self.builder;
        builder.add(status).add(vitals).add(Details::zeroed()).add(Deadline { due: Time::FOREVER });
        builder.add(Changes(u64::MAX)).add(population.watch(entity, id));
        add_if(builder, shape.combat, Combat::zeroed);
        add_if(builder, shape.support, Support::zeroed);
        add_if(builder, shape.regen, Regen::zeroed);
        add_if(builder, shape.tags, Tags::zeroed);
        add_if(builder, shape.effects, Effects::zeroed);
        add_if(builder, shape.effects, Instances::zeroed);
        add_if(builder, shape.abilities, Abilities::zeroed);
        add_if(builder, shape.spill, Spill::default);
        world.insert(entity, builder.build()).expect("the caller checked that the entity exists");
        population.admit(Resident { position, team, entity, id });
    }

    /// The most entities that room is made for.
    pub const MOST_RESERVED: usize = 1 << 24;

    /// Makes room for this many more entities of each shape, up to `most`. A shape may come up often.
    pub fn reserve(
        world: &mut World,
        crowd: impl IntoIterator<Item = (Shape, usize)>,
        most: usize,
    ) {
        let mut shapes: Vec<(Shape, usize)> = Vec::new();
        for (shape, count) in crowd {
            match shapes.iter_mut().find(|(known, _)| *known == shape) {
                Some((_, sum)) => *sum += count,
                None => shapes.push((shape, count)),
            }
        }
        for (shape, count) in shapes {
            Self::reserve_shape(world, shape, count.min(most).min(Self::MOST_RESERVED) as u32);
        }
    }

    /// hecs reserves only for bundles known at compile time, so this covers the shapes with all, or
    /// none, of tags, effects and abilities.
    fn reserve_shape(world: &mut World, shape: Shape, additional: u32) {
        macro_rules! reserve {
            ($($known:ty),*;) => {
                reserve_for::<(Status, Vitals, Details, Deadline, Changes, Watch, $($known),*)>(world, additional)
            };
            ($($known:ty),*; $flag:ident => $optional:ty, $($rest:tt)*) => {
                if shape.$flag {
                    reserve!($($known,)* $optional; $($rest)*)
                } else {
                    reserve!($($known),*; $($rest)*)
                }
            };
        }
        if shape.tags && shape.effects && shape.abilities {
            reserve!(Tags, Effects, Instances, Abilities, Spill; combat => Combat, support => Support, regen => Regen,);
        } else if !(shape.tags || shape.spill) {
            reserve!(; combat => Combat, support => Support, regen => Regen,);
        }
    }

    /// Whether any runtime is attached to the entity.
    pub fn is_attached(world: &World, entity: Entity) -> bool {
        world.satisfies::<&Watch>(entity)
    }

    /// Takes all fragments off an entity, and leaves the host's components.
    pub fn detach(world: &mut World, entity: Entity) {
        // An error only says that the entity did not have that one.
        let _ = world.remove::<(Watch, Changes)>(entity);
        let _ = world.remove_one::<Spill>(entity);
        for_each_fragment!(F => {
            let _ = world.remove_one::<F>(entity);
        });
    }
}

fn reserve_for<B: hecs::Bundle + 'static>(world: &mut World, additional: u32) {
    world.reserve::<B>(additional);
    B::with_static_ids(|types| {
        let Some(archetype) = world
            .archetypes()
            .find(|archetype| archetype.component_types().eq(types.iter().copied()))
        else {
            return;
        };
        let rows = archetype.len() as usize + additional as usize;
        for_each_fragment!(F => {
            if let Some(column) = archetype.get::<&F>() {
                machine::prefer_huge_pages(column.as_ptr().cast(), rows * size_of::<F>());
            }
        });
    });
}

fn add_if<T: hecs::Component>(builder: &mut EntityBuilder, wanted: bool, make: fn() -> T) {
    if wanted {
        builder.add(make());
    }
}
