//! The content that snapshots are taken under, and later versions of it.

use std::sync::LazyLock;

use abilium::Catalog;

const PACK: &str = include_str!("../../tests/golden/snapshots/pack.toml");
const COMPOSED: &str = include_str!("composed.toml");

const BALANCE: &[(&str, &str)] = &[
    ("Mending = ", "Soothing = "),
    ("cast = 2,", "cast = 3,"),
    ("amount = 2, every = 1", "amount = 2, every = 2"),
    ("max = 3, recovery = 4", "max = 1, recovery = 0.5"),
    ("max = 5, expiry = \"one\"", "max = 2"),
    ("by = \"source\", max = 3", "max = 3, expiry = \"one\""),
    ("default = 100, min = 0", "default = 100, min = 90"),
    ("survives_death = true, ", ""),
    ("\"Armor\", add = 20", "\"Mana\", multiply = 1e308"),
    ("period = 0.25", "period = 0.25\ngrant_tags = [\"State.Stunned\"]"),
    ("min = 1, max = 60", "min = 1, max = 2"),
    ("max = 6, expiry = \"each\"", "max = 2"),
    ("max = 4, expiry = \"each\"", "max = 2, expiry = \"each\""),
    ("max = 9 }", "max = 9, expiry = \"each\" }"),
    ("max_holders = 2", "max_holders = 1"),
    ("trigger.idle / 2", "0.5"),
    (", for = [\"Mark.Blessed\"]", ""),
    ("live = \"all\"", "live = false"),
    ("clock = \"Turn\"\n", ""),
    ("hold = { min = 0.5, max = 2 }", "cast = 1\nparameters = { held = 1 }"),
    ("period_inputs = \"live\"", ""),
    ("keeps = \"share\"", ""),
    ("owner.Vitality", "owner.Armor"),
];

const SCHEMA: &[(&str, &str)] = &[
    ("schema_version = 3", "schema_version = 4"),
    ("Mana", "Focus"),
    ("\"support\", default", "\"combat\", default"),
    ("Hex", "Jinx"),
    ("Blink = { ", "Blink = { renamed_from = [\"Hex\"], "),
    (
        "[attributes]",
        "[[migrations]]\nfrom = 3\nrename = { Mana = \"Focus\" }\nmove = { Vitality = \"combat\" }\n\
         add = { Luck = 1, Spare = 0 }\nconvert = { Health = \"Health * Vitality / Focus\" }\n\
         retire = [\"Spare\"]\n[attributes]\nLuck = {}",
    ),
];

const NO_DEATH: &[(&str, &str)] = &[
    ("[death]\nhealth = \"Health\"\ntag = \"State.Dead\"", ""),
    ("{ damage = \"random(1, 3) * param.Power\" }", "{ duration = \"param.Power\" }"),
    ("Sting = { damage = 1 }", "Sting = {}"),
    ("pulse = { damage = \"Heat", "upkeep = { Mana = \"Heat"),
    ("absorb = { amount = 12 }", "tags = []"),
    ("self = [\"Heal\"], target = [\"Hit\"]", "self = [\"Heal\"]"),
];

/// The golden snapshots' pack first. The last version has lost everything that is composed.
pub static VERSIONS: LazyLock<[Catalog; 4]> = LazyLock::new(|| {
    [(COMPOSED, &[][..]), (COMPOSED, BALANCE), (COMPOSED, SCHEMA), ("", NO_DEATH)].map(
        |(more, patch)| {
            let text = patch.iter().fold(format!("{PACK}\n{more}"), |text, (old, new)| {
                assert!(text.contains(old), "the pack no longer has `{old}`");
                text.replace(old, new)
            });
            Catalog::from_toml(&text).unwrap_or_else(|error| panic!("{error}"))
        },
    )
});
