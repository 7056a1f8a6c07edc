//! A small horde that moves from the first frame.
//!
//! Headings come from the system's sine and cosine, so the digests are checked only on Linux.

use abilium::{Catalog, Event, EventKind, Outcome, Refusal};
use abilium_simulator::Transcript;

use crate::assert_golden;
use crate::crowd::Crowd;
use crate::game::{Armies, Game, Setup, Watcher};

impl Watcher for Transcript {
    fn activated(&mut self, result: &Result<Outcome, Refusal>) {
        self.outcome(result);
    }

    fn saw(&mut self, event: &Event) {
        self.event(event);
    }
}

fn play(more_kinds: &[EventKind]) -> Transcript {
    let catalog = Catalog::load(concat!(env!("CARGO_MANIFEST_DIR"), "/horde/horde.toml")).unwrap();
    let crowd = Crowd { units: 1500, archetypes: 6 };
    let mut game = Game::new(Setup { catalog: &catalog, crowd, has_listener: false });
    game.runtime.subscribe(more_kinds);
    let (mut armies, mut transcript) = (Armies::muster(&mut game), Transcript::default());
    (0..12 * 60).for_each(|frame| _ = armies.play(&mut game, frame, true, &mut transcript));
    assert!(transcript.text().matches("what: Died").count() > 100, "too few were replaced");
    transcript.state(&game.runtime, &game.world);
    transcript
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore)]
fn with_every_kind_of_event() {
    assert_golden("horde-every-kind", &play(EventKind::ALL), "14e3ccad7d3d4ac6");
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore)]
fn with_its_usual_kinds_of_event() {
    assert_golden("horde-usual-kinds", &play(&[]), "e4e02654c488799e");
}
