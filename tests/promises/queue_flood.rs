//! A flooded queue completes all that it accepted once, and refuses the rest.
//!
//! `tests/allocations.rs` shows that a flood takes no more memory than the capacity.

use abilium::hecs::Entity;
use abilium::{Application, Code, Command, Queue, RequestId};

use crate::rig::Rig;

const PACK: &str = r#"
effects.Tally.modifiers = [{ attribute = "Count", add = 1 }]
effects.Pile = { duration = inf, stacking.max = 65535, modifiers = [{ attribute = "Count", add = 1 }] }
effects.Sense = { duration = inf, triggers = [{ on = "damaged", apply = "Tally" }] }
abilities.Work.self = ["Tally"]
templates.Unit = { abilities = ["Work"], effects = ["Sense"] }
"#;

const CAPACITY: usize = 50;
const THREADS: usize = 4;
const PUSHES: usize = 300;

/// A command for the queue, and whether each run of it adds one to `Count`.
fn command_for(queue: Queue, rig: &Rig, unit: Entity) -> (Command, bool) {
    let view = rig.runtime.view(&rig.world);
    match queue {
        Queue::Restores => (Command::restore(unit, view.snapshot(unit).unwrap()), false),
        Queue::AttributeRestores => {
            (Command::restore_attributes(unit, view.attribute_snapshot(unit).unwrap()), false)
        }
        Queue::Changes => (Command::add_to_base(unit, rig.id("Count"), 1.0), true),
        Queue::InstantEffects => (Command::apply(unit, Application::of(rig.id("Tally"))), true),
        Queue::PersistentEffects => (Command::apply(unit, Application::of(rig.id("Pile"))), true),
        Queue::Damage => (Command::damage(unit, 0.0), true),
        Queue::Life => (Command::kill(unit, None), false),
        Queue::Abilities => (Command::activate(unit, rig.activation("Work")), true),
        other => panic!("no command for {other:?}"),
    }
}

/// Pushes from several threads, while this one calls `meanwhile`. Returns the accepted ids in order.
fn flood(rig: &mut Rig, command: &Command, mut meanwhile: impl FnMut(&mut Rig)) -> Vec<RequestId> {
    let commands = rig.runtime.commands();
    let push = |_| {
        std::thread::yield_now();
        let pushed = commands.push(command.clone());
        pushed.inspect_err(|refusal| assert_eq!(refusal.code, Code::QueueFull)).ok()
    };
    let mut accepted: Vec<_> = std::thread::scope(|scope| {
        let threads =
            [(); THREADS].map(|()| scope.spawn(|| (0..PUSHES).filter_map(push).collect()));
        while !threads.iter().all(|thread| thread.is_finished()) {
            meanwhile(rig);
            std::thread::yield_now();
        }
        threads.into_iter().flat_map(|thread| -> Vec<_> { thread.join().unwrap() }).collect()
    });
    accepted.sort_unstable();
    accepted
}

fn completed(rig: &mut Rig) -> Vec<RequestId> {
    rig.completions().into_iter().map(|(request, _)| request).collect()
}

#[test]
fn between_steps_a_queue_accepts_exactly_its_capacity() {
    for &queue in Queue::ALL {
        let mut rig = Rig::with(PACK, |builder| builder.queue_capacity(queue, CAPACITY));
        let unit = rig.spawn("Unit");
        let (command, counts) = command_for(queue, &rig, unit);
        for round in 1..=2 {
            let accepted = flood(&mut rig, &command, |_| {});
            assert_eq!(accepted.len(), CAPACITY, "{queue:?}");
            rig.advance(0.1);
            assert_eq!(completed(&mut rig), accepted, "{queue:?}");
            assert!(!counts || rig.value(unit, "Count") == (round * CAPACITY) as f64, "{queue:?}");
        }
    }
}

#[test]
fn while_steps_run_every_accepted_command_completes_once() {
    const BUDGET: usize = 3;
    for &queue in Queue::ALL {
        let mut rig = Rig::with(PACK, |builder| {
            builder.queue_capacity(queue, CAPACITY).queue_budget(queue, BUDGET)
        });
        let unit = rig.spawn("Unit");
        let (command, counts) = command_for(queue, &rig, unit);
        let mut done = Vec::new();
        let mut step = |rig: &mut Rig| {
            rig.advance(0.1);
            let now = completed(rig);
            assert!(now.len() <= BUDGET, "{queue:?}");
            done.extend(now);
        };
        let accepted = flood(&mut rig, &command, &mut step);
        // No more than the capacity can be left, so this many steps empty it.
        (0..CAPACITY.div_ceil(BUDGET)).for_each(|_| step(&mut rig));
        assert_eq!(done, accepted, "{queue:?}");
        assert!(accepted.len() >= CAPACITY, "{queue:?}");
        assert!(!counts || rig.value(unit, "Count") == accepted.len() as f64, "{queue:?}");
    }
}

#[test]
fn the_default_capacity_is_65_536() {
    let mut rig = Rig::new(PACK);
    let (unit, commands) = (rig.spawn("Unit"), rig.runtime.commands());
    let accepted = (0..65_537).filter(|_| commands.push(Command::damage(unit, 0.0)).is_ok());
    assert_eq!(accepted.count(), 65_536);
}
