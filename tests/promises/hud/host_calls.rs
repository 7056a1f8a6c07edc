//! Releases, signals, landings and misses from the queue, and the tickets and cast bar of a hold.

use abilium::hecs::Entity;
use abilium::{Code, Command, Landing, RequestId, Signal, Spawn, Team, Ticket, Time};

use crate::rig::{Rig, seconds};

const PACK: &str = r#"
templates.Unit = { abilities = ["Draw", "Aim", "Shoot", "Swing"], effects = ["Riposte"] }

[effects]
Charged.damage = "10 * param.held"
Scaled.damage = "5 * param.Size"
Jab.damage = 5
Riposte = { duration = inf, triggers = [{ on = "signal", tags = ["State.Ready"], to = "other", apply = "Scaled" }] }

[abilities]
Draw = { hold = { min = 1, max = 4 }, range = 10, costs.Mana = 10, target = ["Charged"] }
Aim.hold = {}
Shoot = { parameters.Size = 1, affects = "foes", deliver = "host", target = ["Scaled"] }
Swing = { costs.Mana = 10, cooldown = 2, range = 2, target = ["Jab"] }
"#;

fn pair() -> (Rig, Entity, Entity) {
    let mut rig = Rig::new(PACK);
    let hero = rig.spawn_as(Spawn::of(rig.id("Unit")).team(Team::named("Blue")));
    let foe = rig.spawn("Unit");
    (rig, hero, foe)
}

/// Requests a command, and runs it without letting time pass.
fn request(rig: &mut Rig, command: Command) -> RequestId {
    let request = rig.runtime.commands().request(command).unwrap();
    rig.advance(0.0);
    request
}

fn ticket(rig: &Rig, request: RequestId) -> Ticket {
    rig.runtime.commands().ticket(request).unwrap()
}

fn failure(rig: &mut Rig, command: Command) -> Option<Code> {
    let request = request(rig, command);
    if let Ticket::Failed(refusal) = ticket(rig, request) { Some(refusal.code) } else { None }
}

fn drawing() -> (Rig, Entity, Entity, RequestId) {
    let (mut rig, hero, foe) = pair();
    let command = Command::activate(hero, rig.activation("Draw").on(foe));
    let draw = request(&mut rig, command);
    (rig, hero, foe, draw)
}

#[test]
fn a_ticket_follows_a_hold_to_its_queued_release() {
    let (mut rig, hero, foe, draw) = drawing();
    rig.advance(2.0);
    let bar = rig.read(hero, |it| it.casting()).unwrap();
    assert_eq!(
        (bar.is_held, bar.progress(), ticket(&rig, draw)),
        (true, 0.5, Ticket::Active(bar.id))
    );
    let command = Command::release(hero, rig.activation("Draw"));
    let release = request(&mut rig, command.clone());
    assert_eq!([draw, release].map(|it| ticket(&rig, it)), [Ticket::Succeeded; 2]);
    assert_eq!((rig.value(foe, "Health"), rig.value(hero, "Mana")), (80.0, 40.0));
    assert_eq!(failure(&mut rig, command), Some(Code::NotBusy));
}

#[test]
fn both_tickets_follow_a_release_that_waits_for_min() {
    for is_cancelled in [false, true] {
        let (mut rig, hero, foe, draw) = drawing();
        rig.advance(0.25);
        let command = Command::release(hero, rig.activation("Draw"));
        let release = request(&mut rig, command);
        let bar = rig.read(hero, |it| it.casting()).unwrap();
        assert_eq!((bar.is_held, bar.remaining), (false, seconds(0.75)));
        assert_eq!([draw, release].map(|it| ticket(&rig, it)), [Ticket::Active(bar.id); 2]);
        if is_cancelled {
            rig.edit().cancel(hero).unwrap();
        }
        rig.advance(1.0);
        let (end, health) =
            if is_cancelled { (Ticket::Cancelled, 100.0) } else { (Ticket::Succeeded, 90.0) };
        assert_eq!([draw, release].map(|it| ticket(&rig, it)), [end; 2]);
        assert_eq!(rig.value(foe, "Health"), health);
    }
}

#[test]
fn a_refused_release_leaves_the_hold_to_commit_at_max() {
    let (mut rig, hero, foe, draw) = drawing();
    let far = rig.spawn_at("Unit", 50.0);
    rig.advance(2.0);
    let command = Command::release(hero, rig.activation("Draw").on(far));
    assert_eq!(failure(&mut rig, command), Some(Code::OutOfRange));
    assert!(matches!(ticket(&rig, draw), Ticket::Active(_)));
    rig.advance(5.0);
    assert_eq!((ticket(&rig, draw), rig.value(foe, "Health")), (Ticket::Succeeded, 60.0));
}

#[test]
fn a_direct_release_ends_the_ticket_too() {
    let (mut rig, hero, _, draw) = drawing();
    rig.advance(2.0);
    let activation = rig.activation("Draw");
    rig.edit().release(hero, activation).unwrap();
    rig.advance(0.0);
    assert_eq!(ticket(&rig, draw), Ticket::Succeeded);
}

#[test]
fn an_endless_hold_has_an_empty_bar() {
    let (mut rig, hero, _) = pair();
    rig.activate(hero, "Aim").unwrap();
    rig.advance(3.0);
    let bar = rig.read(hero, |it| it.casting()).unwrap();
    assert_eq!((bar.elapsed, bar.remaining, bar.progress()), (seconds(3.0), Time::FOREVER, 0.0));
}

#[test]
fn a_queued_signal_carries_its_party_and_parameters() {
    let (mut rig, hero, foe) = pair();
    let signal = Signal::of(rig.id("State.Ready.Very")).by(foe).with(rig.id("Size"), 3.0);
    let unheard = Signal::of(rig.id("State.Hidden")).by(foe);
    assert_eq!(failure(&mut rig, Command::signal(hero, unheard)), None);
    assert_eq!(failure(&mut rig, Command::signal(hero, signal.clone())), None);
    assert_eq!(rig.value(foe, "Health"), 85.0);
    rig.edit().kill(hero, None).unwrap();
    assert_eq!(failure(&mut rig, Command::signal(hero, signal)), Some(Code::Dead));
}

#[test]
fn a_queued_landing_adds_parameters_and_can_spare_allies() {
    let (mut rig, hero, foe) = pair();
    let ally = rig.spawn_as(Spawn::of(rig.id("Unit")).team(Team::named("Blue")));
    rig.aim(hero, "Shoot", foe).unwrap();
    let arrow = rig.runtime.drain_payloads().next().unwrap();
    let size = rig.id("Size");
    let careful =
        |on| Command::land(arrow.clone(), Landing::on(on).with(size, 4.0).respecting_affects());
    assert_eq!(failure(&mut rig, careful(ally)), Some(Code::WrongTeam));
    assert_eq!(failure(&mut rig, careful(foe)), None);
    assert_eq!(failure(&mut rig, Command::land(arrow.clone(), ally)), None);
    assert_eq!([foe, ally].map(|it| rig.value(it, "Health")), [80.0, 95.0]);
}

#[test]
fn a_queued_miss_pays_and_hits_nobody() {
    let (mut rig, hero, foe) = pair();
    let swing = rig.activation("Swing");
    assert_eq!(
        failure(&mut rig, Command::activate(hero, swing.clone())),
        Some(Code::TargetRequired)
    );
    assert_eq!(failure(&mut rig, Command::activate(hero, swing.clone().on_nobody())), None);
    assert_eq!((rig.value(hero, "Mana"), rig.value(foe, "Health")), (40.0, 100.0));
    assert_eq!(failure(&mut rig, Command::activate(hero, swing.on(foe))), Some(Code::OnCooldown));
}
