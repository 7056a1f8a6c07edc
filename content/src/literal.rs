//! Finds where each character of a TOML string is in the text that spells it.

/// For each character of the string spelled by `raw`, and then for its end, the offset in the
/// string and the offset in `raw`.
pub(crate) fn offsets(raw: &str) -> impl Iterator<Item = (usize, usize)> {
    let quotes = if raw.starts_with("\"\"\"") || raw.starts_with("'''") { 3 } else { 1 };
    let has_escapes = raw.starts_with('"');
    let end = raw.len().saturating_sub(quotes);
    let skips_newline = quotes == 3 && raw[quotes..].starts_with('\n');
    let mut next = Some((0, quotes + usize::from(skips_newline)));
    std::iter::from_fn(move || {
        loop {
            let (decoded, position) = next?;
            let step = raw.get(position..end).and_then(|rest| first_letter(rest, has_escapes));
            next = step.map(|(means, spelled)| (decoded + means, position + spelled));
            if !matches!(step, Some((0, _))) {
                return Some((decoded, position.min(raw.len())));
            }
        }
    })
}

/// How many bytes the start of `rest` stands for, and how many it takes up.
fn first_letter(rest: &str, has_escapes: bool) -> Option<(usize, usize)> {
    let Some(escaped) = rest.strip_prefix('\\').filter(|_| has_escapes) else {
        return rest.chars().next().map(|letter| (letter.len_utf8(), letter.len_utf8()));
    };
    let digits = match escaped.chars().next()? {
        'x' => 2,
        'u' => 4,
        'U' => 8,
        ' ' | '\t' | '\n' => {
            return Some((0, rest.len() - escaped.trim_start_matches([' ', '\t', '\n']).len()));
        }
        _ => return Some((1, 2)),
    };
    let letter = char::from_u32(u32::from_str_radix(escaped.get(1..=digits)?, 16).ok()?)?;
    Some((letter.len_utf8(), 2 + digits))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn offsets_follow_quotes_and_escapes() {
        let all = |raw| offsets(raw).collect::<Vec<_>>();
        assert_eq!(all(r"'a\n'"), [(0, 1), (1, 2), (2, 3), (3, 4)]);
        assert_eq!(all(r#""a\n\u00e9b""#), [(0, 1), (1, 2), (2, 4), (4, 10), (5, 11)]);
        assert_eq!(all("\"\"\"\na\\\n  b\"\"\""), [(0, 4), (1, 9), (2, 10)]);
        assert_eq!(all(r#""""#), [(0, 1)]);
    }
}
