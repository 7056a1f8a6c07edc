//! Summons that their owner's `max` ends.

use abilium::Runtime;
use abilium::hecs::World;

use crate::rig::Rig;

#[test]
fn one_that_is_ended_with_a_backlog_and_full_charges_loads_as_it_was() {
    let mut rig = Rig::with(
        "effects.Call.summon = { template = 'Imp', max = 1 }
         abilities.Hop.charges = { max = 3, recovery = '1 + source.Health' }
         templates.Witch = {}
         templates.Imp = { abilities = ['Hop'], regen = [{ attribute = 'Count', amount = 1, every = 0.1 }] }",
        |builder| builder.instant_budget(1),
    );
    let witch = rig.spawn("Witch");
    rig.apply(witch, "Call").unwrap();
    rig.advance(1.0);
    rig.apply(witch, "Call").unwrap();
    let arena = &mut *rig;
    let hash = arena.runtime.state_hash(&arena.world);
    let save = arena.runtime.save(&mut arena.world).unwrap();
    let mut loaded = Runtime::new(arena.runtime.catalog().clone()).unwrap();
    let mut world = World::new();
    loaded.load(&mut world, &save).unwrap();
    assert_eq!(loaded.state_hash(&world), hash);
}
