//! Tags and structs as Unreal writes them in text.

/// The tag in a cell. Unreal writes a tag as `(TagName="A")` or plainly, and an empty one as `None`.
pub(super) fn tag_in(text: &str) -> Option<&str> {
    let name = member(text, "TagName").unwrap_or(text).trim();
    (!["", "None", "()"].iter().any(|blank| name.eq_ignore_ascii_case(blank))).then_some(name)
}

/// The value of one member of `(Name=Value,Name="Value")`.
pub(super) fn member<'t>(text: &'t str, wanted: &str) -> Option<&'t str> {
    let mut rest = text.trim_start().strip_prefix('(')?;
    loop {
        let (name, after) = rest.split_once('=')?;
        let (value, after) = first_value(after)?;
        if name.trim().eq_ignore_ascii_case(wanted) {
            return Some(value);
        }
        rest = after.trim_start().strip_prefix(',')?;
    }
}

/// A value without its quotes, and what follows it.
pub(super) fn first_value(text: &str) -> Option<(&str, &str)> {
    let text = text.trim_start();
    let Some(quote) = text.chars().next().filter(|letter| matches!(letter, '"' | '\'')) else {
        let (value, rest) = text.split_at(text.find([',', ')', ';']).unwrap_or(text.len()));
        // Curly quotes would otherwise become part of the name.
        return Some((value.trim().trim_matches(['“', '”', '‘', '’']), rest));
    };
    let mut is_escaped = false;
    let length = text[1..].find(|letter| {
        let closes = letter == quote && !is_escaped;
        is_escaped = letter == '\\' && !is_escaped;
        closes
    })?;
    Some((text[1..length + 1].trim(), &text[length + 2..]))
}
