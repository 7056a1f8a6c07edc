//! What a run has covered.

use std::collections::BTreeMap;
use std::fmt;

use crate::operation::{Change, Mode, Operation};
use crate::trial::Trial;

/// Counts of operations, of their outcomes, and of the events that were compared.
#[derive(Debug, Default)]
pub struct Tally {
    packs: u64,
    cut_short: u64,
    against_model: u64,
    against_twin: u64,
    /// By the name of the operation, refusal code or kind of event.
    counts: [BTreeMap<&'static str, u64>; 3],
}

const HEADINGS: [&str; 3] = ["accepted", "refused", "events"];

impl Tally {
    pub(crate) fn add(&mut self, mode: Mode, trial: &Trial<'_>) {
        let [accepted, refused, events] = &mut self.counts;
        self.packs += 1;
        self.cut_short += u64::from(trial.is_cut_short);
        *match mode {
            Mode::Model | Mode::Mechanics | Mode::Composing | Mode::Everything => {
                &mut self.against_model
            }
            Mode::Twin => &mut self.against_twin,
        } += trial.lines.len() as u64;
        for (operation, verdict) in &trial.lines {
            *match verdict {
                Ok(()) => accepted.entry(name(operation)).or_default(),
                Err(code) => refused.entry(code.name()).or_default(),
            } += 1;
        }
        trial.event_kinds.iter().for_each(|kind| *events.entry(kind.name()).or_default() += 1);
        *events.entry("explained").or_default() += trial.explained;
    }

    /// How many operations have run.
    pub fn operations(&self) -> u64 {
        self.against_model + self.against_twin
    }

    /// How often the operation, refusal code or kind of event with this name has come up.
    pub fn count(&self, name: &str) -> u64 {
        self.counts.iter().filter_map(|counts| counts.get(name)).sum()
    }
}

fn name(operation: &Operation) -> &'static str {
    match operation {
        Operation::Spawn { .. } => "spawn",
        Operation::Despawn(_) => "despawn",
        Operation::Move(..) => "move",
        Operation::Direct(_, Change::Release(_)) => "release",
        Operation::Direct(_, Change::Signal { .. }) => "signal",
        Operation::Direct(_, Change::Activate(usage)) if usage.is_miss => "miss",
        Operation::Direct(..) => "direct",
        Operation::Queue(..) => "queue",
        Operation::Ask(..) => "preview",
        Operation::Land(..) => "land",
        Operation::Advance(_) => "advance",
        Operation::Checkpoint(_) => "checkpoint",
        Operation::Rewind(_) => "rewind",
        Operation::Reload => "reload",
        Operation::QuickSave => "quick_save",
        Operation::QuickLoad => "quick_load",
        Operation::Stream(..) => "stream",
        Operation::Relocate(_) => "relocate",
    }
}

impl fmt::Display for Tally {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (heading, counts) in HEADINGS.iter().zip(&self.counts) {
            let entries: Vec<_> =
                counts.iter().map(|(name, count)| format!("{name} {count}")).collect();
            writeln!(f, "{heading}: {}", entries.join(", "))?;
        }
        let Self { packs, cut_short, against_model: model, against_twin: twin, .. } = self;
        let total = self.operations();
        write!(
            f,
            "{total} operations on {packs} packs: {model} against the model, {twin} against a twin\n\
             {cut_short} of those packs were cut short, as too much work"
        )
    }
}
