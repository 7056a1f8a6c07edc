//! Writing and reading structs whose fields came with different formats. The bytes are postcard's.

use serde::Serialize;
use serde::de::DeserializeOwned;
use smallvec::SmallVec;

use crate::envelope::{DecodeError, expect, put, take};

type Decoded<T = ()> = Result<T, DecodeError>;

/// A value whose bytes may depend on the format.
pub trait Versioned: Sized {
    /// Leaves out whatever `format` cannot describe.
    fn write(&self, out: &mut Vec<u8>, format: u32);

    fn read(body: &mut &[u8], format: u32) -> Decoded<Self>;

    /// As [`read`](Self::read), into this value's buffers.
    #[inline(always)]
    fn reread(&mut self, body: &mut &[u8], format: u32) -> Decoded {
        Self::read(body, format).map(|value| *self = value)
    }
}

/// A value whose bytes are the same in every format.
pub(super) trait Fixed: Serialize + DeserializeOwned {}

impl<A: Fixed, B: Fixed> Fixed for (A, B) {}

impl<T: Fixed> Versioned for T {
    #[inline(always)]
    fn write(&self, out: &mut Vec<u8>, _: u32) {
        put(out, self);
    }

    #[inline(always)]
    fn read(body: &mut &[u8], _: u32) -> Decoded<Self> {
        take(body)
    }
}

impl<T: Versioned> Versioned for Option<T> {
    #[inline(always)]
    fn write(&self, out: &mut Vec<u8>, format: u32) {
        put(out, &self.is_some());
        self.iter().for_each(|value| value.write(out, format));
    }

    #[inline(always)]
    fn read(body: &mut &[u8], format: u32) -> Decoded<Self> {
        if take(body)? { T::read(body, format).map(Some) } else { Ok(None) }
    }
}

macro_rules! lists {
    ($([$($parameters:tt)*] $list:ty),*) => {$(
        impl<T: Versioned, $($parameters)*> Versioned for $list {
            #[inline]
            fn write(&self, out: &mut Vec<u8>, format: u32) {
                put(out, &self.len());
                self.iter().for_each(|entry| entry.write(out, format));
            }

            #[inline]
            fn read(body: &mut &[u8], format: u32) -> Decoded<Self> {
                let mut list = Self::new();
                list.reread(body, format).map(|()| list)
            }

            #[inline]
            fn reread(&mut self, body: &mut &[u8], format: u32) -> Decoded {
                self.clear();
                let len: usize = take(body)?;
                expect(len <= body.len())?;
                (0..len).try_for_each(|_| T::read(body, format).map(|entry| self.push(entry)))
            }
        }
    )*};
}

lists!([] Vec<T>, [const N: usize] SmallVec<[T; N]>);

/// Declares structs in which each field follows the number of the format that introduced it. In an
/// earlier format it is not written, and reads as its default.
macro_rules! versioned {
    ($($(#[$about:meta])* pub struct $name:ident {
        $($(#[$doc:meta])* $since:literal => $field:ident: $type:ty,)*
    })*) => {$(
        $(#[$about])*
        pub struct $name {
            $($(#[$doc])* pub $field: $type,)*
        }

        const _: () = {
            $(assert!($since <= FORMAT, "a new field needs a new `FORMAT`");)*
        };

        impl Versioned for $name {
            #[inline]
            fn write(&self, out: &mut Vec<u8>, format: u32) {
                $(if format >= $since {
                    self.$field.write(out, format);
                })*
            }

            #[inline]
            fn read(body: &mut &[u8], format: u32) -> Result<Self, DecodeError> {
                Ok(Self {$(
                    $field: if format >= $since { Versioned::read(body, format)? } else { Default::default() },
                )*})
            }

            fn reread(&mut self, body: &mut &[u8], format: u32) -> Result<(), DecodeError> {
                $(if format >= $since {
                    self.$field.reread(body, format)?;
                } else {
                    self.$field = Default::default();
                })*
                Ok(())
            }
        }
    )*};
}

pub(super) use versioned;
