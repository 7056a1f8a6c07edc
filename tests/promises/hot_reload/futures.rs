//! Seeded fights with every mechanic, patched as they go.

use abilium::{
    AbilityId, Activation, Catalog, EffectId, Event, EventKind, Position, Runtime, Spawn,
    TemplateId, Time,
};

use crate::arena::{Arena, catalog};

const PACKS: [&str; 4] = [
    include_str!("../composed/pack.toml"),
    include_str!("../summoning/pack.toml"),
    include_str!("../../golden/snapshots/pack-5.toml"),
    include_str!("../../net/pack.toml"),
];

struct Dice(u64);

impl Dice {
    fn below(&mut self, count: usize) -> usize {
        self.0 =
            self.0.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (self.0 >> 33) as usize % count
    }

    fn id<I: abilium::Id>(&mut self, catalog: &Catalog) -> I {
        catalog.ids().nth(self.below(catalog.ids::<I>().len())).unwrap()
    }
}

/// It uses the first catalog's ids throughout.
fn fight(pack: &str, seed: u64, mut between: impl FnMut(&mut Arena, usize)) -> (Vec<Event>, u64) {
    let (catalog, mut dice) = (catalog(pack), Dice(seed));
    let mut arena = Arena::of(Runtime::builder(catalog.clone()).seed(seed).build().unwrap());
    arena.runtime.subscribe(EventKind::ALL);
    let mut crowd = Vec::new();
    for turn in 0..60 {
        let spawn = Spawn::of(dice.id::<TemplateId>(&catalog)).at(Position::new(
            dice.below(6) as f32,
            0.0,
            0.0,
        ));
        crowd.extend((turn < 8).then(|| arena.runtime.spawn(&mut arena.world, spawn).unwrap()));
        for _ in 0..3 {
            let [one, other] = [(); 2].map(|()| crowd[dice.below(crowd.len())]);
            _ = arena
                .edit()
                .activate(one, Activation::of(dice.id::<AbilityId>(&catalog)).on(other));
            _ = arena
                .edit()
                .apply(other, abilium::Application::of(dice.id::<EffectId>(&catalog)).by(one));
        }
        between(&mut arena, turn);
        arena.runtime.step(&mut arena.world, Time::from_millis(dice.below(400) as i64)).unwrap();
    }
    (arena.runtime.drain_events().collect(), arena.hash())
}

#[test]
fn the_same_content_changes_no_future() {
    for (pack, seed) in PACKS.into_iter().flat_map(|pack| (0..3).map(move |seed| (pack, seed))) {
        let (same, plain) = (catalog(pack), fight(pack, seed, |_, _| {}));
        let patched = fight(pack, seed, |arena, _| {
            assert_eq!(arena.runtime.patch(&mut arena.world, same.clone()), Ok(Default::default()));
        });
        assert!(plain.0.len() > 200 && patched == plain, "seed {seed} of\n{pack}");
    }
}

/// Changes some numbers, drops some lines and adds a name, as far as the pack still loads.
fn mutated(pack: &str, dice: &mut Dice) -> String {
    (0..8).fold(pack.to_owned(), |pack, _| {
        let mut lines: Vec<String> = pack.lines().map(str::to_owned).collect();
        let (at, digit) = (dice.below(lines.len()), char::from(b'1' + dice.below(9) as u8));
        match dice.below(4) {
            0 => lines[at].clear(),
            1 => lines.push(format!(
                "[attributes.Aa{digit}]\n[effects.Aa{digit}]\n[templates.Aa{digit}]"
            )),
            _ => {
                lines[at] = lines[at].replacen(
                    |it: char| it.is_ascii_digit(),
                    &digit.to_string(),
                    1 + dice.below(3),
                )
            }
        }
        Some(lines.join("\n")).filter(|it| Catalog::from_toml(it).is_ok()).unwrap_or(pack)
    })
}

#[test]
fn random_patches_keep_every_invariant_and_leave_a_world_that_can_be_saved() {
    let mut adjusted = 0;
    for (pack, seed) in PACKS.into_iter().flat_map(|pack| (0..2).map(move |seed| (pack, seed))) {
        let mut dice = Dice(seed + 100);
        fight(pack, seed, |arena, turn| {
            let Some(Ok(report)) = (turn % 8 == 7).then(|| arena.patch(&mutated(pack, &mut dice)))
            else {
                return;
            };
            adjusted += report.adjustments().len();
            let mut other = Arena::of(Runtime::new(arena.runtime.catalog().clone()).unwrap());
            let save = arena.runtime.save(&mut arena.world).unwrap();
            assert_eq!(other.runtime.load(&mut other.world, &save).unwrap().failures().count(), 0);
            assert_eq!(other.hash(), arena.hash());
        });
    }
    assert!(adjusted > 10);
}
