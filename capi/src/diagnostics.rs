//! Errors and warnings about content, as data.

use std::ffi::c_char;

use abilium::Diagnostic;

use crate::failure::call;
use crate::handles::Handles;
use crate::pointers::OutList;
use crate::status::AbiliumStatus;
use crate::strings::Strings;

/// The errors and warnings of one load.
pub type AbiliumDiagnostics = u64;

/// An error or a warning about content. Its list owns the strings.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct AbiliumDiagnostic {
    /// Whether it stops the content from loading.
    pub is_error: bool,
    /// The line, from 1, or 0.
    pub line: usize,
    /// The column, in characters from 1, or 0.
    pub column: usize,
    /// What is wrong.
    pub message: *const c_char,
    /// The name that was probably meant, or null.
    pub suggestion: *const c_char,
    /// The file, or null.
    pub file: *const c_char,
    /// The keys that lead to it, such as "effects.Burning.duration", or null.
    pub path: *const c_char,
    /// All of it as a compiler would print it, with the fault underlined.
    pub rendered: *const c_char,
}

static REPORTS: Handles<Report> = Handles::new("list of diagnostics");

pub(crate) struct Report {
    diagnostics: Vec<Diagnostic>,
    strings: Strings,
}

impl Report {
    pub fn register(diagnostics: &[Diagnostic]) -> AbiliumDiagnostics {
        REPORTS.add(Self { diagnostics: diagnostics.to_vec(), strings: Strings::default() })
    }

    fn export(&self, diagnostic: &Diagnostic) -> AbiliumDiagnostic {
        AbiliumDiagnostic {
            is_error: diagnostic.is_error(),
            line: diagnostic.line().unwrap_or(0),
            column: diagnostic.column().unwrap_or(0),
            message: self.strings.keep(diagnostic.message()),
            suggestion: self.strings.keep_or_null(diagnostic.suggestion()),
            file: self.strings.keep_or_null(diagnostic.file()),
            path: self.strings.keep_or_null(diagnostic.path()),
            rendered: self.strings.keep(&diagnostic.to_string()),
        }
    }
}

/// The errors and warnings, in the order of the files.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn abilium_diagnostics_list(
    diagnostics: AbiliumDiagnostics,
    out: *mut AbiliumDiagnostic,
    size: usize,
    capacity: usize,
    count: *mut usize,
) -> AbiliumStatus {
    call(|| {
        let (out, report) =
            (OutList::sized(out, size, capacity, count)?, REPORTS.get(diagnostics)?);
        out.give(report.diagnostics.iter().map(|diagnostic| report.export(diagnostic)))
    })
}

/// Frees the list and its strings.
#[unsafe(no_mangle)]
pub extern "C" fn abilium_diagnostics_destroy(diagnostics: AbiliumDiagnostics) -> AbiliumStatus {
    call(|| REPORTS.destroy(diagnostics))
}
