//! ggrs rolls back seven frames on every frame and finds the same checksums, unless it should not.

use std::sync::atomic::{AtomicU64, Ordering};

use abilium::{Attempt, Catalog, Checkpoint, EventKind, RuntimeBuilder, View};
use ggrs::{Config, GgrsError, GgrsRequest, PredictRepeatLast, SessionBuilder};

use crate::skirmish::{self, Skirmish, mix};

const FRAMES: u64 = 100;

struct Netcode;

impl Config for Netcode {
    type Input = u8;
    type InputPredictor = PredictRepeatLast;
    type State = Checkpoint;
    type Address = ();
}

/// What a session went through, replays included.
#[derive(Default)]
struct Tally {
    rewinds: u64,
    /// Rewinds that changed how many entities there are.
    turnovers: usize,
    deaths: usize,
    casts: usize,
}

/// The state hash, and the handles, which it leaves out.
fn checksum(skirmish: &Skirmish) -> u128 {
    let view = skirmish.runtime.view(&skirmish.world);
    let handles =
        view.iter().map(|unit| mix(&[unit.id().to_bits(), unit.entity().to_bits().get()]));
    u128::from(handles.fold(0, u64::wrapping_add)) << 64 | u128::from(skirmish.hash())
}

fn handle(skirmish: &mut Skirmish, request: GgrsRequest<Netcode>, tally: &mut Tally) {
    match request {
        GgrsRequest::SaveGameState { cell, frame } => {
            let checkpoint = skirmish.runtime.checkpoint(&mut skirmish.world).unwrap();
            cell.save(frame, Some(checkpoint), Some(checksum(skirmish)));
        }
        GgrsRequest::LoadGameState { cell, .. } => {
            let before = skirmish.world.len();
            skirmish.runtime.rewind(&mut skirmish.world, &cell.load().unwrap()).unwrap();
            tally.rewinds += 1;
            tally.turnovers += usize::from(skirmish.world.len() != before);
        }
        GgrsRequest::AdvanceFrame { inputs } => {
            for event in skirmish.frame(mix(&[inputs[0].0.into(), inputs[1].0.into()])) {
                tally.deaths += usize::from(event.what.kind() == EventKind::Died);
                tally.casts += usize::from(event.what.kind() == EventKind::AbilityEnded);
            }
        }
    }
}

fn sync_test(builder: RuntimeBuilder) -> Result<Tally, GgrsError> {
    let mut session =
        SessionBuilder::<Netcode>::new().with_check_distance(7).start_synctest_session()?;
    let (mut skirmish, mut tally) = (Skirmish::new(builder, 48), Tally::default());
    for frame in 0..FRAMES {
        (0..2).try_for_each(|player| {
            session.add_local_input(player, mix(&[frame, player as u64]) as u8)
        })?;
        session
            .advance_frame()?
            .into_iter()
            .for_each(|request| handle(&mut skirmish, request, &mut tally));
    }
    assert_eq!(skirmish.runtime.check_invariants(&skirmish.world), Ok(()));
    Ok(tally)
}

/// The skirmish, with a condition on the commonest ability.
fn with_condition(allows: impl Fn(&View<'_>) -> bool + Send + Sync + 'static) -> RuntimeBuilder {
    let pack = skirmish::PACK.replace("Strike = { ", "Strike = { conditions = ['Mood'], ");
    let condition =
        move |view: &View<'_>, _: &Attempt<'_>| allows(view).then_some(()).ok_or("sulking");
    abilium::Runtime::builder(Catalog::from_toml(&pack).unwrap()).condition("Mood", condition)
}

#[test]
fn checksums_hold_through_spawns_deaths_and_casts() {
    let tally =
        sync_test(with_condition(|view| !mix(&[view.now().ticks() as u64]).is_multiple_of(3)))
            .unwrap();
    assert_eq!(tally.rewinds, FRAMES - 8);
    assert!(tally.turnovers > 10 && tally.deaths > 10 && tally.casts > 10);
}

#[test]
fn an_extension_with_a_memory_of_its_own_is_caught() {
    let calls = AtomicU64::new(0);
    let outcome = sync_test(with_condition(move |_| {
        !mix(&[calls.fetch_add(1, Ordering::Relaxed)]).is_multiple_of(3)
    }));
    assert!(matches!(outcome, Err(GgrsError::MismatchedChecksum { .. })));
}
