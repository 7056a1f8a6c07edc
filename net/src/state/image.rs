//! The bytes that a server keeps of an entity for all the clients with one sight of it.

use abilium_core::InstanceId;
use smallvec::SmallVec;

use crate::wire::entry::{self, Form};

/// A call of `send`, counted from 1.
pub type Round = u64;

/// An image as it is being written, field by field.
#[derive(Default)]
pub struct Draft {
    bytes: Vec<u8>,
    ends: Vec<u32>,
}

impl Draft {
    pub fn clear(&mut self) {
        self.bytes.clear();
        self.ends.clear();
    }

    /// Writes the field at `position`. Any that it passes over are empty.
    #[inline(always)]
    pub fn field(&mut self, position: usize, write: impl FnOnce(&mut Vec<u8>)) {
        debug_assert!(position >= self.ends.len());
        self.ends.resize(position, self.bytes.len() as u32);
        write(&mut self.bytes);
        self.ends.push(self.bytes.len() as u32);
    }
}

/// An instance as clients know it. Its serial is not the runtime's, whose gaps would show the secret ones.
#[derive(Clone, Copy)]
pub struct Listed {
    id: u32,
    pub serial: u32,
    /// Which of the instances' fields it has.
    pub place: u32,
}

#[derive(Default)]
pub struct Image {
    /// The last round in which any field changed.
    pub changed: Round,
    /// Where each field ends, and when it last changed.
    fields: SmallVec<[(u32, Round); 8]>,
    bytes: SmallVec<[u8; 48]>,
    /// Oldest first.
    instances: SmallVec<[Listed; 3]>,
    /// Those that went at the last listing, which that round's events name.
    gone: Vec<Listed>,
    last_serial: u32,
}

impl Image {
    #[inline]
    fn field(&self, position: usize) -> &[u8] {
        let end = |position: usize| self.fields.get(position).map(|it| it.0 as usize);
        let start = if position == 0 { Some(0) } else { end(position - 1) };
        start.zip(end(position)).map_or(&[], |(start, end)| &self.bytes[start..end])
    }

    /// Whether a field holds these bytes.
    pub fn has(&self, position: usize, bytes: &[u8]) -> bool {
        self.field(position) == bytes
    }

    /// Takes over a draft's fields, and returns whether any differs.
    #[inline]
    pub fn absorb(&mut self, draft: &mut Draft, round: Round) -> bool {
        // A field that has gone stays as an empty one, so that clients hear of it.
        draft.ends.resize(draft.ends.len().max(self.fields.len()), draft.bytes.len() as u32);
        self.fields.resize(draft.ends.len(), (self.bytes.len() as u32, 0));
        let (mut old, mut new, mut differs) = (0, 0, false);
        for ((end, changed), &new_end) in self.fields.iter_mut().zip(&draft.ends) {
            let (was, is) = (&self.bytes[old..*end as usize], &draft.bytes[new..new_end as usize]);
            // They are too short for a call of `memcmp` to pay.
            if was.len() != is.len() || was.iter().zip(is).any(|(a, b)| a != b) {
                (*changed, differs) = (round, true);
            }
            (old, new, *end) = (*end as usize, new_end as usize, new_end);
        }
        if differs {
            self.bytes.clear();
            self.bytes.extend_from_slice(&draft.bytes);
            self.changed = round;
        }
        differs
    }

    /// Writes the fields that have changed after a round, or with `None` all that are there.
    #[inline]
    pub fn put_since(&self, out: &mut Vec<u8>, since: Option<Round>) -> Form {
        let mut start = 0;
        let wanted = self.fields.iter().enumerate().filter_map(|(position, &(end, changed))| {
            let bytes = &self.bytes[std::mem::replace(&mut start, end as usize)..end as usize];
            since.map_or(!bytes.is_empty(), |since| changed > since).then_some((position, bytes))
        });
        entry::put_body(out, wanted)
    }

    /// Follows the instances that show, which are given oldest first. Returns the position of each
    /// among those, with how it is listed, in the order of their places.
    #[inline]
    pub fn list(
        &mut self,
        ids: impl Iterator<Item = InstanceId>,
    ) -> SmallVec<[(usize, Listed); 4]> {
        let before = std::mem::take(&mut self.instances);
        let (mut rest, mut kept) = (&before[..], 0);
        self.gone.clear();
        for id in ids.map(|it| it.to_bits() as u32) {
            // Serials rise with age, so all that follow a new one are new.
            let found = rest.iter().position(|it| it.id == id);
            let (passed, after) = rest.split_at(found.unwrap_or(rest.len()));
            self.gone.extend(passed);
            self.instances.push(after.first().copied().unwrap_or(Listed {
                id,
                serial: 0,
                place: 0,
            }));
            (rest, kept) =
                (after.get(1..).unwrap_or_default(), kept + usize::from(found.is_some()));
        }
        self.gone.extend(rest);
        if kept < self.instances.len() {
            self.place_from(kept);
        }
        let mut listed: SmallVec<[_; 4]> = self.instances.iter().copied().enumerate().collect();
        listed.sort_unstable_by_key(|it| it.1.place);
        listed
    }

    fn place_from(&mut self, first: usize) {
        let (old, new) = self.instances.split_at_mut(first);
        let mut taken: SmallVec<[u32; 8]> = old.iter().map(|it| it.place).collect();
        taken.sort_unstable();
        let free = (0..).filter(|place| taken.binary_search(place).is_err());
        for (instance, place) in new.iter_mut().zip(free) {
            self.last_serial = self.last_serial.saturating_add(1);
            (instance.serial, instance.place) = (self.last_serial, place);
        }
    }

    /// The id that clients have for an instance; 0 for one that came and went between two rounds.
    pub fn public_id(&self, id: InstanceId) -> InstanceId {
        let found =
            self.instances.iter().chain(&self.gone).find(|it| u64::from(it.id) == id.to_bits());
        InstanceId::from_bits(found.map_or(0, |it| it.serial.into()))
    }
}
