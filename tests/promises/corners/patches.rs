//! A patch never changes, or fails to change, a saved entity without a word.

use abilium::{LoadOptions, Position, Spawn, WorldSave};

use super::{Game, HERO};

const CONTENT: &str = "tags = ['Old', 'New']
    attributes.Power = {}\nattributes.Armor = {}
    effects.Aura.duration = inf\neffects.Glow.duration = inf
    abilities = { Jab = {}, Kick = {}, Dash = {} }";
const BEFORE: &str = "effects.Buff = { duration = 9, modifiers = [{ attribute = 'Power', add = 1 }] }
    templates.Unit = { tags = ['Old'], abilities = ['Jab', 'Kick'], effects = ['Aura'], attributes = { Power = 10, Armor = 10 } }";
const AFTER: &str = "effects.Buff = { duration = 9, modifiers = [{ attribute = 'Power', add = 2 }] }
    templates.Unit = { tags = ['New'], abilities = ['Jab', 'Kick', 'Dash'], effects = ['Glow'], attributes = { Power = 20, Armor = 20 } }";

/// A hero who has lost an ability, trained an attribute, taken a buff and walked away.
fn played() -> WorldSave {
    let mut game = Game::new(&format!("{CONTENT}\n{BEFORE}"));
    let (hero, catalog) = (game.spawn(|it| it.id(HERO)), game.catalog.clone());
    let mut edit = game.edit();
    edit.revoke(hero, catalog.ability("Kick").unwrap()).unwrap();
    edit.set_base(hero, catalog.attribute("Armor").unwrap(), 15.0).unwrap();
    edit.apply(hero, catalog.effect("Buff").unwrap()).unwrap();
    edit.set_position(hero, Position::new(3.0, 0.0, 0.0)).unwrap();
    drop(edit);
    game.save()
}

/// The count of messages, and the hero in words.
fn loaded(save: &WorldSave, (pack, home): (&str, f32), options: &LoadOptions) -> (usize, String) {
    let mut game = Game::new(&format!("{CONTENT}\n{pack}"));
    let hero = game.spawn(|it| it.id(HERO).at(Position::new(home, 0.0, 0.0)));
    let (report, catalog) = (game.load_with(save, options), &game.catalog);
    assert_eq!(report.failures().next(), None);
    let words = game.read(hero, |it| {
        let tags = catalog.ids().filter(|tag| it.tag_count(*tag) > 0).map(|tag| catalog.name(tag));
        let mut names: Vec<_> = (tags.chain(it.grants().map(|it| catalog.name(it.ability))))
            .chain(it.effects().map(|it| catalog.name(it.effect)))
            .flatten()
            .collect();
        names.sort_unstable();
        let [power, armor] = ["Power", "Armor"].map(|name| game.value(hero, name));
        format!("{} {power} {armor} at {}", names.join(" "), it.position().to_array()[0])
    });
    (report.records()[0].messages().len(), words)
}

#[test]
fn a_templates_changes_are_reported_and_adopted_on_request_and_play_is_kept() {
    let golden = WorldSave::from_bytes(include_bytes!("../../golden/played-2.save")).unwrap();
    let (plain, adopting) = (LoadOptions::new(), LoadOptions::new().adopt_patches());
    let as_saved = "Aura Buff Jab Old 11 15 at 3".to_owned();
    for save in [played(), golden] {
        assert_eq!(loaded(&save, (BEFORE, 0.0), &adopting), (0, as_saved.clone()));
        assert_eq!(loaded(&save, (AFTER, 50.0), &plain), (8, as_saved.clone()));
        let adopted = "Buff Dash Glow Jab New 22 15 at 50".to_owned();
        assert_eq!(loaded(&save, (AFTER, 50.0), &adopting), (8, adopted));
    }
}

#[test]
fn a_base_that_a_formula_replaces_is_reported() {
    let mut game = Game::new("attributes.Power.default = 7");
    let hero = game.spawn_at(0.0);
    let mut next = Game::new("attributes.Power.formula = 'Health / 100'");
    let report = next.load(&game.save());
    assert_eq!(report.configuration_mismatches(), 1);
    assert!(report.records()[0].to_string().contains("`Power` was 7"), "{report:?}");

    let (snapshot, other) = (game.edit().view().snapshot(hero).unwrap(), next.spawn_at(0.0));
    assert_eq!(next.edit().restore(other, snapshot).unwrap().notices().len(), 1);
}

#[test]
fn a_placed_entity_loads_into_any_other_template_with_a_mismatch() {
    let pack = "profiles.P.states.Gold.type = 'integer'\nabilities.Jab = {}
        attributes.Armor.domain = 'combat'
        templates.Unit = { abilities = ['Jab'], profile = 'P' }
        templates.Elite.regen = [{ attribute = 'Health', amount = 1, every = 1 }]
        templates.Slow.regen = [{ attribute = 'Health', amount = 1, every = 2 }]
        templates.Prop.without = ['abilities', 'combat', 'tags']";
    let placed = |template| {
        let mut game = Game::new(pack);
        let spawn = Spawn::of(game.catalog.template(template).unwrap()).id(HERO);
        let entity = game.runtime.spawn(&mut game.world, spawn).unwrap();
        if let Ok(gold) = game.catalog.tag("Gold") {
            _ = game.edit().set_state(entity, gold, 5, None);
        }
        (game, entity)
    };
    let templates = ["Unit", "Elite", "Slow", "Prop"];
    for (from, to) in templates.into_iter().flat_map(|from| templates.map(|to| (from, to))) {
        let ((mut game, guard), (mut next, heir)) = (placed(from), placed(to));
        game.edit().damage(guard, 1.0).unwrap();
        let report = next.load_with(&game.save(), &LoadOptions::new().all_or_nothing());
        assert_eq!(report.configuration_mismatches(), usize::from(from != to), "{from} {to}");
        assert_eq!(next.value(heir, "Health"), 999.0, "{from} {to}");
    }
}
