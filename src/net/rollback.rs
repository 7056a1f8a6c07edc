//! Showing each event once in a game that rolls back.

use std::fmt;

use abilium_core::Event;
use abilium_net::{Place, Shown};

use super::Notice;
use crate::Runtime;

/// Remembers the events that a game with rollback has shown, so that a replay does not show them again.
///
/// An event is known by what it says: its entity, its kind, and the definitions and parties in it. Its
/// amounts, its time and its number may all change in a replay. A [`Client`](super::Client) does this itself.
///
/// ```
/// use abilium::net::{Notice, ShownEvents};
/// use abilium::{Catalog, EventKind, Runtime, Time, hecs::World};
///
/// let catalog = Catalog::from_toml("abilities = { Jab = {}, Kick = {} }\ntemplates.Monk.abilities = ['Jab', 'Kick']")?;
/// let (mut runtime, mut world) = (Runtime::new(catalog.clone())?, World::new());
/// let (monk, mut shown) = (runtime.spawn(&mut world, catalog.template("Monk")?)?, ShownEvents::new());
/// runtime.subscribe(&[EventKind::Activated]);
/// let start = runtime.checkpoint(&mut world)?;
///
/// runtime.edit(&mut world).activate(monk, catalog.ability("Jab")?)?;
/// runtime.edit(&mut world).activate(monk, catalog.ability("Kick")?)?;
/// assert_eq!(shown.drain_new(&mut runtime).len(), 2);
///
/// // The real input had no jab, and the kick came a frame later.
/// runtime.rewind(&mut world, &start)?;
/// shown.follow_rewind(&runtime);
/// runtime.step(&mut world, Time::frame(60))?;
/// runtime.edit(&mut world).activate(monk, catalog.ability("Kick")?)?;
/// assert_eq!(shown.drain_new(&mut runtime).len(), 0);
/// assert!(matches!(shown.settle(2)[..], [Notice::Cancelled(_), Notice::Confirmed(_)]));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Default)]
pub struct ShownEvents {
    shown: Shown,
    batch: Vec<(Event, Place)>,
}

impl ShownEvents {
    /// One that has shown nothing.
    pub fn new() -> Self {
        Self::default()
    }

    /// Drains the runtime's events, and gives those that have not been shown before. Call it after the
    /// last step of a replay, and before any rewind.
    pub fn drain_new(
        &mut self,
        runtime: &mut Runtime,
    ) -> impl ExactSizeIterator<Item = Event> + '_ {
        self.batch.extend(runtime.drain_events().map(|it| (it, (it.step, it.sequence.into()))));
        self.shown.sift(&mut self.batch);
        self.batch.drain(..).map(|it| it.0)
    }

    /// Call this just after each rewind.
    pub fn follow_rewind(&mut self, runtime: &Runtime) {
        self.shown.undo(|_, place| place >= (runtime.clock.steps, runtime.clock.sequence.into()));
    }

    /// Confirms or cancels each event whose [`step`](Event::step) is below `steps`, which no rewind will
    /// reach any more. Events are remembered until then.
    pub fn settle(&mut self, steps: u64) -> Vec<Notice> {
        let mut notices = Vec::new();
        self.shown.settle(|_, place| place.0 < steps, true, &mut notices);
        notices
    }
}

impl fmt::Debug for ShownEvents {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ShownEvents").finish_non_exhaustive()
    }
}
