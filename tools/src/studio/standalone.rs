//! The studio with a battle of its own, as `abilium studio` runs it.

use std::io;
use std::net::SocketAddr;
use std::path::Path;
use std::time::{Duration, Instant};

use abilium::ContentError;

use super::arena::{Arena, Muster};
use super::content::Content;
use super::desk::Desk;
use super::host::Host;
use super::listener::Listener;
use super::map::Map;
use crate::battle::{self, Battle, built_in_catalog};

/// Short enough for the page not to feel it.
const REST: Duration = Duration::from_millis(3);

#[derive(Debug, thiserror::Error)]
pub enum StartError {
    #[error(transparent)]
    Content(#[from] ContentError),
    #[error(transparent)]
    Battle(#[from] battle::Error),
}

pub struct Standalone {
    arena: Arena,
    desk: Desk,
    listener: Option<Listener>,
}

impl Standalone {
    /// Musters a battle with a pack that it then watches, or with the built-in one.
    pub fn new(pack: Option<&Path>, muster: Muster) -> Result<Self, StartError> {
        let (content, catalog) = match pack {
            Some(pack) => Content::watch(pack.to_owned()),
            None => (Content::default(), Ok(built_in_catalog())),
        };
        let arena = Arena::new(catalog?, muster)?;
        let desk = Desk { content, map: Map::of(arena.battle.armies()), ..Desk::default() };
        Ok(Self { arena, desk, listener: None })
    }

    pub fn battle(&self) -> &Battle {
        &self.arena.battle
    }

    pub fn listen(&mut self, port: u16) -> io::Result<SocketAddr> {
        let (listener, address) = Listener::bind(port)?;
        self.listener = Some(listener);
        Ok(address)
    }

    /// Fights, watches and answers until the process ends.
    pub fn run(mut self) -> ! {
        loop {
            if !self.update(Instant::now()) {
                std::thread::sleep(REST);
            }
        }
    }

    /// Does what is due at `now`, and says whether the battle is behind.
    pub fn update(&mut self, now: Instant) -> bool {
        let is_behind = self.arena.run(now, &mut self.desk.log);
        let mut host = Host::Arena(&mut self.arena);
        self.desk.update(now, &mut host);
        if let Some(listener) = &mut self.listener {
            listener.poll(now, |request| self.desk.answer(&mut host, request));
        }
        is_behind
    }

    /// As [`Studio::respond`](super::Studio::respond).
    pub fn respond(&mut self, request: &[u8]) -> Vec<u8> {
        self.desk.respond(&mut Host::Arena(&mut self.arena), request)
    }
}
