//! Commands in order, of which checkpoints share those that they have in common.

use std::collections::VecDeque;
use std::sync::Arc;

use abilium_core::RequestId;

use super::command::Command;

/// A shorter run takes the next one in, which keeps them few.
const SHORT_RUN: usize = 64;

/// A command that has been accepted.
#[derive(Clone, Debug)]
pub(super) struct Queued {
    pub request: RequestId,
    pub has_ticket: bool,
    pub command: Command,
}

/// The sealed runs and then the open one. Without checkpoints nothing is ever sealed.
#[derive(Default)]
pub(super) struct Line {
    sealed: VecDeque<Arc<Vec<Queued>>>,
    open: Vec<Queued>,
    /// How many of the first run have been served.
    served: usize,
}

impl Line {
    #[inline]
    pub fn push(&mut self, queued: Queued) {
        self.open.push(queued);
    }

    /// The commands at the front. It is empty only if the line is.
    pub fn first_run(&self) -> &[Queued] {
        &self.sealed.front().map_or(&self.open, |run| run)[self.served..]
    }

    pub fn iter(&self) -> impl Iterator<Item = &Queued> {
        self.sealed.iter().flat_map(|run| run.iter()).chain(&self.open).skip(self.served)
    }

    /// Drops so many of the [first run](Self::first_run).
    pub fn serve(&mut self, count: usize) {
        self.served += count;
        match self.sealed.front() {
            Some(run) if self.served < run.len() => {}
            Some(_) => (_, self.served) = (self.sealed.pop_front(), 0),
            None if self.served >= self.open.len() / 2 => _ = self.all(),
            None => {}
        }
    }

    /// The whole line, to change.
    pub fn all(&mut self) -> &mut Vec<Queued> {
        if !self.sealed.is_empty() {
            self.open.splice(..0, self.sealed.drain(..).flat_map(Arc::unwrap_or_clone));
        }
        self.open.drain(..std::mem::take(&mut self.served));
        &mut self.open
    }

    /// Moves these to its end.
    pub fn append(&mut self, commands: &mut Vec<Queued>) {
        if self.open.is_empty() {
            // The two buffers take turns.
            std::mem::swap(&mut self.open, commands);
        }
        self.open.append(commands);
    }

    /// Makes `copy` the same line. It costs the commands that have come since the last copy.
    pub fn share_with(&mut self, copy: &mut Self) {
        if self.sealed.is_empty() {
            self.all();
        }
        match self.sealed.back_mut() {
            _ if self.open.is_empty() => {}
            Some(run) if run.len() < SHORT_RUN => Arc::make_mut(run).append(&mut self.open),
            _ => self.sealed.push_back(Arc::new(self.open.drain(..).collect())),
        }
        copy.return_to(self);
    }

    /// Makes it the same as a copy.
    pub fn return_to(&mut self, copy: &Self) {
        self.open.clear();
        self.sealed.clone_from(&copy.sealed);
        self.served = copy.served;
    }
}
