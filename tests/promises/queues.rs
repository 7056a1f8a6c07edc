//! Queued commands run in phase order, within their budgets, and each completes exactly once.

use abilium::hecs::Entity;
use abilium::{
    Application, Attempt, Code, Command, Commands, Damage, Ending, EventKind, Happening, Phase,
    Position, Queue, Team, View,
};

use crate::rig::{Rig, seconds};

const PACK: &str = r#"
templates.Unit.abilities = ["Jab", "Kick", "Bolt", "Throw"]

[effects]
Hit.damage = 10
Buff = { duration = 9, modifiers = [{ attribute = "Power", add = 1 }] }
Burn = { duration = 1, period = 1, pulse.damage = 1 }

[abilities]
Jab = { group = { name = "Global", cooldown = 1 }, target = ["Hit"] }
Kick = { group = { name = "Global", cooldown = 1 }, target = ["Hit"] }
Bolt.cast = 1
Throw = { deliver = "host", target = ["Hit"] }
Spare = {}
"#;

fn running(rig: &Rig, entity: Entity) -> Option<abilium::CastId> {
    rig.read(entity, |entity| entity.casting().map(|casting| casting.id))
}

#[test]
fn phases_run_in_their_order_whatever_the_order_of_queueing() {
    let mut rig = Rig::new(PACK);
    let (unit, other) = rig.pair("Unit");
    rig.apply(unit, "Burn").unwrap();
    rig.activate(unit, "Bolt").unwrap();
    let view = rig.runtime.view(&rig.world);
    let in_order = [
        Command::restore(other, view.snapshot(other).unwrap()),
        Command::restore_attributes(other, view.attribute_snapshot(other).unwrap()),
        Command::set_base(unit, rig.id("Mana"), 1.0),
        Command::apply(unit, Application::of(rig.id("Hit"))),
        Command::apply(unit, Application::of(rig.id("Buff"))),
        Command::damage(unit, 1.0),
        Command::kill(other, None),
        Command::grant(unit, rig.id("Spare")),
    ];
    let mut requests: Vec<_> =
        in_order.into_iter().rev().map(|command| rig.push(command)).collect();
    requests.reverse();
    assert!(requests.iter().all(|request| request.to_bits() > 0));
    rig.events();
    rig.advance(1.0);
    let seen = rig.picked(|event| match event.what {
        Happening::Completed { request, refusal: None, .. } => Some(Ok(request)),
        Happening::Pulsed { .. } | Happening::AbilityEnded { .. } => Some(Err(event.what.kind())),
        _ => None,
    });
    let mut expected: Vec<_> = requests.into_iter().map(Ok).collect();
    expected.insert(0, Err(EventKind::Pulsed));
    expected.insert(8, Err(EventKind::AbilityEnded));
    assert_eq!(seen, expected);
}

#[test]
fn every_direct_change_has_a_twin_that_does_the_same() {
    let (mut direct, mut queued) = (Rig::new(PACK), Rig::new(PACK));
    let ((a, b), _) = (direct.pair("Unit"), queued.pair("Unit"));
    let (mana, tag, spare) = (direct.id("Mana"), direct.id("State.Ready"), direct.id("Spare"));
    let (buff, point) = (Application::of(direct.id("Buff")).by(b), Position::new(1.0, 2.0, 3.0));
    macro_rules! both {
        ($($method:ident($($argument:expr),*) $(as $twin:expr)?;)*) => {$(
            let before = direct.hash();
            let command = both!(@twin $($twin)?, Command::$method($($argument),*));
            direct.edit().$method($($argument),*).unwrap();
            let request = queued.push(command);
            queued.advance(0.0);
            assert_eq!(queued.completions(), [(request, None)], stringify!($method));
            assert_eq!(queued.hash(), direct.hash(), stringify!($method));
            assert_ne!(direct.hash(), before, stringify!($method));
        )*};
        (@twin , $same:expr) => { $same };
        (@twin $twin:expr, $same:expr) => { $twin };
    }
    both! {
        set_base(a, mana, 7.0);
        add_to_base(a, mana, 2.0);
        add_tag(a, tag);
        remove_tag(a, tag);
        set_position(a, point);
        set_team(a, Team::named("Red"));
        apply(a, buff.clone());
    }
    let instance = direct.read(a, |a| a.effects().next()).unwrap();
    let bolt = direct.activation("Bolt");
    for rig in [&mut direct, &mut queued] {
        rig.activate(b, "Throw").unwrap();
    }
    let payload = direct.runtime.drain_payloads().next().unwrap();
    both! {
        remove_instance(a, instance.instance);
        apply(a, buff.clone());
        remove_effect(a, instance.effect);
        land(&payload, a) as Command::land(payload.clone(), a);
        damage(a, Damage::of(5.0).by(b));
        kill(a, Some(b));
        revive(a, 30.0);
        grant(a, spare);
        revoke(a, spare);
        activate(a, bolt.clone());
        cancel(a) as Command::cancel(a, running(&queued, a));
        activate(a, bolt.clone());
        interrupt(a) as Command::interrupt(a, running(&queued, a));
    }
}

#[test]
fn each_command_sees_all_those_before_it() {
    let mut rig = Rig::new(PACK);
    let ((first, second), target) = (rig.pair("Unit"), rig.spawn("Unit"));
    let spare = rig.id("Spare");
    let script = [
        (Command::activate(first, rig.activation("Jab").on(target)), None),
        (Command::activate(first, rig.activation("Kick").on(target)), Some(Code::OnGroupCooldown)),
        (Command::activate(second, rig.activation("Kick").on(target)), None),
        (Command::activate(first, spare), Some(Code::NotGranted)),
        (Command::grant(first, spare), None),
        (Command::activate(first, spare), None),
        (Command::revoke(first, spare), None),
        (Command::activate(first, spare), Some(Code::NotGranted)),
    ];
    let expected = script.map(|(command, code)| (rig.push(command), code));
    rig.advance(0.0);
    assert_eq!(rig.completions(), expected);
    assert_eq!(rig.value(target, "Health"), 80.0);
    rig.advance(0.0);
    assert_eq!(rig.completions(), []);
}

#[test]
fn a_queued_cast_does_not_use_up_the_step_that_starts_it() {
    let mut rig = Rig::new(PACK);
    let unit = rig.spawn("Unit");
    rig.push(Command::activate(unit, rig.activation("Bolt")));
    rig.advance(5.0);
    assert_eq!(rig.read(unit, |unit| unit.casting()).unwrap().remaining, seconds(1.0));
}

#[test]
fn a_queued_stop_names_one_cast_and_never_stops_its_replacement() {
    for stop in [Command::cancel, Command::interrupt] {
        let mut rig = Rig::new(PACK);
        let unit = rig.spawn("Unit");
        let too_early = rig.push(stop(unit, running(&rig, unit)));
        rig.activate(unit, "Bolt").unwrap();
        let too_late = rig.push(stop(unit, running(&rig, unit)));
        rig.edit().cancel(unit).unwrap();
        let replacement = rig.activate(unit, "Bolt").unwrap().cast();
        rig.advance(0.5);
        assert_eq!(rig.completions(), [too_early, too_late].map(|id| (id, Some(Code::NotBusy))));
        assert_eq!(running(&rig, unit), replacement);

        // The cast completes earlier in the step, and another is begun just ahead of the stop.
        rig.push(Command::activate(unit, rig.activation("Bolt")));
        rig.push(stop(unit, replacement));
        rig.advance(0.5);
        assert_eq!(rig.endings(), [(unit, Ending::Completed)]);
        assert!(running(&rig, unit).is_some());
    }
}

#[test]
fn what_is_over_budget_waits_ahead_of_newcomers_and_still_takes_room() {
    let mut rig = Rig::with(PACK, |builder| {
        builder.queue_capacity(Queue::Damage, 3).queue_budget(Queue::Damage, 2)
    });
    let (unit, commands) = (rig.spawn("Unit"), rig.runtime.commands());
    let hit = |key| commands.push(Command::damage(unit, 1.0).ordered_by(key));
    let [a, b, c] = [9, 9, 9].map(|key| hit(key).unwrap());
    assert_eq!(hit(0).unwrap_err().code, Code::QueueFull);
    let elsewhere = rig.push(Command::set_base(unit, rig.id("Mana"), 1.0));
    rig.advance(0.0);
    assert_eq!(rig.completions(), [(elsewhere, None), (a, None), (b, None)]);

    let [d, e] = [0, 0].map(|key| hit(key).unwrap());
    assert_eq!(hit(0).unwrap_err().code, Code::QueueFull);
    rig.advance(0.0);
    assert_eq!(rig.completions(), [(c, None), (d, None)]);
    rig.advance(0.0);
    assert_eq!((rig.completions(), rig.value(unit, "Health")), (vec![(e, None)], 95.0));
}

#[test]
fn push_all_hands_back_what_found_no_room() {
    let mut rig = Rig::with(PACK, |builder| builder.queue_capacity(Queue::Damage, 1));
    let (unit, commands) = (rig.spawn("Unit"), rig.runtime.commands());
    let set = Command::set_base(unit, rig.id("Mana"), 1.0);
    let mut batch = vec![Command::damage(unit, 1.0), Command::damage(unit, 20.0), set];
    let first = commands.push_all(&mut batch).unwrap();
    assert_eq!((commands.push_all(&mut batch), batch.len()), (None, 1));
    rig.advance(0.0);
    let ids: Vec<_> =
        rig.completions().iter().map(|(id, _)| id.to_bits() - first.to_bits()).collect();
    assert_eq!((ids, rig.value(unit, "Health")), (vec![1, 0], 99.0));
    commands.push_all(&mut batch).unwrap();
    rig.advance(0.0);
    assert_eq!(rig.value(unit, "Health"), 79.0);
}

#[test]
fn what_is_queued_during_a_step_waits_for_the_next() {
    let handle = std::sync::Arc::new(std::sync::OnceLock::<Commands>::new());
    let inner = handle.clone();
    let queues_more = move |_: &View<'_>, attempt: &Attempt<'_>| {
        inner.get().unwrap().push(Command::revoke(attempt.source, attempt.ability)).unwrap();
        Ok(())
    };
    let pack = "abilities.Echo.conditions = ['More']\ntemplates.Unit.abilities = ['Echo']";
    let mut rig = Rig::with(pack, |builder| builder.condition("More", queues_more));
    let (unit, commands) = (rig.spawn("Unit"), handle.get_or_init(|| rig.runtime.commands()));
    let first = rig.push(Command::activate(unit, rig.activation("Echo")));
    let (arena, mut phases) = (&mut *rig, Vec::new());
    let between = |phase| {
        phases.push(phase);
        commands.push(Command::damage(unit, 1.0)).unwrap();
    };
    arena.runtime.step_in_phases(&mut arena.world, seconds(1.0), between).unwrap();
    assert_eq!(phases, [Phase::Timed, Phase::Commands, Phase::Casts, Phase::Abilities]);
    assert_eq!(rig.completions(), [(first, None)]);
    rig.advance(0.0);
    assert_eq!((rig.completions().len(), rig.value(unit, "Health")), (5, 96.0));
}

#[test]
fn keys_fix_the_order_whichever_thread_comes_first() {
    let run = |threads: &[u64]| {
        let mut rig = Rig::new(PACK);
        let (unit, mana, commands) = (rig.spawn("Unit"), rig.id("Mana"), rig.runtime.commands());
        std::thread::scope(|scope| {
            for &key in threads {
                let commands = commands.clone();
                scope.spawn(move || {
                    for step in 0..20 {
                        let set = Command::set_base(unit, mana, (key * 20 + step) as f64);
                        commands.push(set.ordered_by(key)).unwrap();
                    }
                });
            }
        });
        rig.advance(0.0);
        rig.picked(|event| match event.what {
            Happening::AttributeChanged { new, .. } => Some(new as u64),
            _ => None,
        })
    };
    for threads in [[0, 1, 2, 3], [3, 2, 1, 0], [2, 0, 3, 1]] {
        assert_eq!(run(&threads), (0..80).collect::<Vec<_>>());
    }
}

#[test]
fn queueing_checks_only_for_room_and_a_refusal_is_a_completion() {
    let mut rig = Rig::new(PACK);
    let unit = rig.spawn("Unit");
    rig.world.despawn(unit).unwrap();
    let request = rig.push(Command::damage(unit, f64::NAN));
    rig.runtime.unsubscribe(&[EventKind::Completed]);
    rig.advance(0.0);
    let [event] = rig.events()[..] else { panic!() };
    let Happening::Refused { request: id, refusal, .. } = event.what else { panic!() };
    assert_eq!((event.entity, id, refusal.code), (unit, request, Code::InvalidEntity));
}
