//! A notice as a flat struct.

use std::collections::VecDeque;
use std::ptr;

use abilium::Event;
use abilium::net::Notice;

use crate::event::{AbiliumEvent, EventDetails};
use crate::failure::Fallible;
use crate::pointers::OutList;
use crate::refusal::AbiliumRefusal;
use crate::types::*;

/// What a notice says: one of `ABILIUM_NOTICE_*`.
pub type AbiliumNoticeKind = u32;
/// The entity has come into sight. Add your own object for it now. Sets `id`.
pub const ABILIUM_NOTICE_APPEARED: AbiliumNoticeKind = 0;
/// The entity has gone, or gone out of sight, and its handle is stale. Sets `id`.
pub const ABILIUM_NOTICE_DISAPPEARED: AbiliumNoticeKind = 1;
/// A predicted event did happen. Sets `event` to the real one, whose numbers may differ.
pub const ABILIUM_NOTICE_CONFIRMED: AbiliumNoticeKind = 2;
/// A predicted event did not happen. Sets `event` to the one that was shown.
pub const ABILIUM_NOTICE_CANCELLED: AbiliumNoticeKind = 3;
/// The server has refused the entity's action. Sets `refusal`, and `ability` unless it was a cancel.
pub const ABILIUM_NOTICE_REFUSED: AbiliumNoticeKind = 4;

/// What a game has to know, besides events. The fields that its kind does not set are zero.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct AbiliumNotice {
    /// What it says.
    pub kind: AbiliumNoticeKind,
    /// Whom it is about.
    pub entity: AbiliumEntity,
    /// That entity's stable id, which is the server's.
    pub id: AbiliumStableId,
    /// The ability that was refused.
    pub ability: AbiliumId,
    /// The event.
    pub event: *const AbiliumEvent,
    /// Why it was refused. It has only its status, subject and effect.
    pub refusal: *const AbiliumRefusal,
}

/// Those that have yet to be taken, and what the last that were taken point at.
#[derive(Default)]
pub(crate) struct Notices {
    pub waiting: VecDeque<Notice>,
    events: Vec<AbiliumEvent>,
    details: EventDetails,
    refusals: Vec<AbiliumRefusal>,
}

// SAFETY: the pointers in `events` lead into the heap memory of `details`, which moves with them.
unsafe impl Send for Notices {}

impl Notices {
    pub fn export(&mut self, out: OutList<AbiliumNotice>) -> Fallible {
        let count = self.waiting.len().min(out.capacity());
        // Filled first, because pointers into a vector last only while it does not grow.
        let mut events: Vec<Event> = Vec::new();
        self.refusals.clear();
        for notice in self.waiting.range(..count) {
            match *notice {
                Notice::Confirmed(event) | Notice::Cancelled(event) => events.push(event),
                Notice::Refused { refusal, .. } => self.refusals.push(refusal.into()),
                _ => {}
            }
        }
        self.events.clear();
        self.events.extend(self.details.flatten(&events));
        let (mut events, mut refusals) = (self.events.iter(), self.refusals.iter());
        out.give(self.waiting.drain(..count).map(|notice| {
            let of = |kind, entity| AbiliumNotice {
                kind,
                entity: entity_bits(entity),
                ..Default::default()
            };
            let mut verdict = |kind, entity| AbiliumNotice {
                event: events.next().map_or(ptr::null(), ptr::from_ref),
                ..of(kind, entity)
            };
            match notice {
                Notice::Appeared { entity, id, .. } => {
                    AbiliumNotice { id: id.to_bits(), ..of(ABILIUM_NOTICE_APPEARED, entity) }
                }
                Notice::Disappeared { entity, id, .. } => {
                    AbiliumNotice { id: id.to_bits(), ..of(ABILIUM_NOTICE_DISAPPEARED, entity) }
                }
                Notice::Confirmed(event) => verdict(ABILIUM_NOTICE_CONFIRMED, event.entity),
                Notice::Cancelled(event) => verdict(ABILIUM_NOTICE_CANCELLED, event.entity),
                Notice::Refused { entity, ability, .. } => AbiliumNotice {
                    ability: id_bits(ability),
                    refusal: refusals.next().map_or(ptr::null(), ptr::from_ref),
                    ..of(ABILIUM_NOTICE_REFUSED, entity)
                },
                _ => AbiliumNotice { kind: u32::MAX, ..Default::default() },
            }
        }))
    }
}
