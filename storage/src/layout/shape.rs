//! Which fragments a template's entities carry, and how large.

use abilium_core::catalog::Template;
use abilium_core::{Catalog, limits};

use super::fragments::{FragmentSet, Header, LINE, MOST_VALUE_LINES};

/// The sizes that `Values` comes in, in lines. Each is a component type of its own.
pub(crate) const VALUE_LINES: [u8; 8] = [1, 2, 3, 4, 5, 6, 8, MOST_VALUE_LINES as u8];

const _: () = assert!(lines_for(limits::ATTRIBUTES) <= MOST_VALUE_LINES);

const fn lines_for(attributes: usize) -> usize {
    (size_of::<Header>() + 8 * attributes).div_ceil(LINE)
}

/// Evaluates `$body` with the constant `$lines` as one of [`VALUE_LINES`].
macro_rules! with_lines {
    ($value:expr, $lines:ident => $body:expr) => {
        $crate::layout::shape::with_lines!(@ $value, $lines => $body; 1 2 3 4 5 6 8)
    };
    (@ $value:expr, $lines:ident => $body:expr; $($size:literal)*) => {
        match $value {
            $($size => {
                const $lines: usize = $size;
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
    /// One of [`VALUE_LINES`].
    pub(crate) lines: u8,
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
        let lines = VALUE_LINES.into_iter().find(|lines| usize::from(*lines) >= lines_for(slots));
        Self { fragments, lines: lines.expect("the largest size holds every attribute") }
    }
}
