//! `abilium console`, with piped input.

use crate::launch::{Finished, Folder, PACK, assert_has};

fn console(lines: &str) -> Finished {
    let input = format!("spawn a Mage\nspawn b Mage at 3 4 0\n{lines}");
    Folder::with(&[("pack.toml", PACK)]).feed("console pack.toml", input.as_bytes())
}

#[test]
fn show_explains_a_value_as_base_plus_contributions() {
    let finished = console(
        "apply Rage to a from b\nrepeat 2 apply Curse to a\nadvance 1\nshow a\n\
         tag a State.Warded\napply Disarm to a\nshow a\nshow",
    );
    assert_eq!((finished.status, finished.err.as_str()), (0, ""));
    let parts = [
        "Attack  6 = (base 10 + 6 Rage) * (100% + 50% Rage) * 0.5 Curse x2\n",
        "Mana    50 = base 50; min 0; max 100\n",
        "Rage   from b, 4 s left\n",
        "0 = set to 0 by Disarm, hiding (base 10 + 6 Rage) * (100% + 50% Rage); paused: * 0.5 Curse x2\n",
        "time 1 s\na: Mage at 0 0 0, idle\nb: Mage at 3 4 0, idle\n",
    ];
    assert_has(&finished.out, &parts);
}

#[test]
fn why_gives_the_failing_gate_with_its_numbers() {
    for (setup, code, explanation) in [
        ("move b 40 0 0", "out_of_range", "b is 40 away, and the range is 30"),
        ("set a Mana 5", "cannot_afford", "it costs 20 Mana, and a can spend 5"),
        ("set a Health 7", "requirement_not_met", "requires[0], on a.Health, compares 7 with 10"),
        ("set a Mana 19.9999999", "cannot_afford", "it costs 20 Mana, and a can spend 19.9999999"),
        ("set a Mana 5.123456", "cannot_afford", "it costs 20 Mana, and a can spend 5.1235\n"),
        (
            "set a Health 9.9999999",
            "requirement_not_met",
            "requires[0], on a.Health, compares 9.9999999 with 10",
        ),
        ("tag a State.Stunned", "blocked_by_tag", "a holds State.Stunned"),
        ("activate a Fireball on b\nadvance 1.5", "on_cooldown", "Fireball is ready in 4.5 s"),
        ("kill b", "dead", "b is dead"),
        ("tag b State.Warded", "immune", "the gates pass, but b refuses an effect"),
    ] {
        let finished = console(&format!("{setup}\nwhy a Fireball on b"));
        assert_has(&finished.out, &[&format!("a cannot use Fireball: {code}\n  {explanation}")]);
        assert_eq!(finished.status, 0);
    }
}

#[test]
fn why_previews_what_would_work_and_changes_nothing() {
    let finished = console("why a Fireball on b\nexpect a.Mana = 50\nexpect events activated = 0");
    assert_eq!(finished.status, 0);
    assert_has(
        &finished.out,
        &["a can use Fireball", "b takes 10 damage from a", "a Mana 50 -> 30"],
    );
}

#[test]
fn an_error_names_its_line_and_the_rest_still_run_until_quit() {
    let finished = console("shwo a\r\nactivate a Fireball\nkill b by a\nquit\nkill a");
    assert_eq!(finished.status, 1);
    assert_has(
        &finished.err,
        &["line 3", "did you mean `show`?", "line 4: refused with target_required"],
    );
    assert!(finished.out.contains("b dies") && !finished.out.contains("a dies"));
}

#[test]
fn help_and_list_work_on_the_built_in_pack() {
    let input = "\u{feff}help\nhelp expect\nlist templates";
    let finished = Folder::with(&[]).feed("console", input.as_bytes());
    assert_eq!((finished.status, finished.err.as_str()), (0, ""));
    assert_has(&finished.out, &["advance T [by DT]", "why E", "expect E stacks", "templates: "]);
}

#[test]
fn input_that_is_not_text_is_an_error() {
    let folder = Folder::with(&[("pack.toml", PACK)]);
    assert_has(
        &folder.feed("console pack.toml", b"\xff\xfe\0\n").err,
        &["line 1: unknown command"],
    );
    assert_has(&folder.feed("console pack.toml", &vec![b'x'; 2 << 20]).err, &["limit of 1 MiB"]);
}

#[test]
fn a_launch_is_pointed_out_and_a_flood_of_events_is_cut_short() {
    let pack = "templates.A.abilities = ['Shoot']\neffects.Mark = {}\n\
                abilities.Shoot = { deliver = 'host', target = ['Mark'] }";
    let input = b"spawn a A\nactivate a Shoot\nland on a\nrepeat 2000 apply Mark to a";
    let finished = Folder::with(&[("pack.toml", pack)]).feed("console pack.toml", input);
    assert_eq!(finished.out.matches("a payload is in flight").count(), 1);
    assert!(finished.out.ends_with("a receives Mark from a\n  and 1960 more\n"), "{finished:?}");
}

#[test]
fn a_change_too_small_for_four_decimals_is_given_in_full() {
    assert_has(&console("set a Mana 50.00001").out, &["a Mana 50 -> 50.00001\n"]);
}

#[test]
fn typed_states_are_put_in_words() {
    let pack = "profiles.Person.states.Hunger = { type = 'integer', thresholds = [5] }
                templates.Farmer.profile = 'Person'";
    let input = b"spawn a Farmer\nspawn b Farmer\nstate a Hunger = 7 by b\nreset a";
    let finished = Folder::with(&[("pack.toml", pack)]).feed("console pack.toml", input);
    let expected = [
        "a has Hunger changed by b\n",
        "a has Hunger cross 5 on the way up\n",
        "a has Hunger changed\n",
        "a has Hunger cross 5 on the way down\n",
    ];
    assert_has(&finished.out, &expected);
}

#[test]
fn the_history_is_never_kept_in_a_file_that_holds_something_else() {
    let files = [("pack.toml", PACK), ("old", "#V2\nshow\n"), ("empty", ""), ("folder/a", "")];
    let folder = Folder::with(&files);
    for name in ["pack.toml", "folder"] {
        let finished = folder.feed(&format!("console pack.toml --history {name}"), b"show");
        assert_eq!((finished.status, finished.out.as_str()), (1, ""));
        assert_has(&finished.err, &[&format!("cannot keep the history in {name}")]);
    }
    for name in ["old", "empty", "absent"] {
        let finished = folder.feed(&format!("console pack.toml --history {name}"), b"spawn a Mage");
        assert_eq!((finished.status, finished.err.as_str()), (0, ""));
    }
}

#[test]
fn why_includes_reactions_and_explain_tells_how_a_hit_came_about() {
    let pack = r#"
        death.health = "Health"
        attributes = { Health = { default = 100, min = 0 }, Power.default = 6 }
        effects.Cut.damage = "source.Power * 2"
        effects.Prick.damage = 3
        effects.Thorns = { duration = inf, triggers = [{ on = "damaged", to = "other", cooldown = 5, apply = "Prick" }] }
        abilities.Slash = { target = ["Cut"] }
        templates.Unit = { abilities = ["Slash"], effects = ["Thorns"] }
    "#;
    let input = "spawn a Unit\nspawn b Unit\nexplain a\nwhy a Slash on b\nexpect a.Health = 100\n\
        activate a Slash on b\nadvance 1\nactivate a Slash on b\nexplain b";
    let finished = Folder::with(&[("pack.toml", pack)]).feed("console pack.toml", input.as_bytes());
    assert_eq!((finished.status, finished.err.as_str()), (0, ""));
    let (preview, rest) = finished.out.split_once("in detail:").unwrap();
    assert_has(preview, &["a has had no hit", "a takes 3 damage from b", "a Health 100 -> 97"]);
    let parts = [
        "because of effect Prick from b <- trigger of Thorns on b <- effect Cut from a <- ability Slash of a\n",
        "[1 s] b takes 12 damage from a\n      amount 12: source.Power * 2, with source.Power = 6\n",
        "[1 s] b has Thorns.triggers[0], on damaged, stay silent: its `cooldown` has 4 s left\n",
    ];
    assert_has(rest, &parts);
}
