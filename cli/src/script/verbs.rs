//! The table of commands, which running, `help` and completion all go by.
//!
//! A new command is one row here and the function that the row names.

use super::change::Change;
use super::{Fault, Session, Words, expect, flow, phrases, reload, rewind, setup, states};

/// One command of the script language.
pub struct Verb {
    /// How it is written. The first word is its name, and words in capitals stand for values.
    pub usage: &'static str,
    /// What it does.
    pub about: &'static str,
    pub(super) action: Action,
}

pub(super) enum Action {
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
    "activate E ABILITY [on E] [at X Y Z] [among E ...] [with P=V ...]" Change(phrases::activate) "Uses an ability on a target, at a point or among a list.",
    "cancel E" Change(phrases::cancel) "Cancels a cast or channel.",
    "interrupt E" Change(phrases::interrupt) "Interrupts a cast or channel.",
    "land [on E] [at X Y Z]" Change(phrases::land) "Lands the oldest payload in flight, by default where it was aimed.",
    "reload" Run(reload::reload) "Saves the world, and loads it into a new runtime whose clock differs.",
    "miss" Run(flow::miss) "Drops the oldest payload in flight.",
    "queue COMMAND" Run(flow::queue) "Queues a change for the next step.",
    "advance T [by DT]" Run(flow::advance) "Lets T seconds pass, in one step or in steps of DT.",
    "checkpoint [NAME]" Run(rewind::checkpoint) "Remembers this moment.",
    "rewind [NAME]" Run(rewind::rewind) "Returns to the last checkpoint of that name, or of none. Names spawned since go stale; event counts stay.",
    "repeat N COMMAND" Run(flow::repeat) "Runs a command N times. Join several with `then`.",
    "expect READING = V" Run(expect::expect) "Checks a value.",
}

impl Verb {
    /// The word that it begins with.
    pub fn name(&self) -> &'static str {
        self.usage.split(' ').next().unwrap_or_default()
    }
}

/// Reads a command's name.
pub(super) fn read(words: &mut Words<'_>) -> Result<&'static Verb, Fault> {
    let name = words.word("a command")?;
    let verb = VERBS.iter().find(|verb| verb.name().eq_ignore_ascii_case(name));
    let verb = verb.ok_or_else(|| Fault::unknown("command", name, VERBS.iter().map(Verb::name)))?;
    words.written_as(verb.usage);
    Ok(verb)
}
