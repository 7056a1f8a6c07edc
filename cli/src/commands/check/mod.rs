//! `abilium check`: validates packs and says what is in them.

mod json;
mod survey;

use std::path::PathBuf;

use abilium::{Catalog, Kind};
use abilium_tools::output::Output;

use self::survey::Survey;
use crate::streams::{Status, Streams};

/// The arguments of `abilium check`.
#[derive(Debug, clap::Args)]
pub struct Args {
    /// Packs, each checked on its own: a TOML file, or a folder whose files are merged
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Write one JSON object in place of the summaries
    #[arg(long)]
    json: bool,
    /// Fail on warnings too
    #[arg(long)]
    strict: bool,
}

/// Checks every pack, even after one has failed.
pub fn run(args: &Args, streams: &mut Streams) -> Status {
    let mut surveys = Vec::new();
    for path in &args.paths {
        let survey = Survey::of(path, Catalog::load(path));
        survey.diagnostics.iter().for_each(|it| streams.note(format_args!("{it}\n")));
        if !args.json {
            if !surveys.is_empty() {
                streams.result("");
            }
            print(&survey, streams);
        }
        surveys.push(survey);
    }
    let passes = |it: &Survey| it.errors() == 0 && (!args.strict || it.diagnostics.is_empty());
    let all_pass = surveys.iter().all(passes);
    if args.json {
        streams.result(format_args!("{:#}", json::of(&surveys, all_pass)));
    }
    if all_pass { Status::Success } else { Status::Failure }
}

fn print(survey: &Survey, streams: &mut Streams) {
    let abilities = survey.of_kind(Kind::Ability);
    let summaries = abilities.filter_map(|it| Some((it.name.clone(), it.summary.clone()?)));
    print_table("Abilities", summaries.collect(), streams);
    let used = survey.definitions.iter().filter(|it| !it.users.is_empty());
    let users = used.map(|it| (format!("{} {}", it.kind, it.name), it.users_in_words()));
    print_table("Used by", users.collect(), streams);
    let extensions: Vec<&str> = survey.of_kind(Kind::Extension).map(|it| &*it.name).collect();
    if !extensions.is_empty() {
        streams.result(format_args!("The host must register: {}\n", extensions.join(", ")));
    }
    streams.result(format_args!("{}: {}", survey.path, totals(survey)));
}

fn print_table(title: &str, rows: Vec<(String, String)>, streams: &mut Streams) {
    let Some(width) = rows.iter().map(|(name, _)| name.chars().count().min(32)).max() else {
        return;
    };
    streams.result(title);
    rows.iter().for_each(|(name, text)| streams.result(format_args!("  {name:width$}  {text}")));
    streams.result("");
}

fn totals(survey: &Survey) -> String {
    let counted = |count: usize, one: &str, many: &str| {
        format!("{count} {}", if count == 1 { one } else { many })
    };
    let errors = survey.errors();
    let warnings = counted(survey.diagnostics.len() - errors, "warning", "warnings");
    if errors > 0 {
        return format!("{}, {warnings}", counted(errors, "error", "errors"));
    }
    let counts = survey::LISTS[..6]
        .iter()
        .map(|(kind, many)| counted(survey.of_kind(*kind).count(), &kind.to_string(), many));
    format!("{}; {warnings}", counts.collect::<Vec<_>>().join(", "))
}
