//! Giving an entity its fragments, and taking them away.

use std::any::TypeId;

use abilium_core::{StableId, Time};
use bytemuck::Zeroable;
use hecs::{Component, Entity, World};

use crate::binding::table::{Identity, Table};
use crate::layout::anchor::{Anchor, Extras};
use crate::layout::block::Block;
use crate::layout::changes::Changes;
use crate::layout::fragments::{
    Abilities, Column, Deadline, Details, Effects, FragmentSet, Handle, Header, Regen, Stored,
    Values,
};
use crate::layout::shape::{Shape, VALUE_LINES, with_lines};
use crate::machine;
use crate::population::Population;
use crate::spatial::Place;

/// Expands `$then!` with the size of a shape's values, and its optional fragments. hecs reserves only
/// for bundles known at compile time, and inserts them faster.
macro_rules! with_bundle {
    ($shape:expr, $then:ident) => {
        with_lines!($shape.size, LINES => with_bundle!(
            @ $shape, $then; LINES; REGEN => Regen, EFFECTS => Effects, ABILITIES => Abilities,
        ))
    };
    (@ $shape:expr, $then:ident; $($known:ident),*;) => { $then!($($known),*) };
    (@ $shape:expr, $then:ident; $($known:ident),*; $flag:ident => $next:ident, $($rest:tt)*) => {
        if $shape.fragments.contains(FragmentSet::$flag) {
            with_bundle!(@ $shape, $then; $($known,)* $next; $($rest)*)
        } else {
            with_bundle!(@ $shape, $then; $($known),*; $($rest)*)
        }
    };
}

/// What an entity is before its template or a save fills it in.
#[derive(Clone, Copy, Debug)]
pub struct Newcomer {
    pub id: StableId,
    /// The template's index.
    pub template: u16,
    pub shape: Shape,
    pub place: Place,
}

/// Gives an entity blank fragments, all marked as changed, and adds it to the indexes. It must exist
/// and have none yet. It has no attributes until their values are set.
pub fn attach(world: &mut World, population: &mut Population, entity: Entity, newcomer: &Newcomer) {
    insert_blank(world, population, entity, newcomer);
    population.admit(entity, newcomer.id, newcomer.place);
}

/// Gives one of the population's entities blank fragments in place of its own, which had the shape
/// `before`. It stays in the indexes, and has not left. No departure may be waiting to be reaped.
pub fn refit(
    world: &mut World,
    population: &mut Population,
    (entity, before): (Entity, Shape),
    newcomer: &Newcomer,
) {
    if before != newcomer.shape {
        detach(world, entity);
    }
    insert_blank(world, population, entity, newcomer);
    population.mailbox.open().clear();
}

fn insert_blank(
    world: &mut World,
    population: &mut Population,
    entity: Entity,
    newcomer: &Newcomer,
) {
    let Newcomer { id, template, shape, place } = *newcomer;
    let header = Header {
        entity: Handle::of(entity),
        owner: population.identity.owner,
        template,
        fragments: shape.fragments,
        id,
        ..Header::zeroed()
    };
    let extras = Stored::new(Extras { details: Details::zeroed(), block: Block::default() });
    let anchor = Anchor { extras, entity, id, mailbox: population.mailbox.clone() };
    let (deadline, changes) = (Deadline { due: Time::FOREVER }, Changes(u32::MAX));
    macro_rules! insert {
        ($lines:ident $(, $optional:ident)*) => {{
            let mut values = Values([[f64::NAN.to_bits(); _]; $lines]);
            values.0[0][..size_of::<Header>() / 8].copy_from_slice(bytemuck::cast_slice(&[header]));
            world.insert(entity, (
                anchor,
                Stored::new(values),
                Stored::new(place),
                Stored::new(deadline),
                Stored::new(changes),
                $(Stored::new($optional::zeroed()),)*
            ))
        }};
    }
    with_bundle!(shape, insert).expect("the caller checked that the entity exists");
    population.identity.value_sizes |= 1 << shape.size;
}

/// The most entities that room is made for.
pub const MOST_RESERVED: usize = 1 << 24;

/// Makes room for this many more entities of each shape, up to `most`. A shape may come up often.
pub fn reserve(world: &mut World, crowd: impl IntoIterator<Item = (Shape, usize)>, most: usize) {
    let stored = FragmentSet::REGEN | FragmentSet::EFFECTS | FragmentSet::ABILITIES;
    let mut shapes: Vec<(Shape, usize)> = Vec::new();
    for (mut shape, count) in crowd {
        shape.fragments &= stored;
        match shapes.iter_mut().find(|(known, _)| *known == shape) {
            Some((_, sum)) => *sum += count,
            None => shapes.push((shape, count)),
        }
    }
    for (shape, count) in shapes {
        reserve_shape(world, shape, count.min(most).min(MOST_RESERVED));
    }
}

/// It is not generic, or each caller's crate would compile hecs' code for every bundle again.
fn reserve_shape(world: &mut World, shape: Shape, additional: usize) {
    macro_rules! reserve {
        ($lines:ident $(, $optional:ident)*) => {
            reserve!(@ Values<$lines>, Place, Deadline, Changes $(, $optional)*)
        };
        (@ $($stored:ty),*) => {{
            world.reserve::<(Anchor, $(Stored<$stored>),*)>(additional as u32);
            &const { [TypeId::of::<Anchor>(), $(TypeId::of::<Stored<$stored>>()),*] }
        }};
    }
    let types: &[TypeId] = with_bundle!(shape, reserve);
    prefer_huge_pages(world, types, additional, shape);
}

fn prefer_huge_pages(world: &World, types: &[TypeId], additional: usize, shape: Shape) {
    let is_it = |archetype: &&hecs::Archetype| {
        archetype.component_types().len() == types.len()
            && types.iter().all(|id| archetype.has_dynamic(*id))
    };
    let Some(archetype) = world.archetypes().find(is_it) else { return };
    let table =
        Table::around(Identity::values_of_size(archetype, shape.size.into()), archetype, 0, false);
    for column in Column::ALL.into_iter().filter(|column| table.bytes(*column) > 0) {
        let [start, end] =
            [0, archetype.len() as usize + additional].map(|row| table.address(column, row));
        machine::prefer_huge_pages(start, end.addr() - start.addr());
    }
}

/// Whether any runtime is attached to the entity.
pub fn is_attached(world: &World, entity: Entity) -> bool {
    world.satisfies::<&Anchor>(entity)
}

/// The entities that no runtime is attached to.
pub fn unattached(world: &mut World) -> impl Iterator<Item = Entity> {
    world.query_mut::<hecs::Without<Entity, &Anchor>>().into_iter()
}

/// Takes all fragments off an entity, and leaves the host's components.
pub fn detach(world: &mut World, entity: Entity) {
    fn remove<T: Send>(world: &mut World, entity: Entity)
    where
        Stored<T>: Component,
    {
        // An error only says that the entity did not have it.
        let _ = world.remove_one::<Stored<T>>(entity);
    }

    // The values go first, because an entity that has them is taken to have the rest.
    (0..VALUE_LINES.len())
        .for_each(|size| with_lines!(size, N => remove::<Values<N>>(world, entity)));
    remove::<Effects>(world, entity);
    remove::<Abilities>(world, entity);
    remove::<Regen>(world, entity);
    let _ = world.remove::<(Anchor, Stored<Place>, Stored<Deadline>, Stored<Changes>)>(entity);
}

#[cfg(all(test, target_os = "linux"))]
mod tests {
    use super::*;

    /// Whether the kernel has been asked for huge pages behind an address.
    fn is_advised(address: usize) -> bool {
        let holds_it = |line: &str| {
            let (start, end) = line.split(' ').next()?.split_once('-')?;
            let [start, end] = [start, end].map(|it| usize::from_str_radix(it, 16).ok());
            Some((start?..end?).contains(&address))
        };
        let maps = std::fs::read_to_string("/proc/self/smaps").unwrap();
        let mut lines = maps.lines().skip_while(|line| holds_it(line) != Some(true));
        lines.find(|line| line.starts_with("VmFlags:")).unwrap().contains(" hg")
    }

    #[test]
    fn reserving_asks_for_huge_pages_where_the_kernel_has_them() {
        const CROWD: usize = 200_000;

        let has_them = std::path::Path::new("/sys/kernel/mm/transparent_hugepage").exists();
        let mut world = World::new();
        // The larger comes first, so that its archetype could be mistaken for the other's.
        let shapes = [FragmentSet::EFFECTS, FragmentSet::empty()]
            .map(|fragments| (Shape { fragments, size: 1 }, CROWD));
        reserve(&mut world, shapes, CROWD);
        let advised: Vec<_> = (world.archetypes().filter(|it| it.has::<Anchor>()))
            .map(|it| Identity::values_of_size(it, 1))
            .map(|(values, bytes)| is_advised(values.addr() + CROWD / 2 * bytes))
            .collect();
        assert_eq!(advised, [has_them; 2]);
    }
}
