//! A running world takes new content, whole or not at all.

mod futures;
mod ids;
mod keeping;

use abilium::{PatchError, PatchReport};

use crate::arena::{Arena, catalog};

const PACK: &str = r#"
tags = ["Mark.Blessed", "State.Dead"]
death = { health = "Health", tag = "State.Dead" }
damage_types.Fire.taken = "amount / 2"
profiles.Hero.states."Hero.Omen" = { type = "tag" }

[attributes]
Health = { default = 100, min = 0 }
Mana = { default = 50 }
Power = { default = 10 }

[effects]
Burn = { duration = 10, period = 2, pulse = { damage = 3 } }
Might = { duration = 20, modifiers = [{ attribute = "Power", add = 5 }] }
Cut = { damage = "param.Edge" }
Ward = { duration = inf }
Echo = { duration = inf, triggers = [{ on = "signal", tags = ["Mark"], apply = "Cut" }] }

[abilities]
Bolt = { cast = 3, cooldown = 8, group = { name = "Global", cooldown = 1 }, parameters.Edge = 1, target = ["Cut"] }
Dash = { cooldown = 6 }
Shot = { deliver = "host", parameters.Edge = 1, target = ["Cut"] }

[templates]
Mage = { abilities = ["Bolt", "Dash", "Shot"], profile = "Hero" }
Rock = { without = ["abilities", "effects"] }
"#;

/// The pack with some of its text replaced.
fn changed(changes: &[(&str, &str)]) -> String {
    changes.iter().fold(PACK.to_owned(), |pack, (old, new)| {
        assert!(pack.contains(old), "{old}");
        pack.replace(old, new)
    })
}

/// It moves every id of every kind.
fn with_more_names() -> String {
    let many: String = (0..12).map(|number| format!("Aa{number} = {{}}\n")).collect();
    changed(&[
        (
            "tags = [\"Mark.Blessed\"",
            "parameters = ['Aa']\ndamage_types.Aa = {}\ntags = ['Aa', \"Mark.Blessed\"",
        ),
        ("[attributes]\n", &format!("[attributes]\n{many}")),
        ("[effects]\n", "[effects]\nAa = { duration = 1 }\n"),
        ("[abilities]\n", "[abilities]\nAa.group = { name = 'Aa', cooldown = 1 }\n"),
        ("[templates]\n", "[templates]\nAa = {}\n"),
    ])
}

impl Arena {
    fn patch(&mut self, pack: &str) -> Result<PatchReport, PatchError> {
        let outcome = self.runtime.patch(&mut self.world, catalog(pack));
        self.runtime.check_invariants(&self.world).unwrap();
        outcome
    }
}
