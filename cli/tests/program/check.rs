//! `abilium check`.

use serde_json::{Value, json};

use crate::launch::{Folder, PACK, assert_has};

#[test]
fn it_summarises_abilities_and_uses_and_warns_on_standard_error() {
    let folder = Folder::with(&[("pack.toml", PACK)]);
    let finished = folder.run("check pack.toml");
    assert_eq!(finished.status, 0);
    let totals =
        "pack.toml: 3 tags, 3 attributes, 0 curves, 4 effects, 1 ability, 1 template; 3 warnings\n";
    assert_has(
        &finished.out,
        &["20 Mana", "cooldown 6 s", "effect Curse, Disarm, Rage, Scorch", totals],
    );
    assert_has(&finished.err, &["nothing in the content uses effect `Rage`", "pack.toml:7"]);
    assert_eq!(folder.run("check pack.toml --strict").status, 1);
}

#[test]
fn json_has_the_names_of_every_pack_and_the_details_of_each() {
    let merged = [
        ("more/a.toml", "abilities.blink.costs.Zeal = 5"),
        ("more/b.toml", "attributes.Zeal.max = 1"),
    ];
    let folder = Folder::with(&[("pack.toml", PACK), merged[0], merged[1]]);
    let finished = folder.run("check pack.toml more --json");
    let report: Value = serde_json::from_str(&finished.out).unwrap();
    assert_eq!((finished.status, &report["ok"]), (0, &json!(true)));
    assert_eq!(report["tags"], json!(["State", "State.Stunned", "State.Warded"]));
    assert_eq!(report["attributes"], json!(["Attack", "Health", "Mana", "Zeal"]));
    assert_eq!(report["curves"], json!([]));
    assert_eq!(report["effects"], json!(["Curse", "Disarm", "Rage", "Scorch"]));
    assert_eq!(report["abilities"], json!(["Fireball", "blink"]));
    assert_eq!(report["templates"], json!(["Mage"]));
    let [first, second] = [0, 1].map(|index| &report["packs"][index]);
    assert_eq!(
        first["used_by"]["effects"]["Scorch"],
        json!([{ "kind": "ability", "name": "Fireball" }])
    );
    assert_has(first["summaries"]["Fireball"].as_str().unwrap(), &["20 Mana"]);
    assert_has(&second["warnings"].to_string(), &["`blink` can never be used"]);
}

#[test]
fn every_error_is_reported_with_its_place() {
    let folder = Folder::with(&[("bad.toml", "[abilities.Blink]\ncooldwn = 6\nself = ['Nope']")]);
    let finished = folder.run("check bad.toml");
    assert_eq!((finished.status, finished.out.as_str()), (1, "bad.toml: 2 errors, 0 warnings\n"));
    assert_has(&finished.err, &["bad.toml:2:1", "cooldown", "bad.toml:3:"]);
    let finished = folder.run("check bad.toml --json");
    let report: Value = serde_json::from_str(&finished.out).unwrap();
    let error = &report["packs"][0]["errors"][0];
    assert_eq!((finished.status, &report["ok"]), (1, &json!(false)));
    assert_eq!([&error["line"], &error["suggestion"]], [&json!(2), &json!("cooldown")]);
}

#[test]
fn each_trap_is_warned_of_with_its_remedy_until_it_is_intended() {
    let pack = "tags = ['Wet']
        attributes = { Mana = {}, Power = {} }
        effects.Drain.modifiers = [{ attribute = 'Power', add = -1 }]
        effects.Surge = { duration = 5, modifiers = [{ attribute = 'Power', add = 'source.Mana' }] }
        effects.Slick = { duration = 5, modifiers = [{ attribute = 'Power', add = 'has(target, Wet)', live = true }] }
        effects.Rich = { duration = 5, modifiers = [{ attribute = 'Mana', add = 5 }] }
        abilities.Cast = { costs.Mana = 5, self = ['Surge', 'Drain'] }
        templates.Mage = { abilities = ['Cast'], effects = ['Slick', 'Rich'] }";
    let warned = Folder::with(&[("pack.toml", pack)]).run("check pack.toml --strict");
    for remedy in
        ["list it first", "the entry's `with`", "write `live = \"all\"`", "modify its maximum"]
    {
        assert!(warned.status == 1 && warned.err.contains(remedy), "{remedy}: {}", warned.err);
    }
    let excused = format!("intended = ['Cast', 'Slick', 'rich']\n{pack}");
    assert_eq!(Folder::with(&[("pack.toml", &excused)]).run("check pack.toml --strict").status, 0);
}

#[test]
fn a_library_and_what_the_host_applies_need_not_be_used() {
    let status = |main: &str, shared: &str| {
        let main = format!("{main}\ninclude = ['shared.toml']\neffects.Potion.duration = 1");
        let shared = format!("{shared}\neffects.Spare.duration = 1");
        Folder::with(&[("main.toml", &main), ("shared.toml", &shared)])
            .run("check main.toml --strict")
            .status
    };
    let (intended, library) = ("intended = ['Potion']", "library = true");
    assert_eq!([status(intended, library), status("", library), status(intended, "")], [0, 1, 1]);
    assert_eq!(status("intended = ['Potion', 'Potoin']", library), 1);
}
