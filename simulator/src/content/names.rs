//! What definitions are called in the text. The numbers are scrambled, so that name order says
//! nothing about the order of dependence or of authoring.

use super::Pack;

/// All but the first two are those that the runtime gives.
pub const PARAMETERS: [&str; 7] =
    ["Level", "Power", "amount", "health_lost", "overheal", "prevented", "held"];
pub const AMOUNT: usize = 2;
pub const HEALTH_LOST: usize = 3;
pub const OVERHEAL: usize = 4;
pub const PREVENTED: usize = 5;
pub const HELD: usize = 6;
pub const GROUPS: usize = 12;
pub const CLOCKS: usize = 2;

fn scrambled(kind: &str, index: usize) -> String {
    format!("{kind}{:02}", (index * 37 + 11) % 100)
}

pub fn attribute(index: usize) -> String {
    scrambled("Stat", index)
}

pub fn effect(index: usize) -> String {
    scrambled("Effect", index)
}

pub fn ability(index: usize) -> String {
    scrambled("Ability", index)
}

pub fn template(index: usize) -> String {
    scrambled("Template", index)
}

pub fn damage_type(index: usize) -> String {
    scrambled("Type", index)
}

pub fn group(index: usize) -> String {
    scrambled("Group", index)
}

pub fn clock(index: usize) -> String {
    scrambled("Clock", index)
}

pub fn curve(index: usize) -> String {
    scrambled("Curve", index)
}

pub fn tag(pack: &Pack, index: usize) -> String {
    match pack.tags[index] {
        Some(parent) => format!("{}.{}", tag(pack, parent), scrambled("Tag", index)),
        None => scrambled("Tag", index),
    }
}
