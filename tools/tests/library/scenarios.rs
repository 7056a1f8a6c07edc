//! Every file in `cli/tests/scenarios` passes, and would not if any expected value were different.

use std::path::{Path, PathBuf};

use abilium::{Catalog, Scenario};
use abilium_tools::script::{self, Options, Session};

fn packs() -> impl Iterator<Item = (PathBuf, Catalog, Vec<Scenario>)> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../cli/tests/scenarios");
    let paths = folder.read_dir().unwrap().map(|entry| entry.unwrap().path());
    paths.filter(|path| path.extension().is_some_and(|it| it == "toml")).map(|path| {
        let (catalog, scenarios) = (Catalog::load(&path).unwrap(), Scenario::load(&path).unwrap());
        (path, catalog, scenarios)
    })
}

#[test]
fn every_scenario_passes() {
    let (mut count, mut remarks) = (0, Vec::new());
    for (path, catalog, scenarios) in packs() {
        for scenario in scenarios {
            let verdict = script::run(&catalog, scenario.lines(), &Options::default());
            remarks.extend(
                verdict.failure.iter().chain(&verdict.warnings).map(|it| {
                    format!("{}:{}: {}: {}", path.display(), it.line, it.text, it.message)
                }),
            );
            count += 1;
        }
    }
    assert!(remarks.is_empty(), "{}", remarks.join("\n"));
    assert!(count >= 40, "only {count} scenarios were found");
}

/// The line with another expected value or refusal code, if it expects exactly one.
fn falsified(line: &str) -> Option<String> {
    let words = script::split(line).unwrap();
    let wrong = match words.as_slice() {
        ["expect", .., "=", value] => match (*value, value.parse::<f64>()) {
            ("inf", _) => "1e9".to_owned(),
            (_, Ok(number)) => (number + 1e-6 * number.abs().max(1.0)).to_string(),
            ("idle", _) => "casting".to_owned(),
            ("true", _) => "false".to_owned(),
            ("false", _) => "true".to_owned(),
            ("casting" | "channeling" | "dead", _) => "idle".to_owned(),
            _ => "0.123".to_owned(),
        },
        [.., "fails", _] => "wrong_world".to_owned(),
        _ => return None,
    };
    Some(format!("{} {wrong}", words[..words.len() - 1].join(" ")))
}

/// Neither an expectation nor a refused command changes anything, so one pass tries them all.
#[test]
fn every_expectation_fails_with_another_value() {
    let mut count = 0;
    for (path, catalog, scenarios) in packs() {
        for scenario in scenarios {
            let mut session = Session::new(&catalog, &Options::default()).unwrap();
            session.subscribe(abilium::EventKind::ALL);
            for (number, line) in scenario.lines() {
                let place = format!("{}:{number}", path.display());
                if let Some(wrong) = falsified(line).filter(|_| !line.starts_with("repeat")) {
                    let outcome = session.run(&wrong);
                    let is_caught = matches!(outcome, Err(script::Fault::Mismatch { .. }));
                    assert!(is_caught, "{place}: `{wrong}` gave {outcome:?}");
                    count += 1;
                }
                assert_eq!(session.run(line), Ok(()), "{place}");
            }
        }
    }
    assert!(count >= 150, "only {count} expectations were found");
}

/// Each scenario again, with `lines` after each of its own.
fn pass_with_after_each_line(lines: &[&str]) {
    let mut count = 0;
    for (path, catalog, scenarios) in packs() {
        // These would themselves be undone: a reload drops queued commands and checkpoints.
        let is_disturbed = |line: &str| {
            script::split(line)
                .unwrap()
                .iter()
                .any(|word| ["queue", "checkpoint", "rewind"].contains(word))
        };
        for scenario in
            scenarios.iter().filter(|it| !it.lines().any(|(_, line)| is_disturbed(line)))
        {
            let mut session = Session::new(&catalog, &Options::default()).unwrap();
            session.subscribe(abilium::EventKind::ALL);
            for (number, line) in scenario.lines() {
                for line in [line].into_iter().chain(lines.iter().copied()) {
                    assert_eq!(session.run(line), Ok(()), "{}:{number}: {line}", path.display());
                }
            }
            count += 1;
        }
    }
    assert!(count >= 200, "only {count} scenarios were found");
}

#[test]
fn every_scenario_passes_with_a_reload_after_every_line() {
    pass_with_after_each_line(&["reload"]);
}

#[test]
fn every_scenario_passes_with_a_checkpoint_and_a_rewind_after_every_line() {
    pass_with_after_each_line(&["checkpoint", "rewind"]);
}

#[test]
fn a_script_patches_from_beside_its_own_file_and_from_nowhere_if_it_has_none() {
    abilium_tools::Scenarios::at("../cli/tests/patches").run().unwrap();
    let mut session =
        Session::new(&abilium::Catalog::from_toml("").unwrap(), &Options::default()).unwrap();
    assert!(session.run("patch ../cli/tests/patches/before.toml").is_err());
}
