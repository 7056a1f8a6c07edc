//! Runs the real program in a folder of its own.

use std::fs;
use std::io::Write;
use std::process::{Command, Stdio};

use tempfile::TempDir;

pub const PACK: &str = include_str!("../../../tools/tests/library/pack.toml");

pub struct Folder(TempDir);

#[derive(Debug)]
pub struct Finished {
    pub status: i32,
    pub out: String,
    pub err: String,
}

impl Folder {
    pub fn with(files: &[(&str, &str)]) -> Self {
        let folder = TempDir::new().unwrap();
        for (name, text) in files {
            let path = folder.path().join(name);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, text).unwrap();
        }
        Self(folder)
    }

    pub fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_abilium"));
        command.current_dir(self.0.path()).args(arguments.split_whitespace());
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    pub fn run(&self, arguments: &str) -> Finished {
        self.feed(arguments, b"")
    }

    pub fn feed(&self, arguments: &str, input: &[u8]) -> Finished {
        let mut child = self.command(arguments).spawn().unwrap();
        // The program may stop reading early.
        let _ = child.stdin.take().unwrap().write_all(input);
        let output = child.wait_with_output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        let status = output.status.code().unwrap();
        Finished { status, out: text(output.stdout), err: text(output.stderr) }
    }
}

#[track_caller]
pub fn assert_has(text: &str, parts: &[&str]) {
    parts.iter().for_each(|part| assert!(text.contains(part), "`{part}` is not in:\n{text}"));
}

#[test]
fn a_wrong_call_is_status_2_on_standard_error() {
    for arguments in ["", "frobnicate", "test", "check", "test a --threads 0", "schema x"] {
        let finished = Folder::with(&[]).run(arguments);
        assert_eq!((finished.status, finished.out.as_str()), (2, ""), "{arguments}");
        assert!(!finished.err.is_empty());
    }
}

#[test]
fn a_missing_pack_is_status_1() {
    for command in ["check", "test", "console"] {
        let finished = Folder::with(&[]).run(&format!("{command} absent.toml"));
        assert_eq!(finished.status, 1);
        assert_has(&finished.err, &["absent.toml"]);
    }
}

#[test]
fn a_closed_pipe_changes_no_status() {
    let folder = Folder::with(&[("bad.toml", "scenarios.x = 'cancel a'")]);
    for (arguments, status) in [("schema", 0), ("check bad.toml", 0), ("test bad.toml", 1)] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let output = folder.command(arguments).stdout(writer).output().unwrap();
        assert_eq!((output.status.code(), output.stderr), (Some(status), Vec::new()));
    }
}

#[cfg(target_os = "linux")]
#[test]
fn results_that_cannot_be_written_are_a_failure() {
    let full = fs::File::options().write(true).open("/dev/full").unwrap();
    let output = Folder::with(&[]).command("schema").stdout(full).output().unwrap();
    assert_eq!(output.status.code(), Some(1));
    assert_has(&String::from_utf8_lossy(&output.stderr), &["cannot write the results"]);
}
