//! A save outlives changes to the content: by itself, or by reconciling.

use abilium::Fault::*;
use abilium::Remedy::{self, *};
use abilium::SnapshotPart::*;
use abilium::{Activity, Snapshot};

use super::stage::{Cause, PACK, Stage, adjustments, cause, patched, seconds};

/// A strict restore is refused for the first of `expected`, and a reconciled one lists them all.
#[track_caller]
fn reconciled_from(
    snapshot: &Snapshot,
    patch: &[(&str, &str)],
    expected: &[(Cause<'_>, Remedy)],
) -> Stage {
    let mut stage = Stage::new(&patched(patch));
    stage.apply("Frenzy");
    assert_eq!(cause(&stage.refuses(stage.bound(snapshot))), expected[0].0);
    let report = stage.accepts(stage.bound(snapshot).reconciled());
    assert_eq!(adjustments(&report), expected);
    stage
}

#[track_caller]
fn reconciled(patch: &[(&str, &str)], expected: &[(Cause<'_>, Remedy)]) -> Stage {
    reconciled_from(&Stage::busy().snapshot(), patch, expected)
}

#[track_caller]
fn strictly(patch: &[(&str, &str)]) -> Stage {
    let mut stage = Stage::new(&patched(patch));
    stage.restore(&Stage::busy().snapshot());
    stage
}

#[test]
fn adding_and_reordering_content_disturbs_nothing() {
    let stage = strictly(&[
        ("tags = [\"State.Dead\"", "tags = [\"Aardvark\", \"State.Dead\""),
        ("[effects]", "[effects]\nAche = { damage = \"param.Ache\" }"),
        ("[abilities]", "[abilities]\nAct = { group = { name = \"Acts\", cooldown = 1 } }"),
        ("[templates.Crate]", "[templates.Ant]\n[templates.Crate]"),
    ]);
    assert_eq!(stage.snapshot(), Stage::busy().snapshot());

    let mut first = Stage::busy();
    let (add, percent) = ("\"Armor\", add = 20", "\"Vitality\", percent = 50");
    let (mana, health) = ("\"Mana\", amount = 2, every = 1", "\"Health\", amount = 1, every = 3");
    let mut second = strictly(&[
        (
            &format!("{percent} }}, {{ attribute = {add}"),
            &format!("{add} }}, {{ attribute = {percent}"),
        ),
        (
            &format!("{mana} }}, {{ attribute = {health}"),
            &format!("{health} }}, {{ attribute = {mana}"),
        ),
        ("Heat + 0.1 * source.Vitality", "0.1 * source.Vitality + Heat"),
        ("[attributes]", "[attributes]\nAgility = { formula = \"Vitality / 5\" }"),
    ]);
    assert_eq!(second.get("Agility"), 3.0);
    for _ in 0..12 {
        let values =
            |stage: &Stage| ["Health", "Mana", "Armor", "Vitality"].map(|it| stage.get(it));
        assert_eq!(values(&first), values(&second));
        first.advance(0.5);
        second.advance(0.5);
    }
}

#[test]
fn former_names_are_followed() {
    let stage = strictly(&[
        ("\"Mark.Blessed\"", "{ name = \"Mark.Holy\", renamed_from = [\"Mark.Blessed\"] }"),
        ("Might", "Vigor"),
        ("Vigor = { ", "Vigor = { renamed_from = [\"Might\"], "),
        ("Drain", "Siphon"),
        ("[abilities.Siphon]", "[abilities.Siphon]\nrenamed_from = [\"Drain\"]"),
    ]);
    assert_eq!(stage.read(|hero| hero.tag_count(stage.id("Mark.Holy"))), 1);
    assert_eq!(stage.stacks("Vigor"), 1);
    assert_eq!(stage.read(|hero| hero.casting().unwrap().ability), stage.id("Siphon"));

    let renamed = "[templates.Serf]\nrenamed_from = [\"Peasant\"]";
    let mut source = Stage::new(PACK);
    source.hero = source.foe;
    let (snapshot, mut stage) =
        (source.snapshot(), Stage::new(&patched(&[("[templates.Peasant]", renamed)])));
    stage.hero = stage.spawn(snapshot.template().unwrap());
    stage.restore(&snapshot);
    assert_eq!(stage.snapshot().template(), Some("Serf"));
}

#[test]
fn instances_keep_their_numbers_and_new_ones_take_todays() {
    let mut stage =
        strictly(&[("percent = 50", "percent = 100"), ("duration = 6", "duration = 1")]);
    assert_eq!(stage.get("Vitality"), 15.0);
    assert_eq!(stage.read(|hero| hero.remaining(stage.id("Might"))), seconds(3.75));
    stage.apply("Might");
    assert_eq!(stage.get("Vitality"), 25.0);
}

#[test]
fn todays_bounds_and_charges_have_the_last_word() {
    let stage = strictly(&[
        ("min = 0, max = 100", "min = 0, max = 30"),
        ("max = 60 }\nV", "max = 25 }\nV"),
    ]);
    assert_eq!((stage.get("Mana"), stage.get("Armor")), (30.0, 25.0));

    let mut source = Stage::new(PACK);
    source.activate("Dash");
    for (rule, expected) in
        [("max = 1, recovery = 4", (1, 0.0)), ("max = 5, recovery = 1", (2, 1.0))]
    {
        let mut stage = Stage::new(&patched(&[("max = 3, recovery = 4", rule)]));
        stage.restore(&source.snapshot());
        let charges = stage.grant_of("Dash").charges.unwrap();
        assert_eq!((charges.held, charges.recharge.seconds()), expected);
    }
}

#[test]
fn a_removed_definition_is_dropped() {
    let stage = reconciled(
        &[("Might", "Vigor")],
        &[
            ((Effects, Changed, Some("Burning")), Dropped),
            ((Effects, Unknown, Some("Might")), Dropped),
        ],
    );
    assert_eq!((stage.get("Vitality"), stage.stacks("Thorns")), (10.0, 1));
    reconciled(&[("Blessed", "Holy")], &[((Tags, Unknown, Some("Mark.Blessed")), Dropped)]);
    reconciled(
        &[("Drain", "Siphon")],
        &[((Grants, Unknown, Some("Drain")), Dropped), ((Cast, Unknown, Some("Drain")), Dropped)],
    );
    let mut source = Stage::new(PACK);
    source.activate("Dash");
    let gone = [((Groups, Unknown, Some("Global")), Dropped)];
    reconciled_from(&source.snapshot(), &[("Global", "Shared")], &gone);
}

#[test]
fn attributes_that_changed_without_a_migration() {
    let added = [("[attributes]", "[attributes]\nLuck = { default = 7 }")];
    let stage = reconciled(&added, &[((Attributes, Missing, Some("Luck")), Reset)]);
    assert_eq!(stage.get("Luck"), 7.0);
    reconciled_from(&stage.snapshot(), &[], &[((Attributes, Unknown, Some("Luck")), Dropped)]);
    let moved = [("Mana = { default", "Mana = { domain = \"support\", default")];
    let stage = reconciled(&moved, &[((Attributes, Changed, Some("Mana")), Reset)]);
    assert_eq!(stage.get("Mana"), 44.0);
}

#[test]
fn a_changed_regeneration_rule_starts_afresh() {
    let slower = [("amount = 2, every = 1", "amount = 2, every = 2")];
    let mut stage = reconciled(&slower, &[((Regeneration, Changed, Some("Mana")), Reset)]);
    stage.advance(1.999);
    assert_eq!(stage.get("Mana"), 44.0);
    stage.advance(0.001);
    assert_eq!(stage.get("Mana"), 46.0);
    reconciled(
        &[("\"Mana\", amount", "\"Armor\", amount")],
        &[
            ((Regeneration, Missing, Some("Armor")), Reset),
            ((Regeneration, Unknown, Some("Mana")), Dropped),
        ],
    );
}

#[test]
fn a_changed_ability_loses_its_cast() {
    let patches = [
        ("cast = 0.5", "cast = 0.6"),
        ("cast = 0.5", "cast = \"5 / source.Vitality\""),
        ("duration = 4, period = 0.5", "duration = 5, period = 0.5"),
        ("period = 0.5", "period = 1"),
        ("channel = {", "# {"),
        ("allow_self = true", "save_version = 2"),
        ("allow_self = true", "interrupted_by = [\"Mark\"]"),
    ];
    for patch in patches {
        let stage = reconciled(&[patch], &[((Cast, Changed, Some("Drain")), Dropped)]);
        assert_eq!(stage.read(|hero| hero.activity()), Activity::Idle);
    }
}

#[test]
fn an_effect_of_another_shape_is_dropped() {
    let cases = [
        ("Boots", "duration = 3, grant_abilities = [\"Blink\"]", "damage = 1"),
        ("Boots", "duration = 3,", "duration = inf,"),
        ("Boots", "duration = 3,", "duration = 3, period = 1, pulse = \"Heal\","),
        ("Boots", "duration = 3,", "duration = 3, absorb = { amount = 1 },"),
        ("Might", "\"Armor\", add = 20", "\"Mana\", add = \"source.Vitality\""),
        ("Burning", "0.1 * source.Vitality", "0.1 * source.Armor"),
        ("Burning", "Might) + param.Power", "Might) + param.Level"),
    ];
    for (effect, old, new) in cases {
        let stage = reconciled(&[(old, new)], &[((Effects, Changed, Some(effect)), Dropped)]);
        assert_eq!(stage.stacks(effect), 0);
    }
}

#[test]
fn an_effect_that_can_be_made_to_fit_is_kept() {
    let reset = |effect| [((Effects, Changed, Some(effect)), Reset)];
    let stage = reconciled(&[("\"source\", max = 3", "\"source\", max = 1")], &reset("Burning"));
    assert_eq!(stage.stacks("Burning"), 1);
    let stage = reconciled(&[("= [\"State.Burning\"]", "= [\"Mark.Cursed\"]")], &reset("Burning"));
    assert!(stage.read(|hero| hero.has_tag(stage.id("Mark.Cursed"))));
    let stage = reconciled(&[("\"Armor\", add = 20", "\"Mana\", add = 5")], &reset("Might"));
    assert_eq!((stage.get("Mana"), stage.get("Vitality")), (49.0, 15.0));
    let one_by_one = [("\"source\", max = 3", "\"source\", max = 3, expiry = \"one\"")];
    let mut stage = reconciled(&one_by_one, &reset("Burning"));
    stage.advance(5.75);
    assert_eq!(stage.read(|hero| hero.remaining(stage.id("Burning"))), seconds(8.0));
}

#[test]
fn an_effect_that_now_stacks_keeps_one_instance() {
    let mut source = Stage::new(PACK);
    source.apply("Boots");
    source.apply("Boots");
    let patch = [("duration = 3,", "duration = 3, stacking = {},")];
    let expected = [((Effects, Duplicate, Some("Boots")), Dropped)];
    assert_eq!(reconciled_from(&source.snapshot(), &patch, &expected).stacks("Boots"), 1);
}

#[test]
fn an_effect_whose_tags_no_longer_have_room_is_dropped() {
    let tags: Vec<String> = (0..32).map(|number| format!("T{number}")).collect();
    let declared = format!("tags = [\"{}\", \"State.Dead\"", tags.join("\", \""));
    let more_tags = ("tags = [\"State.Dead\"", declared.as_str());
    let mut source = Stage::new(&patched(&[more_tags]));
    tags.iter().for_each(|tag| source.tag(tag));
    source.apply("Boots");
    let patch = [more_tags, ("duration = 3,", "duration = 3, grant_tags = [\"Mark\"],")];
    let mut stage = Stage::new(&patched(&patch));
    let report = stage.accepts(stage.bound(&source.snapshot()).reconciled());
    assert_eq!(adjustments(&report), [((Effects, OverCapacity, Some("Boots")), Dropped)]);
}

#[test]
fn health_that_is_now_at_the_minimum_means_death() {
    let mut source = Stage::new(PACK);
    ["Bulwark", "Might"].into_iter().for_each(|effect| source.apply(effect));
    source.set("Health", 5.0);
    source.activate("Prayer");
    let stage = reconciled_from(
        &source.snapshot(),
        &[("100, min = 0", "100, min = 10")],
        &[
            ((Entity, Changed, None), Reset),
            ((Effects, Changed, Some("Might")), Dropped),
            ((Cast, Inconsistent, Some("Prayer")), Dropped),
        ],
    );
    assert_eq!((stage.read(|hero| hero.is_dead()), stage.stacks("Bulwark")), (true, 1));
    let patch = [("survives_death = true,", "")];
    reconciled_from(&stage.snapshot(), &patch, &[((Effects, Changed, Some("Bulwark")), Dropped)]);
}

#[test]
fn typed_states_that_no_longer_fit_take_their_defaults() {
    let mut source = Stage::new(PACK);
    let (hero, level) = (source.hero, source.id("Hero.Level"));
    source.edit().set_state(hero, level, 50, None).unwrap();
    let (snapshot, unfit) = (source.snapshot(), (States, Changed, Some("Hero.Level")));
    let versioned = "[profiles.Hero]\nversion = 2\n[profiles.Hero.states]";
    let cases = [
        (("min = 1, max = 60", "min = 1, max = 40"), (unfit, Reset), 1),
        (("[profiles.Hero.states]", versioned), ((States, Changed, Some("Hero")), Reset), 50),
        (("Hero.Omen", "Hero.Sign"), ((States, Unknown, Some("Hero.Omen")), Dropped), 50),
    ];
    for (patch, expected, value) in cases {
        let stage = reconciled_from(&snapshot, &[patch], &[expected]);
        let level = stage.read(|hero| hero.state(stage.id("Hero.Level")).unwrap().value());
        assert_eq!(level, value.into());
    }
}
