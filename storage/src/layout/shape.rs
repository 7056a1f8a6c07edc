//! Which fragments a template's entities carry, and how large.

use abilium_core::catalog::Template;
use abilium_core::{Catalog, limits};

use super::fragments::{FragmentSet, Header, LINE, MOST_VALUE_LINES};

/// The sizes that `Values` comes in, in lines. Each is a component type of its own.
pub(crate) const VALUE_LINES: [usize; 11] = [1, 2, 3, 4, 5, 6, 8, 11, 20, 40, MOST_VALUE_LINES];

const _: () = assert!(lines_for(limits::ATTRIBUTES) <= MOST_VALUE_LINES);

const fn lines_for(attributes: usize) -> usize {
    (size_of::<Header>() + 8 * attributes).div_ceil(LINE)
}

/// The position among [`VALUE_LINES`] of the first size with so many lines.
pub(crate) fn size_for(lines: usize) -> u8 {
    VALUE_LINES.partition_point(|size| *size < lines) as u8
}

/// Evaluates `$body` with the constant `$lines` as the size at a position among [`VALUE_LINES`].
macro_rules! with_lines {
    ($position:expr, $lines:ident => $body:expr) => {
        $crate::layout::shape::with_lines!(@ $position, $lines => $body; 0 1 2 3 4 5 6 7 8 9)
    };
    (@ $position:expr, $lines:ident => $body:expr; $($known:literal)*) => {
        match $position {
            $($known => {
                const $lines: usize = $crate::layout::shape::VALUE_LINES[$known];
                $body
            })*
            _ => {
                const $lines: usize = $crate::layout::fragments::MOST_VALUE_LINES;
                $body
            }
        }
    };
}
pub(crate) use with_lines;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shape {
    pub(crate) fragments: FragmentSet,
    /// The position of its values' size among [`VALUE_LINES`].
    pub(crate) size: u8,
}

impl Shape {
    pub fn of(catalog: &Catalog, template: &Template) -> Self {
        let mut wanted = FragmentSet::empty();
        wanted.set(FragmentSet::COMBAT, template.fragments.combat);
        wanted.set(FragmentSet::SUPPORT, template.fragments.support);
        let (mut fragments, mut slots) = (FragmentSet::empty(), 0);
        for attribute in &catalog.attributes {
            let domain = FragmentSet::of_domain(attribute.domain);
            if wanted.contains(domain) {
                (fragments, slots) = (fragments | domain, slots.max(attribute.slot.index() + 1));
            }
        }
        fragments.set(FragmentSet::REGEN, !template.regen.is_empty());
        fragments.set(FragmentSet::TAGS, template.fragments.tags);
        fragments.set(FragmentSet::EFFECTS, template.fragments.effects);
        fragments.set(FragmentSet::ABILITIES, template.fragments.abilities);
        Self { fragments, size: size_for(lines_for(slots)) }
    }
}
