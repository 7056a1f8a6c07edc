//! The built-in battle. Its digest also depends on its pack and on its bots.

use abilium::{Event, EventKind};
use abilium_simulator::Transcript;
use abilium_tools::battle::{Battle, HERTZ, Observer, Options, built_in_catalog};

const GOLDEN: &str = "1eefba7c05359493";

#[derive(Default)]
struct Scribe(Transcript);

impl Observer for Scribe {
    fn saw(&mut self, event: &Event) {
        self.0.event(event);
    }
}

#[test]
fn with_every_kind_of_event() {
    let options = Options { entities: 960, seed: 7, threads: Some(2) };
    let mut battle = Battle::new(built_in_catalog(), options).unwrap();
    battle.parts_mut().0.subscribe(EventKind::ALL);
    let mut scribe = Scribe::default();
    (0..10 * HERTZ).for_each(|_| battle.observed_frame(&mut scribe).unwrap());
    assert!(battle.counters().deaths > 0);

    let Scribe(mut transcript) = scribe;
    // The battle lands its projectiles itself, and these counts are all that it shows of refused ones.
    transcript.line("refusals", battle.counters().refusals());
    transcript.state(battle.runtime(), battle.world());
    crate::assert_golden("battle", &transcript, GOLDEN);
}
