//! The table of commands, and running a line by it. `help` and completion go by it too.
//!
//! A new command is one row here and the function that the row names.

use abilium::{Code, EventKind};

use super::change::Change;
use super::{
    Fault, Session, Words, expect, flow, patch, phrases, reload, rewind, setup, states, words,
};

/// One command of the script language.
pub struct Verb {
    /// How it is written. The first word is its name, and words in capitals stand for values.
    pub usage: &'static str,
    /// What it does.
    pub about: &'static str,
    action: Action,
}

enum Action {
    /// Reads the rest of the line and acts on it.
    Run(fn(&mut Session, &mut Words<'_>) -> Result<(), Fault>),
    /// Reads a change, which can be made at once or queued.
    Change(fn(&mut Session, &mut Words<'_>) -> Result<Change, Fault>),
}

macro_rules! verbs {
    ($($usage:literal $kind:ident($action:path) $about:literal,)*) => {
        /// Every command.
        pub const VERBS: &[Verb] =
            &[$(Verb { usage: $usage, about: $about, action: Action::$kind($action) }),*];
    };
}

verbs! {
    "seed N" Run(setup::seed) "Seeds the random streams. It comes before the first spawn.",
    "limit instants|queues N" Run(setup::limit) "Lowers the instant budget, or the room in each queue. It comes before the first spawn.",
    "spawn NAME TEMPLATE [at X Y Z] [team TEAM]" Run(flow::spawn) "Makes an entity.",
    "despawn E" Run(flow::despawn) "Removes an entity. Its name keeps the stale handle.",
    "move E X Y Z" Change(phrases::relocate) "Places an entity.",
    "team E TEAM" Change(phrases::team) "Puts an entity on a team, or on `none`.",
    "set E ATTRIBUTE V" Change(phrases::set) "Writes an attribute's base.",
    "add E ATTRIBUTE V" Change(phrases::add) "Adds to an attribute's base.",
    "tag E TAG" Change(phrases::tag) "Adds one loose count of a tag.",
    "untag E TAG" Change(phrases::untag) "Takes one loose count of a tag.",
    "state E STATE =|add V [by E]" Change(states::change) "Writes a typed state, or adds to it.",
    "reset E [STATE]" Change(states::reset) "Returns one typed state, or all that are not immutable, to the default.",
    "grant E ABILITY" Change(phrases::grant) "Gives an ability.",
    "revoke E ABILITY" Change(phrases::revoke) "Takes an ability away.",
    "apply EFFECT to E [from E] [with P=V ...]" Change(phrases::apply) "Applies an effect.",
    "remove EFFECT from E [oldest|newest]" Change(phrases::remove) "Removes every instance of an effect, or one.",
    "damage E V [as TYPE] [from E]" Change(phrases::damage) "Deals damage with no effect behind it.",
    "kill E [by E]" Change(phrases::kill) "Kills, past any shield.",
    "revive E V" Change(phrases::revive) "Brings the dead back with this much health.",
    "activate E ABILITY [on E] [at X Y Z] [among E ...] [with P=V ...]" Change(phrases::activate) "Uses an ability on a target, at a point, among a list, or `on nobody` for a miss.",
    "release E [on E] [at X Y Z] [among E ...] [with P=V ...]" Change(phrases::release) "Lets go of a hold, with a new aim if one is given.",
    "signal E TAG [by E] [with P=V ...]" Change(phrases::signal) "Raises a signal, for an entity's triggers.",
    "cancel E" Change(phrases::cancel) "Cancels a cast or channel.",
    "interrupt E" Change(phrases::interrupt) "Interrupts a cast or channel.",
    "land [on E] [at X Y Z] [if affected] [with P=V ...]" Change(phrases::land) "Lands the oldest payload in flight, by default where it was aimed.",
    "reload" Run(reload::reload) "Saves the world, and loads it into a new runtime whose clock differs.",
    "patch FILE" Run(patch::patch) "Gives the running world the content of that pack.",
    "miss" Run(flow::miss) "Drops the oldest payload in flight.",
    "queue COMMAND" Run(queue) "Queues a change for the next step.",
    "advance T [by DT]" Run(flow::advance) "Lets T seconds pass, in one step or in steps of DT.",
    "checkpoint [NAME]" Run(rewind::checkpoint) "Remembers this moment.",
    "rewind [NAME]" Run(rewind::rewind) "Returns to the last checkpoint of that name, or of none. Names spawned since go stale; event counts stay.",
    "repeat N COMMAND" Run(repeat) "Runs a command N times. Join several with `then`.",
    "expect READING = V" Run(expect::expect) "Checks a value.",
}

impl Verb {
    /// The word that it begins with.
    pub fn name(&self) -> &'static str {
        self.usage.split(' ').next().unwrap_or_default()
    }
}

/// Reads a command's name.
fn read_verb(words: &mut Words<'_>) -> Result<&'static Verb, Fault> {
    let name = words.word("a command")?;
    let verb = VERBS.iter().find(|verb| verb.name().eq_ignore_ascii_case(name));
    let verb = verb.ok_or_else(|| Fault::unknown("command", name, VERBS.iter().map(Verb::name)))?;
    words.written_as(verb.usage);
    Ok(verb)
}

impl Session {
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

    fn run_words(&mut self, words: &[&str]) -> Result<(), Fault> {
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
        let outcome = match read_verb(&mut words)?.action {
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
}

fn queue(session: &mut Session, words: &mut Words<'_>) -> Result<(), Fault> {
    let verb = read_verb(words)?;
    let Action::Change(read) = verb.action else {
        return Err(Fault::mistake(format!("`{}` cannot be queued", verb.name())));
    };
    let change = read(session, words)?;
    words.end()?;
    Ok(change.queue(session)?)
}

fn repeat(session: &mut Session, words: &mut Words<'_>) -> Result<(), Fault> {
    let count =
        words.read("a count from 1", |word| word.parse().ok().filter(|it: &u64| *it > 0))?;
    let commands: Vec<&[&str]> = words.rest().split(|it| it.eq_ignore_ascii_case("then")).collect();
    if commands.iter().any(|command| Words::new(command).sees("repeat")) {
        return Err(Fault::mistake("a `repeat` cannot hold another"));
    }
    session.allowance.book(count.saturating_mul(commands.len() as u64))?;
    (0..count).flat_map(|_| &commands).try_for_each(|command| session.run_words(command))
}

#[cfg(test)]
mod tests {
    use abilium::Catalog;

    use super::*;
    use crate::script::Options;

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
            let mut session = Session::new(&catalog, &Options::default()).unwrap();
            session.run("spawn a Dummy").unwrap();
            let outcome = session.expect_refusal(Code::Busy, |session| {
                lines.iter().try_for_each(|line| session.run(line))?;
                Err(Fault::Refused(Code::Busy.into()))
            });
            assert_eq!(outcome, expected);
        }
    }
}
