//! An arena that records every event, and can prove that a refusal changed nothing.

use std::fmt::Debug;
use std::ops::{Deref, DerefMut};

use abilium::hecs::Entity;
use abilium::{
    About, Activation, Application, Code, Command, Ending, EntityView, Event, EventKind, Happening,
    InstanceId, Outcome, Position, Refusal, RequestId, Runtime, RuntimeBuilder, Spawn, Time,
};

use crate::arena::{Arena, catalog};

/// What most packs start with. It opens no table, so a pack can go on at the top level.
pub const BASE: &str = r#"
tags = ["State.Dead", "State.Stunned.Hard", "State.Ready.Very", "State.Hidden", "Kind.Curse"]
death = { health = "Health", tag = "State.Dead" }
attributes.Health = { default = 100, min = 0, max = 200 }
attributes.Mana = { default = 50, min = 0, max = 100 }
attributes.Count = {}
attributes.Power = { domain = "combat", default = 10 }
"#;

pub struct Rig(Arena);

impl Deref for Rig {
    type Target = Arena;

    fn deref(&self) -> &Arena {
        &self.0
    }
}

impl DerefMut for Rig {
    fn deref_mut(&mut self) -> &mut Arena {
        &mut self.0
    }
}

impl Rig {
    /// Runs [`BASE`] followed by `pack`.
    pub fn new(pack: &str) -> Self {
        Self::with(pack, |builder| builder)
    }

    pub fn with(pack: &str, options: impl FnOnce(RuntimeBuilder) -> RuntimeBuilder) -> Self {
        Self::of(options(Runtime::builder(catalog(&format!("{BASE}{pack}")))))
    }

    pub fn of(builder: RuntimeBuilder) -> Self {
        let mut runtime = builder.build().unwrap();
        runtime.subscribe(EventKind::ALL);
        Self(Arena::of(runtime))
    }

    pub fn spawn_as(&mut self, spawn: Spawn) -> Entity {
        self.0.runtime.spawn(&mut self.0.world, spawn).unwrap()
    }

    pub fn spawn_at(&mut self, template: &str, x: f32) -> Entity {
        self.spawn_as(Spawn::of(self.id(template)).at(Position::new(x, 0.0, 0.0)))
    }

    pub fn pair(&mut self, template: &str) -> (Entity, Entity) {
        (self.spawn(template), self.spawn(template))
    }

    pub fn read<T>(&self, entity: Entity, read: impl FnOnce(EntityView<'_>) -> T) -> T {
        read(self.runtime.view(&self.world).get(entity).unwrap())
    }

    pub fn activation(&self, ability: &str) -> Activation {
        Activation::of(self.id(ability))
    }

    pub fn activate(&mut self, source: Entity, ability: &str) -> Result<Outcome, Refusal> {
        let activation = self.activation(ability);
        self.edit().activate(source, activation)
    }

    pub fn aim(&mut self, source: Entity, ability: &str, at: Entity) -> Result<Outcome, Refusal> {
        let activation = self.activation(ability).on(at);
        self.edit().activate(source, activation)
    }

    pub fn apply(&mut self, entity: Entity, effect: &str) -> Result<Option<InstanceId>, Refusal> {
        let application = Application::of(self.id(effect));
        self.edit().apply(entity, application)
    }

    pub fn add_tag(&mut self, entity: Entity, tag: &str) -> Result<(), Refusal> {
        let tag = self.id(tag);
        self.edit().add_tag(entity, tag)
    }

    pub fn grant(&mut self, entity: Entity, ability: &str) -> Result<(), Refusal> {
        let ability = self.id(ability);
        self.edit().grant(entity, ability)
    }

    pub fn set(&mut self, entity: Entity, attribute: &str, base: f64) {
        let attribute = self.id(attribute);
        self.edit().set_base(entity, attribute, base).unwrap();
    }

    pub fn move_to(&mut self, entity: Entity, x: f32) {
        self.edit().set_position(entity, Position::new(x, 0.0, 0.0)).unwrap();
    }

    pub fn push(&self, command: Command) -> RequestId {
        self.runtime.commands().push(command).unwrap()
    }

    pub fn about_tag(&self, tag: &str) -> Option<About> {
        Some(About::Tag(self.id(tag)))
    }

    pub fn about_attribute(&self, attribute: &str) -> Option<About> {
        Some(About::Attribute(self.id(attribute)))
    }

    pub fn events(&mut self) -> Vec<Event> {
        self.runtime.drain_events().collect()
    }

    pub fn kinds(&mut self) -> Vec<EventKind> {
        self.runtime.drain_events().map(|event| event.what.kind()).collect()
    }

    /// Takes the events, and keeps what `pick` makes of them.
    pub fn picked<T>(&mut self, pick: impl FnMut(Event) -> Option<T>) -> Vec<T> {
        self.runtime.drain_events().filter_map(pick).collect()
    }

    pub fn completions(&mut self) -> Vec<(RequestId, Option<Code>)> {
        self.picked(|event| match event.what {
            Happening::Completed { request, refusal, .. } => {
                Some((request, refusal.map(|refusal| refusal.code)))
            }
            _ => None,
        })
    }

    pub fn endings(&mut self) -> Vec<(Entity, Ending)> {
        self.picked(|event| match event.what {
            Happening::AbilityEnded { ending, .. } => Some((event.entity, ending)),
            _ => None,
        })
    }

    /// Every byte of every entity's fragments, in id order.
    pub fn bytes(&self) -> Vec<Vec<u8>> {
        let view = self.runtime.view(&self.world);
        let mut all: Vec<_> = view.iter().collect();
        all.sort_by_key(|entity| entity.id());
        all.into_iter().map(EntityView::fragment_bytes).collect()
    }

    /// Runs something that must leave no changed byte, no event and no payload.
    #[track_caller]
    pub fn untouched_by<T: Debug>(&mut self, run: impl FnOnce(&mut Self) -> T) -> T {
        self.events();
        let before = self.bytes();
        let outcome = run(self);
        assert!(self.bytes() == before, "fragments were changed by {outcome:?}");
        assert_eq!(self.events(), [], "events were left by {outcome:?}");
        assert_eq!(self.runtime.drain_payloads().len(), 0, "a payload was left by {outcome:?}");
        outcome
    }

    /// Runs something that must be refused with `code` and leave no trace.
    #[track_caller]
    pub fn refused<T: Debug>(
        &mut self,
        code: Code,
        run: impl FnOnce(&mut Self) -> Result<T, Refusal>,
    ) -> Refusal {
        let refusal = self.untouched_by(run).expect_err(code.name());
        assert_eq!(refusal.code, code, "{}", self.runtime.catalog().describe(&refusal));
        refusal
    }
}

pub fn seconds(seconds: f64) -> Time {
    Time::from_seconds(seconds)
}

/// `item` once for each number, with `#` standing for it.
pub fn repeated(item: &str, numbers: std::ops::Range<usize>) -> String {
    numbers.map(|number| item.replace('#', &number.to_string())).collect()
}
