//! Between rows and the records of a batch.

use abilium_abilities::ForEffects;
use abilium_core::{Id, Position, StableId, Team, TemplateId, Time};
use abilium_effects::{Audience, Rules, Stage, Transaction, Workspace};
use abilium_storage::field::SAVE_FLAGS;
use abilium_storage::{Newcomer, Place, Population, Row, Window};
use hecs::World;

use super::glossary::Origins;
use super::{Body, RecordBatch, SectionBody, Times, ages, is_persistent_character};
use crate::envelope::put;
use crate::snapshot::{FORMAT, Namer, Record, RestoreError, Restorer, Versioned};

/// Captures rows into one batch.
pub struct BatchWriter<'r> {
    rules: &'r Rules,
    now: Time,
    /// The world's age, if times are to be ages.
    age: Option<Time>,
    window: Window,
    namer: Namer,
    record: Record,
    state: Vec<u8>,
    batch: RecordBatch,
    templates: Vec<TemplateId>,
    homes: Vec<(StableId, Position)>,
}

impl<'r> BatchWriter<'r> {
    pub fn new(rules: &'r Rules, now: Time, age: Option<Time>) -> Self {
        let (namer, record) = (Namer::new(rules), Record::default());
        let batch = RecordBatch::new(FORMAT, age.map_or(Times::Left, |_| Times::Ages));
        let (state, templates, homes) = Default::default();
        Self {
            rules,
            now,
            age,
            window: Window::ALWAYS,
            namer,
            record,
            state,
            batch,
            templates,
            homes,
        }
    }

    /// Rows come in id order. `home` is where the host spawned a placed one.
    pub fn push(&mut self, row: Row<'_>, home: Option<Position>, sections: Vec<SectionBody<'_>>) {
        let (rules, record) = (self.rules, &mut self.record);
        self.window = self.window.within(self.namer.capture(rules, row, self.now, record));
        if is_persistent_character(row) {
            // They are saved with the characters, where they can change while it is away.
            record.profile = None;
            record.states.clear();
        }
        self.age.into_iter().for_each(|age| ages::from_times_left(record, age));
        self.state.clear();
        record.write(&mut self.state, FORMAT);
        let template = rules.template_of(row).id;
        self.templates.extend(Some(template).filter(|it| !self.templates.contains(it)));
        self.homes.extend(home.map(|home| (row.id(), home)));
        let template = rules.name(template);
        let body = Body { template, position: row.position(), sections, state: &self.state };
        self.batch.push(row.id(), row.get(SAVE_FLAGS), body);
    }

    /// The batch, and when the same timers would be running.
    pub fn finish(mut self) -> (RecordBatch, Window) {
        let templates =
            self.templates.iter().map(|it| self.namer.outline(self.rules, *it)).collect();
        put(&mut self.batch.names, &(self.namer.table(), Origins { templates, homes: self.homes }));
        (self.batch, self.window)
    }
}

/// A world apart, with one entity of each template, in which to find out whether records would restore.
pub struct Trial<'r> {
    rules: &'r Rules,
    world: World,
    population: Population,
    workspace: Workspace,
}

impl<'r> Trial<'r> {
    pub fn new(rules: &'r Rules) -> Self {
        let (world, population) = (World::new(), Population::default());
        Self { rules, world, population, workspace: Workspace::default() }
    }

    pub fn restore(
        &mut self,
        restorer: &Restorer<'_>,
        template: TemplateId,
        record: &Record,
    ) -> Result<(), RestoreError> {
        // Above any id that a save can hold, so that no source is mistaken for the entity itself.
        let id = StableId::drawn((3 << 61) + template.index() as u64);
        let (rules, world) = (self.rules, &mut self.world);
        if self.population.entity(id).is_none() {
            let (shape, entity) = (rules.shape(template), world.spawn(()));
            let place = Place { position: Position::ORIGIN, team: Team::NONE };
            let blank = Newcomer { id, template: template.index() as u16, shape, place };
            abilium_storage::attach(world, &mut self.population, entity, &blank);
        }
        let (population, audience) = (&self.population, &Audience::default());
        let mut store = population.store(world);
        let store = store.access();
        let row =
            population.entity(id).and_then(|it| store.get(it)).expect("it was attached above");
        let stage = Stage {
            rules,
            is_prediction: false,
            abilities: &ForEffects,
            population,
            audience,
            now: Time::ZERO,
        };
        let mut tx = Transaction::new(stage, store, &mut self.workspace);
        tx.run(|tx| restorer.restore(tx, row, record).map(drop))
    }
}
