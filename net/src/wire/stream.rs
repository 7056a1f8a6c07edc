//! Messages that arrive once and in order, whatever happens to the packets.
//!
//! They are one run of bytes. A packet carries **pieces** of it, each with its offset.

use std::collections::{BTreeMap, VecDeque};
use std::ops::Range;

use super::{Decoded, expect, put, put_bytes, take, take_among, take_bytes};

/// The most bytes that can be on their way.
pub const WINDOW: usize = 16 << 20;
/// The most bytes of a piece's offset and length.
pub const PIECE_BYTES: usize = 13;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Message {
    /// The size of a packet, and the precision of positions if they are sent.
    Welcome,
    /// A round and its time, which the messages after it belong to.
    Round,
    /// An entity comes into sight: its id, the sight, and an entry with all its fields.
    Enter,
    /// An entry that is too large for a packet.
    Fields,
    /// The entity in a slot has gone out of sight.
    Leave,
    Event,
    /// An order was refused.
    Refused,
}

impl Message {
    const ALL: [Self; 7] = [
        Self::Welcome,
        Self::Round,
        Self::Enter,
        Self::Fields,
        Self::Leave,
        Self::Event,
        Self::Refused,
    ];
}

#[derive(Default)]
pub struct Sender {
    /// From the first byte that the other side has not read.
    kept: VecDeque<u8>,
    read: u64,
    /// The first byte that has never been sent.
    sent: u64,
    lost: VecDeque<Range<u64>>,
    scratch: Vec<u8>,
}

impl Sender {
    pub fn push(&mut self, message: Message, body: &[u8]) {
        self.scratch.clear();
        put(&mut self.scratch, message as u32);
        put_bytes(&mut self.scratch, body);
        self.kept.extend(&self.scratch);
    }

    pub fn len(&self) -> u64 {
        self.read + self.kept.len() as u64
    }

    pub fn read(&self) -> u64 {
        self.read
    }

    pub fn sent(&self) -> u64 {
        self.sent
    }

    /// How many bytes wait for a packet.
    pub fn backlog(&self) -> usize {
        let lost: u64 = self.lost.iter().map(|it| it.end - it.start).sum();
        (self.len() - self.sent + lost) as usize
    }

    pub fn overflows(&self) -> bool {
        self.kept.len() > WINDOW
    }

    /// `read` is no more than has been sent.
    pub fn acknowledge(&mut self, read: u64) {
        self.kept.drain(..read.saturating_sub(self.read) as usize);
        self.read = self.read.max(read);
        self.lost.retain_mut(|it| {
            it.start = it.start.max(read);
            !it.is_empty()
        });
    }

    pub fn lose(&mut self, piece: Range<u64>) {
        self.lost.extend(Some(piece.start.max(self.read)..piece.end).filter(|it| !it.is_empty()));
    }

    /// Writes the most pressing piece, of at most so many bytes.
    pub fn put_piece(&mut self, out: &mut Vec<u8>, most: usize) -> Option<Range<u64>> {
        let mut unsent = self.sent..self.len();
        let from = self.lost.front_mut().unwrap_or(&mut unsent);
        let piece = from.start..from.end.min(from.start + most as u64);
        from.start = piece.end;
        self.lost.pop_front_if(|it| it.is_empty());
        self.sent = unsent.start;
        if piece.is_empty() {
            return None;
        }
        put(out, (piece.start, piece.end - piece.start));
        out.extend(
            self.kept.range((piece.start - self.read) as usize..(piece.end - self.read) as usize),
        );
        Some(piece)
    }
}

#[derive(Default)]
pub struct Receiver {
    /// How many bytes have arrived with no gap.
    read: u64,
    /// The last of those, which are not yet a whole message.
    unfinished: Vec<u8>,
    /// Pieces beyond a gap.
    early: BTreeMap<u64, Box<[u8]>>,
    early_bytes: usize,
}

impl Receiver {
    pub fn read(&self) -> u64 {
        self.read
    }

    /// Reads the pieces that end a packet, and changes nothing.
    pub fn take_pieces<'b>(&self, bytes: &mut &'b [u8]) -> Decoded<Vec<(u64, &'b [u8])>> {
        let mut pieces = Vec::new();
        while !bytes.is_empty() {
            pieces.push((take(bytes)?, take_bytes(bytes)?));
        }
        expect(pieces.iter().all(|it| it.0 <= self.read + WINDOW as u64))?;
        Ok(pieces)
    }

    pub fn add(&mut self, offset: u64, piece: &[u8]) {
        if offset > self.read {
            if self.early.get(&offset).is_none_or(|it| it.len() < piece.len()) {
                self.early_bytes += piece.len();
                self.early_bytes -=
                    self.early.insert(offset, piece.into()).map_or(0, |it| it.len());
            }
            return;
        }
        self.append(offset, piece);
        while let Some(next) = self.early.first_entry().filter(|it| *it.key() <= self.read) {
            let (offset, piece) = next.remove_entry();
            self.early_bytes -= piece.len();
            self.append(offset, &piece);
        }
    }

    fn append(&mut self, offset: u64, piece: &[u8]) {
        let new = usize::try_from(self.read - offset)
            .ok()
            .and_then(|known| piece.get(known..))
            .unwrap_or_default();
        self.unfinished.extend_from_slice(new);
        self.read += new.len() as u64;
    }

    /// Hands over each message that is whole.
    pub fn drain(&mut self, mut visit: impl FnMut(Message, &[u8]) -> Decoded) -> Decoded {
        let mut rest = &self.unfinished[..];
        while !rest.is_empty() {
            let mut bytes = rest;
            let message = take_among(&mut bytes, &Message::ALL)?;
            let Ok(body) = take_bytes(&mut bytes) else { break };
            visit(message, body)?;
            rest = bytes;
        }
        self.unfinished.drain(..self.unfinished.len() - rest.len());
        expect(self.unfinished.len() + self.early_bytes <= 4 * WINDOW)
    }
}
