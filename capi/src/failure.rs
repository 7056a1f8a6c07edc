//! How a call fails: a status for the caller, and the details for its thread to ask about.

use std::cell::RefCell;
use std::ffi::{CString, c_char};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Weak};

use abilium::{About, Code, Id, Refusal, Subject, Time};

use crate::catalog::Content;
use crate::pointers::{Out, OutColumn, text};
use crate::status::*;
use crate::strings::{PERMANENT, c_string, permanent_reason};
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

fn code_of(status: AbiliumStatus) -> Option<Code> {
    Code::ALL.iter().copied().find(|code| *code as AbiliumStatus == status)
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

pub(crate) type Fallible<T = ()> = Result<T, Failure>;

pub(crate) enum Failure {
    /// Refusals are everyday, so they are put into words, with the content's names, only on demand.
    Refused(Refusal, Weak<Content>),
    Error(AbiliumStatus, String),
}

impl Failure {
    #[cold]
    pub fn new(status: AbiliumStatus, message: impl ToString) -> Self {
        Self::Error(status, message.to_string())
    }

    pub fn invalid(message: impl ToString) -> Self {
        Self::new(ABILIUM_INVALID_ARGUMENT, message)
    }

    pub fn unknown(noun: &str, number: u32) -> Self {
        Self::invalid(format!("{number} is no {noun}"))
    }

    pub fn not_found(message: impl ToString) -> Self {
        Self::new(ABILIUM_NOT_FOUND, message)
    }

    pub fn named_by(self, content: &Arc<Content>) -> Self {
        match self {
            Self::Refused(refusal, _) => Self::Refused(refusal, Arc::downgrade(content)),
            error => error,
        }
    }

    fn status(&self) -> AbiliumStatus {
        match self {
            Self::Refused(refusal, _) => refusal.code as AbiliumStatus,
            Self::Error(status, _) => *status,
        }
    }

    fn message(&self) -> CString {
        match self {
            Self::Refused(refusal, content) => c_string(&match content.upgrade() {
                Some(content) => content.catalog.describe(refusal),
                None => refusal.to_string(),
            }),
            Self::Error(_, message) => c_string(message),
        }
    }
}

impl From<Refusal> for Failure {
    fn from(refusal: Refusal) -> Self {
        Self::Refused(refusal, Weak::new())
    }
}

impl From<Code> for Failure {
    fn from(code: Code) -> Self {
        Refusal::from(code).into()
    }
}

thread_local! {
    /// Reached only by `try_with`, because C++ destructors may call in after it has gone.
    static LAST: RefCell<Option<(Failure, Option<CString>)>> = const { RefCell::new(None) };
}

/// Runs the body of an exported function.
pub(crate) fn call(body: impl FnOnce() -> Fallible) -> AbiliumStatus {
    let failure = match catch_unwind(AssertUnwindSafe(body)) {
        Ok(Ok(())) => return ABILIUM_OK,
        Ok(Err(failure)) => failure,
        Err(panic) => {
            let text = panic.downcast_ref::<String>().map(String::as_str);
            let text = text.or(panic.downcast_ref::<&str>().copied()).unwrap_or("no message");
            Failure::new(ABILIUM_PANICKED, format!("a bug in Abilium: {text}"))
        }
    };
    let status = failure.status();
    _ = LAST.try_with(|last| last.replace(Some((failure, None))));
    status
}

/// Runs every item of a batch, writes each status if they are wanted, and returns the first failure.
pub(crate) unsafe fn each(
    statuses: *mut AbiliumStatus,
    outcomes: impl ExactSizeIterator<Item = Fallible>,
) -> Fallible {
    let (statuses, mut first) = (OutColumn::optional(statuses, outcomes.len()), Ok(()));
    for (index, outcome) in outcomes.enumerate() {
        statuses.put(index, outcome.as_ref().map_or_else(Failure::status, |()| ABILIUM_OK));
        if outcome.is_err() && first.is_ok() {
            first = outcome;
        }
    }
    first
}

/// A status's name, such as "on_cooldown", or "unknown". It is never freed.
#[unsafe(no_mangle)]
pub extern "C" fn abilium_status_name(status: AbiliumStatus) -> *const c_char {
    let name = match status {
        ABILIUM_OK => Some("ok"),
        ..0 => ERROR_NAMES.get(status.unsigned_abs() as usize - 1).copied(),
        _ => code_of(status).map(Code::name),
    };
    PERMANENT.keep(name.unwrap_or("unknown"))
}

/// This thread's last refusal or error in words, or "". It is valid until this thread's next one.
#[unsafe(no_mangle)]
pub extern "C" fn abilium_last_error() -> *const c_char {
    let describe = |last: &RefCell<Option<(Failure, Option<CString>)>>| {
        let mut last = last.borrow_mut();
        let (failure, message) = last.as_mut()?;
        Some(message.get_or_insert_with(|| failure.message()).as_ptr())
    };
    catch_unwind(|| LAST.try_with(describe).ok()?).ok().flatten().unwrap_or(c"".as_ptr())
}

/// The details of this thread's last failure. If its status was not positive, this returns
/// `ABILIUM_NOT_FOUND` and leaves its message in place.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn abilium_last_refusal(
    out: *mut AbiliumRefusal,
    size: usize,
) -> AbiliumStatus {
    let last = LAST.try_with(|last| match *last.borrow() {
        Some((Failure::Refused(refusal, _), _)) => Some(refusal),
        Some((Failure::Error(status, _), _)) => code_of(status).map(Refusal::from),
        None => None,
    });
    let Ok(Some(refusal)) = last else { return ABILIUM_NOT_FOUND };
    call(|| Out::sized(out, size, "out")?.give(refusal.into()))
}
