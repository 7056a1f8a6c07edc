//! Content, an activation and time come together.

use abilium::{Activation, Code};

use crate::arena::Arena;

const PACK: &str = r#"
[attributes]
Health = { default = 100, min = 0 }
Mana = { default = 50, min = 0, max = 50 }
Power = { domain = "combat", default = 10 }

[death]
health = "Health"

[effects]
Hit = { damage = "2 * source.Power" }
Burn = { duration = 3, period = 1, pulse = { damage = "source.Power / 2" } }
Rage = { duration = 5, modifiers = [{ attribute = "Power", percent = 100 }] }

[abilities]
Fireball = { cast = 1, costs = { Mana = 30 }, self = ["Rage"], target = ["Hit", "Burn"] }

[templates.Mage]
abilities = ["Fireball"]
regen = [{ attribute = "Mana", amount = 1, every = 1 }]
"#;

#[test]
fn a_cast_pays_hits_and_burns() {
    let mut arena = Arena::new(PACK);
    let (mage, foe) = (arena.spawn("Mage"), arena.spawn("Mage"));
    let fireball = Activation::of(arena.id("Fireball")).on(foe);
    arena.edit().activate(mage, fireball.clone()).unwrap();
    arena.advance(1.0);
    assert_eq!((arena.value(foe, "Health"), arena.value(mage, "Power")), (80.0, 20.0));

    let before = arena.hash();
    assert_eq!(arena.edit().activate(mage, fireball).unwrap_err().code, Code::CannotAfford);
    assert_eq!(arena.hash(), before);

    arena.advance(5.0);
    assert_eq!(arena.value(foe, "Health"), 50.0);
    assert_eq!((arena.value(mage, "Mana"), arena.value(mage, "Power")), (25.0, 10.0));
}
