//! Between rows and the records of a batch.

use abilium_core::{Id, Position, StableId, Team, TemplateId, Time};
use abilium_effects::{Rules, Stage, Subscriptions, Transaction, Workspace};
use abilium_storage::field::STANDING;
use abilium_storage::{Newcomer, Population, Row, Spawner, Store};
use hecs::World;

use super::{Batch, Body, SectionBody, is_persistent_character};
use crate::envelope::put;
use crate::snapshot::{Namer, Record, RestoreError, Restorer};

/// Captures rows into one batch.
pub struct BatchWriter<'r> {
    rules: &'r Rules,
    now: Time,
    namer: Namer,
    record: Record,
    state: Vec<u8>,
    batch: Batch,
}

impl<'r> BatchWriter<'r> {
    pub fn new(rules: &'r Rules, now: Time) -> Self {
        let (namer, record) = (Namer::new(rules), Record::default());
        Self { rules, now, namer, record, state: Vec::new(), batch: Batch::default() }
    }

    pub fn push(&mut self, row: Row<'_>, sections: Vec<SectionBody<'_>>) {
        let (rules, record) = (self.rules, &mut self.record);
        self.namer.capture(rules, row, self.now, record);
        if is_persistent_character(row) {
            // They are saved with the characters, where they can change while it is away.
            record.profile = None;
            record.states.clear();
        }
        self.state.clear();
        put(&mut self.state, record);
        let template = rules.name(rules.template_of(row).id);
        let body = Body { template, position: row.position(), sections, state: &self.state };
        self.batch.push(row.id(), row.get(STANDING), body);
    }

    pub fn finish(mut self) -> Batch {
        put(&mut self.batch.names, self.namer.table());
        self.batch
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
        let (world, population) = (World::new(), Population::new(1.0));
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
            let blank =
                Newcomer { id, template, shape, team: Team::NONE, position: Position::ORIGIN };
            Spawner::default().attach(world, &mut self.population, entity, &blank);
        }
        let (population, subscriptions) = (&self.population, Subscriptions::default());
        let store = Store::new(world, population);
        let row = store.find_mut(population, id).expect("it was attached above");
        let stage = Stage { rules, population, now: Time::ZERO, subscriptions };
        let mut tx = Transaction::new(stage, Some(&store), &mut self.workspace);
        tx.run(|tx| restorer.restore(tx, row, record).map(drop))
    }
}
