//! Reads the sources of pulses before any timed work has changed them, for live pulses and intercepts.

use std::ops::Range;

use abilium_core::formula::Input;
use abilium_storage::field::{SERIAL, SOURCE};
use abilium_storage::{Flags, Row, SharedRows};

use crate::context::Context;
use crate::inputs::{Circumstances, Inputs, Known, Surroundings};
use crate::pulse::read_source;
use crate::transaction::Stage;

/// What was read for one instance: its row's offset and its serial, and where its values are.
struct Entry {
    key: (u16, u32),
    captures: Range<usize>,
    known: Range<usize>,
}

/// For each pulse that is due and needs them: its captures with the source's side brought up to date,
/// and what intercepts read of that source.
#[derive(Default)]
pub(super) struct Gathered {
    /// In the order of their keys.
    entries: Vec<Entry>,
    captures: Vec<f64>,
    known: Vec<(Input, f64)>,
}

impl Gathered {
    pub fn clear(&mut self) {
        self.entries.clear();
        self.captures.clear();
        self.known.clear();
    }

    /// `None` if the source is gone, or nothing reads it.
    pub fn of(&self, offset: u16, serial: u32) -> Option<(&[f64], &Known)> {
        let entry = &self.entries
            [self.entries.binary_search_by_key(&(offset, serial), |it| it.key).ok()?];
        Some((&self.captures[entry.captures.clone()], &self.known[entry.known.clone()]))
    }

    pub fn read_sources(
        &mut self,
        stage: Stage<'_>,
        rows: SharedRows<'_>,
        row: Row<'_>,
        offset: u16,
    ) {
        let (rules, first) = (stage.rules, self.entries.len());
        let scene =
            Surroundings { now: stage.now, population: Some(stage.population), rows: Some(*rows) };
        let for_intercepts =
            if row.is(Flags::INTERCEPTS_PULSES) { &rules.attacker_inputs[..] } else { &[] };
        for slot in row.slots_due(0, stage.now) {
            let (context, effect) = (Context::of(rules, row, slot), rules.effect_at(row, slot));
            let is_live = (context.program.is_live || context.program.live_period.is_some())
                && context.program.flags.contains(Flags::READS_SOURCE);
            if !is_live && (for_intercepts.is_empty() || effect.pulse.is_none()) {
                continue;
            }
            let source = stage.population.entity(row.get(SOURCE.at(slot)));
            let Some(source) = source.and_then(|it| rows.bind(it)) else { continue };
            let (captures, known) = (self.captures.len(), self.known.len());
            if is_live {
                self.captures
                    .extend((0..context.program.captures.len()).map(|at| context.capture(at)));
                read_source(rules, context, (source.row(), scene), &mut self.captures[captures..]);
            }
            if let Some(pulse) = &effect.pulse {
                let inputs = context.inputs(Some(source.row()), scene);
                let circumstances =
                    &Circumstances { incoming: pulse.context, ..*inputs.circumstances };
                let value =
                    |input| Inputs { circumstances, ..inputs }.value(rules, Some(row), input);
                self.known.extend(
                    for_intercepts.iter().filter_map(|input| Some((*input, value(*input)?))),
                );
            }
            let key = (offset, row.get(SERIAL.at(slot)));
            self.entries.push(Entry {
                key,
                captures: captures..self.captures.len(),
                known: known..self.known.len(),
            });
        }
        // Serials can wrap.
        self.entries[first..].sort_unstable_by_key(|entry| entry.key);
    }
}
