//! Snapshots as bytes, in each of the formats.

use super::{FORMAT, NameTable, Record, Versioned};
use crate::envelope::{DecodeError, Envelope, expect_end, put, take};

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
        let mut bytes = Vec::new();
        ENTITY.seal(self.format, &mut bytes, |out| {
            put(out, &self.names);
            self.record.write(out, self.format);
        });
        bytes
    }

    pub fn from_bytes(bytes: &[u8]) -> Result<Self, DecodeError> {
        let (format, mut body) = ENTITY.open(bytes)?;
        let names = take(&mut body)?;
        let record = Record::read(&mut body, format)?;
        expect_end(body)?;
        Ok(Self { format, names, record })
    }

    pub fn attributes_to_bytes(&self) -> Vec<u8> {
        ATTRIBUTES.encode(ATTRIBUTES.newest, &(&self.names, &self.record.attributes), 0)
    }

    pub fn attributes_from_bytes(bytes: &[u8]) -> Result<Self, DecodeError> {
        let ((names, attributes), format) = ATTRIBUTES.decode(bytes)?;
        Ok(Self { format, names, record: Record { attributes, ..Record::default() } })
    }
}
