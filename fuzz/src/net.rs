//! A server and a client play, and the input says how the packets for one of them are damaged.
//!
//! `tests/net` runs this file too, so it uses nothing but the `abilium` crate.

use std::sync::LazyLock;

use abilium::hecs::World;
use abilium::net::{Client, ClientId, NetError, Prediction, Server, ServerOptions, seal};
use abilium::{
    AbilityId, Activation, Application, Catalog, EffectId, EventKind, Id, Position, Runtime, Spawn,
    StableId, Time,
};

const ID: ClientId = ClientId::from_bits(1);
const FRAME: Time = Time::frame(15);
const MOST_FRAMES: usize = 48;
const CHECKSUM_BYTES: usize = 4;

static CATALOG: LazyLock<Catalog> = LazyLock::new(|| {
    Catalog::from_toml(include_str!("../../net/simulator/src/pack.toml")).expect("it loads")
});

#[derive(Clone, Copy, PartialEq)]
pub enum Victim {
    Server,
    Client,
}

/// How many damaged packets the victim took in, and how many it refused.
#[derive(Clone, Copy, Debug, Default)]
pub struct Count {
    pub taken: u64,
    pub refused: u64,
}

struct Input<'a>(&'a [u8]);

impl Input<'_> {
    fn byte(&mut self) -> u8 {
        self.0.split_off_first().copied().unwrap_or_default()
    }

    fn id<I: Id>(&mut self) -> I {
        let mut all = CATALOG.ids();
        all.nth(usize::from(self.byte()) % all.len()).expect("it is in range")
    }

    /// A copy with up to three changes, if it asks for any.
    fn damage(&mut self, packet: &[u8]) -> Option<Vec<u8>> {
        let (mut body, count) = (packet[CHECKSUM_BYTES..].to_vec(), self.byte() % 8);
        for _ in 0..count.checked_sub(4).filter(|it| *it > 0)? {
            let at = usize::from(u16::from_le_bytes([self.byte(), self.byte()])) % body.len();
            match (self.byte() % 12, self.byte()) {
                (0, byte) => body.insert(at, byte),
                (1, _) => body.truncate(at + 1),
                (2, _) if body.len() > 1 => _ = body.remove(at),
                // A short number becomes a long one.
                (3, byte) => {
                    let long = std::iter::repeat_n(0xff, usize::from(byte % 10)).chain([byte >> 4]);
                    body.splice(at..=at, long);
                }
                (4, byte) => {
                    body[at..].iter_mut().take((byte % 16).into()).for_each(|it| *it = self.byte())
                }
                (5, byte) => {
                    let odd = [f64::NAN, f64::INFINITY, f64::MAX, f64::MIN, -1.0, 5e-324];
                    let bytes = odd[usize::from(byte) % odd.len()].to_le_bytes();
                    body[at..].iter_mut().zip(bytes).for_each(|(it, byte)| *it = byte);
                }
                (6..9, byte) => body[at] ^= 1 << (byte % 8),
                (9, byte) => body[at] = byte % 8,
                (_, byte) => body[at] = byte,
            }
        }
        let mut packet = [&[0; CHECKSUM_BYTES], &body[..]].concat();
        seal(&mut packet, ID);
        Some(packet)
    }

    /// Hands over a packet, or a damaged copy and then, if that is refused, the packet.
    fn deliver(
        &mut self,
        (packet, is_victim): (&[u8], bool),
        count: &mut Count,
        mut receive: impl FnMut(&[u8]) -> Result<(), NetError>,
    ) {
        if let Some(damaged) = is_victim.then(|| self.damage(packet)).flatten() {
            if receive(&damaged).is_ok() {
                count.taken += 1;
                return;
            }
            count.refused += 1;
        }
        // The other side may have been misled already.
        _ = receive(packet);
    }
}

struct Side {
    runtime: Runtime,
    world: World,
}

impl Side {
    fn new() -> Self {
        let mut runtime = Runtime::builder(CATALOG.clone()).single_threaded().build().unwrap();
        runtime.subscribe(EventKind::ALL);
        Self { runtime, world: World::new() }
    }

    /// All that a game might ask in a frame.
    fn read(&mut self, ability: AbilityId) {
        self.runtime.drain_events().for_each(drop);
        self.runtime.drain_payloads().for_each(drop);
        let view = self.runtime.view(&self.world);
        for it in view.iter() {
            std::hint::black_box((
                it.inspect(),
                it.lifetime(),
                it.casting().map(|it| it.progress()),
            ));
            _ = std::hint::black_box(view.can_activate(it.entity(), ability));
        }
        self.runtime.state_hash(&self.world);
    }
}

fn party(number: u8) -> StableId {
    StableId::from_bits((number % 4).into())
}

pub fn play(victim: Victim, bytes: &[u8]) -> Count {
    let (mut input, mut count) = (Input(bytes), Count::default());
    let (mut host, mut player, power) = (Side::new(), Side::new(), CATALOG.id("Power").unwrap());
    let options = ServerOptions::new().packet_size(400).sight(6.0).positions(0.25);
    let options = CATALOG
        .ids()
        .fold(options, |it, id| it.allow_lists(id).allow_parameter(id, power, f64::MIN..=f64::MAX));
    let mut server = Server::new(&host.runtime, options).unwrap();
    for (name, number) in ["Hero", "Hero", "Peasant", "Crate"].into_iter().zip(0..) {
        let spawn = Spawn::of(CATALOG.template(name).unwrap()).id(party(number));
        host.runtime.spawn(&mut host.world, spawn).unwrap();
    }
    server.connect(ID);
    server.own(ID, party(0)).unwrap();
    let mut client = Client::new(&mut player.runtime, ID).unwrap();
    let predictions = [Prediction::Hits, Prediction::Own, Prediction::Nothing];
    client.set_prediction(predictions[usize::from(input.byte()) % 3]);

    for _ in 0..MOST_FRAMES {
        let packet = (client.packet(), victim == Victim::Server);
        input.deliver(packet, &mut count, |it| server.receive(ID, it));
        meddle(&mut host, &mut server, &mut input);
        server.run_actions(&mut host.runtime, &mut host.world).unwrap();
        host.runtime.step(&mut host.world, FRAME).unwrap();
        let deliver = |_, packet: &[u8]| {
            assert!(packet.len() <= 400);
            input.deliver((packet, victim == Victim::Client), &mut count, |it| client.receive(it));
        };
        server.send(&mut host.runtime, &mut host.world, deliver).unwrap();
        let is_over = client.step(&mut player.runtime, &mut player.world, FRAME).is_err();
        let ability = input.id();
        act(&mut player, &mut client, ability, &mut input);
        client.drain_notices().for_each(drop);
        if victim == Victim::Server { &mut host } else { &mut player }.read(ability);
        if is_over || input.0.is_empty() {
            break;
        }
    }
    host.runtime.check_invariants(&host.world).unwrap();
    client.leave(&mut player.runtime, &mut player.world).unwrap();
    assert!(player.world.is_empty(), "the client has left entities behind");
    count
}

fn meddle(host: &mut Side, server: &mut Server, input: &mut Input<'_>) -> Option<()> {
    let (choice, Side { runtime, world }) = (input.byte(), host);
    let (id, other) = (party(choice), runtime.find(world, party(1))?);
    let entity = runtime.find(world, id)?;
    let mut edit = runtime.edit(world);
    match choice >> 4 {
        0..10 => {
            let application = Application::of(input.id::<EffectId>()).by(other);
            edit.apply(entity, application.with(CATALOG.id("Power").ok()?, 2.0)).ok().map(drop)
        }
        10..13 => edit.activate(entity, Activation::of(input.id()).on(other)).ok().map(drop),
        13 => edit.set_position(entity, Position::new((input.byte() % 12).into(), 0.0, 0.0)).ok(),
        14 => server.own(ID, id).ok(),
        _ => server.disown(ID, id).ok(),
    }
}

fn act(
    player: &mut Side,
    client: &mut Client,
    ability: AbilityId,
    input: &mut Input<'_>,
) -> Option<()> {
    let (choice, Side { runtime, world }) = (input.byte(), player);
    let (source, target) = (client.owned().next()?, runtime.find(world, party(choice))?);
    let aim = match choice >> 2 & 3 {
        0 => Activation::of(ability).on_each([target, source]),
        1 => Activation::of(ability).at(Position::ORIGIN).with(CATALOG.id("Power").ok()?, 2.0),
        _ => Activation::of(ability).on(target),
    };
    match choice >> 5 {
        0 => client.cancel(runtime, world, source),
        1 => client.release(runtime, world, source, aim),
        2 => client.request(runtime, world, source, aim),
        _ => client.activate(runtime, world, source, aim),
    }
    .ok()
}
