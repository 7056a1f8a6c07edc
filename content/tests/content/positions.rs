//! Diagnostics point at the fault.

use crate::{load, only_error, position};

#[test]
fn every_error_comes_in_one_run_in_file_order() {
    let text = r#"[effects.Hit]
damge = "source.Manna * target.Armour"
add_tags = ["State.Warded", "Stunned"]
[abilities.Élan]
costs = { "Maná" = 1 }
affects = "fose"
target = [{ effect = "Hti" }]
cast = "flor(1)"
"#;
    let errors = load(text).unwrap_err();
    // A bare key cannot hold `É`, and nothing is made of a file whose syntax is wrong.
    assert_eq!(errors.iter().map(position).collect::<Vec<_>>(), [("test.toml", 4, 12)]);

    let errors = load(&text.replace("Élan", "Dash")).unwrap_err();
    let found: Vec<_> = errors
        .iter()
        .map(|it| (position(it).1, position(it).2, it.suggestion.as_deref().unwrap()))
        .collect();
    let expected = [
        (2, 1, "damage"),
        (2, 17, "Mana"),
        (2, 32, "Armor"),
        (3, 29, "State.Stunned"),
        (5, 11, "Mana"),
        (6, 11, "foes"),
        (7, 22, "Hit"),
        (8, 9, "floor"),
    ];
    assert_eq!(found, expected);
}

#[test]
fn a_position_in_a_formula_allows_for_escapes_and_lines() {
    let error =
        only_error(load("effects.E.damage = \"\"\"\n1 +\\t\\u0032 \\\n  + source.Nope\"\"\""));
    assert_eq!(position(&error), ("test.toml", 3, 12));
}

#[test]
fn suggestions_keep_coming_among_many_long_names() {
    let name = |index: usize| {
        format!("Gameplay.Ability.Weapon.Kind{}.Variant{index}.Cooldown", index % 70)
    };
    let tags: String = (0..14_000).map(|index| format!("'{}',", name(index))).collect();
    let meant: Vec<String> = (0..10).map(|index| name(1234 * index)).collect();
    let slips: String =
        meant.iter().map(|it| format!("'{}',", it.replace("Weapon", "Wepon"))).collect();
    let errors = load(&format!("tags = [{tags}]\neffects.E.tags = [{slips}]")).unwrap_err();
    assert_eq!(errors.into_iter().flat_map(|it| it.suggestion).collect::<Vec<_>>(), meant);
}

#[test]
fn a_missing_key_points_at_its_table() {
    let error = only_error(load("[abilities.A]\n  charges = { max = 2 }"));
    assert_eq!(
        (position(&error), error.path.as_str()),
        (("test.toml", 2, 3), "abilities.A.charges.recovery")
    );
}

#[test]
fn a_diagnostic_is_drawn_with_its_line() {
    let error = only_error(load("effects.\"é\".damage = 'source.Manna'"));
    let expected = "\
error: unknown attribute `Manna`
 --> test.toml:1:30
  |
1 | effects.\"é\".damage = 'source.Manna'
  |                              ^^^^^ did you mean `Mana`?";
    assert_eq!(abilium_content::render(&error).unwrap(), expected);
}

#[test]
fn a_long_line_is_clipped_and_keeps_its_column() {
    let error = only_error(load(&format!("effects.E.damage = '{}Nope'", "1 + ".repeat(1000))));
    let drawn = abilium_content::render(&error).unwrap();
    assert!(drawn.contains("test.toml:1:4021\n") && drawn.len() < 600, "{drawn}");
}

#[test]
fn each_line_with_a_syntax_error_is_reported_once_with_its_likely_cause() {
    let errors =
        load("[abilities.A]\ncast = 1,5\nplan = “X”\nrange\u{a0}= 3\n// note\n").unwrap_err();
    let causes = ["decimals with a point", "curly quotes", "non-breaking space", "starts with `#`"];
    assert_eq!(errors.len(), causes.len(), "{errors:#?}");
    for (error, cause) in errors.iter().zip(causes) {
        assert!(error.message.contains(cause), "{}", error.message);
    }
}
