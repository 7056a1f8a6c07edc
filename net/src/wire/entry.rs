//! An entry: some fields of one entity.
//!
//! Its head has two bits that say what follows, and above them its slot, counted from the last entry's.
//! Health comes first, and needs no length. A zero ends a list of entries.

use super::{Decoded, expect, found, put, take, take_number};

/// The number by which one client knows an entity.
pub type Slot = u32;

/// The field that holds health alone.
pub const HEALTH: usize = 0;
const HAS_HEALTH: u64 = 1;
const HAS_OTHERS: u64 = 2;
/// The most bytes of a head.
pub const HEAD_BYTES: usize = 5;

/// The bits of an entry's head that say what its body holds.
#[derive(Clone, Copy, Default)]
pub struct Form(u64);

/// Writes the body of an entry. `fields` rise by position, and an empty one has gone.
#[inline]
pub fn put_body<'f>(out: &mut Vec<u8>, fields: impl Iterator<Item = (usize, &'f [u8])>) -> Form {
    let (mut fields, mut form, mut next) = (fields.peekable(), 0, HEALTH + 1);
    if let Some((_, health)) = fields.next_if(|it| it.0 == HEALTH) {
        out.extend_from_slice(health);
        form |= HAS_HEALTH;
    }
    while let Some((position, bytes)) = fields.next() {
        put(out, ((position - next) << 1 | usize::from(fields.peek().is_some()), bytes.len()));
        out.extend_from_slice(bytes);
        (form, next) = (form | HAS_OTHERS, position + 1);
    }
    Form(form)
}

#[inline]
pub fn put_head(out: &mut Vec<u8>, gap: Slot, form: Form) {
    debug_assert_ne!(form.0, 0, "it would end the list");
    put(out, u64::from(gap) << 2 | form.0);
}

/// An entry that has been found to be well formed.
#[derive(Clone, Copy)]
pub struct Entry<'b> {
    pub slot: Slot,
    form: Form,
    body: &'b [u8],
}

impl<'b> Entry<'b> {
    /// `None` at the end of a list. Its slot is counted from `first`.
    pub fn take(bytes: &mut &'b [u8], first: Slot) -> Decoded<Option<Self>> {
        let head: u64 = take(bytes)?;
        if head & 3 == 0 {
            return expect(head == 0).map(|()| None);
        }
        let slot = Slot::try_from(head >> 2).ok().and_then(|gap| gap.checked_add(first));
        let (form, body) = (Form(head & 3), *bytes);
        take_body(bytes, form, |_, _| {})?;
        Ok(Some(Self { slot: found(slot.filter(|it| *it < Slot::MAX))?, form, body }))
    }

    pub fn take_list(bytes: &mut &'b [u8], list: &mut Vec<Self>) -> Decoded {
        let mut first = 0;
        while let Some(entry) = Self::take(bytes, first)? {
            first = entry.slot + 1;
            list.push(entry);
        }
        Ok(())
    }

    pub fn for_each_field(mut self, visit: impl FnMut(usize, &[u8])) {
        take_body(&mut self.body, self.form, visit).expect("it has been read once");
    }
}

fn take_body(bytes: &mut &[u8], form: Form, mut visit: impl FnMut(usize, &[u8])) -> Decoded {
    if form.0 & HAS_HEALTH != 0 {
        let start = *bytes;
        take_number(bytes)?;
        visit(HEALTH, &start[..start.len() - bytes.len()]);
    }
    let (mut has_more, mut next) = (form.0 & HAS_OTHERS != 0, HEALTH + 1);
    while has_more {
        let (step, len): (usize, usize) = take(bytes)?;
        let position = next + (step >> 1);
        expect(position <= u16::MAX.into())?;
        visit(position, found(bytes.split_off(..len))?);
        (has_more, next) = (step & 1 != 0, position + 1);
    }
    Ok(())
}
