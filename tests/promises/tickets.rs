//! A ticket follows its request to the end, and only finished ones make room for others.

use abilium::hecs::Entity;
use abilium::{Code, Command, Commands, EventKind, Queue, RequestId, Ticket};

use crate::rig::Rig;

const PACK: &str = r#"
templates.Unit.abilities = ["Quick", "Dear", "Beam", "Trip"]
effects.Stun = { duration = 1, grant_tags = ["State.Stunned"] }

[abilities]
Quick.costs.Mana = 1
Dear.costs.Mana = 60
Beam = { cast = 1, costs.Mana = 10, channel = { duration = 2, period = 1 }, interrupted_by = ["State.Stunned"] }
Trip = { self = ["Stun"], channel = { duration = 2, period = 1 }, interrupted_by = ["State.Stunned"] }
"#;

struct Bot {
    rig: Rig,
    unit: Entity,
    commands: Commands,
}

impl Bot {
    /// Tickets must work for a host that subscribes to nothing.
    fn new(tickets: usize) -> Self {
        let mut rig = Rig::with(PACK, |builder| {
            builder.ticket_capacity(tickets).queue_capacity(Queue::Abilities, 4)
        });
        rig.runtime.unsubscribe(EventKind::ALL);
        Self { unit: rig.spawn("Unit"), commands: rig.runtime.commands(), rig }
    }

    fn try_request(&self, ability: &str) -> Result<RequestId, Code> {
        let command = Command::activate(self.unit, self.rig.activation(ability));
        self.commands.request(command).map_err(|refusal| refusal.code)
    }

    fn request(&self, ability: &str) -> RequestId {
        self.try_request(ability).unwrap()
    }

    fn after(&mut self, seconds: f64, request: RequestId) -> Ticket {
        self.rig.advance(seconds);
        self.commands.ticket(request).unwrap()
    }
}

#[test]
fn an_instant_ability_succeeds_or_fails_with_the_details() {
    let mut bot = Bot::new(9);
    let (quick, dear) = (bot.request("Quick"), bot.request("Dear"));
    assert_eq!(bot.commands.ticket(quick), Some(Ticket::Pending));
    assert_eq!(bot.after(0.0, quick), Ticket::Succeeded);
    let Some(Ticket::Failed(refusal)) = bot.commands.ticket(dear) else { panic!() };
    assert_eq!((refusal.code, refusal.observed), (Code::CannotAfford, Some(49.0)));
}

#[test]
fn it_is_active_through_the_cast_and_the_channel() {
    let mut bot = Bot::new(9);
    let beam = bot.request("Beam");
    let active = bot.after(0.0, beam);
    assert_eq!(active, Ticket::Active(bot.rig.read(bot.unit, |unit| unit.casting()).unwrap().id));
    assert_eq!(
        [1.0, 1.0, 1.0].map(|time| bot.after(time, beam)),
        [active, active, Ticket::Succeeded]
    );
    assert_eq!(bot.rig.events(), []);
}

#[test]
fn it_tells_how_its_cast_was_stopped() {
    type Stop = fn(&mut Rig, Entity);
    let stops: [(Ticket, Stop); 6] = [
        (Ticket::Cancelled, |rig, unit| rig.edit().cancel(unit).unwrap()),
        (Ticket::Cancelled, |rig, unit| _ = rig.push(Command::revoke(unit, rig.id("Beam")))),
        (Ticket::Interrupted, |rig, unit| _ = rig.apply(unit, "Stun").unwrap()),
        (Ticket::Interrupted, |rig, unit| rig.edit().kill(unit, None).unwrap()),
        (Ticket::Interrupted, |rig, unit| rig.world.despawn(unit).unwrap()),
        (Ticket::Interrupted, |rig, _| rig.world.clear()),
    ];
    for (expected, stop) in stops {
        let mut bot = Bot::new(9);
        let beam = bot.request("Beam");
        bot.rig.advance(0.0);
        stop(&mut bot.rig, bot.unit);
        assert_eq!(bot.after(0.1, beam), expected);
    }
}

#[test]
fn it_fails_with_its_cast_or_its_source() {
    let code =
        |ticket| if let Ticket::Failed(refusal) = ticket { Some(refusal.code) } else { None };
    let mut bot = Bot::new(9);
    let beam = bot.request("Beam");
    bot.rig.advance(0.0);
    bot.rig.set(bot.unit, "Mana", 0.0);
    assert_eq!(code(bot.after(1.0, beam)), Some(Code::CannotAfford));

    let quick = bot.request("Quick");
    bot.rig.world.despawn(bot.unit).unwrap();
    assert_eq!(code(bot.after(0.0, quick)), Some(Code::InvalidEntity));
}

#[test]
fn a_channel_that_stops_itself_is_not_left_active() {
    let mut bot = Bot::new(9);
    let trip = bot.request("Trip");
    assert_eq!(bot.after(0.0, trip), Ticket::Interrupted);
}

#[test]
fn a_pending_request_can_be_withdrawn_and_still_completes_once() {
    let mut bot = Bot::new(9);
    bot.rig.runtime.subscribe(&[EventKind::Completed]);
    let (kept, forgotten) = (bot.request("Quick"), bot.request("Quick"));
    for request in [kept, forgotten] {
        bot.commands.cancel_ticket(request).unwrap();
    }
    bot.commands.forget_ticket(forgotten).unwrap();
    assert_eq!(bot.after(0.0, kept), Ticket::Cancelled);
    assert_eq!(bot.rig.completions(), [kept, forgotten].map(|id| (id, Some(Code::Withdrawn))));
    assert_eq!(bot.rig.value(bot.unit, "Mana"), 50.0);
}

#[test]
fn an_active_one_cancels_its_own_cast_and_no_other() {
    let mut bot = Bot::new(9);
    let first = bot.request("Beam");
    bot.rig.advance(0.0);
    bot.commands.cancel_ticket(first).unwrap();
    assert_eq!(bot.after(0.1, first), Ticket::Cancelled);
    assert_eq!(bot.commands.cancel_ticket(first).unwrap_err().code, Code::NotBusy);

    let second = bot.request("Beam");
    bot.rig.advance(0.0);
    let third = bot.request("Beam");
    bot.commands.cancel_ticket(second).unwrap();
    bot.rig.edit().interrupt(bot.unit).unwrap();
    assert_eq!(bot.after(0.1, second), Ticket::Interrupted);
    assert!(matches!(bot.commands.ticket(third), Some(Ticket::Active(_))));
}

#[test]
fn finished_tickets_are_evicted_oldest_first_and_live_ones_never() {
    let mut bot = Bot::new(3);
    let [live, old, new] = ["Beam", "Quick", "Quick"].map(|ability| bot.request(ability));
    assert_eq!(bot.try_request("Quick"), Err(Code::QueueFull));
    bot.rig.advance(0.0);
    let kept = |bot: &Bot| [live, old, new].map(|request| bot.commands.ticket(request).is_some());
    bot.request("Quick");
    assert_eq!(kept(&bot), [true, false, true]);
    bot.request("Quick");
    assert_eq!(kept(&bot), [true, false, false]);
    assert_eq!(bot.try_request("Quick"), Err(Code::QueueFull));
}

#[test]
fn a_full_queue_evicts_nothing() {
    let mut bot = Bot::new(1);
    let done = bot.request("Quick");
    bot.rig.advance(0.0);
    (0..4).for_each(|_| _ = bot.rig.push(Command::cancel(bot.unit, None)));
    assert_eq!(bot.try_request("Quick"), Err(Code::QueueFull));
    assert_eq!(bot.commands.ticket(done), Some(Ticket::Succeeded));
}

#[test]
fn only_a_finished_ticket_can_be_forgotten_and_that_makes_room() {
    let mut bot = Bot::new(2);
    let oldest = bot.request("Dear");
    for _ in 0..100 {
        let quick = bot.request("Dear");
        assert_eq!(bot.commands.forget_ticket(quick).unwrap_err().code, Code::Busy);
        bot.rig.advance(0.0);
        bot.commands.forget_ticket(quick).unwrap();
        assert_eq!(bot.commands.ticket(quick), None);
        assert_eq!(bot.commands.forget_ticket(quick).unwrap_err().code, Code::UnknownTicket);
        assert_eq!(bot.commands.cancel_ticket(quick).unwrap_err().code, Code::UnknownTicket);
    }
    bot.request("Quick");
    assert!(bot.commands.ticket(oldest).is_some());
    bot.request("Quick");
    assert_eq!(bot.commands.ticket(oldest), None);
    assert_eq!(bot.try_request("Quick"), Err(Code::QueueFull));
}
