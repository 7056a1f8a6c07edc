//! From content files to the compiled catalog.

mod areas_and_summons;
mod builders;
mod composing;
mod composing_limits;
mod derived;
mod errors;
mod files;
mod formulas;
mod imports;
mod like;
mod limits;
mod positions;
mod robustness;
mod samples;
#[cfg(feature = "schema")]
mod schema;

use abilium_content::Hosted;
use abilium_core::diagnostic::{Diagnostic, Loaded};
use abilium_core::{Catalog, Id};

const EVERY_KEY: &str = include_str!("every_key.toml");

/// What most tests build on. It is in a file of its own, so their lines count from 1.
const BASE: &str = r#"
tags = ["State.Dead", "State.Stunned.Hard", "State.Warded", "Odd.+1 (rare)", "Effect.1"]
death = { health = "Health", tag = "State.Dead" }
curves = { "Player.Damage" = [[1, 10], [3, 30]] }
[attributes]
Health = { default = 100, min = 0, max = "MaxHealth" }
MaxHealth = { formula = "10 * Vitality" }
Mana = { default = 50 }
Armor = { domain = "combat", default = 7 }
Vitality = { domain = "support", default = 10 }
"#;

type Outcome = Result<Loaded, Vec<Diagnostic>>;

/// Loads the first of `files`.
fn load_files(files: &[(&str, &[u8])]) -> Outcome {
    let read = |path: &str| {
        let file = files.iter().find(|(name, _)| *name == path);
        file.map(|(_, bytes)| bytes.to_vec()).ok_or(std::io::ErrorKind::NotFound.into())
    };
    abilium_content::load(files[0].0.as_ref(), &mut Hosted(read))
}

/// Loads `text` on top of [`BASE`].
fn load(text: &str) -> Outcome {
    let main = b"include = ['base.toml', 'test.toml']";
    load_files(&[
        ("main.toml", main),
        ("base.toml", BASE.as_bytes()),
        ("test.toml", text.as_bytes()),
    ])
}

#[track_caller]
fn catalog(text: &str) -> Catalog {
    load(text).unwrap().catalog
}

/// The one error of a load that must fail with exactly one.
#[track_caller]
fn only_error(outcome: Outcome) -> Diagnostic {
    let mut errors = outcome.map(|_| ()).expect_err("it must not load");
    errors.retain(|diagnostic| diagnostic.is_error);
    assert_eq!(errors.len(), 1, "{errors:#?}");
    errors.remove(0)
}

#[track_caller]
fn assert_refused(outcome: Outcome, words: &str) {
    let message = only_error(outcome).message;
    assert!(message.contains(words), "`{message}` does not say `{words}`");
}

fn position(diagnostic: &Diagnostic) -> (&str, usize, usize) {
    let origin = diagnostic.origin.as_ref().unwrap();
    (&origin.file, origin.line, origin.column)
}

fn names<I: Id>(catalog: &Catalog) -> Vec<&str> {
    catalog.ids::<I>().map(|id| catalog.name(id)).collect()
}

/// Everything in a catalog, as text that is equal when the catalogs are.
fn dump(it: &Catalog) -> String {
    let names = it
        .names
        .iter()
        .flat_map(|names| (0..names.len()).map(|index| (names.name(index), names.meta(index))));
    let rules =
        (&it.attributes, &it.curves, &it.damage_types, &it.effects, &it.abilities, it.death);
    let rest =
        (&it.tags, &it.teams, &it.templates, &it.profiles, &it.migrations, it.schema_version);
    format!("{:?}", (it.stamp, names.collect::<Vec<_>>(), rules, rest, &it.secrets))
}

/// `count` copies of `pattern`, with `#` replaced by the number of each.
fn repeated(pattern: &str, count: usize) -> String {
    (0..count).map(|index| pattern.replace('#', &index.to_string())).collect()
}
