//! A small world, and the properties that a restore must have in it.

use abilium::hecs::{Entity, World};
use abilium::{
    AbilityId, Activation, Application, AttributeId, Catalog, Edit, EffectId, EventKind, Id,
    Landing, ParameterId, Position, Restore, RestoreError, RestoreReport, Runtime, Signal,
    Snapshot, TagId, TemplateId, Time,
};
use libfuzzer_sys::arbitrary::{Result, Unstructured};

/// One entity of each of the first few templates, and a second of each.
pub struct Scene {
    pub runtime: Runtime,
    pub world: World,
    pub entities: Vec<Entity>,
}

impl Scene {
    /// `None` if the content needs extensions.
    pub fn new(catalog: &Catalog, start: Time) -> Option<Self> {
        let builder = Runtime::builder(catalog.clone()).single_threaded().instant_budget(4);
        let (mut runtime, mut world) = (builder.start_time(start).build().ok()?, World::new());
        runtime.subscribe(EventKind::ALL);
        let templates = catalog.ids::<TemplateId>().take(3).flat_map(|template| [template; 2]);
        let entities = templates.filter_map(|it| runtime.spawn(&mut world, it).ok()).collect();
        Some(Self { runtime, world, entities })
    }

    pub fn step(&mut self, elapsed: Time) {
        self.runtime.step(&mut self.world, elapsed).expect("the step is in range");
        self.check();
    }

    pub fn check(&self) {
        self.runtime
            .check_invariants(&self.world)
            .unwrap_or_else(|violation| panic!("{violation}"));
    }

    /// Makes one move that the input chooses. Refusals are part of the game.
    pub fn play(&mut self, entity: Entity, input: &mut Unstructured<'_>) -> Result<()> {
        let (catalog, other) = (self.runtime.catalog().clone(), *input.choose(&self.entities)?);
        let (verb, number) = (input.int_in_range(0..=13)?, input.arbitrary::<u8>()?);
        if verb == 0 {
            self.step(Time::from_millis(i64::from(number) * 50));
            return Ok(());
        }
        let payload = (verb == 12).then(|| self.runtime.drain_payloads().next()).flatten();
        let (mut edit, amount) = (self.runtime.edit(&mut self.world), f64::from(number));
        let parameters = catalog.ids::<ParameterId>().take(8);
        let _refused = match verb {
            1..=3 => pick::<EffectId>(&catalog, number).and_then(|effect| {
                let given = parameters.fold(Application::of(effect), |it, name| it.with(name, 2.0));
                edit.apply(entity, given.by(other).at(Position::ORIGIN)).err()
            }),
            4 | 5 => pick::<AbilityId>(&catalog, number).and_then(|ability| {
                let aimed = parameters.fold(Activation::of(ability), |it, name| it.with(name, 2.0));
                let aimed = if verb == 4 { aimed.on(other) } else { aimed.on_each([other]) };
                edit.activate(entity, aimed).err()
            }),
            6 => pick::<TagId>(&catalog, number).and_then(|tag| edit.add_tag(entity, tag).err()),
            7 => pick::<AttributeId>(&catalog, number)
                .and_then(|attribute| edit.set_base(entity, attribute, amount).err()),
            8 => edit.damage(entity, abilium::Damage::of(amount).by(other)).err(),
            9 => pick::<AbilityId>(&catalog, number).and_then(|ability| {
                edit.activate(entity, Activation::of(ability).on_nobody()).err()
            }),
            10 => edit.get(entity).ok().and_then(|it| it.casting()).and_then(|cast| {
                edit.release(entity, Activation::of(cast.ability).on(other)).err()
            }),
            11 => pick::<TagId>(&catalog, number).and_then(|tag| {
                let signal = parameters.fold(Signal::of(tag), |it, name| it.with(name, amount));
                edit.signal(entity, signal.by(other)).err()
            }),
            12 => payload.and_then(|payload| {
                let landing = parameters.fold(Landing::on(other), |it, name| it.with(name, amount));
                edit.land(&payload, landing.respecting_affects()).err()
            }),
            _ => edit.revive(entity, amount).err(),
        };
        Ok(())
    }

    /// Every target's key is its position in the scene.
    pub fn snapshot(&self, entity: Entity) -> Snapshot {
        let key =
            |target| self.entities.iter().position(|it| *it == target).map(|at| at.to_string());
        self.runtime.view(&self.world).snapshot_with_keys(entity, key).expect("all have keys")
    }

    pub fn bound(&self, snapshot: &Snapshot) -> Restore {
        let restore = Restore::of(snapshot.clone()).bind("quarry", self.entities[0]);
        let keys = self.entities.iter().enumerate();
        keys.fold(restore, |restore, (at, entity)| restore.bind(at.to_string(), *entity))
    }

    /// A refused restore changes nothing. An accepted one keeps the invariants, now and later, and
    /// leaves an entity that can itself be saved.
    pub fn attempt(
        &mut self,
        entity: Entity,
        restore: impl FnOnce(&mut Edit<'_>) -> std::result::Result<RestoreReport, RestoreError>,
    ) {
        self.runtime.drain_events().for_each(drop);
        let before = self.bytes();
        let outcome = restore(&mut self.runtime.edit(&mut self.world));
        if let Err(error) = outcome {
            assert!(self.bytes() == before, "changed, though refused with {error}");
            assert_eq!(self.runtime.drain_events().len(), 0, "events, though refused with {error}");
            return;
        }
        self.check();
        self.round_trip(entity);
        for millis in [0, 700, 30_000] {
            self.step(Time::from_millis(millis));
        }
    }

    /// An entity's own snapshot is accepted, and captured again as it was.
    pub fn round_trip(&mut self, entity: Entity) {
        let bytes = self.snapshot(entity).to_bytes();
        let restore = self.bound(&Snapshot::from_bytes(&bytes).expect("it was just written"));
        let outcome = self.runtime.edit(&mut self.world).restore(entity, restore);
        outcome.unwrap_or_else(|error| panic!("its own snapshot is refused: {error}"));
        let (again, first) = (self.snapshot(entity), Snapshot::from_bytes(&bytes).unwrap());
        assert_eq!(again, first);
        self.check();
    }

    fn bytes(&self) -> Vec<Vec<u8>> {
        let view = self.runtime.view(&self.world);
        self.entities.iter().map(|entity| view.get(*entity).unwrap().fragment_bytes()).collect()
    }
}

fn pick<I: Id>(catalog: &Catalog, number: u8) -> Option<I> {
    let mut ids = catalog.ids::<I>();
    ids.nth(usize::from(number).checked_rem(ids.len())?)
}
