//! Text and numbers as they go on the page.

/// Text from content, safe in an element or a quoted attribute.
pub(super) fn escape(text: &str) -> String {
    let mut safe = String::with_capacity(text.len());
    for character in text.chars() {
        match character {
            '&' => safe.push_str("&amp;"),
            '<' => safe.push_str("&lt;"),
            '>' => safe.push_str("&gt;"),
            '"' => safe.push_str("&quot;"),
            '\'' => safe.push_str("&#39;"),
            // These would turn the text after the name around.
            '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' => safe.push('\u{fffd}'),
            _ if character.is_control() => safe.push('\u{fffd}'),
            _ => safe.push(character),
        }
    }
    safe
}

/// To three figures, as in `0.25`, `980` or `12.4M`.
pub(super) fn compact(value: f64) -> String {
    if !value.is_finite() {
        return "–".to_owned();
    }
    if value.abs() >= 1e15 || (value != 0.0 && value.abs() < 1e-3) {
        return format!("{value:.1e}");
    }
    let units = [(1e12, "T"), (1e9, "G"), (1e6, "M"), (1e3, "k")];
    let (scale, suffix) =
        units.into_iter().find(|(scale, _)| value.abs() >= scale * 0.9995).unwrap_or((1.0, ""));
    let scaled = value / scale;
    let decimals = [100.0, 10.0, 1.0].iter().filter(|limit| scaled.abs() < **limit).count();
    let digits = format!("{scaled:.decimals$}");
    let trimmed = digits.trim_end_matches('0').trim_end_matches('.');
    format!("{}{suffix}", if decimals == 0 { &digits } else { trimmed })
}

pub(super) fn percent(part: f64, whole: f64) -> String {
    match 100.0 * part / whole {
        share if !share.is_finite() || share == 0.0 => "–".to_owned(),
        share if share < 0.05 => "&lt;0.1%".to_owned(),
        share => format!("{share:.1}%"),
    }
}

pub(super) fn card(title: &str, caption: &str, body: &str) -> String {
    format!("<section class=\"card\">\n<h2>{title}</h2>\n<p>{caption}</p>\n{body}</section>\n")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_keep_three_figures() {
        let values = [0.0, 0.25, 10.0, 100.0, 999.9, 12_440_000.0, -1500.0, 1e300, f64::NAN];
        let texts = ["0", "0.25", "10", "100", "1k", "12.4M", "-1.5k", "1.0e300", "–"];
        assert_eq!(values.map(compact), texts);
    }

    #[test]
    fn markup_and_controls_do_not_survive() {
        assert_eq!(escape("<a b='&\"\u{202e}\n>"), "&lt;a b=&#39;&amp;&quot;\u{fffd}\u{fffd}&gt;");
    }
}
