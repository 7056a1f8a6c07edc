//! A refusal as a flat struct.

use std::ffi::c_char;

use abilium::{About, Id, Refusal, Subject, Time};

use crate::failure::{Failure, Fallible, call, code_of, last_refusal};
use crate::pointers::{Out, text};
use crate::status::*;
use crate::strings::{PERMANENT, permanent_reason};
use crate::types::{AbiliumId, AbiliumTime, id_bits, optional_id};

/// The party at fault: one of `ABILIUM_SUBJECT_*`.
pub type AbiliumSubject = u32;
/// Neither party.
pub const ABILIUM_SUBJECT_NONE: AbiliumSubject = 0;
/// The one who acts.
pub const ABILIUM_SUBJECT_SOURCE: AbiliumSubject = 1;
/// The one who is acted on.
pub const ABILIUM_SUBJECT_TARGET: AbiliumSubject = 2;

/// Why the rules changed nothing, with what a UI or an AI needs to explain it.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct AbiliumRefusal {
    /// The reason: a positive status.
    pub status: AbiliumStatus,
    /// The party at fault.
    pub subject: AbiliumSubject,
    /// The position of the failing entry in its authored list, or -1.
    pub index: i64,
    /// The effect that was refused, or 0.
    pub effect: AbiliumId,
    /// The attribute, tag, group, parameter, ability or extension involved, or 0.
    pub about: AbiliumId,
    /// The value found, such as a distance or the mana in hand, or NaN.
    pub observed: f64,
    /// The value needed, such as a range or a cost, or NaN.
    pub required: f64,
    /// How long until the cooldown or the next charge is ready, or 0.
    pub remaining: AbiliumTime,
    /// A callback's own reason or some other detail, or null. It is never freed.
    pub reason: *const c_char,
}

// SAFETY: `reason` points at a string that is never changed or freed.
unsafe impl Send for AbiliumRefusal {}
// SAFETY: as above.
unsafe impl Sync for AbiliumRefusal {}

impl From<Refusal> for AbiliumRefusal {
    fn from(refusal: Refusal) -> Self {
        Self {
            status: refusal.code as AbiliumStatus,
            subject: match refusal.subject {
                Some(Subject::Source) => ABILIUM_SUBJECT_SOURCE,
                Some(Subject::Target) => ABILIUM_SUBJECT_TARGET,
                _ => ABILIUM_SUBJECT_NONE,
            },
            index: refusal.index.map_or(-1, |index| index as i64),
            effect: id_bits(refusal.effect),
            about: match refusal.about {
                Some(About::Attribute(id)) => id.to_bits(),
                Some(About::Tag(id)) => id.to_bits(),
                Some(About::Group(id)) => id.to_bits(),
                Some(About::Parameter(id)) => id.to_bits(),
                Some(About::Ability(id)) => id.to_bits(),
                Some(About::Extension(id)) => id.to_bits(),
                _ => 0,
            },
            observed: refusal.observed.unwrap_or(f64::NAN),
            required: refusal.required.unwrap_or(f64::NAN),
            remaining: refusal.remaining.map_or(0, Time::ticks),
            reason: PERMANENT.keep_or_null(refusal.reason),
        }
    }
}

impl AbiliumRefusal {
    pub(crate) unsafe fn decode(&self) -> Fallible<Refusal> {
        let code = code_of(self.status);
        let code =
            code.ok_or_else(|| Failure::invalid(format!("{} is no refusal", self.status)))?;
        let (mut refusal, about) = (Refusal::from(code), self.about);
        refusal.subject = match self.subject {
            ABILIUM_SUBJECT_SOURCE => Some(Subject::Source),
            ABILIUM_SUBJECT_TARGET => Some(Subject::Target),
            _ => None,
        };
        refusal.index = self.index.try_into().ok();
        refusal.effect = optional_id(self.effect)?;
        refusal.about = (Id::from_bits(about).map(About::Attribute))
            .or(Id::from_bits(about).map(About::Tag))
            .or(Id::from_bits(about).map(About::Group))
            .or(Id::from_bits(about).map(About::Parameter))
            .or(Id::from_bits(about).map(About::Ability))
            .or(Id::from_bits(about).map(About::Extension));
        refusal.observed = Some(self.observed).filter(|value| !value.is_nan());
        refusal.required = Some(self.required).filter(|value| !value.is_nan());
        refusal.remaining = (self.remaining != 0).then(|| Time::from_ticks(self.remaining));
        if !self.reason.is_null() {
            refusal.reason = Some(permanent_reason(text(self.reason, "reason")?));
        }
        Ok(refusal)
    }
}

/// The details of this thread's last failure. If its status was not positive, this returns
/// `ABILIUM_NOT_FOUND` and leaves its message in place.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn abilium_last_refusal(
    out: *mut AbiliumRefusal,
    size: usize,
) -> AbiliumStatus {
    let Some(refusal) = last_refusal() else { return ABILIUM_NOT_FOUND };
    call(|| Out::sized(out, size, "out")?.give(refusal.into()))
}
