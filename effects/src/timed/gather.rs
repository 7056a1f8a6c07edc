//! Reads the sources of live pulses before any timed work has changed them.

use abilium_core::Subject;
use abilium_storage::field::INSTANCE_DUE;
use abilium_storage::{Chunk, Flags, Row, Rows};

use super::CHUNK;
use super::worker::{Worker, for_each_prefetched};
use crate::context::Context;
use crate::{Stage, inputs};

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

    fn read_sources(&mut self, stage: Stage<'_>, rows: &Rows<'_>, row: Row<'_>, offset: u16) {
        for slot in 0..row.instance_count() {
            if row.get(INSTANCE_DUE.at(slot)) > stage.now
                || !stage.rules.traits_at(row, slot).flags.contains(Flags::READS_SOURCE)
            {
                continue;
            }
            let (instance, context) = (row.instance(slot), Context::of(stage.rules, row, slot));
            let Some(source) = rows.find(stage.population, instance.source) else { continue };
            let start = self.values.len();
            self.values.extend(context.effect.captures.iter().enumerate().map(
                |(position, input)| {
                    let live = (input.subject() == Some(Subject::Source))
                        .then(|| inputs::read(stage.rules, source, *input));
                    live.flatten().unwrap_or_else(|| context.capture(position))
                },
            ));
            self.entries.push((offset, instance.serial, start, self.values.len()));
        }
    }
}

impl Worker {
    pub(super) fn gather(&mut self, stage: Stage<'_>, rows: &Rows<'_>, chunk: &Chunk<'_>) {
        let mut due = [0; CHUNK];
        let count = chunk.collect_due(stage.now, &mut due);
        for_each_prefetched(
            &due[..count],
            |offset| chunk.row(offset),
            |offset| {
                if chunk.row(offset).is(Flags::READS_SOURCE) {
                    self.gathered.read_sources(stage, rows, chunk.row(offset), offset);
                }
            },
        );
    }
}
