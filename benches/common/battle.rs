//! The built-in battle, kept to the stretch that the targets apply to.

use abilium_tools::battle::{Battle, Options, built_in_catalog};

/// By then effects have built up, and units have opened with their long cooldowns.
const WARM_UP_FRAMES: u32 = 180;

/// A battle that is under way.
pub fn under_way(entities: usize) -> Battle {
    let options = Options { entities, ..Options::default() };
    let mut battle = Battle::new(built_in_catalog(), options).unwrap();
    (0..WARM_UP_FRAMES).for_each(|_| battle.frame().unwrap());
    battle
}

/// Whether its frames still count: they get cheaper as units die.
pub fn is_at_strength(battle: &Battle) -> bool {
    battle.share_alive() >= 0.8
}
