//! A world that runs one line at a time.

use std::collections::{HashMap, VecDeque};

use abilium::hecs::{Entity, World};
use abilium::{
    Activation, Attempt, Catalog, Code, Event, EventKind, ExtensionId, Id, Payload, Plan, Preview,
    Refusal, Runtime, StaticPlan, Team, Time, View,
};

use super::options::Allowance;
use super::record::Record;
use super::rewind::{Homes, Saved};
use super::setup::Setup;
use super::verbs::{self, Action};
use super::{Fault, Options, Roster, Words, words};

/// A runtime and a world, at first empty and at time 0, that script lines act on.
pub struct Session {
    pub(super) catalog: Catalog,
    pub(super) options: Options,
    pub(super) setup: Setup,
    pub(super) runtime: Runtime,
    pub(super) world: World,
    pub(super) roster: Roster,
    pub(super) teams: HashMap<Team, String>,
    /// Launched and not yet landed, oldest first.
    pub(super) payloads: VecDeque<Payload>,
    /// By lowercase name, which may be empty.
    pub(super) saved: HashMap<String, Saved>,
    pub(super) homes: Homes,
    pub(super) record: Record,
    pub(super) allowance: Allowance,
    pub(super) warnings: Vec<String>,
    pub(super) subscribed: Vec<EventKind>,
}

impl Session {
    /// An empty world. Each extension that the content names gets a stand-in that allows everything.
    pub fn new(catalog: &Catalog, options: &Options) -> Self {
        Self {
            runtime: build_runtime(catalog, options, Setup::default(), Time::ZERO),
            catalog: catalog.clone(),
            options: options.clone(),
            setup: Setup::default(),
            world: World::new(),
            roster: Roster::default(),
            teams: HashMap::new(),
            payloads: VecDeque::new(),
            saved: HashMap::new(),
            homes: Homes::default(),
            record: Record::default(),
            allowance: Allowance::new(options),
            warnings: Vec::new(),
            subscribed: Vec::new(),
        }
    }

    /// The runtime.
    pub fn runtime(&self) -> &Runtime {
        &self.runtime
    }

    /// The world.
    pub fn world(&self) -> &World {
        &self.world
    }

    /// The entities that have been named.
    pub fn roster(&self) -> &Roster {
        &self.roster
    }

    /// Counts these kinds of event from now on.
    pub fn subscribe(&mut self, kinds: &[EventKind]) {
        self.subscribed.extend(kinds);
        self.subscribed.sort_unstable();
        self.subscribed.dedup();
        self.runtime.subscribe(kinds);
    }

    /// Takes the first thousand events since the last call. The first call starts keeping them.
    pub fn take_events(&mut self) -> Vec<Event> {
        self.record.kept.replace(Vec::new()).unwrap_or_default()
    }

    /// How many events of the subscribed kinds there have been.
    pub fn event_count(&self) -> u64 {
        self.record.all()
    }

    /// How many payloads have been launched and not yet landed or dropped.
    pub fn payloads_in_flight(&self) -> usize {
        self.payloads.len()
    }

    /// Takes the warnings about the lines run so far.
    pub fn take_warnings(&mut self) -> Vec<String> {
        std::mem::take(&mut self.warnings)
    }

    /// Starts the limits on steps and real time afresh, as the console does for each line.
    pub fn renew_limits(&mut self) {
        self.allowance = Allowance::new(&self.options);
    }

    /// What an activation would do. Nothing changes.
    ///
    /// # Errors
    /// If a gate or an effect would refuse it.
    pub fn preview(&mut self, source: Entity, activation: Activation) -> Result<Preview, Refusal> {
        self.runtime.edit(&mut self.world).preview(source, activation)
    }

    /// Runs one line. A blank line or a comment does nothing.
    ///
    /// # Errors
    /// If the line makes no sense, is refused, or expects what is not so.
    pub fn run(&mut self, line: &str) -> Result<(), Fault> {
        let words = words::split(line)?;
        if words.is_empty() {
            Ok(())
        } else {
            self.run_words(&words).and_then(|()| self.allowance.check_clock())
        }
    }

    pub(super) fn run_words(&mut self, words: &[&str]) -> Result<(), Fault> {
        self.allowance.check_clock()?;
        match words {
            [verb, .., fails, code]
                if fails.eq_ignore_ascii_case("fails") && !verb.eq_ignore_ascii_case("repeat") =>
            {
                let names = Code::ALL.iter().map(|code| code.name());
                let code = Code::from_name(code)
                    .ok_or_else(|| Fault::unknown("refusal code", code, names))?;
                self.expect_refusal(code, |it| it.dispatch(&words[..words.len() - 2]))
            }
            _ => self.dispatch(words),
        }
    }

    fn dispatch(&mut self, words: &[&str]) -> Result<(), Fault> {
        let mut words = Words::new(words);
        let outcome = match verbs::read(&mut words)?.action {
            Action::Run(run) => run(self, &mut words),
            Action::Change(read) => {
                let change = read(self, &mut words)?;
                words.end()?;
                change.make(self).map_err(Fault::from)
            }
        };
        self.collect();
        outcome
    }

    /// Runs a command that must be refused with `code` and leave no trace.
    fn expect_refusal(
        &mut self,
        code: Code,
        command: impl FnOnce(&mut Self) -> Result<(), Fault>,
    ) -> Result<(), Fault> {
        let traces = |it: &Self| (it.runtime.state_hash(&it.world), it.payloads.len());
        let (before, events) = (traces(self), self.record.all());
        self.runtime.subscribe(EventKind::ALL);
        let outcome = command(self);
        self.runtime.unsubscribe(EventKind::ALL);
        self.runtime.subscribe(&self.subscribed);
        let actual = match outcome {
            Ok(()) => "success".to_owned(),
            Err(Fault::Refused(refusal)) if refusal.code != code => self.catalog.describe(&refusal),
            Err(Fault::Refused(_)) if traces(self) != before => {
                format!("{code} and a changed state")
            }
            Err(Fault::Refused(_)) if self.record.all() != events => format!("{code} and an event"),
            Err(Fault::Refused(_)) => return Ok(()),
            Err(other) => return Err(other),
        };
        Err(Fault::mismatch(code, actual))
    }

    /// Takes what the runtime has released, so that nothing piles up.
    pub(super) fn collect(&mut self) {
        self.runtime.drain_events().for_each(|event| self.record.note(&self.catalog, event));
        self.payloads.extend(self.runtime.drain_payloads());
    }

    /// Reads the name of a definition.
    pub(super) fn read<I: Id>(&self, words: &mut Words<'_>) -> Result<I, Fault> {
        Ok(self.catalog.id(words.word(&format!("the {}", I::KIND))?)?)
    }

    /// A runtime with no entities, set up as this session's is, whose clock reads `now`.
    pub(super) fn fresh_runtime(&self, now: Time) -> Runtime {
        let mut runtime = build_runtime(&self.catalog, &self.options, self.setup, now);
        runtime.subscribe(&self.subscribed);
        runtime
    }

    /// Finds every named entity again by its stable id, after the runtime or its handles changed.
    pub(super) fn rebind(&mut self) {
        let moved = self.roster.rebind(|id| self.runtime.find(&self.world, id));
        self.record.rebind(&moved);
    }
}

fn build_runtime(catalog: &Catalog, options: &Options, setup: Setup, now: Time) -> Runtime {
    fn allow(_: &View<'_>, _: &Attempt<'_>) -> Result<(), &'static str> {
        Ok(())
    }

    let mut builder = setup.apply(Runtime::builder(catalog.clone())).start_time(now);
    for name in catalog.ids::<ExtensionId>().filter_map(|id| catalog.name(id)) {
        let as_authored = StaticPlan::new(Plan::append());
        builder = builder.policy(name, allow).condition(name, allow).plan(name, as_authored);
    }
    let builder = match &options.pool {
        Some(pool) => builder.thread_pool(pool.clone()),
        None => builder.single_threaded(),
    };
    builder.build().expect("the clock is in range and every extension has a stand-in")
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The runtime never leaves a trace behind a refusal, so these commands fake one.
    #[test]
    fn a_refusal_that_leaves_a_trace_is_a_failure() {
        let catalog = Catalog::from_toml("tags = ['Mark']\n[templates.Dummy]").unwrap();
        let cases: [(&[&str], _); 3] = [
            (&[], Ok(())),
            (&["tag a Mark"], Err(Fault::mismatch("busy", "busy and a changed state"))),
            (&["tag a Mark", "untag a Mark"], Err(Fault::mismatch("busy", "busy and an event"))),
        ];
        for (lines, expected) in cases {
            let mut session = Session::new(&catalog, &Options::default());
            session.run("spawn a Dummy").unwrap();
            let outcome = session.expect_refusal(Code::Busy, |session| {
                lines.iter().try_for_each(|line| session.run(line))?;
                Err(Fault::Refused(Code::Busy.into()))
            });
            assert_eq!(outcome, expected);
        }
    }
}
