//! Abilium's side of each workload, through the public API.

use std::time::Duration;

use abilium::hecs::{Entity, World};
use abilium::{AbilityId, Activation, Catalog, EffectId, EventKind, Id, Runtime, TemplateId, Time};

use super::side::{Side, Tally};
use super::workloads::*;

/// A way to run a workload other than the one that the targets apply to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Variant {
    /// No events, all threads, and one `edit` scope for a sample's calls.
    Plain,
    OneThread,
    /// The damage of a pulse is a formula over a captured attribute.
    CapturedFormula,
    /// Each pulse gives an event, which the host takes every frame.
    WithEvents,
    ScopeForEachCall,
}

impl Variant {
    /// The variants worth reporting for a workload, the plain one first.
    pub fn all_for(workload: Workload) -> &'static [Self] {
        match workload {
            Workload::Idle => &[Self::Plain],
            Workload::Dots => {
                &[Self::Plain, Self::OneThread, Self::CapturedFormula, Self::WithEvents]
            }
            Workload::Regen => &[Self::Plain, Self::OneThread],
            _ => &[Self::Plain, Self::ScopeForEachCall],
        }
    }
}

/// Every template has every fragment: an attribute of each domain, and a regeneration rule.
fn pack() -> String {
    let (long, period) = (LONG_DURATION.as_secs_f64(), DOT_PERIOD.as_secs_f64());
    let (cooldown, buff) = (ABILITY_COOLDOWN.as_secs_f64(), BUFF_DURATION.as_secs_f64());
    let waits: String =
        (0..IDLE_COOLDOWNS).map(|n| format!("Wait{n} = {{ cooldown = {long} }}\n")).collect();
    let wait_names: String = (0..IDLE_COOLDOWNS).map(|n| format!("\"Wait{n}\", ")).collect();
    format!(
        r#"
tags = ["Warded"]

[attributes]
Health = {{ default = {POOL_START}, min = 0, max = "MaxHealth" }}
MaxHealth = {{ default = {POOL_MAX} }}
Mana = {{ default = {POOL_START}, min = 0, max = "MaxMana" }}
MaxMana = {{ default = {POOL_MAX} }}
Power = {{ domain = "combat", default = {DOT_DAMAGE} }}
Speed = {{ domain = "support" }}

[death]
health = "Health"

[effects]
Hit = {{ damage = {HIT_DAMAGE} }}
Buff = {{ duration = {buff}, modifiers = [{{ attribute = "Speed", add = {BUFF_SPEED} }}] }}
LongBuff = {{ duration = {long}, modifiers = [{{ attribute = "Speed", add = {BUFF_SPEED} }}] }}
Dot = {{ duration = {long}, period = {period}, pulse = {{ damage = {DOT_DAMAGE} }} }}
CapturedDot = {{ duration = {long}, period = {period}, pulse = {{ damage = "2 * source.Power - {DOT_DAMAGE}" }} }}
Curse = {{ duration = {buff}, blocked_by = ["Warded"] }}

[abilities]
Hex = {{ cooldown = {cooldown}, costs = {{ Mana = {ABILITY_COST} }}, self = ["Buff"], target = ["Hit", "Curse"] }}
Strike = {{ cooldown = {cooldown}, costs = {{ Mana = {ABILITY_COST} }}, target = ["Hit"] }}
{waits}
[templates.Fighter]
abilities = ["Strike", {wait_names}]
regen = [{{ attribute = "Mana", amount = 1, every = 1e6 }}]

[templates.Resting]
abilities = ["Strike"]
regen = [
  {{ attribute = "Health", amount = "{HEALTH_PER_SECOND} / {FRAMES_PER_SECOND}", every = "1 / {FRAMES_PER_SECOND}" }},
  {{ attribute = "Mana", amount = "{MANA_PER_SECOND} / {FRAMES_PER_SECOND}", every = "1 / {FRAMES_PER_SECOND}" }},
]
"#
    )
}

/// A population that is ready for one workload.
pub struct Ours {
    pub runtime: Runtime,
    pub world: World,
    pub entities: Vec<Entity>,
    pub targets: Vec<Entity>,
    workload: Workload,
    variant: Variant,
}

impl Ours {
    pub fn new(workload: Workload, variant: Variant, scene: &Scene) -> Self {
        let builder = Runtime::builder(Catalog::from_toml(&pack()).unwrap());
        let builder =
            if variant == Variant::OneThread { builder.single_threaded() } else { builder };
        let (mut runtime, mut world) = (builder.build().unwrap(), World::new());
        let name = if workload == Workload::Regen { "Resting" } else { "Fighter" };
        let template: TemplateId = runtime.catalog().id(name).unwrap();
        runtime.reserve(&mut world, [(template, scene.entities)]).unwrap();
        let entities: Vec<Entity> =
            (0..scene.entities).map(|_| runtime.spawn(&mut world, template).unwrap()).collect();
        let targets = scene.targets.iter().map(|&target| entities[target]).collect();
        let mut ours = Self { runtime, world, entities, targets, workload, variant };
        match workload {
            Workload::Idle => ours.start_long_timers(),
            Workload::Dots => ours.scatter_dots(scene),
            _ => {}
        }
        if variant == Variant::WithEvents {
            ours.runtime.subscribe(&[EventKind::Pulsed]);
        }
        ours
    }

    pub fn id<I: Id>(&self, name: &str) -> I {
        self.runtime.catalog().id(name).unwrap()
    }

    fn pass(&mut self, time: Time) {
        self.runtime.step(&mut self.world, time).unwrap();
    }

    fn start_long_timers(&mut self) {
        let waits: Vec<AbilityId> =
            (0..IDLE_COOLDOWNS).map(|n| self.id(&format!("Wait{n}"))).collect();
        let buff: EffectId = self.id("LongBuff");
        let mut edit = self.runtime.edit(&mut self.world);
        for &entity in &self.entities {
            for &wait in &waits {
                edit.activate(entity, wait).unwrap();
            }
            for _ in 0..IDLE_BUFFS {
                edit.apply(entity, buff).unwrap();
            }
        }
    }

    fn scatter_dots(&mut self, scene: &Scene) {
        let dot: EffectId =
            self.id(if self.variant == Variant::CapturedFormula { "CapturedDot" } else { "Dot" });
        for age in (0..whole_frames(DOT_PERIOD)).rev() {
            self.pass(Time::frame(FRAMES_PER_SECOND));
            let mut edit = self.runtime.edit(&mut self.world);
            for (&entity, ages) in self.entities.iter().zip(&scene.dot_ages) {
                for _ in ages.iter().filter(|other| **other == age) {
                    edit.apply(entity, dot).unwrap();
                }
            }
        }
    }

    /// One frame of a per-frame workload.
    pub fn frame(&mut self) {
        self.pass(Time::frame(FRAMES_PER_SECOND));
        for event in self.runtime.drain_events() {
            std::hint::black_box(&event);
        }
    }
}

/// Makes one call for each entity, with its target. A macro, so that the call stands in the loop as
/// it would in a game.
macro_rules! call_each {
    ($ours:ident, |$edit:ident, $entity:pat_param, $target:pat_param| $call:expr) => {{
        let pairs = $ours.entities.iter().copied().zip($ours.targets.iter().copied());
        if $ours.variant == Variant::ScopeForEachCall {
            for ($entity, $target) in pairs {
                let mut $edit = $ours.runtime.edit(&mut $ours.world);
                $call.unwrap();
            }
        } else {
            let mut $edit = $ours.runtime.edit(&mut $ours.world);
            for ($entity, $target) in pairs {
                $call.unwrap();
            }
        }
    }};
}

impl Side for Ours {
    fn name(&self) -> &'static str {
        match self.variant {
            Variant::Plain => "Abilium",
            Variant::OneThread => "Abilium, one thread",
            Variant::CapturedFormula => "Abilium, captured formula",
            Variant::WithEvents => "Abilium, pulse events",
            Variant::ScopeForEachCall => "Abilium, a scope for each call",
        }
    }

    fn reset(&mut self) {
        let wait = match self.workload {
            Workload::Activate => ABILITY_COOLDOWN,
            Workload::Buff => BUFF_DURATION,
            _ => return,
        };
        self.pass(Time::from_seconds(wait.as_secs_f64()));
    }

    fn run(&mut self) {
        let (strike, buff, hit): (AbilityId, EffectId, EffectId) =
            (self.id("Strike"), self.id("Buff"), self.id("Hit"));
        match self.workload {
            Workload::Activate => call_each!(self, |edit, source, target| {
                edit.activate(source, Activation::of(strike).on(target))
            }),
            Workload::Buff => call_each!(self, |edit, entity, _| edit.apply(entity, buff)),
            Workload::Hit => call_each!(self, |edit, _, target| edit.apply(target, hit)),
            _ => (0..FRAMES_PER_SAMPLE).for_each(|_| self.frame()),
        }
    }

    fn tally(&self, entity: usize) -> Tally {
        let view = self.runtime.view(&self.world);
        let entity = view.get(self.entities[entity]).unwrap();
        let value = |name| entity.value(self.id(name)).unwrap() as f32;
        let frames = |time: Time| whole_frames(Duration::from_secs_f64(time.seconds()));
        Tally {
            health_change: pool_change(value("Health")),
            mana_change: pool_change(value("Mana")),
            speed_bonus: whole_points(value("Speed")),
            cooldown_frames_left: entity.grants().map(|grant| frames(grant.cooldown)).sum(),
            effect_frames_left: entity.effects().map(|effect| frames(effect.remaining)).sum(),
        }
    }
}
