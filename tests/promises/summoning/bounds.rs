//! Content that would summon without end is stopped, and the host is told why.

use abilium::{Code, Happening};

use crate::rig::Rig;

/// The reasons of the summonings that were dropped, each once.
fn reasons(rig: &mut Rig) -> Vec<&'static str> {
    assert_eq!(rig.runtime.check_invariants(&rig.world), Ok(()));
    let mut reasons = rig.picked(|event| match event.what {
        Happening::ReactionRefused { refusal, .. } if refusal.code == Code::ChainLimit => {
            refusal.reason
        }
        _ => None,
    });
    reasons.sort_unstable();
    reasons.dedup();
    reasons
}

fn living(rig: &Rig) -> usize {
    rig.runtime.view(&rig.world).iter().filter(|it| !it.is_dead()).count()
}

const IN_ONE_CHAIN: &str = "summons summon too many others as they come or go";
const REACTIONS: &str = "summons set off too many reactions as they come or go";
const ALIVE: &str = "too many summons of summons are alive";

#[test]
fn summons_that_summon_as_they_come() {
    let mut rig = Rig::new(
        "effects.Swarm.summon = { template = 'Hive', count = 64 }
         templates = { Witch = {}, Hive = { effects = ['Swarm'] } }",
    );
    let witch = rig.spawn("Witch");
    rig.apply(witch, "Swarm").unwrap();
    assert_eq!(living(&rig), 1 + 64 + 4096);
    assert_eq!(reasons(&mut rig), [IN_ONE_CHAIN]);
}

#[test]
fn summons_that_set_off_many_reactions_as_they_come() {
    let triggers = ["{ on = 'damaged', apply = 'Lick' }"; 4].join(", ");
    let mut rig = Rig::new(&format!(
        "effects.Swarm.summon = {{ template = 'Hive', count = 64 }}
         effects.Plague.then = [{{ effect = 'Swarm', times = 3 }}]
         effects.Lick.heal = 1
         effects.Flinch = {{}}
         effects.Ticklish = {{ duration = inf, triggers = [{{ on = 'healed', apply = 'Flinch' }}] }}
         effects.Prick.damage = 1
         effects.Nervous = {{ duration = inf, triggers = [{triggers}] }}
         templates = {{ Witch = {{}}, Hive = {{ effects = ['Nervous', 'Ticklish', 'Prick', 'Swarm'] }} }}",
    ));
    let witch = rig.spawn("Witch");
    rig.apply(witch, "Plague").unwrap();
    // Each hive flinches four times, and the witch's three swarms share one limit.
    assert_eq!(living(&rig), 1 + 4096 / 4 + 1);
    assert_eq!(reasons(&mut rig), [REACTIONS, IN_ONE_CHAIN]);
}

#[test]
fn summons_that_summon_as_they_go() {
    let mut rig = Rig::new(
        "effects.Hatch.summon = { template = 'Moth', count = 64, max = 1 }
         effects.Lay = { duration = inf, triggers = [{ on = 'died', apply = 'Hatch' }] }
         templates = { Witch = {}, Moth = { effects = ['Lay'] } }",
    );
    let witch = rig.spawn("Witch");
    rig.apply(witch, "Hatch").unwrap();
    assert_eq!(rig.world.len(), 1 + 64 + 4096);
    assert_eq!(reasons(&mut rig), [IN_ONE_CHAIN]);
}

#[test]
fn summons_that_breed_over_time() {
    let mut rig = Rig::new(
        "effects.Breed.summon = { template = 'Hare', count = 8 }
         effects.Breeding = { duration = inf, period = 1, pulse.then = ['Breed'] }
         templates.Hare.effects = ['Breeding']",
    );
    rig.spawn("Hare");
    (0..6).for_each(|_| rig.advance(1.0));
    // The first hare is nobody's summon, so its own young are not counted.
    assert_eq!(living(&rig), 1 + 6 * 8 + 4096);
    assert_eq!(reasons(&mut rig), [ALIVE]);
}

#[test]
fn summons_that_breed_as_their_time_runs_out() {
    let mut rig = Rig::new(
        "effects.Hatch.summon = { template = 'Mayfly', count = 8, duration = 1 }
         effects.Lay = { duration = inf, triggers = [{ on = 'died', apply = 'Hatch' }] }
         templates = { Witch = {}, Mayfly = { effects = ['Lay'] } }",
    );
    let witch = rig.spawn("Witch");
    rig.apply(witch, "Hatch").unwrap();
    (0..5).for_each(|_| rig.advance(1.0));
    assert_eq!(living(&rig), 1 + 4096);
    assert_eq!(reasons(&mut rig), [ALIVE]);
}
