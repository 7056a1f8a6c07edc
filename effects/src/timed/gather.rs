//! Reads the sources of live pulses before any timed work has changed them.

use abilium_storage::field::{SERIAL, SOURCE};
use abilium_storage::{Flags, Row, SharedRows};

use crate::context::Context;
use crate::pulse::read_source;
use crate::transaction::Stage;

/// For each live pulse that is due, its captures with the source's side brought up to date.
#[derive(Default)]
pub(super) struct Gathered {
    /// The row's offset, the instance's serial, and where its values start and end. By offset and serial.
    entries: Vec<(u16, u32, usize, usize)>,
    values: Vec<f64>,
}

impl Gathered {
    pub fn clear(&mut self) {
        self.entries.clear();
        self.values.clear();
    }

    /// Empty if the source is gone, or the instance does not read it.
    pub fn of(&self, offset: u16, serial: u32) -> &[f64] {
        let found = self.entries.binary_search_by_key(&(offset, serial), |it| (it.0, it.1));
        found.map_or(&[], |at| &self.values[self.entries[at].2..self.entries[at].3])
    }

    pub fn read_sources(
        &mut self,
        stage: Stage<'_>,
        rows: SharedRows<'_>,
        row: Row<'_>,
        offset: u16,
    ) {
        let first = self.entries.len();
        for slot in row.slots_due(0, stage.now) {
            let context = Context::of(stage.rules, row, slot);
            if !context.program.flags.contains(Flags::READS_SOURCE) {
                continue;
            }
            let source = stage.population.entity(row.get(SOURCE.at(slot)));
            let (Some(source), start) = (source.and_then(|it| rows.bind(it)), self.values.len())
            else {
                continue;
            };
            self.values.extend((0..context.program.captures.len()).map(|at| context.capture(at)));
            read_source(stage.rules, (row, slot), source.row(), &mut self.values[start..]);
            self.entries.push((offset, row.get(SERIAL.at(slot)), start, self.values.len()));
        }
        // Serials can wrap.
        self.entries[first..].sort_unstable();
    }
}
