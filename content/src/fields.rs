//! How each type of field is spelled in TOML.

use abilium_core::catalog::Domain;
use abilium_core::compile::brief;
use abilium_core::definitions::*;
use abilium_core::keys::Keyword;
use abilium_core::{Affects, Meta};
use toml::de::DeValue;

use crate::document::Node;
use crate::places::Place;
use crate::reader::{Read, read_list, read_table};
use crate::report::Report;

/// Calls `$each!` with the definitions that are always written as a table.
macro_rules! plain_tables {
    ($each:ident) => {
        $each! {
            Ability, Absorb, Area, Attribute, AttributeRoom, Aura, Channel, Charges, CooldownChange,
            DamagePart, DamageType, Death, Effect, Exclusive, Group, Hold, InstanceChange, Intercept,
            Migration, Modifier, OnMax, Profile, Regen,
            Room, Stacking, State, Summon, TagGate, Template, Trigger
        }
    };
}

/// Calls `$each!` with the types that are written as one of a few words.
macro_rules! keywords {
    ($each:ident) => {
        $each! {
            Affects, AtMax, Chain, Credit, Delivery, Domain, EntryRecipient, Fragment, GroupStart, InstancesFrom,
            Intercepted, Keeps, Visibility, Occasion, ReactsAs, OutOfBounds, Party,
            PulseInputs, StackBy, StackDuration, StackExpiry, StackPeriod, StateType, SummonAt
        }
    };
}

#[cfg(feature = "schema")]
pub(crate) use {keywords, plain_tables};

macro_rules! read_tables {
    ($($table:ty),*) => {$(
        impl Read for $table {
            fn read(node: Node, place: &mut Place, report: &mut Report) -> Option<Self> {
                Some(read_table(node, "a table", place, report))
            }
        }
    )*};
}

macro_rules! read_keywords {
    ($($keyword:ty),*) => {$(
        impl Read for $keyword {
            fn read(node: Node, _: &mut Place, report: &mut Report) -> Option<Self> {
                keyword(node, report)
            }
        }
    )*};
}

plain_tables!(read_tables);
keywords!(read_keywords);

fn keyword<K: Keyword>(node: Node, report: &mut Report) -> Option<K> {
    let text = node.value.as_str().map(str::trim);
    let found =
        K::WORDS.iter().find(|(word, _)| text.is_some_and(|it| it.eq_ignore_ascii_case(word)));
    if let Some((_, keyword)) = found {
        return Some(*keyword);
    }
    let words = K::WORDS.iter().map(|(word, _)| *word);
    let quoted: Vec<String> = words.clone().map(|word| format!("\"{word}\"")).collect();
    let expected = format!("one of {}", quoted.join(", "));
    let Some(text) = text else { return node.mismatch(&expected, report) };
    let meant = report.speller.nearest(text, words).map(str::to_owned);
    report.error(node.span, format!("expected {expected}, found `{}`", brief(text))).suggestion =
        meant;
    None
}

impl Read for String {
    fn read(node: Node, _: &mut Place, report: &mut Report) -> Option<Self> {
        node.value.as_str().map(str::to_owned).or_else(|| node.mismatch("text in quotes", report))
    }
}

impl Read for bool {
    fn read(node: Node, _: &mut Place, report: &mut Report) -> Option<Self> {
        flag(node).or_else(|| node.mismatch("`true` or `false`", report))
    }
}

fn flag(node: Node) -> Option<bool> {
    node.value.as_bool().or_else(|| node.value.as_str()?.trim().to_ascii_lowercase().parse().ok())
}

impl Read for Meta {
    fn read(node: Node, _: &mut Place, report: &mut Report) -> Option<Self> {
        meta(node, report)
    }
}

/// How deep this goes was checked before the file was parsed.
fn meta(node: Node, report: &mut Report) -> Option<Meta> {
    let value = match node.value {
        DeValue::String(text) => Some(Meta::Text(text.to_string())),
        DeValue::Boolean(flag) => Some(Meta::Bool(*flag)),
        DeValue::Datetime(date) => Some(Meta::Text(date.to_string())),
        DeValue::Integer(it) => {
            i64::from_str_radix(it.as_str(), it.radix()).ok().map(Meta::Integer)
        }
        DeValue::Float(it) => (it.as_str().parse().ok())
            .filter(|number: &f64| !number.is_infinite() || it.as_str().contains("inf"))
            .map(Meta::Float),
        DeValue::Array(_) => {
            Some(Meta::List(node.items()?.into_iter().filter_map(|it| meta(it, report)).collect()))
        }
        DeValue::Table(_) => {
            let entry = |it: Node| Some((it.key.to_owned(), meta(it, report)?));
            Some(Meta::Table(node.entries()?.into_iter().filter_map(entry).collect()))
        }
    };
    if value.is_none() {
        report.error(node.span, "this number is too large");
    }
    value
}

impl Read for Value {
    fn read(node: Node, place: &mut Place, report: &mut Report) -> Option<Self> {
        let scalar = match node.value {
            DeValue::Array(_) | DeValue::Table(_) | DeValue::Datetime(_) => {
                node.mismatch("a number or a formula", report)
            }
            _ => meta(node, report),
        };
        Some(match scalar {
            Some(Meta::Bool(flag)) => flag.into(),
            Some(Meta::Integer(number)) => number.into(),
            Some(Meta::Float(number)) => number.into(),
            Some(Meta::Text(text)) => text.into(),
            _ => {
                place.is_broken = true;
                1.into()
            }
        })
    }
}

impl Read for (f64, f64) {
    fn read(node: Node, _: &mut Place, report: &mut Report) -> Option<Self> {
        let Some(&[x, y]) = node.items().as_deref() else {
            report.error(node.span, "a curve's point is a list of two numbers, such as `[1, 25]`");
            return None;
        };
        let [x, y] = [x, y].map(|node| match meta(node, report)? {
            Meta::Integer(number) => Some(number as f64),
            Meta::Float(number) => Some(number),
            Meta::Text(text) if let Ok(number) = text.trim().parse() => Some(number),
            _ => node.mismatch("a number", report),
        });
        x.zip(y)
    }
}

impl Read for Curve {
    fn read(node: Node, place: &mut Place, report: &mut Report) -> Option<Self> {
        let Some(items) = node.value.as_array() else {
            return Some(read_table(node, "a list of points", place, report));
        };
        let mut points: Vec<(f64, f64)> = Vec::new();
        read_list(&mut points, node, place.key("points", node.place()), report);
        place.is_broken = points.is_empty() && !items.is_empty();
        Some(Self::new().points(points))
    }
}

impl Read for NewAttribute {
    fn read(node: Node, place: &mut Place, report: &mut Report) -> Option<Self> {
        if node.value.is_table() {
            return Some(read_table(node, "a table", place, report));
        }
        Some(Self::new().default(Value::read(node, place, report)?))
    }
}

impl Read for NamedFormula {
    fn read(node: Node, place: &mut Place, report: &mut Report) -> Option<Self> {
        if node.value.is_table() {
            return Some(read_table(node, "a table", place, report));
        }
        Value::read(node, place, report).map(Self::new)
    }
}

impl Read for Liveness {
    fn read(node: Node, _: &mut Place, report: &mut Report) -> Option<Self> {
        let is_all = node.value.as_str().is_some_and(|it| it.trim().eq_ignore_ascii_case("all"));
        let liveness = if is_all { Some(Self::ALL) } else { flag(node).map(Self::from) };
        liveness.or_else(|| node.mismatch("`true`, `false` or \"all\"", report))
    }
}

fn several<T: Read>(node: Node, place: &mut Place, report: &mut Report) -> Vec<T> {
    let mut list = Vec::new();
    read_list(&mut list, node, place, report);
    list
}

impl Read for DamageAmount {
    fn read(node: Node, place: &mut Place, report: &mut Report) -> Option<Self> {
        if node.value.is_array() || node.value.is_table() {
            return Some(Self::parts(several(node, place, report)));
        }
        Value::read(node, place, report).map(Self::from)
    }
}

impl Read for EffectList {
    fn read(node: Node, place: &mut Place, report: &mut Report) -> Option<Self> {
        if node.value.is_array() {
            return Some(Self::of(several::<Listed>(node, place, report)));
        }
        Listed::read(node, place, report).map(Self::from)
    }
}

/// Reads types that are written as a name, or as a `$table`.
macro_rules! read_names_or_tables {
    ($($type:ty: $table:ty),*) => {$(
        impl Read for $type {
            fn read(node: Node, place: &mut Place, report: &mut Report) -> Option<Self> {
                Some(match node.value.as_str() {
                    Some(name) => name.into(),
                    None => read_table::<$table>(node, "a name or a table", place, report).into(),
                })
            }
        }
    )*};
}

read_names_or_tables!(Tag: Tag, Listed: Listed, Pulse: Effect);
