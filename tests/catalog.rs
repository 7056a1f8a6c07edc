//! What a host and its tools can ask of a catalog.
#![cfg(feature = "content")]

use abilium::definitions::{Ability, Definitions};
use abilium::{Catalog, Intent, Scenario};
use abilium_core::{AbilityId, About, Affects, Code, ExtensionId, Kind, Refusal, Subject, Team};

const PACK: &str = r#"tags = ["State.Dead", "State.Stunned.Hard", "Spare"]
death = { health = "Health", tag = "State.Dead" }
curves.Power = [[1, 1], [2, 2]]
[attributes]
Health = { default = 100, min = 0 }
Mana = { min = 0, max = 100 }
[effects]
Burn = { duration = 4, period = 1, let = { B = "A", A = 1 }, pulse = { let.C = "B", damage = "C" } }
Stun = { duration = 1, grant_tags = ["State.Stunned.Hard"] }
Heal = { modifiers = [{ attribute = "Health", add = "source.Mana" }] }
Raise = { revives = true, modifiers = [{ attribute = "Health", set = 1 }] }
Bomb = { duration = 1, on_expire = "Burn" }
[abilities]
Bash = { target = ["Stun"], range = 2, interrupted_by = ["State.Stunned"], policies = ["Sight"] }
Mend = { channel = { duration = 3, period = 1, target = ["Heal"] }, allow_self = true }
Raise = { target = ["Raise"] }
Plant = { target = ["Bomb"] }
Stance = { toggle = true, self = ["Stun"], usable_while_busy = true }
[abilities.Fireball]
costs.Mana = "-(1 + source.Mana) * min(2, curve(Power, param.L)) - (3 - source.Health)"
cast = 2
group = { name = "Global", cooldown = 1.5 }
charges = { max = 2, recovery = 10 }
target = [{ effect = "Burn", optional = true }]
area = { radius = 5, max_targets = 8 }
affects = "foes"
deliver = "host"
meta = { icon = "fire.png" }
[templates.Mage]
abilities = ["Mend", "Bash", "Raise", "Plant", "Stance", "Fireball"]
team = "Red"
"#;

fn catalog() -> Catalog {
    Catalog::from_toml(PACK).unwrap()
}

#[test]
fn names_become_ids_and_back() {
    let catalog = catalog();
    let fireball = catalog.ability("FIREBALL").unwrap();
    assert_eq!(catalog.name(fireball), Some("Fireball"));
    assert_eq!(catalog.meta(fireball).unwrap().get("icon").unwrap().as_str(), Some("fire.png"));
    assert_eq!(catalog.ability("Firebal").unwrap_err().suggestion.as_deref(), Some("Fireball"));
    assert_eq!(catalog.ids::<AbilityId>().len(), 6);
    assert_eq!(catalog.ids::<ExtensionId>().collect::<Vec<_>>(), [catalog.id("sight").unwrap()]);
    assert_eq!(catalog.health(), catalog.attribute("Health").ok());
    assert_eq!(
        [Team::named("RED"), Team::NONE].map(|it| catalog.team_name(it)),
        [Some("Red"), None]
    );
    let burn = catalog.effect("Burn").unwrap();
    assert_eq!(catalog.let_names(burn).collect::<Vec<_>>(), ["A", "B"]);
    assert_eq!(catalog.pulse_let_names(burn).collect::<Vec<_>>(), ["C"]);
}

#[test]
fn ids_of_another_catalog_find_nothing() {
    let (catalog, other) = (catalog(), Catalog::new(Definitions::new()).unwrap());
    let (fireball, burn) = (catalog.ability("Fireball").unwrap(), catalog.effect("Burn").unwrap());
    assert!(other.name(fireball).is_none() && other.meta(fireball).is_none());
    assert!(other.ability_info(fireball).is_none() && other.outline().summary(fireball).is_none());
    assert!(other.template_info(catalog.template("Mage").unwrap()).is_none());
    assert_eq!(other.let_names(burn).len() + other.outline().users(burn).count(), 0);
}

#[test]
fn a_refusal_is_described_with_names() {
    let catalog = catalog();
    let mana = About::Attribute(catalog.attribute("Mana").unwrap());
    let refusal =
        Refusal::from(Code::CannotAfford).of(Subject::Source).about(mana).comparing(5.0, 20.0);
    assert_eq!(
        catalog.describe(&refusal),
        "cannot_afford: source, attribute Mana, observed 5, required 20"
    );
}

#[test]
fn a_bot_can_tell_how_to_use_an_ability() {
    let catalog = catalog();
    let info = |name| catalog.ability_info(catalog.ability(name).unwrap()).unwrap();
    let intents =
        ["Bash", "Plant", "Fireball", "Mend", "Raise", "Stance"].map(|name| info(name).intent());
    let (harms, helps) = (Intent::Harms, Intent::Helps);
    assert_eq!(intents, [harms, harms, harms, helps, helps, Intent::Neutral]);
    let (fireball, bash) = (info("Fireball"), info("Bash"));
    assert_eq!((fireball.area_radius(), fireball.max_targets()), (Some(5.0), Some(8)));
    assert_eq!((fireball.affects(), fireball.max_charges()), (Affects::Foes, Some(2)));
    assert!(fireball.is_host_delivered() && !fireball.needs_target() && bash.needs_target());
    assert!(info("Raise").revives() && !bash.revives() && info("Mend").allows_self());
    assert!(info("Stance").is_toggle() && info("Stance").is_usable_while_busy());
    assert_eq!(bash.range(), Some(2.0));
    let mage = catalog.template_info(catalog.template("Mage").unwrap()).unwrap();
    assert_eq!(
        (mage.team(), catalog.name(mage.abilities()[0])),
        (Team::named("Red"), Some("Mend"))
    );
}

#[test]
fn the_outline_summarises_and_cross_references() {
    let catalog = catalog();
    let outline = catalog.outline();
    assert_eq!(
        outline.summary(catalog.ability("Fireball").unwrap()).unwrap(),
        "costs (-(1 + source.Mana) * min(2, curve(Power, param.L)) - (3 - source.Health)) Mana; \
         cast 2 s; group Global 1.5 s; charges 2, 10 s each; up to 8 within 5; foes only; \
         delivered by the host; on target: Burn (optional)"
    );
    let users: Vec<_> = outline.users(catalog.effect("Burn").unwrap()).collect();
    assert_eq!(users, [(Kind::Effect, "Bomb"), (Kind::Ability, "Fireball")]);
    let warnings: Vec<String> = outline.warnings().iter().map(ToString::to_string).collect();
    assert_eq!(warnings, ["warning: <text>:1:45: nothing in the content uses tag `Spare`"]);
}

#[test]
fn the_outline_finds_abilities_that_can_never_be_used() {
    let cases = [
        (
            "source_tags.required = ['State.Stunned.Hard'], interrupted_by = ['State']",
            Some("blocked by"),
        ),
        ("target_tags = { required = ['Spare'], blocked = ['Spare'] }", Some("blocked by")),
        ("source_tags = { required = ['State'], blocked = ['State.Stunned'] }", None),
        ("source_tags.required = ['State.Dead']", Some("the dead cannot act")),
        ("target_tags.required = ['State.Dead'], target = ['Heal']", Some("does not revive")),
        ("target_tags.required = ['State.Dead'], target = ['Raise']", None),
        (
            "requires = ['source.Mana >= 100', 'source.Mana > 100']",
            Some("`requires[1]` never holds"),
        ),
        ("requires = ['source.Mana == 101']", Some("never holds")),
        ("requires = ['source.Mana == 101 within 1', 'source.Mana != 0']", None),
        ("costs.Mana = 101", Some("at most 100 can be spent")),
        ("costs.Mana = 100", None),
        ("self = ['Stun']", Some("needs the `effects` fragment")),
    ];
    for (keys, words) in cases {
        let added = format!("[abilities]\nX = {{ {keys} }}");
        let pack = PACK.replace("[abilities]", &added)
            + "[templates.T]\nabilities = ['X']\nwithout = ['effects']";
        let catalog = Catalog::from_toml(&pack).unwrap();
        let outline = catalog.outline();
        let found =
            outline.warnings().iter().map(|it| it.message()).find(|it| it.contains("never"));
        assert_eq!(found.is_some(), words.is_some(), "{keys}: {found:?}");
        assert!(found.zip(words).is_none_or(|(found, words)| found.contains(words)), "{found:?}");
    }
}

#[test]
fn an_error_lists_and_displays_every_diagnostic() {
    let error = Catalog::from_toml("[abilities.A]\ncasst = 1\nself = ['Nope']").unwrap_err();
    let places: Vec<_> = error
        .diagnostics()
        .iter()
        .map(|it| (it.file(), it.line(), it.column(), it.path()))
        .collect();
    let file = Some("<text>");
    assert_eq!(
        places,
        [
            (file, Some(2), Some(1), None),
            (file, Some(3), Some(9), Some("abilities.A.self[0].effect"))
        ]
    );
    assert_eq!(error.to_string().matches("error: ").count(), 2);

    let error =
        Catalog::new(Definitions::new().ability("A", Ability::new().range(-1))).unwrap_err();
    assert_eq!(error.to_string(), "error: abilities.A.range: `range` must be 0 or more, not -1");
    let error = Catalog::load("no/such/pack.toml").unwrap_err();
    assert!(error.to_string().starts_with("error: no/such/pack.toml: cannot be read"));
}

#[test]
fn warnings_and_scenarios_are_readable() {
    let text = "attributes.A = { min = 2, max = 1 }\n[scenarios]\nwaits = '''\nadvance 1\n'''";
    assert_eq!(Catalog::from_toml(text).unwrap().warnings()[0].line(), Some(1));
    let scenario = &Scenario::from_toml(text).unwrap()[0];
    assert_eq!((scenario.name(), scenario.line()), ("waits", 3));
    assert_eq!(scenario.lines().collect::<Vec<_>>(), [(4, "advance 1")]);
}
