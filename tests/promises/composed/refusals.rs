//! An activation that is refused at its very end takes back all that its entries have done.

use abilium::hecs::Entity;
use abilium::{Code, EventKind};

use super::{builder, give};
use crate::rig::Rig;

/// A hero, and a boss who holds everything that `Reap` can disturb. A third holds the hero's mark.
fn scene(seed: u64) -> (Rig, Entity, Entity) {
    let mut rig = Rig::of(builder().seed(seed));
    let (hero, boss, third) = (rig.spawn("Red"), rig.spawn("Boss"), rig.spawn("Blue"));
    for effect in ["Venom", "Aegis", "Aegis", "Brittle", "Fuse", "Plague", "Guarded", "Zeal"] {
        give(&mut rig, effect, (third, boss)).unwrap();
    }
    rig.advance(0.2);
    for effect in ["Aegis", "Zeal", "Surge"] {
        give(&mut rig, effect, (hero, hero)).unwrap();
    }
    give(&mut rig, "Quarry", (hero, third)).unwrap();
    rig.set(hero, "Health", 140.0);
    (rig, hero, boss)
}

#[test]
fn it_changes_no_byte_and_leaves_nothing_behind_for_later() {
    // Each seed takes other branches of the chances.
    for seed in 0..16 {
        let ((mut tried, hero, boss), (mut spared, ..)) = (scene(seed), scene(seed));
        let refusal = tried.refused(Code::Immune, |rig| rig.aim(hero, "Reap", boss));
        assert_eq!(refusal.effect, Some(tried.id("Daze")));
        spared.events();
        let [tried, spared] = [tried, spared].map(|mut rig| {
            let tag = rig.id("Rank.Boss");
            rig.edit().remove_tag(boss, tag).unwrap();
            rig.aim(hero, "Reap", boss).unwrap();
            rig.advance(5.0);
            assert_eq!(rig.runtime.check_invariants(&rig.world), Ok(()));
            (rig.hash(), rig.events())
        });
        assert!(tried.1.iter().any(|it| it.what.kind() == EventKind::Healed));
        assert_eq!(tried, spared, "with seed {seed}");
    }
}
