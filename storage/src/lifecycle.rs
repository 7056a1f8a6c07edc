//! Giving an entity its fragments, and taking them away.

use abilium_core::catalog::{Domain, Template};
use abilium_core::{Catalog, Id, Position, StableId, Team, TemplateId, Time};
use bytemuck::Zeroable;
use hecs::{Entity, EntityBuilder, World};

use crate::Resident;
use crate::fragments::{
    Abilities, Changes, Combat, Deadline, Details, Effects, Fragment, Instances, Regen, Spill,
    Status, Support, Tags, Vitals, for_each_fragment,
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

/// Expands `$then!` with the optional components of a shape, if it has all or none of tags, effects
/// and abilities. hecs reserves only for bundles known at compile time, and inserts them faster.
macro_rules! with_bundle {
    ($shape:ident, $then:ident, $otherwise:expr) => {
        if $shape.tags && $shape.effects && $shape.abilities {
            with_bundle!(@ $shape, $then; Tags, Effects, Instances, Abilities, Spill; combat => Combat, support => Support, regen => Regen,)
        } else if !($shape.tags || $shape.spill) {
            with_bundle!(@ $shape, $then; ; combat => Combat, support => Support, regen => Regen,)
        } else {
            $otherwise
        }
    };
    (@ $shape:ident, $then:ident; $($known:ty),*;) => { $then!($($known),*) };
    (@ $shape:ident, $then:ident; $($known:ty),*; $flag:ident => $optional:ty, $($rest:tt)*) => {
        if $shape.$flag {
            with_bundle!(@ $shape, $then; $($known,)* $optional; $($rest)*)
        } else {
            with_bundle!(@ $shape, $then; $($known),*; $($rest)*)
        }
    };
}

/// A component as a new entity has it.
trait Blank: hecs::Component {
    fn blank() -> Self;
}

impl<F: Fragment> Blank for F {
    fn blank() -> Self {
        Self::zeroed()
    }
}

impl Blank for Spill {
    fn blank() -> Self {
        Self::default()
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
        let (details, deadline) = (Details::blank(), Deadline { due: Time::FOREVER });
        let (changes, watch) = (Changes(u64::MAX), population.watch(entity, id));
        macro_rules! insert {
            ($($optional:ty),*) => {
                world.insert(entity, (status, vitals, details, deadline, changes, watch, $(<$optional>::blank()),*))
            };
        }
        let inserted = with_bundle!(shape, insert, {
            self.builder.add_bundle((status, vitals, details, deadline, changes, watch));
            self.add_blanks(shape);
            world.insert(entity, self.builder.build())
        });
        inserted.expect("the caller checked that the entity exists");
        population.admit(Resident { position, team, entity, id });
    }

    fn add_blanks(&mut self, shape: Shape) {
        self.add_if::<Combat>(shape.combat);
        self.add_if::<Support>(shape.support);
        self.add_if::<Regen>(shape.regen);
        self.add_if::<Tags>(shape.tags);
        self.add_if::<Effects>(shape.effects);
        self.add_if::<Instances>(shape.effects);
        self.add_if::<Abilities>(shape.abilities);
        self.add_if::<Spill>(shape.spill);
    }

    fn add_if<T: Blank>(&mut self, wanted: bool) {
        if wanted {
            self.builder.add(T::blank());
        }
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
            let count = count.min(most).min(Self::MOST_RESERVED) as u32;
            macro_rules! reserve {
                ($($optional:ty),*) => {
                    reserve_for::<(Status, Vitals, Details, Deadline, Changes, Watch, $($optional),*)>(world, count)
                };
            }
            with_bundle!(shape, reserve, {});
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
