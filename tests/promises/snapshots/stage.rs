//! A hero and a foe, under the golden pack or a patch of it.

use std::ops::{Deref, DerefMut};
use std::sync::LazyLock;

use abilium::hecs::Entity;
use abilium::{
    Activation, Application, EntityView, EventKind, Fault, Remedy, Restore, RestoreError,
    RestoreReport, Runtime, RuntimeBuilder, Snapshot, SnapshotPart, Time,
};
use abilium_persistence::snapshot::Contents;

use crate::arena::{Arena, catalog};

pub const PACK: &str = include_str!("../../golden/snapshots/pack.toml");

/// The pack with pieces of its text replaced.
pub fn patched(patch: &[(&str, &str)]) -> String {
    patch.iter().fold(PACK.to_owned(), |pack, (old, new)| {
        assert!(pack.contains(old), "the pack has no `{old}`");
        pack.replace(old, new)
    })
}

pub fn seconds(seconds: f64) -> Time {
    Time::from_seconds(seconds)
}

/// A snapshot with its fields changed, under a good checksum.
pub fn tampered(snapshot: &Snapshot, change: impl FnOnce(&mut Contents)) -> Snapshot {
    let mut contents = Contents::from_bytes(&snapshot.to_bytes()).unwrap();
    change(&mut contents);
    Snapshot::from_bytes(&contents.to_bytes()).unwrap()
}

pub fn in_format(snapshot: &Snapshot, format: u32) -> Snapshot {
    tampered(snapshot, |contents| contents.format = format)
}

pub type Cause<'a> = (SnapshotPart, Fault, Option<&'a str>);

pub fn cause(error: &RestoreError) -> Cause<'_> {
    (error.section, error.fault, error.name.as_deref())
}

pub fn adjustments(report: &RestoreReport) -> Vec<(Cause<'_>, Remedy)> {
    report.adjustments().iter().map(|it| (cause(&it.cause), it.remedy)).collect()
}

pub struct Stage {
    arena: Arena,
    pub hero: Entity,
    pub foe: Entity,
}

impl Deref for Stage {
    type Target = Arena;

    fn deref(&self) -> &Arena {
        &self.arena
    }
}

impl DerefMut for Stage {
    fn deref_mut(&mut self) -> &mut Arena {
        &mut self.arena
    }
}

impl Stage {
    pub fn new(pack: &str) -> Self {
        Self::with(pack, |builder| builder)
    }

    pub fn with(pack: &str, options: impl FnOnce(RuntimeBuilder) -> RuntimeBuilder) -> Self {
        static COMPILED: LazyLock<abilium::Catalog> = LazyLock::new(|| catalog(PACK));
        let catalog = if pack == PACK { COMPILED.clone() } else { catalog(pack) };
        let mut arena = Arena::of(options(Runtime::builder(catalog)).build().unwrap());
        arena.runtime.subscribe(EventKind::ALL);
        let (hero, foe) = (arena.spawn("Hero"), arena.spawn("Peasant"));
        Self { arena, hero, foe }
    }

    /// A hero with something in every section, 2.25 s after it began to drain the foe.
    pub fn busy() -> Self {
        let mut stage = Self::new(PACK);
        stage.tag("Mark.Blessed");
        let effects = ["Burning", "Burning", "Might", "Barrier", "Thorns", "Bulwark", "Boots"];
        effects.into_iter().for_each(|effect| stage.apply(effect));
        ["Blink", "Drain"].into_iter().for_each(|ability| stage.activate(ability));
        [0.5, 1.5].into_iter().for_each(|time| stage.advance(time));
        stage.apply("Frenzy");
        stage.advance(0.25);
        stage
    }

    pub fn read<T>(&self, read: impl FnOnce(EntityView<'_>) -> T) -> T {
        read(self.runtime.view(&self.world).get(self.hero).unwrap())
    }

    pub fn get(&self, attribute: &str) -> f64 {
        self.value(self.hero, attribute)
    }

    pub fn stacks(&self, effect: &str) -> u32 {
        self.read(|hero| hero.stacks(self.id(effect)))
    }

    pub fn grant_of(&self, ability: &str) -> abilium::Grant {
        self.read(|hero| hero.grant(self.id(ability))).unwrap()
    }

    pub fn set(&mut self, attribute: &str, base: f64) {
        let (hero, attribute) = (self.hero, self.id(attribute));
        self.edit().set_base(hero, attribute, base).unwrap();
    }

    pub fn tag(&mut self, tag: &str) {
        let (hero, tag) = (self.hero, self.id(tag));
        self.edit().add_tag(hero, tag).unwrap();
    }

    pub fn grant(&mut self, ability: &str) {
        let (hero, ability) = (self.hero, self.id(ability));
        self.edit().grant(hero, ability).unwrap();
    }

    pub fn apply(&mut self, effect: &str) {
        let hero = self.hero;
        let application = Application::of(self.id(effect)).with(self.id("Power"), 2.0);
        self.edit().apply(hero, application).unwrap();
    }

    pub fn activate(&mut self, ability: &str) {
        let (hero, activation) = (self.hero, Activation::of(self.id(ability)).on(self.foe));
        self.edit().activate(hero, activation).unwrap();
    }

    pub fn snapshot(&self) -> Snapshot {
        let view = self.runtime.view(&self.world);
        view.snapshot_with_keys(self.hero, |_| Some("quarry".into())).unwrap()
    }

    pub fn bound(&self, snapshot: &Snapshot) -> Restore {
        Restore::from(snapshot).bind("quarry", self.foe)
    }

    #[track_caller]
    pub fn accepts(&mut self, restore: Restore) -> RestoreReport {
        let hero = self.hero;
        let report = self.edit().restore(hero, restore).unwrap();
        self.runtime.check_invariants(&self.world).unwrap();
        report
    }

    #[track_caller]
    pub fn restore(&mut self, snapshot: &Snapshot) {
        assert_eq!(self.accepts(self.bound(snapshot)).adjustments(), []);
    }

    /// The error, once it is sure that not a byte has changed and nothing was reported.
    #[track_caller]
    pub fn unchanged_by(
        &mut self,
        attempt: impl FnOnce(&mut abilium::Edit<'_>) -> Result<RestoreReport, RestoreError>,
    ) -> RestoreError {
        let bytes = |stage: &Self| {
            let view = stage.runtime.view(&stage.world);
            let entities = stage.world.iter().map(|it| view.get(it.entity()).unwrap());
            entities.map(EntityView::fragment_bytes).collect::<Vec<_>>()
        };
        self.edit();
        self.runtime.drain_events().for_each(drop);
        let before = bytes(self);
        let error = attempt(&mut self.edit()).unwrap_err();
        assert!(bytes(self) == before, "changed, though refused with {error}");
        assert_eq!(self.runtime.drain_events().len(), 0);
        self.runtime.check_invariants(&self.world).unwrap();
        error
    }

    #[track_caller]
    pub fn refuses(&mut self, restore: Restore) -> RestoreError {
        let hero = self.hero;
        self.unchanged_by(|edit| edit.restore(hero, restore))
    }
}
