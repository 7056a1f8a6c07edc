//! Speaks to a studio as its page does, with no socket.

use std::fs;
use std::time::{Duration, Instant};

use abilium::hecs::World;
use abilium::{Catalog, Position, Runtime, Spawn};
use abilium_tools::Studio;
use abilium_tools::battle::Options;
use abilium_tools::studio::{Muster, Standalone};
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::DUEL;

#[derive(Debug)]
pub struct Reply {
    pub status: u16,
    pub head: String,
    pub body: Vec<u8>,
}

impl Reply {
    pub fn of(bytes: &[u8]) -> Self {
        let end = bytes.windows(4).position(|it| it == b"\r\n\r\n").unwrap();
        let head = String::from_utf8(bytes[..end + 2].to_vec()).unwrap();
        let body = bytes[end + 4..].to_vec();
        assert!(head.contains(&format!("Content-Length: {}\r\n", body.len())));
        Self { status: head[9..12].parse().unwrap(), head, body }
    }

    pub fn text(&self) -> &str {
        str::from_utf8(&self.body).unwrap()
    }
}

/// A call with these headers, and its length.
pub fn post(headers: &str, body: &str) -> String {
    format!("POST /call HTTP/1.1\r\n{headers}Content-Length: {}\r\n\r\n{body}", body.len())
}

pub const HEADERS: &str = "Host: 127.0.0.1:7420\r\nOrigin: http://127.0.0.1:7420\r\n\
    Sec-Fetch-Site: same-origin\r\nContent-Type: application/json\r\n";

pub trait Client {
    fn respond(&mut self, request: &[u8]) -> Vec<u8>;

    fn send(&mut self, request: &str) -> Reply {
        Reply::of(&self.respond(request.as_bytes()))
    }

    fn attempt(&mut self, call: Value) -> Reply {
        self.send(&post(HEADERS, &call.to_string()))
    }

    #[track_caller]
    fn call(&mut self, call: Value) -> Value {
        let reply = self.attempt(call);
        assert_eq!(reply.status, 200, "{}", reply.text());
        serde_json::from_slice(&reply.body).unwrap()
    }

    fn state(&mut self) -> Value {
        self.call(json!({ "call": "state" }))
    }

    fn select(&mut self, template: &str) {
        self.call(json!({ "call": "next", "template": template }));
    }

    /// For the selected unit.
    fn wish(&mut self, wish: Value) -> Reply {
        let unit = self.state()["unit"]["id"].take();
        self.attempt(json!({ "call": "edit", "unit": unit, "wish": wish }))
    }

    #[track_caller]
    fn apply(&mut self, effect: &str) {
        let reply = self.wish(json!({ "kind": "apply", "effect": effect, "from": "itself" }));
        assert_eq!(reply.status, 200, "{}", reply.text());
    }

    /// The selected unit's.
    fn attribute(&mut self, name: &str) -> Value {
        let all = self.state()["unit"]["attributes"].take();
        all.as_array().unwrap().iter().find(|it| it["name"] == name).unwrap().clone()
    }

    fn lines(&mut self, kind: &str) -> Vec<Value> {
        let all = self.state()["log"]["lines"].take();
        all.as_array().unwrap().iter().filter(|it| it["kind"] == kind).cloned().collect()
    }
}

/// `abilium studio`, paused, on a clock that the test moves.
pub struct Bench {
    pub studio: Standalone,
    pub folder: TempDir,
    now: Instant,
}

impl Bench {
    pub fn duel() -> Self {
        Self::of(&[("pack.toml", DUEL)], "pack.toml", 2)
    }

    pub fn of(files: &[(&str, &str)], pack: &str, entities: usize) -> Self {
        let folder = TempDir::new().unwrap();
        files.iter().for_each(|(name, text)| fs::write(folder.path().join(name), text).unwrap());
        let muster =
            Muster { options: Options { entities, seed: 0, threads: Some(1) }, sides: None };
        let studio = Standalone::new(Some(&folder.path().join(pack)), muster).unwrap();
        let mut bench = Self { studio, folder, now: Instant::now() };
        bench.call(json!({ "call": "pause", "is_paused": true }));
        bench.pass(0);
        bench
    }

    pub fn pass(&mut self, millis: u64) {
        self.now += Duration::from_millis(millis);
        while self.studio.update(self.now) {}
    }

    /// Writes a file, and lets the watcher look twice.
    pub fn save(&mut self, name: &str, text: &str) {
        fs::write(self.folder.path().join(name), text).unwrap();
        self.pass(100);
        self.pass(100);
    }

    pub fn fight(&mut self, seconds: u32) {
        (0..seconds).for_each(|_| drop(self.call(json!({ "call": "step", "frames": 60 }))));
    }

    pub fn seek(&mut self, frame: u64) {
        self.call(json!({ "call": "seek", "frame": frame }));
    }

    pub fn hash(&self) -> u64 {
        self.studio.battle().state_hash()
    }
}

impl Client for Bench {
    fn respond(&mut self, request: &[u8]) -> Vec<u8> {
        self.studio.respond(request)
    }
}

pub struct Game {
    pub studio: Studio,
    pub runtime: Runtime,
    pub world: World,
}

impl Game {
    pub fn empty(studio: Studio) -> Self {
        let runtime = Runtime::new(Catalog::from_toml(DUEL).unwrap()).unwrap();
        Self { studio, runtime, world: World::new() }
    }

    pub fn spawn(&mut self, template: &str, [x, y, z]: [f32; 3]) -> abilium::hecs::Entity {
        let template = self.runtime.catalog().template(template).unwrap();
        self.runtime.spawn(&mut self.world, Spawn::of(template).at(Position::new(x, y, z))).unwrap()
    }

    pub fn update(&mut self) {
        self.studio.update(&mut self.runtime, &mut self.world);
    }
}

impl Client for Game {
    fn respond(&mut self, request: &[u8]) -> Vec<u8> {
        self.studio.respond(&mut self.runtime, &mut self.world, request)
    }
}

/// For what another thread or a socket will do. The limit only keeps a failure from hanging.
#[track_caller]
pub fn until<T>(mut ready: impl FnMut() -> Option<T>) -> T {
    let began = Instant::now();
    loop {
        if let Some(value) = ready() {
            return value;
        }
        assert!(began.elapsed() < Duration::from_secs(120), "it never happened");
        std::thread::sleep(Duration::from_millis(2));
    }
}
