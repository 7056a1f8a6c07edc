//! What a save says of the world as a whole. It can be read without the rest.

use abilium_core::Time;
use serde::{Deserialize, Serialize};
use serde_bytes::Bytes;

use crate::envelope::{DecodeError, Envelope, expect, expect_end, put, take};

/// A whole save in one piece.
pub const WORLD: Envelope = Envelope { magic: *b"ABLW", oldest: 1, newest: 3, most_bytes: 1 << 40 };
/// From format 3 a header has a frame of its own, so that it can be checked alone.
const HEADER: Envelope = Envelope { magic: *b"ABLH", oldest: 3, ..WORLD };

pub const MOST_HOST_BYTES: usize = 1 << 16;
/// Far enough from the end of its range that a counter never wraps.
const HIGHEST_COUNT: u64 = 1 << 62;

/// The fields are part of the byte layout.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Header {
    /// The one in which it was read or made, and so is written. The envelope stores it.
    #[serde(skip)]
    pub format: u32,
    pub world: String,
    pub game_version: u32,
    /// The time that has passed in this world, over all its sessions.
    pub age: Time,
    pub steps: u64,
    pub drawn_ids: u64,
    pub seed: u64,
    /// From format 3.
    #[serde(skip)]
    pub host_data: Vec<u8>,
}

impl Header {
    pub(super) fn write(&self, out: &mut Vec<u8>) {
        if self.format < HEADER.oldest {
            return put(out, self);
        }
        HEADER.seal(self.format, out, |out| put(out, &(self, Bytes::new(&self.host_data))));
    }

    pub(super) fn read(body: &mut &[u8], format: u32) -> Result<Self, DecodeError> {
        let (header, host_data): (Self, &[u8]) = if format < HEADER.oldest {
            (take(body)?, &[])
        } else {
            let (own_format, mut fields) = HEADER.take(body)?;
            if own_format != format {
                return Err(DecodeError::Corrupt);
            }
            let read = take(&mut fields)?;
            expect_end(fields).map(|()| read)?
        };
        expect(header.age >= Time::ZERO && header.steps.max(header.drawn_ids) <= HIGHEST_COUNT)?;
        expect(host_data.len() <= MOST_HOST_BYTES)?;
        Ok(Self { format, host_data: host_data.to_vec(), ..header })
    }

    /// Reads it from the front of a save in one piece. Before format 3 the only checksum is that of
    /// the whole save, so all of it is needed.
    pub fn from_front(bytes: &[u8]) -> Result<Self, DecodeError> {
        let framed = WORLD.peek(bytes).filter(|(format, _)| *format >= HEADER.oldest);
        let (format, mut body) = framed.map_or_else(|| WORLD.open(bytes), Ok)?;
        Self::read(&mut body, format)
    }
}
