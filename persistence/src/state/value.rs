//! What the fields of items can hold, and how each type is hashed and shown.

use std::fmt;

use abilium_core::catalog::Clock;
use abilium_core::{
    AbilityId, AttributeId, CastId, Catalog, EffectId, GroupId, Id, InstanceId, ParameterId,
    Position, Region, SaveFlags, StableId, TagId, Team, TemplateId, Time,
};
use abilium_effects::context::position_words;
use abilium_effects::states::StateValue;
use xxhash_rust::xxh3::xxh3_64;

use super::digest::Digest;

/// What a host's reader says has changed when an item does.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Aspect {
    Values,
    Tags,
    Effects,
    Abilities,
    Team,
    /// Nothing that a reader reports.
    Unreported,
}

/// When something is due. What counts is the time left until then.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Deadline {
    At(Time),
    /// So long from now on one of the entity's own clocks, which steps do not move.
    After(Time),
}

impl Deadline {
    #[inline(always)]
    pub fn on(clock: Clock, deadline: Time) -> Self {
        if clock == Clock::Seconds {
            Self::At(deadline)
        } else {
            Self::After(deadline - Clock::NOW)
        }
    }

    /// It is negative for one that has passed.
    #[inline(always)]
    pub fn left(self, now: Time) -> Time {
        match self {
            Self::At(deadline) => deadline - now,
            Self::After(left) => left,
        }
    }
}

/// What follows from the rest of the state, or is not kept by a save. Peers do not compare it.
#[derive(Clone, Copy, Debug)]
pub struct Derived<T>(pub T);

/// A position in a list, from 0. It is shown from 1.
#[derive(Clone, Copy, Debug)]
pub struct Nth(pub usize);

pub trait Value: Copy {
    fn digest(self, digest: &mut Digest);
    /// `None` if there is nothing to show.
    fn show(self, catalog: &Catalog, now: Time) -> Option<String>;
}

/// Implements [`Value`] for types that are one word.
macro_rules! words {
    ($it:ident, $catalog:ident; $($($type:ty),+ => $word:expr, $text:expr;)*) => {$($(
        impl Value for $type {
            #[inline(always)]
            fn digest(self, digest: &mut Digest) {
                let $it = self;
                digest.word($word);
            }

            #[allow(unused_variables, reason = "only names need the catalog")]
            fn show(self, $catalog: &Catalog, _: Time) -> Option<String> {
                let $it = self;
                Some($text.to_string())
            }
        }
    )+)*};
}

words! {
    it, catalog;
    bool, u8, u16, u32 => it.into(), it;
    u64 => it, format_args!("{it:016x}");
    // Adding zero makes -0 and 0 alike.
    f64 => (it + 0.0).to_bits(), it + 0.0;
    Time => it.ticks() as u64, it;
    Nth => it.0 as u64, it.0 + 1;
    Team => it.to_bits().into(), it.to_bits();
    StableId, Region => it.to_bits(), it;
    InstanceId, CastId => it.to_bits(), it.to_bits();
    SaveFlags => it.to_bits().into(), format_args!("{it:?}");
    TemplateId, AttributeId, TagId, EffectId, AbilityId, GroupId, ParameterId =>
        it.index() as u64, catalog.name(it);
}

impl Value for Deadline {
    #[inline(always)]
    fn digest(self, digest: &mut Digest) {
        match self {
            Self::At(deadline) => digest.deadline(deadline),
            Self::After(left) => left.digest(digest),
        }
    }

    fn show(self, _: &Catalog, now: Time) -> Option<String> {
        Some(self.left(now).to_string())
    }
}

#[inline(always)]
fn coordinates(position: Position) -> [f32; 3] {
    position.to_array().map(|coordinate| coordinate + 0.0)
}

impl Value for Position {
    #[inline(always)]
    fn digest(self, digest: &mut Digest) {
        position_words(coordinates(self).into()).into_iter().for_each(|word| digest.word(word));
    }

    fn show(self, _: &Catalog, _: Time) -> Option<String> {
        Some(format!("{:?}", coordinates(self)))
    }
}

impl Value for StateValue {
    fn digest(self, digest: &mut Digest) {
        match self {
            Self::Bool(flag) => flag.digest(digest),
            Self::Integer(number) => digest.word(number as u64),
            Self::Float(number) => number.digest(digest),
            Self::Name(name) => digest.word(xxh3_64(name.as_bytes())),
            Self::Tag(tag) => tag.digest(digest),
            _ => unreachable!("there are five types"),
        }
    }

    fn show(self, catalog: &Catalog, now: Time) -> Option<String> {
        match self {
            Self::Float(number) => number.show(catalog, now),
            Self::Tag(tag) => Some(format!("{:?}", tag.show(catalog, now))),
            other => Some(format!("{other:?}")),
        }
    }
}

impl<T: Value> Value for Option<T> {
    #[inline(always)]
    fn digest(self, digest: &mut Digest) {
        match self {
            Some(value) => value.digest(digest),
            None => digest.mark(0),
        }
    }

    fn show(self, catalog: &Catalog, now: Time) -> Option<String> {
        self?.show(catalog, now)
    }
}

impl<T: Value> Value for Derived<T> {
    #[inline(always)]
    fn digest(self, digest: &mut Digest) {
        if digest.sees_derived {
            self.0.digest(digest);
        }
    }

    fn show(self, catalog: &Catalog, now: Time) -> Option<String> {
        self.0.show(catalog, now)
    }
}

/// A value as a label quotes it.
pub struct Shown(pub Option<String>);

impl fmt::Display for Shown {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.0.as_deref().unwrap_or_default())
    }
}

/// Declares a struct for each item, and `Item` for any of them.
///
/// A field with a label is listed for people under it. A label may quote the item's other fields.
macro_rules! items {
    ($($(#[$doc:meta])* $item:ident in $aspect:ident {
        $($(#[$about:meta])* $field:ident: $type:ty $(= $label:literal)?,)*
    })*) => {
        $($(#[$doc])* #[derive(Clone, Copy)] pub struct $item { $($(#[$about])* pub $field: $type,)* })*

        #[derive(Clone, Copy)]
        #[allow(clippy::large_enum_variant, reason = "a walk is inlined, and stores none")]
        pub enum Item { $($item($item),)* }

        impl Item {
            #[inline(always)]
            pub(super) fn aspect(&self) -> Aspect {
                match self { $(Self::$item(_) => Aspect::$aspect,)* }
            }

            #[inline(always)]
            fn digest(&self, digest: &mut Digest) {
                enum Kind { $($item,)* }
                match self {$(
                    Self::$item(item) => {
                        digest.mark(Kind::$item as u64);
                        $(item.$field.digest(digest);)*
                    }
                )*}
            }

            /// The label and the value of each field that has both.
            #[allow(unused_variables, reason = "a field need not be listed or quoted")]
            pub(super) fn list(&self, catalog: &Catalog, now: Time, list: &mut Vec<(String, String)>) {
                match self {$(
                    Self::$item(item) => {
                        $(let $field = Shown(item.$field.show(catalog, now));)*
                        $($(list.extend($field.0.clone().map(|value| (format!($label), value)));)?)*
                    }
                )*}
            }
        }
    };
}
pub(super) use items;
