//! NUL-terminated copies of Rust strings, at addresses that do not move.

use std::collections::BTreeMap;
use std::ffi::{CString, c_char};
use std::ptr;
use std::sync::{Mutex, PoisonError};

pub(crate) fn c_string(text: &str) -> CString {
    CString::new(text.replace('\0', "\u{FFFD}")).unwrap_or_default()
}

/// Keeps one copy of each string until it is dropped.
#[derive(Default)]
pub(crate) struct Strings(Mutex<BTreeMap<String, CString>>);

impl Strings {
    pub fn keep(&self, text: &str) -> *const c_char {
        let mut kept = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        match kept.get(text) {
            Some(copy) => copy.as_ptr(),
            None => kept.entry(text.to_owned()).or_insert(c_string(text)).as_ptr(),
        }
    }

    pub fn keep_or_null(&self, text: Option<&str>) -> *const c_char {
        text.map_or(ptr::null(), |text| self.keep(text))
    }
}

/// Names of statuses and reasons of refusals, which are few.
pub(crate) static PERMANENT: Strings = Strings(Mutex::new(BTreeMap::new()));

/// A callback's reason as the static string that a refusal holds.
pub(crate) fn permanent_reason(text: &str) -> &'static str {
    // A host that formats numbers into its reasons would otherwise leak without end.
    const MOST: usize = 4096;
    static REASONS: Mutex<Vec<&'static str>> = Mutex::new(Vec::new());

    let mut reasons = REASONS.lock().unwrap_or_else(PoisonError::into_inner);
    match reasons.binary_search(&text) {
        Ok(position) => reasons[position],
        Err(_) if reasons.len() == MOST => "the callbacks have given too many different reasons",
        Err(position) => {
            reasons.insert(position, String::leak(text.to_owned()));
            reasons[position]
        }
    }
}
