//! `abilium console`: script commands at a prompt.

mod completion;
mod help;
mod history;
mod input;

mod show;
mod why;

use std::io::{self, IsTerminal};
use std::path::PathBuf;

use abilium::{BuildError, Catalog, EventKind};
use abilium_tools::output::Output;
use abilium_tools::pack;
use abilium_tools::script::{self, Fault, Options, Session, VERBS, Verb, Words, narration};

use crate::streams::{Status, Streams};

/// The arguments of `abilium console`.
#[derive(Debug, clap::Args)]
pub struct Args {
    /// A TOML file or a folder of them [default: the built-in pack]
    pack: Option<PathBuf>,
    /// Where to keep the lines typed [default: .abilium_history in the home folder]
    #[arg(long, value_name = "FILE")]
    history: Option<PathBuf>,
}

/// Runs lines from a terminal until `quit`, or from a pipe until it ends.
pub fn run(args: &Args, streams: &mut Streams) -> Status {
    if let Some(Err(why)) = args.history.as_deref().map(history::check) {
        return streams.error(why);
    }
    let Some(catalog) = pack::load_or_built_in(args.pack.as_deref(), streams) else {
        return Status::Failure;
    };
    let mut console = match Console::new(&catalog) {
        Ok(console) => console,
        Err(error) => return streams.error(error),
    };
    let outcome = if io::stdin().is_terminal() {
        let history = args.history.clone().or_else(|| history::in_home(streams));
        input::from_terminal(&mut console, history, streams)
    } else {
        input::from_pipe(&mut console, io::stdin().lock(), streams)
    };
    outcome.unwrap_or_else(|error| streams.error(format_args!("cannot read the input: {error}")))
}

/// The commands that only the console has: how each is written, and what it does.
const OWN_VERBS: [(&str, &str); 6] = [
    ("show [E]", "Explains an entity, or lists them all."),
    (
        "why E ABILITY [on E] [at X Y Z] [among E ...] [with P=V ...]",
        "Says what would refuse an activation, or what it and its reactions would do.",
    ),
    (
        "explain E",
        "Shows how its last hits and heals came about, and why its triggers stayed silent.",
    ),
    ("list [templates|abilities|effects|attributes|tags]", "Lists the content's names."),
    ("help [COMMAND]", "Lists the commands, or explains one."),
    ("quit", "Leaves. So do `exit` and Ctrl-D."),
];

fn first_word(usage: &str) -> &str {
    usage.split(' ').next().unwrap_or_default()
}

fn command_names() -> impl Iterator<Item = &'static str> {
    VERBS.iter().map(Verb::name).chain(OWN_VERBS.map(|(usage, _)| first_word(usage)))
}

struct Console {
    session: Session,
    has_quit: bool,
}

impl Console {
    fn new(catalog: &Catalog) -> Result<Self, BuildError> {
        let mut session =
            Session::new(catalog, &Options { folder: Some(".".into()), ..Options::default() })?;
        session.subscribe(EventKind::ALL);
        session.take_events();
        Ok(Self { session, has_quit: false })
    }

    fn catalog(&self) -> &Catalog {
        self.session.runtime().catalog()
    }

    /// Runs a line, and writes its answer and what it made happen. An error is left to the caller.
    fn run(&mut self, line: &str, streams: &mut Streams) -> Result<(), String> {
        self.session.renew_limits();
        self.session.explain_all();
        let (before, flying) = (self.session.event_count(), self.session.payloads_in_flight());
        let answer = self.answer(line);
        let (events, count) = (self.session.take_events(), self.session.event_count() - before);
        for warning in self.session.take_warnings() {
            streams.note(format_args!("warning: {warning}"));
        }
        narration::of_all(&self.session, &events, count).iter().for_each(|it| streams.result(it));
        if self.session.payloads_in_flight() > flying {
            streams.result("  a payload is in flight: `land` it, or let it `miss`");
        }
        answer
            .map_err(|fault| fault.describe(self.catalog()))?
            .iter()
            .for_each(|it| streams.result(it));
        Ok(())
    }

    fn answer(&mut self, line: &str) -> Result<Vec<String>, Fault> {
        let all = script::split(line)?;
        let Some((name, rest)) = all.split_first() else { return Ok(Vec::new()) };
        let (name, mut words) = (name.to_ascii_lowercase(), Words::new(rest));
        if let Some((usage, _)) = OWN_VERBS.iter().find(|(usage, _)| first_word(usage) == name) {
            words.written_as(usage);
        }
        match name.as_str() {
            "show" => show::show(&self.session, &mut words),
            "why" => why::why(&mut self.session, &mut words),
            "explain" => why::explain_latest(&self.session, &mut words),
            "list" => help::list(self.catalog(), &mut words),
            "help" | "?" => help::help(&mut words),
            "quit" | "exit" => {
                self.has_quit = true;
                Ok(Vec::new())
            }
            _ if command_names().any(|it| it == name) => {
                self.session.run(line).map(|()| Vec::new())
            }
            _ => Err(Fault::unknown("command", all[0], command_names())),
        }
    }
}
