//! The script language itself: its comparisons, its errors and its limits.

use std::time::Duration;

use abilium::Catalog;
use abilium_tools::script::{self, Options, READINGS, Session, VERBS};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::assert_has;

const PACK: &str = include_str!("pack.toml");

fn catalog() -> Catalog {
    let more = "[effects.Roll]\nmodifiers = [{ attribute = 'Attack', set = 'random(0, 1)' }]\n\
                [effects.'Long Nap']\nduration = inf";
    Catalog::from_toml(&format!("{PACK}{more}")).unwrap()
}

/// The message with which the last of `lines` fails, if it does.
fn failure_with(options: &Options, lines: &str) -> Option<String> {
    let text = format!("spawn a Mage\n{lines}");
    let failure = script::run(&catalog(), (1..).zip(text.lines()), options).failure?;
    assert_eq!(failure.line, text.lines().count(), "{failure:?}");
    Some(failure.message)
}

fn failure(lines: &str) -> Option<String> {
    failure_with(&Options::default(), lines)
}

#[test]
fn comparisons_hold_up_to_their_edges() {
    let holds = "=50.00000004,= 100/2,!= 51,< 51,<= 50,> 49,>= 50,= 51 within 1,between 50 and 50";
    for comparison in holds.split(',') {
        assert_eq!(failure(&format!("EXPECT A.mana {comparison}")), None, "{comparison}");
    }
    let fails = "= 50.00000006,= inf,!= 50,< 50,<= 49,> 50,>= 51,= 52 within 1,between 51 and 60,between 1 and 49";
    for comparison in fails.split(',') {
        assert_has(&failure(&format!("expect a.Mana {comparison}")).unwrap(), &["actual 50"]);
    }
    assert_eq!(failure("apply \"Long Nap\" to a\nexpect a remaining \"long nap\" = inf"), None);
}

#[test]
fn a_line_that_makes_no_sense_says_why() {
    for (lines, message) in [
        ("spwan b Mage", "did you mean `spawn`?"),
        ("spawn b Maeg", "did you mean `Mage`?"),
        ("spawn a Mage", "it is taken"),
        ("spawn b Mage at 1 2", "ends where a coordinate should be; write `spawn NAME"),
        ("set a Mana 1 2", "found `2` where the end of the line should be"),
        ("set a Mana lots", "found `lots` where a number should be"),
        ("expect a.Mana = nan", "where a number should be"),
        ("expect a phase = asleep", "one of idle, casting"),
        ("expect a charges Fireball = 0", "no `charges`"),
        ("expect events dyed = 0", "did you mean `died`?"),
        ("cancel a fails not_bsuy", "did you mean `not_busy`?"),
        ("cancel a fails dead", "expected dead, actual not_busy"),
        ("set a Mana 1 fails dead", "expected dead, actual success"),
        ("cancel b fails invalid_entity", "unknown entity `b`"),
        ("despawn a\nexpect a.Mana = 50", "invalid_entity"),
        ("queue advance 1", "cannot be queued"),
        ("seed 1", "before the first `spawn`"),
        ("land", "no payload"),
        ("apply \"Rage to a", "quote"),
        ("advance 1 by 0", "longer than 0"),
        ("advance -1 by 1", "invalid_duration"),
        ("advance inf by 1", "invalid_duration"),
        ("repeat 0 expect a.Mana = 1", "a count from 1"),
        ("repeat 2 repeat 2 advance 1", "cannot hold another"),
    ] {
        assert_has(&failure(lines).unwrap_or_default(), &[message]);
    }
}

#[test]
fn the_last_step_is_shorter() {
    let mut session = Session::new(&catalog(), &Options::default()).unwrap();
    session.run("advance 1 by 0.3").unwrap();
    assert_eq!((session.runtime().steps(), session.runtime().now().seconds()), (4, 1.0));
}

#[test]
fn a_script_subscribes_only_to_what_it_counts_even_after_a_refusal() {
    let mut session = Session::new(&catalog(), &Options::default()).unwrap();
    session.subscribe(&[abilium::EventKind::Died]);
    for line in ["spawn a Mage", "cancel a fails not_busy", "apply Rage to a", "kill a"] {
        session.run(line).unwrap();
    }
    assert_eq!(session.event_count(), 1);
}

#[test]
fn the_seed_decides_the_draws() {
    let hash = |seed: u64| {
        let mut session = Session::new(&catalog(), &Options::default()).unwrap();
        for line in [&format!("seed {seed}"), "spawn a Mage", "apply Roll to a"] {
            session.run(line).unwrap();
        }
        session.runtime().state_hash(session.world())
    };
    assert!(hash(1) == hash(1) && hash(1) != hash(2));
}

#[test]
fn limits_hold_at_their_edges() {
    let options = Options { max_steps: 10, max_entities: 2, ..Options::default() };
    let within = "advance 6 by 1\nrepeat 4 set a Mana 1\nspawn b Mage";
    assert_eq!(failure_with(&options, within), None);
    for (past, limit) in [("advance 0", "limit of 10"), ("spawn c Mage", "limit is 2")] {
        assert_has(&failure_with(&options, &format!("{within}\n{past}")).unwrap(), &[limit]);
    }
    for absurd in ["advance 1e9 by 1e-9", "repeat 18446744073709551615 advance 1 then advance 1"] {
        assert_has(&failure(absurd).unwrap(), &["limit of 1000000"]);
    }
    assert_has(&failure(&"queue ".repeat(2000)).unwrap(), &["at most 1024 words"]);
    let hurried = Options { timeout: Duration::ZERO, ..Options::default() };
    let verdict = script::run(&catalog(), [(1, "advance 1000 by 1")], &hurried);
    assert_has(&verdict.failure.unwrap().message, &["real time"]);
}

/// Any usage, with each placeholder filled in, well or badly.
fn any_line() -> impl Strategy<Value = String> {
    let usages: Vec<_> =
        VERBS.iter().map(|it| it.usage).chain(READINGS.iter().map(|it| it.usage)).collect();
    let picks = prop::collection::vec(any::<prop::sample::Index>(), 20);
    (prop::sample::select(usages), picks).prop_map(|(usage, picks)| {
        let slots = usage.split([' ', '[', ']', '.']).filter(|slot| !slot.is_empty());
        let words = slots.zip(picks).map(|(slot, pick)| {
            let choices: Vec<&str> = match slot {
                "E" | "NAME" => vec!["a", "b", "é"],
                "TEMPLATE" => vec!["Mage"],
                "ATTRIBUTE" => vec!["Health", "Mana"],
                "TAG" => vec!["State.Warded"],
                "EFFECT" => vec!["Scorch", "Curse", "Roll"],
                "ABILITY" => vec!["Fireball"],
                "P=V" => vec!["", "X=1"],
                "COMMAND" => {
                    vec!["kill a", "activate a Fireball on b", "cancel a fails not_busy", ""]
                }
                _ if slot.starts_with(char::is_uppercase) => {
                    vec![
                        "0", "1", "7", "-1", "1/0", "nan", "1e308", "1e-320", "3e9", "3e38", "\"\"",
                    ]
                }
                _ => slot.split('|').collect(),
            };
            *pick.get(&choices)
        });
        words.collect::<Vec<_>>().join(" ")
    })
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 48, rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn no_line_panics_or_breaks_the_world(lines in prop::collection::vec((any_line(), 0..60usize), 60)) {
        let mut session = Session::new(&catalog(), &Options { max_steps: 500, ..Options::default() }).unwrap();
        session.run("spawn a Mage").and_then(|()| session.run("spawn b Mage")).unwrap();
        for (line, length) in lines {
            let _ = session.run(&line);
            let _ = session.run(&line.chars().take(length).collect::<String>());
        }
        prop_assert!(session.runtime().check_invariants(session.world()).is_ok());
    }
}
