//! A line as words, and the numbers, times and positions among them.

use abilium::{Position, Time};

use super::Fault;

const MOST_WORDS: usize = 1024;
const LONGEST_WORD: usize = 1024;

/// Splits a line at spaces, up to any `#`. `=` is a word of its own, and quotes make one word.
pub fn split(line: &str) -> Result<Vec<&str>, Fault> {
    let (mut words, mut rest) = (Vec::new(), line.trim_start());
    while !rest.is_empty() && !rest.starts_with('#') {
        let (word, after) = first_word(rest)?;
        if words.len() == MOST_WORDS || word.len() > LONGEST_WORD {
            return Err(Fault::mistake(format!(
                "a line has at most {MOST_WORDS} words, each of at most {LONGEST_WORD} bytes"
            )));
        }
        words.push(word);
        rest = after.trim_start();
    }
    Ok(words)
}

fn first_word(text: &str) -> Result<(&str, &str), Fault> {
    if let Some(quoted) = text.strip_prefix('"') {
        return quoted.split_once('"').ok_or_else(|| Fault::mistake("a quote is not closed"));
    }
    let is_sign = |letter: char| "=<>!".contains(letter);
    let signs = text.starts_with(is_sign);
    let ends = |letter: char| letter.is_whitespace() || letter == '#' || is_sign(letter) != signs;
    Ok(text.split_at(text.find(ends).unwrap_or(text.len())))
}

/// The words of a line that are still to be read.
#[derive(Clone, Copy, Debug)]
pub struct Words<'a> {
    rest: &'a [&'a str],
    usage: &'static str,
}

impl<'a> Words<'a> {
    /// Starts at the first of `words`.
    pub fn new(words: &'a [&'a str]) -> Self {
        Self { rest: words, usage: "" }
    }

    /// Says how the command is written, for errors.
    pub fn written_as(&mut self, usage: &'static str) {
        self.usage = usage;
    }

    /// What has not been read.
    pub fn rest(&self) -> &'a [&'a str] {
        self.rest
    }

    /// The error for finding something other than `wanted` here.
    pub fn wanted(&self, wanted: &str) -> Fault {
        let mut message = match self.rest.first() {
            Some(word) => format!("found `{word}` where {wanted} should be"),
            None => format!("the line ends where {wanted} should be"),
        };
        if !self.usage.is_empty() {
            message += &format!("; write `{}`", self.usage);
        }
        Fault::Mistake(message)
    }

    /// Reads one word, if `parse` makes sense of it.
    pub fn read<T>(
        &mut self,
        wanted: &str,
        parse: impl FnOnce(&'a str) -> Option<T>,
    ) -> Result<T, Fault> {
        let value = self.rest.first().and_then(|word| parse(word));
        let value = value.ok_or_else(|| self.wanted(wanted))?;
        self.rest = &self.rest[1..];
        Ok(value)
    }

    /// Reads any word.
    pub fn word(&mut self, wanted: &str) -> Result<&'a str, Fault> {
        self.read(wanted, Some)
    }

    /// Whether the next word is `keyword`.
    pub fn sees(&self, keyword: &str) -> bool {
        self.rest.first().is_some_and(|word| word.eq_ignore_ascii_case(keyword))
    }

    /// Reads `keyword` if it is next.
    pub fn takes(&mut self, keyword: &str) -> bool {
        let is_next = self.sees(keyword);
        self.rest = &self.rest[usize::from(is_next)..];
        is_next
    }

    /// Reads `keyword`, which must be next.
    pub fn keyword(&mut self, keyword: &str) -> Result<(), Fault> {
        if self.takes(keyword) { Ok(()) } else { Err(self.wanted(&format!("`{keyword}`"))) }
    }

    /// Reads a clause, if its keyword is next.
    pub fn clause<T>(
        &mut self,
        keyword: &str,
        read: impl FnOnce(&mut Self) -> Result<T, Fault>,
    ) -> Result<Option<T>, Fault> {
        self.takes(keyword).then(|| read(self)).transpose()
    }

    /// Reads a number or a fraction. It may be `inf` or `nan`, for the runtime to refuse.
    pub fn number(&mut self) -> Result<f64, Fault> {
        self.read("a number", number)
    }

    /// Reads a whole number.
    pub fn count(&mut self) -> Result<u64, Fault> {
        self.read("a whole number", |word| word.parse().ok())
    }

    /// Reads a time in seconds.
    pub fn time(&mut self) -> Result<Time, Fault> {
        self.read("a time in seconds", number).map(Time::from_seconds)
    }

    /// Reads three coordinates.
    pub fn position(&mut self) -> Result<Position, Fault> {
        let mut coordinate = || self.read("a coordinate", number).map(|value| value as f32);
        Ok(Position::new(coordinate()?, coordinate()?, coordinate()?))
    }

    /// Checks that nothing is left.
    pub fn end(&self) -> Result<(), Fault> {
        if self.rest.is_empty() { Ok(()) } else { Err(self.wanted("the end of the line")) }
    }
}

/// A number, or a fraction such as `1/60`.
pub fn number(word: &str) -> Option<f64> {
    match word.split_once('/') {
        Some((above, below)) => Some(above.parse::<f64>().ok()? / below.parse::<f64>().ok()?),
        None => word.parse().ok(),
    }
}
