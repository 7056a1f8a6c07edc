//! Snapshots in the host's own serde format. They go in as their bytes, so that the version and the
//! checksum protect them there too.

use std::fmt;

use serde::de::{Error, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::ENTITY;
use super::{AttributeSnapshot, Snapshot};
use crate::envelope::{DecodeError, HEADER_BYTES};

macro_rules! as_bytes {
    ($($type:ty),*) => {$(
        impl Serialize for $type {
            fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                serializer.serialize_bytes(&self.to_bytes())
            }
        }

        impl<'de> Deserialize<'de> for $type {
            fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                deserializer.deserialize_byte_buf(Decode(Self::from_bytes))
            }
        }
    )*};
}

as_bytes!(Snapshot, AttributeSnapshot);

struct Decode<T>(fn(&[u8]) -> Result<T, DecodeError>);

impl<'de, T> Visitor<'de> for Decode<T> {
    type Value = T;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("the bytes of a snapshot")
    }

    fn visit_bytes<E: Error>(self, bytes: &[u8]) -> Result<T, E> {
        self.0(bytes).map_err(E::custom)
    }

    /// Text formats write bytes as a list of numbers.
    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<T, A::Error> {
        let mut bytes = Vec::new();
        while let Some(byte) = list.next_element()? {
            if bytes.len() == HEADER_BYTES + ENTITY.most_bytes as usize {
                return Err(Error::custom(DecodeError::Oversized));
            }
            bytes.push(byte);
        }
        self.visit_bytes(&bytes)
    }
}
