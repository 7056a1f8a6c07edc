//! How a call fails: a status for the caller, and the details for its thread to ask about.

use std::cell::RefCell;
use std::ffi::{CString, c_char};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Weak};

use abilium::{Code, Refusal};

use crate::content::{Content, Running};
use crate::status::*;
use crate::strings::{PERMANENT, c_string};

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

    pub fn named_by(self, running: &Running) -> Self {
        match self {
            Self::Refused(refusal, _) => Self::Refused(refusal, Arc::downgrade(&running.content())),
            error => error,
        }
    }

    pub fn status(&self) -> AbiliumStatus {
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

pub(crate) fn code_of(status: AbiliumStatus) -> Option<Code> {
    Code::ALL.iter().copied().find(|code| *code as AbiliumStatus == status)
}

/// This thread's last failure, if its status was positive.
pub(crate) fn last_refusal() -> Option<Refusal> {
    let last = LAST.try_with(|last| match last.borrow().as_ref()?.0 {
        Failure::Refused(refusal, _) => Some(refusal),
        Failure::Error(status, _) => code_of(status).map(Refusal::from),
    });
    last.ok()?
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

#[test]
fn each_error_in_the_header_has_its_name() {
    let definitions = include_str!("../include/abilium.h").lines().filter_map(|line| {
        let (name, number) = line.strip_prefix("#define ABILIUM_")?.split_once(' ')?;
        Some((name.to_lowercase(), number.parse::<AbiliumStatus>().ok()?))
    });
    let errors: Vec<_> = definitions.filter(|(_, number)| *number < 0).collect();
    assert!(!errors.is_empty());
    for (name, number) in errors {
        // SAFETY: the name of a status is never freed.
        let given = unsafe { std::ffi::CStr::from_ptr(abilium_status_name(number)) };
        assert_eq!(given.to_str(), Ok(name.as_str()));
    }
}
