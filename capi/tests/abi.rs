//! The header keeps all that `abi.txt` pins, and `abi.txt` pins all that the header has.

use std::collections::{BTreeMap, BTreeSet};

const HEADER: &str = include_str!("../include/abilium.h");
const TABLE: &str = include_str!("abi.txt");

/// A size and an alignment on a 64-bit platform. `check.sh` has the C compiler confirm the results.
type Layout = (usize, usize);

/// The header as rows of the table.
struct Rows {
    rows: Vec<String>,
    layouts: BTreeMap<String, Layout>,
}

/// Splits "const char *name" into "const char *" and "name".
fn split_name(declaration: &str) -> (&str, &str) {
    let (kind, name) = declaration.split_at(declaration.rfind([' ', '*']).unwrap() + 1);
    (kind.trim(), name)
}

impl Rows {
    fn of(header: &str) -> Vec<String> {
        let scalars = [("bool", 1), ("float", 4), ("int32_t", 4), ("uint32_t", 4)].into_iter();
        let scalars = scalars.chain(["double", "int64_t", "uint64_t", "size_t"].map(|it| (it, 8)));
        let layouts = scalars.map(|(name, size)| (name.to_owned(), (size, size))).collect();
        let (mut this, mut pending) = (Self { rows: Vec::new(), layouts }, String::new());
        let mut is_for_cpp = false;
        for line in header.lines().map(str::trim).filter(|line| !line.starts_with("//")) {
            if line.starts_with("#ifdef") || line.starts_with("#endif") {
                is_for_cpp = line.starts_with("#ifdef");
            } else if is_for_cpp {
                continue;
            } else if let Some(constant) = line.strip_prefix("#define ") {
                this.rows.extend(constant.contains(' ').then(|| format!("constant {constant}")));
            } else if !line.starts_with('#') {
                pending = format!("{pending} {line}");
                if line.ends_with(';') && pending.contains('{') == pending.contains('}') {
                    this.declare(std::mem::take(&mut pending).trim().trim_end_matches(';'));
                }
            }
        }
        this.rows
    }

    fn layout(&self, kind: &str) -> Layout {
        if kind.ends_with('*') { (8, 8) } else { self.layouts[kind.trim_start_matches("struct ")] }
    }

    fn declare(&mut self, declaration: &str) {
        let Some(definition) = declaration.strip_prefix("typedef ") else {
            return self.rows.push(format!("function {declaration}"));
        };
        if let Some((fields, name)) = definition.split_once("} ") {
            return self.lay_out(name, fields.split_once('{').unwrap().1);
        }
        let (name, layout) = match definition.split_once("(*") {
            Some((_, callback)) => (callback.split_once(')').unwrap().0, (8, 8)),
            None => (split_name(definition).1, self.layout(split_name(definition).0)),
        };
        self.layouts.insert(name.to_owned(), layout);
        self.rows.push(format!("type {definition}"));
    }

    fn lay_out(&mut self, name: &str, fields: &str) {
        let (mut end, mut alignment, mut count) = (0_usize, 1, 0);
        for (kind, field) in fields.trim().split_terminator(';').map(split_name) {
            let (size, align) = self.layout(kind);
            let offset = end.next_multiple_of(align);
            self.rows.push(format!("field {name} {field} {offset} {kind}"));
            (end, alignment, count) = (offset + size, alignment.max(align), count + 1);
        }
        let size = end.next_multiple_of(alignment);
        self.layouts.insert(name.to_owned(), (size, alignment));
        self.rows.push(format!("size {name} {size} {count}"));
    }
}

/// Whether a `size` row is true of the struct's first fields, with any later ones past that size.
fn has_grown_from(row: &str, rows: &[String]) -> bool {
    let ["size", name, size, count] = row.split(' ').collect::<Vec<_>>()[..] else { return false };
    let start = format!("field {name} ");
    let mut offsets = rows.iter().filter_map(|row| row.strip_prefix(&start)?.split(' ').nth(1));
    let added = offsets.nth(count.parse().unwrap());
    added.is_some_and(|offset| offset.parse::<usize>().unwrap() >= size.parse().unwrap())
}

/// The pinned rows that the header no longer honours.
fn broken<'t>(table: impl Iterator<Item = &'t str>, rows: &[String]) -> Vec<&'t str> {
    table.filter(|row| !rows.iter().any(|it| it == row) && !has_grown_from(row, rows)).collect()
}

fn pinned() -> impl Iterator<Item = &'static str> {
    TABLE.lines().filter(|row| !row.is_empty() && !row.starts_with('#'))
}

#[test]
fn the_header_keeps_what_is_pinned() {
    let broken = broken(pinned(), &Rows::of(HEADER)).join("\n");
    assert!(broken.is_empty(), "this breaks programs that rely on:\n{broken}\n");
}

#[test]
fn all_of_the_header_is_pinned() {
    let (pinned, mut rows): (BTreeSet<_>, _) = (pinned().collect(), Rows::of(HEADER));
    rows.retain(|row| !pinned.contains(row.as_str()));
    assert!(rows.is_empty(), "add to the end of capi/tests/abi.txt:\n{}\n", rows.join("\n"));
}

#[test]
fn a_struct_may_grow_only_past_its_tail_padding() {
    let with = |added| Rows::of(&format!("typedef struct A {{ size_t size; bool a; {added}}} A;"));
    let first = with("");
    let breaks = |added| broken(first.iter().map(String::as_str), &with(added));
    assert!(breaks("double b; bool c; ").is_empty());
    assert_eq!(breaks("bool b; "), ["size A 16 2"]);
    assert_eq!(breaks("uint32_t b; double c; "), ["size A 16 2"]);
}
