//! What a patch has changed that refuses nothing: reporting it, and adopting it if the host asks.

use abilium_abilities::grants;
use abilium_core::{AttributeId, Id, Removal, Short};
use abilium_effects::{Cause, Fault, Transaction};
use abilium_storage::{Flags, Key, RowMut};

use super::Job;
use crate::snapshot::Outline;

/// The entries of `list` beyond those of `other`. An entry can come more than once.
fn beyond<I: Id>(list: &[I], other: &[I]) -> Vec<I> {
    let mut rest = list.to_vec();
    for entry in other {
        rest.iter().position(|it| it == entry).map(|position| rest.remove(position));
    }
    rest
}

impl<'s> Job<'_, 's> {
    /// Reports the saved bases that a formula has replaced with another value.
    pub(super) fn notice_lost_bases(&mut self, derived: &[(AttributeId, f64)]) {
        for &(id, saved) in derived {
            if let Some(base) = self.row.base(self.rules[id].slot).filter(|base| *base != saved) {
                let name = self.rules.name(id);
                let notice =
                    format!("attribute `{name}` was {saved}, and its formula now gives {base}");
                self.findings.notices.push(notice);
            }
        }
    }

    /// Compares the entity's template with what it was when the record was made.
    pub(super) fn follow_template(&mut self) {
        let (rules, template) = (self.rules, self.rules.template_of(*self.row));
        let former = self.options.templates.iter().find(|it| Some(it.name) == self.record.template);
        if former.map_or(!self.options.adopts, |it| it.same_as == Some(template.id)) {
            return;
        }
        // Where the save does not say, whatever the entity lacks counts as new.
        let (new, unknown) = (Outline::of(rules, template), Outline::default());
        let old = former.map_or(&unknown, |it| &it.outline);
        self.follow_grants_and_tags(old, &new);
        self.follow_effects(old, &new);
        self.follow_bases(old, &new);
        self.tx.recompute(self.row);
    }

    fn follow_grants_and_tags(&mut self, old: &Outline, new: &Outline) {
        let row = self.row;
        let has = |id: &_| row.grant_slot(*id).is_some_and(|slot| row.is_direct_grant(slot));
        for id in beyond(&old.abilities, &new.abilities).into_iter().filter(has) {
            self.adopt("no longer has the ability", id, |tx, row| grants::revoke(tx, row, id));
        }
        for id in beyond(&new.abilities, &old.abilities).into_iter().filter(|id| !has(id)) {
            self.adopt("now has the ability", id, |tx, row| grants::grant(tx, row, id));
        }
        for id in beyond(&old.tags, &new.tags).into_iter().filter(|id| row.loose_count(*id) > 0) {
            self.adopt("no longer has the tag", id, |tx, row| tx.remove_tag(row, id));
        }
        let wanted = |id| new.tags.iter().filter(|it| **it == id).count();
        for id in beyond(&new.tags, &old.tags) {
            if usize::from(row.loose_count(id)) < wanted(id) {
                self.adopt("now has the tag", id, |tx, row| tx.add_tag(row, id));
            }
        }
    }

    fn follow_effects(&mut self, old: &Outline, new: &Outline) {
        let (rules, row) = (self.rules, self.row);
        let is_innate = |slot, id| {
            let held = row.instance(slot);
            (held.effect, held.source, held.ability) == (Short::of(id), row.id(), Short::NONE)
        };
        let has = |id: &_| row.slots().any(|slot| is_innate(slot, *id));
        for id in beyond(&old.effects, &new.effects).into_iter().filter(has) {
            self.adopt("no longer has the effect", id, |tx, row| {
                tx.remove_where(row, Key::ANY, Removal::Removed, |slot, _| is_innate(slot, id));
                Ok(())
            });
        }
        for id in beyond(&new.effects, &old.effects).into_iter().filter(|id| !has(id)) {
            self.adopt("now has the effect", id, |tx, row| {
                tx.apply(row, rules.effect(id), &Cause::new(row, &[])).map(drop)
            });
        }
    }

    /// A base that play has moved from where the template put it is the player's, and stays.
    fn follow_bases(&mut self, old: &Outline, new: &Outline) {
        let (rules, row) = (self.rules, self.row);
        let start =
            |outline: &Outline, id| outline.bases.iter().find(|it| it.0 == id).map(|it| it.1);
        let mut untouched = Vec::new();
        for &id in &rules.attributes_by_rank {
            let Some((from, to)) = start(old, id).zip(start(new, id)) else { continue };
            let saved = self.record.attributes.iter().find(|it| self.names.find(it.0) == Some(id));
            let is_fixed = row.is(Flags::DEAD) && rules.attribute(id).is_health;
            if from != to && saved.is_some_and(|it| it.1 == from) && !is_fixed {
                untouched.push((id, to));
            }
        }
        for (id, to) in untouched {
            self.adopt("now has another default for", id, |tx, row| {
                tx.set_base(row, rules.attribute(id), to)
            });
        }
    }

    fn adopt(
        &mut self,
        change: &str,
        id: impl Id,
        make: impl FnOnce(&mut Transaction<'s>, RowMut<'s>) -> Result<(), Fault>,
    ) {
        let (name, row) = (self.rules.name(id), self.row);
        let outcome = match self.options.adopts.then(|| self.tx.attempt(|tx| make(tx, row))) {
            None => "not adopted".to_owned(),
            Some(Ok(())) => "adopted".to_owned(),
            Some(Err(fault)) => format!("refused: {}", fault.code.name()),
        };
        self.findings.notices.push(format!("its template {change} `{name}` ({outcome})"));
    }
}
