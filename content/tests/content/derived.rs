//! What the compiler works out for the runtime.

use abilium_core::catalog::{
    Domain, Expiry, Party, Persistent, Renewal, StateValue, TimerChange, Timers,
};
use abilium_core::formula::{Formula, Input};
use abilium_core::{
    AbilityId, Affects, AttributeId, Catalog, EffectId, ExtensionId, Id, ParameterId, Subject,
    TagId, Team, TemplateId, Time,
};

use crate::{EVERY_KEY, catalog, load, names};

fn persistent<'c>(catalog: &'c Catalog, name: &str) -> &'c Persistent {
    catalog[catalog.find::<EffectId>(name).unwrap()].persistent().unwrap()
}

fn spelled(catalog: &Catalog, inputs: &[Input]) -> Vec<String> {
    let spell = |input: &Input| match *input {
        Input::Attribute(party, id) => format!("{party:?}.{}", catalog.name(id)),
        Input::Has(party, query) => format!("{party:?} has {}", catalog.name(query.tag)),
        other => format!("{other:?}"),
    };
    let mut spelled: Vec<String> = inputs.iter().map(spell).collect();
    spelled.sort();
    spelled
}

#[test]
fn keys_reach_their_compiled_fields() {
    let catalog = abilium_content::load_text(EVERY_KEY).unwrap().catalog;
    let burning = persistent(&catalog, "Burning");
    let stacking = burning.stacking.as_ref().unwrap();
    assert_eq!((stacking.max.constant(), stacking.renewal), (Some(3.0), Renewal::Pandemic));
    assert!(stacking.by_source && stacking.resets_period && stacking.expiry == Expiry::One);
    assert!(stacking.refuses_at_max && burning.live_pulse && burning.pulse_on_apply);
    let trigger = &burning.triggers[0];
    assert_eq!((trigger.to, trigger.affects), (Party::Other, Affects::Foes));
    assert_eq!(trigger.area.as_ref().unwrap().max_targets.constant(), Some(4.0));
    assert_eq!(
        [&trigger.chance, &trigger.cooldown].map(|it| it.as_ref()?.constant()),
        [Some(0.5), Some(1.0)]
    );

    let (fireball, group) = (&catalog.abilities[0], catalog.find("Global").unwrap());
    let changes =
        catalog[catalog.find::<EffectId>("Hit").unwrap()].instant().unwrap().cooldowns.iter();
    assert_eq!(
        changes.map(|it| (it.timers.clone(), it.change)).collect::<Vec<_>>(),
        [
            (Timers::Ability(fireball.id), TimerChange::Add),
            (Timers::Ability(fireball.id), TimerChange::Charges),
            (Timers::Group(group), TimerChange::Set)
        ]
    );
    assert_eq!(fireball.area.as_ref().unwrap().max_targets.constant(), Some(256.0));
    assert_eq!(spelled(&catalog, fireball.payload.as_ref().unwrap()), ["Source.Vitality"]);
    let requirement = &fireball.requires[0];
    assert_eq!((requirement.subject, requirement.tolerance), (Some(Subject::Target), 0.01));
    assert_eq!(requirement.attribute, catalog.find("Absorption"));

    let mage = &catalog.templates[0];
    assert_eq!((mage.team, mage.regen[0].every), (Team::named("red"), Time::frame(60)));
    assert!(!mage.fragments.combat && mage.fragments.support);
    assert_eq!(names::<ParameterId>(&catalog), ["amount", "Combo", "Level"]);
    assert_eq!(names::<ExtensionId>(&catalog), ["Combo", "InArena", "LineOfSight"]);
    assert_eq!(catalog.find::<TemplateId>("wizard"), Some(mage.id));
    assert_eq!(catalog.find::<AbilityId>("Firebolt"), Some(fireball.id));

    let migration = &catalog.migrations[0];
    let added = [("Vitality".into(), Domain::Support, 10.0), ("Luck".into(), Domain::Combat, 1.0)];
    assert_eq!(migration.add, added);
    assert_eq!(migration.convert[0].reads, ["Health", "Scale"]);
}

#[test]
fn tags_are_numbered_depth_first() {
    let text = r#"tags = ["A-B", "a.z", "A.B.c", "A B", "A", "AB", "A.Z"]"#;
    let catalog = abilium_content::load_text(text).unwrap().catalog;
    assert_eq!(names::<TagId>(&catalog), ["A", "A.B", "A.B.c", "a.z", "A B", "A-B", "AB"]);
    assert_eq!(catalog.tags.iter().map(|it| it.last).collect::<Vec<_>>(), [3, 2, 2, 3, 4, 5, 6]);
}

#[test]
fn a_renamed_parent_renames_its_children() {
    let catalog = catalog(
        r#"tags = [{ name = "New", renamed_from = ["Old"] }, { name = "New.B", renamed_from = ["New.A"] },
                   "New.B.Leaf", "New.Kept", "Old2.Kept", { name = "New", renamed_from = ["Older"] }]"#,
    );
    for former in ["Old.B.Leaf", "New.A.Leaf", "old.a.leaf", "Older.B.Leaf"] {
        assert_eq!(catalog.find::<TagId>(former).map(|id| catalog.name(id)), Some("New.B.Leaf"));
    }
    assert_eq!(catalog.find::<TagId>("Old.Missing"), None);
}

#[test]
fn a_former_name_in_content_works_with_a_warning() {
    let loaded = load("effects.New.renamed_from = ['Old']\nabilities.A.self = ['Old']").unwrap();
    assert_eq!(loaded.warnings[0].suggestion.as_deref(), Some("New"));
    assert_eq!(loaded.catalog.abilities[0].effects.on_self[0].effect, loaded.catalog.effects[0].id);
}

#[test]
fn the_stamp_follows_names_but_not_numbers() {
    let stamp = |text| catalog(text).stamp;
    assert_eq!(stamp("effects.A.damage = 'param.X'"), stamp("effects.a.damage = '2 * param.x'"));
    assert_ne!(stamp("effects.A.damage = 'param.X'"), stamp("effects.A.damage = 'param.Y'"));
    assert_ne!(stamp("effects.A = {}"), stamp("abilities.A = {}"));
}

#[test]
fn attributes_rank_after_what_they_read_and_hot_ones_come_first() {
    let catalog = catalog(
        r#"attributes = { Aaa = {}, Barrier = {}, Zeal = { max = "Cap" }, Cap = {} }
        damage_types.Any.absorbed_by = ["Barrier"]
        abilities.A.costs.Zeal = 1
        effects.E = { duration = 1, modifiers = [{ attribute = "Armor", add = "Health", live = true }] }"#,
    );
    let get = |name| &catalog[catalog.find::<AttributeId>(name).unwrap()];
    for pair in ["Vitality", "MaxHealth", "Health", "Armor"].windows(2) {
        assert!(get(pair[0]).rank < get(pair[1]).rank);
        assert_eq!(get(pair[0]).dependents, [get(pair[1]).rank]);
    }
    assert_eq!(catalog.attributes_by_rank[usize::from(get("Armor").rank)], get("Armor").id);
    let hottest = ["Health", "MaxHealth", "Barrier", "Zeal", "Cap", "Aaa"];
    assert_eq!(hottest.map(|name| get(name).slot.index()), [0, 1, 2, 3, 4, 5]);
}

#[test]
fn an_instance_captures_what_is_read_later() {
    let catalog = catalog(
        r#"damage_types.Pierce.taken = "amount + source.Armor - target.Armor"
        [effects.E]
        let = { Roll = "random(0, param.Early)" }
        duration = "source.Health"
        period = 1
        pulse = { damage = "Roll * target.Mana + param.Late", damage_type = "Pierce" }
        upkeep = { Mana = "source.Mana" }
        modifiers = [{ attribute = "Armor", add = "Vitality * has(target, State.Warded)", live = true }]"#,
    );
    let effect = persistent(&catalog, "E");
    let captures =
        ["OuterLet(0)", "Source.Armor", "Source.Mana", "Target has State.Warded", "Target.Mana"];
    assert_eq!(spelled(&catalog, &effect.captures), captures);
    assert_eq!(effect.later_parameters, [catalog.find("Late").unwrap()]);
    let read = ["Source.Armor", "Source.Health", "Source.Mana"];
    assert_eq!(spelled(&catalog, &catalog[effect.id].source_inputs), read);
}

#[test]
fn captures_pass_back_through_a_cycle_of_expiries() {
    let catalog = catalog(
        r#"[effects]
        Day = { duration = "source.Mana", on_expire = "Night" }
        Night = { duration = "source.Armor", on_expire = "Day", stacking = {}, on_max = { apply = "Blast" } }
        Blast = { damage = "source.Vitality + target.Health" }"#,
    );
    for name in ["Day", "Night"] {
        let captures = spelled(&catalog, &persistent(&catalog, name).captures);
        assert_eq!(captures, ["Source.Armor", "Source.Mana", "Source.Vitality"]);
    }
}

#[test]
fn a_named_pulse_takes_the_id_and_the_tags_of_its_effect() {
    let catalog = catalog(
        r#"effects.A = { duration = inf, period = 1, pulse = "Z", tags = ["Effect"] }
        effects.Z = { damage = "source.Mana", tags = ["Effect.1", "Effect"] }"#,
    );
    let effect = persistent(&catalog, "A");
    let pulse = effect.pulse.as_ref().unwrap();
    assert_eq!((pulse.id, &effect.duration), (effect.id, &None));
    assert_eq!(
        pulse.tags.iter().map(|id| catalog.name(*id)).collect::<Vec<_>>(),
        ["Effect", "Effect.1"]
    );
    assert_eq!(spelled(&catalog, &effect.captures), ["Source.Mana"]);
}

#[test]
fn lets_are_sorted_after_those_they_read() {
    let catalog = catalog(r#"effects.E = { let = { C = "b", A = "1", B = "A" }, damage = "C" }"#);
    let effect = catalog.effects[0].instant().unwrap();
    let lets: Vec<_> =
        effect.lets.iter().map(|it| (it.name.as_str(), it.formula.clone())).collect();
    assert_eq!(
        lets,
        [("A", Formula::Constant(1.0)), ("B", Formula::Local(0)), ("C", Formula::Local(1))]
    );
    assert_eq!(effect.damage[0].amount, Formula::Local(2));
}

#[test]
fn pause_depth_rises_along_a_chain_and_rivals_share_it() {
    let catalog = catalog(
        r#"[effects]
        Last = { duration = 1, paused_by = ["State.Warded"] }
        Ward = { duration = 1, grant_tags = ["State.Warded"], exclusive = { group = "g" } }
        Rival = { duration = 1, paused_by = ["State.Stunned"], exclusive = { group = "G" } }
        Stun = { duration = 1, grant_tags = ["State.Stunned.Hard"] }"#,
    );
    let depths =
        ["Stun", "Rival", "Ward", "Last"].map(|name| persistent(&catalog, name).pause_depth);
    assert_eq!(depths, [0, 1, 1, 2]);
}

#[test]
fn an_ability_needs_a_target_when_it_mentions_one() {
    let cases = [
        ("self = ['E'], cooldown = 'source.Mana'", false),
        ("target = ['E']", true),
        ("range = 5", true),
        ("affects = 'foes'", true),
        ("target_tags.blocked = ['State']", true),
        ("channel = { duration = 1, period = 1, target = ['E'] }", true),
        ("target = ['E'], deliver = 'host'", false),
        ("target = ['E'], deliver = 'host', range = 5", true),
        ("target = ['E'], range = 5, affects = 'foes', area.radius = 1", false),
        ("area.radius = 1, policies = ['Sight']", true),
        ("area.radius = 1, requires_target = true", true),
        ("area.radius = 1, costs.Mana = 'target.Mana'", true),
        ("requires = ['has(target, State)']", true),
    ];
    for (keys, expected) in cases {
        let catalog =
            catalog(&format!("effects.E.damage = 'target.Mana'\nabilities.A = {{ {keys} }}"));
        assert_eq!(catalog.abilities[0].needs_target, expected, "{keys}");
    }
}

#[test]
fn a_cast_or_cooldown_of_zero_is_none() {
    let catalog = catalog("abilities.A = { cast = 0, cooldown = -1, usable_while_busy = true }");
    assert_eq!((&catalog.abilities[0].cast, &catalog.abilities[0].cooldown), (&None, &None));
}

#[test]
fn states_have_defaults_of_their_own_types() {
    let catalog = catalog(
        r#"[profiles.P.states]
        Flag = { type = "bool", default = "TRUE" }
        Big = { type = "integer", default = 9007199254740993 }
        Level = { type = "integer", min = 1 }
        Debt = { type = "float", max = -2 }
        Title = { type = "name" }
        Mood = { type = "tag", default = "flag" }"#,
    );
    let states = &catalog.profiles[0].states;
    let expected = [
        StateValue::Bool(true),
        StateValue::Integer(9_007_199_254_740_993),
        StateValue::Integer(1),
        StateValue::Float(-2.0),
        StateValue::Name(String::new()),
        StateValue::Tag(Some(states[0].tag)),
    ];
    assert_eq!(states.iter().map(|it| it.default.clone()).collect::<Vec<_>>(), expected);
    assert_eq!(catalog.tags[states[0].tag.index()].tag, catalog.find("Flag").unwrap());
}
