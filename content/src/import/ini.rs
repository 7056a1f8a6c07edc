//! Tag lists in Unreal's configuration files.

use std::collections::HashMap;

use abilium_core::compile::brief;

use super::values::{first_value, member, tag_in};
use super::{Cell, Imported};
use crate::places::Span;
use crate::report::Report;

pub(super) fn read(file: usize, text: &str, report: &mut Report) -> Option<Imported> {
    let mut list = List::default();
    for line in text.lines().map(|line| line.trim_matches(is_blank)) {
        let cell = |part: &str| Cell::new(part, Span::of(file, text, part));
        if let Err(fault) = list.add_line(line, cell) {
            report.error(Span::of(file, text, line), fault);
        }
    }
    for table in list.tables.drain(..) {
        let name = brief(&table.text);
        report.warn(table.span, format!("the tags in the asset `{name}` cannot be read from here; export that table as CSV or JSON, and add it to `tag_files`"));
    }
    Some(list.finish())
}

/// Files that were joined together keep their byte order marks.
fn is_blank(letter: char) -> bool {
    letter.is_whitespace() || letter == '\u{FEFF}'
}

#[derive(Default)]
struct List {
    imported: Imported,
    /// The data tables that hold more tags.
    tables: Vec<Cell>,
    /// For each tag that a `-` line names, how many tags had been listed by then.
    removed: HashMap<String, usize>,
}

impl List {
    fn add_line(&mut self, line: &str, cell: impl Fn(&str) -> Cell) -> Result<(), &'static str> {
        let rest = line.strip_prefix(['+', '-', '.', '!']).unwrap_or(line).trim_start();
        let (key, value) = rest.split_once(['=', ':']).unwrap_or((rest, ""));
        let key = key.split('[').next().unwrap_or(key).trim().to_ascii_lowercase();
        let is_tag =
            matches!(&*key, "gameplaytaglist" | "restrictedgameplaytaglist" | "gameplaytags");
        match line.chars().next() {
            Some('!') if is_tag => {
                self.imported.tags.clear();
                self.removed = HashMap::new();
            }
            Some(sign) if is_tag => {
                let name = match key == "gameplaytags" {
                    true => first_value(value).map(|(name, _)| name),
                    false => member(value, "Tag"),
                };
                let name = name.ok_or("expected `(Tag=\"Name\")` after the `=`")?;
                if sign == '-' {
                    self.removed.insert(name.to_ascii_lowercase(), self.imported.tags.len());
                } else if let Some(name) = tag_in(name) {
                    self.imported.tags.push(cell(name));
                }
            }
            Some('-' | '!') => {}
            _ if key == "gameplaytagredirects" => {
                let names = member(value, "OldTagName").zip(member(value, "NewTagName"));
                let (old, new) =
                    names.ok_or("expected `(OldTagName=\"A\",NewTagName=\"B\")` after the `=`")?;
                if tag_in(old).is_some() {
                    self.imported.redirects.push((cell(old), cell(new)));
                }
            }
            _ if key == "gameplaytagtablelist" => self.tables.extend(tag_in(value).map(cell)),
            _ => {}
        }
        Ok(())
    }

    fn finish(mut self) -> Imported {
        let mut position = 0;
        self.imported.tags.retain(|tag| {
            position += 1;
            self.removed.get(&tag.text.to_ascii_lowercase()).is_none_or(|listed| position > *listed)
        });
        self.imported
    }
}
