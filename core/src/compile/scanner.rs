//! The words, numbers and signs of a formula.

use std::ops::Range;

use super::problem::brief;
use crate::formula::Comparison;

/// A formula that cannot be read.
pub(super) struct SyntaxError {
    pub message: String,
    pub suggestion: Option<String>,
    pub bytes: Range<usize>,
}

pub(super) type Parsed<T> = Result<T, Box<SyntaxError>>;

pub(super) fn fail<T>(bytes: Range<usize>, message: impl Into<String>) -> Parsed<T> {
    Err(Box::new(SyntaxError { message: message.into(), suggestion: None, bytes }))
}

/// A name, and where it is in the formula.
#[derive(Clone)]
pub(super) struct Word<'t> {
    pub text: &'t str,
    pub bytes: Range<usize>,
}

impl Word<'_> {
    /// What follows this prefix, if it starts with it regardless of case.
    pub fn after(&self, prefix: &str) -> Option<Self> {
        let (start, text) = self.text.split_at_checked(prefix.len())?;
        start.eq_ignore_ascii_case(prefix).then(|| Self { text, bytes: self.bytes.clone() })
    }
}

pub(super) struct Scanner<'t> {
    text: &'t str,
    position: usize,
}

const QUOTES: [char; 2] = ['\'', '"'];

fn is_name_letter(letter: char) -> bool {
    letter.is_alphanumeric() || letter == '_'
}

impl<'t> Scanner<'t> {
    pub fn new(text: &'t str) -> Self {
        Self { text, position: 0 }
    }

    /// Skips white space and gives the position after it.
    pub fn position(&mut self) -> usize {
        self.position = self.text.len() - self.text[self.position..].trim_start().len();
        self.position
    }

    fn rest(&mut self) -> &'t str {
        &self.text[self.position()..]
    }

    pub fn peek(&mut self) -> Option<char> {
        self.rest().chars().next()
    }

    pub fn eat(&mut self, sign: &str) -> bool {
        let found = self.rest().get(..sign.len()).is_some_and(|it| it.eq_ignore_ascii_case(sign));
        self.position += if found { sign.len() } else { 0 };
        found
    }

    /// What follows this keyword, if that comes next.
    pub fn after_word(&mut self, word: &str) -> Option<&'t str> {
        let (start, rest) = self.rest().split_at_checked(word.len())?;
        let goes_on = rest.starts_with(|letter| is_name_letter(letter) || letter == '.');
        (start.eq_ignore_ascii_case(word) && !goes_on).then_some(rest.trim_start())
    }

    pub fn eat_word(&mut self, word: &str) -> bool {
        self.after_word(word).is_some() && self.eat(word)
    }

    /// Takes a hyphen, or the minus sign that word processors put in its place.
    pub fn eat_minus(&mut self) -> bool {
        self.eat("-") || self.eat("\u{2212}")
    }

    pub fn expect(&mut self, sign: &str) -> Parsed<()> {
        if self.eat(sign) { Ok(()) } else { self.unexpected(&format!("`{sign}`")) }
    }

    pub fn unexpected<T>(&mut self, expected: &str) -> Parsed<T> {
        let start = self.position();
        let Some(found) = self.peek() else {
            return fail(start..start, format!("expected {expected}, but the formula ends"));
        };
        let hint = match found {
            ',' => "; write decimals with a point, and no thousands separator",
            '%' => "; write a percentage as a plain number, and a remainder as `mod(x, y)`",
            '=' => "; write `==` to compare",
            '^' => "; write a power as `pow(x, y)`",
            '*' if self.text[..start].ends_with('*') => "; write a power as `pow(x, y)`",
            '&' | '|' => "; join tests with `and` or `or`",
            '!' => "; write `not`",
            '<' | '>' => "; comparisons do not chain",
            _ => "",
        };
        let bytes = start..start + found.len_utf8();
        let found = brief(&self.text[bytes.clone()]);
        fail(bytes, format!("expected {expected}, found `{found}`{hint}"))
    }

    pub fn comparison(&mut self) -> Option<Comparison> {
        let signs = [
            ("<=", Comparison::AtMost),
            (">=", Comparison::AtLeast),
            ("==", Comparison::Equal),
            ("!=", Comparison::Unequal),
            ("<", Comparison::Less),
            (">", Comparison::Greater),
        ];
        signs.into_iter().find(|(sign, _)| self.eat(sign)).map(|(_, comparison)| comparison)
    }

    pub fn number(&mut self) -> Parsed<f64> {
        let mut previous = ' ';
        let word = self.take_while(|letter| {
            let signs_exponent = matches!((previous, letter), ('e' | 'E', '+' | '-'));
            previous = letter;
            is_name_letter(letter) || letter == '.' || signs_exponent
        });
        match word.text.replace('_', "").parse::<f64>() {
            Ok(number) if number.is_finite() => Ok(number),
            Ok(_) => fail(word.bytes, format!("`{}` is too large", brief(word.text))),
            Err(_) => fail(word.bytes, format!("`{}` is not a number", brief(word.text))),
        }
    }

    pub fn is_at_quote(&mut self) -> bool {
        self.rest().starts_with(QUOTES)
    }

    /// A name of letters, digits, underscores and dots, or any name in quotes.
    pub fn name(&mut self) -> Parsed<Word<'t>> {
        self.name_of(|letter| is_name_letter(letter) || letter == '.')
    }

    /// A name that is a whole argument, and so may hold anything but a comma or a bracket.
    pub fn argument_name(&mut self) -> Parsed<Word<'t>> {
        self.name_of(|letter| !matches!(letter, ',' | '(' | ')'))
    }

    fn name_of(&mut self, belongs: impl Fn(char) -> bool) -> Parsed<Word<'t>> {
        let start = self.position();
        if let Some(quote) = self.peek().filter(|letter| QUOTES.contains(letter)) {
            self.position += 1;
            let word = self.take_while(|letter| letter != quote);
            if !self.eat(quote.encode_utf8(&mut [0; 4])) {
                return fail(start..start + 1, "this quote is never closed");
            }
            return Ok(word);
        }
        let word = self.take_while(belongs);
        if word.text.is_empty() { self.unexpected("a number or a name") } else { Ok(word) }
    }

    fn take_while(&mut self, mut belongs: impl FnMut(char) -> bool) -> Word<'t> {
        let rest = self.rest();
        let length = rest.find(|letter| !belongs(letter)).unwrap_or(rest.len());
        let text = rest[..length].trim_end();
        let bytes = self.position..self.position + text.len();
        self.position += length;
        Word { text, bytes }
    }
}
