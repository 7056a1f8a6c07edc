//! The script language of scenarios and of the console.
//!
//! ```
//! use abilium_tools::script::{self, Options};
//!
//! let catalog = abilium::Catalog::from_toml("[attributes]\nMana = {}\n[templates.Mage]")?;
//! let text = "spawn mage Mage\nset mage Mana 5\nexpect mage.Mana = 6";
//! let verdict = script::run(&catalog, (1..).zip(text.lines()), &Options::default());
//! let failure = verdict.failure.unwrap();
//! assert_eq!((failure.line, failure.message.as_str()), (3, "expected 6, actual 5"));
//! # Ok::<(), abilium::ContentError>(())
//! ```

mod builder;
mod change;
mod comparison;
mod expect;
mod fault;
mod flow;
pub mod narration;
mod options;
mod patch;
mod phrases;
mod record;
mod reload;
mod rewind;
mod roster;
mod saved;
mod session;
mod setup;
mod states;
mod verbs;
pub mod wording;
mod words;

use abilium::{Catalog, EventKind};
pub use expect::{READINGS, Reading, phase_name};
pub use fault::Fault;
pub use options::Options;
use record::Record;
pub use roster::Roster;
pub use session::Session;
pub use states::state_text;
pub use verbs::{VERBS, Verb};
pub use words::{Words, split};

/// Something to say about one line of a script.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Remark {
    /// The line's number.
    pub line: usize,
    /// The line itself, cut short if it is very long.
    pub text: String,
    /// What there is to say.
    pub message: String,
}

/// How a script went.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Verdict {
    /// The line that stopped it, unless it passed.
    pub failure: Option<Remark>,
    /// What was doubtful on the way.
    pub warnings: Vec<Remark>,
    /// The last events before a failure, in words, oldest first.
    pub last_events: Vec<String>,
}

/// Runs numbered lines in an empty world, up to the first that fails.
pub fn run<'a>(
    catalog: &Catalog,
    lines: impl IntoIterator<Item = (usize, &'a str)>,
    options: &Options,
) -> Verdict {
    let lines: Vec<_> = lines.into_iter().collect();
    let (mut verdict, is_mistaken) = play(catalog, &lines, options, false);
    // Recording every event would slow the scripts that pass, and a script goes the same way twice.
    if verdict.failure.is_some() && !is_mistaken {
        let (again, _) = play(catalog, &lines, options, true);
        if again.failure == verdict.failure {
            verdict.last_events = again.last_events;
        }
    }
    verdict
}

/// Also returns whether it stopped at a line that makes no sense or passes a limit.
fn play(
    catalog: &Catalog,
    lines: &[(usize, &str)],
    options: &Options,
    narrates: bool,
) -> (Verdict, bool) {
    let remark = |(line, text): (usize, &str), message| Remark {
        line,
        text: text.trim().chars().take(200).collect(),
        message,
    };
    let mut verdict = Verdict::default();
    let mut session = match Session::new(catalog, options) {
        Ok(session) => session,
        Err(error) => {
            let first = lines.first().copied().unwrap_or_default();
            return (Verdict { failure: Some(remark(first, error.to_string())), ..verdict }, true);
        }
    };
    for words in lines.iter().filter_map(|(_, text)| split(text).ok()) {
        expect::kinds_needed(&words).for_each(|kind| session.subscribe(&[kind]));
    }
    if narrates {
        session.subscribe(EventKind::ALL);
    }
    for &(line, text) in lines {
        let remark = |message| remark((line, text), message);
        let outcome = session.run(text);
        verdict.warnings.extend(session.take_warnings().into_iter().map(remark));
        if narrates {
            // At once, since a later line may reload the world or rename an entity.
            let latest = session.record.take_latest();
            verdict.last_events.extend(latest.iter().map(|event| narration::line(&session, event)));
            verdict.last_events.drain(..verdict.last_events.len().saturating_sub(Record::LATEST));
        }
        if let Err(fault) = outcome {
            verdict.failure = Some(remark(fault.describe(session.runtime().catalog())));
            return (verdict, matches!(fault, Fault::Mistake(_)));
        }
    }
    (verdict, false)
}
