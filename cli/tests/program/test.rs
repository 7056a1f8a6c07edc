//! `abilium test`.

use crate::launch::{Folder, PACK, assert_has};

const SCRIPTS: &str = r#"include = ["pack.toml"]
[scenarios]
good = "spawn a Mage"
bad = """
spawn a Mage

expect a.Mana = 51  # one too many
"""
"#;

#[test]
fn a_failure_shows_its_line_and_both_values() {
    let folder = Folder::with(&[("pack.toml", PACK), ("scripts.toml", SCRIPTS)]);
    for arguments in ["test scripts.toml", "test . --threads 3"] {
        let finished = folder.run(arguments);
        assert_eq!((finished.status, finished.err.as_str()), (1, ""));
        assert_has(
            &finished.out,
            &["scripts.toml:7: expect a.Mana = 51", "expected 51, actual 50"],
        );
        assert!(finished.out.ends_with("\n1 passed, 1 failed\n"));
    }
    let filtered = folder.run("test scripts.toml --filter GOO");
    assert_eq!((filtered.status, filtered.out.as_str()), (0, "ok      good\n1 passed, 0 failed\n"));
}

#[test]
fn the_scenarios_of_includes_are_not_run() {
    let top = ("top.toml", "include = ['scripts.toml']");
    let finished =
        Folder::with(&[("pack.toml", PACK), ("scripts.toml", SCRIPTS), top]).run("test top.toml");
    assert_eq!((finished.status, finished.out.as_str()), (0, "0 passed, 0 failed\n"));
    assert_has(&finished.err, &["no scenarios"]);
}

#[test]
fn a_file_that_does_not_load_fails_and_the_rest_still_run() {
    let files = [
        ("a.toml", "tgas = []"),
        ("b.toml", "scenarios.x = 'advance 1'"),
        ("c.toml", "scenarios.x = 5"),
    ];
    let finished = Folder::with(&files).run("test .");
    assert_eq!(finished.status, 1);
    assert_has(&finished.err, &["a.toml:1:1", "tags", "c.toml:1"]);
    assert!(finished.out.ends_with("1 passed, 2 failed\n"));
    assert_eq!(Folder::with(&[("notes.txt", "")]).run("test .").status, 1);
}

#[test]
fn extensions_and_unknown_parameters_pass_with_warnings() {
    let pack = r#"templates.Mage.abilities = ["Combo"]
        effects.Mark.duration = "param.Time"
        abilities.Combo = { policies = ["Sight"], conditions = ["Arena"], plan = "Chain", target = ["Mark"] }
        scenarios.x = "spawn a Mage\nspawn b Mage\nactivate a Combo on b with Time=2 Tmie=3\nexpect b remaining Mark = 2""#;
    let folder = Folder::with(&[("pack.toml", pack)]);
    let finished = folder.run("test pack.toml");
    assert_eq!(finished.status, 0, "{finished:?}");
    assert_has(&finished.err, &["`Arena`, `Chain`, `Sight`", "pack.toml:4", "`Tmie`"]);
    let checked = folder.run("check pack.toml");
    assert_eq!(checked.status, 0);
    assert_has(&checked.out, &["The host must register: Arena, Chain, Sight"]);
}

#[test]
fn a_file_cannot_drive_the_terminal() {
    let finished =
        Folder::with(&[("a.toml", r#"scenarios."\u001b[2J" = "\u001b[2J""#)]).run("test .");
    assert!(finished.out.contains("[2J") && !finished.out.contains('\u{1b}'));
}

#[test]
fn a_failure_shows_the_last_twelve_events() {
    let script = r#"include = ["pack.toml"]
        scenarios.bad = """
        spawn a Mage
        set a Mana 1
        reload
        repeat 11 add a Mana 1
        set a Mana 40
        expect a.Mana = 51"""
    "#;
    let finished =
        Folder::with(&[("pack.toml", PACK), ("scripts.toml", script)]).run("test scripts.toml");
    let events: Vec<_> =
        finished.out.lines().filter_map(|it| Some(it.split_once(" s] ")?.1)).collect();
    assert_eq!((events.len(), events[0], events[11]), (12, "a Mana 1 -> 2", "a Mana 12 -> 40"));
}
