//! Snapshots as bytes, in each of the formats.

use super::{NameTable, Record};
use crate::envelope::{DecodeError, Envelope, expect_end, put, take};

/// The format of new snapshots.
pub const FORMAT: u32 = 4;

/// Holds a whole entity. An entity at every capacity, with names of the greatest length, takes
/// about half of the limit.
pub const ENTITY: Envelope =
    Envelope { magic: *b"ABLE", oldest: 1, newest: FORMAT, most_bytes: 64 << 20 };

/// Holds the bases alone.
pub const ATTRIBUTES: Envelope = Envelope { magic: *b"ABLA", oldest: 1, newest: 1, ..ENTITY };

/// A record with a table of its own.
#[derive(Clone, Debug, PartialEq)]
pub struct Contents {
    /// Which of the record's fields mean something.
    pub format: u32,
    pub names: NameTable,
    pub record: Record,
}

impl Contents {
    /// Leaves out whatever `format` cannot describe.
    pub fn to_bytes(&self) -> Vec<u8> {
        let (mut bytes, it) = (Vec::new(), &self.record);
        ENTITY.seal(self.format, &mut bytes, |out| {
            put(out, &self.names);
            if self.format >= FORMAT {
                return put(out, it);
            }
            put(out, &(&it.attributes, it.has_tags, &it.tags));
            put(out, &(it.has_abilities, &it.grants, &it.groups));
            if self.format >= 2 {
                put(out, &it.regeneration);
            }
            if self.format >= 3 {
                put(out, &(&it.instances, &it.modified));
            }
        });
        bytes
    }

    pub fn from_bytes(bytes: &[u8]) -> Result<Self, DecodeError> {
        let (format, mut body) = ENTITY.open(bytes)?;
        let names = take(&mut body)?;
        let record = if format == FORMAT { take(&mut body)? } else { take_old(format, &mut body)? };
        expect_end(body)?;
        Ok(Self { format, names, record })
    }

    pub fn attributes_to_bytes(&self) -> Vec<u8> {
        let (mut bytes, body) = (Vec::new(), (&self.names, &self.record.attributes));
        ATTRIBUTES.seal(ATTRIBUTES.newest, &mut bytes, |out| put(out, &body));
        bytes
    }

    pub fn attributes_from_bytes(bytes: &[u8]) -> Result<Self, DecodeError> {
        let (format, mut body) = ATTRIBUTES.open(bytes)?;
        let (names, attributes) = take(&mut body)?;
        expect_end(body)?;
        Ok(Self { format, names, record: Record { attributes, ..Record::default() } })
    }
}

fn take_old(format: u32, body: &mut &[u8]) -> Result<Record, DecodeError> {
    let mut it = Record::default();
    (it.attributes, it.has_tags, it.tags) = take(body)?;
    (it.has_abilities, it.grants, it.groups) = take(body)?;
    if format >= 2 {
        it.regeneration = take(body)?;
    }
    if format >= 3 {
        (it.instances, it.modified) = take(body)?;
    }
    Ok(it)
}
