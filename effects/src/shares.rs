//! Attributes that keep their share of a maximum.

use abilium_core::AttributeId;
use abilium_storage::{Flags, RowMut, Scratch};

use crate::programs::{AttributeProgram, Bounds};
use crate::transaction::{Note, Transaction};

impl<'s> Transaction<'s> {
    /// Scales the bases whose maxima have changed, and then pulls all inside their bounds.
    #[inline(always)]
    pub(crate) fn settle_bounds(&mut self) {
        loop {
            if self.has_new_maxima {
                self.scale_shares();
            }
            self.pull_bases_inside_bounds();
            if !self.has_new_maxima {
                return;
            }
        }
    }

    /// The bounds that a write to a base is clamped to.
    #[inline(always)]
    pub(crate) fn bounds_for_write(
        &mut self,
        row: RowMut<'s>,
        attribute: &AttributeProgram,
    ) -> Bounds {
        let bounds = attribute.bounds(*row);
        if self.has_new_maxima {
            self.bounds_until_scaled(row, attribute.id, bounds)
        } else {
            bounds
        }
    }

    /// A share whose maximum has fallen keeps the old one until it is scaled, or it would lose twice.
    #[cold]
    fn bounds_until_scaled(&mut self, row: RowMut<'s>, id: AttributeId, bounds: Bounds) -> Bounds {
        let old = self.notes.iter().find_map(|&(other, note)| match note {
            Note::WasMaximum(maximum, old)
                if other == row && self.rules.attribute(maximum).shares.contains(&id) =>
            {
                Some(old)
            }
            _ => None,
        });
        let Some(max) = old.filter(|old| *old > bounds.max) else { return bounds };
        // The current value cannot show a base above the new maximum.
        self.has_hidden_bases = true;
        Bounds { max, ..bounds }
    }

    /// Has the changes so far scale nothing.
    pub fn forget_maxima(&mut self) {
        if std::mem::take(&mut self.has_new_maxima) {
            self.notes.retain(|(_, note)| !matches!(note, Note::WasMaximum(..)));
        }
    }

    /// A share can be another's maximum, so this goes on until nothing moves.
    #[cold]
    fn scale_shares(&mut self) {
        let rules = self.rules;
        while self.has_new_maxima {
            let mut changes: Scratch<(RowMut<'s>, AttributeId, f64, f64), 8> = Scratch::new();
            for &(row, note) in self.notes.iter() {
                if let Note::WasMaximum(id, old) = note
                    && !changes.iter().any(|it| (it.0, it.1) == (row, id))
                {
                    changes.push((row, id, old, row.value(rules[id].slot).unwrap_or(old)));
                }
            }
            self.forget_maxima();
            let mut shares: Scratch<_, 8> = Scratch::new();
            for &(row, id, old, new) in
                changes.iter().filter(|it| it.2 != it.3 && it.2 > 0.0 && it.3 >= 0.0)
            {
                let turn = shares
                    .iter()
                    .position(|&(_, other, _, _)| other == row)
                    .unwrap_or(shares.len());
                shares.extend(
                    rules.attribute(id).shares.iter().map(|share| (turn, row, *share, (old, new))),
                );
            }
            // A share can be another's minimum, which must not hold that one up with its old value.
            shares.sort_unstable_by_key(|&(turn, _, share, _)| (turn, rules[share].rank));
            for &(_, row, share, maxima) in shares.iter() {
                self.scale(row, rules.attribute(share), maxima);
            }
        }
    }

    fn scale(&mut self, row: RowMut<'s>, attribute: &AttributeProgram, (old, new): (f64, f64)) {
        let Ok(base) = self.base(row, attribute) else { return };
        let (scaled, min) = (if base == old { new } else { base * new / old }, attribute.min(*row));
        if !(attribute.is_health && (row.is(Flags::DEAD) || base <= min || scaled <= min)) {
            // A base too large to hold is refused before it is written, and stays as it was.
            let _ = self.write_base(row, attribute, scaled);
        }
    }
}
