//! Queued restores: bounded, budgeted, first in the step, and answered once.

use abilium::{Code, Command, Fault, Happening, Queue, RequestId, SnapshotPart};

use super::stage::{PACK, Stage, cause, patched, seconds};

fn completions(stage: &mut Stage) -> Vec<(RequestId, Option<Code>)> {
    let completion = |event: abilium::Event| match event.what {
        Happening::Completed { request, refusal, .. } => Some((request, refusal.map(|it| it.code))),
        _ => None,
    };
    stage.runtime.drain_events().filter_map(completion).collect()
}

#[test]
fn whole_restores_run_first_then_attribute_restores_then_the_rest() {
    let (mut source, mut stage) = (Stage::new(PACK), Stage::new(PACK));
    source.apply("Might");
    let whole = source.snapshot();
    source.set("Mana", 7.0);
    let bases = source.runtime.view(&source.world).attribute_snapshot(source.hero).unwrap();
    let (commands, hero) = (stage.runtime.commands(), stage.hero);
    let pushed = [
        Command::add_to_base(hero, stage.id("Mana"), 1.0),
        Command::restore_attributes(hero, bases),
        Command::restore(hero, whole),
    ];
    let [third, second, first] = pushed.map(|command| commands.push(command).unwrap());
    stage.advance(0.5);
    assert_eq!(completions(&mut stage), [(first, None), (second, None), (third, None)]);
    assert_eq!(stage.get("Mana"), 8.0);
    assert_eq!(stage.read(|hero| hero.remaining(stage.id("Might"))), seconds(6.0));
    let outcomes: Vec<_> = stage.runtime.drain_restores().map(|it| it.request).collect();
    assert_eq!(outcomes, [first, second]);
}

#[test]
fn a_full_queue_pushes_back_and_a_step_keeps_to_its_budget() {
    let mut stage = Stage::with(PACK, |builder| {
        builder.queue_capacity(Queue::Restores, 3).queue_budget(Queue::Restores, 2)
    });
    let (commands, restore) =
        (stage.runtime.commands(), Command::restore(stage.hero, stage.snapshot()));
    let [a, b, c] = [(); 3].map(|()| commands.push(restore.clone()).unwrap());
    assert_eq!(commands.push(restore.clone()).unwrap_err().code, Code::QueueFull);
    stage.advance(0.1);
    assert_eq!(completions(&mut stage), [(a, None), (b, None)]);
    let d = commands.push(restore).unwrap();
    stage.advance(0.1);
    stage.advance(0.1);
    assert_eq!(completions(&mut stage), [(c, None), (d, None)]);
}

#[test]
fn the_typed_error_and_the_report_reach_the_host() {
    let (snapshot, mut stage) =
        (Stage::busy().snapshot(), Stage::new(&patched(&[("Boots", "Shoes")])));
    let (commands, strict, stale) =
        (stage.runtime.commands(), stage.bound(&snapshot), stage.spawn("Hero"));
    let pushed = [
        Command::restore(stage.hero, strict.clone()),
        Command::restore(stale, strict.clone()),
        Command::restore(stage.hero, strict.reconciled()),
    ];
    let [a, b, c] = pushed.map(|command| commands.push(command).unwrap());
    stage.world.despawn(stale).unwrap();
    stage.advance(0.1);
    let expected = [(a, Some(Code::RestoreFailed)), (b, Some(Code::InvalidEntity)), (c, None)];
    assert_eq!(completions(&mut stage), expected);

    let outcomes: Vec<_> = stage.runtime.drain_restores().collect();
    let error = outcomes[0].result.as_ref().unwrap_err();
    assert_eq!(cause(error), (SnapshotPart::Effects, Fault::Unknown, Some("Boots")));
    assert_eq!(error.to_string(), "effect `Boots`: unknown: the content has no such definition");
    assert_eq!((outcomes[1].request, outcomes[1].entity), (b, stale));
    assert_eq!(&outcomes[2].result.as_ref().unwrap().adjustments()[0].cause, error);
    assert_eq!(stage.runtime.drain_restores().len(), 0);
}

#[test]
fn a_restored_cast_does_not_take_the_turn_of_the_one_it_replaces() {
    let [mut source, mut stage] = [(); 2].map(|()| Stage::with(PACK, |it| it.instant_budget(2)));
    source.activate("Drain");
    source.advance(0.5);
    source.advance(2.0);
    assert!(source.read(|hero| hero.is_backlogged()));
    stage.activate("Prayer");
    let restore = Command::restore(stage.hero, stage.bound(&source.snapshot()));
    stage.runtime.commands().push(restore).unwrap();
    stage.advance(2.0);
    assert_eq!(stage.snapshot(), source.snapshot());
}
