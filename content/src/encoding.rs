//! Turns the bytes of a file into text with `\n` line ends, however it was saved.

/// What stands for bytes that are not valid text.
pub(crate) const UNREADABLE: char = char::REPLACEMENT_CHARACTER;

pub(crate) const NOT_UNICODE: &str = "this text is not UTF-8 or UTF-16; save the file as UTF-8";

pub(crate) struct Decoded {
    pub text: String,
    /// Whether some bytes became [`UNREADABLE`]. In a comment they do no harm.
    pub is_damaged: bool,
}

/// Fails with what the bytes are instead of text.
pub(crate) fn decode(bytes: &[u8]) -> Result<Decoded, &'static str> {
    let decoded = match bytes {
        [0xFF, 0xFE, 0, 0, ..] | [0, 0, 0xFE, 0xFF, ..] => {
            return Err("it is UTF-32; save it as UTF-8");
        }
        [b'P', b'K', 3, 4, ..] | [0xD0, 0xCF, 0x11, 0xE0, ..] => {
            return Err("it is a workbook or an archive, not text; export it as text");
        }
        [0x1F, 0x8B, ..] => return Err("it is compressed with gzip; unpack it"),
        [0xFF, 0xFE, rest @ ..] => utf16(rest, u16::from_le_bytes),
        [0xFE, 0xFF, rest @ ..] => utf16(rest, u16::from_be_bytes),
        [1..=0xFF, 0, ..] => utf16(bytes, u16::from_le_bytes),
        [0, 1..=0xFF, ..] => utf16(bytes, u16::from_be_bytes),
        _ => match std::str::from_utf8(bytes) {
            Ok(text) => Decoded { text: text.to_owned(), is_damaged: false },
            Err(_) => Decoded { text: String::from_utf8_lossy(bytes).into(), is_damaged: true },
        },
    };
    let text = normalise(&decoded.text);
    if text.contains('\0') {
        return Err("it holds binary data, not text");
    }
    Ok(Decoded { text, ..decoded })
}

fn utf16(bytes: &[u8], unit: fn([u8; 2]) -> u16) -> Decoded {
    let (pairs, odd_byte) = bytes.as_chunks();
    let mut is_damaged = !odd_byte.is_empty();
    let letters = char::decode_utf16(pairs.iter().copied().map(unit)).map(|letter| {
        is_damaged |= letter.is_err();
        letter.unwrap_or(UNREADABLE)
    });
    let text = letters.chain(odd_byte.iter().map(|_| UNREADABLE)).collect();
    Decoded { text, is_damaged }
}

/// Drops byte order marks and the end-of-file marks of old tools, and unifies line ends.
pub(crate) fn normalise(text: &str) -> String {
    let text = text.trim_start_matches('\u{FEFF}').trim_end_matches(['\u{1A}', '\0']);
    text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace('\r', "\n")
}
