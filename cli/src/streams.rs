//! Standard output and standard error, and the exit status.

use std::fmt::Display;
use std::io::{self, Write};
use std::process::ExitCode;

use abilium_tools::output::Output;

/// How a command went. A wrong call never gets this far.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    /// Exit status 0.
    Success,
    /// Exit status 1: bad input or a failed scenario.
    Failure,
}

/// Where results and errors go. Writing never fails, so a command reaches its verdict even if the
/// reader has gone.
#[derive(Debug, Default)]
pub struct Streams {
    lost: Option<io::Error>,
}

impl Output for Streams {
    fn result(&mut self, text: impl Display) {
        if self.lost.is_none() {
            self.lost = writeln!(io::stdout(), "{}", printable(text)).err();
        }
    }

    fn note(&mut self, text: impl Display) {
        // There is nowhere left to report a failure of standard error.
        let _ = writeln!(io::stderr(), "{}", printable(text));
    }
}

impl Streams {
    /// Writes an error to standard error, and gives the status that goes with it.
    pub fn error(&mut self, text: impl Display) -> Status {
        self.note(format_args!("error: {text}"));
        Status::Failure
    }

    /// Whether results are no longer getting through.
    pub fn is_closed(&self) -> bool {
        self.lost.is_some()
    }

    /// The exit code. A closed pipe is the reader's choice; any other loss of results is a failure.
    pub fn finish(mut self, status: Status) -> ExitCode {
        let status = match self.lost.take().filter(|it| it.kind() != io::ErrorKind::BrokenPipe) {
            Some(error) => self.error(format_args!("cannot write the results: {error}")),
            None => status,
        };
        if status == Status::Success { ExitCode::SUCCESS } else { ExitCode::FAILURE }
    }
}

/// Keeps text from a file from driving the terminal.
fn printable(text: impl Display) -> String {
    text.to_string().replace(|it: char| it.is_control() && it != '\n' && it != '\t', "\u{fffd}")
}
