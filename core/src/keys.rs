//! The keys of the definitions, listed once for the builders, the loader and the schema.

use crate::Affects;
use crate::catalog::Domain;

/// A definition that a content file writes as a table.
pub trait Keyed {
    /// The type's own name.
    const NAME: &'static str;
    /// Its keys, as a file spells them.
    const KEYS: &'static [&'static str];
    /// The keys that must be given.
    const REQUIRED: &'static [&'static str];

    /// A table with no key set.
    fn blank() -> Self;
}

/// Shows each field of a [`Keyed`] to a visitor.
pub trait Fields<V> {
    fn visit(&mut self, visitor: &mut V);
}

/// Is shown fields of type `T`, with their keys and documentation.
pub trait Visitor<T> {
    fn field(&mut self, key: &'static str, doc: &'static str, field: &mut T);
}

/// A field whose keys are names of the author's choosing, in authored order.
#[derive(Clone, Debug, PartialEq)]
pub struct Entries<T>(pub Vec<(String, T)>);

impl<T> Default for Entries<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

/// A field that is a list. An empty one that was written out replaces what `like` would give.
#[derive(Clone, Debug)]
pub struct Items<T> {
    pub list: Vec<T>,
    pub is_given: bool,
}

impl<T> Default for Items<T> {
    fn default() -> Self {
        Self { list: Vec::new(), is_given: false }
    }
}

impl<T: PartialEq> PartialEq for Items<T> {
    fn eq(&self, other: &Self) -> bool {
        self.list == other.list
    }
}

impl<T> std::ops::Deref for Items<T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        &self.list
    }
}

/// One of a fixed set of words.
pub trait Keyword: Copy + 'static {
    const WORDS: &'static [(&'static str, Self)];
}

impl Keyword for Domain {
    const WORDS: &'static [(&'static str, Self)] =
        &[("vital", Self::Vital), ("combat", Self::Combat), ("support", Self::Support)];
}

impl Keyword for Affects {
    const WORDS: &'static [(&'static str, Self)] =
        &[("any", Self::Any), ("allies", Self::Allies), ("foes", Self::Foes)];
}

/// Declares a [`Keyword`] enum.
macro_rules! keywords {
    ($($(#[$doc:meta])* $name:ident { $($(#[$about:meta])* $variant:ident $word:literal,)* })*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum $name {
            $($(#[$about])* $variant,)*
        }

        impl $crate::definitions::like::Inherit for $name {}

        impl $crate::keys::Keyword for $name {
            const WORDS: &'static [(&'static str, Self)] = &[$(($word, Self::$variant)),*];
        }
    )*};
}

/// Declares a [`Keyed`] and its builder.
///
/// The keys in parentheses are required, and are the arguments of `new`. The others hold `one`
/// value, a `list` or a `map` by name. A literal after a field gives its key where that differs.
macro_rules! tables {
    ($(
        $(#[$doc:meta])*
        $name:ident($($(#[doc = $need_doc:literal])+ $need:ident $($need_key:literal)?: $need_type:ty,)*) {
            $($(#[doc = $field_doc:literal])+ $field:ident $($key:literal)?: $shape:ident $type:ty,)*
        }
    )*) => {$(
        $(#[$doc])*
        #[derive(Clone, Debug, PartialEq)]
        #[must_use]
        pub struct $name {
            $(pub(crate) $need: Option<$need_type>,)*
            $(pub(crate) $field: tables!(@type $shape $type),)*
        }

        #[allow(clippy::should_implement_trait, reason = "methods are named for their keys")]
        impl $name {
            /// Starts with every optional key left out.
            $(#[doc = concat!("\n`", stringify!($need), "`:")] $(#[doc = $need_doc])+)*
            pub fn new($($need: impl Into<$need_type>),*) -> Self {
                Self { $($need: Some($need.into()),)* $($field: Default::default(),)* }
            }

            $(tables!(@setter $(#[doc = $field_doc])+ $field $shape $type);)*
        }

        tables!(@default $name $($need)*);

        impl $crate::keys::Keyed for $name {
            const NAME: &'static str = stringify!($name);
            const KEYS: &'static [&'static str] =
                &[$(tables!(@key $need $($need_key)?),)* $(tables!(@key $field $($key)?),)*];
            const REQUIRED: &'static [&'static str] = &[$(tables!(@key $need $($need_key)?),)*];

            fn blank() -> Self {
                Self { $($need: None,)* $($field: Default::default(),)* }
            }
        }

        impl $crate::definitions::like::Inherit for $name {
            fn inherit(&mut self, parent: &Self) {
                $(self.$need.inherit(&parent.$need);)*
                $(self.$field.inherit(&parent.$field);)*
            }

            fn size(&self) -> usize {
                1 $(+ self.$need.size())* $(+ self.$field.size())*
            }
        }

        impl<V> $crate::keys::Fields<V> for $name
        where
            $(V: $crate::keys::Visitor<Option<$need_type>>,)*
            $(V: $crate::keys::Visitor<tables!(@type $shape $type)>,)*
        {
            fn visit(&mut self, visitor: &mut V) {
                $(visitor.field(tables!(@key $need $($need_key)?), concat!($($need_doc),+), &mut self.$need);)*
                $(visitor.field(tables!(@key $field $($key)?), concat!($($field_doc),+), &mut self.$field);)*
            }
        }
    )*};
    (@key $field:ident) => { stringify!($field) };
    (@key $field:ident $key:literal) => { $key };
    (@type one $type:ty) => { Option<$type> };
    (@type list $type:ty) => { $crate::keys::Items<$type> };
    (@type map $type:ty) => { $crate::keys::Entries<$type> };
    (@default $name:ident) => {
        impl Default for $name {
            fn default() -> Self {
                Self::new()
            }
        }
    };
    (@default $name:ident $($need:ident)+) => {};
    (@setter $(#[$doc:meta])+ $field:ident one $type:ty) => {
        $(#[$doc])+
        pub fn $field(mut self, value: impl Into<$type>) -> Self {
            self.$field = Some(value.into());
            self
        }
    };
    (@setter $(#[$doc:meta])+ $field:ident list $type:ty) => {
        $(#[$doc])+
        ///
        /// Each call adds to the list.
        pub fn $field(mut self, items: impl IntoIterator<Item = impl Into<$type>>) -> Self {
            self.$field.list.extend(items.into_iter().map(Into::into));
            self.$field.is_given = true;
            self
        }
    };
    (@setter $(#[$doc:meta])+ $field:ident map $type:ty) => {
        $(#[$doc])+
        ///
        /// Each call adds one entry.
        pub fn $field(mut self, name: impl Into<String>, value: impl Into<$type>) -> Self {
            self.$field.0.push((name.into(), value.into()));
            self
        }
    };
}

pub(crate) use {keywords, tables};
