//! Damaged files load or give errors that can be drawn. They never panic.

use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;

use crate::{EVERY_KEY, Outcome, imports};

const PIECES: &[&str] = &[
    "",
    "\"",
    "'",
    "\"\"\"",
    "\\",
    "\n",
    ",",
    ";",
    ".",
    "=",
    "(",
    ")",
    "[",
    "]",
    "{",
    "}",
    "é",
    "\u{FEFF}",
    "-",
    "0",
    "1e400",
    "nan",
    "[]",
    "{}",
    "true",
    "\"Hit\"",
    "\"Burning\"",
    "\"\"",
    "\"é + (\"",
    "\t",
];

/// `text` with a few of its words or signs replaced.
fn damaged(text: &'static str) -> impl Strategy<Value = String> {
    prop::collection::vec((any::<Index>(), select(PIECES)), 1..4).prop_map(move |edits| {
        let mut parts: Vec<&str> = text
            .split_inclusive([' ', ',', '\n'])
            .flat_map(|part| {
                let (word, sign) = part.split_at(part.trim_end_matches([' ', ',', '\n']).len());
                [word, sign]
            })
            .collect();
        for (index, piece) in edits {
            *index.get_mut(&mut parts) = piece;
        }
        parts.concat()
    })
}

fn assert_sound(outcome: Outcome) {
    let has_loaded = outcome.is_ok();
    let diagnostics = outcome.map_or_else(|errors| errors, |loaded| loaded.warnings);
    assert_eq!(diagnostics.iter().all(|it| !it.is_error), has_loaded);
    for diagnostic in &diagnostics {
        assert!(abilium_content::render(diagnostic).is_some(), "{diagnostic:?}");
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn toml(text in damaged(EVERY_KEY)) {
        assert_sound(abilium_content::load_text(&text));
    }

    #[test]
    fn csv(text in damaged("Title\n---,1,5,Tag\n\"A é\",\"1,5\", 2.5,é\n,,\nB,1,,3")) {
        assert_sound(imports::curves(text.replace("Tag", "9")));
        assert_sound(imports::tags("t.csv", text));
    }

    #[test]
    fn ini(text in damaged("+GameplayTagList= ( Tag = \" A.é \" ,Note=\"x\")\nGameplayTagRedirects=(OldTagName= B ,NewTagName= A )")) {
        assert_sound(imports::tags("t.ini", text));
    }
}
