//! Draws a diagnostic with its line of the file.

use abilium_core::diagnostic::Diagnostic;
use annotate_snippets::{AnnotationKind, Level, Renderer, Snippet};

/// The diagnostic as plain text with the fault underlined, if it has an excerpt.
pub fn render(diagnostic: &Diagnostic) -> Option<String> {
    let (origin, (line, bytes)) = diagnostic.origin.as_ref().zip(diagnostic.excerpt.as_ref())?;
    let level = if diagnostic.is_error { Level::ERROR } else { Level::WARNING };
    let label = diagnostic.suggestion.as_ref().map(|meant| format!("did you mean `{meant}`?"));
    let snippet = Snippet::source(line)
        .path(&*origin.file)
        .line_start(origin.line)
        .annotation(AnnotationKind::Primary.span(bytes.clone()).label(label));
    let text =
        Renderer::plain().render(&[level.primary_title(&diagnostic.message).element(snippet)]);
    // The renderer counts columns from the start of the excerpt, which on a long line is clipped.
    let position = |column| format!(":{}:{column}\n", origin.line);
    let counted = line[..bytes.start].chars().count() + 1;
    Some(text.replacen(&position(counted), &position(origin.column), 1))
}
