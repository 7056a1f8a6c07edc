//! A second runtime that is spared everything that should make no difference.

use std::collections::BTreeMap;

use abilium::Catalog;

use crate::content::Pack;
use crate::driver::Driver;
use crate::facts::Verdict;
use crate::operation::{Operation, Options};

pub struct Twin<'a> {
    pack: &'a Pack,
    catalog: Catalog,
    options: Options,
    pub driver: Driver,
    /// The operations that count, from the start.
    history: Vec<Operation>,
    /// The history at each checkpoint.
    checkpoints: BTreeMap<usize, Vec<Operation>>,
    quick_save: Vec<Operation>,
}

impl<'a> Twin<'a> {
    pub fn new(pack: &'a Pack, catalog: Catalog, options: &Options) -> Self {
        let options = Options {
            subscriptions: Vec::new(),
            explains_every: None,
            is_parallel: false,
            ..options.clone()
        };
        let driver = Driver::new(pack, &catalog, options.clone());
        Self {
            pack,
            catalog,
            options,
            driver,
            history: Vec::new(),
            checkpoints: BTreeMap::new(),
            quick_save: Vec::new(),
        }
    }

    /// Keeps up with a runtime that gave `verdict` for the operation.
    pub fn follow(&mut self, operation: &Operation, verdict: Verdict) -> Verdict {
        match operation {
            Operation::Ask(..) => return verdict,
            Operation::Checkpoint(slot) => _ = self.checkpoints.insert(*slot, self.history.clone()),
            Operation::Rewind(slot) => {
                self.history.clone_from(&self.checkpoints[slot]);
                self.replay();
            }
            Operation::Reload => {
                if self.drop_waiting_commands() {
                    self.replay();
                }
            }
            Operation::QuickSave => self.quick_save.clone_from(&self.history),
            Operation::QuickLoad => {
                self.history.clone_from(&self.quick_save);
                self.drop_waiting_commands();
                self.replay();
            }
            Operation::Relocate(_) => return verdict,
            _ if verdict.is_err() => return verdict,
            _ => {
                self.history.push(operation.clone());
                return self.driver.perform(operation);
            }
        }
        Ok(())
    }

    /// Returns whether there were any.
    fn drop_waiting_commands(&mut self) -> bool {
        let last_step = self
            .history
            .iter()
            .rposition(|it| matches!(it, Operation::Advance(_) | Operation::Stream(..)));
        let is_waiting = |it: &mut Operation| matches!(it, Operation::Queue(..));
        self.history.extract_if(last_step.unwrap_or(0).., is_waiting).count() > 0
    }

    fn replay(&mut self) {
        self.driver = Driver::new(self.pack, &self.catalog, self.options.clone());
        for operation in &self.history {
            self.driver.perform(operation).expect("it succeeded the first time");
        }
    }
}
