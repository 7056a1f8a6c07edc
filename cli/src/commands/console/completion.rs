//! Tab completion, worked out from the way each command's usage is written.

use abilium::{
    AbilityId, AttributeId, Catalog, Code, DamageTypeId, EffectId, EventKind, GroupId, ParameterId,
    TagId, TemplateId,
};
use abilium_tools::script::{self, READINGS, VERBS};
use rustyline::completion::Completer;

use super::help::names;
use super::{OWN_VERBS, command_names};

pub(super) struct Completion {
    catalog: Catalog,
    pub entities: Vec<String>,
}

impl Completion {
    pub fn new(catalog: &Catalog) -> Self {
        Self { catalog: catalog.clone(), entities: Vec::new() }
    }

    /// Where the last word of `line` starts, and what it could become.
    fn candidates(&self, line: &str) -> (usize, Vec<String>) {
        let start = line.trim_end_matches(|letter: char| !letter.is_whitespace()).len();
        let (before, partial) = (script::split(&line[..start]).unwrap_or_default(), &line[start..]);
        let mut found = match (innermost(&before), partial.split_once('.')) {
            ([verb], Some((entity, _))) if verb.eq_ignore_ascii_case("expect") => {
                self.values("ATTRIBUTE").iter().map(|name| format!("{entity}.{name}")).collect()
            }
            (words, _) => {
                slots_after(words).iter().flat_map(|it| self.values(it)).collect::<Vec<_>>()
            }
        };
        let partial = partial.trim_start_matches('"').to_ascii_lowercase();
        found.retain(|name| name.to_ascii_lowercase().starts_with(&partial));
        found.sort();
        found.dedup();
        let quoted = |name: String| if name.contains(' ') { format!("\"{name}\"") } else { name };
        (start, found.into_iter().map(quoted).collect())
    }

    /// What may be written for one word of a usage.
    fn values(&self, slot: &str) -> Vec<String> {
        let catalog = &self.catalog;
        let values: Vec<&str> = match slot {
            "COMMAND" => command_names().collect(),
            "E" => return self.entities.clone(),
            "P=V" => {
                return names::<ParameterId>(catalog).iter().map(|it| format!("{it}=")).collect();
            }
            "TEMPLATE" => names::<TemplateId>(catalog),
            "ATTRIBUTE" => names::<AttributeId>(catalog),
            "TAG" | "STATE" => names::<TagId>(catalog),
            "EFFECT" => names::<EffectId>(catalog),
            "ABILITY" => names::<AbilityId>(catalog),
            "GROUP" => names::<GroupId>(catalog),
            "TYPE" => names::<DamageTypeId>(catalog),
            "KIND" => EventKind::ALL.iter().map(|kind| kind.name()).collect(),
            "CODE" => Code::ALL.iter().map(|code| code.name()).collect(),
            _ if is_placeholder(slot) => Vec::new(),
            _ => slot.split('|').collect(),
        };
        values.into_iter().map(str::to_owned).collect()
    }
}

/// The command being typed, without any `queue` or `repeat` around it.
fn innermost<'a>(words: &'a [&'a str]) -> &'a [&'a str] {
    let last = words.rsplit(|word| word.eq_ignore_ascii_case("then")).next().unwrap_or(words);
    match last {
        [verb, rest @ ..] if verb.eq_ignore_ascii_case("queue") => innermost(rest),
        [verb, _, rest @ ..] if verb.eq_ignore_ascii_case("repeat") => innermost(rest),
        _ => last,
    }
}

fn is_placeholder(slot: &str) -> bool {
    slot.starts_with(|letter: char| letter.is_ascii_uppercase())
}

/// The words of any usage that could come after `words`.
fn slots_after(words: &[&str]) -> Vec<&'static str> {
    match words.last() {
        None => return vec!["COMMAND"],
        Some(last) if last.eq_ignore_ascii_case("fails") => return vec!["CODE"],
        Some(_) => {}
    }
    let usages = (VERBS.iter().filter(|verb| verb.name() != "expect").map(|verb| verb.usage))
        .chain(READINGS.iter().map(|reading| reading.usage))
        .chain(OWN_VERBS.map(|(usage, _)| usage))
        .chain(["expect events KIND = N", "expect payloads = N"]);
    // A parameter's `=` and value are words of their own, but not of its usage.
    let words: Vec<&str> = match words.iter().position(|word| word.eq_ignore_ascii_case("with")) {
        Some(with) => words[..=with].to_vec(),
        None => words.to_vec(),
    };
    let mut slots = Vec::new();
    usages.for_each(|usage| follow(usage, &words, &mut slots));
    slots.sort_unstable();
    slots.dedup();
    slots
}

/// Walks `words` along what is left of a usage, by every path through its `[...]` and `...`.
fn follow(usage: &'static str, words: &[&str], slots: &mut Vec<&'static str>) {
    let usage = usage.trim_start_matches([' ', ']', '.']);
    if let Some(optional) = usage.strip_prefix('[') {
        follow(optional, words, slots);
        return follow(optional.split_once(']').map_or("", |(_, after)| after), words, slots);
    }
    let (slot, after) = usage.split_at(usage.find([' ', ']']).unwrap_or(usage.len()));
    let fits = |word: &str| slot.split('|').any(|choice| choice.eq_ignore_ascii_case(word));
    match words.split_first() {
        _ if slot.is_empty() => {}
        None => slots.push(slot),
        Some((word, rest)) if is_placeholder(slot) || fits(word) => {
            follow(after, rest, slots);
            if after.starts_with(" ...") {
                follow(usage, rest, slots);
            }
        }
        Some(_) => {}
    }
}

impl Completer for Completion {
    type Candidate = String;

    fn complete(
        &self,
        line: &str,
        cursor: usize,
        _: &rustyline::Context<'_>,
    ) -> rustyline::Result<(usize, Vec<String>)> {
        Ok(self.candidates(&line[..cursor]))
    }
}

impl rustyline::hint::Hinter for Completion {
    type Hint = String;
}
impl rustyline::highlight::Highlighter for Completion {}
impl rustyline::validate::Validator for Completion {}
impl rustyline::Helper for Completion {}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_word_completes_to_what_fits_there() {
        let pack = "tags = ['State.Dead']\nattributes = { Mana = {} }\ntemplates = { Mage = {} }\n\
                    effects = { Mark = { duration = 'param.Time' } }\nabilities = { Blink = {} }";
        let mut completion = Completion::new(&Catalog::from_toml(pack).unwrap());
        completion.entities = vec!["ann".into(), "bob".into()];
        for (line, expected) in [
            ("sp", "spawn"),
            ("wh", "why"),
            ("spawn cy ", "Mage"),
            ("spawn cy Mage ", "at team"),
            ("spawn cy Mage at 1 2 3 ", "team"),
            ("tag ann state.d", "State.Dead"),
            ("apply ", "Mark"),
            ("apply Mark to ann ", "from with"),
            ("apply Mark to ann with Time=1 t", "Time="),
            ("queue activate ann b", "Blink"),
            ("activate ann Blink among ann b", "bob"),
            ("repeat 3 advance 1 then set ann ", "Mana"),
            ("expect ann.m", "ann.Mana"),
            ("expect ann =", ""),
            ("expect ann co", "cooldown"),
            ("expect ann phase = c", "casting channeling"),
            ("expect events di", "died"),
            ("cancel ann fails not_b", "not_busy"),
            ("é é\u{2003}é", ""),
        ] {
            assert_eq!(completion.candidates(line).1.join(" "), expected, "{line}");
        }
    }
}
