//! An entity's state as named fields, for people to compare.

use abilium_core::Time;
use abilium_effects::Rules;
use abilium_storage::{Parts, Row};

use super::item::Item;
use super::walk::State;

/// A name and a value. No name comes twice in one entity.
pub type Field = (String, String);

pub fn fields_of(rules: &Rules, now: Time, row: Row<'_>) -> Vec<Field> {
    let (mut items, mut fields) = (Vec::new(), Vec::new());
    State::of(rules, row, now).walk(Parts::all(), |item| items.push(item));
    // A cause comes before what is derived from it.
    items.sort_by_key(|item| match item {
        Item::Identity(_) => 0,
        Item::Side(_) | Item::Spot(_) => 1,
        Item::Attribute(it) => 2 + usize::from(rules[it.attribute].rank),
        _ => usize::MAX,
    });
    items.iter().filter(|it| !it.is_blank()).for_each(|it| it.list(rules, now, &mut fields));
    fields
}
