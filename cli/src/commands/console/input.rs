//! Where the console's lines come from.

use std::io::{self, BufRead, Read};
use std::path::PathBuf;

use abilium_tools::output::Output;
use rustyline::error::ReadlineError;
use rustyline::history::FileHistory;
use rustyline::{CompletionType, Config, Editor};

use super::Console;
use super::completion::Completion;
use crate::streams::{Status, Streams};

const LONGEST_LINE: usize = 1 << 20;

/// Runs every line, with no prompt. The status is a failure if any line failed.
pub(super) fn from_pipe(
    console: &mut Console,
    mut input: impl BufRead,
    streams: &mut Streams,
) -> io::Result<Status> {
    let (mut status, mut bytes) = (Status::Success, Vec::new());
    for number in 1u64.. {
        bytes.clear();
        let length = input.by_ref().take(LONGEST_LINE as u64 + 1).read_until(b'\n', &mut bytes)?;
        if length > LONGEST_LINE {
            return Ok(streams.error(format_args!("line {number}: longer than the limit of 1 MiB")));
        }
        let line = String::from_utf8_lossy(&bytes);
        if let Err(message) = console.run(line.trim_start_matches('\u{feff}'), streams) {
            status = streams.error(format_args!("line {number}: {message}"));
        }
        if length == 0 || console.has_quit || streams.is_closed() {
            break;
        }
    }
    Ok(status)
}

/// Prompts for lines, with history and completion.
pub(super) fn from_terminal(
    console: &mut Console,
    mut history: Option<PathBuf>,
    streams: &mut Streams,
) -> io::Result<Status> {
    let mut editor = editor(console).map_err(io::Error::other)?;
    // There is no history the first time.
    let _ = history.as_ref().map(|path| editor.load_history(path));
    streams.note("Type `help` for the commands, Tab to complete and Ctrl-D to leave.");
    while !console.has_quit && !streams.is_closed() {
        let now = abilium_tools::script::wording::figure(console.session.runtime().now().seconds());
        let text = match editor.readline(&format!("{now} s> ")) {
            Ok(text) => text,
            Err(ReadlineError::Interrupted) => continue,
            Err(ReadlineError::Eof) => break,
            Err(error) => return Err(io::Error::other(error)),
        };
        // Saved before it runs, since Ctrl-C during a long `advance` ends the program.
        if let Some(Err(error)) = history.as_ref().map(|path| editor.append_history(path)) {
            streams.note(format_args!("warning: cannot save the history: {error}"));
            history = None;
        }
        // A paste can hold many lines.
        if let Err(message) = text.lines().try_for_each(|line| console.run(line, streams)) {
            streams.error(message);
        }
        if let Some(completion) = editor.helper_mut() {
            completion.entities = console.session.roster().names().map(str::to_owned).collect();
        }
    }
    Ok(Status::Success)
}

fn editor(console: &Console) -> rustyline::Result<Editor<Completion, FileHistory>> {
    let config = Config::builder()
        .auto_add_history(true)
        .max_history_size(1000)?
        .completion_type(CompletionType::List);
    let mut editor = Editor::with_config(config.build())?;
    editor.set_helper(Some(Completion::new(console.catalog())));
    Ok(editor)
}
