//! Writing and reading structs whose fields came with different formats. The bytes are postcard's.

use abilium_core::Time;
use serde::Serialize;
use serde::de::DeserializeOwned;
use smallvec::SmallVec;

use super::names::Name;
use crate::envelope::DecodeError::{self, Malformed};
use crate::envelope::{expect, put, take};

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

/// Most of a record is numbers, which are quicker without serde. A test holds them to its bytes.
impl Versioned for u64 {
    #[inline(always)]
    fn write(&self, out: &mut Vec<u8>, _: u32) {
        let mut rest = *self;
        while rest >= 0x80 {
            out.push(rest as u8 | 0x80);
            rest >>= 7;
        }
        out.push(rest as u8);
    }

    #[inline(always)]
    fn read(body: &mut &[u8], _: u32) -> Decoded<Self> {
        let (mut number, mut shift) = (0, 0);
        loop {
            let byte = *body.split_off_first().ok_or(Malformed)?;
            expect(shift < 63 || byte <= 1)?;
            (number, shift) = (number | u64::from(byte & 0x7f) << shift, shift + 7);
            if byte < 0x80 {
                return Ok(number);
            }
        }
    }
}

impl Versioned for f64 {
    #[inline(always)]
    fn write(&self, out: &mut Vec<u8>, _: u32) {
        out.extend_from_slice(&self.to_le_bytes());
    }

    #[inline(always)]
    fn read(body: &mut &[u8], _: u32) -> Decoded<Self> {
        let bytes;
        (bytes, *body) = body.split_first_chunk().ok_or(Malformed)?;
        Ok(Self::from_le_bytes(*bytes))
    }
}

/// Types that are stored as a `u64`, each with the way there and the way back.
macro_rules! numbers {
    ($it:ident; $($type:ty => $there:expr, $back:expr;)*) => {$(
        impl Versioned for $type {
            #[inline(always)]
            fn write(&self, out: &mut Vec<u8>, format: u32) {
                let $it = *self;
                u64::write(&$there, out, format);
            }

            #[inline(always)]
            fn read(body: &mut &[u8], format: u32) -> Decoded<Self> {
                let $it = u64::read(body, format)?;
                $back.ok_or(Malformed)
            }
        }
    )*};
}

numbers! {
    it;
    bool => it.into(), (it <= 1).then_some(it == 1);
    u32 => it.into(), it.try_into().ok();
    usize => (it as u64), it.try_into().ok();
    Name => it.0.into(), it.try_into().ok().map(Name);
    Time => ((it.ticks() << 1 ^ it.ticks() >> 63) as u64),
        Some(Time::from_ticks((it >> 1) as i64 ^ -((it & 1) as i64)));
}

impl<A: Versioned, B: Versioned> Versioned for (A, B) {
    #[inline(always)]
    fn write(&self, out: &mut Vec<u8>, format: u32) {
        self.0.write(out, format);
        self.1.write(out, format);
    }

    #[inline(always)]
    fn read(body: &mut &[u8], format: u32) -> Decoded<Self> {
        Ok((A::read(body, format)?, B::read(body, format)?))
    }
}

impl<T: Versioned> Versioned for Option<T> {
    #[inline(always)]
    fn write(&self, out: &mut Vec<u8>, format: u32) {
        self.is_some().write(out, format);
        self.iter().for_each(|value| value.write(out, format));
    }

    #[inline(always)]
    fn read(body: &mut &[u8], format: u32) -> Decoded<Self> {
        if bool::read(body, format)? { T::read(body, format).map(Some) } else { Ok(None) }
    }
}

macro_rules! lists {
    ($([$($parameters:tt)*] $list:ty),*) => {$(
        impl<T: Versioned, $($parameters)*> Versioned for $list {
            #[inline]
            fn write(&self, out: &mut Vec<u8>, format: u32) {
                self.len().write(out, format);
                self.iter().for_each(|entry| entry.write(out, format));
            }

            #[inline]
            fn read(body: &mut &[u8], format: u32) -> Decoded<Self> {
                let mut list = Self::new();
                list.reread(body, format).map(|()| list)
            }

            #[inline]
            fn reread(&mut self, body: &mut &[u8], format: u32) -> Decoded {
                let len = usize::read(body, format)?;
                expect(len <= body.len())?;
                self.truncate(len);
                for entry in self.iter_mut() {
                    entry.reread(body, format)?;
                }
                for _ in self.len()..len {
                    self.push(T::read(body, format)?);
                }
                Ok(())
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

            #[inline]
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_have_postcards_bytes() {
        let edges = (0..64).flat_map(|bit| [1 << bit, (1 << bit) - 1, u64::MAX << bit]);
        for number in edges {
            let value = ((number, number as u32), (Time::from_ticks(number as i64), number as f64));
            let (mut ours, mut postcards) = (Vec::new(), Vec::new());
            value.write(&mut ours, 1);
            put(&mut postcards, &value);
            assert_eq!(ours, postcards);
            assert_eq!(Versioned::read(&mut &ours[..], 1), Ok(value));
        }
    }

    #[test]
    fn a_number_that_is_cut_short_or_too_large_is_malformed() {
        for bytes in [&[0xff; 9][..], &[0xff; 11], &[[0xff; 9].as_slice(), &[2]].concat()] {
            assert_eq!(u64::read(&mut &bytes[..], 1), Err(Malformed));
        }
        assert_eq!(u32::read(&mut &[0xff, 0xff, 0xff, 0xff, 0x10][..], 1), Err(Malformed));
        assert_eq!(bool::read(&mut &[2][..], 1), Err(Malformed));
    }

    const FORMAT: u32 = 2;

    versioned! {
        #[derive(Debug, PartialEq)]
        pub struct Grown {
            1 => first: u32,
            2 => later: Option<Time>,
            1 => last: bool,
        }
    }

    #[test]
    fn a_later_field_leaves_an_earlier_format_as_it_was() {
        let grown = |later| vec![Grown { first: 7, later, last: true }];
        let (mut list, mut bytes) = (grown(Some(Time::ZERO)), Vec::new());
        list.write(&mut bytes, 1);
        assert_eq!(bytes, [1, 7, 1]);
        assert_eq!(Vec::read(&mut &bytes[..], 1), Ok(grown(None)));
        list.reread(&mut &bytes[..], 1).unwrap();
        assert_eq!(list, grown(None));
    }
}
