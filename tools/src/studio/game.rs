//! The studio in a game of its own.

use std::net::SocketAddr;
use std::path::PathBuf;
use std::time::Instant;
use std::{fmt, io};

use abilium::hecs::World;
use abilium::{Event, Runtime};

use super::content::Content;
use super::desk::Desk;
use super::host::Host;
use super::listener::Listener;

/// Serves the studio's page for a game's world: its map, its units, and why each hit was what it was.
///
/// It is read-only unless the game calls [`allow_edits`](Self::allow_edits) or [`watch`](Self::watch).
/// It subscribes to no event and drains none. Use one with one runtime. It needs the `studio` feature.
///
/// ```
/// use abilium::{Catalog, Runtime, Time, hecs::World};
/// use abilium_tools::Studio;
///
/// let (mut runtime, mut world) = (Runtime::new(Catalog::from_toml("[templates.Crate]")?)?, World::new());
/// let mut studio = Studio::new();
/// println!("http://{}", studio.listen(0)?);
/// for _frame in 0..3 {
///     runtime.step(&mut world, Time::frame(60))?;
///     studio.update(&mut runtime, &mut world);
/// }
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Default)]
pub struct Studio {
    desk: Desk,
    listener: Option<Listener>,
    allows_edits: bool,
}

impl Studio {
    /// One that is read-only, and does not listen yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// Lets the page apply and remove effects, and use abilities.
    #[must_use]
    pub fn allow_edits(self) -> Self {
        Self { allows_edits: true, ..self }
    }

    /// [Patches](Runtime::patch) the runtime whenever a file of this pack is saved from now on. The
    /// page shows any errors, and then nothing changes.
    #[must_use]
    pub fn watch(mut self, pack: impl Into<PathBuf>) -> Self {
        (self.desk.content, _) = Content::watch(pack.into());
        self
    }

    /// Listens on 127.0.0.1 until it is dropped, and gives the address. Port 0 takes any that is free.
    ///
    /// # Errors
    /// If the port is in use, or not allowed.
    pub fn listen(&mut self, port: u16) -> io::Result<SocketAddr> {
        let (listener, address) = Listener::bind(port)?;
        self.listener = Some(listener);
        Ok(address)
    }

    /// Follows the selected unit and the watched pack, and answers the requests that have arrived.
    /// Call it once a frame, even while the game is paused. It never waits for a client.
    pub fn update(&mut self, runtime: &mut Runtime, world: &mut World) {
        let mut host = Host::Game { runtime, world, allows_edits: self.allows_edits };
        let now = Instant::now();
        self.desk.update(now, &mut host);
        if let Some(listener) = &mut self.listener {
            listener.poll(now, |request| self.desk.answer(&mut host, request));
        }
    }

    /// Offers the combat log an event that the game has drained. Without any, the log has only hits,
    /// heals and the triggers that did not fire.
    pub fn log(&mut self, event: &Event) {
        self.desk.log.hear(event);
    }

    /// Answers one whole HTTP/1.1 request with a whole response, for a game that has a transport of its
    /// own in place of [`listen`](Self::listen). The `Host` must be `127.0.0.1` or `localhost`.
    ///
    /// Only the page at `/` is promised. What it says to the studio changes without notice.
    pub fn respond(&mut self, runtime: &mut Runtime, world: &mut World, request: &[u8]) -> Vec<u8> {
        let mut host = Host::Game { runtime, world, allows_edits: self.allows_edits };
        self.desk.respond(&mut host, request)
    }
}

impl fmt::Debug for Studio {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Studio").field("allows_edits", &self.allows_edits).finish_non_exhaustive()
    }
}
