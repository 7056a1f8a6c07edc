//! Searches in crowds of equal density and very different size.

use std::cell::LazyCell;

use abilium::hecs::World;
use abilium::{Activation, Catalog, EventKind, Position, Runtime, Search, Spawn};
use criterion::{BenchmarkId, Criterion};

const SPACING: f32 = 2.0;
const WANTED: usize = 8;
const PACK: &str = r#"
attributes.Hits = {}
effects.Touch.modifiers = [{ attribute = "Hits", add = 1 }]
abilities.cone = { area = { radius = 9, angle = 90, max_targets = 8 }, target = ["Touch"] }
abilities.chain = { area = { radius = 4, max_targets = 8, chain = "once" }, target = ["Touch"] }
templates.Post.without = ["tags", "abilities", "effects"]
templates.Caster.abilities = ["cone", "chain"]
"#;

fn post(number: usize, across: usize) -> Position {
    Position::new((number % across) as f32 * SPACING, (number / across) as f32 * SPACING, 0.0)
}

fn square(entities: usize) -> (Runtime, World) {
    let catalog = Catalog::from_toml(PACK).unwrap();
    let template = catalog.template("Post").unwrap();
    let (mut runtime, mut world) = (Runtime::new(catalog).unwrap(), World::new());
    runtime.reserve(&mut world, [(template, entities)]).unwrap();
    for number in 0..entities {
        runtime.spawn(&mut world, Spawn::of(template).at(post(number, entities.isqrt()))).unwrap();
    }
    (runtime, world)
}

fn segment_from(start: Position) -> Search {
    let [x, y, z] = start.to_array();
    Search::segment(start, Position::new(x + 20.0, y + 10.0, z), 5.0)
}

/// With a stride of 1 the searcher walks through the crowd, as a game's systems do. With a large one
/// it jumps about, so that in the large crowd every search starts from cold memory.
pub fn nearby(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("search");
    let shapes: [(_, fn(_) -> _); 2] =
        [("radius", |centre| Search::radius(centre, 6.0)), ("segment", segment_from)];
    for entities in [10_000, 1_000_000] {
        let crowd = LazyCell::new(|| square(entities));
        for (name, shape) in shapes {
            for (order, stride) in [("in_order", 1), ("scattered", 611_953)] {
                group.bench_function(
                    BenchmarkId::new(format!("{name}_{order}"), entities),
                    |bencher| {
                        let (view, mut found, mut number) = (crowd.0.view(&crowd.1), Vec::new(), 0);
                        bencher.iter(|| {
                            number = (number + stride) % entities;
                            view.search(
                                &shape(post(number, entities.isqrt())).limit(WANTED),
                                &mut found,
                            )
                            .unwrap();
                            assert_eq!(found.len(), WANTED);
                        });
                    },
                );
            }
        }
    }
}

/// One caster walks along the middle of the crowd, and aims at the second post ahead.
pub fn areas(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("area");
    for entities in [10_000_usize, 1_000_000] {
        let mut crowd = LazyCell::new(|| square(entities));
        for name in ["cone", "chain"] {
            group.bench_function(BenchmarkId::new(name, entities), |bencher| {
                let ((runtime, world), across) = (&mut *crowd, entities.isqrt());
                let catalog = runtime.catalog().clone();
                let caster = runtime.spawn(world, catalog.template("Caster").unwrap()).unwrap();
                let (ability, mut paces) = (catalog.ability(name).unwrap(), (10..90).cycle());
                let first = across * (across / 2);
                let row: Vec<_> = runtime
                    .view(world)
                    .iter_in_order()
                    .skip(first)
                    .take(across)
                    .map(|it| it.entity())
                    .collect();
                runtime.subscribe(&[EventKind::Applied]);
                bencher.iter(|| {
                    let pace = paces.next().unwrap();
                    let mut edit = runtime.edit(world);
                    edit.set_position(caster, post(first + pace, across)).unwrap();
                    edit.activate(caster, Activation::of(ability).on(row[pace + 2])).unwrap();
                    drop(edit);
                    assert_eq!(runtime.drain_events().count(), WANTED);
                });
                world.despawn(caster).unwrap();
            });
        }
    }
}
