//! Reads the sources of live pulses before any timed work has changed them.

use abilium_storage::field::{INSTANCE_DUE, SERIAL, SOURCE};
use abilium_storage::{Flags, Row, SharedRows};

use crate::context::Context;
use crate::pulse::read_source;
use crate::transaction::Stage;

/// For each live pulse that is due, its captures with the source's side brought up to date.
#[derive(Default)]
pub(super) struct Gathered {
    /// The row's offset, the instance's serial, and where its values start and end. By offset.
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
        let first = self.entries.partition_point(|entry| entry.0 < offset);
        let mut entries = self.entries[first..].iter().take_while(|entry| entry.0 == offset);
        entries.find(|entry| entry.1 == serial).map_or(&[], |entry| &self.values[entry.2..entry.3])
    }

    pub fn read_sources(
        &mut self,
        stage: Stage<'_>,
        rows: SharedRows<'_>,
        row: Row<'_>,
        offset: u16,
    ) {
        for slot in
            (0..row.instance_count()).filter(|it| row.get(INSTANCE_DUE.at(*it)) <= stage.now)
        {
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
    }
}
