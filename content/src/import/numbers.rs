//! Numbers as spreadsheets of any locale write them.

use abilium_core::compile::brief;

/// How one file writes its numbers.
#[derive(Clone, Copy)]
pub(super) struct Notation {
    /// The decimal mark, if the file's numbers agree on one.
    proven: Option<char>,
    /// The decimal mark that goes with the delimiter, if no number shows the other.
    usual: Option<char>,
}

impl Notation {
    pub fn of<'t>(cells: impl Iterator<Item = &'t str>, delimiter: u8) -> Self {
        let (mut has_point, mut has_comma) = (false, false);
        for mark in cells.filter(|text| looks_numeric(text)).filter_map(sure_decimal_mark) {
            *(if mark == '.' { &mut has_point } else { &mut has_comma }) = true;
        }
        match (has_point, has_comma) {
            (true, true) => Self { proven: None, usual: None },
            (true, false) => Self { proven: Some('.'), usual: None },
            (false, true) => Self { proven: Some(','), usual: None },
            (false, false) => {
                Self { proven: None, usual: Some(if delimiter == b';' { ',' } else { '.' }) }
            }
        }
    }

    pub fn parse(self, text: &str) -> Result<f64, String> {
        let not_a_number = || format!("`{}` is not a number", brief(text));
        let only_mark = text.chars().find(|letter| matches!(letter, '.' | ','));
        let mark = match (sure_decimal_mark(text).or(self.proven), only_mark) {
            _ if !looks_numeric(text) => return Err(not_a_number()),
            (Some(mark), _) => mark,
            (None, None) => '.',
            (None, Some(mark)) if self.usual == Some(mark) => mark,
            (None, Some(mark)) => {
                let (text, whole) = (brief(text), brief(&text.replace(mark, "")));
                return Err(format!(
                    "`{text}` may be a decimal or thousands; write `{text}0` or `{whole}`"
                ));
            }
        };
        let (whole, fraction) = text.split_once(mark).unwrap_or((text, ""));
        let groups: Vec<&str> = whole.split(is_group_separator).collect();
        let is_grouped_by_three = groups[1..].iter().all(|group| group.len() == 3);
        let point = if text.contains(mark) { "." } else { "" };
        let plain = format!("{}{point}{fraction}", groups.concat()).replace('\u{2212}', "-");
        plain
            .parse()
            .ok()
            .filter(|number: &f64| is_grouped_by_three && number.is_finite())
            .ok_or_else(not_a_number)
    }
}

fn is_group_separator(letter: char) -> bool {
    letter.is_whitespace() || matches!(letter, '.' | ',' | '\'' | '’')
}

/// Whether it holds a digit, and nothing that a number cannot.
pub(super) fn looks_numeric(text: &str) -> bool {
    let belongs = |letter| {
        is_group_separator(letter)
            || matches!(letter, '0'..='9' | '+' | '-' | '\u{2212}' | 'e' | 'E')
    };
    text.contains(|letter: char| letter.is_ascii_digit()) && text.chars().all(belongs)
}

/// The decimal mark, unless there is no mark or it could as well separate thousands (`1,234`).
fn sure_decimal_mark(text: &str) -> Option<char> {
    let position = text.rfind(['.', ','])?;
    let (before, mark, after) =
        (&text[..position], char::from(text.as_bytes()[position]), &text[position + 1..]);
    if before.contains(mark) {
        return Some(if mark == '.' { ',' } else { '.' });
    }
    let before = before.trim_start_matches(['+', '-', '\u{2212}']);
    let is_group = |digits: &str| digits.bytes().all(|byte| byte.is_ascii_digit());
    let may_be_thousands = (1..=3).contains(&before.len())
        && !before.starts_with('0')
        && after.len() == 3
        && is_group(before)
        && is_group(after);
    (!may_be_thousands).then_some(mark)
}
