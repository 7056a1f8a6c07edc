//! A boss with 1,000 instances beside one with 100. Work on all of them should take 10 times as long.

use abilium::hecs::{Entity, World};
use abilium::{
    Application, Catalog, EffectId, EventKind, Runtime, TagId, TemplateId, Time, WorldSave,
};

use crate::common::timing::time_ns;

const SIZES: [usize; 2] = [100, 1000];
const ROUNDS: usize = 7;

/// Every blow meets a tag test, an immunity, a shield and a trigger.
const PACK: &str = r#"
tags = ["Burning", "Exposed", "Banished", "Snare"]
death.health = "Health"
attributes.Health = { default = 1e15, min = 0 }
attributes.Power = { default = 10 }
attributes.Armor = { default = 10 }
damage_types.Fire.taken = "amount * (1 + has(target, Exposed))"
templates.Raider = {}
templates.Boss = { room.instances = 1024, effects = ["Guard"] }
effects.Hit = { damage = 5, damage_type = "Fire" }
effects.Enrage = {}

[effects.Guard]
duration = inf
immunity = ["Snare"]
absorb.amount = 1e15
triggers = [{ on = "damaged", apply = "Enrage", cooldown = 60 }]

[effects.Dot]
duration = 4
period = 1
"#;

const PLAIN: &str = "pulse = { damage = 5, damage_type = 'Fire' }";
/// What each kind of instance adds to `Dot`.
const KINDS: [(&str, &[&str]); 11] = [
    ("plain", &[PLAIN]),
    ("by source", &[PLAIN, "stacking.by = 'source'"]),
    ("tags", &[PLAIN, "grant_tags = ['Burning']"]),
    ("pausable", &[PLAIN, "paused_by = ['Banished']"]),
    ("long", &["pulse.damage = 'source.Power + source.Armor + param.Level'"]),
    ("live", &["pulse.damage = 'source.Power'", "pulse_inputs = 'live'"]),
    ("modifiers", &[PLAIN, "modifiers = [{ attribute = 'Armor', add = -5 }]"]),
    ("tenths", &[PLAIN, "modifiers = [{ attribute = 'Armor', add = -0.1 }]"]),
    ("stacks", &["pulse.damage = 'stacks(target, Dot)'", "pulse_inputs = 'live'"]),
    ("shields", &[PLAIN, "absorb.amount = 1e9"]),
    ("exclusive", &[PLAIN, "exclusive = { group = 'Rot', strength = 1 }"]),
];

struct Raid {
    runtime: Runtime,
    world: World,
    boss: Entity,
    raiders: Vec<Entity>,
}

impl Raid {
    fn new(catalog: &Catalog, raiders: usize) -> Self {
        let (mut runtime, mut world) = (Runtime::new(catalog.clone()).unwrap(), World::new());
        runtime.subscribe(EventKind::ALL);
        let mut spawn = |name| runtime.spawn(&mut world, catalog.id::<TemplateId>(name).unwrap());
        let (boss, raiders) = (spawn("Boss").unwrap(), (0..raiders).map(|_| spawn("Raider")));
        let raiders = raiders.map(Result::unwrap).collect();
        Self { runtime, world, boss, raiders }
    }

    /// Each raider applies an effect, this long after the last.
    fn all_apply(&mut self, effect: &str, apart: Time) {
        let catalog = self.runtime.catalog();
        let (effect, level) =
            (catalog.id::<EffectId>(effect).unwrap(), catalog.parameter("Level").ok());
        for &raider in &self.raiders {
            let plain = Application::of(effect).by(raider);
            let application = level.into_iter().fold(plain, |it, level| it.with(level, 1.0));
            self.runtime.edit(&mut self.world).apply(self.boss, application).unwrap();
            if apart > Time::ZERO {
                self.runtime.step(&mut self.world, apart).unwrap();
            }
        }
    }

    fn play_a_second(&mut self) {
        for _ in 0..60 {
            self.runtime.step(&mut self.world, Time::frame(60)).unwrap();
            self.runtime.drain_events().for_each(drop);
        }
    }

    fn pause_and_resume(&mut self) {
        let tag: TagId = self.runtime.catalog().id("Banished").unwrap();
        let mut edit = self.runtime.edit(&mut self.world);
        edit.add_tag(self.boss, tag).and_then(|()| edit.remove_tag(self.boss, tag)).unwrap();
    }

    fn timed(&mut self, work: impl FnOnce(&mut Self)) -> f64 {
        self.runtime.drain_events().for_each(drop);
        time_ns(|| work(self)).0
    }
}

const JOBS: [&str; 11] = [
    "fill",
    "pulse in phase",
    "expire at once",
    "pulse scattered",
    "a hit by each",
    "pause and resume",
    "hash",
    "save",
    "load",
    "expire one by one",
    "a steady fight",
];

/// How long each of [`JOBS`] takes.
fn round(raid: &mut Raid) -> [f64; JOBS.len()] {
    let fill = raid.timed(|it| it.all_apply("Dot", Time::ZERO));
    (0..2).for_each(|_| raid.play_a_second());
    let [in_phase, at_once] = [(); 2].map(|()| raid.timed(Raid::play_a_second));

    raid.all_apply("Dot", Time::from_seconds(1.0 / raid.raiders.len() as f64));
    let scattered = raid.timed(Raid::play_a_second);
    let hit = raid.timed(|it| it.all_apply("Hit", Time::ZERO));
    let pause = raid.timed(Raid::pause_and_resume);
    let hash = time_ns(|| raid.runtime.state_hash(&raid.world)).0;
    let (save, bytes) = time_ns(|| raid.runtime.save(&mut raid.world).unwrap().to_bytes());
    let (mut runtime, mut world) =
        (Runtime::new(raid.runtime.catalog().clone()).unwrap(), World::new());
    let load =
        time_ns(|| runtime.load(&mut world, &WorldSave::from_bytes(&bytes).unwrap()).unwrap()).0;
    (0..2).for_each(|_| raid.play_a_second());
    let one_by_one = raid.timed(Raid::play_a_second);
    assert_eq!(raid.runtime.view(&raid.world).get(raid.boss).unwrap().effects().len(), 1);

    // Each raider applies it again as it runs out, and it pulses four times between.
    let renew =
        |it: &mut Raid| it.all_apply("Dot", Time::from_seconds(4.0 / it.raiders.len() as f64));
    renew(raid);
    let steady = raid.timed(renew);
    (0..4).for_each(|_| raid.play_a_second());
    [fill, in_phase, at_once, scattered, hit, pause, hash, save, load, one_by_one, steady]
}

pub fn report() {
    let [few, many] = SIZES;
    println!("room: {many} instances against {few}, as times as long (and ns for each of {many})");
    let columns = KINDS.map(|(_, keys)| {
        let catalog = Catalog::from_toml(&(PACK.to_owned() + &keys.join("\n"))).unwrap();
        let (mut raids, mut best) =
            (SIZES.map(|it| Raid::new(&catalog, it)), [[f64::MAX; JOBS.len()]; 2]);
        for size in (0..ROUNDS).flat_map(|_| [0, 1]) {
            let times = round(&mut raids[size]);
            best[size] = std::array::from_fn(|job| best[size][job].min(times[job]));
        }
        best
    });
    println!("  {:18}{}", "", KINDS.map(|(name, _)| format!("{name:>14}")).concat());
    for (job, name) in JOBS.iter().enumerate() {
        let cells = columns.map(|[small, large]| {
            format!(
                "{:>14}",
                format!("{:.1} ({:.0})", large[job] / small[job], large[job] / many as f64)
            )
        });
        println!("  {name:18}{}", cells.concat());
    }
}
