use std::fmt;
use std::hash::Hash;
use std::marker::PhantomData;

/// The id of a definition. A catalog turns names into ids and back.
///
/// An id is valid for every catalog that declares the same names; any other refuses it. A runtime that has
/// been patched also takes the ids of its earlier catalogs.
///
/// It is sealed: only the id types of this library implement it.
pub trait Id: Copy + Eq + Ord + Hash + fmt::Debug + sealed::Sealed {
    /// What this type of id names.
    const KIND: Kind;

    /// The position among the catalog's definitions of this kind, for the host's own tables.
    fn index(self) -> usize;

    /// The id as a number that is never 0, for scripts and foreign code. Save the name instead.
    #[inline]
    fn to_bits(self) -> u64 {
        u64::from(self.stamp()) << 32 | (Self::KIND as u64 + 1) << 16 | self.index() as u64
    }

    /// The id that [`to_bits`](Self::to_bits) gave, or `None` if that was of another kind.
    #[inline]
    fn from_bits(bits: u64) -> Option<Self> {
        let id = Self::from_parts(bits as u16, (bits >> 32) as u32);
        (id.to_bits() == bits).then_some(id)
    }

    #[doc(hidden)]
    fn stamp(self) -> u32;

    #[doc(hidden)]
    fn from_parts(index: u16, stamp: u32) -> Self;
}

mod sealed {
    pub trait Sealed {}
}

macro_rules! ids {
    ($($id:ident $kind:ident $noun:literal,)*) => {
        /// A kind of definition.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[non_exhaustive]
        pub enum Kind {
            $(#[doc = concat!("The ", $noun, " kind.")] $kind,)*
        }

        impl Kind {
            #[doc(hidden)]
            pub const ALL: &[Self] = &[$(Self::$kind),*];
            pub(crate) const COUNT: usize = [$(Self::$kind),*].len();
        }

        impl fmt::Display for Kind {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.pad(match self {
                    $(Self::$kind => $noun,)*
                })
            }
        }

        $(
            #[doc = concat!("Names one ", $noun, " of a catalog.")]
            #[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
            pub struct $id {
                index: u16,
                stamp: u32,
            }

            impl sealed::Sealed for $id {}

            impl Id for $id {
                const KIND: Kind = Kind::$kind;

                #[inline]
                fn index(self) -> usize {
                    self.index.into()
                }

                #[inline]
                fn stamp(self) -> u32 {
                    self.stamp
                }

                #[inline]
                fn from_parts(index: u16, stamp: u32) -> Self {
                    Self { index, stamp }
                }
            }

            impl fmt::Debug for $id {
                fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                    write!(f, "{} #{}", $noun, self.index)
                }
            }
        )*
    };
}

ids! {
    AttributeId Attribute "attribute",
    TagId Tag "tag",
    CurveId Curve "curve",
    DamageTypeId DamageType "damage type",
    EffectId Effect "effect",
    AbilityId Ability "ability",
    GroupId Group "cooldown group",
    TemplateId Template "template",
    ParameterId Parameter "parameter",
    ProfileId Profile "state profile",
    ExtensionId Extension "extension",
}

/// An id, or none, in two bytes: without the stamp of its catalog.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Short<I>(u16, PhantomData<I>);

impl<I: Id> Short<I> {
    pub const NONE: Self = Self::from_bits(u16::MAX);

    #[inline(always)]
    pub fn of(id: I) -> Self {
        Self::from_bits(id.index() as u16)
    }

    #[inline(always)]
    pub const fn from_bits(bits: u16) -> Self {
        Self(bits, PhantomData)
    }

    #[inline(always)]
    pub const fn to_bits(self) -> u16 {
        self.0
    }

    /// The id in the catalog with this stamp.
    #[inline(always)]
    pub fn get(self, stamp: u32) -> Option<I> {
        (self != Self::NONE).then(|| I::from_parts(self.0, stamp))
    }
}

impl<I: Id> From<Option<I>> for Short<I> {
    #[inline(always)]
    fn from(id: Option<I>) -> Self {
        id.map_or(Self::NONE, Self::of)
    }
}

/// A hash of a name that ignores ASCII case. It is stored in saves, so it must never change.
pub fn name_key(name: &str) -> u64 {
    xxhash_rust::xxh3::xxh3_64(name.to_ascii_lowercase().as_bytes())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn bits_keep_the_kind_apart() {
        let id = AttributeId::from_parts(0, 0);
        assert_eq!(AttributeId::from_bits(id.to_bits()), Some(id));
        assert_eq!(TagId::from_bits(id.to_bits()), None);
        assert_eq!(AttributeId::from_bits(0), None);
        let last = ExtensionId::from_parts(u16::MAX, u32::MAX);
        assert_eq!(ExtensionId::from_bits(last.to_bits()), Some(last));
    }
}
