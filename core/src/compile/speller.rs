//! Suggests names.

use crate::catalog::Names;
use crate::limits;

/// How many of the likeliest candidates get an exact, quadratic comparison.
const SHORTLIST: usize = 32;

/// Finds nearest names, within a fixed amount of work so that many errors among many names do not
/// take quadratic time.
#[derive(Debug)]
pub struct Speller {
    /// In bytes looked at.
    effort_left: usize,
}

impl Default for Speller {
    fn default() -> Self {
        Self { effort_left: 200_000_000 }
    }
}

impl Speller {
    /// The candidate that `name` is a slip for, or whose last dotted part it is.
    pub fn nearest<'a>(
        &mut self,
        name: &str,
        candidates: impl Iterator<Item = &'a str>,
    ) -> Option<&'a str> {
        if name.len() > limits::NAME_BYTES {
            return None;
        }
        let letters = letter_counts(name);
        let mut ranked = Vec::new();
        for candidate in candidates {
            self.spend(candidate.len() + letters.len())?;
            if candidate.rsplit('.').next().is_some_and(|last| last.eq_ignore_ascii_case(name)) {
                return Some(candidate);
            }
            let pairs = letters.iter().zip(letter_counts(candidate));
            let unshared: u32 = pairs.map(|(a, b)| u32::from(a.abs_diff(b))).sum();
            let start = name.bytes().zip(candidate.bytes()).take_while(|(a, b)| a == b).count();
            ranked.push((unshared, name.len() - start, candidate));
        }
        if ranked.len() > SHORTLIST {
            ranked.select_nth_unstable(SHORTLIST);
            ranked.truncate(SHORTLIST);
        }
        self.spend(ranked.len() * name.len() * name.len())?;
        Names::nearest(name, ranked.into_iter().map(|(.., candidate)| candidate))
    }

    fn spend(&mut self, effort: usize) -> Option<()> {
        self.effort_left = self.effort_left.saturating_sub(effort);
        (self.effort_left > 0).then_some(())
    }
}

/// How often each letter comes, regardless of case. Other bytes share the letters' counts.
fn letter_counts(name: &str) -> [u8; 32] {
    let mut counts = [0_u8; 32];
    for byte in name.bytes() {
        let count = &mut counts[usize::from(byte % 32)];
        *count = count.saturating_add(1);
    }
    counts
}
