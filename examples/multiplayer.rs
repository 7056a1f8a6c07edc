//! A server and two clients that predict, over UDP on this machine, with `renet` as the transport. Each
//! would be a program of its own; here they take turns on one thread.
//! Run it with `cargo run --example multiplayer --features net`.

use std::collections::BTreeMap;
use std::error::Error;
use std::net::{Ipv4Addr, SocketAddr, UdpSocket};
use std::time::Duration;

use abilium::hecs::World;
use abilium::net::{Client, ClientId, NetError, Notice, Server, ServerOptions};
use abilium::{Activation, Catalog, Event, EventKind, Happening, Runtime, StableId, Time};
use renet::{ConnectionConfig, DefaultChannel, RenetClient, RenetServer, ServerEvent};
use renet_netcode::{
    ClientAuthentication, NetcodeClientTransport, NetcodeServerTransport, ServerAuthentication,
    ServerConfig,
};

type Fallible<T = ()> = Result<T, Box<dyn Error>>;

/// A client is not told of a trap on its own knight, so it predicts a blow that the server refuses.
const PACK: &str = r#"
tags = [{ name = "Trapped", visible_to = "nobody" }]
attributes.Health = { default = 100, min = 0 }
death.health = "Health"

[effects]
Cut = { damage = "round(random(15, 25))" }
Trap = { duration = 1, grant_tags = ["Trapped"], visible_to = "nobody" }

[abilities]
Strike = { cooldown = 0.4, source_tags.blocked = ["Trapped"], target = ["Cut"] }
Snare = { cooldown = 60, target = ["Trap"] }

[templates]
Knight = { abilities = ["Strike"] }
Rogue = { abilities = ["Snare", "Strike"] }
"#;

const FRAME: Time = Time::frame(60);
/// The transport's time is counted in frames too, so a machine that stalls times nobody out.
const TICK: Duration = Duration::from_micros(16_667);
const GAME_ID: u64 = 0xAB11;
/// Abilium copes with loss and disorder itself, and a channel that resent would only delay newer state.
const CHANNEL: u8 = DefaultChannel::Unreliable as u8;
/// `renet` and its encryption add under 50 bytes, so the largest packet makes a datagram of at most
/// 1,200. And `renet` never has to slice one, which would lose it all with any slice.
const PACKET_SIZE: usize = 1150;

/// Port 0 lets the system choose.
fn socket() -> std::io::Result<UdpSocket> {
    UdpSocket::bind((Ipv4Addr::LOCALHOST, 0))
}

/// Each fighter's health. The pack keeps it whole, so rounding it for a client loses nothing.
fn scores(runtime: &Runtime, world: &World) -> BTreeMap<StableId, f64> {
    let (view, health) = (runtime.view(world), runtime.catalog().health());
    view.iter().filter_map(|it| Some((it.id(), it.value(health?)?))).collect()
}

struct Host {
    runtime: Runtime,
    world: World,
    server: Server,
    renet: RenetServer,
    transport: NetcodeServerTransport,
}

impl Host {
    fn new(catalog: &Catalog, socket: UdpSocket) -> Fallible<Self> {
        let runtime = Runtime::new(catalog.clone())?;
        let config = ServerConfig {
            current_time: Duration::ZERO,
            max_clients: 2,
            protocol_id: GAME_ID,
            public_addresses: vec![socket.local_addr()?],
            // A real game hands out connect tokens, so that nobody can claim another's id.
            authentication: ServerAuthentication::Unsecure,
        };
        Ok(Self {
            server: Server::new(&runtime, ServerOptions::new().packet_size(PACKET_SIZE))?,
            runtime,
            world: World::new(),
            renet: RenetServer::new(ConnectionConfig::default()),
            transport: NetcodeServerTransport::new(config, socket)?,
        })
    }

    fn admit(&mut self, id: ClientId) -> Fallible {
        let class = if id.to_bits() == 1 { "Knight" } else { "Rogue" };
        let template = self.runtime.catalog().template(class)?;
        let fighter = self.runtime.spawn(&mut self.world, template)?;
        self.server.connect(id);
        self.server.own(id, self.runtime.view(&self.world).get(fighter)?.id())?;
        println!("server    client {} plays a {class}", id.to_bits());
        Ok(())
    }

    fn frame(&mut self) -> Fallible {
        self.renet.update(TICK);
        self.transport.update(TICK, &mut self.renet)?;
        while let Some(event) = self.renet.get_event() {
            match event {
                ServerEvent::ClientConnected { client_id } => {
                    self.admit(ClientId::from_bits(client_id))?
                }
                ServerEvent::ClientDisconnected { client_id, .. } => {
                    self.server.disconnect(ClientId::from_bits(client_id));
                }
            }
        }
        for id in self.renet.clients_id() {
            while let Some(packet) = self.renet.receive_message(id, CHANNEL) {
                // One client's bad packet is no reason to stop the game.
                if let Err(error) = self.server.receive(ClientId::from_bits(id), &packet) {
                    eprintln!("server    client {id}: {error}");
                }
            }
        }

        self.server.run_actions(&mut self.runtime, &mut self.world)?;
        self.runtime.step(&mut self.world, FRAME)?;

        if self.runtime.steps().is_multiple_of(2) {
            self.server.send(&mut self.runtime, &mut self.world, |id, packet| {
                self.renet.send_message(id.to_bits(), CHANNEL, packet.to_vec());
            })?;
        }
        self.transport.send_packets(&mut self.renet);
        Ok(())
    }
}

struct Player {
    runtime: Runtime,
    world: World,
    client: Client,
    renet: RenetClient,
    transport: NetcodeClientTransport,
    next_press: Time,
    confirmed: usize,
    cancelled: usize,
}

impl Player {
    fn new(catalog: &Catalog, client_id: u64, server_addr: SocketAddr) -> Fallible<Self> {
        let mut runtime = Runtime::new(catalog.clone())?;
        runtime.subscribe(&[EventKind::Damaged, EventKind::Died]);
        let ticket = ClientAuthentication::Unsecure {
            protocol_id: GAME_ID,
            client_id,
            server_addr,
            user_data: None,
        };
        let transport = NetcodeClientTransport::new(Duration::ZERO, ticket, socket()?)?;
        Ok(Self {
            client: Client::new(&mut runtime, ClientId::from_bits(transport.client_id()))?,
            runtime,
            world: World::new(),
            renet: RenetClient::new(ConnectionConfig::default()),
            transport,
            next_press: Time::ZERO,
            confirmed: 0,
            cancelled: 0,
        })
    }

    fn frame(&mut self) -> Fallible {
        self.renet.update(TICK);
        self.transport.update(TICK, &mut self.renet)?;
        if !self.renet.is_connected() {
            return Ok(());
        }
        while let Some(packet) = self.renet.receive_message(CHANNEL) {
            match self.client.receive(&packet) {
                Ok(()) | Err(NetError::Malformed) => {}
                Err(over) => return Err(over.into()),
            }
        }

        // This pack has no pulses or casts, so what a step shows is news, and what input shows is a guess.
        self.client.step(&mut self.runtime, &mut self.world, FRAME)?;
        self.show_events("told");
        self.show_notices();
        self.press_buttons()?;
        self.show_events("predicted");

        self.renet.send_message(CHANNEL, self.client.packet().to_vec());
        Ok(self.transport.send_packets(&mut self.renet)?)
    }

    /// Presses every button twice a second. What the client's own gates refuse is not sent.
    fn press_buttons(&mut self) -> Fallible {
        if self.runtime.now() < self.next_press {
            return Ok(());
        }
        let Some(me) = self.client.owned().next() else { return Ok(()) };
        let view = self.runtime.view(&self.world);
        let foe = view.iter().find(|it| it.entity() != me && !it.is_dead());
        let Some(foe) = foe.map(|it| it.entity()) else { return Ok(()) };
        let buttons: Vec<_> = view.get(me)?.grants().map(|grant| grant.ability).collect();
        self.next_press = self.runtime.now() + Time::from_millis(500);
        for ability in buttons {
            let aim = Activation::of(ability).on(foe);
            _ = self.client.activate(&mut self.runtime, &mut self.world, me, aim);
        }
        Ok(())
    }

    fn show_events(&mut self, how: &str) {
        let events: Vec<_> = self.runtime.drain_events().collect();
        events.iter().for_each(|event| self.show(how, event));
    }

    fn show_notices(&mut self) {
        for notice in self.client.drain_notices().collect::<Vec<_>>() {
            match notice {
                Notice::Confirmed(event) => {
                    self.confirmed += 1;
                    self.show("confirmed", &event);
                }
                Notice::Cancelled(event) => {
                    self.cancelled += 1;
                    self.show("cancelled", &event);
                }
                Notice::Refused { refusal, .. } => self.say("refused", refusal.code.name()),
                _ => {}
            }
        }
    }

    fn show(&self, how: &str, event: &Event) {
        let is_mine = self.client.owned().any(|it| it == event.entity);
        let who = if is_mine { "my fighter" } else { "the foe" };
        match event.what {
            Happening::Damaged { amount, .. } => self.say(how, &format!("{who} takes {amount:.0}")),
            _ => self.say(how, &format!("{who} dies")),
        }
    }

    fn say(&self, how: &str, what: &str) {
        let (id, seconds) = (self.transport.client_id(), self.runtime.now().seconds());
        println!("client {id}  {seconds:.2} s  {how:<9}  {what}");
    }
}

fn main() -> Fallible {
    let (catalog, socket) = (Catalog::from_toml(PACK)?, socket()?);
    let address = socket.local_addr()?;
    let mut host = Host::new(&catalog, socket)?;
    let mut players = [Player::new(&catalog, 1, address)?, Player::new(&catalog, 2, address)?];

    // It ends when someone has died, and every client has had the server's picture for half a second.
    let mut agreed = 0;
    while agreed < 30 {
        assert!(host.runtime.steps() < 60 * 60, "the clients never came to agree with the server");
        host.frame()?;
        players.iter_mut().try_for_each(Player::frame)?;
        let truth = scores(&host.runtime, &host.world);
        let is_over = truth.values().any(|health| *health == 0.0);
        let all_agree = players.iter().all(|it| scores(&it.runtime, &it.world) == truth);
        agreed = if is_over && all_agree { agreed + 1 } else { 0 };
        std::thread::sleep(if cfg!(test) { TICK / 16 } else { TICK });
    }

    println!(
        "All agree on the fighters' health: {:?}",
        Vec::from_iter(scores(&host.runtime, &host.world).values())
    );
    let [knight, rogue] = &players;
    assert!(rogue.confirmed > 0, "the rogue's blows land as predicted");
    assert!(knight.cancelled > 0, "the knight strikes from a trap that it cannot see");
    host.transport.disconnect_all(&mut host.renet);
    Ok(())
}
